"""How training treats typed words."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from support import STRANGER, TEACHERS, WORDS, require

from wordshape import Clip, Corpus, InputError, Recognizer, Spotter, pronounce, typed_corpus
from wordshape.names import Frontend
from wordshape.synth import speak, vowel_corpus
from wordshape.training import TUNINGS, SoundCache
from wordshape.training.typed import synthetic_takes

TUNING = TUNINGS[Frontend.MFCC]
CACHE = SoundCache()


def fit(corpus, **changes):
    return Recognizer(frontend="mfcc").fit(corpus, cache=CACHE, tuning=replace(TUNING, **changes))


@pytest.fixture(scope="module")
def typed():
    require(shutil.which("espeak-ng"), "espeak-ng is not installed")
    return typed_corpus(["hello toaster", "window"])


@pytest.fixture(scope="module")
def mixed(typed):
    return typed + vowel_corpus(TEACHERS, 1, WORDS[:2])


def test_synthetic_voices_give_no_estimate_of_the_accuracy(typed, mixed):
    advice = fit(typed).advice
    assert advice.accuracy is None and "cannot be estimated from synthetic voices" in advice.basis
    assert f'"window" is said /{pronounce("window").phonemes}/.' in advice.lines()
    basis = fit(mixed).advice.basis
    assert "of 6 recordings" in basis and "cannot be estimated from synthetic voices" in basis


def test_a_saved_model_keeps_its_allowances_for_typed_words_alone(mixed, tmp_path):
    doubting = TUNING.typed.calibration.shifted({"constant": -100})
    fit(mixed, typed=replace(TUNING.typed, calibration=doubting), typed_bar=TUNING.typed_bar + 1).save(tmp_path / "m")
    changed, usual, window = Recognizer.load(tmp_path / "m"), fit(mixed), pronounce("window").samples
    assert usual.recognize(window, 16000).word == "window" and changed.recognize(window, 16000).word is None
    assert changed.recognize(speak(WORDS[0], TEACHERS[0], 1), 16000).word == WORDS[0]
    shifts = changed.running()[2].bars - usual.running()[2].bars
    assert np.allclose(shifts, [word not in WORDS for word in usual.words])


def test_typed_words_have_a_head_start_on_recorded_ones(mixed):
    usual, level = fit(mixed), fit(mixed, typed=replace(TUNING.typed, head_start=0))
    gains = usual.scores(speak(WORDS[0], STRANGER), 16000) - level.scores(speak(WORDS[0], STRANGER), 16000)
    assert gains[usual.words.index("window")] > gains[usual.words.index(WORDS[0])] + 0.03


def test_a_typed_phrase_is_spotted_in_synthetic_talk(typed):
    talk = pronounce("I said hello toaster and left the room", "en-gb").samples
    assert [found.word for found in Spotter(fit(typed)).listen([talk])] == ["hello toaster"]


def test_synthetic_takes_do_not_outnumber_a_words_recordings(typed):
    takes = synthetic_takes([*typed, *(Clip(np.zeros(1), "window") for _ in range(3))])
    assert len(takes["window"]) == 3 and len(takes["hello toaster"]) == len(typed) // 2


def test_the_papers_methods_refuse_typed_words(typed):
    with pytest.raises(InputError, match='need "hybrid"'):
        Recognizer("rdsa").fit(Corpus(typed))
