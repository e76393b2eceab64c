"""An utterance as a sequence of distributions: the states of an HMM trained on it alone."""

from dataclasses import dataclass

import numpy as np

from wordshape.arrays import Floats, Ints
from wordshape.errors import InputError
from wordshape.hmm import _kernels
from wordshape.hmm.chains import stretch

# One utterance gives a state about three frames, so the estimate leans on a prior.
_PRIOR_FRAMES = 5.0
_PRIOR_SHARE = 0.35  # of the utterance's variance
_TRUST = 0.6  # how far that variance leans on the typical one, where one is given
_BY_CHANGE = 0.5  # how far events are spaced by spectral change and not by time, which evens out the tempo
_ROUNDS = 3


@dataclass(frozen=True, slots=True)
class Events:
    means: Floats  # (n_events, n_dims)
    variances: Floats  # (n_events, n_dims)
    starts: Floats | None = None  # (n_events,), in frames of the input
    covariances: Floats | None = None  # (n_events, n_dims, n_dims), if they were asked for


def fit_events(frames: Floats, n_events: int = 25, *, typical: Floats | None = None, full: bool = False) -> Events:
    """MAP-train a left-to-right HMM on frames of shape (n_frames, n_dims), by Viterbi training.

    A short utterance is interpolated to three frames an event. `full` also estimates full covariances.

    The prior comes from the utterance alone, so its structure is exactly invariant to a gain and offset in each
    dimension. `typical`, each dimension's usual variance, gives up exactness in the gain for a steadier estimate.
    """
    if n_events < 2:
        raise InputError(f"A structure needs at least 2 events, not {n_events}.")
    frames = stretch(frames, 1)
    if typical is not None and typical.shape != frames.shape[1:]:
        raise InputError(f"There are {len(typical)} typical variances for {frames.shape[1]} dimensions.")
    prior = (_PRIOR_FRAMES, _PRIOR_SHARE, 0.0 if typical is None else _TRUST, _BY_CHANGE)
    typical = np.zeros_like(frames[0]) if typical is None else np.asarray(typical, np.float32)
    means, variances, places, cuts, scale = _kernels.train_events(frames, typical, n_events, _ROUNDS, prior)
    covariances = _full_covariances(_kernels.interpolate(frames, places), cuts, scale) if full else None
    return Events(means, variances, places[cuts], covariances)


def _full_covariances(frames: Floats, cuts: Ints, scale: Floats) -> Floats:
    prior = _PRIOR_FRAMES * _PRIOR_SHARE * np.diag(scale.astype(np.float64) ** 2)
    residuals = [part - part.mean(axis=0) for part in np.split(frames.astype(np.float64), cuts[1:])]
    return np.stack([(part.T @ part + prior) / (len(part) + _PRIOR_FRAMES) for part in residuals])
