"""How long a listener must wait, so as not to cut a halting word in two."""

from collections import defaultdict

import numpy as np

from wordshape.audio import RATE
from wordshape.corpus import Clip, Corpus
from wordshape.frontend import HOP, find_utterance
from wordshape.names import PAUSE_S
from wordshape.parallel import spread

_MOST_TAKES = 8  # of each word
_USUAL = 0.75  # the quantile of a word's takes that counts, so that one cough does not slow every answer
_LEEWAY = 1.3  # the next take may halt for longer than these did
_LONGEST_S = 1.5


def fitting_pause_s(takes: Corpus) -> float:
    """The default pause, unless the takes of some word have longer ones within them."""
    words = defaultdict(list)
    for clip in takes:
        if not clip.typed:
            words[clip.word].append(clip)
    chosen = [clips[:: -(-len(clips) // _MOST_TAKES)] for clips in words.values()]
    longest = max(spread(_usual_gap_s, chosen, local=True), default=0)
    return round(min(max(_LEEWAY * longest, PAUSE_S), _LONGEST_S), 2)


def _usual_gap_s(clips: list[Clip]) -> float:
    return float(np.quantile([_longest_gap_s(clip) for clip in clips], _USUAL, method="nearest"))


def _longest_gap_s(clip: Clip) -> float:
    utterance = find_utterance(clip.load())
    if utterance is None or utterance.loud is None:
        return 0.0
    loud = np.flatnonzero(utterance.loud[utterance.first : utterance.stop])
    return float(np.diff(loud).max(initial=0)) * HOP / RATE
