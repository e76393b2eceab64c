"""Synthetic speech and processes that the tests share."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import cache

import av
import numpy as np
import pytest

from wordshape import Clip
from wordshape.audio import load_audio, wav_bytes
from wordshape.corpus import read_corpus
from wordshape.errors import SetupError
from wordshape.frontend.encoder import Encoder
from wordshape.synth import make_voices, speak

WORDS = ("aiueo", "eoaui", "iauoe", "oueia")
UNTAUGHT = ("uoiea", "aeoiu", "ieoau", "oaieu")
TEACHERS = [*make_voices("man", 2), *make_voices("woman", 1)]
STRANGER = make_voices("woman", 3)[2]
CHILD = make_voices("child", 1)[0]
COMMAND = [sys.executable, "-m", "wordshape"]


def require(present, reason):
    """Skip for want of something outside Python's packages, except in CI, which must have it."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@cache
def _encoder_problem():
    try:
        Encoder.open()
    except SetupError as error:
        return str(error)
    return None


def require_encoder():
    require(_encoder_problem() is None, _encoder_problem())


def write_wav(path, samples):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(wav_bytes(samples))
    return path


def files(folder, *names, seconds=0.1):
    """Silent recordings."""
    for name in names:
        write_wav(folder / name, np.zeros(round(16000 * seconds)))
    return folder


def labels(source, **options):
    """Each clip's word and speaker, in a corpus that must have no bad row."""
    corpus = read_corpus(source, **options)
    assert [clip.problem for clip in corpus if clip.problem] == []
    return [(clip.word, clip.speaker) for clip in corpus]


def write_corpus(folder, words=WORDS, voices=TEACHERS, takes=2):
    for word in words:
        for voice in voices:
            for take in range(takes):
                write_wav(folder / word / voice.name / f"{take}.wav", speak(word, voice, take))
    return folder


def encode(path, samples, rate=16000, codec="pcm_s16le", container="wav", layout="mono"):
    """Samples of shape (n_samples,) or (n_channels, n_samples), through any of FFmpeg's encoders."""
    with av.open(str(path), "w", format=container) as file:
        stream = file.add_stream(codec, rate=rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(
            np.array(samples, np.float32, order="C", ndmin=2), format="fltp", layout=layout
        )
        frame.sample_rate, frame.pts = rate, 0
        file.mux(stream.encode(frame))
        file.mux(stream.encode(None))
    return path


@cache
def say(text, voice="en-us+m2"):
    """Synthetic speech with no silence around it."""
    require(shutil.which("espeak-ng"), "espeak-ng is not installed")
    command = ["espeak-ng", "--stdout", "-s", "150", "-v", voice, text]
    samples = load_audio(subprocess.run(command, capture_output=True, check=True).stdout)
    sounding = np.flatnonzero(np.abs(samples) > 0.003)
    return samples[sounding[0] : sounding[-1]]


def spoken_takes(text, label=None, voices=("en-us+m1", "en-us+f2", "en-us+m3", "en+f4", "en-us+m7")):
    return [Clip(np.pad(say(text, voice), 4000), label or text, voice, start_s=0) for voice in voices]


def stream_of(words, voice=STRANGER, pause_s=0.8, noise=3e-4):
    """Words with pauses between, over faint noise; and when each starts and ends."""
    parts, times, at = [], [], 0
    for take, word in enumerate(words):
        parts += [speak(word, voice, take), np.zeros(round(pause_s * 16000), np.float32)]
        times.append((at + 0.1, at + len(parts[-2]) / 16000 - 0.1))
        at += (len(parts[-2]) + len(parts[-1])) / 16000
    samples = np.concatenate(parts)
    return samples + noise * np.random.default_rng(0).standard_normal(len(samples), np.float32), times


def run(*arguments, **options):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8", timeout=300, **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


@contextmanager
def serving(*arguments, env=None, command=COMMAND):
    """A server process, with the port of each scheme that it announces in `ports`."""
    with subprocess.Popen([*command, *map(str, arguments)], stderr=subprocess.PIPE, text=True, env=env) as process:
        try:
            process.ports, said = {}, ""
            while "http" not in process.ports:
                line = process.stderr.readline()
                said += line
                assert line, said
                process.ports |= {scheme: int(port) for scheme, port in re.findall(r"(\w+)://[\d.]+:(\d+)", line)}
            yield process
        finally:
            process.kill()
