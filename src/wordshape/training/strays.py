"""Breaths and beeps at the ends of a take, which would be learnt as part of its word if every take had one."""

from dataclasses import replace

import numpy as np

from wordshape.arrays import Floats, unit
from wordshape.frontend import Utterance
from wordshape.frontend.mfcc import mel_bank
from wordshape.frontend.pitch import has_voice, voicing
from wordshape.frontend.spectrum import BIN_HZ, DE_EMPHASIS

_GAP_DB = 30.0  # below the take's loudest frame
# In frames.
_GAP = 4
_BEEP = 8  # at least
_BREATH = 24  # at least, which few consonants are

_PURE = (3, 0.99)  # a beep has this share of its power within so many bins of one frequency
_STEADY = 0.9  # the cosine of a breath's spectrum with its mean, in all but a tenth of its frames
_LOW, _HIGH = (BIN_HZ > 300) & (BIN_HZ < 1500), BIN_HZ > 2000
_SIBILANT = 3.0  # an "s" or a "sh" has so many times the power in a high bin as in a low one


def word_in(take: Utterance) -> Utterance:
    """What the hybrid learns of a take: without a breath or a beep beyond a gap at either end, or long pauses."""
    if len(sounds := _sounds(take)) > 1:
        voiced = voicing(take)
        power = take.spectrum.power[take.first : take.stop]
        word = [sound for sound in sounds if not (_is_beep(power[sound]) or _is_breath(power[sound], voiced[sound]))]
        if any(has_voice(voiced[sound]) for sound in word):  # a whisper is all breath
            first = take.first + (word[0].start if word[0] != sounds[0] else 0)
            take = replace(take, first=first, stop=take.first + word[-1].stop if word[-1] != sounds[-1] else take.stop)
    return take.tightened()


def _sounds(take: Utterance) -> list[slice]:
    """The stretches of the span between its gaps."""
    levels = take.spectrum.power[take.first : take.stop].sum(axis=1)
    loud = True if take.loud is None else take.loud[take.first : take.stop]
    frames = np.flatnonzero(loud & (levels > levels.max() * 10 ** (-_GAP_DB / 10)))
    runs = np.split(frames, np.flatnonzero(np.diff(frames) > _GAP) + 1)
    return [slice(int(run[0]), int(run[-1]) + 1) for run in runs if len(run)]


def _is_beep(power: Floats) -> bool:
    if len(power) < _BEEP:
        return False
    total, (reach, share) = power[2:-2].sum(axis=0), _PURE
    peak = int(total.argmax())
    return bool(total[max(peak - reach, 0) : peak + reach + 1].sum() > share * total.sum())


def _is_breath(power: Floats, voiced: Floats) -> bool:
    if len(power) < _BREATH or has_voice(voiced) or _is_sibilant(power):
        return False
    spectra = unit(np.sqrt(power @ mel_bank()))
    return bool(np.quantile(spectra @ unit(spectra.mean(axis=0)), 0.1) > _STEADY)


def _is_sibilant(power: Floats) -> bool:
    """As at the end of "six", where it can be as long as a breath, and follows a gap."""
    total = power.sum(axis=0) * DE_EMPHASIS
    return bool(total[_HIGH].mean() > _SIBILANT * total[_LOW].mean())
