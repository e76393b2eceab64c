"""Bhattacharyya distances between events. Pairs follow `np.triu_indices(n_events, 1)`."""

from math import isqrt

import numpy as np

from wordshape.arrays import Floats, for_kernel
from wordshape.errors import InputError
from wordshape.hmm import Events
from wordshape.structure import _kernels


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
        means, covariances = (np.ascontiguousarray(part, np.float64) for part in (events.means, events.covariances))
        return _kernels.full_edges(means, covariances, width) ** (0.5 if root else 1)
    return _kernels.diagonal_edges(for_kernel(events.means), for_kernel(events.variances), width, root)


def distance_matrices(edges: Floats) -> Floats:
    """Edges of shape (..., n_pairs) as symmetric matrices, shape (..., n_events, n_events)."""
    n_events = _count_events(edges)
    rows, columns = np.triu_indices(n_events, 1)
    matrices = np.zeros((*edges.shape[:-1], n_events, n_events), edges.dtype)
    matrices[..., rows, columns] = matrices[..., columns, rows] = edges
    return matrices


def structure_distance(first: Floats, second: Floats) -> float:
    """How far two structures of shape (n_streams, n_pairs) differ: `sqrt(sum((first - second)²) / n_events)`.

    On root edges it stands for the gap that is left after the best shift and rotation (Qiao et al., Fig. 3), without
    estimating either.
    """
    if first.shape != second.shape:
        raise InputError(f"Structures of shapes {first.shape} and {second.shape} cannot be compared.")
    return float(np.sqrt(np.sum((first - second) ** 2) / _count_events(first)))


def _count_events(edges: Floats) -> int:
    n_events = (1 + isqrt(1 + 8 * edges.shape[-1])) // 2
    if n_events * (n_events - 1) != 2 * edges.shape[-1]:
        raise InputError(f"{edges.shape[-1]} edges are not all the pairs of any number of events.")
    return n_events
