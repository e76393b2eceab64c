import numpy as np

from wordshape.arrays import Floats, Ints
from wordshape.jit import kernel

f32 = np.float32
NEVER = f32(-1e30)  # a log probability of zero that stays finite when added up


@kernel
def lattice(scores: Floats, moves: Floats, entry: Floats, best: Floats) -> None:
    """Viterbi's recursion. `best` has a row for each frame, or two used in turn, after two columns of padding.

    `moves[k, s]` is the log probability of reaching state `s` from `k` states before it.
    """
    n_frames, n_states = scores.shape
    stay, step, skip = moves[0], moves[1], moves[2]
    for t in range(len(best)):
        best[t, 0] = best[t, 1] = NEVER
    for s in range(n_states):
        best[0, s + 2] = entry[s] + scores[0, s]
    for t in range(1, n_frames):
        old, new = (t - 1, t) if len(best) > 2 else (~t & 1, t & 1)
        for s in range(n_states):
            a, b, c = best[old, s + 2] + stay[s], best[old, s + 1] + step[s], best[old, s] + skip[s]
            a = a if a > b else b
            best[new, s + 2] = (a if a > c else c) + scores[t, s]


@kernel
def best_totals(scores: Floats, moves: Floats, entry: Floats, leave: Floats, sizes: Ints) -> Floats:
    n_views, n_frames, n_states = scores.shape
    best, totals = np.empty((2, n_states + 2), f32), np.empty((n_views, len(sizes)), f32)
    for view in range(n_views):
        lattice(scores[view], moves, entry, best)
        last, start = best[(n_frames - 1) % 2, 2:], 0
        for model in range(len(sizes)):
            total = NEVER
            for s in range(start, start + sizes[model]):
                total = max(total, last[s] + leave[s])
            totals[view, model] = total
            start += sizes[model]
    return totals


@kernel
def best_path(scores: Floats, moves: Floats, entry: Floats, leave: Floats) -> Ints:
    n_frames, n_states = scores.shape
    best, path = np.empty((n_frames, n_states + 2), f32), np.empty(n_frames, np.int64)
    lattice(scores, moves, entry, best)
    state = 0
    for s in range(n_states):
        if best[-1, s + 2] + leave[s] > best[-1, state + 2] + leave[state]:
            state = s
    for t in range(n_frames - 1, 0, -1):
        path[t], back = state, 0
        for k in range(1, min(state, 2) + 1):
            if best[t - 1, state + 2 - k] + moves[k, state] > best[t - 1, state + 2 - back] + moves[back, state]:
                back = k
        state -= back
    path[0] = state
    return path


@kernel
def interpolate(frames: Floats, places: Floats) -> Floats:
    result = np.empty((len(places), frames.shape[1]), f32)
    for t in range(len(places)):
        low = int(places[t])
        high, share = min(low + 1, len(frames) - 1), f32(places[t] - low)
        for d in range(frames.shape[1]):
            result[t, d] = frames[low, d] + share * (frames[high, d] - frames[low, d])
    return result


@kernel
def _standardise(frames: Floats, typical: Floats, trust: float, centre: Floats, scale: Floats) -> Floats:
    n_frames, n_dims = frames.shape
    result = np.empty((n_frames, n_dims), f32)
    for d in range(n_dims):
        mean, scatter = 0.0, 0.0
        for t in range(n_frames):
            mean += frames[t, d]
        mean /= n_frames
        for t in range(n_frames):
            scatter += (frames[t, d] - mean) ** 2
        centre[d] = mean
        scale[d] = max(np.sqrt((1 - trust) * scatter / n_frames + trust * typical[d]), 1e-5 * abs(mean), 1e-12)
        for t in range(n_frames):
            result[t, d] = (frames[t, d] - centre[d]) / scale[d]
    return result


@kernel
def _pace(frames: Floats, length: int, by_change: float) -> Floats:
    """`length` places in time, evenly spaced on a clock that runs faster while the sound changes."""
    last = len(frames) - 1
    clock, places = np.zeros(last + 1), np.zeros(length)
    for t in range(last):
        a, b, c, d = max(t - 3, 0), max(t - 1, 0), min(t + 2, last), min(t + 4, last)
        change = f32(1e-12)
        for k in range(frames.shape[1]):
            change += (
                2 * (frames[c, k] - frames[b, k]) + frames[d, k] + frames[t + 1, k] - frames[t, k] - frames[a, k]
            ) ** 2
        clock[t + 1] = clock[t] + np.sqrt(change)
    if last == 0:
        return places
    total, t = clock[last], 0
    for i in range(last + 1):
        clock[i] = by_change * clock[i] / total + (1 - by_change) * i / last
    for i in range(length):
        now = i / (length - 1)
        while t < last - 1 and clock[t + 1] < now:
            t += 1
        places[i] = t + min(1.0, (now - clock[t]) / (clock[t + 1] - clock[t]))
    return places


@kernel
def _estimate(
    frames: Floats, path: Ints, weight: float, variance: float, tied: bool, means: Floats, variances: Floats
) -> None:
    """The MAP update. Each state's prior counts as `weight` frames of the given variance.

    `tied` gives a state one variance for all its dimensions.
    """
    n_states, n_dims = means.shape
    counts = np.zeros(n_states, f32)
    for s in range(n_states):
        for d in range(n_dims):
            means[s, d], variances[s, d] = 0, weight * variance
    for t in range(len(frames)):
        counts[path[t]] += 1
        for d in range(n_dims):
            means[path[t], d] += frames[t, d]
    for s in range(n_states):
        for d in range(n_dims):
            means[s, d] /= counts[s]
    for t in range(len(frames)):
        for d in range(n_dims):
            variances[path[t], d] += (frames[t, d] - means[path[t], d]) ** 2
    for s in range(n_states):
        total = f32(0)
        for d in range(n_dims):
            variances[s, d] /= counts[s] + f32(weight)
            total += variances[s, d]
        for d in range(n_dims if tied else 0):
            variances[s, d] = total / f32(n_dims)


