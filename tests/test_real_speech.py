"""Floors on real speech, a little under the documented figures. WORDSHAPE_SPEECH names the folder of tasks."""

import csv
import os
from pathlib import Path

import pytest
from support import require, require_encoder

from wordshape import Recognizer, Spotter
from wordshape.audio import decode_stream
from wordshape.evaluate import evaluate


@pytest.fixture(scope="module")
def speech():
    folder = os.environ.get("WORDSHAPE_SPEECH")
    require(folder and Path(folder).is_dir(), "WORDSHAPE_SPEECH does not name a folder of real speech")
    require_encoder()
    return Path(folder)


def measure(speech, task, draw=2, **options):
    return evaluate(Recognizer(**options).fit(speech / task / f"train-{draw}.csv"), speech / task / f"test-{draw}.csv")


def test_commands_from_other_peoples_microphones(speech):
    assert measure(speech, "tasks/five-shot").kept > 91


def test_the_same_from_takes_with_beeps_and_breaths_among_them(speech):
    assert measure(speech, "tasks/five-shot", draw=1).kept > 91


def test_the_same_without_the_encoder(speech):
    assert measure(speech, "tasks/five-shot", frontend="mfcc").accuracy > 85


def test_taught_and_untaught_words_in_a_noisy_room(speech):
    evaluation = measure(speech, "hard/noisy-unknown")
    assert evaluation.accuracy > 92 and evaluation.kept > 70 and evaluation.let_in < 10


def test_a_wake_word_in_half_an_hour_of_talk(speech):
    task = speech / "running" / "wake"
    rows = csv.DictReader((task / "truth.csv").read_text().splitlines())
    ends = [float(row["end"]) for row in rows if (row["path"], row["word"]) == ("stream-3.opus", "smart mirror")]
    recognizer, rate = (
        Recognizer().fit(task / "train-smart-mirror-1.csv"),
        next(decode_stream(task / "stream-3.opus"))[1],
    )
    heard = list(Spotter(recognizer, rate).listen(chunk for chunk, _ in decode_stream(task / "stream-3.opus")))
    n_found = sum(any(abs(result.end - end) < 0.4 for result in heard) for end in ends)
    assert n_found >= 0.95 * len(ends) > 0 and len(heard) - n_found <= 1
