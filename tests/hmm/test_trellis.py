from itertools import pairwise, product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from wordshape.hmm.trellis import Trellis

SIZES, COSTS = np.array([3, 4]), np.array([0.2, 0, 0.1], np.float32)
SCORES = np.random.default_rng(0).normal(size=(16, 7)).astype(np.float32)


def every_path(states, stop):
    for lengths in product((1, 2, 3), repeat=len(states)):
        if (bounds := stop - sum(lengths) + np.cumsum([0, *lengths]))[0] >= 0:
            spans = zip(states, pairwise(bounds), strict=True)
            yield [SCORES[a:b, state].mean() - COSTS[b - a - 1] for state, (a, b) in spans], bounds[0]


@pytest.mark.parametrize(("word", "states"), [(0, range(3)), (1, range(3, 7))])
def test_a_match_is_the_best_of_all_paths(word, states):
    trellis = Trellis(SIZES, COSTS, now=100)
    trellis.advance(SCORES)
    for stop in range(4, 17):
        gains, first = max(every_path(states, stop), key=lambda path: sum(path[0]))
        assert_allclose(
            trellis.match(word, 100 + stop)[:5],
            (100 + first, 100 + stop, np.mean(gains), min(gains), np.mean(gains)),
            atol=1e-5,
        )


def test_chunks_carry_their_state():
    trellis = Trellis(SIZES, COSTS)
    chunks = zip(*(trellis.advance(part) for part in np.split(SCORES, [1, 2, 7, 7, 12])), strict=True)
    for parts, whole in zip(chunks, Trellis(SIZES, COSTS).advance(SCORES), strict=True):
        assert_array_equal(np.concatenate(parts), whole)
