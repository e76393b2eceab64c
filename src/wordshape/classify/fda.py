"""Regularised Fisher discriminant analysis over subsets of the features (Qiao et al., eqs. 5 to 7)."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from wordshape.arrays import Floats, Ints
from wordshape.classify.rows import Moments, Rows, blocks
from wordshape.errors import InputError, SettingError
from wordshape.parallel import Progress, silent, spread

SHRINKAGE = 0.4


@dataclass(frozen=True)
class Projections:
    """One discriminant projection for each subset. Within a class, projected rows have about unit covariance."""

    centre: Annotated[Floats, "features"]
    subsets: Annotated[Ints, "members chosen"]
    weights: Annotated[Floats, "members chosen components"]

    def __post_init__(self) -> None:
        if not 0 <= self.subsets.min() <= self.subsets.max() < len(self.centre):
            raise InputError("a projection names features that do not exist")

    @classmethod
    def fit(
        cls,
        rows: Rows,
        labels: Ints,
        moments: Moments,
        subsets: Ints,
        shrinkage: float,
        n_components: int | None = None,
        progress: Progress = silent,
    ) -> Projections:
        """`shrinkage` moves the within-class covariance toward its diagonal. Components come best first."""
        if not 0 <= shrinkage <= 1:
            raise SettingError(f"The shrinkage must be from 0 to 1, not {shrinkage}.")
        kept = max(1, min(len(moments.means) - 1, subsets.shape[1], n_components or len(moments.means)))
        overlapping = (
            subsets.size * subsets.shape[1] > rows.shape[1] ** 2
        )  # then one scatter of everything is less work
        whole = _scatter(rows, labels, moments, np.arange(rows.shape[1])) if overlapping else None

        def fit_member(member: int) -> Floats:
            subset = subsets[member]
            scatter = _scatter(rows, labels, moments, subset) if whole is None else whole[subset].take(subset, axis=1)
            return _discriminants(scatter, moments, subset, shrinkage)[:, :kept]

        fitted = spread(fit_member, range(len(subsets)), stage="Fitting discriminants", progress=progress, local=True)
        return cls(moments.centre, subsets, np.ascontiguousarray(np.stack(list(fitted))))

    @property
    def n_outputs(self) -> int:
        return int(self.weights.shape[0] * self.weights.shape[2])

    def project(self, rows: Floats) -> Floats:
        """Shape (n_members, n_rows, n_components)."""
        columns = np.ascontiguousarray((rows - self.centre).T)
        return columns[self.subsets].transpose(0, 2, 1) @ self.weights

    def concatenate(self, rows: Floats) -> Floats:
        """Every member's components side by side, shape (n_rows, n_outputs)."""
        return self.project(rows).transpose(1, 0, 2).reshape(len(rows), -1)


def _scatter(rows: Rows, labels: Ints, moments: Moments, subset: Ints) -> Floats:
    """The within-class scatter of some features (eq. 6)."""
    means, scatter = moments.means.take(subset, axis=1), np.zeros((len(subset), len(subset)), rows.dtype)
    for block in blocks(rows):
        residuals = rows[block].take(subset, axis=1, mode="clip")  # the default checks every index for every row
        residuals -= means[labels[block]]
        scatter += residuals.T @ residuals
    return scatter


def _discriminants(within: Floats, moments: Moments, subset: Ints, shrinkage: float) -> Floats:
    """Whiten by the within-class scatter, which is overwritten. The discriminants are the class means' axes there."""
    means, scale = moments.means[:, subset], moments.pooled[subset] ** -0.5
    within *= np.outer(scale, scale * ((1 - shrinkage) / max(moments.freedom, 1)))
    within[np.diag_indices_from(within)] += max(shrinkage, 1e4 * float(np.finfo(within.dtype).eps))
    factor = cholesky(within.T, lower=True, overwrite_a=True, check_finite=False)  # NumPy's would work in float64
    between = ((means - moments.centre[subset]) * scale * np.sqrt(moments.counts)).T
    axes = np.linalg.svd(solve_triangular(factor, between, lower=True, check_finite=False), full_matrices=False).U
    weights: Floats = scale[:, None] * solve_triangular(factor, axes, lower=True, trans="T", check_finite=False)
    return weights
