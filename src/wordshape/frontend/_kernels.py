import numpy as np
from numpy.typing import NDArray

from wordshape.arrays import Floats, Ints
from wordshape.jit import kernel, log32

f32 = np.float32


@kernel
def window_frames(samples: Floats, window: Floats, hop: int, frames: Floats, energy: Floats) -> None:
    """Fill each frame with its samples less their mean, pre-emphasised, windowed and padded."""
    size = len(window)
    for t in range(len(frames)):
        source, frame = samples[t * hop : t * hop + size], frames[t]
        mean = f32(0)
        for i in range(size):
            mean += source[i]
        mean /= f32(size)
        total = f32(0)
        for i in range(size):
            total += (source[i] - mean) * (source[i] - mean)
        energy[t] = total
        offset = f32(0.03) * mean
        frame[0] = (f32(0.03) * source[0] - offset) * window[0]
        later, weights, rest, padding = source[1:], window[1:], frame[1:], frame[size:]
        for i in range(size - 1):
            rest[i] = (later[i] - f32(0.97) * source[i] - offset) * weights[i]
        for i in range(len(padding)):
            padding[i] = 0


@kernel
def squared_magnitudes(pairs: Floats, power: Floats) -> None:
    for t in range(len(power)):
        for k in range(power.shape[1]):
            power[t, k] = pairs[t, 2 * k] * pairs[t, 2 * k] + pairs[t, 2 * k + 1] * pairs[t, 2 * k + 1]


@kernel
def _add_floor_and_log(values: Floats, share: float) -> None:
    total = f32(0)
    for i in range(len(values)):
        total += values[i]
    floor = f32(share * total / len(values) + 1e-30)
    for i in range(len(values)):
        values[i] = log32(values[i] + floor)


@kernel
def cepstra(power: Floats, energy: Floats, bank: Floats, basis: Floats, floor: float, centre: bool) -> Floats:
    bands, logs = np.dot(power, bank), energy.copy()
    _add_floor_and_log(bands.ravel(), floor)
    _add_floor_and_log(logs, floor)
    frames: Floats = np.dot(bands, basis)
    means = np.zeros(frames.shape[1], f32)
    for t in range(len(frames)):
        frames[t, 0] = logs[t]
        for k in range(len(means)):
            means[k] += frames[t, k] * f32(centre / len(frames))
    for t in range(len(frames)):
        for k in range(len(means)):
            frames[t, k] -= means[k]
    return frames


@kernel
def _slope(a: float, b: float, c: float, d: float) -> float:
    """The regression over five frames, from the two before and the two after."""
    return f32(0.1) * (c - b) + f32(0.2) * (d - a)  # type: ignore[return-value]


@kernel
def regress(frames: Floats, n_dims: int) -> None:
    """Fill each later group of `n_dims` columns with the five-frame slope of the group before it."""
    last = len(frames) - 1
    for start in range(0, frames.shape[1] - n_dims, n_dims):
        for t in range(last + 1):
            a, b, c, d = max(t - 2, 0), max(t - 1, 0), min(t + 1, last), min(t + 2, last)
            for k in range(start, start + n_dims):
                frames[t, k + n_dims] = _slope(frames[a, k], frames[b, k], frames[c, k], frames[d, k])


@kernel
def _ranked(values: Floats, rank: int) -> float:
    """About the `rank`-th smallest of some values within 300 of each other, by bisection."""
    low = high = values[0]
    for value in values:
        low, high = min(low, value), max(high, value)
    for _ in range(14):
        middle, below = (low + high) / f32(2), 0
        for i in range(len(values)):
            below += values[i] <= middle
        if below > rank:
            high = middle
        else:
            low = middle
    return high  # type: ignore[no-any-return]


@kernel
def _lasting_peak(levels: Floats, length: int) -> float:
    """The highest level that is kept up for `length` frames, which a click is not."""
    peak = f32(-300)
    for t in range(len(levels) - length + 1):
        lowest = levels[t]
        for i in range(1, length):
            lowest = min(lowest, levels[t + i])
        peak = max(peak, lowest)
    return peak  # type: ignore[return-value]


