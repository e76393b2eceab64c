import json
import signal
import subprocess

import numpy as np
import pytest
import soxr
from numpy.testing import assert_allclose
from support import COMMAND, STRANGER, UNTAUGHT, WORDS, run, stream_of, write_wav

from wordshape import Listener, Result, read_corpus
from wordshape.audio import wav_bytes
from wordshape.listen import Segmenter, write_labels
from wordshape.synth import speak

SAID = [*WORDS[:2], UNTAUGHT[0], *WORDS[2:]]
STREAM, TIMES = stream_of(SAID)
HEARD = [word if word in WORDS else None for word in SAID]


def listen(recognizer, samples, size=1600, **options):
    return list(Listener(recognizer, **options).listen(samples[i : i + size] for i in range(0, len(samples), size)))


def test_each_word_fires_once_with_its_times_from_the_first_moment(hybrid):
    results = listen(hybrid, STREAM[1500:])
    assert [result.word for result in results] == HEARD
    assert_allclose([(result.start, result.end) for result in results], np.subtract(TIMES, 1500 / 16000), atol=0.12)


@pytest.mark.parametrize("rate", [16000, 44100])
def test_chunk_size_changes_nothing(plain, rate):
    samples = soxr.resample(STREAM[:50_000], 16000, rate)
    results = [listen(plain, samples, size, rate=rate) for size in (7, 160, 4097, len(samples))]
    assert len(results[0]) == 2 and all(one == results[0] for one in results)


def test_a_result_needs_under_400_ms_of_audio_after_the_word(plain):
    listener = Listener(plain)
    fired = [(i + 160) / 16000 for i in range(0, len(STREAM), 160) if listener.feed(STREAM[i : i + 160])]
    assert all(0.2 < at - end < 0.4 for at, (_, end) in zip(fired, TIMES, strict=True))


def test_it_follows_a_noise_floor_that_rises_and_falls(hybrid):
    rng, parts = np.random.default_rng(0), []
    for word, level in zip(WORDS, (1e-4, 4e-3, 2e-4, 3e-3), strict=True):
        part = np.pad(speak(word, STRANGER), (48_000, 12_000))
        parts.append(part + level * rng.standard_normal(len(part)))
    assert [result.word for result in listen(hybrid, np.concatenate(parts)) if result.word] == list(WORDS)


def test_a_longer_pause_keeps_a_halting_word_whole(plain):
    word = speak(WORDS[0], STRANGER)
    halting = np.concatenate([word[:7000], np.resize(word[:1500], 20_000), word[7000:], np.resize(word[:1500], 40_000)])
    assert len(listen(plain, halting)) == 2
    assert [result.best for result in listen(plain, halting, pause_s=1.6)] == [WORDS[0]]


def test_sound_without_end_is_cut_and_not_hoarded():
    sounds = Segmenter().feed(np.tile(speak("aiueo", STRANGER), 60))
    assert len(sounds) >= 4 and max(len(samples) for samples, _, _ in sounds) < 11 * 16000


def test_a_long_sound_is_cut_where_it_is_quiet_and_nothing_is_heard_twice():
    word = speak("aiueo", STRANGER)
    samples, segmenter = np.tile(word, 60), Segmenter(pause_s=1)
    parts, starts, own_starts = zip(*segmenter.feed(samples), *segmenter.finish(), strict=True)
    assert len(parts) >= 4 and starts == own_starts
    assert np.array_equal(np.concatenate(parts), samples)
    assert all(part[:160].std() < word.std() / 10 for part in parts[1:])


def test_a_long_sound_is_cut_at_a_seam_however_loud():
    first, *_ = Segmenter(pause_s=1, seams=lambda *_: [1.0, 9.0]).feed(np.tile(speak("aiueo", STRANGER), 20))
    assert len(first[0]) == 9 * 16000


@pytest.mark.parametrize("name", ["talk.csv", "talk.txt", "talk.TextGrid"])
def test_the_labels_of_a_long_recording_read_back_as_a_corpus(model_file, tmp_path, name):
    recording = write_wav(tmp_path / "talk.wav", np.concatenate([np.resize(STREAM[-8000:], 16000 * 35), STREAM]))
    done = run("listen", model_file, "--input", recording, "-o", tmp_path / name, "--json")
    printed = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(clip.word, clip.start_s, clip.end_s, clip.audio) for clip in read_corpus(tmp_path / name)] == [
        (word, line["start"], line["end"], recording) for word, line in zip(WORDS, printed, strict=True)
    ]
    assert "already exists" in run("listen", model_file, "--input", recording, "-o", tmp_path / name).stderr


def test_a_word_is_never_a_formula(tmp_path):
    write_labels([Result("=1+1", "=1+1", 0.9, (), 0, 1)], tmp_path / "a.csv")
    assert ",'=1+1," in (tmp_path / "a.csv").read_text("utf-8-sig")
    assert read_corpus(tmp_path / "a.csv").words == ("=1+1",)


@pytest.mark.parametrize("raw", [False, True])
def test_a_pipe_gives_its_first_word_before_it_is_closed(model_file, raw):
    data = wav_bytes(STREAM)
    data = data[44:] if raw else data[:40] + b"\0\0\0\x80" + data[44:]  # the size that arecord writes
    cut = 45_001 if raw else 70_001  # FFmpeg looks at the first 64 KB of a WAV before it gives any
    command = [*COMMAND, "listen", model_file, "--input", "-", "--json", *["--raw-rate", "16000"] * raw]
    with subprocess.Popen(["timeout", "60", *command], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(data[:cut])
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["word"] == WORDS[0]
        rest, _ = process.communicate(data[cut:])
    assert [json.loads(line)["word"] for line in rest.splitlines()] == list(WORDS[1:]) and process.returncode == 0


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGHUP, signal.SIGTERM])
def test_a_signal_ends_the_wait_for_a_quiet_pipe_and_keeps_the_labels(model_file, tmp_path, stop):
    data = wav_bytes(STREAM[:40_000])
    command = [*COMMAND, "listen", model_file, "--input", "-", "-o", tmp_path / "a.txt"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, **pipes, preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL)) as process:
        process.stdin.write(data[:40] + b"\0\0\0\x80" + data[44:])
        process.stdin.flush()
        assert WORDS[0] in process.stdout.readline().decode()
        process.send_signal(stop)
        assert process.wait(60) == 0 and process.stderr.read() == b""
    assert WORDS[0] in (tmp_path / "a.txt").read_text()
