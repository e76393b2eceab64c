"""An utterance with a margin on each side, as the hybrid hears it."""

from dataclasses import dataclass

import numpy as np

from wordshape.arrays import Ints, padded, ramp
from wordshape.frontend.spectrum import STEP, Spectrum
from wordshape.frontend.utterance import Utterance

CONTEXT = 20  # frames on each side of the span that a front end hears
MARGIN = 5  # steps on each side that are scored, since noise hides a word's ends from the span
_FALL = 3  # frames, in which a sound that is cut off leaves the window
_LOUD_DB, _QUIET_DB = (-25, -10), -45  # against the peak: where a fall begins to count, counts in full, and ends


@dataclass(frozen=True, slots=True)
class Excerpt:
    spectrum: Spectrum
    span: tuple[int, int]  # the speech's first frame in that spectrum, and the frame after its last
    places: Ints  # the frame of each step. Copies at another tempo have as many steps as their original.
    rest: tuple[Spectrum, ...] = ()  # the clip before the first step and after the last

    @classmethod
    def of(cls, utterance: Utterance, reach: int = 0) -> Excerpt:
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

    @property
    def last_fall_db(self) -> float:
        """The most that the speech falls in 30 ms, never to rise again. A word that is cut off falls furthest."""
        energy = self.spectrum.energy[self.span[0] : self.span[1] + 2 * _FALL + 2]
        levels = 10 * np.log10(energy / (energy.max() + 1e-30) + 1e-6)
        later = np.maximum(np.maximum.accumulate(levels[::-1])[::-1][_FALL:], _QUIET_DB)
        return float(((levels[:-_FALL] - later) * ramp(levels[:-_FALL], *_LOUD_DB)).max())
