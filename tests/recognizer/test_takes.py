import numpy as np
import pytest
from support import TEACHERS, WORDS, stream_of, write_wav

from wordshape import Clip, Corpus, Recognizer
from wordshape.parallel import silent
from wordshape.synth import speak
from wordshape.training.takes import Takes

VOICE = TEACHERS[0]


def takes_of(*clips):
    takes = Takes(Corpus(clips), lambda utterance: utterance, False, silent)
    assert len(list(takes)) == len(takes.clips)
    return takes


def said(*words, pause_s=0.6):
    return stream_of(words, VOICE, pause_s)[0]


@pytest.mark.parametrize("n_takes", [2, 3, 7])
def test_a_memo_becomes_a_clip_for_each_take(n_takes):
    samples, times = stream_of([WORDS[0]] * n_takes, VOICE)
    takes = takes_of(Clip(samples, "go", "ann"))
    assert [(clip.word, clip.speaker) for clip in takes.clips] == [("go", "ann")] * n_takes
    for clip, (start_s, end_s) in zip(takes.clips, times, strict=True):
        assert start_s - 0.5 < clip.start_s <= start_s and end_s <= clip.end_s < end_s + 0.5
    assert f"learnt as {n_takes} takes" in takes.notes[0].text


def test_a_memo_of_a_halting_phrase_is_cut_between_its_phrases():
    phrase = [np.pad(said("aiu", "oeo", pause_s=0.3), (0, 12000))] * 3
    takes = takes_of(Clip(np.concatenate(phrase), "lights on"))
    assert len(takes.clips) == 3 and all(clip.end_s - clip.start_s > 1.2 for clip in takes.clips)


def test_another_sound_among_the_takes_is_left_out_and_named():
    hiss = np.random.default_rng(0).normal(0, 0.03, 9000) * np.hanning(9000)
    takes = takes_of(Clip(np.concatenate([said(*[WORDS[0]] * 4), hiss, np.zeros(4000)]), "go"))
    assert len(takes.clips) == 4 and "was left out" in takes.notes[0].text


CLICK = np.pad(np.random.default_rng(0).normal(0, 0.3, 200), 8000)
BREATH = np.pad(np.random.default_rng(0).normal(0, 0.003, 8000), 8000)


@pytest.mark.parametrize(
    "clip",
    [
        Clip(said("aiu", "oeo"), "on"),
        Clip(said("aiu", "oeo", "iai", "eua"), "a long phrase here"),
        Clip(said("aiu", "aiu"), "bye bye"),
        Clip(said(*[WORDS[0]] * 3), "go", start_s=0, end_s=3),
        Clip(said(*[WORDS[0]] * 3), "_unknown"),
        Clip(np.concatenate([CLICK, CLICK, said(WORDS[0]), BREATH, BREATH]), "go"),
    ],
    ids=["two words", "four words", "a doubled word", "cut by labels", "unknown", "clicks and breaths"],
)
def test_anything_else_stays_one_take(clip):
    assert takes_of(clip, Clip(said(WORDS[1]), "stop")).clips[0] is clip


def test_more_sounds_than_the_label_has_words_are_pointed_out():
    kinds = [[note.kind for note in takes_of(Clip(said("aiu", "oeo"), word)).notes] for word in ("on", "lights on")]
    assert kinds == [["pauses"], []]


@pytest.mark.parametrize("method", ["hybrid", "nm", "hmm"])
def test_a_model_learns_from_memos(tmp_path, method):
    for word in WORDS:
        write_wav(tmp_path / word / "memo.wav", said(*[word] * 4))
    recognizer = Recognizer(method, "mfcc").fit(tmp_path)
    assert recognizer.describe()["takes"] == dict.fromkeys(WORDS, 4)
    assert [recognizer.recognize(speak(word, VOICE, 9), 16000).word for word in WORDS] == list(WORDS)
