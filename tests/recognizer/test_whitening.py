import numpy as np
import pytest

from wordshape.training.whitening import Whitening


def cosines(whitening, means, within, frames):
    templates = whitening.templates(means, np.ones(len(means), np.float32), within)
    return templates.cosines(templates.embed(frames[None]))[0]


def test_what_varies_within_states_counts_for_little():
    means = np.array([[1, 1], [-1, -1]], np.float32)
    frame = np.array([[-3, 1]], np.float32)  # nearer to the second state, but only along the axis that varies
    assert cosines(Whitening(shrinkage=0.02), means, np.diag([9, 0.01]).astype(np.float32), frame).argmax() == 0
    assert cosines(Whitening(shrinkage=0.02), means, np.eye(2, dtype=np.float32), frame).argmax() == 1


def test_damping_discounts_the_axes_along_which_no_states_differ():
    rng = np.random.default_rng(0)
    means = np.pad(rng.normal(size=(40, 4)), ((0, 0), (0, 28))).astype(np.float32)
    means -= means.mean(axis=0)
    moved = means + np.pad(rng.normal(size=(40, 28)), ((0, 0), (4, 0))).astype(np.float32)
    within = np.eye(32, dtype=np.float32)
    plain, damped = (cosines(Whitening(damping=value), means, within, moved).diagonal().mean() for value in (0, 1))
    assert damped > plain + 0.25


def test_the_encoders_states_are_kept_on_a_few_axes():
    means, whitening = np.random.default_rng(0).normal(size=(30, 768)).astype(np.float32), Whitening(from_talk=True)
    within = np.eye(whitening.reduced(means).shape[1], dtype=np.float32)
    assert whitening.templates(means, np.ones(30, np.float32), within).states.shape == (30, 1, whitening.n_axes)
    assert cosines(whitening, means, within, means).diagonal() == pytest.approx(1, abs=1e-3)
