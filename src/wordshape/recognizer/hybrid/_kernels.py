import numpy as np

from wordshape.arrays import Floats, Ints
from wordshape.jit import kernel

f32 = np.float32


@kernel
def _worst_stretch(values: Floats, length: int) -> float:
    length = min(length, len(values))
    total = worst = 0.0
    for i in range(len(values)):
        total += values[i] - (values[i - length] if i >= length else 0)
        worst = total if i < length else min(worst, total)
    return worst / length


@kernel
def _highest(values: Floats, floor: float) -> float:
    lanes, whole = np.empty(16, f32), len(values) // 16 * 16  # a plain running maximum does not vectorise
    for lane in range(16):
        lanes[lane] = floor
    for start in range(0, whole, 16):
        part = values[start:]
        for lane in range(16):
            lanes[lane] = part[lane] if part[lane] > lanes[lane] else lanes[lane]
    for i in range(whole, len(values)):
        floor = max(floor, values[i])
    for lane in range(16):
        floor = max(floor, lanes[lane])
    return floor


@kernel
def measure_match(
    cosines: Floats, points: Floats, rows: Floats, path: Ints, start: int, stop: int
) -> tuple[float, float, float, float, float]:
    """Advantage, worst stretch, cover, worst cover and drift of a path through `rows`: states `start` to `stop`."""
    n_steps, n_dims = points.shape
    along, cover, drift = np.empty(n_steps, f32), np.empty(stop - start - 2, f32), np.zeros(n_dims, f32)
    for s in range(len(cover)):
        cover[s] = -1
        for t in range(n_steps):
            cover[s] = max(cover[s], cosines[t, start + 1 + s])
    n_inside, advantage = 0, 0.0
    for t in range(n_steps):
        state = path[t]
        if not start < state < stop - 1:
            continue
        along[n_inside] = cosines[t, state]
        n_inside += 1
        advantage += cosines[t, state] - _highest(cosines[t, stop - 1 :], _highest(cosines[t, : start + 1], -1.0))
        point_square = row_square = f32(1e-12)
        for d in range(n_dims):
            point_square += points[t, d] * points[t, d]
            row_square += rows[state - start, d] * rows[state - start, d]
        explained, scale = cosines[t, state] / row_square, f32(1) / np.sqrt(point_square)
        for d in range(n_dims):
            drift[d] += scale * (points[t, d] - explained * rows[state - start, d])
    if n_inside == 0:
        return -1.0, -1.0, -1.0, -1.0, 1.0
    drift_square = 0.0
    for d in range(n_dims):
        drift_square += drift[d] * drift[d]
    worst, mean_cover = _worst_stretch(along[:n_inside], 8), _worst_stretch(cover, len(cover))
    return advantage / n_inside, worst, mean_cover, _worst_stretch(cover, 3), np.sqrt(drift_square) / n_inside
