"""Estimators whose samples are utterances. A batch is a list of arrays, with time on axis 0."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from wordshape.arrays import Floats
from wordshape.audio import RATE, Audio, load_audio
from wordshape.errors import InputError, SettingError
from wordshape.estimators.base import WordClassifier
from wordshape.frontend import find_utterance, whole_utterance
from wordshape.hmm import fit_words
from wordshape.hmm.words import N_STATES
from wordshape.parallel import MANY_CLIPS, spread
from wordshape.structure import Recipe


class _Stateless(TransformerMixin, BaseEstimator):
    def fit(self, X: Any, y: Any = None) -> Self:
        """There is nothing to learn."""
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = tags.input_tags.two_d_array = False
        return tags


class MFCC(_Stateless):
    """Waveforms at `rate`, or audio files, to frames of shape (n_frames, 13 * (deltas + 1)).

    A frame is log energy and 12 MFCC, less their means over the utterance, then `deltas` orders of deltas. `warp` is
    the all-pass factor. `trim` keeps only the speech span, where there is one.
    """

    def __init__(self, rate: float = RATE, deltas: int = 2, warp: float = 0.0, trim: bool = True) -> None:
        self.rate = rate
        self.deltas = deltas
        self.warp = warp
        self.trim = trim

    def transform(self, X: Sequence[Audio]) -> list[Floats]:
        if self.deltas not in (0, 1, 2) or not -1 < self.warp < 1:
            raise SettingError("deltas must be 0, 1 or 2, and the warp must lie between -1 and 1.")
        return list(spread(self._frames, list(X), batch=128, fork=len(X) > MANY_CLIPS))

    def _frames(self, audio: Audio) -> Floats:
        samples = load_audio(audio, self.rate)
        utterance = (find_utterance(samples) if self.trim else None) or whole_utterance(samples)
        return utterance.frames(self.warp, self.deltas)


class Structure(_Stateless):
    """Frames to a matrix of edges, shape (n_utterances, n_streams * n_pairs). The defaults give the papers' 3,900."""

    def __init__(
        self,
        n_events: int = 25,
        stream_width: int = 1,
        root: bool = True,
        full_covariance: bool = False,
        delta_streams: bool = False,
    ) -> None:
        self.n_events = n_events
        self.stream_width = stream_width
        self.root = root
        self.full_covariance = full_covariance
        self.delta_streams = delta_streams

    def transform(self, X: Sequence[Floats]) -> Floats:
        recipe = Recipe(**self.get_params())
        edges = spread(partial(_edges, recipe), list(X), batch=128)
        return np.fromiter(edges, np.dtype((np.float32, recipe.n_edges)), len(X))


class WordHMM(WordClassifier):
    """A left-to-right HMM for each word, on frames such as `MFCC` gives."""

    def __init__(self, n_states: int = N_STATES) -> None:
        self.n_states = n_states

    def fit(self, X: Sequence[Floats], y: ArrayLike) -> Self:
        check_consistent_length(X, y)
        self.model_ = fit_words([_checked(frames) for frames in X], self._encode(y), self.n_states)
        return self

    def n_best(self, X: Sequence[Floats], n: int = 5) -> list[list[tuple[Any, float]]]:
        """For each utterance, the `n` likeliest words and their log likelihoods per frame, best first."""
        check_is_fitted(self)
        words = self.classes_.tolist()
        return [[(words[i], float(row[i])) for i in np.argsort(-row, kind="stable")[:n]] for row in self._scores(X)]

    def _scores(self, X: Sequence[Floats]) -> Floats:
        return np.stack(list(spread(self.model_.scores, [_checked(frames) for frames in X], local=True)))


def _edges(recipe: Recipe, frames: Floats) -> Floats:
    return recipe.edges(_checked(frames)).ravel()


def _checked(frames: ArrayLike) -> Floats:
    array = np.asarray(frames, np.float32)
    if not np.vdot(array, array) < np.inf:
        raise InputError("The frames hold NaN or infinity.")
    return array
