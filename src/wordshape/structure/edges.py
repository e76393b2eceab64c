"""Bhattacharyya distances between events. Pairs follow `np.triu_indices(n_events, 1)`."""

from math import comb, isqrt

import numpy as np
from numpy.typing import ArrayLike

from wordshape.arrays import Floats, for_kernel
from wordshape.errors import InputError
from wordshape.hmm import Events
from wordshape.structure import _kernels

N_EVENTS = 25
MAX_EVENTS = 100

_SURE = 3.5  # standard errors, by which a pattern in a row of edges is no accident


def bhattacharyya_edges(events: Events) -> Floats:
    """Distances in nats between all pairs of events in each dimension, shape (n_dims, n_pairs); Qiao et al., eq. 4."""
    return stream_edges(Events(events.means, events.variances))


def stream_edges(events: Events, width: int = 1, *, root: bool = False) -> Floats:
    """Distances within each run of `width` adjacent dimensions, shape (n_dims - width + 1, n_pairs), or their roots.

    Events that have full covariances are compared by them. The log term then takes the determinant of the averaged
    covariance: as eq. 4 is printed, an event would not be at distance 0 from itself.
    """
    if events.means.ndim != 2 or events.means.shape != events.variances.shape:
        raise InputError("The events' means and variances must both have shape (n_events, n_dims).")
    n_events, n_dims = events.means.shape
    if not 1 <= width <= n_dims:
        raise InputError(f"The stream width must be from 1 to {n_dims}, not {width}.")
    if events.covariances is not None:
        if events.covariances.shape != (n_events, n_dims, n_dims):
            raise InputError("The events' covariances must have shape (n_events, n_dims, n_dims).")
        # In units of each dimension's spread, since the kernel's floor under a variance is a fixed number.
        scale = (events.covariances.diagonal(axis1=1, axis2=2).mean(axis=0, dtype=np.float64) + 1e-200) ** -0.5
        means, covariances = (
            np.ascontiguousarray(part) for part in (events.means * scale, events.covariances * np.outer(scale, scale))
        )
        return _kernels.full_edges(means, covariances, width) ** (0.5 if root else 1)
    return _kernels.diagonal_edges(for_kernel(events.means), for_kernel(events.variances), width, root)


def distance_matrices(edges: Floats) -> Floats:
    """Edges of shape (..., n_pairs) as symmetric matrices, shape (..., n_events, n_events)."""
    n_events = _count_events(edges)
    rows, columns = np.triu_indices(n_events, 1)
    matrices = np.zeros((*edges.shape[:-1], n_events, n_events), edges.dtype)
    matrices[..., rows, columns] = matrices[..., columns, rows] = edges
    return matrices


def structure_distance(first: ArrayLike, second: ArrayLike, n_events: int | None = None) -> float:
    """How far two structures differ: `sqrt(sum((first - second)²) / n_events)`.

    Each has shape (n_streams, n_pairs), or is a row of `Structure`'s output, whose `n_events` is read from the edges
    unless it is given. On root edges the distance stands for the gap that is left after the best shift and rotation
    (Qiao et al., Fig. 3), without estimating either.
    """
    one, other = np.atleast_2d(first, second)
    if one.shape != other.shape:
        raise InputError(f"Structures of shapes {np.shape(first)} and {np.shape(second)} cannot be compared.")
    if n_events is None:
        n_events = _count_events(one) if len(one) > 1 else events_in_row((one + other).ravel())
    if n_events is None or n_events < 2 or one.size % comb(n_events, 2):
        raise InputError(f"Give the n_events that these {one.size} edges were made with.")
    return float(np.sqrt(np.sum((one - other) ** 2) / n_events))


def events_in_row(row: Floats) -> int | None:
    """The number of events behind streams of edges that lie end to end, or None if there is no telling.

    Several numbers may fit the row's length. Under the right one, the edges between neighbouring events are the short
    ones. Where none shows that, it is the papers' number or that of a single stream.
    """
    fitting = [n for n in range(3, MAX_EVENTS + 1) if len(row) % comb(n, 2) == 0]
    ranks = np.searchsorted(np.sort(row), row) / len(row)

    def evidence(n_events: int) -> float:
        apart = np.subtract(*np.triu_indices(n_events, 1)) < -1
        totals = ranks.reshape(-1, len(apart)).sum(axis=0)
        return float(totals @ (apart - apart.mean()) / (apart.std() * np.sqrt(len(row) / 12)))

    if fitting and evidence(best := max(fitting, key=evidence)) > _SURE:
        return best
    return next((n for n in fitting if n == N_EVENTS or comb(n, 2) == len(row)), None)


def _count_events(edges: Floats) -> int:
    n_events = (1 + isqrt(1 + 8 * edges.shape[-1])) // 2
    if comb(n_events, 2) != edges.shape[-1]:
        raise InputError(f"{edges.shape[-1]} edges are not all the pairs of any number of events.")
    return n_events
