"""Noise-robust MFCC, at several lengths of vocal tract."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from wordshape.arrays import Floats, for_kernel
from wordshape.errors import InputError
from wordshape.frontend import _kernels
from wordshape.frontend.excerpt import Excerpt
from wordshape.frontend.mfcc import N_CEPSTRA, cosine_basis, mel_bank
from wordshape.frontend.spectrum import DE_EMPHASIS

WIDTH = 3 * N_CEPSTRA


@dataclass(frozen=True)
class Cepstra:
    warps: tuple[float, ...] = (-0.18, -0.12, -0.06, 0.0, 0.06, 0.12, 0.18)
    n_bands: int = 28
    floor_db: float = 24.0  # below the speech's mean
    mean_share: float = 0.4  # that is taken away: the mean of one word is as much the word as the channel

    def __post_init__(self) -> None:
        warps_fit = 0 in self.warps and len(self.warps) <= 32 and max(map(abs, self.warps)) < 1
        if not (warps_fit and N_CEPSTRA <= self.n_bands <= 128 and 0 <= self.floor_db <= 200):
            raise InputError("the cepstra's settings are out of range")

    def __call__(self, excerpt: Excerpt) -> Floats:
        """With deltas and delta-deltas, at each warp; shape (n_warps, n_steps, 39)."""
        skip = max(0, int(excerpt.places[0]) - 2)
        power, span = (
            excerpt.spectrum.power[skip : len(excerpt.spectrum) - skip],
            tuple(at - skip for at in excerpt.span),
        )
        bands = power @ _banks(self.warps, self.n_bands)
        _kernels.condition_bands(bands, span, self.n_bands, 10 ** (-self.floor_db / 10))
        frames = np.log(bands, out=bands).reshape(-1, self.n_bands) @ cosine_basis(self.n_bands)
        result, places = np.empty((len(self.warps), len(excerpt.places), WIDTH), np.float32), excerpt.places - skip
        _kernels.sample_with_deltas(frames.reshape(len(power), -1), places, span, self.mean_share, result)
        return result


@lru_cache(maxsize=16)
def _banks(warps: tuple[float, ...], n_bands: int) -> Floats:
    banks = np.concatenate([mel_bank(warp, n_bands, 60, 7600) for warp in warps], axis=1)
    return for_kernel(banks * DE_EMPHASIS[:, None] ** 0.4)
