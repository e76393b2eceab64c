"""Cutting a stream into sounds, over a noise floor that changes."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from wordshape.arrays import Floats
from wordshape.audio import RATE, Converter
from wordshape.errors import SettingError
from wordshape.frontend import HOP, WINDOW, power_spectrum
from wordshape.frontend.mfcc import N_BANDS, mel_bank
from wordshape.listen import _kernels
from wordshape.names import MAX_PAUSE_S, MAX_SOUND_S, MIN_PAUSE_S, PAUSE_S

# Lengths are in frames of 10 ms.
_BLOCK = 4  # analysed together, always the same ones, so that chunk sizes cannot change a sum's rounding
_NOISE_BLOCKS, _NOISE_BLOCK = 8, 20  # the noise is the least level in the last 1.6 s
_NOISE_BIAS = 2.5  # from the least of a noise's levels to their mean
_RISE_DB = 4.0
_RANGE = 10 ** (-30 / 10)  # a sound is over once it is this far below its peak, even if an echo goes on
_STEADY = 8
_STEADY_SHARE = 10 ** (-15 / 10)
_LASTING = 3
_LEAD = 30
_OPENING = 15  # a stream's first frames count as a sound, as there is no floor yet to tell
_FOLLOWING = 40  # a sound that starts this soon after the last one was closed may be the rest of it
_LULL = 5  # blocks, over which the level is taken when a sound must be cut: longer than a stop's closure


@dataclass(frozen=True, slots=True)
class Segment:
    samples: Floats  # at 16 kHz, with some quiet on each side
    start_s: float
    joined: "Segment | None" = None  # this sound and the one just before it, if that was close

    def since(self, time_s: float) -> "Segment":
        """Without what came before a time."""
        n_cut = max(round((time_s - self.start_s) * RATE), 0)
        return Segment(self.samples[n_cut:], self.start_s + n_cut / RATE)


class Segmenter:
    """A sound that outlasts `longest_s` is cut at the quietest place in its last third, and the rest begins the next.

    `seams` gives the times at which such a sound is best cut, if any are known.
    """

    def __init__(
        self,
        rate: float = RATE,
        *,
        pause_s: float = PAUSE_S,
        longest_s: int = MAX_SOUND_S,
        seams: Callable[[Segment], Sequence[float]] = lambda _: (),
    ) -> None:
        if not MIN_PAUSE_S <= pause_s <= MAX_PAUSE_S:
            raise SettingError(f"The pause must be from {MIN_PAUSE_S} to {MAX_PAUSE_S} s, not {pause_s}.")
        self._converter, self._seams = Converter(rate), seams
        self._pause = round(pause_s * RATE / HOP)
        self._longest = longest_s * RATE // HOP + self._pause
        self._waiting: Floats = np.empty(0, np.float32)
        self._kept: deque[Floats] = deque(maxlen=(2 * self._longest + _LEAD + _FOLLOWING) // _BLOCK + 2)
        self._smoothed = np.zeros(N_BANDS, np.float32)
        self._minima = np.full((_NOISE_BLOCKS, N_BANDS), 1e30, np.float32)
        self._frame = self._run = self._split_at = 0
        self._start: int | None = 0  # of the sound that is open
        self._last_loud, self._peak, self._steady = _OPENING, 0.0, math.inf
        self._recent = [0.0]
        self._previous = (0, -_FOLLOWING)  # where the last segment began and ended
        self._latest: Floats = np.zeros(1, np.float32)

    @property
    def level_db(self) -> float:
        return float(10 * np.log10(self._latest.var() + 1e-10))

    @property
    def seconds(self) -> float:
        return (self._frame * HOP + len(self._waiting)) / RATE

    @property
    def sounding(self) -> bool:
        return self._start is not None

    def feed(self, chunk: ArrayLike) -> list[Segment]:
        """The sounds that ended in this chunk."""
        return self._take(self._converter.convert(chunk))

    def finish(self) -> list[Segment]:
        """End the stream, and give the sound that was still going."""
        segments = self._take(self._converter.convert(np.empty(0), last=True))
        return segments if self._start is None else [*segments, self._close(self._start, self._waiting)]

    def _take(self, samples: Floats) -> list[Segment]:
        samples, segments, at = np.concatenate([self._waiting, samples]), [], 0
        levels, reach = np.empty(_BLOCK, np.float32), (_BLOCK - 1) * HOP + WINDOW
        while at + reach <= len(samples):
            bands = power_spectrum(samples[at : at + reach]).power @ mel_bank()
            _kernels.rises(bands, self._frame, self._smoothed, self._minima, _NOISE_BLOCK, _NOISE_BIAS, levels)
            self._latest = samples[at : at + _BLOCK * HOP].copy()
            self._kept.append(self._latest)
            at += _BLOCK * HOP
            for rise, power in zip(levels.tolist(), bands.sum(axis=1).tolist(), strict=True):
                self._step(rise, power)
            if self._start is not None and self._frame - self._last_loud >= self._pause:
                segments.append(self._close(self._start, samples[:0]))
            elif self._start is not None and self._frame - self._start >= self._longest:
                segments.append(self._split(self._close(self._start, samples[:0])))
        self._waiting = samples[at:].copy()
        return segments

    def _step(self, rise: float, power: float) -> None:
        self._frame += 1
        self._recent.append(power)
        self._peak = max(self._peak, min(self._recent[-5:]))  # a click does not last, and sets no peak
        del self._recent[:-_STEADY]
        loud = rise > _RISE_DB
        if self._start is not None:
            # A background that comes on with the word, as after a noise gate opens, is too new for the noise floor.
            if self._frame - self._start >= _STEADY:
                self._steady = min(self._steady, max(self._recent))
            background = 2 * self._steady if self._steady < self._peak * _STEADY_SHARE else 0
            loud = loud and power > max(self._peak * _RANGE, background)
        self._run = self._run + 1 if loud else 0
        if self._run >= _LASTING:
            self._last_loud = max(self._last_loud, self._frame)
            if self._start is None:
                self._start, self._peak, self._steady = self._frame - _LASTING, 0.0, math.inf

    def _close(self, start: int, tail: Floats) -> Segment:
        earlier_first, earlier_stop = self._previous
        # The lead-in may reach back into the pause that closed the last sound, but never into that sound.
        first = max(start - _LEAD, earlier_stop - min(self._pause, _LEAD) // 2, self._split_at)
        joined = self._cut(earlier_first, tail, None) if start - earlier_stop < _FOLLOWING else None
        self._start, self._previous, self._run = None, (first, self._frame), 0
        return self._cut(first, tail, joined)

    def _split(self, whole: Segment) -> Segment:
        """The first part of a sound that is still going. No sample of it is heard again."""
        size = _BLOCK * HOP
        levels = np.convolve(whole.samples.reshape(-1, size).var(axis=1), np.hanning(_LULL + 2), "same")
        late = range(2 * len(levels) // 3, len(levels) - _LULL)
        seams = [round((time_s - whole.start_s) * RATE / size) for time_s in self._seams(whole)]
        n_blocks = min([seam for seam in seams if seam in late] or late, key=lambda block: levels[block])
        self._start = self._split_at = self._frame - (len(levels) - n_blocks) * _BLOCK
        self._previous, self._peak, self._steady = (0, -_FOLLOWING), 0.0, math.inf
        return Segment(whole.samples[: n_blocks * size], whole.start_s)

    def _cut(self, first: int, tail: Floats, joined: Segment | None) -> Segment:
        n_blocks = min(-((first - self._frame) // _BLOCK), len(self._kept))
        samples = np.concatenate([*(self._kept[i] for i in range(-n_blocks, 0)), tail])
        return Segment(samples, (self._frame - n_blocks * _BLOCK) * HOP / RATE, joined)
