"""Words in a row: the best run of them, and how sure it is that all of it is right."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordshape.arrays import Floats, Ints, running_means, unit
from wordshape.errors import InputError
from wordshape.frontend import power_spectrum
from wordshape.frontend.frontend import FrontEnd
from wordshape.frontend.space import Space
from wordshape.frontend.spectrum import HOP, STEP
from wordshape.hmm.chains import NEVER, Chains
from wordshape.hmm.network import Costs, Network, Route, Visit
from wordshape.recognizer.patterns import Patterns

# Lengths are in steps of 20 ms.
PADDING = 10  # of silence on each side, as a take has in training
_PAST, _KEPT, _AHEAD = 20, 50, 10  # the windows in which the encoder hears a clip
_HOLE = 5
_FEW = 50  # steps of talk, whose mean is half trusted
_USUAL = 0.6  # the cosine of a new voice's step with its state
_MOST_SILENT = 0.3  # of a word's states, at each edge
_SURE = 6.0  # a lead over the next best path, beyond which more says nothing
_FAINT_DB = 30.0  # below the words, where a sound in a pause no longer counts

WORD_CUES = ("constant", "score", "advantage", "hole", "poorest", "rival", "bent", "haste", "drawl", "size", "company")
PAUSE_CUES = ("constant", "talk", "loud talk")

_COSTS = Costs(model=0.15, stays=(0, 0, 0, 0.1, 0.2), skip=0.02, trim=0.15)


@dataclass(frozen=True)
class Sequencing:
    word_slopes: dict[str, float]  # of the log odds that a word is right
    pause_slopes: dict[str, float]  # of the log odds that no word was passed over
    costs: Costs = _COSTS
    quiet: float = 1.2  # a step of a pause scores this share of its best cosine with quiet,
    against: float = 0.3  # less this share of its best with talk,
    talk: float = 0.2  # or else just this share of the latter
    silent: float = 0.05  # by how much a state at a word's edge must be more like quiet than talk, to be left out
    centring: float = 0.3  # the share of a voice's mean difference from the words that is taken away
    swapped: float = 2.0  # the lead of other words over a grammar's, at which its sentence has at best an even chance
    miscounted: float = 0.5  # the same for more words or fewer, as when one is said twice

    def __post_init__(self) -> None:
        if not (set(self.word_slopes) <= set(WORD_CUES) and set(self.pause_slopes) <= set(PAUSE_CUES)):
            raise InputError("a sequence's cues are not known")
        if not (self.swapped > 0 and self.miscounted > 0):
            raise InputError("a sequence's leads are out of range")


class Steps(NamedTuple):
    """A clip's points, and for each its best cosines with the background, and its level."""

    points: Floats
    talk: Floats
    quiet: Floats
    level_db: Floats


class Reading(NamedTuple):
    models: list[int]
    visits: list[Visit]
    rivals: list[tuple[list[int], float]]  # for each word, the best run without it there, and how far behind that is
    word_cues: list[dict[str, float]]
    pause_cues: dict[str, float]
    ceilings: list[float]  # on each word's chance, from how much better a run outside the grammar fits there


def hear_steps(front: FrontEnd, samples: Floats) -> Steps:
    assert front.space
    power = power_spectrum(np.pad(samples - samples.mean(), PADDING * STEP * HOP)).power
    n_steps, windows = len(power) // STEP, []
    for start in range(0, n_steps, _KEPT):
        first = max(start - _PAST, 0)
        kept = np.arange(start, min(start + _KEPT, n_steps)) - first
        windows.append(front.points(power[STEP * first : STEP * (start + _KEPT + _AHEAD)], kept))
    points = np.concatenate(windows)
    talk, quiet = (cosines.max(axis=1) for cosines in front.space.background(points))
    level_db = 10 * np.log10(power[: n_steps * STEP].reshape(n_steps, -1).sum(axis=1) + 1e-12)
    return Steps(points, talk, quiet, level_db)


