"""An utterance with a margin on each side, as the hybrid hears it."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from wordshape.arrays import Floats, Ints, for_kernel
from wordshape.frontend import _kernels
from wordshape.frontend.encoder import Encoder
from wordshape.frontend.mfcc import cosine_basis, mel_bank
from wordshape.frontend.spectrum import DE_EMPHASIS, Spectrum
from wordshape.frontend.utterance import Utterance

CONTEXT = 20  # frames on each side of the span that the encoder hears
MARGIN = 5  # steps on each side that are scored, since noise hides a word's ends from the span
STEP = 2  # frames
N_CEPSTRAL = 39

_N_BANDS = 28
_FLOOR = 10 ** (-24 / 10)
_MEAN_SHARE = 0.4  # the mean of one word is as much the word as the channel


@dataclass(frozen=True, slots=True)
class Excerpt:
    spectrum: Spectrum
    context: int  # frames of the spectrum before and after the span
    places: Ints  # the frame of each step. Copies at another tempo have as many steps as their original.

    @classmethod
    def of(cls, utterance: Utterance) -> "Excerpt":
        first, stop, spectrum = utterance.first - CONTEXT, utterance.stop + CONTEXT, utterance.spectrum
        power, energy = (
            np.zeros((stop - first, spectrum.power.shape[1]), np.float32),
            np.zeros(stop - first, np.float32),
        )
        heard, at = spectrum[max(first, 0) : stop], max(-first, 0)
        power[at : at + len(heard)], energy[at : at + len(heard)] = heard.power, heard.energy
        edge = CONTEXT - STEP * MARGIN
        return cls(Spectrum(power, energy), CONTEXT, np.arange(edge, stop - first - edge, STEP))

    @property
    def speech(self) -> Utterance:
        return Utterance(np.empty(0, np.float32), self.spectrum, self.context, len(self.spectrum) - self.context)

    def encode(self, encoder: Encoder) -> Floats:
        """Shape (n_layers, 1, n_steps, 384)."""
        return encoder(self.spectrum.power)[:, None, self.places // 2]

    def cepstra(self, warps: tuple[float, ...]) -> Floats:
        """Noise-robust MFCC with deltas and delta-deltas at each warp; shape (1, n_warps, n_steps, 39)."""
        skip = max(0, int(self.places[0]) - 2)
        power, margin = self.spectrum.power[skip : len(self.spectrum) - skip], self.context - skip
        bands = power @ _banks(warps)
        _kernels.condition_bands(bands, bands.sum(axis=1), margin, _N_BANDS, _FLOOR)
        frames = np.log(bands, out=bands).reshape(-1, _N_BANDS) @ cosine_basis(_N_BANDS)
        result = np.empty((len(warps), len(self.places), N_CEPSTRAL), np.float32)
        _kernels.sample_with_deltas(frames.reshape(len(power), -1), self.places - skip, margin, _MEAN_SHARE, result)
        return result[None]


@cache
def _banks(warps: tuple[float, ...]) -> Floats:
    banks = np.concatenate([mel_bank(warp, _N_BANDS, 60, 7600) for warp in warps], axis=1)
    return for_kernel(banks * DE_EMPHASIS[:, None] ** 0.4)
