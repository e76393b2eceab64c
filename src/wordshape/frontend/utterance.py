"""Finding the speech in a clip."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordshape.arrays import Floats
from wordshape.audio import RATE
from wordshape.frontend import _kernels
from wordshape.frontend.mfcc import add_deltas, cepstra, mel_bank
from wordshape.frontend.spectrum import HOP, WINDOW, Spectrum, power_spectrum
from wordshape.parallel import single_threaded_blas

_QUIET_SHARE = 0.1  # of the frames, taken to be noise
_DEPTH_DB = 40.0  # noise further than this below the speech does not matter
_LASTING = 6  # frames that a sound must last not to be a click
_LEAST_RISE_DB = 5.0  # steady noise never rises this far over itself
_RANGE_DB = 34.0  # speech reaches this far below its peak
_OVER_NOISE_DB = 4.0
_CLOSURE = 15  # frames of silence within a word, as before a stop's burst
_PAUSE = 100  # frames of silence between the words of a phrase
_LONGEST_GAP = 30
_SOLID_SHARE = 0.1  # of the main sound's weight, for a sound beyond a pause to count
_FLOOR_DB = 30.0


@dataclass(frozen=True, slots=True)
class Utterance:
    """A clip, its spectrum, and the frames `first` to `stop` that hold its speech."""

    samples: Floats
    spectrum: Spectrum
    first: int
    stop: int
    loud: NDArray[np.bool_] | None = None  # (n_frames,)
    rise_db: float = _DEPTH_DB  # of the speech over the noise

    @property
    def start_s(self) -> float:
        return self.first * HOP / RATE

    @property
    def end_s(self) -> float:
        return ((self.stop - 1) * HOP + WINDOW) / RATE

    @property
    def speech(self) -> Floats:
        return self.samples[self.first * HOP : (self.stop - 1) * HOP + WINDOW]

    def tightened(self) -> Utterance:
        """With its long pauses cut short, so that a halting phrase matches a fluent one."""
        if self.loud is None or self.stop - self.first < 2 * _LONGEST_GAP:
            return self
        loud = self.first + np.flatnonzero(self.loud[self.first : self.stop])
        gaps = np.flatnonzero(np.diff(loud) > _LONGEST_GAP)
        if len(gaps) == 0:
            return self
        cuts = np.stack([loud[gaps] + _LONGEST_GAP // 2, loud[gaps + 1] - _LONGEST_GAP // 2], axis=1)
        samples = np.concatenate(np.split(self.samples, cuts.ravel() * HOP)[::2])
        stop = self.stop - int(np.diff(cuts).sum())
        return Utterance(samples, power_spectrum(samples), self.first, stop, None, self.rise_db)

    def frames(self, warp: float = 0.0, deltas: int = 0) -> Floats:
        """The span's energy and MFCC less their means, with `deltas` orders of deltas; shape (n_frames, 13 to 39)."""
        frames = cepstra(self.spectrum[self.first : self.stop], warp, _FLOOR_DB, centre=True)
        return add_deltas(frames, deltas) if deltas else frames


def find_utterance(samples: Floats, pause_s: float = 0) -> Utterance | None:
    """The speech in mono samples at 16 kHz, or None if there is only silence, steady noise or a click.

    Sounds up to a second apart, or `pause_s` if that is longer, are one utterance.
    """
    spectrum = power_spectrum(samples)
    if len(spectrum) < _LASTING:
        return None
    noise, limits_db = (_QUIET_SHARE, _DEPTH_DB, _LASTING), (_LEAST_RISE_DB, _RANGE_DB, _OVER_NOISE_DB)
    joins = (_CLOSURE, max(_PAUSE, round(pause_s * RATE / HOP) + 20), _SOLID_SHARE)
    with single_threaded_blas:
        first, stop, loud, rise_db = _kernels.find_span(spectrum.power, mel_bank(), noise, limits_db, joins)
    return Utterance(samples, spectrum, first, stop, loud, rise_db) if first < stop else None


def whole_utterance(samples: Floats) -> Utterance:
    """All of a clip taken as speech, padded to one frame if it is shorter."""
    samples = np.pad(samples, (0, max(0, WINDOW - len(samples))))
    spectrum = power_spectrum(samples)
    return Utterance(samples, spectrum, 0, len(spectrum))
