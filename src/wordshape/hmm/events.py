"""An utterance as a sequence of distributions: the states of an HMM trained on it alone."""

from dataclasses import dataclass

import numpy as np

from wordshape.arrays import Floats, Ints, for_kernel
from wordshape.errors import InputError
from wordshape.hmm import _kernels
from wordshape.hmm.chains import stretch

# One utterance gives a state about three frames, so the estimate leans on a prior.
_PRIOR_FRAMES = 5.0
_PRIOR_SHARE = 0.35  # of the utterance's variance
_TRUST = 0.6  # how far that variance leans on the typical one, where one is given
_BY_CHANGE = 0.5  # how far events are spaced by spectral change and not by time, which evens out the tempo
_ROUNDS = 3
_RIDGE = 1e-9  # of each variance, for an utterance that does not span its dimensions


@dataclass(frozen=True, slots=True)
class Events:
    means: Floats  # (n_events, n_dims)
    variances: Floats  # (n_events, n_dims)
    starts: Floats | None = None  # (n_events,), in frames of the input
    covariances: Floats | None = None  # (n_events, n_dims, n_dims), if they were asked for


def fit_events(frames: Floats, n_events: int = 25, *, typical: Floats | None = None, full: bool = False) -> Events:
    """MAP-train a left-to-right HMM on frames of shape (n_frames, n_dims), by Viterbi training.

    A short utterance is interpolated to three frames an event. `full` also estimates full covariances.

    The prior comes from the utterance alone, so its structure is exactly invariant: to a gain and offset in each
    dimension, and with `full` to any invertible affine map. `typical`, each dimension's usual variance, gives up all
    but the offset for a steadier estimate.
    """
    if n_events < 2:
        raise InputError(f"A structure needs at least 2 events, not {n_events}.")
    frames = stretch(frames, 1)
    if typical is not None and typical.shape != frames.shape[1:]:
        raise InputError(f"There are {len(typical)} typical variances for {frames.shape[1]} dimensions.")
    if full and typical is None:
        return _affine_events(frames, n_events)
    trust, typical = (0.0, np.zeros_like(frames[0])) if typical is None else (_TRUST, for_kernel(typical))
    means, variances, places, cuts, scale = _train(frames, typical, trust, n_events, tied=False)
    if not full:
        return Events(means, variances, places[cuts])
    return _full_events(frames, places, cuts, np.diag(scale.astype(np.float64) ** 2))


def _train(
    frames: Floats, typical: Floats, trust: float, n_events: int, *, tied: bool
) -> tuple[Floats, Floats, Floats, Ints, Floats]:
    prior = (_PRIOR_FRAMES, _PRIOR_SHARE, trust, _BY_CHANGE)
    return _kernels.train_events(frames, typical, n_events, _ROUNDS, prior, tied)


def _affine_events(frames: Floats, n_events: int) -> Events:
    """Whitening leaves only a rotation of any affine map, and states with one variance each cannot see a rotation."""
    centred = frames - frames.mean(axis=0, dtype=np.float64)
    spread = centred.T @ centred / len(frames)
    spread += np.diag(_RIDGE * spread.diagonal() + np.square(np.spacing(np.abs(frames).max(axis=0)), dtype=float))
    white = for_kernel(np.linalg.solve(np.linalg.cholesky(spread), centred.T).T)
    _, _, places, cuts, _ = _train(white, np.ones_like(white[0]), 1.0, n_events, tied=True)
    return _full_events(frames, places, cuts, spread)


def _full_events(frames: Floats, places: Floats, cuts: Ints, spread: Floats) -> Events:
    """The MAP estimates from the frames at `places`, divided at `cuts`, under a prior that follows `spread`."""
    parts = np.split(_kernels.interpolate(frames, places).astype(np.float64), cuts[1:])
    means, prior = np.stack([part.mean(axis=0) for part in parts]), _PRIOR_FRAMES * _PRIOR_SHARE * spread
    residuals = [part - mean for part, mean in zip(parts, means, strict=True)]
    covariances = np.stack([(part.T @ part + prior) / (len(part) + _PRIOR_FRAMES) for part in residuals])
    return Events(means, covariances.diagonal(axis1=1, axis2=2), places[cuts], covariances)
