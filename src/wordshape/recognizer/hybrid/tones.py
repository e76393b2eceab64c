"""Pitch, as a choice between words that differ in nothing else. It never decides between any others."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from wordshape.arrays import Floats, Ints
from wordshape.errors import InputError
from wordshape.frontend.pitch import N_POINTS


@dataclass(frozen=True)
class Tones:
    shapes: Annotated[Floats, "models points"]
    twins: Annotated[Ints, "models twins"]  # the words that have each one's sounds and another tone; or else itself

    def __post_init__(self) -> None:
        if self.shapes.shape[1] != N_POINTS or not 0 <= self.twins.min() <= self.twins.max() < len(self.shapes):
            raise InputError("the tones do not fit the words")

    def scores(self, shape: Floats, models: Ints) -> Floats:
        """Minus how much further each model's shape is than the closest among its twins."""
        distances = np.square(self.shapes[np.column_stack([models, self.twins[models]])] - shape).mean(axis=2)
        scores: Floats = distances.min(axis=1) - distances[:, 0]
        return scores
