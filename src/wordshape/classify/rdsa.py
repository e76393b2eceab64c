"""Random discriminant structure analysis (Qiao et al., section 3)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np

from wordshape.arrays import Floats, Ints
from wordshape.classify.fda import SHRINKAGE, Projections
from wordshape.classify.rows import Moments, Rows
from wordshape.errors import InputError, SettingError
from wordshape.parallel import Progress, silent


@dataclass(frozen=True)
class Ensemble:
    """Nearest-mean classifiers, each in the discriminant space of its own random edges."""

    projections: Projections
    means: Annotated[Floats, "members classes components"]
    vote: bool

    def __post_init__(self) -> None:
        if self.means.shape[::2] != self.projections.weights.shape[::2]:
            raise InputError("the class means do not fit their projections")

    @classmethod
    def fit(
        cls,
        rows: Rows,
        labels: Ints,
        *,
        n_classifiers: int = 20,
        n_edges: int = 700,
        shrinkage: float = SHRINKAGE,
        n_components: int | None = None,
        vote: bool = False,
        seed: int | None = 0,
        progress: Progress = silent,
    ) -> "Ensemble":
        if n_classifiers < 1 or n_edges < 1:
            raise SettingError("RDSA needs at least one classifier, and at least one edge for each.")
        rng, moments = np.random.default_rng(seed), Moments.of(rows, labels)
        subsets = np.sort([rng.permutation(rows.shape[1])[:n_edges] for _ in range(n_classifiers)], axis=1)
        projections = Projections.fit(rows, labels, moments, subsets, shrinkage, n_components, progress)
        return cls(projections, projections.project(moments.means), vote)

    @property
    def n_features(self) -> int:
        return len(self.projections.centre)

    @property
    def n_classes(self) -> int:
        return int(self.means.shape[1])

    @cached_property
    def _mean_squares(self) -> Floats:
        squares: Floats = np.vecdot(self.means, self.means)[:, None]
        return squares

    def distances(self, rows: Floats) -> Floats:
        """Each member's distance to each class mean (eq. 8), shape (n_members, n_rows, n_classes)."""
        points = self.projections.project(rows)
        squares: Floats = (-2 * points) @ self.means.mT
        squares += np.vecdot(points, points)[..., None]
        squares += self._mean_squares
        return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)

    def scores(self, rows: Floats) -> Floats:
        """Shape (n_rows, n_classes)."""
        return combine(self.distances(rows), vote=self.vote)


def combine(distances: Floats, *, vote: bool = False, cumulative: bool = False) -> Floats:
    """Minus the members' summed distance (eq. 9) over their number, or their votes with ties going to that distance.

    `cumulative` gives the scores of the first member, the first two and so on, along a new first axis.
    """
    add = np.cumsum if cumulative else np.sum
    mean: Floats = add(distances, axis=0) / len(distances)
    if not vote:
        return -mean
    votes = add(distances.argmin(axis=2)[..., None] == np.arange(distances.shape[2]), axis=0, dtype=mean.dtype)
    scores: Floats = votes + 0.5 / (1 + mean)
    return scores
