"""Matching words that may begin at any step. Every state counts once, however long it is held."""

from typing import NamedTuple

import numpy as np

from wordshape.arrays import Floats, Ints, running_means
from wordshape.errors import InputError
from wordshape.hmm import _kernels

_FEW = 5  # states, about a syllable
_IMPOSSIBLE = -1e3  # the score of any state before the first step


class Match(NamedTuple):
    first: int
    stop: int  # the step after its last
    mean: float  # of its states' scores
    worst: float  # the mean over the poorest third of them in a row, which gives away half a word
    weakest: float  # the same over the poorest few, which gives away a long phrase with one other word in it
    weak_step: int  # in the middle of those


class Trellis:
    """Takes the scores of words' states, laid end to end, a chunk of steps at a time.

    `costs[d - 1]` is taken off a state that is held for `d` steps, and none is held for more than `len(costs)`.
    """

    def __init__(self, sizes: Ints, costs: Floats, now: int = 0) -> None:
        self.now, self._sizes, self._costs = now, sizes, costs
        self.lasts: Ints = np.cumsum(sizes) - 1  # each word's last state
        self._counts = (np.arange(sizes.sum()) - np.repeat(self.lasts - sizes, sizes)).astype(np.float32)
        self._first = (self._counts == 1).astype(np.float32)
        self._scores = np.full((len(costs), len(self._counts)), _IMPOSSIBLE, np.float32)
        self._totals = np.full((len(costs), len(self._counts) + 1), _kernels.NEVER)
        self._starts = np.zeros(self._totals.shape, np.int64)

    def advance(self, scores: Floats) -> tuple[Floats, Ints]:
        """For each step and state, the mean score of the best path that ends there, and the step where it began."""
        if scores.shape[1:] != self._counts.shape:
            raise InputError(f"Scores of shape {scores.shape} do not fit {len(self._counts)} states.")
        past = len(self._costs)
        self._scores = np.concatenate([self._scores[-past:], scores], dtype=np.float32)
        shape = (len(self._scores), self._totals.shape[1])
        totals, starts = np.zeros(shape, np.float32), np.zeros(shape, np.int64)
        totals[:past], starts[:past] = self._totals[-past:], self._starts[-past:]
        _kernels.hold_states(self._scores, totals, starts, self._first, self._costs, self.now)
        self._totals, self._starts, self.now = totals, starts, self.now + len(scores)
        return totals[past:, 1:] / self._counts, starts[past:, 1:]

    def match(self, word: int, stop: int) -> Match:
        """The word's best path that ends just before step `stop`. All of it must lie in the latest chunk."""
        size, last, (row, gains, lengths) = int(self._sizes[word]), int(self.lasts[word]), self._trace(word, stop)
        thirds, few = running_means(gains, max(round(size / 3), 1)), running_means(gains, _FEW)
        first, mean = int(self._starts[row, last + 1]), float(self._totals[row, last + 1]) / size
        weak_step = first + int(lengths[: few.argmin() + min(size, _FEW) // 2].sum())
        return Match(first, stop, mean, float(thirds.min()), float(few.min()), weak_step)

    def bounds(self, word: int, stop: int) -> Ints:
        """The step at which each state of that same path begins, and then `stop`."""
        lengths = self._trace(word, stop)[2]
        return np.append(stop - np.cumsum(lengths[::-1])[::-1], stop)

    def _trace(self, word: int, stop: int) -> tuple[int, Floats, Ints]:
        size, last, row = int(self._sizes[word]), int(self.lasts[word]), len(self._scores) - 1 - self.now + stop
        if not len(self._costs) <= row < len(self._scores):
            raise InputError(f"Step {stop} is not in the latest chunk.")
        return row, *_kernels.trace_states(self._scores, self._totals, self._costs, row, last + 1 - size, size)
