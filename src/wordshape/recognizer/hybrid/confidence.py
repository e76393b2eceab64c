"""The chance that a sound is the word that matched it best, and not some other word or a noise."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from wordshape.arrays import Floats
from wordshape.errors import InputError
from wordshape.frontend.excerpt import MARGIN
from wordshape.recognizer.hybrid import _kernels
from wordshape.recognizer.hybrid.parts import Evidence, Parts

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


def read_cues(parts: Parts, evidence: Evidence, model: int, n_takes: int, several_voices: bool) -> dict[str, float]:
    path, states, view = parts.path(evidence, model)[0], parts.chains.states_of(model), evidence.views[model]
    advantage, worst, cover, worst_cover, drift = _kernels.measure_match(
        evidence.cosines[view],
        np.ascontiguousarray(evidence.points[view]),
        parts.proposer.rows(states),
        path,
        states.start,
        states.stop,
    )
    scores = evidence.scores.tolist()
    score = scores.pop(model)
    field = [max(other, -0.1) for other in sorted(scores, reverse=True)[:3]] or [0.0]
    size = states.stop - states.start - 2
    return {
        "constant": 1,
        "score": score,
        "rival": field[0],  # the next model's score
        "field": sum(field) / len(field),  # the mean of the next three
        "advantage": advantage,  # over the best state of any other word, step by step
        "worst": worst,  # the poorest 160 ms, which gives away a word that only begins or ends the same
        "cover": cover,  # how well each state found a step to match
        "worst cover": worst_cover,
        "drift": drift,  # the steady part of the mismatch, which a new voice or microphone brings
        "drift with several voices": drift * several_voices,
        "length": math.log(min(size, 40)),
        "tempo": abs(math.log(max(len(path) - 2 * MARGIN, 1) / size / parts.search.steps_per_state)),
        "several voices": several_voices,
        "few takes": n_takes**-0.5,
        "few words": (len(scores) + 1) ** -0.5,
        "one word": not scores,
    }
