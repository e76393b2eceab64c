"""Finding the words that only their tone tells apart."""

import numpy as np

from wordshape.arrays import Floats
from wordshape.recognizer.hybrid.tones import Tones
from wordshape.training.likeness import Likeness

_LEAST_GAP = 0.2  # the squared gap between two shapes that one intonation gives
_SURE = 3.0  # times the gap that the takes' own scatter gives by chance
_SEVERAL_TAKES = 0.6  # a factor on how far apart twins' sounds may be, since their means are steadier
_LEAST_TONAL = 12  # words with a twin, for a vocabulary in which most have one to be taken for tonal
_TONAL_WEIGHT = 0.2


def near_twins(nearest: list[list[Likeness]], n_takes: list[int], likeness: float) -> dict[int, list[int]]:
    """For the words that have any, the others whose states have a mean cosine with theirs over `likeness`.

    Only these can be twins, since any two words may have other shapes by the teacher's mood alone.
    """

    def reach(word: int, other: int) -> float:
        return (1 - likeness) * (_SEVERAL_TAKES if min(n_takes[word], n_takes[other]) > 1 else 1)

    close = ([one.other for one in own if 1 - one.mean < reach(word, one.other)] for word, own in enumerate(nearest))
    return {word: others for word, others in enumerate(close) if others}


def fit_tones(shapes: list[Floats], near: dict[int, list[int]], n_words: int) -> Tones | None:
    """From the pitch shapes of each model's takes. Near twins with other shapes are twins. None if there are none."""
    means, counts = np.stack([own.mean(axis=0) for own in shapes]), np.array([len(own) for own in shapes])
    scatter = sum(len(own) * own.var(axis=0).sum() for own in shapes) / max((counts - 1).sum(), 1)
    twins = np.repeat(np.arange(len(shapes))[:, None], max(map(len, near.values())), axis=1)
    for word, others in near.items():
        gaps, chance = np.square(means[others] - means[word]).sum(axis=1), 1 / counts[word] + 1 / counts[others]
        twins[word, : len(others)] = np.where(gaps > _LEAST_GAP + _SURE * scatter * chance, others, word)
    n_twinned = np.count_nonzero((twins != np.arange(len(twins))[:, None]).any(axis=1))
    tonal = n_twinned >= max(n_words / 2, _LEAST_TONAL)
    return Tones(means, twins, _TONAL_WEIGHT if tonal else 0.0) if n_twinned else None
