"""The hybrid's three classifiers, and what they make of a sound."""

from dataclasses import dataclass, replace

import numpy as np

from wordshape.arrays import Floats, Ints
from wordshape.classify import Ensemble
from wordshape.errors import InputError
from wordshape.frontend.encoder import LAYERS, WIDTH
from wordshape.frontend.excerpt import N_CEPSTRAL
from wordshape.hmm import Chains
from wordshape.hmm.templates import Templates
from wordshape.recognizer.hybrid.sounds import WARPS, Sound

NAMES = ("encoder", "mfcc", "contrast", "structure")
N_BEST = 8

_BEAM = {True: 0.1, False: 0.06}  # with the encoder, and without
_WARP_COSTS = 0.5 * np.square(WARPS, dtype=np.float32)[:, None]
_WARP_SHARPNESS = 30
_TWIN_STEPS = 46  # a shorter sound has no room for a long stem
_TWIN_BEAM = 0.003  # for each step beyond that


@dataclass(frozen=True, slots=True)
class Evidence:
    scores: Floats  # (n_models,): the proposing models' mean cosine
    shortlist: Ints  # (n_best,), best first
    parts: Floats  # (n_best, 4): each part's score, less its score for the first on the list
    points: Floats  # (n_views, n_steps, n_dims): the sound in the proposing models' space
    cosines: Floats  # (n_views, n_steps, n_states)
    views: Ints  # (n_models,): the best warp for each


@dataclass(frozen=True)
class Parts:
    chains: Chains
    encoder: Templates | None
    mfcc: Templates
    structure: Ensemble

    def __post_init__(self) -> None:
        n_states = len(self.chains.entry)
        if (
            self.mfcc.states.shape != (n_states, 1, N_CEPSTRAL)
            or (self.encoder and self.encoder.states.shape != (n_states, len(LAYERS), WIDTH))
            or self.structure.n_classes != len(self.chains.sizes)
            or self.chains.sizes.min() < 6
        ):
            raise InputError("the parts do not fit each other")

    @property
    def proposer(self) -> Templates:
        return self.encoder or self.mfcc

    def weigh(self, sound: Sound) -> Evidence:
        """Score every model; then, if several are close to the best, ask the other parts about those."""
        points = self.proposer.embed(sound.encoded if self.encoder else sound.cepstra)
        points = points[:, :: self.chains.stride(len(points) * points.shape[1])]
        cosines = self.proposer.cosines(points)
        scores, views = _search(self.chains, cosines)
        shortlist = np.argsort(-scores, kind="stable")[:N_BEST]
        beam = _BEAM[self.encoder is not None] + _TWIN_BEAM * max(cosines.shape[1] - _TWIN_STEPS, 0)
        shortlist = shortlist[scores[shortlist] >= scores[shortlist[0]] - beam]
        evidence = Evidence(
            scores, shortlist, np.zeros((len(shortlist), len(NAMES)), np.float32), points, cosines, views
        )
        if len(shortlist) > 1:
            parts = evidence.parts
            parts[:, 0 if self.encoder else 1] = scores[shortlist]
            if self.encoder:
                chains, states = self.chains.select(shortlist)
                parts[:, 1] = _search(chains, self.mfcc.cosines(self.mfcc.embed(sound.cepstra), states))[0]
            parts[:, 2] = self._contrast(evidence)
            parts[:, 3] = self.structure.scores(sound.edges[None])[0, shortlist]
            parts -= parts[0].copy()
        return evidence

    def without(self, evidence: Evidence, model: int) -> Evidence:
        """The proposal as it would have been if one word had not been taught."""
        scores, cosines, states = evidence.scores.copy(), evidence.cosines.copy(), self.chains.states_of(model)
        scores[model] = cosines[..., states] = -1
        shortlist = np.array([scores.argmax()])
        return replace(evidence, scores=scores, cosines=cosines, shortlist=shortlist, parts=evidence.parts[:1])

    def path(self, evidence: Evidence, model: int) -> tuple[Ints, Floats]:
        """The state of each step on a model's best path, and its cosine there."""
        states = self.chains.states_of(model)
        cosines = evidence.cosines[evidence.views[model], :, states]
        path = self.chains.align(cosines, states)
        return states.start + path, cosines[np.arange(len(path)), path]

    def _contrast(self, evidence: Evidence) -> Floats:
        """How each score would change if the word were compared with the first only where the two differ.

        Over a long shared stem, the recording that a model came from sways its score more than the one word that
        tells "turn on the light" from "turn off the light". The stem also shows how large that sway is.
        """
        if evidence.cosines.shape[1] < _TWIN_STEPS:
            return np.zeros(len(evidence.shortlist), np.float32)
        states, cosines = map(np.stack, zip(*(self.path(evidence, model) for model in evidence.shortlist), strict=True))
        first = self.proposer.rows(states[0])
        likeness = np.stack([np.vecdot(self.proposer.rows(path), first) for path in states]) / np.vecdot(first, first)
        spoken = likeness < 0.99  # the background is the same for all
        shared, leads = spoken & (likeness > 0.6), cosines - cosines[0]
        sway = (shared * leads).sum(axis=1) / (shared.sum(axis=1) + 1)
        weights = np.clip((0.7 - likeness) / 0.5, 0, 1) ** 2 + 0.003 * spoken
        lead = 0.7 * np.vecdot(weights, leads - sway[:, None]) / (weights.sum(axis=1) + 1e-3)
        plain = evidence.scores[evidence.shortlist] - evidence.scores[evidence.shortlist[0]]
        contrast: Floats = np.clip((shared.sum(axis=1) - 20) / 30, 0, 1) * (lead - plain)
        return contrast


def _search(chains: Chains, cosines: Floats) -> tuple[Floats, Ints]:
    """Each model's score over all views, and its best view. A word far too long for the sound scores -1."""
    totals = np.maximum(chains.totals(cosines) / cosines.shape[1], -1)
    if len(totals) == 1:
        return totals[0], np.zeros(totals.shape[1], np.int64)
    totals -= _WARP_COSTS
    best = totals.max(axis=0)
    scores = best + np.log(np.exp(_WARP_SHARPNESS * (totals - best)).mean(axis=0)) / _WARP_SHARPNESS
    return scores, totals.argmax(axis=0)
