import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.integrate import quad
from scipy.spatial.distance import pdist, squareform
from scipy.stats import multivariate_normal, norm, ortho_group

from wordshape.hmm import Events
from wordshape.jit import log32
from wordshape.structure import Recipe, bhattacharyya_edges, distance_matrices, stream_edges, structure_distance
from wordshape.structure.layout import overlay

generators = st.integers(0, 10**6).map(np.random.default_rng)


def random_events(rng, n_events=5, n_dims=4):
    roots = rng.normal(size=(n_events, n_dims, n_dims))
    covariances = roots @ roots.mT + 0.5 * np.eye(n_dims)
    return Events(rng.normal(size=(n_events, n_dims)), covariances.diagonal(axis1=1, axis2=2), None, covariances)


def test_the_closed_form_matches_the_integral():
    means, deviations = np.array([0, 1.5, -2]), np.array([1, 2, 0.3])
    pdfs = [norm(*pair).pdf for pair in zip(means, deviations, strict=True)]
    overlaps = [
        quad(lambda x, p=p, q=q: np.sqrt(p(x) * q(x)), -12, 12)[0] for i, p in enumerate(pdfs) for q in pdfs[i + 1 :]
    ]
    assert_allclose(
        bhattacharyya_edges(Events(means[:, None], deviations[:, None] ** 2)), [-np.log(overlaps)], rtol=1e-5
    )


def test_the_kernels_log_matches_numpy():
    values = np.r_[np.geomspace(1e-30, 1e30, 999), np.linspace(0.99, 1.01, 99)].astype(np.float32)
    assert_allclose([log32(value) for value in values], np.log(values.astype(float)), rtol=5e-7, atol=1e-9)


def test_full_covariances_match_the_integral_in_each_stream():
    events = random_events(np.random.default_rng(0), 3, 3)
    grid = np.stack(np.meshgrid(*[np.arange(-20, 20, 0.1)] * 2), axis=-1)
    for stream, edges in enumerate(stream_edges(events, 2)):
        at = slice(stream, stream + 2)
        roots = [
            np.sqrt(multivariate_normal(m[at], c[at, at]).pdf(grid))
            for m, c in zip(events.means, events.covariances, strict=True)
        ]
        assert_allclose(
            edges, [-np.log((roots[i] * roots[j]).sum() * 0.01) for i, j in ((0, 1), (0, 2), (1, 2))], rtol=1e-4
        )


@given(generators, st.integers(1, 4))
def test_a_diagonal_stream_is_the_full_distance_of_diagonal_matrices(rng, width):
    events = random_events(rng)
    diagonal = Events(events.means, events.variances, None, events.variances[:, None] * np.eye(4))
    assert_allclose(
        stream_edges(Events(events.means, events.variances), width), stream_edges(diagonal, width), rtol=1e-3, atol=1e-6
    )


@given(generators)
def test_full_covariance_edges_ignore_any_affine_map(rng):
    events, matrix = random_events(rng), ortho_group.rvs(4, random_state=rng) * rng.uniform(0.1, 10, 4)
    moved = Events(
        events.means @ matrix.T + rng.normal(size=4), events.variances, None, matrix @ events.covariances @ matrix.T
    )
    assert_allclose(stream_edges(moved, 4), stream_edges(events, 4), rtol=1e-4)


@pytest.mark.parametrize("n_frames", [1, 2, 17, 400])
@pytest.mark.parametrize("scale", [0, 1, 1e4])
@pytest.mark.parametrize(
    ("recipe", "shape"),
    [
        (Recipe(), (13, 300)),
        (Recipe(stream_width=13, full_covariance=True), (1, 300)),
        (Recipe().shaped(stream_width=13, full_covariance=True), (1, 300)),
        (Recipe().shaped(invariant=True), (13, 300)),
        (Recipe(10, 2, root=False, delta_streams=True), (24, 45)),
    ],
)
def test_edges_are_finite_for_any_length_and_level(recipe, shape, n_frames, scale):
    edges = recipe.edges(scale * np.random.default_rng(0).normal(size=(n_frames, recipe.n_columns)))
    assert edges.shape == shape and edges.size == recipe.n_edges
    assert np.isfinite(edges).all() and edges.min() >= 0


def test_shift_and_rotation_change_neither_the_distance_nor_the_overlay():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(6, 3))
    first, turned, other = (
        pdist(p)[None] for p in (points, points @ ortho_group.rvs(3, random_state=1) + 5, points[::-1])
    )
    assert structure_distance(first, turned) < 1e-9
    assert_allclose(structure_distance(first, other), np.linalg.norm(first - other) / np.sqrt(6))
    assert_allclose(distance_matrices(first)[0], squareform(first[0]))
    assert_allclose(*overlay([squareform(first[0]), squareform(turned[0])]), atol=1e-6)
