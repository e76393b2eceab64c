"""Training matrices, read a block at a time so that they need not fit in memory."""

import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from wordshape.arrays import Floats, Ints

_BLOCK_VALUES = 2**22
_MEMORY_VALUES = 2**26


class DiskRows:
    """A float32 matrix in a temporary file."""

    dtype = np.dtype(np.float32)

    def __init__(self, rows: Iterable[Floats], n_columns: int) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the matrix)
        self._lock = threading.Lock()
        self._file.writelines(row.astype(self.dtype).tobytes() for row in rows)
        self.shape = (self._file.tell() // (4 * n_columns), n_columns)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice) -> Floats:
        start, stop, _ = rows.indices(len(self))
        block = np.empty((stop - start, self.shape[1]), self.dtype)
        with self._lock:
            self._file.seek(4 * start * self.shape[1])
            self._file.readinto(block.data)
        return block

    def __del__(self) -> None:
        self._file.close()


type Rows = Floats | DiskRows


def collect(parts: Iterable[Floats], expected_rows: int, n_columns: int, dtype: np.dtype = DiskRows.dtype) -> Rows:
    """Rows, or blocks of rows, as one matrix: in memory up to 256 MB, and on disk beyond."""
    if expected_rows * n_columns > _MEMORY_VALUES and dtype == DiskRows.dtype:
        return DiskRows(parts, n_columns)
    matrix, n_rows = np.empty((expected_rows, n_columns), dtype), 0
    for part in parts:
        block = part.reshape(-1, n_columns)
        if n_rows + len(block) > len(matrix):  # a recording may turn out to hold several takes
            matrix = np.concatenate([matrix, np.empty((n_rows + len(block), n_columns), dtype)])
        matrix[n_rows : n_rows + len(block)] = block
        n_rows += len(block)
    return matrix[:n_rows]


def blocks(rows: Rows) -> Iterator[slice]:
    size = max(1, _BLOCK_VALUES // rows.shape[1])
    return (slice(start, start + size) for start in range(0, len(rows), size))


def map_rows(function: Callable[[Floats], Floats], rows: Rows, n_columns: int) -> Rows:
    return collect((function(rows[block]) for block in blocks(rows)), len(rows), n_columns, rows.dtype)


def sum_by_label(values: Floats, labels: Ints, n_labels: int) -> Floats:
    """The sum of the rows that have each label, shape (n_labels, n_columns)."""
    from scipy.sparse import csc_array

    members = csc_array(
        (np.ones(len(labels), values.dtype), labels, np.arange(len(labels) + 1)), (n_labels, len(labels))
    )
    sums: Floats = members @ values
    return sums


@dataclass(frozen=True, slots=True)
class Moments:
    counts: Floats  # (n_classes, 1)
    means: Floats  # (n_classes, n_features)
    scatter: Floats  # (n_classes, n_features): summed squares about each class's mean
    centre: Floats  # (n_features,)
    spread: Floats  # (n_features,): the variance of all rows, never zero

    @classmethod
    def of(cls, rows: Rows, labels: Ints) -> Moments:
        counts = np.bincount(labels).astype(rows.dtype)[:, None]
        means, scatter = np.zeros((2, len(counts), rows.shape[1]), rows.dtype)
        for block in blocks(rows):
            means += sum_by_label(rows[block], labels[block], len(counts)) / counts
        for block in blocks(rows):
            residuals = rows[block] - means[labels[block]]
            scatter += sum_by_label(np.square(residuals, out=residuals), labels[block], len(counts))
        centre = (counts * means).sum(axis=0) / len(labels)
        spread = (scatter + counts * (means - centre) ** 2).sum(axis=0) / len(labels)
        return cls(counts, means, scatter, centre, spread + 1e-6 * spread.mean() + 1e-12)

    @property
    def freedom(self) -> int:
        return int(self.counts.sum()) - len(self.counts)

    @property
    def pooled(self) -> Floats:
        """The variance within classes. One take a word shows none, so the overall variance counts as one more row."""
        variance: Floats = (self.scatter.sum(axis=0) + self.spread) / (self.freedom + 1)
        return variance
