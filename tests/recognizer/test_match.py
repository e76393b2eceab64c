import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from wordshape.recognizer.hybrid import _kernels


def worst_mean(values, length):
    length = min(length, len(values))
    return np.convolve(values, np.ones(length) / length, "valid").min()


@given(st.integers(0, 10**6), st.integers(3, 30), st.integers(0, 40))
def test_the_measures_of_a_match_follow_their_definitions(seed, n_steps, start):
    rng, stop = np.random.default_rng(seed), start + 8
    cosines, points, rows = (
        rng.uniform(-1, 1, shape).astype(np.float32) for shape in ((n_steps, 60), (n_steps, 5), (8, 5))
    )
    path = np.sort(np.r_[start + 3, rng.integers(start, stop, n_steps - 1)])
    word = np.arange(start + 1, stop - 1)  # without the background at each end
    inside = np.isin(path, word)
    along, cover, states = cosines[inside, path[inside]], cosines[:, word].max(axis=0), rows[path[inside] - start]
    rivals = np.delete(cosines, word, axis=1)[inside].max(axis=1)
    residuals = points[inside] - (along / (states**2).sum(axis=1))[:, None] * states
    drift = np.linalg.norm((residuals / np.linalg.norm(points[inside], axis=1, keepdims=True)).mean(axis=0))
    expected = (along - rivals).mean(), worst_mean(along, 8), cover.mean(), worst_mean(cover, 3), drift
    assert_allclose(_kernels.measure_match(cosines, points, rows, path, start, stop), expected, atol=1e-5)
