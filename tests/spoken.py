"""English words and sentences by espeak-ng, and a model of them."""

import shutil
import subprocess
from functools import cache

import numpy as np
from support import require, require_encoder

from wordshape import Clip, Corpus, Recognizer
from wordshape.audio import load_audio

WAKE = "hey computer"
WORDS = ("timer", "three", "five", "seven", "minutes", "lights on", "kitchen", "bedroom", WAKE)


def say(text, voice="m7"):
    require(shutil.which("espeak-ng"), "needs espeak-ng")
    command = ["espeak-ng", "-v", f"en-us+{voice}", "-s", "150", "--stdout"]
    wav = subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout
    samples = np.pad(load_audio(np.frombuffer(wav[44:], "<i2"), 22050), 4000)
    return samples + hiss(len(samples) / 16000)


def hiss(seconds):
    return 3e-4 * np.random.default_rng(0).standard_normal(round(seconds * 16000), np.float32)


def script(*parts):
    """Texts to say, and seconds of quiet."""
    return np.concatenate([say(part) if isinstance(part, str) else hiss(part) for part in parts])


@cache
def english():
    require_encoder()
    return Recognizer().fit(
        Corpus(Clip(say(word, voice), word, voice) for word in WORDS for voice in ("m1", "m3", "f2"))
    )
