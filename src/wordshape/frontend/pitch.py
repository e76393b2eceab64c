"""The shape of a word's pitch, whatever the height of the voice.

Pitch trackers make octave errors. So no pitch is ever estimated: each frame's harmonics, on a log axis, are slid over
the next frame's, and the changes are summed.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wordshape.arrays import Floats, padded, ramp, running_means, unit
from wordshape.audio import RATE
from wordshape.frontend.spectrum import HOP, WINDOW
from wordshape.frontend.utterance import Utterance

_N_POINTS = 8
WIDTH = _N_POINTS + 1

_WINDOW, _N_FFT = 640, 2048  # long enough to part a low voice's harmonics
_BINS = 8  # in a semitone
_RANGE_HZ = (90, 2000)
_ENVELOPE_HZ = 320  # what is broader than this is a formant, and not a harmonic
_MOST_CHANGE = 2 * _BINS  # from one frame to the next
_MARGIN = 10  # frames on each side of the span, in which a voice may fade
_VOICED = (0.6, 0.95)  # the likeness of two frames' harmonics, from where they begin to count to where they do in full
_AUDIBLE_DB = (-35, -15)  # the same for their level
_VOICE = (3, 0.4)  # a voice has a run of so many frames that is voiced more surely than this
_ONSET_SHARE, _ONSET = 0.2, 7  # of the voiced frames, and at most: a consonant bends the pitch that follows it
_END = 0.95  # of the voiced frames; the last are unsteady
_BY_CHANGE = 0.3  # of the whole time, for each semitone
_SLOPE = 3.0  # for each semitone in a frame: a steep fall and a slow one have the same shape
_FLAT = 1.0  # in semitones: a shape that moves less than this is not scaled up


def voiced_part(utterance: Utterance) -> Floats:
    """All the samples that an utterance's pitch depends on."""
    first, stop = max(utterance.first - _MARGIN, 0), min(utterance.stop + _MARGIN, len(utterance.spectrum))
    return padded(utterance.samples, first * HOP - (_WINDOW - WINDOW) // 2, stop * HOP + (_WINDOW + WINDOW) // 2)


def pitch_shape(samples: Floats) -> Floats:
    """The pitch at a few points of the voiced time, less its mean and scaled to at most 1; then its slope.

    Shape (9,). Two tones are about 1 apart.
    """
    changes, voiced = _changes(samples)
    clock = np.cumsum(voiced + 1e-4)
    onset = min(_ONSET_SHARE * clock[-1], _ONSET)
    pitch = np.interp(np.linspace(onset, _END * clock[-1], 3 * _N_POINTS), clock, np.cumsum(changes * voiced))
    slope = _SLOPE * (pitch[-1] - pitch[0]) / max(_END * clock[-1] - onset, 1)
    # Voices differ more in when they move than in how far, so the points lie closer where the pitch moves.
    clock = np.append(0, np.cumsum(1 / len(pitch) + _BY_CHANGE * np.abs(np.diff(pitch))))
    shape = np.interp((np.arange(_N_POINTS) + 0.5) / _N_POINTS * clock[-1], clock, pitch)
    scaled = (shape - shape.mean()) / np.sqrt((shape.var() + _FLAT**2) * _N_POINTS)
    return np.append(scaled, slope).astype(np.float32)


def voicing(utterance: Utterance) -> Floats:
    """How surely each frame of the span has harmonics that last, from 0 to 1."""
    before = min(utterance.first, _MARGIN)
    return _changes(voiced_part(utterance))[1][before : before + utterance.stop - utterance.first]


def has_voice(voiced: Floats) -> bool:
    """Whether frames of this `voicing` are more than a breath, a hiss or a knock."""
    length, sure = _VOICE
    return bool(running_means(voiced, length).max() > sure)


def _changes(samples: Floats) -> tuple[Floats, Floats]:
    """From each frame to the next: the change in semitones, and how surely both are voiced."""
    windowed = sliding_window_view(samples, _WINDOW)[::HOP] * np.hanning(_WINDOW).astype(np.float32)
    sample, harmonics = _filters()
    sizes = np.abs(np.fft.rfft(windowed, _N_FFT)[:, : len(sample)])
    energy, combs = np.square(sizes @ sample).sum(axis=1), unit(np.sqrt(sizes) @ harmonics)
    inner = combs[:-1, None, _MOST_CHANGE:-_MOST_CHANGE]
    likeness = np.vecdot(inner, sliding_window_view(combs[1:], inner.shape[2], axis=1))
    best = likeness[:, 1:-1].argmax(axis=1) + 1
    before, peak, after = (likeness[np.arange(len(best)), best + side] for side in (-1, 0, 1))
    between = np.clip(0.5 * (before - after) / np.minimum(before - 2 * peak + after, -1e-9), -1, 1)
    levels_db = 10 * np.log10(np.minimum(energy[1:], energy[:-1]) / (energy.max() + 1e-30) + 1e-12)
    voiced = ramp(peak, *_VOICED) * ramp(levels_db, *_AUDIBLE_DB)
    return (best - _MOST_CHANGE + between) / _BINS, voiced


@cache
def _filters() -> tuple[Floats, Floats]:
    """From a spectrum's low bins to a log axis: as they are, and less their envelope."""
    low, high = _RANGE_HZ
    wanted = low * 2 ** (np.arange(int(np.log2(high / low) * 12 * _BINS)) / 12 / _BINS)
    gaps = np.abs(np.arange(0, high + _ENVELOPE_HZ, RATE / _N_FFT)[:, None] - wanted)
    sample, envelope = np.maximum(1 - gaps * _N_FFT / RATE, 0), gaps < _ENVELOPE_HZ / 2
    return sample.astype(np.float32), (sample - envelope / envelope.sum(axis=0)).astype(np.float32)
