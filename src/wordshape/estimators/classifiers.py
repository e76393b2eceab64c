"""The papers' classifiers, for matrices of shape (n_samples, n_edges)."""

from abc import abstractmethod
from math import comb
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from wordshape.arrays import Floats, Ints
from wordshape.classify import Classifier, Ensemble, Gaussians, Machines, Neighbours, StreamMachines, TwoStage
from wordshape.classify.fda import SHRINKAGE
from wordshape.classify.two_stage import N_COMPONENTS
from wordshape.errors import SettingError
from wordshape.estimators.base import WordClassifier
from wordshape.parallel import spread
from wordshape.structure.edges import events_in_row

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


class _DensityClassifier(_MatrixClassifier):
    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each class's posterior under the Gaussians, with equal priors; shape (n_samples, n_classes)."""
        check_is_fitted(self)
        posteriors: Floats = softmax(self._scores(X).astype(np.float64), axis=1)
        return posteriors


def _seed(random_state: Any) -> int:
    return random_state if isinstance(random_state, int) else int(check_random_state(random_state).randint(2**31 - 1))


def _streams(n_streams: int | None, rows: Floats) -> int:
    """As many as are asked for, or as the rows show. Rows that are no structure are one stream."""
    if n_streams is not None:
        return n_streams
    n_events = events_in_row(rows.mean(axis=0))
    return int(rows.shape[1]) // comb(n_events, 2) if n_events else 1


class RDSA(_MatrixClassifier):
    """Random discriminant structure analysis (Qiao et al.).

    Each of `n_classifiers` members takes `n_edges` random edges, projects them by FDA with the within-class
    covariance shrunk toward its diagonal, and measures the distance to each class mean. They `combine` by sum or vote.
    `choose_edges` draws an edge more often the better it tells the classes apart.
    """

    def __init__(
        self,
        n_classifiers: int = 20,
        n_edges: int = 700,
        shrinkage: float = SHRINKAGE,
        combine: Literal["sum", "vote"] = "sum",
        random_state: Any = 0,
        choose_edges: bool = False,
    ) -> None:
        self.n_classifiers = n_classifiers
        self.n_edges = n_edges
        self.shrinkage = shrinkage
        self.combine = combine
        self.random_state = random_state
        self.choose_edges = choose_edges

    @available_if(lambda self: self.combine == "vote")
    def predict_proba(self, X: ArrayLike) -> Floats:
        """The share of the members that vote for each class, shape (n_samples, n_classes)."""
        check_is_fitted(self)
        return self._scores(X)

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
            choose_edges=self.choose_edges,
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


class GaussianModel(_DensityClassifier):
    """GM: the likeliest class, each a diagonal Gaussian or a mixture of `n_mixtures`."""

    def __init__(self, n_mixtures: int = 1, random_state: Any = 0) -> None:
        self.n_mixtures = n_mixtures
        self.random_state = random_state

    def _fit(self, rows: Floats, labels: Ints) -> Classifier:
        return Gaussians.fit(rows, labels, n_mixtures=self.n_mixtures, seed=_seed(self.random_state))


class TwoStageLDA(_DensityClassifier):
    """An LDA to `n_components` for each stream, a second LDA, and Gaussian word models (Zhang et al.'s baseline).

    The features are `n_streams` equal runs. By default that number is read from the edges.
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
            n_streams=_streams(self.n_streams, rows),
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
        n_streams = _streams(self.n_streams, rows)
        return StreamMachines.fit(
            rows, labels, n_streams=n_streams, n_components=self.n_components, shrinkage=self.shrinkage, cost=self.C
        )
