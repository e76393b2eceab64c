"""Estimators whose samples are utterances' frames. A batch is a list of arrays, with time on axis 0."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from wordshape.arrays import Floats
from wordshape.errors import InputError
from wordshape.estimators.base import WordClassifier
from wordshape.estimators.frames import as_batch, check_deltas
from wordshape.frontend import add_deltas
from wordshape.hmm import stretch
from wordshape.hmm.fitting import N_STATES, fit_words
from wordshape.parallel import spread
from wordshape.structure.edges import N_EVENTS
from wordshape.structure.recipe import Recipe, typical_variances


class Structure(TransformerMixin, BaseEstimator):
    """Frames of any width to a matrix of edges, shape (n_utterances, n_streams * n_pairs).

    A stream is `stream_width` adjacent columns, and `delta_streams` adds as many over their deltas. On `MFCC`'s 13
    columns the defaults give the papers' 3,900 edges.

    `fit` learns the events' prior, so the columns' units do not matter. With `invariant`, the prior comes from each
    utterance alone, and each may have a gain and offset of its own in every column. One stream of all the columns with
    `full_covariance` ignores any invertible affine map of an utterance.

    After `fit`, `n_features_in_` is the frames' width, and `recipe_` holds the settings and the prior.
    """

    def __init__(
        self,
        n_events: int = N_EVENTS,
        stream_width: int = 1,
        root: bool = True,
        full_covariance: bool = False,
        delta_streams: bool = False,
        invariant: bool = False,
    ) -> None:
        self.n_events = n_events
        self.stream_width = stream_width
        self.root = root
        self.full_covariance = full_covariance
        self.delta_streams = delta_streams
        self.invariant = invariant

    def fit(self, X: Iterable[ArrayLike], y: Any = None) -> Self:
        """Learn from utterances of shape (n_frames, n_dims). Data frames lend their columns' names to the edges."""
        if not (X := as_batch(X)):
            raise InputError("There are no utterances to learn from.")
        first = X[0]
        n_dims = _prepared(first).shape[1]
        typical = typical_variances(_prepared(frames, int(self.delta_streams), n_dims) for frames in X)
        self.recipe_ = Recipe(n_dims=n_dims, typical=typical).shaped(**self.get_params())
        self.n_features_in_, self._columns = n_dims, _column_names(first)
        return self

    def fit_transform(self, X: Iterable[ArrayLike], y: Any = None) -> Floats:
        X = as_batch(X)
        return self.fit(X).transform(X)

    def transform(self, X: Iterable[ArrayLike]) -> Floats:
        check_is_fitted(self)
        X = as_batch(X)
        for names in filter(None, map(_column_names, X)):
            if self._columns and names != self._columns:
                raise InputError(f"The frames have the columns {names}, and those in `fit` had {self._columns}.")
        edges = spread(partial(_edges, self.recipe_), X, batch=128)
        return np.fromiter(edges, np.dtype((np.float32, self.recipe_.n_edges)), len(X))

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> NDArray[np.object_]:
        """Each edge's stream and its two events, counted from 0, as in "c3:0-7"; shape (n_edges,)."""
        check_is_fitted(self)
        columns = self._columns or [f"x{number}" for number in range(self.n_features_in_)]
        if input_features is not None and len(columns := list(input_features)) != self.n_features_in_:
            raise InputError(f"There are {len(columns)} names for {self.n_features_in_} columns.")
        return np.array(self.recipe_.edge_names(columns), object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags


class WordHMM(WordClassifier):
    """A left-to-right HMM for each word, on the frames and `deltas` orders of their deltas."""

    def __init__(self, n_states: int = N_STATES, deltas: int = 2) -> None:
        self.n_states = n_states
        self.deltas = deltas

    def fit(self, X: Iterable[Floats], y: ArrayLike) -> Self:
        X = as_batch(X)
        check_consistent_length(X, y)
        check_deltas(self.deltas)
        labels, self.n_features_in_ = self._encode(y), _prepared(X[0]).shape[1]
        self.model_ = fit_words(self._frames(X), labels, self.n_states)
        return self

    def n_best(self, X: Sequence[Floats], n: int = 5) -> list[list[tuple[Any, float]]]:
        """For each utterance, the `n` likeliest words and their log likelihoods per frame, best first."""
        check_is_fitted(self)
        words = self.classes_.tolist()
        return [[(words[i], float(row[i])) for i in np.argsort(-row, kind="stable")[:n]] for row in self._scores(X)]

    def _scores(self, X: Sequence[Floats]) -> Floats:
        return np.stack(list(spread(self.model_.scores, self._frames(X), local=True)))

    def _frames(self, X: Sequence[Floats]) -> list[Floats]:
        return [_prepared(frames, self.deltas, self.n_features_in_) for frames in as_batch(X)]


def _column_names(frames: ArrayLike) -> list[str]:
    return [str(name) for name in getattr(frames, "columns", ())]


def _edges(recipe: Recipe, frames: ArrayLike) -> Floats:
    return recipe.edges(_prepared(frames, int(recipe.delta_streams), recipe.n_dims)).ravel()


def _prepared(frames: ArrayLike, deltas: int = 0, n_dims: int | None = None) -> Floats:
    array = stretch(np.asarray(frames, np.float32), 1)
    if n_dims not in (None, array.shape[1]):
        raise InputError(f"An utterance has {array.shape[1]} columns, and the first in `fit` had {n_dims}.")
    if not np.vdot(array, array) < np.inf:
        raise InputError("The frames hold NaN or infinity.")
    return add_deltas(array, deltas) if deltas else array
