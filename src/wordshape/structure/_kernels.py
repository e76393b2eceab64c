import numpy as np

from wordshape.arrays import Floats
from wordshape.jit import kernel, log32

f32 = np.float32


@kernel
def diagonal_edges(means: Floats, variances: Floats, width: int, root: bool) -> Floats:
    n_events, n_dims = means.shape
    n_pairs = n_events * (n_events - 1) // 2
    edges = np.empty((n_dims, n_pairs), f32)
    # Every pair's values are first laid side by side, so that the arithmetic runs in one long vectorised loop.
    gap, first, second = np.empty(n_pairs, f32), np.empty(n_pairs, f32), np.empty(n_pairs, f32)
    for d in range(n_dims):
        pair = np.uint64(0)  # unsigned, so that indexing needs no test for a negative
        for i in range(n_events):
            mean, variance = means[i, d], variances[i, d]
            for j in range(np.uint64(i + 1), np.uint64(n_events)):
                gap[pair], first[pair], second[pair] = mean - means[j, d], variance, variances[j, d]
                pair += np.uint64(1)
        for k in range(n_pairs):
            share = first[k] / second[k]
            spread = log32(f32(1) + f32(0.25) * (share - f32(1)) * (share - f32(1)) / share)
            edges[d, k] = f32(0.25) * (gap[k] * gap[k] / (first[k] + second[k]) + spread)
    for stream in range(n_dims - width + 1):
        row = edges[stream]
        for d in range(stream + 1, stream + width):
            for k in range(n_pairs):
                row[k] += edges[d, k]
        for k in range(n_pairs if root else 0):
            row[k] = np.sqrt(row[k])
    return edges[: n_dims - width + 1]


@kernel
def _factor(matrix: Floats) -> float:
    """Overwrite the lower triangle with its Cholesky factor, and return half the log determinant."""
    logs = 0.0
    for i in range(len(matrix)):
        for j in range(i + 1):
            total = matrix[i, j]
            for k in range(j):
                total -= matrix[i, k] * matrix[j, k]
            matrix[i, j] = np.sqrt(max(total, 1e-20)) if i == j else total / matrix[j, j]
        logs += np.log(matrix[i, i])
    return logs


@kernel
def full_edges(means: Floats, covariances: Floats, width: int) -> Floats:
    n_events, n_dims = means.shape
    edges = np.empty((n_dims - width + 1, n_events * (n_events - 1) // 2), f32)
    matrix, solved, own = np.empty((width, width)), np.empty(width), np.empty(n_events)
    for s in range(len(edges)):
        pair = edges.shape[1]
        for i in range(n_events - 1, -1, -1):
            pair -= n_events - 1 - i
            for j in range(i, n_events):
                for a in range(width):
                    for b in range(a + 1):
                        matrix[a, b] = (covariances[i, s + a, s + b] + covariances[j, s + a, s + b]) / 2
                half_log_determinant, shift = _factor(matrix), 0.0
                if j == i:
                    own[i] = half_log_determinant
                    continue
                for a in range(width):
                    total = means[i, s + a] - means[j, s + a]
                    for b in range(a):
                        total -= matrix[a, b] * solved[b]
                    solved[a] = total / matrix[a, a]
                    shift += solved[a] * solved[a]
                edges[s, pair + j - i - 1] = max(0.0, shift / 8 + half_log_determinant - (own[i] + own[j]) / 2)
    return edges
