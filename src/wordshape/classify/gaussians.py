"""Diagonal Gaussians: the nearest mean, Mahalanobis distance, Gaussian model and mixture classifiers."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from wordshape.arrays import Floats, Ints
from wordshape.classify.rows import Moments, Rows, blocks
from wordshape.errors import InputError, SettingError

_PRIOR_ROWS = 20.0  # how many rows' worth a class's variance takes from the pooled one


@dataclass(frozen=True)
class Gaussians:
    """A log density is linear in a row and its squares, so one product scores every component of every class."""

    centre: Annotated[Floats, "features"]
    weights: Annotated[Floats, "terms components"]
    biases: Annotated[Floats, "classes mixtures"]

    def __post_init__(self) -> None:
        if self.weights.shape != (2 * len(self.centre), self.biases.size):
            raise InputError("the Gaussians' weights do not fit their features and classes")

    @classmethod
    def of(
        cls, means: Floats, variances: Floats, *, log_shares: Floats | None = None, density: bool = True
    ) -> Gaussians:
        """From arrays of shape (n_components, n_features). `log_shares` (n_classes, n_mixtures) groups them by class.

        Without `density` the score is minus half the squared Mahalanobis distance.
        """
        centre = means.mean(axis=0)
        offsets = means - centre
        biases = -0.5 * (offsets**2 / variances + (np.log(2 * np.pi * variances) if density else 0)).sum(axis=1)
        biases = biases[:, None] if log_shares is None else biases.reshape(log_shares.shape) + log_shares
        weights = np.concatenate([offsets / variances, -0.5 / variances], axis=1).T
        return cls(centre, np.ascontiguousarray(weights, means.dtype), biases.astype(means.dtype))

    @classmethod
    def fit_nearest_mean(cls, rows: Rows, labels: Ints) -> Gaussians:
        """Euclidean distance to each class's mean."""
        moments = Moments.of(rows, labels)
        return cls.of(moments.means, np.full_like(moments.means, moments.pooled.mean()), density=False)

    @classmethod
    def fit(
        cls, rows: Rows, labels: Ints, *, density: bool = True, n_mixtures: int = 1, seed: int | None = 0
    ) -> Gaussians:
        """Each class's own mean and variances, or a mixture of such Gaussians."""
        if n_mixtures < 1:
            raise SettingError(f"A word model needs at least one Gaussian, not {n_mixtures}.")
        moments = Moments.of(rows, labels)
        if n_mixtures == 1:
            return cls.of(moments.means, _smooth(moments.scatter, moments.counts - 1, moments.pooled), density=density)
        rng = np.random.default_rng(seed)
        parts = [
            _mixture(
                np.concatenate([rows[b][labels[b] == label] for b in blocks(rows)]), n_mixtures, moments.pooled, rng
            )
            for label in range(len(moments.means))
        ]
        means, variances, log_shares = (np.stack(part) for part in zip(*parts, strict=True))
        return cls.of(np.concatenate(means), np.concatenate(variances), log_shares=log_shares)

    @property
    def n_features(self) -> int:
        return len(self.centre)

    @property
    def n_classes(self) -> int:
        return len(self.biases)

    def scores(self, rows: Floats) -> Floats:
        """Shape (n_rows, n_classes)."""
        offsets = rows - self.centre
        logs: Floats = np.concatenate([offsets, offsets * offsets], axis=1) @ self.weights
        logs += self.biases.ravel()
        if self.biases.shape[1] > 1:
            logs = np.logaddexp.reduce(logs.reshape(len(rows), *self.biases.shape), axis=2)
        return logs


def _smooth(scatter: Floats, freedom: Floats, pooled: Floats) -> Floats:
    variances: Floats = (scatter + _PRIOR_ROWS * pooled) / (freedom + _PRIOR_ROWS)
    return variances


def _mixture(rows: Floats, size: int, pooled: Floats, rng: np.random.Generator) -> tuple[Floats, Floats, Floats]:
    """MAP expectation-maximisation. Its priors keep it sound with fewer rows than components, unlike scikit-learn's."""
    centre = rows.mean(axis=0)
    means = rows[rng.choice(len(rows), size, replace=len(rows) < size)]
    variances, log_shares = np.tile(pooled, (size, 1)), np.zeros(size, rows.dtype)
    for _ in range(15):
        logs = Gaussians.of(means, variances).scores(rows) + log_shares
        shares = np.exp(logs - np.logaddexp.reduce(logs, axis=1, keepdims=True))
        counts = shares.sum(axis=0)[:, None]
        means = (shares.T @ rows + centre) / (counts + 1)
        scatter = np.stack([share @ (rows - mean) ** 2 for share, mean in zip(shares.T, means, strict=True)])
        variances, log_shares = _smooth(scatter, counts, pooled), np.log((counts[:, 0] + 1) / (len(rows) + size))
    return means, variances, log_shares
