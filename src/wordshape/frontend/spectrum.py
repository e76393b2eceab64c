"""Short-time power spectra: 25 ms Hamming windows every 10 ms."""

from dataclasses import dataclass

import numpy as np

from wordshape.arrays import Floats, for_kernel
from wordshape.audio import RATE
from wordshape.frontend import _kernels

WINDOW = 400
HOP = 160
STEP = 2  # frames in a step, which is what word states score
STEP_S = STEP * HOP / RATE
N_FFT = 512
N_BINS = N_FFT // 2 + 1
BIN_HZ = np.linspace(0, RATE / 2, N_BINS)
DE_EMPHASIS = np.abs(1 - 0.97 * np.exp(-2j * np.pi * BIN_HZ / RATE)) ** -2  # the power gains that undo pre-emphasis

# NumPy transforms in float32, which is seven times as fast, only when it also scales. The window undoes that, exactly.
_HAMMING = np.hamming(WINDOW).astype(np.float32) * N_FFT
_BLOCK = 128  # frames transformed at a time, so that they stay in the cache


@dataclass(frozen=True, slots=True)
class Spectrum:
    power: Floats  # (n_frames, 257), after pre-emphasis
    energy: Floats  # (n_frames,), before pre-emphasis

    def __len__(self) -> int:
        return len(self.energy)

    def __getitem__(self, frames: slice) -> Spectrum:
        return Spectrum(self.power[frames], self.energy[frames])


def power_spectrum(samples: Floats) -> Spectrum:
    """The spectrum of every whole frame of mono samples at 16 kHz."""
    samples = for_kernel(samples)
    n_frames = max(0, (len(samples) - WINDOW) // HOP + 1)
    power, energy = np.empty((n_frames, N_BINS), np.float32), np.empty(n_frames, np.float32)
    for start in range(0, n_frames, _BLOCK):
        frames = np.empty((min(_BLOCK, n_frames - start), N_FFT), np.float32)
        _kernels.window_frames(samples[start * HOP :], _HAMMING, HOP, frames, energy[start:])
        _kernels.squared_magnitudes(np.fft.rfft(frames, norm="forward").view(np.float32), power[start : start + _BLOCK])
    return Spectrum(power, energy)
