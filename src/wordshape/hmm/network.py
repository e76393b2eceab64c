"""The best run of models through a graph, with pauses between them or none."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wordshape.arrays import Floats, Ints, for_kernel
from wordshape.errors import InputError
from wordshape.hmm import _kernels

EMPTY = -1  # in place of a model, on an arc that takes no time


@dataclass(frozen=True)
class Costs:
    """What a path pays, in the units of the scores."""

    model: float  # for each that it enters
    stays: tuple[float, ...]  # for a state's second step, its third and so on. The last is for all further ones.
    skip: float  # for each state that it leaves out. Within a model, that is never two in a row.
    trim: float  # the share of a model's states that may be left out at each end

    def __post_init__(self) -> None:
        if not (1 <= len(self.stays) <= 16 and 0 <= self.trim < 0.5):
            raise InputError("a path's costs are out of range")


class Visit(NamedTuple):
    arc: int
    first: int
    stop: int


class Route(NamedTuple):
    score: float
    visits: list[Visit]


@dataclass(frozen=True, eq=False)
class Network:
    """A path goes from node 0 to the highest node, and may pause at any.

    Each row of `arcs` is a source, a target and a model. Empty arcs are followed in the order of their rows.
    """

    arcs: Ints
    sizes: Ints  # the states of each model, which lie end to end in the scores

    @classmethod
    def loop(cls, sizes: Ints, n_models: int) -> Network:
        """Any run of the first `n_models` models, but not an empty one."""
        return cls(np.array([*((0, 1, model) for model in range(n_models)), (1, 0, EMPTY)]), sizes)

    @cached_property
    def firsts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    def states_of(self, model: int) -> slice:
        return slice(int(self.firsts[model]), int(self.firsts[model] + self.sizes[model]))

    def decode(self, scores: Floats, pauses: Floats, costs: Costs) -> Route | None:
        """The best path through scores of shape (n_steps, n_states) and (n_steps,). None if no path is that short."""
        if scores.shape != (len(pauses), self.sizes.sum()):
            raise InputError(f"Scores of shape {scores.shape} do not fit {self.sizes.sum()} states.")
        paid, stays = for_kernel([costs.model, costs.skip, costs.trim]), for_kernel(costs.stays)
        score, visits = _kernels.best_route(
            for_kernel(scores), for_kernel(pauses), self.arcs, self.firsts, self.sizes, paid, stays
        )
        return Route(float(score), [Visit(*row) for row in visits.tolist()]) if score > _kernels.NEVER / 2 else None
