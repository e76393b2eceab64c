"""Structures as points, and the shift and rotation that bring two together (Qiao et al., Fig. 3)."""

import numpy as np

from wordshape.arrays import Floats


def lay_out(matrix: Floats, n_dims: int = 2) -> Floats:
    """Points of shape (n_events, n_dims) whose distances come closest to the matrix's, by classical scaling."""
    squares = matrix.astype(np.float64) ** 2
    inner = -0.5 * (squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean())
    values, vectors = np.linalg.eigh(inner)
    points: Floats = vectors[:, ::-1][:, :n_dims] * np.sqrt(np.maximum(values[::-1][:n_dims], 0))
    return points * np.where(points[0] > 0, -1, 1)  # an axis has no sign of its own, so the first event fixes it


def superimpose(points: Floats, target: Floats) -> Floats:
    """The points after the shift and the rotation, or mirrored rotation, that bring them closest to the target."""
    centred = points - points.mean(axis=0)
    left, _, right = np.linalg.svd(centred.T @ (target - target.mean(axis=0)))
    moved: Floats = centred @ left @ right + target.mean(axis=0)
    return moved


def overlay(matrices: list[Floats]) -> list[Floats]:
    """Each structure in the plane of the first, turned to fit it in all their dimensions; each (n_events, 2)."""
    clouds = [lay_out(matrix, len(matrix)) for matrix in matrices]
    return [superimpose(cloud, clouds[0])[:, :2] for cloud in clouds]
