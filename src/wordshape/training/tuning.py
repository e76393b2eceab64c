"""The hybrid's tuned numbers, for each front end. Those that recognising needs are stored in the model.

The fitted ones are in `calibration.json`, from the scripts `benchmarks/fit_*.py`.
"""

import json
import math
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

import numpy as np

from wordshape.names import Frontend
from wordshape.recognizer.hybrid.confidence import Calibration
from wordshape.recognizer.hybrid.parts import Search
from wordshape.recognizer.hybrid.typed import Typed
from wordshape.recognizer.patterns import Spotting
from wordshape.training.augment import Variety
from wordshape.training.whitening import Whitening

# The odds that a sound is a taught word are even for a vocabulary of this size, and grow as this power of it.
_EVEN_WORDS, _PRIOR_POWER = 1.8, 0.6
_HEAD_START = 0.08  # of typed words


@dataclass(frozen=True)
class Caution:
    """Among many words, most other words find one that is close. Confidence to spare is spent on keeping them out."""

    lost: float  # the share of the taught words that it may cost
    most: float  # in log odds
    in_noise: float  # the share of it that is given back in loud noise
    words: tuple[int, int] = (8, 20)  # the sizes of vocabulary at which it begins, and is given in full


@dataclass(frozen=True)
class Tuning:
    search: Search
    whitenings: dict[str, Whitening]  # the kinds of frames that get word models
    weights: dict[str, float]  # of the parts
    leeway: dict[str, float]  # how far a weight may stray from that on little evidence
    n_copies: int  # of each take, at most
    # Cosines between two words' states: at their poorest stretch, for them to be called alike; and on average, for
    # them to differ only in tone.
    alike: float
    twins: float
    caution: Caution
    sharpness: tuple[float, float]  # of the choice between words: when one voice taught them, and when several did
    calibration: Calibration
    bars: dict[str, float]  # the slope of a word's bar on each of its traits
    typed: Typed
    typed_bar: float  # what is added to the bar of a typed word
    spotting: Spotting = field(default_factory=Spotting)
    variety: Variety = field(default_factory=Variety)
    own_share: float = 0.55  # of a take, beside all its copies
    n_trials: int = 1600  # about the most recordings that cross-validation tests


def _fitted(name: Frontend) -> dict[str, Any]:
    table = json.loads(files(__package__).joinpath("calibration.json").read_bytes())[name]
    return {
        "calibration": _calibration(table["confidence"]),
        "bars": table["bars"],
        "typed": Typed((), _HEAD_START, _calibration(table["typed confidence"])),
        "typed_bar": table["typed bar"],
    }


def _calibration(slopes: dict[str, list[float]]) -> Calibration:
    calibration = Calibration(tuple(slopes), np.array(list(slopes.values()), np.float32).T.copy(), _PRIOR_POWER)
    return calibration.shifted({"constant": -_PRIOR_POWER * math.log(_EVEN_WORDS)})


_CEPSTRAL, _SKETCHED = Whitening(softness=1.0), Whitening(shrinkage=0.2, n_axes=192)

TUNINGS = {
    Frontend.WHISPER: Tuning(
        search=Search("encoder", steps_per_state=2.2, beam=0.1, rough_axes=64),
        whitenings={
            "encoder": Whitening(shrinkage=0.4, n_axes=192, damping=0.5, from_talk=True),
            "shared": Whitening(),
            "mfcc": _CEPSTRAL,
        },
        weights={
            "encoder": 0.45,
            "cover": 0.25,
            "shared": 0.3,
            "mfcc": 0.15,
            "contrast": 1,
            "structure": 0.001,
            "pitch": 0.2,
        },
        leeway={"mfcc": 0.15, "structure": 0.003, "pitch": 0.2},
        n_copies=4,
        alike=0.9,
        twins=0.8,
        caution=Caution(lost=0.15, most=1.7, in_noise=0.45),
        sharpness=(60.0, 90.0),
        **_fitted(Frontend.WHISPER),
    ),
    Frontend.MFCC: Tuning(
        search=Search("sketch", steps_per_state=1.6, beam=0.25, n_best=12),
        whitenings={"sketch": _SKETCHED, "mfcc": _CEPSTRAL},
        weights={"sketch": 0.25, "cover": 0.2, "mfcc": 0.7, "contrast": 0.5, "structure": 0.002, "pitch": 0.2},
        leeway={"mfcc": 0.3, "structure": 0.003, "pitch": 0.2},
        n_copies=8,
        alike=0.93,
        twins=0.88,
        caution=Caution(lost=0.6, most=2.7, in_noise=0.3),
        sharpness=(75.0, 75.0),
        **_fitted(Frontend.MFCC),
    ),
}
