import numpy as np

from wordshape.frontend.excerpt import MARGIN
from wordshape.training.alignment import find_states

RNG = np.random.default_rng(0)
QUIET, BEEP, *SOUNDS = RNG.normal(size=(8, 192))


def take(*parts):
    """Each sound for three steps, between margins of quiet."""
    steps = np.concatenate([[QUIET] * MARGIN, np.repeat(parts, 3, axis=0), [QUIET] * MARGIN])
    return (steps + RNG.normal(0, 0.3, steps.shape)).astype(np.float32)


def test_a_take_that_is_not_the_word_is_all_background():
    takes = [take(*SOUNDS), take(*[BEEP] * 6), take(*SOUNDS), take(*SOUNDS)]
    paths = find_states(takes, takes, 6)[1]
    assert not paths[1].any()
    assert all(paths[i][MARGIN:-MARGIN].tolist() == np.repeat(np.arange(1, 7), 3).tolist() for i in (0, 2, 3))


def test_sounds_beside_the_word_in_most_takes_get_no_states():
    others = RNG.normal(size=(3, 192))
    takes = [take(*SOUNDS), take(*SOUNDS), *(take(*[other] * 4, *SOUNDS) for other in others)]
    n_states, paths, _ = find_states(takes, takes, 10)  # as the median length would have it
    assert n_states == 6 and all(not path[: MARGIN + 12].any() and path[MARGIN + 13] == 1 for path in paths[2:])
