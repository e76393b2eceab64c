"""Array types.

Fitted parameters are frozen dataclasses whose array fields name their axes, as in
`Annotated[Floats, "words features"]`. The model file's loader holds a stranger's arrays to those names.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Floats = NDArray[np.floating[Any]]  # float32, except where scikit-learn callers bring float64
type Halves = NDArray[np.float16]
type Ints = NDArray[np.int64]
type Shorts = NDArray[np.int16]


def for_kernel(values: ArrayLike) -> Floats:
    """Contiguous, writable float32: any other layout would have Numba compile a kernel again."""
    array = np.ascontiguousarray(values, np.float32)
    return array if array.flags.writeable else array.copy()


def unit(vectors: Floats) -> Floats:
    """Scaled to length 1 along the last axis."""
    scaled: Floats = vectors / np.sqrt(np.vecdot(vectors, vectors) + np.float32(1e-20))[..., None]
    return scaled


def ramp(values: ArrayLike, zero: float, one: float) -> Floats:
    """0 at `zero` and beyond it, 1 at `one` and beyond it, and a straight line between."""
    shares: Floats = np.minimum(np.maximum(np.subtract(values, zero) / (one - zero), 0), 1)  # np.clip is slow
    return shares


def running_means(values: Floats, length: int) -> Floats:
    """The mean of every `length` values in a row, or of all of them if there are fewer."""
    length = min(length, len(values))
    return np.convolve(values, np.ones(length), "valid") / length


def padded(values: Floats, start: int, stop: int) -> Floats:
    """A copy of the rows from `start` to `stop`, with zeros for those that lie before the first or after the last."""
    rows, within = np.zeros((stop - start, *values.shape[1:]), np.float32), values[max(start, 0) : stop]
    rows[max(-start, 0) :][: len(within)] = within
    return rows
