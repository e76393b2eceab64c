"""The words as they are looked for in running speech: their states in the shared space, against its background."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np

from wordshape.arrays import Floats, Halves, Ints, for_kernel
from wordshape.errors import InputError
from wordshape.frontend.space import Space
from wordshape.hmm.chains import MAX_ALL_STATES, MAX_STATES
from wordshape.hmm.trellis import Match, Trellis

_FADING = 0.6  # of its cosine, below which a state is over


@dataclass(frozen=True)
class Spotting:
    holding: tuple[float, ...] = (0.1, 0, 0, 0, 0.01, 0.02, 0.04, 0.06)  # the cost of a state of 1, 2, ... steps
    background: float = 0.45  # the share of a step's best cosine with the background that every state loses
    worst: float = 0.6  # the share of a match's score that comes from its poorest third
    weakest: float = 0.25  # the share of its mean that its poorest few states must reach
    gate: float = 0.3  # the mean cosine of a match in the sketch that earns it a proper hearing
    spread: float = 0.035  # of the score, over which false alarms become e times rarer

    def __post_init__(self) -> None:
        if not (1 <= len(self.holding) <= 32 and self.spread > 1e-3):
            raise InputError("the spotter's settings are out of range")


class Find(NamedTuple):
    model: int
    first: int
    stop: int
    score: float
    confidence: float
    weakest: float
    weak_step: int


@dataclass(frozen=True, eq=False)
class Patterns:
    """The models beyond the words are of sounds to turn away."""

    spotting: Spotting
    sizes: Annotated[Ints, "models"]
    states: Annotated[Halves, "states dims"]
    sketches: Annotated[Halves, "states dims"]  # the same states, as they look in a sketch
    bars: Annotated[Floats, "words"]  # the score at which each word's confidence is one half

    def __post_init__(self) -> None:
        counted = self.sizes.sum() == len(self.states) <= MAX_ALL_STATES and len(self.bars) <= len(self.sizes)
        if not (counted and 0 < self.sizes.min() <= self.sizes.max() <= MAX_STATES):
            raise InputError("the patterns' sizes do not add up to their states")

    @property
    def n_words(self) -> int:
        return len(self.bars)

    @cached_property
    def _firsts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def _word_sketches(self) -> Floats:
        return for_kernel(self.sketches[: self.sizes[: self.n_words].sum()].T)

    def trellis(self, models: Ints, now: int = 0) -> Trellis:
        return Trellis(self.sizes[models], for_kernel(self.spotting.holding), now)

    def sketch_scores(self, sketches: Floats) -> Floats:
        """Shape (n_steps, n_states), over the states of all the words."""
        return sketches @ self._word_sketches

    def scores(self, space: Space, points: Floats, models: Ints) -> Floats:
        """How much better than the background each state of some models explains each step."""
        return self.scores_over(np.maximum(*space.closest(points)), points, models)

    def scores_over(self, background: Floats, points: Floats, models: Ints) -> Floats:
        """The same, given each step's best cosine with the background."""
        states = np.concatenate([np.arange(self.sizes[model]) + self._firsts[model] for model in models])
        scores: Floats = points @ self.states[states].astype(np.float32).T
        scores -= self.spotting.background * background[:, None]
        return scores

    def lingering(self, space: Space, points: Floats, model: int) -> int:
        """How many steps a word goes on after the first of `points`, which is the last of its match.

        The best mean needs only the best step of the last state, but the word lasts as long as that state does.
        """
        cosines = points @ self.states[self._firsts[model] + self.sizes[model] - 1].astype(np.float32)
        gains = cosines - np.maximum(space.closest(points)[1], _FADING * cosines[0])
        return int(np.cumsum(gains).argmax())

    def judge(self, model: int, match: Match) -> Find:
        """A sound to turn away has a score, but no confidence."""
        score = match.mean + self.spotting.worst * (match.worst - match.mean)
        odds = -np.inf
        if model < self.n_words:
            bar = float(self.bars[model])
            score = min(score, bar + match.weakest - self.spotting.weakest * max(match.mean, 0))
            odds = (score - bar) / self.spotting.spread
        confidence = float(np.exp(-np.logaddexp(0, -odds)))
        return Find(model, match.first, match.stop, score, confidence, match.weakest, match.weak_step)
