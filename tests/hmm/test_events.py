from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import make_interp_spline
from scipy.ndimage import correlate1d
from scipy.stats import norm

from wordshape.hmm import fit_events


def slow_events(frames, n_events, scale, tied=False):
    """Viterbi training by trying every division. Gives the events' starts, means and variances."""
    times, length = np.arange(len(frames)), max(len(frames), 3 * n_events)
    change = correlate1d(frames / scale, [-1, 0, -2, -1, 1, 2, 0, 1], axis=0, mode="nearest", origin=-1)[:-1]
    travelled = np.r_[0, np.cumsum(np.linalg.norm(change, axis=1))]
    places = np.interp(np.linspace(0, 2, length), travelled / travelled[-1] + times / times[-1], times)
    frames, steps = make_interp_spline(times, frames, k=1)(places), np.arange(length)
    paths = np.array([np.searchsorted(cuts, steps, "right") for cuts in combinations(steps[1:], n_events - 1)])

    def estimate(path):
        parts = [frames[path == event] for event in range(n_events)]
        variances = np.array([(len(p) * p.var(axis=0) + 5 * 0.35 * scale**2) / (len(p) + 5) for p in parts])
        return np.array([p.mean(axis=0) for p in parts]), variances.mean(axis=1, keepdims=True) if tied else variances

    path = steps * n_events // length
    for _ in range(3):
        means, variances = estimate(path)
        scores = norm(means, np.sqrt(variances)).logpdf(frames[:, None]).sum(axis=2)
        scores += norm(np.arange(n_events) + 0.5).logpdf((steps[:, None] + 0.5) * n_events / length)
        path = paths[scores[steps, paths].sum(axis=1).argmax()]
    return places[np.searchsorted(path, range(n_events))], *estimate(path)


@pytest.mark.parametrize("shape", [(7, 3), (22, 1), (25, 4), (20, 900)])
@pytest.mark.parametrize("leaning", [False, True])
def test_events_are_those_of_exhaustive_viterbi_training(shape, leaning):
    rng = np.random.default_rng(shape)
    frames, typical = rng.normal(size=shape).cumsum(axis=0), rng.uniform(1, 30, shape[1])
    scale = np.sqrt(0.4 * frames.var(axis=0) + 0.6 * typical) if leaning else frames.std(axis=0)
    events = fit_events(frames, 4, typical=typical if leaning else None)
    for ours, expected in zip(
        (events.starts, events.means, events.variances), slow_events(frames, 4, scale), strict=True
    ):
        assert_allclose(ours, expected, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_full_events_are_aligned_on_whitened_frames_with_one_variance_each(seed):
    frames = np.random.default_rng(seed).normal(size=(25, 4)).cumsum(axis=0)
    white = 5 * np.linalg.svd(frames - frames.mean(axis=0), full_matrices=False).U
    assert_allclose(fit_events(frames, 4, full=True).starts, slow_events(white, 4, 1, tied=True)[0], atol=1e-3)
