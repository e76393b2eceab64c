from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import norm

from wordshape.classify import Gaussians
from wordshape.hmm import Chains, events, fit_events
from wordshape.hmm.chains import interpolate
from wordshape.hmm.fitting import fit_words
from wordshape.hmm.templates import word_chain


def every_path(chain, scores):
    for start, steps in product(range(scores.shape[1]), product(range(3), repeat=len(scores) - 1)):
        path = start + np.cumsum([0, *steps])
        if path[-1] < scores.shape[1]:
            moves = chain.moves[list(steps), path[1:]].sum(dtype=float)
            yield (
                chain.entry[start] + moves + scores[np.arange(len(path)), path].sum() + chain.leave[path[-1]],
                tuple(path),
            )


@given(st.integers(0, 10**6), st.integers(4, 6))
def test_viterbi_matches_brute_force(seed, n_frames):
    rng = np.random.default_rng(seed)
    chains = [Chains.strict(rng.uniform(0.1, 0.9, 3)), word_chain(4), Chains.strict(rng.uniform(0.1, 0.9, 4))]
    scores = [rng.normal(size=(n_frames, len(chain.entry))).astype(np.float32) for chain in chains]
    best = [max(every_path(*pair)) for pair in zip(chains, scores, strict=True)]
    assert_allclose(Chains.join(chains).totals(np.hstack(scores)), [total for total, _ in best], atol=1e-4)
    assert [tuple(chain.align(part)) for chain, part in zip(chains, scores, strict=True)] == [path for _, path in best]


@pytest.mark.parametrize("leaning", [False, True])
def test_events_are_the_map_estimates_of_their_frames(monkeypatch, leaning):
    monkeypatch.setattr(events, "_BY_CHANGE", 0.0)  # so that the frames are used as they are
    rng = np.random.default_rng(0)
    frames = np.repeat(4 * rng.normal(size=(3, 2)), [12, 20, 16], axis=0) + 0.1 * rng.normal(size=(48, 2))
    fitted = fit_events(frames, 3, full=True, typical=frames.var(axis=0) if leaning else None)
    assert_allclose(fitted.starts, [0, 12, 32], atol=1e-6)
    spread = np.diag(frames.var(axis=0)) if leaning else np.cov(frames.T, bias=True)
    prior = events._PRIOR_FRAMES * events._PRIOR_SHARE * spread
    for index, part in enumerate(np.split(frames, [12, 32])):
        covariance = (len(part) * np.cov(part.T, bias=True) + prior) / (len(part) + events._PRIOR_FRAMES)
        assert_allclose(fitted.means[index], part.mean(axis=0), atol=1e-4)
        assert_allclose(fitted.variances[index], covariance.diagonal(), rtol=1e-3)
        assert_allclose(fitted.covariances[index], covariance, rtol=1e-3, atol=1e-5)


def test_interpolation_matches_numpy():
    frames, places = np.random.default_rng(0).normal(size=(5, 1)), np.linspace(-1, 6, 23)
    assert_allclose(interpolate(frames, places)[:, 0], np.interp(places, range(5), frames[:, 0]), atol=1e-6)


def test_state_scores_are_log_densities():
    rng = np.random.default_rng(0)
    means, deviations, rows = rng.normal(size=(4, 3)), rng.uniform(0.5, 2, (4, 3)), rng.normal(size=(6, 3))
    assert_allclose(
        Gaussians.of(means, deviations**2).scores(rows), norm(means, deviations).logpdf(rows[:, None]).sum(axis=2)
    )


@pytest.mark.parametrize("length", [2, 40])
def test_word_models_tell_the_order_of_the_same_sounds(length):
    rising = np.linspace(-1, 1, 30)[:, None] + np.random.default_rng(0).normal(0, 0.05, (30, 2))
    models = fit_words([rising, rising[::-1]], np.array([0, 1]))
    test = np.linspace([1, 1], [-1, -1], length)
    assert (models.scores(test).argmax(), models.scores(test[::-1]).argmax()) == (1, 0)
