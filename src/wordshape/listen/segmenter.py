"""Cutting a stream into sounds, over a noise floor that changes."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from wordshape.arrays import Floats
from wordshape.audio import RATE, Converter, level_db
from wordshape.errors import SettingError
from wordshape.frontend import HOP, WINDOW, power_spectrum
from wordshape.frontend.mfcc import N_BANDS, mel_bank
from wordshape.listen import _kernels
from wordshape.names import MAX_PAUSE_S, MAX_SOUND_S, MIN_PAUSE_S, PAUSE_S

# Lengths are in frames of 10 ms.
_BLOCK = 4  # analysed together, always the same ones, so that chunk sizes cannot change a sum's rounding
_AT_ONCE = 32  # blocks of a long chunk, each of which still has a product of its own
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


class Segmenter:
    """A sound that outlasts `longest_s` is cut at the quietest place in its last third, and the rest begins the next.

    `seams` takes such a sound's samples and start, and gives the times at which it is best cut, if any are known.

    Each sound comes as `(samples, start_s, own_s)`: samples at 16 kHz with some quiet on each side, and the time of the
    first. They begin with the sound before, if that was close. This one's own part then begins later, at `own_s`.
    """

    def __init__(
        self,
        rate: float = RATE,
        *,
        pause_s: float = PAUSE_S,
        longest_s: int = MAX_SOUND_S,
        seams: Callable[[Floats, float], Sequence[float]] = lambda samples, start_s: (),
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
        self._previous = (0, -_FOLLOWING)  # where the last sound began and ended
        self._latest: Floats = np.zeros(1, np.float32)
        self._rises(np.empty((0, N_BANDS), np.float32))  # which loads the kernel before any sound waits for it

    @property
    def level_db(self) -> float:
        return level_db(self._latest)

    @property
    def seconds(self) -> float:
        return (self._frame * HOP + len(self._waiting)) / RATE

    @property
    def sounding(self) -> bool:
        return self._start is not None

    def feed(self, chunk: ArrayLike) -> list[tuple[Floats, float, float]]:
        """The sounds that ended in this chunk."""
        return [sound for sounds in self.by_block(chunk) for sound in sounds]

    def finish(self) -> list[tuple[Floats, float, float]]:
        """End the stream, and give the sound that was still going."""
        sounds = [one for own in self._take(self._converter.convert(np.empty(0), last=True)) for one in own]
        return sounds if self._start is None else [*sounds, self._close(self._start, self._waiting)]

    def by_block(self, chunk: ArrayLike) -> Iterator[list[tuple[Floats, float, float]]]:
        """As `feed`, but it pauses after each 40 ms, with `seconds` and `sounding` as they are then."""
        return self._take(self._converter.convert(chunk))

    def _take(self, samples: Floats) -> Iterator[list[tuple[Floats, float, float]]]:
        samples, size, overlap = np.concatenate([self._waiting, samples]), _BLOCK * HOP, WINDOW - HOP
        self._waiting = samples[:0]
        while (n_blocks := min((len(samples) - overlap) // size, _AT_ONCE)) > 0:
            power = power_spectrum(samples[: n_blocks * size + overlap]).power
            bands = power.reshape(n_blocks, _BLOCK, -1) @ mel_bank()
            rises = self._rises(bands.reshape(-1, N_BANDS)).reshape(n_blocks, _BLOCK)
            for own_rises, powers in zip(rises.tolist(), bands.sum(axis=2).tolist(), strict=True):
                self._latest, samples = samples[:size].copy(), samples[size:]
                self._kept.append(self._latest)
                for rise, level in zip(own_rises, powers, strict=True):
                    self._step(rise, level)
                yield self._ended()
        self._waiting = samples.copy()

    def _ended(self) -> list[tuple[Floats, float, float]]:
        if self._start is not None and self._frame - self._last_loud >= self._pause:
            return [self._close(self._start)]
        if self._start is not None and self._frame - self._start >= self._longest:
            return [self._split(self._start)]
        return []

    def _rises(self, bands: Floats) -> Floats:
        levels = np.empty(len(bands), np.float32)
        _kernels.rises(bands, self._frame, self._smoothed, self._minima, _NOISE_BLOCK, _NOISE_BIAS, levels)
        return levels

    def _step(self, rise: float, power: float) -> None:
        self._frame += 1
        self._recent.append(power)
        del self._recent[:-_STEADY]
        loud = rise > _RISE_DB
        if self._start is not None:
            self._peak = max(self._peak, min(self._recent[-5:]))  # a click does not last, and sets no peak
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

    def _close(self, start: int, *tail: Floats) -> tuple[Floats, float, float]:
        (earlier_first, earlier_stop), first = self._previous, self._lead_in(start)
        self._start, self._previous, self._run = None, (first, self._frame), 0
        opening = earlier_first if start - earlier_stop < _FOLLOWING else first
        return self._samples_since(opening, *tail), self._time_s(opening), self._time_s(first)

    def _split(self, start: int) -> tuple[Floats, float, float]:
        """The first part of a sound that is still going. No sample of it is heard again."""
        size, first = _BLOCK * HOP, self._lead_in(start)
        samples, start_s = self._samples_since(first), self._time_s(first)
        levels = np.convolve(samples.reshape(-1, size).var(axis=1), np.hanning(_LULL + 2), "same")
        late = range(2 * len(levels) // 3, len(levels) - _LULL)
        seams = [round((time_s - start_s) * RATE / size) for time_s in self._seams(samples, start_s)]
        n_blocks = min([seam for seam in seams if seam in late] or late, key=lambda block: levels[block])
        self._start = self._split_at = self._frame - (len(levels) - n_blocks) * _BLOCK
        self._previous, self._peak, self._steady, self._run = (0, -_FOLLOWING), 0.0, math.inf, 0
        return samples[: n_blocks * size], start_s, start_s

    def _lead_in(self, start: int) -> int:
        """It may reach back into the pause that closed the last sound, but never into that sound."""
        return max(start - _LEAD, self._previous[1] - min(self._pause, _LEAD) // 2, self._split_at)

    def _blocks_since(self, first: int) -> int:
        return min(-((first - self._frame) // _BLOCK), len(self._kept))

    def _time_s(self, first: int) -> float:
        return (self._frame - self._blocks_since(first) * _BLOCK) * HOP / RATE

    def _samples_since(self, first: int, *tail: Floats) -> Floats:
        return np.concatenate([*(self._kept[i] for i in range(-self._blocks_since(first), 0)), *tail])
