"""A front end on a stream."""

from collections import deque
from collections.abc import Iterator
from itertools import islice

import numpy as np

from wordshape.arrays import Floats
from wordshape.frontend.frontend import FrontEnd
from wordshape.frontend.space import N_BANDS, PATCH, step_bands
from wordshape.frontend.spectrum import HOP, STEP, WINDOW, power_spectrum

BLOCK = 4  # steps analysed together, always the same ones, so that chunk sizes cannot change a sum's rounding
_SAMPLES = BLOCK * STEP * HOP
_REACH = _SAMPLES - HOP + WINDOW
_BEHIND, _AHEAD = int(-PATCH[0]), int(PATCH[-1])
_PAST = 20  # steps before a stretch that are heard with it


class FrameStream:
    """Sketches every step as it comes, and keeps the last `memory` steps, so that any of them can be heard properly.

    Steps are counted from the start of the stream, before which there is silence.
    """

    def __init__(self, front: FrontEnd, memory: int) -> None:
        assert front.space
        self._front, self._space = front, front.space
        self._waiting: Floats = np.empty(0, np.float32)
        self._power: deque[Floats] = deque(maxlen=(memory + _PAST) // BLOCK + 2)
        self._bands = np.zeros((_BEHIND + BLOCK + _AHEAD, N_BANDS), np.float32)
        self._steps = np.arange(_BEHIND, _BEHIND + BLOCK)
        self.n_heard = 0

    def feed(self, samples: Floats) -> Iterator[Floats]:
        """The sketches of each block of steps that mono samples at 16 kHz complete. They lag what has been heard."""
        self._waiting = np.concatenate([self._waiting, samples])
        while len(self._waiting) >= _REACH:
            self._power.append(power_spectrum(self._waiting[:_REACH]).power)
            self._bands = np.concatenate([self._bands[BLOCK:], step_bands(self._power[-1])])
            self._waiting, self.n_heard = self._waiting[_SAMPLES:], self.n_heard + BLOCK
            if self.n_heard > _AHEAD:
                yield self._space.sketch(self._bands, self._steps[max(_AHEAD + BLOCK - self.n_heard, 0) :])

    def points_since(self, first: int) -> tuple[int, Floats]:
        """The first step that is still kept, from `first` on, and the points of all the steps from there."""
        n_blocks = min(-((first - _PAST - self.n_heard) // BLOCK), len(self._power))
        power = np.concatenate(list(islice(self._power, len(self._power) - n_blocks, None)))
        oldest = self.n_heard - n_blocks * BLOCK
        first = max(first, oldest)
        return first, self._front.points(power, np.arange(first - oldest, self.n_heard - oldest))
