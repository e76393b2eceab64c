"""From one session's points to its results."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from wordshape.arrays import Floats, Ints
from wordshape.frontend.frontend import FrontEnd
from wordshape.frontend.spectrum import STEP_S
from wordshape.parallel import spread
from wordshape.recognizer import Alternative, Recognizer, Result
from wordshape.recognizer.patterns import Patterns
from wordshape.search.confidence import confidences, spotted
from wordshape.search.matches import Matches, find_matches, widened
from wordshape.search.ranking import coarser, into_voice, with_feedback
from wordshape.search.sessions import Session
from wordshape.search.tuning import SearchTuning
from wordshape.search.voice import Voice

_COVERED = 0.6  # of a match, for another to be its rival
_WORTH_A_LOOK = 0.01  # the confidence of a rival
_MOST_LOST = 0.999  # of a match's confidence to one rival, so that the losers can still be ranked
_LEAD = 0.02  # in score, for a sound to turn away to overrule a word
_N_ALTERNATIVES = 4


class Candidates(NamedTuple):
    """Each field has shape (n_candidates,)."""

    models: Ints
    firsts: Ints
    stops: Ints
    scores: Floats  # before the feedback, which is not comparable between words
    confidences: Floats


@dataclass(frozen=True)
class Judge:
    """All that a search needs of a recogniser, which is cheap to send to a cluster."""

    front: FrontEnd
    patterns: Patterns
    words: tuple[str, ...]
    steps_per_state: float
    threshold: float
    top: int | None
    tuning: SearchTuning

    @classmethod
    def of(cls, recognizer: Recognizer, top: int | None, tuning: SearchTuning) -> Judge:
        front, _, patterns = recognizer.running()
        return cls(front, patterns, recognizer.words, recognizer.steps_per_state, recognizer.threshold, top, tuning)

    def __call__(self, session: Session) -> Iterator[tuple[int, Result]]:
        """The accepted results, or with `top` each word's best; each with the number of its recording."""
        found = self._candidates(session.points)
        sure, rivals = _compete(found, len(self.words))
        places = [part.place for part in session.parts]
        for model, word in enumerate(self.words):
            own = np.flatnonzero(found.models == model)
            for one in own[np.argsort(-sure[own], kind="stable")][: self.top].tolist():
                accepted = (confidence := _rounded(sure[one])) >= self.threshold
                if not (accepted or self.top):
                    break
                part = session.parts[bisect_right(places, found.firsts[one]) - 1]
                steps = int(found.firsts[one]), int(found.stops[one])
                start, end = (round((step - part.place + part.first) * STEP_S, 3) for step in steps)
                others = self._alternatives(found.models[rivals[one]], sure[rivals[one]])
                yield part.recording, Result(word if accepted else None, word, confidence, others, start, end)

    def _candidates(self, points: Floats) -> Candidates:
        assert self.front.space
        tuning, patterns = self.tuning, self.patterns
        voice, share = Voice.fit(self.front.space, points, tuning), self.steps_per_state / tuning.steps_per_state
        taught = np.split(patterns.states.astype(np.float32), np.cumsum(patterns.sizes)[:-1])
        models = [voice.place(coarser(states, share)) for states in taught]
        models = into_voice(voice, models, find_matches(voice, models, tuning.holding, tuning.n_teachers), tuning)
        matches = find_matches(voice, models, tuning.holding, max(tuning.n_pool, self.top or 0), tuning.floor)
        each = spread(partial(self._weigh, voice, models, matches), range(len(models)), local=True)
        return Candidates(*map(np.concatenate, zip(*each, strict=True)))

    def _weigh(self, voice: Voice, models: list[Floats], matches: list[Matches], model: int) -> Candidates:
        assert self.front.space
        own, seconds = matches[model], self.patterns.sizes[model] * self.steps_per_state * STEP_S
        spotter = spotted(self.front.space, self.patterns, model, voice.points, own)
        scores, hours = with_feedback(voice, own, self.tuning).scores, len(voice.points) * STEP_S / 3600
        sure = confidences(scores, spotter, seconds, hours, self.tuning.belief)
        return Candidates(np.full(len(sure), model), *widened(voice, models[model], own), own.scores, sure)

    def _alternatives(self, models: Ints, sure: Floats) -> tuple[Alternative, ...]:
        best: dict[str, float] = {}
        for rival in np.argsort(-sure):
            if models[rival] < len(self.words):
                best.setdefault(self.words[models[rival]], _rounded(sure[rival]))
        return tuple(Alternative(*one) for one in best.items())[:_N_ALTERNATIVES]


def _compete(found: Candidates, n_words: int) -> tuple[Floats, list[Ints]]:
    """Each candidate's confidence once its rivals have had their share, and those rivals.

    A stretch is one word: the one with the most evidence, of which "lights on" has more than "lights". A sound to turn
    away must also match better than the word.
    """
    sure, lengths = found.confidences.copy(), found.stops - found.firsts
    evidence, negative = found.scores * lengths, found.models >= n_words
    serious = np.flatnonzero((sure > _WORTH_A_LOOK) | negative)
    serious = serious[np.argsort(found.firsts[serious])]
    nearby = np.searchsorted(found.firsts[serious], [found.firsts - lengths.max(initial=0), found.stops])
    rivals = [serious[:0]] * len(sure)
    for one in np.argsort(-evidence).tolist():
        near = serious[nearby[0, one] : nearby[1, one]]
        if len(near) and not negative[one]:
            shared = np.minimum(found.stops[near], found.stops[one]) - np.maximum(found.firsts[near], found.firsts[one])
            near = rivals[one] = near[(shared > _COVERED * lengths[one]) & (found.models[near] != found.models[one])]
            shares = np.where(negative[near], found.scores[near] > found.scores[one] + _LEAD, sure[near])
            sure[one] *= 1 - _MOST_LOST * shares[evidence[near] > evidence[one]].max(initial=0)
    return sure, rivals


def _rounded(confidence: float) -> float:
    """To so many figures, and not places, that the faintest candidates keep their order."""
    return float(f"{confidence:.6g}")
