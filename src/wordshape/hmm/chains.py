"""Viterbi alignment against many left-to-right models at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np

from wordshape.arrays import Floats, Ints, for_kernel
from wordshape.errors import InputError
from wordshape.hmm import _kernels

NEVER = _kernels.NEVER
MAX_STATES = 1000
MAX_ALL_STATES = 400_000

_MOST_SCORES = 2**26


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
        if self.sizes.max() > MAX_STATES or len(self.entry) > MAX_ALL_STATES:
            raise InputError(f"The limit is {MAX_STATES:,} states in a word, and {MAX_ALL_STATES:,} in all.")

    @classmethod
    def strict(cls, stay: Floats) -> Chains:
        """One model that passes through every state, given each state's probability of staying."""
        moves, entry, leave = np.full((3, len(stay)), NEVER), np.full(len(stay), NEVER), np.full(len(stay), NEVER)
        moves[0], moves[1, 1:] = np.log(stay), np.log1p(-stay[:-1])
        entry[0] = leave[-1] = 0
        return cls(np.array([len(stay)]), moves, entry, leave)

    @classmethod
    def join(cls, parts: Sequence[Chains]) -> Chains:
        fields = ("sizes", "moves", "entry", "leave")
        return cls(*(np.concatenate([getattr(part, name) for part in parts], axis=-1) for name in fields))

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    def stride(self, n_frames: int) -> int:
        """1, unless a long sound against a huge vocabulary must skip frames to keep its scores within 256 MB."""
        return n_frames * len(self.entry) // _MOST_SCORES + 1

    def states_of(self, model: int) -> slice:
        start = int(self.starts[model])
        return slice(start, start + int(self.sizes[model]))

    def select(self, models: Ints) -> tuple[Chains, Ints]:
        """Some of the models, and where their states are in this set."""
        states = np.concatenate([np.arange(self.sizes[model]) + self.starts[model] for model in models])
        return Chains(
            self.sizes[models], self.moves.take(states, axis=1), self.entry[states], self.leave[states]
        ), states

    def totals(self, scores: Floats) -> Floats:
        """Each model's best path score, shape (..., n_models), from frame scores of shape (..., n_frames, n_states)."""
        views = _checked(scores, len(self.entry)).reshape(-1, *scores.shape[-2:])
        return _kernels.best_totals(views, self.moves, self.entry, self.leave, self.sizes).reshape(
            *scores.shape[:-2], -1
        )

    def align(self, scores: Floats, states: slice = slice(None)) -> Ints:
        """Each frame's state on the best path, shape (n_frames,). The scores may cover just one model's `states`."""
        entry, moves = self.entry[states], np.ascontiguousarray(self.moves[:, states])
        return _kernels.best_path(_checked(scores, len(entry)), moves, entry, self.leave[states])


def _checked(scores: Floats, n_states: int) -> Floats:
    if scores.ndim < 2 or scores.size == 0 or scores.shape[-1] != n_states:
        raise InputError(f"Scores of shape {scores.shape} do not fit {n_states} states.")
    return np.ascontiguousarray(scores, np.float32)


def stretch(frames: Floats, at_least: int) -> Floats:
    """The frames as float32, linearly interpolated in time if there are fewer than `at_least`."""
    frames = for_kernel(frames)
    if frames.ndim != 2 or frames.size == 0:
        raise InputError(f"Frames must have shape (n_frames, n_dims) with at least one of each, not {frames.shape}.")
    return frames if len(frames) >= at_least else interpolate(frames, np.linspace(0, len(frames) - 1, at_least))


def interpolate(frames: Floats, places: Floats) -> Floats:
    """The frames at fractional places, which are held within them; shape (n_places, n_dims)."""
    return _kernels.interpolate(for_kernel(frames), np.clip(places, 0.0, len(frames) - 1.0))
