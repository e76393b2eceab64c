"""How long a listener must wait, so as not to cut a halting word in two."""

from collections.abc import Iterable

import numpy as np

from wordshape.audio import RATE
from wordshape.frontend import HOP, Utterance
from wordshape.names import PAUSE_S

_USUAL = 0.75  # the quantile of a word's takes that counts, so that one cough does not slow every answer
_LEEWAY = 1.3  # the next take may halt for longer than these did
_LONGEST_S = 1.5


def fitting_pause_s(words: Iterable[list[float]]) -> float:
    """The default pause, unless some word's takes have longer gaps. Each word has its takes' `longest_gap_s`."""
    longest = max((float(np.quantile(gaps, _USUAL, method="nearest")) for gaps in words), default=0)
    return round(min(max(_LEEWAY * longest, PAUSE_S), _LONGEST_S), 2)


def longest_gap_s(utterance: Utterance) -> float:
    if utterance.loud is None:
        return 0.0
    loud = np.flatnonzero(utterance.loud[utterance.first : utterance.stop])
    return float(np.diff(loud).max(initial=0)) * HOP / RATE
