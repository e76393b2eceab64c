"""The trained hybrid: its front end, its parts, how much each counts, and its confidence."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from wordshape.arrays import Floats, Ints
from wordshape.errors import InputError
from wordshape.frontend import Utterance
from wordshape.frontend.frontend import FrontEnd
from wordshape.recognizer.hybrid.confidence import Calibration
from wordshape.recognizer.hybrid.cues import background_cues, overall, vocabulary_cues
from wordshape.recognizer.hybrid.parts import Evidence, Parts
from wordshape.recognizer.patterns import Patterns
from wordshape.structure import Recipe


@dataclass(frozen=True)
class Hybrid:
    front: FrontEnd
    recipe: Recipe
    parts: Parts
    patterns: Patterns | None  # for running speech; there are none without a shared space
    takes: Annotated[Ints, "words"]  # the parts' models beyond these are of sounds to turn away
    n_rivals: int  # the models that the confidence compares a match with
    several_voices: bool
    weights: dict[str, float]  # of the parts, by name
    sharpness: float  # of the choice between words
    calibration: Calibration

    def __post_init__(self) -> None:
        widths, space, patterns = self.front.widths, self.front.space, self.patterns
        if (
            self.parts.structure.n_features != self.recipe.n_edges
            or not self.n_words <= self.n_rivals <= len(self.parts.chains.sizes)
            or self.takes.min() < 1
            or any(widths.get(kind) != one.centre.size for kind, one in self.parts.templates.items())
            or (patterns and (patterns.n_words, patterns.states.shape[1])) != (space and (self.n_words, space.n_dims))
        ):
            raise InputError("the parts do not fit the words and the front end")

    @property
    def n_words(self) -> int:
        return len(self.takes)

    def judge(self, utterances: list[Utterance]) -> list[tuple[Floats, Floats]]:
        """For each, every word's score and the chance that it was said, both of shape (n_words,)."""
        return [self._judge(self.weigh(utterance)) for utterance in utterances]

    def weigh(self, utterance: Utterance) -> Evidence:
        return self.parts.weigh(self.front.hear(utterance), self.recipe)

    def fuse(self, evidence: Evidence) -> Floats:
        """Every model's score, with the shortlist re-ranked."""
        scores = evidence.scores.copy()
        scores[evidence.shortlist] = scores[evidence.shortlist[0]] + weighted(evidence.leads, self.weights)
        return scores

    def shares(self, scores: Floats) -> Floats:
        """The chance of each model, given that the sound is one of them."""
        odds = np.exp(abs(self.sharpness) * (scores - scores.max()))
        shares: Floats = odds / odds.sum()
        return shares

    def cues(self, evidence: Evidence, word: int) -> dict[str, float]:
        path = self.parts.path(evidence, word)[0] - self.parts.chains.starts[word]
        cues = vocabulary_cues(self.parts, evidence, word, path, self.n_rivals, self.several_voices)
        if self.patterns:
            cues |= background_cues(self.patterns, evidence.frames, word, path, self.parts.search.steps_per_state)
            cues["match"] = overall(cues)
        return cues | {"few takes": int(self.takes[word]) ** -0.5}

    def calibration_of(self, word: int) -> Calibration:
        typed = self.parts.typed
        return typed.calibration if typed and word in typed.words else self.calibration

    def _judge(self, evidence: Evidence) -> tuple[Floats, Floats]:
        scores = self.fuse(evidence)
        best = int(scores[: self.n_words].argmax())
        odds = self.calibration_of(best).log_odds(self.cues(evidence, best), self.n_words)
        shares = self.shares(scores) / (1 + math.exp(min(-odds, 50)))
        return scores[: self.n_words], shares[: self.n_words]


def weighted(leads: dict[str, Floats], weights: dict[str, float]) -> Floats:
    """The parts' leads, fused."""
    return sum((weights.get(name, 0.0) * lead for name, lead in leads.items()), np.zeros(1, np.float32))
