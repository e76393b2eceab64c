"""Synthetic rooms and noises."""

from functools import cache

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from wordshape.arrays import Floats
from wordshape.audio import RATE


def reverberate(samples: Floats, rng: np.random.Generator) -> Floats:
    """The direct sound, a few reflections, and a tail of noise whose high notes die first."""
    decay_s, direct_db = rng.uniform(0.2, 1.1), rng.uniform(-10, 8)
    times = np.arange(int(decay_s / 2 * RATE), dtype=np.float32) / RATE
    white, fading = rng.standard_normal(len(times), np.float32), np.exp(-6.9 / decay_s * times)
    low = np.convolve(white, np.hanning(9).astype(np.float32) / 4, "same")
    response = (low * fading + (white - low) * fading ** (1 / rng.uniform(0.4, 1))) * (times > 0.003)
    response[rng.integers(40, 700, 8)] += rng.normal(0, 6, 8)
    response *= 10 ** (-direct_db / 20) / np.linalg.norm(response)
    response[0] = 1
    size = next_fast_len(len(samples) + len(response), real=True)
    wet: Floats = irfft(rfft(samples, size) * rfft(response / np.linalg.norm(response), size), size)[: len(samples)]
    return wet


def make_noise(n_samples: int, rng: np.random.Generator) -> Floats:
    """Unit-variance noise of a random colour, steady or fluctuating."""
    size = next_fast_len(n_samples, real=True)
    colour_db = rng.normal(0, 5, 10) - np.linspace(0, rng.uniform(0, 35), 10)
    gains = np.interp(np.linspace(0, RATE / 2, size // 2 + 1), spaced(10), 10 ** (colour_db / 20)).astype(np.float32)
    noise: Floats = irfft(rng.standard_normal(2 * len(gains), np.float32).view(np.complex64) * gains, size)[:n_samples]
    if rng.random() < 0.5:
        swell = 10 ** (rng.normal(0, rng.uniform(1, 7), n_samples // 800 + 2) / 20)
        noise *= np.interp(np.arange(n_samples) / 800, np.arange(len(swell)), swell)
    noise /= noise.std()
    return noise


@cache
def spaced(count: int) -> Floats:
    """Frequencies from 0 to 8 kHz, about evenly spaced in pitch."""
    return np.geomspace(400, 8400, count) - 400
