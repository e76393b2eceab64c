import kaldi_native_fbank as knf
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.signal import freqz, savgol_filter
from support import STRANGER

from wordshape.frontend import add_deltas, find_utterance, mfcc, power_spectrum, warp_frequencies
from wordshape.frontend.mfcc import mel_bank
from wordshape.synth import speak
from wordshape.training.augment import warp_power

WORD = speak("aiueo", STRANGER)
RNG = np.random.default_rng(0)


def test_mfcc_matches_kaldi():
    options, samples = knf.MfccOptions(), np.tile(WORD, 4) * 1000 + 30
    options.frame_opts.dither, options.frame_opts.window_type, options.mel_opts.num_bins = 0, "hamming", 24
    kaldi = knf.OnlineMfcc(options)
    kaldi.accept_waveform(16000, samples.tolist())
    assert_allclose(mfcc(samples), [kaldi.get_frame(i) for i in range(kaldi.num_frames_ready)], atol=5e-3)


def test_deltas_are_the_slopes_of_fitted_lines():
    frames = RNG.normal(size=(30, 3)).astype(np.float32)
    slopes = savgol_filter(frames, 5, 1, deriv=1, axis=0, mode="nearest")
    assert_allclose(
        add_deltas(frames),
        np.hstack([frames, slopes, savgol_filter(slopes, 5, 1, deriv=1, axis=0, mode="nearest")]),
        atol=1e-5,
    )


@pytest.mark.parametrize("warp", [-0.4, 0.15])
def test_the_warp_is_the_phase_of_an_all_pass_filter(warp):
    hz, response = freqz([-warp, 1], [1, -warp], fs=16000)
    assert_allclose(warp_frequencies(hz, warp), -np.unwrap(np.angle(response)) * 8000 / np.pi, atol=1e-6)


def test_a_positive_warp_raises_a_tone_in_the_filters_and_in_the_spectrum():
    power = power_spectrum(np.sin(2 * np.pi * 1000 / 16000 * np.arange(800))).power
    raised = power_spectrum(np.sin(2 * np.pi * warp_frequencies(1000.0, 0.2) / 16000 * np.arange(800))).power
    assert (
        (power @ mel_bank(0.2)).argmax(1)[0] == (raised @ mel_bank()).argmax(1)[0] > (power @ mel_bank()).argmax(1)[0]
    )
    assert abs(warp_power(power, 0.2)[0].argmax() - raised[0].argmax()) <= 1


def test_frames_ignore_the_level_and_have_no_mean():
    frames = find_utterance(WORD).frames(deltas=2)
    assert frames.shape[1] == 39
    assert_allclose(frames[:, :13].mean(axis=0), 0, atol=1e-3)
    assert_allclose(find_utterance(WORD / 1024).frames(deltas=2), frames, atol=1e-2)


def spoil(kind):
    samples, time = np.pad(WORD, 80_000), np.arange(len(WORD) + 160_000) / 16000
    if kind != "digital silence":
        samples += 1e-3 * np.random.default_rng(1).standard_normal(len(samples), np.float32)
    if kind == "hum":
        samples += sum(0.08 / k * np.sin(2 * np.pi * 50 * k * time) for k in (1, 2, 3, 5))
    if kind == "clicks":
        for at in (20_000, 74_000, 105_000):
            samples[at : at + 300] += 0.9 * np.random.default_rng(at).normal(size=300) * np.exp(-np.arange(300) / 60)
    return samples + 0.3 * (kind == "offset")


@pytest.mark.parametrize("kind", ["hiss", "digital silence", "hum", "clicks", "offset"])
def test_the_word_is_found_and_recognised_after_a_long_lead_in(kind, hybrid):
    result = hybrid.recognize(spoil(kind), 16000)
    assert result.word == "aiueo"
    assert_allclose([result.start, result.end], [5.1, 4.9 + len(WORD) / 16000], atol=0.12)


@pytest.mark.parametrize(
    "samples",
    [
        np.zeros(0),
        np.zeros(16000),
        np.ones(16000),
        WORD[4000:4160],
        RNG.normal(size=16000),
        np.r_[np.zeros(8000), 1, np.zeros(8000)],
        np.pad(RNG.normal(size=16000), 8000),
    ],
)
def test_silence_steady_noise_and_clicks_are_not_speech(samples):
    assert find_utterance(samples.astype(np.float32)) is None
