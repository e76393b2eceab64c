"""Arrays of any type, layout and rate become the one form that the front end takes."""

import numpy as np
import soxr
from numpy.typing import ArrayLike

from wordshape.arrays import Floats
from wordshape.errors import AudioError

RATE = 16_000


def standardise(samples: ArrayLike, rate: float | None) -> Floats:
    """Mono float32 at 16 kHz, full scale 1, from shape (n_samples,) or (n_samples, n_channels)."""
    if rate is None:
        raise AudioError("An array of samples needs its rate, such as rate=16000.")
    array = np.asarray(samples)
    if array.dtype.kind == "i":
        array = array / np.float32(-np.iinfo(array.dtype).min)
    array = np.ascontiguousarray(array.mean(axis=1) if array.ndim == 2 else array, dtype=np.float32)
    if not np.isfinite(array).all():
        raise AudioError("The samples hold NaN or infinity.")
    resampled: Floats = array if rate == RATE else soxr.resample(array, rate, RATE)
    return resampled