@kernel
def _log_densities(columns: Floats, means: Floats, variances: Floats, scores: Floats) -> None:
    """Each frame's log density in each state, less half its squared distance, in states, from the state's home."""
    n_states, n_dims = means.shape
    n_frames = columns.shape[1]
    row, pull = np.empty(n_frames, f32), f32(n_states / n_frames)
    for s in range(n_states):
        constant, home = f32(0), f32((s + 0.5) * n_frames / n_states - 0.5)
        for start in range(0, n_dims, 32):  # a product of hundreds of variances would underflow
            determinant = 1.0
            for d in range(start, min(start + 32, n_dims)):
                determinant *= variances[s, d]
            constant += f32(np.log(determinant))
        for t in range(n_frames):
            row[t] = constant + (pull * (f32(t) - home)) ** 2
        for d in range(n_dims):
            mean, precision = means[s, d], f32(1) / variances[s, d]
            for t in range(n_frames):
                row[t] += (columns[d, t] - mean) ** 2 * precision
        for t in range(n_frames):
            scores[t, s] = f32(-0.5) * row[t]


@kernel
def train_events(
    frames: Floats, typical: Floats, n_states: int, rounds: int, prior: tuple[float, float, float, float], tied: bool
) -> tuple[Floats, Floats, Floats, Ints, Floats]:
    """The states' means and variances; the places sampled, and each state's first; each dimension's scale."""
    weight, share, trust, by_change = prior
    n_frames, n_dims = max(len(frames), 3 * n_states), frames.shape[1]
    centre, scale = np.empty(n_dims, f32), np.empty(n_dims, f32)
    frames = _standardise(frames, typical, trust, centre, scale)
    places = _pace(frames, n_frames, by_change)
    frames = interpolate(frames, places)
    means, variances = np.empty((n_states, n_dims), f32), np.empty((n_states, n_dims), f32)
    scores, moves = np.empty((n_frames, n_states), f32), np.zeros((3, n_states), f32)
    entry, leave, path = np.empty(n_states, f32), np.empty(n_states, f32), np.empty(n_frames, np.int64)
    columns = np.empty((n_dims, n_frames), f32)
    for s in range(n_states):
        moves[2, s] = entry[s] = leave[s] = NEVER
    entry[0] = leave[-1] = 0
    for t in range(n_frames):
        path[t] = t * n_states // n_frames
        for d in range(n_dims):
            columns[d, t] = frames[t, d]
    _estimate(frames, path, weight, share, tied, means, variances)
    for _ in range(rounds):
        _log_densities(columns, means, variances, scores)
        path = best_path(scores, moves, entry, leave)
        _estimate(frames, path, weight, share, tied, means, variances)
    for s in range(n_states):
        for d in range(n_dims):
            means[s, d] = means[s, d] * scale[d] + centre[d]
            variances[s, d] *= scale[d] * scale[d]
    cuts = np.empty(n_states, np.int64)
    for t in range(n_frames - 1, -1, -1):
        cuts[path[t]] = t
    return means, variances, places, cuts, scale


@kernel
def hold_states(scores: Floats, totals: Floats, starts: Ints, first: Floats, costs: Floats, now: int) -> None:
    """Fill the rows after the first `len(costs)`, which are the past; the row after those is step `now`.

    A state that is held for some steps adds their mean score, less the cost of so many. `totals[t, s + 1]` is the best
    sum over a word's states up to `s`, if that ends with row `t`, and `starts` has the step at which that path began.
    `first` is 1 at the first state of each word, which may be entered at any step.
    """
    longest, n_states = len(costs), scores.shape[1]
    held = np.empty(n_states, f32)
    for t in range(longest, len(scores)):
        best, began = totals[t, 1:], starts[t, 1:]
        for s in range(n_states):
            held[s], best[s], began[s] = 0, NEVER, 0
        for d in range(1, longest + 1):
            row, before, begun = scores[t - d + 1], totals[t - d], starts[t - d]
            share, cost, entered = f32(1 / d), costs[d - 1], now + t - longest - d + 1
            for s in range(n_states):
                held[s] += row[s]
                total = (f32(0) if first[s] > 0 else before[s]) + held[s] * share - cost
                start = entered if first[s] > 0 else begun[s]
                began[s] = start if total > best[s] else began[s]
                best[s] = total if total > best[s] else best[s]


@kernel
def trace_states(scores: Floats, totals: Floats, costs: Floats, row: int, first: int, size: int) -> tuple[Floats, Ints]:
    """What each of a word's states added on the path that `hold_states` ended at `row`, and the steps that it held."""
    gains, lengths = np.empty(size, f32), np.empty(size, np.int64)
    for s in range(first + size - 1, first - 1, -1):
        held, best, length = f32(0), f32(-np.inf), 1
        for d in range(1, min(len(costs), row) + 1):
            held += scores[row - d + 1, s]
            gain = held / f32(d) - costs[d - 1]
            total = gain + (totals[row - d, s] if s > first else f32(0))
            if total > best:
                best, length, gains[s - first] = total, d, gain
        row, lengths[s - first] = max(row - length, 1), length
    return gains, lengths
