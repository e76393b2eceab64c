import json

import numpy as np
import pytest
from support import TEACHERS, WORDS, run, stream_of, write_wav

from wordshape import Clip, Result
from wordshape.evaluate.spotting import SpottingEvaluation, is_running_speech, pair_with_labels


def heard(word, confidence, start):
    return Result(word if confidence >= 0.5 else None, word, confidence, (), start, start + 1)


def test_each_label_is_found_once_and_the_curve_counts_near_misses():
    labels = [Clip("talk.wav", "a", None, start, start + 1) for start in (0, 10, 20, 30)]
    glimpse, second, other_word = heard("a", 0.1, 0), heard("a", 0.7, 10.2), heard("b", 0.6, 30)
    results = [glimpse, heard("a", 0.9, 0.1), heard("a", 0.8, 10), second, heard("a", 0.3, 20), other_word]
    firings = pair_with_labels(Clip("talk.wav"), [*results, heard("a", 0.2, 50)], labels)
    evaluation = SpottingEvaluation(("a", "b"), tuple(labels), tuple(firings), 1800)
    assert evaluation.tally() == (4, 50, 2, 4) and evaluation.tally("b") == (0, None, 1, 2)
    assert evaluation.misses == labels[2:]
    np.testing.assert_allclose(evaluation.curve(), [[0, 0, 0, 2, 4, 4, 6], [100, 75, 50, 50, 50, 25, 25]])


@pytest.fixture
def labelled(tmp_path):
    """Four words, of which one is labelled as an untaught word; and a label on silence."""
    samples, times = stream_of(WORDS, TEACHERS[0])
    write_wav(tmp_path / "talk.wav", np.pad(samples, (0, 16000)))
    labels = zip([*times, (times[-1][1] + 0.5, times[-1][1] + 1)], [*WORDS[:3], "other", WORDS[0]], strict=True)
    (tmp_path / "talk.txt").write_text("".join(f"{start:.2f}\t{end:.2f}\t{word}\n" for (start, end), word in labels))
    return tmp_path / "talk.txt"


def test_a_labelled_recording_gets_misses_and_false_alarms_beside_its_clips(model_file, labelled, tmp_path):
    figures = json.loads(run("evaluate", labelled, "--model", model_file, "--json").stdout)
    spotting = figures.pop("spotting")
    assert (spotting["occurrences"], spotting["missed"], spotting["false_alarms"]) == (4, 25, 1)
    assert spotting["false_alarms_an_hour"] == pytest.approx(1 / spotting["hours"])
    assert figures == json.loads(run("evaluate", labelled, "--model", model_file, "--json", "--no-spot").stdout)
    lines = run("evaluate", labelled, "--model", model_file, "--report", tmp_path / "r.html").stdout.splitlines()
    assert lines[1].startswith("Right and accepted") and "Missed: 25.0% (1 of 4)." in lines
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "Misses against false alarms" in page
    assert page.partition("<h2>False alarms")[2].partition("</section>")[0].count("<audio") == 1


def test_only_long_recordings_are_spotted_unasked(corpus_folder, labelled):
    assert is_running_speech(labelled) and not is_running_speech(corpus_folder)
    assert "--model" in run("evaluate", labelled, "--spot").stderr
