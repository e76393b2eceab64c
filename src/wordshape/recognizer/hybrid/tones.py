"""Pitch, as a choice between words that differ in nothing else, or between all words where most have such a twin."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from wordshape.arrays import Floats, Ints
from wordshape.errors import InputError
from wordshape.frontend.pitch import WIDTH


@dataclass(frozen=True)
class Tones:
    shapes: Annotated[Floats, "models points"]
    twins: Annotated[Ints, "models twins"]  # the words that have each one's sounds and another tone; or else itself
    everywhere: float  # its weight when words are proposed; 0 unless the vocabulary is tonal

    def __post_init__(self) -> None:
        if self.shapes.shape[1] != WIDTH or not 0 <= self.twins.min() <= self.twins.max() < len(self.shapes):
            raise InputError("the tones do not fit the words")

    def pooled(self, scores: Floats) -> Floats:
        """Twins have the same sounds, so each model's score goes half way to the best of its twins'."""
        pooled: Floats = (scores + np.maximum(scores, scores[self.twins].max(axis=1))) / 2
        return pooled

    def scores(self, shape: Floats, models: Ints) -> Floats:
        """Minus how much further each model's shape is than the closest: of all, or else among its twins."""
        distances = np.square(self.shapes - shape).sum(axis=1)
        closest = distances.min() if self.everywhere else distances[self.twins[models]].min(axis=1)
        scores: Floats = np.minimum(closest - distances[models], 0)
        return scores
