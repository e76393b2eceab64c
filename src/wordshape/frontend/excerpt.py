"""An utterance with a margin on each side, as the hybrid hears it."""

from dataclasses import dataclass

import numpy as np

from wordshape.arrays import Ints
from wordshape.frontend.spectrum import STEP, Spectrum
from wordshape.frontend.utterance import Utterance

CONTEXT = 20  # frames on each side of the span that a front end hears
MARGIN = 5  # steps on each side that are scored, since noise hides a word's ends from the span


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
