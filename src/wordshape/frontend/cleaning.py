"""A spectrum with less of its steady noise and echo.

The encoder does no better on this than on the sound as it is, but it errs in other ways, so the mean of both is better.
"""

import numpy as np

from wordshape.arrays import Floats
from wordshape.frontend.utterance import Utterance

_LEAST_FRAMES = 8  # beside the speech, to measure the noise on
_NOISE = (1.3, 0.3)  # how many times the noise is taken away, and the least gain in amplitude
_ECHO = (0.35, 0.25)  # the share of a frame that is taken for the echo of an earlier one, and the least gain in power
_DELAY = 5  # frames


def steady_noise(utterance: Utterance) -> Floats | None:
    """The mean power in the quieter half of the clip around the speech, shape (257,); None if there is too little."""
    power = utterance.spectrum.power
    around = np.concatenate([power[: utterance.first], power[utterance.stop :]])
    levels = around.sum(axis=1)
    if np.count_nonzero(levels) < _LEAST_FRAMES:
        return None
    noise: Floats = around[(levels > 0) & (levels <= np.median(levels[levels > 0]))].mean(axis=0)
    return noise


def cleaned(power: Floats, noise: Floats) -> Floats:
    """Shape (n_frames, 257)."""
    power = power.copy()
    power *= np.maximum(1 - _NOISE[0] * noise / _blurred(power, 2), _NOISE[1]) ** 2
    blurred = _blurred(power, 1)
    power[_DELAY:] *= np.maximum(1 - _ECHO[0] * blurred[:-_DELAY] / blurred[_DELAY:], _ECHO[1])
    return power


def _blurred(power: Floats, reach: int) -> Floats:
    """The mean over each frame's two neighbours, and so many bins on each side. It is never zero."""
    wide = np.pad(power, ((1, 1), (reach, reach)), "edge")
    wide = wide[:-2] + wide[1:-1] + wide[2:]
    bins = np.stack([wide[:, first : first + power.shape[1]] for first in range(2 * reach + 1)])
    means: Floats = bins.mean(axis=0) / 3 + 1e-20
    return means
