"""Telling a voice about as loud as the word from the breaths, beeps and knocks around it."""

from dataclasses import dataclass

import numpy as np

from wordshape.arrays import Floats, ramp
from wordshape.frontend.space import Space

_VOICE_BANDS = 14  # up to 1.5 kHz, where any word is loud, and a hiss or a breath is not
_LOUD_SHARE = 0.8  # the quantile of the speech's steps that are its loud ones
# Each is where something begins to count, and where it counts in full.
_LOUD_DB = (-24, -12)  # a step's level, against the loud steps of the speech
_TALK = (0.0, 0.15)  # the lead of a step's best state of talk over its best state of quiet


def talkiness(talk: Floats, quiet: Floats) -> Floats:
    """From 0 to 1, given each step's best cosines with the states of talk and of quiet."""
    return ramp(talk - quiet, *_TALK)


@dataclass(frozen=True, slots=True)
class TalkMeter:
    space: Space
    level: float

    @classmethod
    def of(cls, space: Space, bands: Floats) -> TalkMeter:
        """For the level of the speech in some `step_bands`."""
        levels = np.sort(bands[:, :_VOICE_BANDS].sum(axis=1))
        return cls(space, levels[round(_LOUD_SHARE * (len(levels) - 1))] + 1e-30)

    def loudness(self, bands: Floats) -> Floats:
        return ramp(10 * np.log10(bands[:, :_VOICE_BANDS].sum(axis=1) / self.level + 1e-12), *_LOUD_DB)

    def __call__(self, bands: Floats) -> Floats:
        """How surely each step is such a voice. Only the loud ones need be sketched."""
        shares = self.loudness(bands)
        if len(steps := np.flatnonzero(shares)):
            shares[steps] *= talkiness(*self.space.closest(self.space.sketch(bands, steps)))
        return shares