class Sequencer:
    """Reads clips as any run of the words, or as the sentences whose `arcs` are given."""

    def __init__(self, sequencing: Sequencing, space: Space, patterns: Patterns, arcs: Ints | None = None) -> None:
        whole = np.split(patterns.states.astype(np.float32), np.cumsum(patterns.sizes)[:-1])
        models = [_spoken(states, space, sequencing.silent) for states in whole]
        sizes, self._states = np.array([len(states) for states in models]), np.concatenate(models)
        self._centre = _USUAL * np.concatenate(models[: patterns.n_words]).mean(axis=0)
        self._sequencing, self._free = sequencing, arcs is None
        self._loop = Network.loop(sizes, patterns.n_words)
        self._network = self._loop if arcs is None else Network(arcs, sizes)
        self._anything = Network.loop(sizes, len(sizes))  # with the sounds to turn away

    def read(self, steps: Steps) -> Reading | None:
        """None if the clip is too short for every sentence."""
        own, voice = self._sequencing, steps.points[steps.talk > steps.quiet] - self._centre
        cosines = unit(steps.points - own.centring * voice.sum(axis=0) / (len(voice) + _FEW)) @ self._states.T
        pauses = np.maximum(own.talk * steps.talk, own.quiet * steps.quiet - own.against * steps.talk)
        if (route := self._decode(self._network, cosines, pauses)) is None:
            return None
        visits, models = route.visits, self._models(route)
        background = np.maximum(steps.talk, steps.quiet)
        rivals, cues, ceilings, on_path = [], [], [], pauses.copy()
        for model, visit in zip(models, visits, strict=True):
            span = slice(visit.first, visit.stop)
            scores = cosines[span, self._network.states_of(model)]
            cues.append(_word_cues(scores, background[span]))
            alone = Network(np.array([(0, 1, 0)]), self._network.sizes[model : model + 1])
            whole = self._decode(alone, scores, np.full(len(scores), NEVER))
            assert whole
            on_path[span] = whole.score / len(scores)
        for place, cue in enumerate(cues):
            # In a free run, only a word's neighbours depend on it. In a grammar, the whole sentence may.
            near = range(max(place - 1, 0), min(place + 2, len(visits)))
            window = _window(visits, near, len(pauses))
            rivals.append(self._rival(cosines, pauses, on_path, route, place, near if self._free else None))
            freely = self._decode(self._anything, cosines[window], pauses[window])
            assert freely
            cue["rival"] = float(np.log1p(rivals[-1][1]))
            cue["bent"] = float(np.log1p(max(freely.score - on_path[window].sum(), 0)))
            cue["company"] = sum(other["advantage"] - cue["advantage"] for other in cues) / len(cues)
            ceilings.append(self._ceiling(cosines[window], pauses[window], on_path[window].sum(), len(near)))
        return Reading(models, visits, rivals, cues, _pause_cues(steps, visits), ceilings)

    def confidences(self, reading: Reading) -> tuple[list[float], float]:
        """That each word is right, and that they all are and nothing else was said."""
        words = [_chance(self._sequencing.word_slopes, cues) for cues in reading.word_cues]
        whole = float(np.prod(words)) * _chance(self._sequencing.pause_slopes, reading.pause_cues)
        return np.minimum(words, reading.ceilings).tolist(), min(whole, *reading.ceilings)

    def _ceiling(self, cosines: Floats, pauses: Floats, score: float, n_words: int) -> float:
        """A word stretched over two sayings of it, or two squeezed into one, match too well for their cues to tell."""
        if self._free:
            return 1.0
        freely = self._decode(self._loop, cosines, pauses)
        assert freely
        even = self._sequencing.swapped if len(freely.visits) == n_words else self._sequencing.miscounted
        return float(np.exp2(-np.square(max(freely.score - score, 0) / even)))

    def _decode(self, network: Network, cosines: Floats, pauses: Floats) -> Route | None:
        return network.decode(cosines, pauses, self._sequencing.costs)

    def _models(self, route: Route) -> list[int]:
        return [int(self._network.arcs[visit.arc, 2]) for visit in route.visits]

    def _rival(
        self, cosines: Floats, pauses: Floats, on_path: Floats, route: Route, place: int, near: range | None
    ) -> tuple[list[int], float]:
        models, visit, near = self._models(route), route.visits[place], near or range(len(route.visits))
        window = _window(route.visits, near, len(pauses))
        barred, third = cosines[window].copy(), (visit.stop - visit.first) // 3
        middle = slice(visit.first + third - window.start, visit.stop - third - window.start)
        barred[middle, self._network.states_of(models[place])] = NEVER
        if (other := self._decode(self._network, barred, pauses[window])) is None:
            return models, _SURE
        lead = float(np.clip(on_path[window].sum() - other.score, 0, _SURE))
        return [*models[: near.start], *self._models(other), *models[near.stop :]], lead


