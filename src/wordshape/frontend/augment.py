"""Copies of a recording in other voices, rooms and microphones. All the noise is synthetic."""

from functools import cache

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from wordshape.arrays import Floats, Ints, for_kernel
from wordshape.audio import RATE
from wordshape.frontend.excerpt import CONTEXT, Excerpt
from wordshape.frontend.mfcc import warp_frequencies
from wordshape.frontend.spectrum import BIN_HZ, DE_EMPHASIS, HOP, WINDOW, Spectrum, power_spectrum
from wordshape.frontend.utterance import Utterance
from wordshape.hmm.chains import interpolate

_WARP = 0.1
_TEMPO = 0.15
_SNR_DB = (3, 25)
_COLOUR_DB = 4.0


def make_copy(utterance: Utterance, places: Ints, rng: np.random.Generator) -> Excerpt:
    """A random copy, whose steps stand for the original's steps at `places`."""
    start, stop = (utterance.first - CONTEXT) * HOP, (utterance.stop + CONTEXT - 1) * HOP + WINDOW
    samples = np.zeros(stop - start, np.float32)
    heard = utterance.samples[max(start, 0) : stop]
    samples[max(-start, 0) :][: len(heard)] = heard - heard.mean()
    if rng.random() < 0.4:
        samples = reverberate(samples, rng)
    if rng.random() < 0.6:
        level = samples[CONTEXT * HOP : -CONTEXT * HOP].std() * 10 ** (-rng.uniform(*_SNR_DB) / 20)
        samples += level * make_noise(len(samples), rng)
    spectrum = power_spectrum(samples)
    power = warp_power(spectrum.power, rng.uniform(-_WARP, _WARP)) * _microphone(rng).astype(np.float32)
    tempo = np.exp(rng.uniform(-_TEMPO, _TEMPO))
    times = np.linspace(0, len(spectrum) - 1, round(len(spectrum) * tempo))
    energy = interpolate(spectrum.energy[:, None], times)[:, 0]
    return Excerpt(
        Spectrum(interpolate(power, times), energy), round(CONTEXT * tempo), np.round(places * tempo).astype(np.int64)
    )


def warp_power(power: Floats, warp: float) -> Floats:
    """Power spectra, shape (n_frames, 257), as a vocal tract of another length would give them."""
    sources = warp_frequencies(BIN_HZ, -warp)
    # The warp moves the voice's spectrum, not the pre-emphasis.
    gains = np.clip(np.interp(sources, BIN_HZ, DE_EMPHASIS) / DE_EMPHASIS, 0.1, 10).astype(np.float32)
    return for_kernel(interpolate(power.T, sources / BIN_HZ[1]).T * gains)


def reverberate(samples: Floats, rng: np.random.Generator) -> Floats:
    """The direct sound, then a tail of decaying noise."""
    decay_s, direct_db = rng.uniform(0.15, 0.9), rng.uniform(-6, 10)
    times = np.arange(int(decay_s / 2 * RATE), dtype=np.float32) / RATE
    response = rng.standard_normal(len(times), np.float32) * np.exp(-6.9 / decay_s * times) * (times > 0.0025)
    response *= 10 ** (-direct_db / 20) / np.linalg.norm(response)
    response[0] = 1
    size = next_fast_len(len(samples) + len(response), real=True)
    wet: Floats = irfft(rfft(samples, size) * rfft(response, size), size)[: len(samples)]
    return wet


def make_noise(n_samples: int, rng: np.random.Generator) -> Floats:
    """Unit-variance noise of a random colour, steady or fluctuating."""
    size = next_fast_len(n_samples, real=True)
    colour_db = rng.normal(0, 5, 10) - np.linspace(0, rng.uniform(0, 35), 10)
    gains = np.interp(np.linspace(0, RATE / 2, size // 2 + 1), _spaced(10), 10 ** (colour_db / 20)).astype(np.float32)
    noise: Floats = irfft(rng.standard_normal(2 * len(gains), np.float32).view(np.complex64) * gains, size)[:n_samples]
    if rng.random() < 0.5:
        swell = 10 ** (rng.normal(0, rng.uniform(1, 7), n_samples // 800 + 2) / 20)
        noise *= np.interp(np.arange(n_samples) / 800, np.arange(len(swell)), swell)
    noise /= noise.std()
    return noise


@cache
def _spaced(count: int) -> Floats:
    """Frequencies from 0 to 8 kHz, about evenly spaced in pitch."""
    return np.geomspace(400, 8400, count) - 400


def _microphone(rng: np.random.Generator) -> Floats:
    """A power gain for each bin: an uneven response, and sometimes a telephone's cut-offs."""
    gains: Floats = 10 ** (np.interp(BIN_HZ, _spaced(7), rng.normal(0, _COLOUR_DB, 7)) / 10)
    if rng.random() < 0.25:
        gains /= 1 + np.minimum((BIN_HZ / rng.uniform(3400, 5000)) ** 60, 1e9)
    if rng.random() < 0.25:
        gains /= 1 + np.minimum((rng.uniform(100, 400) / (BIN_HZ + 1)) ** 6, 1e9)
    return gains
