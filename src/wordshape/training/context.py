"""Takes that were cut from the middle of talk."""

from dataclasses import replace

import numpy as np

from wordshape.arrays import Floats
from wordshape.audio import RATE
from wordshape.corpus import Clip
from wordshape.errors import AudioError
from wordshape.frontend import Utterance, find_utterance, power_spectrum
from wordshape.frontend.excerpt import CONTEXT
from wordshape.frontend.spectrum import HOP

_AROUND = 3 * CONTEXT  # frames on each side of a cut, enough to hold some quiet as a rule
_NEAR = 5  # frames on each side of a cut that show whether talk runs through it
_MOSTLY = 0.7  # of some frames, for them to be speech
_LEAST_FRAMES = 6


def find_take(clip: Clip) -> Utterance | None:
    """The speech in a clip. Where talk runs on through a cut, it reaches the cut: a word's weak end is no pause."""
    utterance = find_utterance(samples := clip.load())
    if (around := _surroundings(clip)) is None or (wide := find_utterance(_within(around, samples))) is None:
        return utterance
    spectrum = utterance.spectrum if utterance else power_spectrum(samples)
    assert wide.loud is not None
    loud, n_frames = wide.loud[_AROUND - _NEAR :], len(spectrum)
    if utterance is None:
        spoken = n_frames >= _LEAST_FRAMES and loud[_NEAR : _NEAR + n_frames].mean() > _MOSTLY
        return Utterance(samples, spectrum, 0, n_frames) if spoken else None
    before, after = loud[: _NEAR + utterance.first], loud[_NEAR + utterance.stop : 2 * _NEAR + n_frames]
    first = 0 if before.mean() > _MOSTLY else utterance.first
    return replace(utterance, first=first, stop=n_frames if after.mean() > _MOSTLY else utterance.stop)


def in_context(clip: Clip, take: Utterance) -> Utterance | None:
    """The same speech between its real neighbours; None unless it was cut close by them."""
    if min(take.first, len(take.spectrum) - take.stop) >= CONTEXT or (around := _surroundings(clip)) is None:
        return None
    samples = _within(around, take.samples)
    return Utterance(samples, power_spectrum(samples), take.first + _AROUND, take.stop + _AROUND, None, take.rise_db)


def _within(around: tuple[Floats, Floats], samples: Floats) -> Floats:
    return np.concatenate([around[0], samples, around[1]])


def _surroundings(clip: Clip) -> tuple[Floats, Floats] | None:
    """What comes just before a stretch and just after it, padded with silence where the recording ends."""
    if clip.start_s is None or clip.end_s is None:
        return None
    size = _AROUND * HOP

    def load(start_s: float, end_s: float) -> Floats:
        try:
            return replace(clip, start_s=max(start_s, 0), end_s=end_s, overshoot_s=np.inf).load()[:size]
        except AudioError:  # there is nothing there
            return np.empty(0, np.float32)

    before, after = load(clip.start_s - size / RATE, clip.start_s), load(clip.end_s, clip.end_s + size / RATE)
    return np.pad(before, (size - len(before), 0)), np.pad(after, (0, size - len(after)))
