"""The hybrid's tuned numbers, for each front end. Those that recognising needs are stored in the model.

The fitted ones are in `calibration.json`, from `benchmarks/fit_confidence.py` and `benchmarks/fit_spotting.py`.
"""

import json
from dataclasses import dataclass, field
from importlib.resources import files

import numpy as np

from wordshape.names import Frontend
from wordshape.recognizer.hybrid.confidence import Calibration
from wordshape.recognizer.hybrid.parts import Search
from wordshape.recognizer.patterns import Spotting
from wordshape.training.augment import Variety


@dataclass(frozen=True)
class Whitening:
    """How the states of one kind of frames are fitted."""

    shares: tuple[float, ...] = (1.0,)  # of each group of a frame
    shrinkage: float = 0.5
    softness: float = 0.0


@dataclass(frozen=True)
class Tuning:
    search: Search
    whitenings: dict[str, Whitening]  # the kinds of frames that get word models
    weights: dict[str, float]  # of the parts
    leeway: dict[str, float]  # how far a weight may stray from that on little evidence
    n_copies: int  # of each take, at most
    alike: float  # the mean cosine between two words' states
    calibration: Calibration
    bars: dict[str, float]  # the slope of a word's bar on each of its traits
    spotting: Spotting = field(default_factory=Spotting)
    variety: Variety = field(default_factory=Variety)
    sharpness: float = 55.0
    let_in: float = 0.025  # the share of held-out strangers that the caution allows


def _fitted(name: Frontend) -> tuple[Calibration, dict[str, float]]:
    table = json.loads(files(__package__).joinpath("calibration.json").read_bytes())[name]
    slopes = np.array(list(table["confidence"].values()), np.float32).T.copy()
    return Calibration(tuple(table["confidence"]), slopes, prior_power=0.35), table["bars"]


TUNINGS = {
    Frontend.WHISPER: Tuning(
        Search("encoder", steps_per_state=2.2, beam=0.1),  # its frames already hear their neighbours
        {"encoder": Whitening(shares=(1 / 3, 2 / 3)), "mfcc": Whitening(softness=1.0)},
        {"encoder": 1.0, "mfcc": 0.15, "contrast": 1.0, "structure": 0.001},
        {"mfcc": 0.15, "structure": 0.003},
        4,
        0.62,
        *_fitted(Frontend.WHISPER),
    ),
    Frontend.MFCC: Tuning(
        Search("mfcc", steps_per_state=1.3, beam=0.06),
        {"mfcc": Whitening(softness=1.0)},
        {"mfcc": 1.0, "contrast": 1.0, "structure": 0.003},
        {"structure": 0.003},
        12,
        0.85,
        *_fitted(Frontend.MFCC),
    ),
}
