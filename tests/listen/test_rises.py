import numpy as np
from numpy.testing import assert_allclose
from scipy.signal import lfilter

from wordshape.listen import _kernels


def test_a_rise_is_over_the_least_smoothed_power_of_the_last_blocks():
    bands = np.random.default_rng(0).lognormal(0, 2, (50, 3)).astype(np.float32)
    smooth = lfilter([0.3], [1, -0.7], bands, axis=0, zi=0.7 * bands[:1])[0]
    noise = np.stack([smooth[max(t // 5 - 2, 0) * 5 : t + 1].min(axis=0) for t in range(50)])
    expected = 10 * np.log10(1e-3 + (bands / (2.5 * noise + 1e-5 * bands.max(axis=1, keepdims=True))).mean(axis=1))
    smoothed, minima, levels = np.zeros(3, np.float32), np.full((3, 3), 1e30, np.float32), np.empty(50, np.float32)
    for first, stop in ((0, 7), (7, 8), (8, 50)):
        _kernels.rises(bands[first:stop], first, smoothed, minima, 5, 2.5, levels[first:stop])
    assert_allclose(levels, expected, atol=1e-3)
