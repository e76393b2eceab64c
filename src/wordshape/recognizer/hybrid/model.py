"""The trained hybrid: its front end, its parts, how much each counts, and its confidence."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from wordshape.arrays import Floats, Ints
from wordshape.errors import InputError
from wordshape.frontend import Utterance
from wordshape.frontend.frontend import FrontEnd
from wordshape.recognizer.hybrid.confidence import Calibration, read_cues
from wordshape.recognizer.hybrid.parts import Evidence, Parts, Sound
from wordshape.recognizer.patterns import Patterns
from wordshape.structure import Recipe


@dataclass(frozen=True)
class Hybrid:
    front: FrontEnd
    recipe: Recipe
    parts: Parts
    patterns: Patterns | None  # for running speech; there are none without a shared space
    takes: Annotated[Ints, "words"]  # the parts' models beyond these are of sounds to turn away
    several_voices: bool
    weights: dict[str, float]  # of the parts, by name
    sharpness: float  # of the choice between words
    calibration: Calibration
    caution: float  # taken off the log odds, where training showed that strangers get in

    def __post_init__(self) -> None:
        shapes, space, patterns = self.front.shapes, self.front.space, self.patterns
        if (
            self.parts.structure.n_features != self.recipe.n_edges
            or self.n_words > len(self.parts.chains.sizes)
            or self.takes.min() < 1
            or any(shapes.get(kind) != one.states.shape[1:] for kind, one in self.parts.templates.items())
            or (patterns and (patterns.n_words, patterns.states.shape[1])) != (space and (self.n_words, space.n_dims))
        ):
            raise InputError("the parts do not fit the words and the front end")

    @property
    def n_words(self) -> int:
        return len(self.takes)

    def judge(self, utterances: list[Utterance]) -> list[tuple[Floats, Floats]]:
        """For each, every word's score and the chance that it was said, both of shape (n_words,)."""
        return [self._judge(self.parts.weigh(Sound(self.front.hear(one), self.recipe))) for one in utterances]

    def fuse(self, evidence: Evidence) -> Floats:
        """Every model's score, with the shortlist re-ranked."""
        scores = evidence.scores.copy()
        scores[evidence.shortlist] = scores[evidence.shortlist[0]] + weighted(evidence.leads, self.weights)
        return scores

    def cues(self, evidence: Evidence, word: int) -> dict[str, float]:
        return read_cues(self.parts, evidence, word, int(self.takes[word]), self.several_voices)

    def log_odds(self, evidence: Evidence, word: int) -> float:
        """That the sound is any taught word, given that `word` matched it best."""
        return self.calibration.log_odds(self.cues(evidence, word), self.n_words) - self.caution

    def _judge(self, evidence: Evidence) -> tuple[Floats, Floats]:
        scores = self.fuse(evidence)
        odds = self.log_odds(evidence, int(scores[: self.n_words].argmax()))
        shares = np.exp(abs(self.sharpness) * (scores - scores.max()))
        shares *= 1 / (1 + math.exp(min(-odds, 50))) / shares.sum()
        return scores[: self.n_words], shares[: self.n_words]


def weighted(leads: dict[str, Floats], weights: dict[str, float]) -> Floats:
    """The parts' leads, fused."""
    return sum((weights.get(name, 0.0) * lead for name, lead in leads.items()), np.zeros(1, np.float32))