@kernel
def _noise_floor(bands: Floats, levels: Floats, dead: float, guard: int, share: float) -> tuple[Floats, int]:
    """Each band's mean over the quietest `share` of a clip's frames, by their `levels` in dB; and how many those are.

    Digital silence, at `dead` or under, and frames within `guard` of it say nothing about the noise.
    """
    n_frames, n_bands = bands.shape
    live, noise, n_live, n_quiet = np.empty(n_frames, f32), np.zeros(n_bands, f32), 0, 0
    for t in range(n_frames):
        if min(levels[max(t - guard, 0)], levels[t], levels[min(t + guard, n_frames - 1)]) > dead:
            live[n_live] = levels[t]
            n_live += 1
    quiet = _ranked(live[:n_live], int(share * n_live + 1e-6)) if n_live else dead
    for t in range(n_frames):
        if dead < levels[t] <= quiet:
            n_quiet += 1
            for b in range(n_bands):
                noise[b] += bands[t, b]
    for b in range(n_bands):
        noise[b] /= max(n_quiet, 1)
    return noise, n_quiet


@kernel
def _levels(bands: Floats) -> Floats:
    levels = np.empty(len(bands), f32)
    for t in range(len(bands)):
        total = f32(1e-30)
        for b in range(bands.shape[1]):
            total += bands[t, b]
        levels[t] = f32(10) * np.log10(total)
    return levels


@kernel
def _levels_over_noise(bands: Floats, quiet_share: float, depth_db: float, lasting: int) -> tuple[Floats, float]:
    """Each frame's level in dB over the noise, taken band by band, and the highest lasting level."""
    n_frames, n_bands = bands.shape
    levels = _levels(bands)
    peak = _lasting_peak(levels, lasting)
    weights, n_quiet = _noise_floor(bands, levels, peak - 100, 2, quiet_share)
    if n_quiet == 0 or peak < -200:
        return levels, 0.0
    floor = 10 ** ((peak - depth_db) / 10) / n_bands
    for b in range(n_bands):
        weights[b] = 1 / (n_bands * (weights[b] + floor))
    for t in range(n_frames):
        total = f32(1e-3)
        for b in range(n_bands):
            total += bands[t, b] * weights[b]
        levels[t] = f32(10) * np.log10(total)
    return levels, _lasting_peak(levels, lasting)


@kernel
def _join_runs(levels: Floats, threshold: float, near: int, far: int, share: float) -> tuple[int, int]:
    """The weightiest run above the threshold, grown over any run within `near` frames of it, and over runs
    within `far` frames that have `share` of its weight."""
    edges, weights = np.empty((len(levels) + 1, 2), np.int64), np.zeros(len(levels) + 1, f32)
    n_runs, main, t = 0, 0, 0
    while t < len(levels):
        start, weight = t, 0.0
        while t < len(levels) and levels[t] > threshold:
            weight += min(levels[t] - threshold, 20.0)
            t += 1
        if t - start >= 3:
            edges[n_runs, 0], edges[n_runs, 1], weights[n_runs] = start, t, weight
            if weight > weights[main]:
                main = n_runs
            n_runs += 1
        t += 1
    if n_runs == 0:
        return 0, 0
    first, stop = edges[main, 0], edges[main, 1]
    for run in range(main - 1, -1, -1):
        solid = weights[run] >= share * weights[main] and edges[run, 1] - edges[run, 0] >= 10
        if first - edges[run, 1] <= (far if solid else near):
            first = edges[run, 0]
    for run in range(main + 1, n_runs):
        solid = weights[run] >= share * weights[main] and edges[run, 1] - edges[run, 0] >= 10
        if edges[run, 0] - stop <= (far if solid else near):
            stop = edges[run, 1]
    return first, stop


@kernel
def find_span(
    power: Floats,
    bank: Floats,
    noise: tuple[float, float, int],
    limits_db: tuple[float, float, float],
    joins: tuple[int, int, float],
) -> tuple[int, int, NDArray[np.bool_], float]:
    """The speech's first frame, the frame after its last, which frames are loud, and its rise over the noise in dB.

    No speech is an empty span.
    """
    levels, peak = _levels_over_noise(np.dot(power, bank), noise[0], noise[1], noise[2])
    least_rise, depth, over_noise = limits_db
    threshold = max(peak - depth, min(over_noise, peak / 2)) if peak >= least_rise else np.inf
    first, stop = _join_runs(levels, threshold, joins[0], joins[1], joins[2])
    loud = np.empty(len(levels), np.bool_)
    for t in range(len(levels)):
        loud[t] = levels[t] > threshold
    return first, stop, loud, peak


