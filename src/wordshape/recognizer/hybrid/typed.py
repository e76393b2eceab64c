"""Allowances for the words that were taught only by synthetic voices."""

from dataclasses import dataclass

import numpy as np

from wordshape.arrays import Floats
from wordshape.recognizer.hybrid.confidence import Calibration


@dataclass(frozen=True)
class Typed:
    """A real voice matches such a word less well than a recorded one, whether or not it said that word."""

    words: tuple[int, ...]
    head_start: float  # in mean cosine, over the recorded words
    calibration: Calibration

    def head_starts(self, n_models: int) -> Floats:
        starts = np.zeros(n_models, np.float32)
        starts[list(self.words)] = self.head_start
        return starts
