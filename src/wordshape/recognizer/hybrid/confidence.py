"""The chance that a sound is the word that matched it best, and not another word, several, half of one, or a noise."""

import math
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from wordshape.arrays import Floats
from wordshape.errors import InputError

_MOST_WORDS = 50


@dataclass(frozen=True)
class Calibration:
    """A logistic model against each kind of sound that is not the word. The first kind is other words."""

    cues: tuple[str, ...]
    slopes: Annotated[Floats, "kinds cues"]
    # The models are fitted on as many strangers as taught words. In use, the more words were taught, the likelier it
    # is that a sound is one of them.
    prior_power: float

    def __post_init__(self) -> None:
        if len(self.cues) != self.slopes.shape[1]:
            raise InputError("the confidence's slopes do not fit its cues")

    def log_odds(self, cues: dict[str, float], n_words: int) -> float:
        """Of the match being a taught word."""
        odds = self.slopes @ np.array([cues.get(name, 0.0) for name in self.cues])
        odds[0] += self.prior_power * math.log(min(n_words, _MOST_WORDS))
        return -float(np.logaddexp.reduce(-odds))

    def shifted(self, changes: dict[str, float]) -> Calibration:
        """With so much added to some slopes of the model against other words."""
        cues = tuple(dict.fromkeys([*self.cues, *changes]))
        slopes = np.pad(self.slopes, ((0, 0), (0, len(cues) - len(self.cues))))
        slopes[0] += [changes.get(name, 0.0) for name in cues]
        return replace(self, cues=cues, slopes=slopes)
