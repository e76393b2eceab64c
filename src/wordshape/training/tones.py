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


def fit_tones(shapes: list[Floats], nearest: list[list[Likeness]], likeness: float) -> Tones | None:
    """From the pitch shapes of each model's takes, and the words nearest to each word. None if no tone counts.

    Twins have other shapes, and states with a mean cosine over `likeness`. Any two words may have other shapes by the
    teacher's mood alone.
    """
    means, counts = np.stack([own.mean(axis=0) for own in shapes]), np.array([len(own) for own in shapes])
    scatter = sum(len(own) * own.var(axis=0).sum() for own in shapes) / max((counts - 1).sum(), 1)
    twins = np.repeat(np.arange(len(shapes))[:, None], max(map(len, nearest)), axis=1)
    for word, own in enumerate(nearest):
        for place, (other, mean, _) in enumerate(own):
            gap, chance = np.square(means[other] - means[word]).sum(), scatter * (1 / counts[[word, other]]).sum()
            reach = (1 - likeness) * (_SEVERAL_TAKES if counts[[word, other]].min() > 1 else 1)
            if gap > _LEAST_GAP + _SURE * chance and 1 - mean < reach:
                twins[word, place] = other
    n_twinned = np.count_nonzero((twins != np.arange(len(twins))[:, None]).any(axis=1))
    tonal = n_twinned >= max(len(nearest) / 2, _LEAST_TONAL)
    return Tones(means, twins, _TONAL_WEIGHT * tonal) if n_twinned else None
