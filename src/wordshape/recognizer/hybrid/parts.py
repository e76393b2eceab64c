"""The hybrid's classifiers, and what they make of a sound."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordshape.arrays import Floats, Ints, for_kernel
from wordshape.classify import Ensemble
from wordshape.errors import InputError
from wordshape.frontend.frontend import Frames
from wordshape.hmm import Chains
from wordshape.hmm.templates import UNIT, Templates
from wordshape.recognizer.hybrid.contrast import Contrast
from wordshape.recognizer.hybrid.tones import Tones
from wordshape.recognizer.hybrid.typed import Typed
from wordshape.structure import Recipe

_MANY = 5  # times `n_exact`: the fewest models for which a first pass pays


@dataclass(frozen=True)
class Search:
    proposer: str  # the kind of frames on which every word is scored
    steps_per_state: float
    beam: float  # how far below the best score a word is still re-ranked
    n_best: int = 8
    warp_cost: float = 0.5  # times the warp squared
    warp_sharpness: float = 30.0  # of the soft choice between warps
    contrast: Contrast = Contrast()  # noqa: RUF009 (frozen)
    # A large vocabulary is first scored on a few axes, and then only so many models in full. 0 axes is no first pass.
    rough_axes: int = 0
    n_exact: int = 50

    def __post_init__(self) -> None:
        if (
            min(self.steps_per_state, self.beam, self.n_best, self.warp_sharpness, self.n_exact) <= 0
            or self.rough_axes < 0
        ):
            raise InputError("the search's settings are out of range")


@dataclass(frozen=True, slots=True)
class Evidence:
    frames: Frames
    scores: Floats  # (n_models,): the proposing models' mean cosine
    shortlist: Ints  # (n_best,), best first
    asked: dict[str, Floats]  # (n_best,): the scores of each part that was asked
    points: Floats  # (n_views, n_steps, n_dims): the sound in the proposing models' space
    cosines: Floats  # (n_views, n_steps, n_states)
    views: Ints  # (n_models,): the best warp for each

    @property
    def leads(self) -> dict[str, Floats]:
        """Each part's scores, less its score for the first on the list."""
        return {name: scores - scores[0] for name, scores in self.asked.items()}


@dataclass(frozen=True)
class Parts:
    search: Search
    chains: Chains
    templates: dict[str, Templates]  # the chains' states, for each kind of frames
    structure: Ensemble
    tones: Tones | None
    typed: Typed | None

    def __post_init__(self) -> None:
        if (
            self.search.proposer not in self.templates
            or any(len(one.states) != len(self.chains.entry) for one in self.templates.values())
            or self.structure.n_classes != len(self.chains.sizes)
            or (self.tones and len(self.tones.shapes) != len(self.chains.sizes))
            or (self.typed and not set(self.typed.words) <= set(range(len(self.chains.sizes))))
            or self.chains.sizes.min() < 6
        ):
            raise InputError("the parts do not fit each other")

    @property
    def proposer(self) -> Templates:
        return self.templates[self.search.proposer]

    def weigh(self, frames: Frames, recipe: Recipe) -> Evidence:
        """Score every model; then, if several are close to the best, ask the other parts about those."""
        search = self.search
        points = self.proposer.embed(frames[search.proposer])
        points = points[:, :: self.chains.stride(len(points) * points.shape[1])]
        cosines, scores, views = self._propose(points, frames.warps(search.proposer))
        starts = self.typed.head_starts(len(scores)) if self.typed else np.zeros_like(scores)
        scores += starts
        spoken = scores
        if self.tones and self.tones.everywhere:
            spoken = self.tones.pooled(spoken)
            scores = spoken + self.tones.everywhere * self.tones.scores(frames.pitch, np.arange(len(scores)))
        shortlist = np.argsort(-scores, kind="stable")[: search.n_best]
        beam = search.beam + search.contrast.widening(cosines.shape[1])
        shortlist = shortlist[scores[shortlist] >= scores[shortlist[0]] - beam]
        evidence = Evidence(frames, scores, shortlist, {search.proposer: spoken[shortlist]}, points, cosines, views)
        if len(shortlist) > 1:
            (chains, states), asked = self.chains.select(shortlist), evidence.asked
            for kind, one in self.templates.items():
                if kind != search.proposer:
                    own = one.cosines(one.embed(frames[kind]), states)
                    asked[kind] = self._search(chains, own, frames.warps(kind))[0] + starts[shortlist]
            asked["cover"] = self._covers(evidence) + starts[shortlist]
            asked["structure"] = self.structure.scores(frames.edges(recipe)[None])[0, shortlist]
            if search.contrast.widening(cosines.shape[1] + 1):
                paths = [self.path(evidence, model) for model in shortlist]
                asked["contrast"] = search.contrast(self.proposer, paths, spoken[shortlist])
            if self.tones:
                asked["pitch"] = self.tones.scores(frames.pitch, shortlist)
        return evidence

    def path(self, evidence: Evidence, model: int) -> tuple[Ints, Floats]:
        """The state of each step on a model's best path, and its cosine there."""
        states = self.chains.states_of(model)
        cosines = evidence.cosines[evidence.views[model], :, states]
        path = self.chains.align(cosines, states)
        return states.start + path, cosines[np.arange(len(path)), path]

    def _propose(self, points: Floats, warps: Floats) -> tuple[Floats, Floats, Ints]:
        """The cosines of all the states, and each model's score and view. Those of far words may be too low."""
        search, proposer = self.search, self.proposer
        if not search.rough_axes or len(self.chains.sizes) < _MANY * search.n_exact:
            cosines = proposer.cosines(points)
            return cosines, *self._search(self.chains, cosines, warps)
        cosines = points[..., -search.rough_axes :] @ self._rough_states
        scores, views = self._search(self.chains, cosines, warps)
        close = np.argpartition(-scores, search.n_exact)[: search.n_exact]
        chains, states = self.chains.select(close)
        cosines[..., states] = exact = proposer.cosines(points, states)
        scores[close], views[close] = self._search(chains, exact, warps)
        return cosines, scores, views

    @cached_property
    def _rough_states(self) -> Floats:
        """On the last axes, which are the best; shape (rough_axes, n_states)."""
        states = self.proposer.states.reshape(len(self.chains.entry), -1)[:, -self.search.rough_axes :]
        return for_kernel(states.T) / np.float32(UNIT)

    def _covers(self, evidence: Evidence) -> Floats:
        """How well the states of each model on the shortlist find a step. Here a brief sound counts as a long one."""
        own = (evidence.cosines[evidence.views[model], :, self.chains.states_of(model)] for model in evidence.shortlist)
        return np.array([cosines[:, 1:-1].max(axis=0).mean() for cosines in own])

    def _search(self, chains: Chains, cosines: Floats, warps: Floats) -> tuple[Floats, Ints]:
        """Each model's score over all views, and its best view. A word far too long for the sound scores -1."""
        totals = np.maximum(chains.totals(cosines) / cosines.shape[1], -1)
        if len(totals) == 1:
            return totals[0], np.zeros(totals.shape[1], np.int64)
        totals -= self.search.warp_cost * warps[:, None] ** 2
        best, sharpness = totals.max(axis=0), self.search.warp_sharpness
        return best + np.log(np.exp(sharpness * (totals - best)).mean(axis=0)) / sharpness, totals.argmax(axis=0)
