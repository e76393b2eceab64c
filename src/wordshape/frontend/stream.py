"""A front end on a stream."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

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
# A recording is heard in windows about as long as a take's excerpt. Longer ones give frames less like the takes'.
_BEFORE, _KEPT, _AFTER = 12, 54, 6
_STRETCH = 8 * _KEPT
_STEP = STEP * HOP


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


class Stretch(NamedTuple):
    """Some steps of a recording, with all that is needed to hear every one of them properly."""

    first: int
    n_steps: int
    samples: Floats  # from `_BEFORE` steps earlier

    def points(self, front: FrontEnd) -> Floats:
        """Shape (n_steps, n_dims)."""
        power = power_spectrum(self.samples).power
        windows = [power[STEP * at : STEP * (at + _BEFORE + _KEPT + _AFTER)] for at in range(0, self.n_steps, _KEPT)]
        steps = (np.arange(_BEFORE, len(window) // STEP - _AFTER) for window in windows)
        return np.concatenate(list(map(front.points, windows, steps, strict=True)))


def stretches(chunks: Iterable[Floats]) -> Iterator[Stretch]:
    """A whole recording, from mono chunks at 16 kHz. The stretches do not depend on the chunks' sizes."""
    margin = (_BEFORE + _AFTER) * _STEP + WINDOW - HOP
    waiting: Floats = np.zeros(_BEFORE * _STEP, np.float32)
    first, silence = 0, np.zeros(margin - len(waiting), np.float32)
    for chunk in chain(chunks, [silence]):
        waiting = np.concatenate([waiting, chunk])
        while (n_steps := min((len(waiting) - margin) // _STEP, _STRETCH)) >= (1 if chunk is silence else _STRETCH):
            yield Stretch(first, n_steps, waiting[: n_steps * _STEP + margin])
            waiting, first = waiting[n_steps * _STEP :], first + n_steps
