"""Mel cepstra as Kaldi defines them, with all-pass warping of the frequency axis."""

from functools import cache, lru_cache

import numpy as np

from wordshape.arrays import Floats
from wordshape.audio import RATE
from wordshape.frontend import _kernels
from wordshape.frontend.spectrum import BIN_HZ, Spectrum, power_spectrum
from wordshape.parallel import single_threaded_blas

N_BANDS = 24
N_CEPSTRA = 13


@cache
def cosine_basis(n_bands: int) -> Floats:
    """The liftered DCT, shape (n_bands, 13)."""
    band, order = np.arange(n_bands)[:, None], np.arange(N_CEPSTRA)
    lifter = 1 + 11 * np.sin(np.pi * order / 22)
    basis: Floats = np.sqrt(2 / n_bands) * np.cos(np.pi / n_bands * (band + 0.5) * order) * lifter
    return basis.astype(np.float32)


def warp_frequencies(hz: Floats, warp: float) -> Floats:
    """Where the all-pass map sends each frequency. A positive warp shortens the vocal tract; `-warp` undoes it."""
    angle = hz * (2 * np.pi / RATE)
    moved: Floats = angle + 2 * np.arctan2(warp * np.sin(angle), 1 - warp * np.cos(angle))
    return moved * (RATE / (2 * np.pi))


@lru_cache(maxsize=256)
def mel_bank(warp: float = 0.0, n_bands: int = N_BANDS, low_hz: float = 20, high_hz: float = RATE / 2) -> Floats:
    """Triangular filters, shape (257, n_bands), that hear the spectrum as warped."""
    mels = np.log1p(warp_frequencies(BIN_HZ, warp) / 700)
    centres, step = np.linspace(np.log1p(low_hz / 700), np.log1p(high_hz / 700), n_bands + 2, retstep=True)
    bank: Floats = np.maximum(0, 1 - np.abs(mels[:, None] - centres[1:-1]) / step)
    if warp:  # a stretched band keeps its level, though it covers fewer bins
        bank *= mel_bank(0.0, n_bands, low_hz, high_hz).sum(axis=0) / np.maximum(bank.sum(axis=0), 1e-6)
    return bank.astype(np.float32)


def cepstra(spectrum: Spectrum, warp: float = 0.0, floor_db: float | None = None, *, centre: bool = False) -> Floats:
    """Log energy, then MFCC 1 to 12; shape (n_frames, 13).

    `floor_db` adds a flat spectrum that far below the average, which makes silence and empty bands look alike in
    every recording. `centre` takes away each column's mean.
    """
    if len(spectrum) == 0:
        return np.empty((0, N_CEPSTRA), np.float32)
    floor = 0.0 if floor_db is None else 10 ** (-floor_db / 10)
    with single_threaded_blas:
        return _kernels.cepstra(spectrum.power, spectrum.energy, mel_bank(warp), cosine_basis(N_BANDS), floor, centre)


def mfcc(samples: Floats, warp: float = 0.0) -> Floats:
    """Log energy and 12 MFCC for every frame of mono samples at 16 kHz; shape (n_frames, 13)."""
    return cepstra(power_spectrum(samples), warp)


def add_deltas(frames: Floats, order: int = 2) -> Floats:
    """The frames, their deltas and, at order 2, the deltas of those; shape (n_frames, (order + 1) * n_dims)."""
    n_frames, n_dims = frames.shape
    result = np.empty((n_frames, (order + 1) * n_dims), np.float32)
    result[:, :n_dims] = frames
    _kernels.regress(result, n_dims)
    return result
