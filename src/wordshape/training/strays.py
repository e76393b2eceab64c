"""Breaths and beeps at the ends of a take, which would be learnt as part of its word if every take had one."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from wordshape.arrays import Floats, running_means
from wordshape.frontend import Utterance
from wordshape.frontend.pitch import voicing

# In frames.
_VOWEL = 5  # of voice in a row
_CLOSURE = 20  # of quiet within a word, at most
_FRICATIVE = 28  # of sound without voice, at most

_SURE = 0.7
_GAP_DB = 25.0  # below the take's loudest frame
_TONE = (9, 0.97)  # a frame is a plain tone, and no voice, if so few bins hold this share of its power


def word_in(take: Utterance) -> Utterance:
    """What the hybrid learns of a take: without a long voiceless sound beyond a gap at either end, or long pauses."""
    power = take.spectrum.power[take.first : take.stop]
    if take.loud is None or len(power) < _VOWEL + _CLOSURE:
        return take.tightened()
    levels, loud = power.sum(axis=1), take.loud[take.first : take.stop]
    gaps = ~loud | (levels < levels.max() * 10 ** (-_GAP_DB / 10))
    n_sounds = np.count_nonzero(np.diff(gaps.astype(int), prepend=1) == -1)
    if n_sounds > 1 and len(voiced := np.flatnonzero(running_means(voicing(take) * ~_is_tone(power), _VOWEL) > _SURE)):
        first, stop = voiced[0], voiced[-1] + _VOWEL
        before, after = _stray(gaps[:first][::-1], loud[:first][::-1]), _stray(gaps[stop:], loud[stop:])
        take = replace(take, first=take.first + before, stop=take.stop - after)
    return take.tightened()


def _stray(gaps: NDArray[np.bool_], loud: NDArray[np.bool_]) -> int:
    """How many frames to cut from the voiceless end of a take, which is given from the voice outward."""
    starts = np.flatnonzero(np.diff(gaps.astype(int), prepend=0) == 1)
    for start in starts.tolist():
        length = int(gaps[start:].argmin())
        if length and (length > _CLOSURE or loud[start + length :].sum() > _FRICATIVE):
            fading = int(np.append(loud[start : start + length // 2], False).argmin())  # the word's own end
            return len(gaps) - start - fading
    return 0


def _is_tone(power: Floats) -> NDArray[np.bool_]:
    n_bins, share = _TONE
    return np.greater(np.sort(power, axis=1)[:, -n_bins:].sum(axis=1), share * power.sum(axis=1))
