"""The front end's kernels against plain NumPy and SciPy."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from scipy.signal import savgol_filter

from wordshape.frontend import _kernels

generators = st.integers(0, 10**6).map(np.random.default_rng)


def decibels(power):
    return 10 * np.log10(power)


def quietest(bands, eligible, live, share):
    """The mean of the eligible frames that are no louder than the quietest share of the live ones."""
    totals = bands.sum(axis=1)
    return bands[eligible & (totals <= np.sort(totals[live])[int(share * live.sum() + 1e-6)])].mean(axis=0)


def bursts(rng, n_frames, n_bands):
    """Noise whose frames are well apart in level, some digital silence, and bursts of any length and loudness."""
    bands = rng.uniform(0.5, 1, (n_frames, n_bands))
    bands *= (10 ** (rng.permutation(n_frames) / n_frames / 2) / bands.sum(axis=1))[:, None]
    for start in rng.integers(10, n_frames, rng.integers(0, 7)):
        bands[start : start + rng.integers(1, 25)] *= 10 ** rng.uniform(0.6, 2) * rng.uniform(1, 2, n_bands)
    bands[: rng.integers(8)] = 0
    return bands.astype(np.float32)


@given(generators)
def test_the_span_is_the_weightiest_loud_run_and_those_near_it(rng):
    bands = bursts(rng, 200, 4)
    levels = decibels(bands.sum(axis=1, dtype=float) + 1e-30)
    peak, sounding = sliding_window_view(levels, 6).min(axis=1).max(), bands.any(axis=1)
    noise = quietest(bands, sounding, ndimage.minimum_filter1d(sounding, 5, mode="nearest"), 0.1)
    rises = decibels(1e-3 + (bands / (noise + 10 ** (peak / 10 - 4) / 4)).mean(axis=1))
    rise = sliding_window_view(rises, 6).min(axis=1).max()
    threshold = max(rise - 20, min(6, rise / 2)) if rise >= 8 else np.inf
    runs = [run for (run,) in ndimage.find_objects(ndimage.label(rises > threshold)[0]) if run.stop - run.start >= 3]
    weights = [np.minimum(rises[run] - threshold, 20).sum() for run in runs]
    span = [0, 0]
    if runs:
        main = runs[np.argmax(weights)]
        span = [main.start, main.stop]
        for run, weight in sorted(zip(runs, weights, strict=True), key=lambda pair: abs(pair[0].start - main.start)):
            solid = weight >= 0.2 * max(weights) and run.stop - run.start >= 10
            if max(span[0] - run.stop, run.start - span[1]) <= (40 if solid else 10):
                span = [min(span[0], run.start), max(span[1], run.stop)]

    found = _kernels.find_span(bands, np.eye(4, dtype=np.float32), (0.1, 40.0, 6), (8.0, 20.0, 6.0), (10, 40, 0.2))
    assert list(found[:2]) == span
    assert_array_equal(found[2], rises > threshold)
    assert_allclose(found[3], rise, atol=1e-3)


@given(generators)
def test_conditioning_subtracts_the_noise_and_half_flattens_each_warp(rng):
    bands = bursts(rng, 60, 12)
    sounding = bands.any(axis=1)
    clean = np.maximum(bands - quietest(bands, sounding, sounding, 1 / 7), 0.1 * bands).reshape(60, 3, 4)
    spectrum = clean[5:-5].mean(axis=0)
    flattened = clean / np.sqrt(spectrum / spectrum.mean(axis=1, keepdims=True) + 1e-3)
    expected = flattened / flattened[5:-5].mean(axis=(0, 2))[:, None] + 0.01
    _kernels.condition_bands(bands, (5, 55), 4, 0.01)
    assert_allclose(bands, expected.reshape(60, 12), rtol=1e-3)


def test_sampled_frames_have_the_slopes_of_fitted_lines():
    frames, places = np.random.default_rng(0).normal(2, 1, (30, 2, 3)).astype(np.float32), np.array([0, 1, 7, 7, 29])
    slopes = savgol_filter(frames, 5, 1, deriv=1, axis=0, mode="nearest")
    bends = savgol_filter(slopes, 5, 1, deriv=1, axis=0, mode="nearest")
    expected = np.concatenate([frames - 0.4 * frames[4:-4].mean(axis=0), slopes, bends], axis=2)
    result = np.empty((2, 5, 9), np.float32)
    _kernels.sample_with_deltas(frames.reshape(30, 6), places, (4, 26), 0.4, result)
    assert_allclose(result, expected[places].swapaxes(0, 1), atol=1e-5)


def test_cepstra_are_floored_against_the_mean_and_centred():
    rng = np.random.default_rng(0)
    power, energy, bank, basis = (rng.random(shape, np.float32) for shape in ((9, 7), 9, (7, 5), (5, 3)))
    expected = np.log(power @ bank + 0.1 * (power @ bank).mean()) @ basis
    expected[:, 0] = np.log(energy + 0.1 * energy.mean())
    assert_allclose(_kernels.cepstra(power, energy, bank, basis, 0.1, True), expected - expected.mean(0), atol=1e-5)
