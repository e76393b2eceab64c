import json
import tracemalloc
from dataclasses import replace

import numpy as np
import pympi
import pytest
from distributed import Client, LocalCluster
from joblib import parallel_config
from praatio import textgrid
from support import STRANGER, TEACHERS, UNTAUGHT, WORDS, run, stream_of, write_wav

from wordshape import Clip, Corpus, Recognizer, Result, read_corpus
from wordshape.errors import CorpusError
from wordshape.frontend.stream import stretches
from wordshape.search import Found, SearchTuning, find, search, write_finds
from wordshape.synth import speak

SAID = [WORDS[0], UNTAUGHT[0], WORDS[1], WORDS[2], UNTAUGHT[1], WORDS[3], WORDS[0]]


@pytest.fixture(scope="module")
def talk(tmp_path_factory):
    """A recording, and the word, start and end of each occurrence in it."""
    samples, times = stream_of(SAID, pause_s=0.1)
    path = write_wav(tmp_path_factory.mktemp("talk") / "talk.wav", samples)
    return path, [(word, *span) for word, span in zip(SAID, times, strict=True) if word in WORDS]


def assert_found(results, occurrences):
    assert [result.word for result in results] == [word for word, *_ in occurrences]
    np.testing.assert_allclose([(one.start, one.end) for one in results], [one[1:] for one in occurrences], atol=0.12)


def test_each_occurrence_is_found_once_with_its_times(hybrid, talk):
    assert_found([found.result for found in find(hybrid, talk[0])], talk[1])


def test_silence_noise_and_a_blip_hold_no_words(hybrid):
    noise = np.random.default_rng(0).normal(0, 0.1, 80000)
    assert find(hybrid, [Clip(np.zeros(80000)), Clip(noise), Clip(noise[:10])]) == []
    assert find(hybrid, Clip(noise[:10]), top=3) == []


def test_a_word_is_not_pieced_together_from_two_recordings(plain):
    word = speak(WORDS[0], STRANGER)
    assert len(find(plain, Clip(word))) == 1
    halves = [Clip(half) for half in np.array_split(word, 2)]
    for recording, result in find(plain, halves, top=5):
        assert result.word is None and result.end <= len(recording.audio) / 16000


def test_a_long_recording_loses_and_doubles_nothing_between_sessions_in_the_same_memory(plain, talk, tmp_path):
    samples, peaks = Clip(talk[0]).load(), []
    for repeats in (8, 20):
        path = write_wav(tmp_path / "long.wav", np.tile(samples, repeats))
        tracemalloc.start()
        with parallel_config("sequential"):
            (searched,) = search(plain, [Clip(path)], tuning=SearchTuning(session_s=20))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        starts = np.arange(repeats) * len(samples) / 16000
        assert_found(searched.results, [(word, at + a, at + b) for at in starts for word, a, b in talk[1]])
    assert peaks[1] < 1.15 * peaks[0]


def test_a_sound_under_unknown_overrules_the_word_that_it_holds(corpus_folder):
    longer = WORDS[0] + "ia"
    corpus = [*read_corpus(corpus_folder), *(Clip(speak(longer, voice), "_unknown") for voice in TEACHERS)]
    recognizer = Recognizer(frontend="mfcc").fit(Corpus(corpus))
    samples, times = stream_of([longer, WORDS[0]], TEACHERS[0])
    assert_found([found.result for found in find(recognizer, Clip(samples))], [(WORDS[0], *times[1])])


def test_a_phrase_is_not_also_the_word_that_begins_it():
    words = ["aiueo", "aiueoia"]
    recognizer = Recognizer(frontend="mfcc").fit(Corpus(Clip(speak(w, v), w) for w in words for v in TEACHERS))
    samples, _ = stream_of(words, TEACHERS[0])
    assert [found.result.word for found in find(recognizer, Clip(samples))] == words


def test_a_dask_cluster_searches_the_files_with_the_same_results(plain, talk, tmp_path):
    clips = [Clip(talk[0]), Clip(write_wav(tmp_path / "b.wav", stream_of(WORDS)[0]))]
    stages = set()

    def results():
        apart = SearchTuning(session_s=8)
        found = search(plain, clips, tuning=apart, progress=lambda stage, *_: stages.add(stage))
        return [one.results for one in found]

    expected = results()
    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster), parallel_config("dask"):
        assert results() == expected and all(expected)
    assert stages == {"Seconds searched", "Searching"}