@kernel
def condition_bands(bands: Floats, span: tuple[int, ...], n_bands: int, floor: float) -> None:
    """Take away the steady noise, half flatten the speech's long-term spectrum, and add a floor under a mean of 1.

    A row of `bands` holds one frame at every warp.
    """
    n_frames, width = bands.shape
    levels, speech = _levels(bands), np.zeros(width, f32)
    noise = _noise_floor(bands, levels, _lasting_peak(levels, 1) - 90, 0, 1 / 7)[0]
    for t in range(n_frames):
        inside = f32(span[0] <= t < span[1]) / f32(span[1] - span[0])
        for b in range(width):
            less, least = bands[t, b] - noise[b], f32(0.1) * bands[t, b]
            bands[t, b] = less if less > least else least
            speech[b] += inside * bands[t, b]
    gains = np.empty(width, f32)
    for start in range(0, width, n_bands):
        level, flattened = 1e-30, 1e-30
        for b in range(start, start + n_bands):
            level += speech[b] / n_bands
        for b in range(start, start + n_bands):
            gains[b] = 1 / np.sqrt(speech[b] / level + 1e-3)
            flattened += speech[b] * gains[b] / n_bands
        for b in range(start, start + n_bands):
            gains[b] /= flattened
    for t in range(n_frames):
        for b in range(width):
            bands[t, b] = bands[t, b] * gains[b] + f32(floor)


@kernel
def sample_with_deltas(frames: Floats, places: Ints, span: tuple[int, ...], share: float, result: Floats) -> None:
    """Frames less `share` of the speech's mean, with deltas and delta-deltas, at `places` only.

    `frames` is (n_frames, n_warps * n_dims), and `result` is (n_warps, n_places, 3 * n_dims).
    """
    n_frames, width = frames.shape
    n_dims, last = result.shape[2] // 3, n_frames - 1
    mean, slopes, bend = np.zeros(width, f32), np.empty((n_frames, width), f32), np.empty(width, f32)
    for t in range(n_frames):
        a, b, c, d = max(t - 2, 0), max(t - 1, 0), min(t + 1, last), min(t + 2, last)
        inside = f32(share * (span[0] <= t < span[1]) / (span[1] - span[0]))
        for k in range(width):
            mean[k] += inside * frames[t, k]
            slopes[t, k] = _slope(frames[a, k], frames[b, k], frames[c, k], frames[d, k])
    for i in range(len(places)):
        t = places[i]
        a, b, c, d = max(t - 2, 0), max(t - 1, 0), min(t + 1, last), min(t + 2, last)
        for k in range(width):
            bend[k] = _slope(slopes[a, k], slopes[b, k], slopes[c, k], slopes[d, k])
        for warp in range(len(result)):
            for k in range(n_dims):
                column = warp * n_dims + k
                result[warp, i, k] = frames[t, column] - mean[column]
                result[warp, i, n_dims + k], result[warp, i, 2 * n_dims + k] = slopes[t, column], bend[column]


@kernel
def log_patches(bands: Floats, steps: Ints, depth: float) -> Floats:
    """The bands at each row of steps, which are held within them, as logs from about -2 at `depth` down to 2."""
    n_bands, floor = bands.shape[1], f32(np.exp(-depth))
    result = np.empty((len(steps), steps.shape[1] * n_bands), f32)
    for t in range(len(steps)):
        row, loudest = result[t], f32(0)
        for k in range(steps.shape[1]):
            source, target = bands[min(max(steps[t, k], 0), len(bands) - 1)], row[k * n_bands :]
            for b in range(n_bands):
                target[b] = source[b] + f32(1e-12)
                loudest = max(loudest, target[b])
        for i in range(len(row)):
            row[i] = log32(row[i] / loudest + floor) * f32(4 / depth) + f32(2)
    return result
