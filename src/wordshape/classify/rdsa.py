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
        choose_edges: bool = False,
        seed: int | None = 0,
        progress: Progress = silent,
    ) -> Ensemble:
        """With `choose_edges`, an edge's chance to be drawn follows how well it tells the classes apart by itself."""
        if n_classifiers < 1 or n_edges < 1:
            raise SettingError("RDSA needs at least one classifier, and at least one edge for each.")
        rng, moments = np.random.default_rng(seed), Moments.of(rows, labels)
        worth = _fisher_ratios(moments) if choose_edges else None
        # Drawing, and not taking the best, keeps the members unlike each other, which is what their sum gains from.
        orders = (
            rng.permutation(rows.shape[1]) if worth is None else np.argsort(-worth / rng.exponential(size=len(worth)))
            for _ in range(n_classifiers)
        )
        subsets = np.sort([order[:n_edges] for order in orders], axis=1)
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


def _fisher_ratios(moments: Moments) -> Floats:
    """Each feature's scatter between the classes, over its variance within them."""
    ratios: Floats = (moments.counts * (moments.means - moments.centre) ** 2).sum(axis=0) / moments.pooled
    return ratios


def combine(distances: Floats, *, vote: bool = False, cumulative: bool = False) -> Floats:
    """Minus the members' summed distance (eq. 9) over their number, or the share of them that vote for each class.

    `cumulative` gives the scores of the first member, the first two and so on, along a new first axis.
    """
    support = distances.argmin(axis=2)[..., None] == np.arange(distances.shape[2]) if vote else -distances
    total = support.cumsum(axis=0, dtype=distances.dtype) if cumulative else support.sum(axis=0, dtype=distances.dtype)
    return np.asarray(total / len(distances))
