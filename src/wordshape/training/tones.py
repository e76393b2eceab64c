"""Finding the words that only their tone tells apart."""

import numpy as np

from wordshape.arrays import Floats
from wordshape.recognizer.hybrid.tones import Tones
from wordshape.training.likeness import Likeness

_LEAST_GAP = 0.15  # the mean squared gap between two shapes that one intonation gives
_SURE = 3.0  # times the gap that the takes' own scatter gives by chance
# Factors on how far apart twins' sounds may be.
_SEVERAL_TAKES = 0.6  # their means are steadier
_TONAL = 1.6  # in a vocabulary where most words have a twin


def fit_tones(shapes: list[Floats], nearest: list[list[Likeness]], likeness: float) -> Tones | None:
    """From the pitch shapes of each model's takes, and the words nearest to each word. None if no tone counts.

    Twins have other shapes, and states with a mean cosine over `likeness`. Any two words may have other shapes by the
    teacher's mood alone.
    """
    means, counts = np.stack([own.mean(axis=0) for own in shapes]), np.array([len(own) for own in shapes])
    scatter = sum(len(own) * own.var(axis=0).mean() for own in shapes) / max((counts - 1).sum(), 1)
    pairs = []
    for word, own in enumerate(nearest):
        for place, (other, mean, _) in enumerate(own):
            gap, chance = np.square(means[other] - means[word]).mean(), scatter * (1 / counts[[word, other]]).sum()
            reach = (1 - likeness) * (_SEVERAL_TAKES if counts[[word, other]].min() > 1 else 1)
            pairs += [(word, place, other, (1 - mean) / reach)] if gap > _LEAST_GAP + _SURE * chance else []
    n_twinned = len({word for word, _, _, apart in pairs if apart < 1})
    if not n_twinned:
        return None
    twins = np.repeat(np.arange(len(shapes))[:, None], max(map(len, nearest)), axis=1)
    for word, place, other, apart in pairs:
        if apart < (_TONAL if 2 * n_twinned > len(nearest) else 1):
            twins[word, place] = other
    return Tones(means, twins)
