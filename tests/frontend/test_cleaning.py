from dataclasses import replace

import numpy as np
import pytest
from support import require_encoder, say

from wordshape.frontend import find_utterance, whole_utterance
from wordshape.frontend.cleaning import cleaned, steady_noise
from wordshape.frontend.excerpt import Excerpt
from wordshape.frontend.frontend import FrontEnd
from wordshape.names import Frontend


def buzz(seconds=0.4):
    times = np.arange(round(seconds * 16000)) / 16000
    return sum(np.sin(2 * np.pi * 150 * k * times) / k for k in range(1, 20)) / 10


def in_noise(samples, level, margin=8000):
    samples = np.pad(samples, margin)
    return find_utterance((samples + np.random.default_rng(0).normal(0, level, len(samples))).astype(np.float32))


def test_cleaning_lowers_the_noise_far_more_than_the_speech():
    utterance = in_noise(buzz(), 0.01)
    before = utterance.spectrum.power
    gains = cleaned(before, steady_noise(utterance)) / before
    assert np.median(gains[:40]) < 0.1 and gains[utterance.first + 2 : utterance.first + 5, 5].min() > 0.8


def test_a_clip_with_no_room_around_its_speech_has_no_noise_to_measure():
    assert steady_noise(whole_utterance(buzz())) is None


def test_only_a_noisy_word_is_heard_twice():
    require_encoder()
    front = FrontEnd.named(Frontend.WHISPER)
    for level, changed in ((1e-4, False), (0.02, True)):
        both, once = (
            one.hear(in_noise(say("window"), level))["encoder"] for one in (front, replace(front, cleaning=0))
        )
        assert (np.abs(both - once).max() > 1e-3) == changed


def test_a_sound_that_is_cut_off_falls_further_than_one_that_fades():
    fading = buzz() * 10 ** np.minimum(np.linspace(3, -3, 6400), 0)  # by 9 dB in 30 ms
    cut, faded = (Excerpt.of(in_noise(samples, 1e-5)).last_fall_db for samples in (buzz(), fading))
    assert cut > 30 and faded == pytest.approx(9, abs=1.5)
