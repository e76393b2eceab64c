"""An utterance with a margin on each side, as the hybrid hears it."""

from dataclasses import dataclass

import numpy as np

from wordshape.arrays import Ints, padded
from wordshape.frontend.spectrum import STEP, Spectrum
from wordshape.frontend.utterance import Utterance

CONTEXT = 20  # frames on each side of the span that a front end hears
MARGIN = 5  # steps on each side that are scored, since noise hides a word's ends from the span


@dataclass(frozen=True, slots=True)
class Excerpt:
    spectrum: Spectrum
    span: tuple[int, int]  # the speech's first frame in that spectrum, and the frame after its last
    places: Ints  # the frame of each step. Copies at another tempo have as many steps as their original.
    rest: tuple[Spectrum, ...] = ()  # the clip before the first step and after the last

    @classmethod
    def of(cls, utterance: Utterance, reach: int = 0) -> "Excerpt":
        """`reach` widens the margins by so many frames, as far as the clip goes."""
        spectrum, edge = utterance.spectrum, CONTEXT - STEP * MARGIN
        before, after = (max(min(reach, room - edge), 0) for room in (utterance.first, len(spectrum) - utterance.stop))
        first, stop = utterance.first - before - CONTEXT, utterance.stop + after + CONTEXT
        power, energy = padded(spectrum.power, first, stop), padded(spectrum.energy, first, stop)
        span, places = (utterance.first - first, utterance.stop - first), np.arange(edge, stop - first - edge, STEP)
        return cls(Spectrum(power, energy), span, places, (spectrum[: max(first + edge, 0)], spectrum[stop - edge :]))

    @property
    def speech(self) -> Utterance:
        return Utterance(np.empty(0, np.float32), self.spectrum, *self.span)