def _spoken(states: Floats, space: Space, silent: float) -> Floats:
    """Without the silence and breath that a word said alone has at its edges, and one in a row does not."""
    talk, quiet = (cosines.max(axis=1) for cosines in space.background(states))
    spoken, most = talk > quiet - silent, int(_MOST_SILENT * len(states))
    return states[min(int(spoken.argmax()), most) : len(states) - min(int(spoken[::-1].argmax()), most)]


def _window(visits: list[Visit], near: range, n_steps: int) -> slice:
    """The steps of some words, and of the pauses around them."""
    first = visits[near.start - 1].stop if near.start else 0
    return slice(first, visits[near.stop].first if near.stop < len(visits) else n_steps)


def _word_cues(cosines: Floats, background: Floats) -> dict[str, float]:
    n_steps, n_states = cosines.shape
    moves, anywhere = np.zeros((3, n_states), np.float32), np.zeros(n_states, np.float32)
    moves[1, 0] = moves[2, :2] = NEVER
    path = Chains(np.array([n_states]), moves, anywhere, anywhere).align(cosines)
    scores = cosines[np.arange(n_steps), path]
    gains, hole, tempo = scores - background, min(_HOLE, n_steps), float(np.log(n_steps / n_states / 2))
    # A state's best step, so that a part of the word that was not said counts however briefly it was held.
    bests = cosines.max(axis=0)
    return {
        "constant": 1.0,
        "score": float(scores.mean()),
        "advantage": float(gains.mean()),
        "hole": float(running_means(gains, hole).min()),
        "poorest": min(float(third.mean()) for third in np.array_split(bests, min(3, n_states))),
        "haste": min(tempo, 0),
        "drawl": max(tempo, 0),
        "size": float(np.log(min(n_states, 30))),
    }


def _pause_cues(steps: Steps, visits: list[Visit]) -> dict[str, float]:
    """How much talk there is in the pause that has most."""
    level_db = np.median([steps.level_db[visit.first : visit.stop].max() for visit in visits])
    talk, loudness = np.maximum(steps.talk - steps.quiet, 0), np.clip(1 + (steps.level_db - level_db) / _FAINT_DB, 0, 1)
    edges = [0, *(edge for visit in visits for edge in (visit.first, visit.stop)), len(talk)]
    gaps = [slice(*pair) for pair in pairwise(edges)][::2]
    return {"constant": 1.0} | {
        name: float(np.log1p(max(values[gap].sum() for gap in gaps)))
        for name, values in (("talk", talk), ("loud talk", talk * loudness))
    }


def _chance(slopes: Mapping[str, float], cues: Mapping[str, float]) -> float:
    """A stranger's slopes can overflow, and NaN is not JSON."""
    odds = sum(slope * cues[name] for name, slope in slopes.items())
    return float(np.nan_to_num(np.exp(-np.logaddexp(0, -odds))))