def test_top_ranks_candidates_over_all_inputs_and_a_bad_file_stops_nothing(model_file, talk, tmp_path):
    other = write_wav(tmp_path / "other.wav", stream_of(WORDS)[0])
    page = tmp_path / "r.html"
    done = run("find", model_file, tmp_path / "gone.wav", talk[0], other, "--top", 5, "--json", "--report", page)
    error, *lines = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 1 and "does not exist" in error["error"]
    assert [line["best"] for line in lines] == [word for word in WORDS for _ in range(5)]
    own = lines[:5]
    assert [line["word"] for line in own] == [WORDS[0]] * 3 + [None] * 2
    assert {line["path"] for line in own[:3]} == {str(talk[0]), str(other)}
    assert own[2]["confidence"] > own[3]["confidence"] > own[4]["confidence"] > 0
    assert page.read_text("utf-8").count("<audio") == 20


def test_finds_can_be_trained_on_but_never_replace_a_file(model_file, talk, tmp_path):
    assert run("find", model_file, talk[0], "-o", tmp_path / "a.csv").returncode == 0
    assert Recognizer(frontend="mfcc").fit(tmp_path / "a.csv").describe()["clips"] == len(talk[1])
    assert "already exists" in run("find", model_file, talk[0], "-o", tmp_path / "a.csv").stderr
    assert "only one recording" in run("find", model_file, talk[0], "b.wav", "-o", tmp_path / "a.eaf").stderr


OVERLAPPING = [('a <&> "b"', 0.25, 1.0, 0.9), ("نعم", 0.5, 1.5, 0.75), ("c", 0.75, 1.25, 0.5), ("d", 1.0, 2.0, 1.0)]


def written(path, accepted=True):
    recording = Clip(write_wav(path.with_suffix(".wav"), np.zeros(48000)))
    results = (Result(word if accepted else None, word, sure, (), a, b) for word, a, b, sure in OVERLAPPING)
    write_finds([Found(recording, result) for result in results], path, {recording: 3})
    return path


@pytest.mark.parametrize("name", ["a.csv", "a.txt", "a.TextGrid", "a.eaf"])
def test_every_format_reads_back_as_a_corpus_once_it_is_checked(tmp_path, name):
    clips = read_corpus(written(tmp_path / name))
    assert {(clip.word, clip.start_s, clip.end_s) for clip in clips} == {one[:3] for one in OVERLAPPING}
    with pytest.raises(CorpusError, match="has not been checked"):
        Recognizer(frontend="mfcc").fit(written(tmp_path / name, accepted=False))


def test_other_programs_read_the_tiers_and_their_confidences(tmp_path):
    grid = textgrid.openTextgrid(str(written(tmp_path / "a.TextGrid")), False)
    eaf = pympi.Elan.Eaf(str(written(tmp_path / "a.eaf")))
    for ending, own in {"": OVERLAPPING[::3], "-overlap-1": OVERLAPPING[1:2], "-overlap-2": OVERLAPPING[2:3]}.items():
        assert list(map(tuple, grid.getTier(f"words{ending}").entries)) == [(a, b, word) for word, a, b, _ in own]
        assert [float(one.label) for one in grid.getTier(f"confidence{ending}").entries] == [one[3] for one in own]
        expected = [(1000 * a, 1000 * b, str(sure), word) for word, a, b, sure in own]
        assert sorted(eaf.get_annotation_data_for_tier(f"confidence{ending}")) == expected
    assert "[0.75]" in written(tmp_path / "a.txt").read_text("utf-8")


def test_a_take_cut_from_talk_is_learnt_with_its_neighbours(tmp_path):
    parts = [speak(word, TEACHERS[0])[2400:-2400] for word in (UNTAUGHT[0], WORDS[0], UNTAUGHT[1])]
    start_s, end_s, _ = np.cumsum([len(part) for part in parts]) / 16000
    cut = Clip(np.pad(np.concatenate(parts), (0, 3200)), WORDS[0], None, start_s, end_s)
    alone = replace(cut, audio=cut.load(), start_s=None, end_s=None)

    def score(take):
        front, _, patterns = Recognizer(frontend="mfcc").fit(Corpus([take])).running()
        points = next(stretches([cut.audio.astype(np.float32)])).points(front)
        return (points @ patterns.states[[0, 1, -2, -1]].T).max(axis=0).mean()

    assert score(cut) > score(alone) + 0.03
