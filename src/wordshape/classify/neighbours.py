"""The nearest neighbour by Euclidean distance."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np

from wordshape.arrays import Floats, Ints
from wordshape.classify.rows import Rows
from wordshape.errors import InputError


def check_groups(counts: Ints, n_rows: int) -> None:
    if not 0 < counts.min() <= counts.max() <= n_rows == counts.sum():
        raise InputError("the classes' sizes do not add up to the stored rows")


@dataclass(frozen=True)
class Neighbours:
    centre: Annotated[Floats, "features"]
    rows: Annotated[Floats, "rows features"]  # less the centre, grouped by class
    counts: Annotated[Ints, "classes"]

    def __post_init__(self) -> None:
        check_groups(self.counts, len(self.rows))

    @classmethod
    def fit(cls, rows: Rows, labels: Ints) -> Neighbours:
        grouped = rows[:][np.argsort(labels, kind="stable")]
        centre = grouped.mean(axis=0)
        grouped -= centre
        return cls(centre, grouped, np.bincount(labels))

    @property
    def n_features(self) -> int:
        return len(self.centre)

    @property
    def n_classes(self) -> int:
        return len(self.counts)

    @cached_property
    def _squares(self) -> Floats:
        squares: Floats = np.vecdot(self.rows, self.rows)
        return squares

    def scores(self, rows: Floats) -> Floats:
        """Minus the distance to each class's nearest row, shape (n_rows, n_classes)."""
        offsets = rows - self.centre
        squares = self._squares - 2 * (offsets @ self.rows.T)
        nearest = np.minimum.reduceat(squares, np.cumsum(self.counts) - self.counts, axis=1)
        scores: Floats = -np.sqrt(np.maximum(nearest + np.vecdot(offsets, offsets)[:, None], 0))
        return scores
