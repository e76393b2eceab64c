"""k-means by cosine."""

import numpy as np

from wordshape.arrays import Floats, unit
from wordshape.classify.rows import sum_by_label

_BLOCK = 2048


def cosine_centres(points: Floats, centres: Floats, rounds: int) -> Floats:
    """`centres` after so many rounds; shape (n_centres, n_dims). One that no point is nearest to stays where it is."""
    blocks = np.split(points, range(_BLOCK, len(points), _BLOCK))
    for _ in range(rounds):
        nearest = np.concatenate([(block @ centres.T).argmax(axis=1) for block in blocks])
        centres = unit(sum_by_label(points, nearest, len(centres)) + np.float32(1e-3) * centres)
    return centres
