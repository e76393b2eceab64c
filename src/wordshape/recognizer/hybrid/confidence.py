"""The chance that a sound is the word that matched it best, and not some other word or a noise.

Two logistic models read the same cues of the match: one tells it from other words, and one from noises. Their
coefficients, in `calibration.json`, come from `benchmarks/fit_confidence.py` and serve every vocabulary.
"""

import json
import math
from importlib.resources import files

import numpy as np

from wordshape.arrays import Floats
from wordshape.frontend.excerpt import MARGIN
from wordshape.recognizer.hybrid import _kernels
from wordshape.recognizer.hybrid.parts import Evidence, Parts

CUES = (
    "constant",
    "score",
    "rival",  # the next model's score
    "field",  # the mean of the next three
    "advantage",  # over the best state of any other word, step by step
    "worst",  # the poorest 160 ms, which gives away a word that only begins or ends the same
    "cover",  # how well each state found a step to match
    "worst cover",
    "drift",  # the steady part of the mismatch, which a new voice or microphone brings
    "drift with several voices",
    "length",
    "tempo",
    "several voices",
    "few takes",
    "few words",
    "one word",
)

# The models are fitted on as many strangers as taught words. In use, the more words were taught, the likelier it is
# that a sound is one of them.
_PRIOR_POWER = 0.35


def default_calibration(*, with_encoder: bool) -> Floats:
    """Shape (2, n_cues): against other words, then against noises."""
    table = json.loads(files(__package__).joinpath("calibration.json").read_bytes())[
        "whisper" if with_encoder else "mfcc"
    ]
    return np.array([table[cue] for cue in CUES], np.float32).T.copy()


def read_cues(parts: Parts, evidence: Evidence, model: int, n_takes: int, several_voices: bool) -> Floats:
    """Shape (n_cues,), in the order of `CUES`."""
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
    tempo = abs(math.log(max(len(path) - 2 * MARGIN, 1) / size / steps_per_state(parts.encoder is not None)))
    match = [
        1,
        score,
        field[0],
        sum(field) / len(field),
        advantage,
        worst,
        cover,
        worst_cover,
        drift,
        drift * several_voices,
    ]
    setting = [math.log(min(size, 40)), tempo, several_voices, n_takes**-0.5, (len(scores) + 1) ** -0.5, not scores]
    return np.array(match + setting, np.float32)


def steps_per_state(with_encoder: bool) -> float:
    """The encoder's frames already hear their neighbours, so its states can be longer."""
    return 2.2 if with_encoder else 1.3


def log_odds(calibration: Floats, cues: Floats, n_words: int) -> float:
    """Of the match being a taught word."""
    word, noise = (calibration @ cues).tolist()
    return -float(np.logaddexp(-word - _PRIOR_POWER * math.log(min(n_words, 50)), -noise))
