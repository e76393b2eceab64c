"""Viterbi alignment against many left-to-right models at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from wordshape.arrays import Floats, Ints
from wordshape.errors import InputError
from wordshape.hmm import _kernels

NEVER = _kernels.NEVER


@dataclass(frozen=True)
class Chains:
    """Models laid end to end on one axis of states, so that one vectorised pass scores them all.

    All values are log probabilities. `moves[k, s]` reaches state `s` from `k` states before it.
    """

    sizes: Annotated[Ints, "words"]
    moves: Annotated[Floats, "3 states"]
    entry: Annotated[Floats, "states"]
    leave: Annotated[Floats, "states"]

    def __post_init__(self) -> None:
        if not 0 < self.sizes.min() <= self.sizes.max() <= len(self.entry) == self.sizes.sum():
            raise InputError("the models' sizes do not add up to their states")

    @classmethod
    def strict(cls, stay: Floats) -> "Chains":
        """One model that passes through every state, given each state's probability of staying."""
        moves, entry, leave = np.full((3, len(stay)), NEVER), np.full(len(stay), NEVER), np.full(len(stay), NEVER)
        moves[0], moves[1, 1:] = np.log(stay), np.log1p(-stay[:-1])
        entry[0] = leave[-1] = 0
        return cls(np.array([len(stay)]), moves, entry, leave)

    @classmethod
    def join(cls, parts: Sequence["Chains"]) -> "Chains":
        fields = ("sizes", "moves", "entry", "leave")
        return cls(*(np.concatenate([getattr(part, name) for part in parts], axis=-1) for name in fields))

    @property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    def totals(self, scores: Floats) -> Floats:
        """Each model's best path score, shape (n_models,), from frame scores of shape (n_frames, n_states)."""
        best = np.empty((2, len(self.entry) + 2), np.float32)
        _kernels.lattice(self._checked(scores), self.moves, self.entry, best)
        return np.maximum.reduceat(best[(len(scores) - 1) % 2, 2:] + self.leave, self.starts)

    def align(self, scores: Floats) -> Ints:
        """The state of each frame on the best path of all, shape (n_frames,)."""
        return _kernels.best_path(self._checked(scores), self.moves, self.entry, self.leave)

    def _checked(self, scores: Floats) -> Floats:
        if len(scores) == 0 or scores.shape[1:] != self.entry.shape:
            raise InputError(f"Scores of shape {scores.shape} do not fit {len(self.entry)} states.")
        return np.ascontiguousarray(scores, np.float32)


def stretch(frames: Floats, at_least: int) -> Floats:
    """The frames as float32, linearly interpolated in time if there are fewer than `at_least`."""
    frames = np.require(frames, np.float32, "CW")
    if frames.ndim != 2 or frames.size == 0:
        raise InputError(f"Frames must have shape (n_frames, n_dims) with at least one of each, not {frames.shape}.")
    return frames if len(frames) >= at_least else _kernels.interpolate(frames, np.linspace(0, len(frames) - 1, at_least))
