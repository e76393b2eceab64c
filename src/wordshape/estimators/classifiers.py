"""The papers' classifiers, for matrices of shape (n_samples, n_edges)."""

from abc import abstractmethod
from math import isqrt
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from wordshape.arrays import Floats, Ints
from wordshape.classify import Classifier, Ensemble, Gaussians, Machines, Neighbours, StreamMachines, TwoStage
from wordshape.classify.fda import SHRINKAGE
from wordshape.classify.two_stage import N_COMPONENTS
from wordshape.errors import SettingError
from wordshape.estimators.base import WordClassifier
from wordshape.parallel import spread

_FLOATS = [np.float64, np.float32]
_BLOCK = 128


class _MatrixClassifier(WordClassifier):
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from rows of shape (n_samples, n_edges) and labels of shape (n_samples,)."""
        rows, y = validate_data(self, X, y, dtype=_FLOATS, order="C")
        self.model_ = self._fit(rows, self._encode(y))
        return self

    def _scores(self, X: ArrayLike) -> Floats:
        rows = validate_data(self, X, dtype=_FLOATS, reset=False)
        blocks = [rows[start : start + _BLOCK] for start in range(0, len(rows), _BLOCK)]
        return np.concatenate(list(spread(self.model_.scores, blocks, local=True)))

    @abstractmethod
    def _fit(self, rows: Floats, labels: Ints) -> Classifier: ...


def _seed(random_state: Any) -> int:
    return random_state if isinstance(random_state, int) else int(check_random_state(random_state).randint(2**31 - 1))


def _streams(n_streams: int | None, n_features: int) -> int:
    """The most streams, up to 26, of a size that is all the pairs of at least five events; otherwise one."""
    if n_streams is not None:
        return n_streams
    if n_features % 300 == 0:
        return n_features // 300
    sizes = {n: n_features // n for n in range(1, 27) if n_features % n == 0 and n_features >= 10 * n}
    return max((n for n, size in sizes.items() if isqrt(8 * size + 1) ** 2 == 8 * size + 1), default=1)


class RDSA(_MatrixClassifier):
    """Random discriminant structure analysis (Qiao et al.).

    Each of `n_classifiers` members takes `n_edges` random edges, projects them by FDA with the within-class
    covariance shrunk toward its diagonal, and measures the distance to each class mean. They `combine` by sum or vote.
    """

    def __init__(
        self,
        n_classifiers: int = 20,
        n_edges: int = 700,
        shrinkage: float = SHRINKAGE,
        combine: Literal["sum", "vote"] = "sum",
        random_state: Any = 0,
    ) -> None:
        self.n_classifiers = n_classifiers
        self.n_edges = n_edges
        self.shrinkage = shrinkage
        self.combine = combine
        self.random_state = random_state

    def _fit(self, rows: Floats, labels: Ints) -> Classifier:
        if self.combine not in ("sum", "vote"):
            raise SettingError(f'combine must be "sum" or "vote", not {self.combine!r}.')
        return Ensemble.fit(
            rows,
            labels,
            n_classifiers=self.n_classifiers,
            n_edges=self.n_edges,
            shrinkage=self.shrinkage,
            vote=self.combine == "vote",
            seed=_seed(self.random_state),
        )


class NearestNeighbour(_MatrixClassifier):
    """NN: the class of the nearest training row, by Euclidean distance."""

    def _fit(self, rows: Floats, labels: Ints) -> Classifier:
        return Neighbours.fit(rows, labels)


class NearestMean(_MatrixClassifier):
    """NM: the nearest class mean, by Euclidean distance."""

    def _fit(self, rows: Floats, labels: Ints) -> Classifier:
        return Gaussians.fit_nearest_mean(rows, labels)


class MahalanobisDistance(_MatrixClassifier):
    """MD: the nearest class mean, under each class's own diagonal covariance."""

    def _fit(self, rows: Floats, labels: Ints) -> Classifier:
        return Gaussians.fit(rows, labels, density=False)


class GaussianModel(_MatrixClassifier):
    """GM: the likeliest class, each a diagonal Gaussian or a mixture of `n_mixtures`."""

    def __init__(self, n_mixtures: int = 1, random_state: Any = 0) -> None:
        self.n_mixtures = n_mixtures
        self.random_state = random_state

    def _fit(self, rows: Floats, labels: Ints) -> Classifier:
        return Gaussians.fit(rows, labels, n_mixtures=self.n_mixtures, seed=_seed(self.random_state))


class TwoStageLDA(_MatrixClassifier):
    """An LDA to `n_components` for each stream, a second LDA, and Gaussian word models (Zhang et al.'s baseline).

    The features are `n_streams` equal runs. By default that number is worked out from how many edges there are.
    """

    def __init__(
        self,
        n_streams: int | None = None,
        n_components: int | None = N_COMPONENTS,
        shrinkage: float = SHRINKAGE,
        n_mixtures: int = 1,
        random_state: Any = 0,
    ) -> None:
        self.n_streams = n_streams
        self.n_components = n_components
        self.shrinkage = shrinkage
        self.n_mixtures = n_mixtures
        self.random_state = random_state

    def _fit(self, rows: Floats, labels: Ints) -> Classifier:
        return TwoStage.fit(
            rows,
            labels,
            n_streams=_streams(self.n_streams, rows.shape[1]),
            n_components=self.n_components,
            shrinkage=self.shrinkage,
            n_mixtures=self.n_mixtures,
            seed=_seed(self.random_state),
        )


class SVM(_MatrixClassifier):
    """One-against-one linear SVMs on the standardised edges (Zhang et al.'s feature A)."""

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def _fit(self, rows: Floats, labels: Ints) -> Classifier:
        return Machines.fit(rows, labels, cost=self.C)


class StreamLDASVM(_MatrixClassifier):
    """One-against-one linear SVMs after the first stage of `TwoStageLDA` (Zhang et al.'s feature B)."""

    def __init__(
        self,
        n_streams: int | None = None,
        n_components: int | None = N_COMPONENTS,
        shrinkage: float = SHRINKAGE,
        C: float = 1.0,
    ) -> None:
        self.n_streams = n_streams
        self.n_components = n_components
        self.shrinkage = shrinkage
        self.C = C

    def _fit(self, rows: Floats, labels: Ints) -> Classifier:
        n_streams = _streams(self.n_streams, rows.shape[1])
        return StreamMachines.fit(
            rows, labels, n_streams=n_streams, n_components=self.n_components, shrinkage=self.shrinkage, cost=self.C
        )
