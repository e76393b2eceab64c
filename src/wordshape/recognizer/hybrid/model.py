"""The trained hybrid: its parts, how much each counts, and its confidence."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from wordshape.arrays import Floats, Ints
from wordshape.errors import InputError
from wordshape.frontend import Utterance
from wordshape.frontend.encoder import Encoder
from wordshape.frontend.excerpt import Excerpt
from wordshape.recognizer.hybrid.confidence import CUES, default_calibration, log_odds, read_cues
from wordshape.recognizer.hybrid.parts import NAMES, Evidence, Parts
from wordshape.recognizer.hybrid.sounds import Sound
from wordshape.structure import Recipe


@dataclass(frozen=True)
class Hybrid:
    recipe: Recipe
    parts: Parts
    takes: Annotated[Ints, "words"]  # the parts' models beyond these are of sounds to turn away
    several_voices: bool
    weights: Annotated[Floats, "4"]  # of the parts, with the proposing one at 1
    sharpness: float  # of the choice between words
    calibration: Annotated[Floats, "2 cues"]
    caution: float  # taken off the log odds, where training showed that strangers get in

    def __post_init__(self) -> None:
        if (
            self.parts.structure.n_features != self.recipe.n_edges
            or self.n_words > len(self.parts.chains.sizes)
            or self.calibration.shape[1] != len(CUES)
            or self.takes.min() < 1
        ):
            raise InputError("the parts do not fit the words")

    @classmethod
    def with_defaults(cls, recipe: Recipe, parts: Parts, takes: Ints, several_voices: bool) -> "Hybrid":
        with_encoder = parts.encoder is not None
        weights, sharpness = ([1, 0.15, 1, 0.001], 55.0) if with_encoder else ([0, 1, 1, 0.003], 55.0)
        calibration = default_calibration(with_encoder=with_encoder)
        return cls(recipe, parts, takes, several_voices, np.array(weights, np.float32), sharpness, calibration, 0.0)

    @property
    def n_words(self) -> int:
        return len(self.takes)

    @property
    def named_weights(self) -> dict[str, float]:
        return {name: round(float(weight), 4) for name, weight in zip(NAMES, self.weights, strict=True)}

    def judge(self, utterance: Utterance, encoder: Encoder | None) -> tuple[Floats, Floats]:
        """Each word's score and the chance that it was said, both of shape (n_words,)."""
        evidence = self.parts.weigh(Sound(Excerpt.of(utterance.tightened()), encoder, self.recipe))
        scores = self.fuse(evidence)
        odds = self.log_odds(evidence, int(scores[: self.n_words].argmax()))
        shares = np.exp(abs(self.sharpness) * (scores - scores.max()))
        shares *= 1 / (1 + math.exp(min(-odds, 50))) / shares.sum()
        return scores[: self.n_words], shares[: self.n_words]

    def fuse(self, evidence: Evidence) -> Floats:
        """Every model's score, with the shortlist re-ranked."""
        scores = evidence.scores.copy()
        scores[evidence.shortlist] = scores[evidence.shortlist[0]] + evidence.parts @ self.weights
        return scores

    def cues(self, evidence: Evidence, word: int) -> Floats:
        return read_cues(self.parts, evidence, word, int(self.takes[word]), self.several_voices)

    def log_odds(self, evidence: Evidence, word: int) -> float:
        """That the sound is any taught word, given that `word` matched it best."""
        return log_odds(self.calibration, self.cues(evidence, word), self.n_words) - self.caution
