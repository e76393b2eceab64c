"""Finding a word's states in its takes, some of which hold a breath or a beep beside the word, or no word at all."""

from collections.abc import Callable
from statistics import median

import numpy as np

from wordshape.arrays import Floats, Ints, unit
from wordshape.frontend.excerpt import MARGIN
from wordshape.hmm.templates import word_chain
from wordshape.hmm.viterbi import Aligner, train_paths

LEAST_STATES = 4
_ROUNDS = 3
_LEAST_TAKES = 3  # for one to be called more typical than another
_ODD = 0.55  # of the usual likeness to the typical take, under which a take is not of the word
_STRAY = 6  # steps at an end of a span that match nothing in the typical take, for them to be no part of the word
_OTHER = 0.1  # the least cosine of any step with the background, which so takes in what matches no state
_SHORTER = 0.85  # of the takes' spans: a word that is shorter than this gets fewer states


def find_states(takes: list[Floats], points: list[Floats], n_states: int) -> tuple[int, list[Ints], Aligner]:
    """The number of states, each take's path through them and the background on each side, and a way to align more.

    `points` are the takes in the shared space, and `n_states` suits their spans.
    """
    spans: list[tuple[int, int] | None] = [(MARGIN, len(take) - MARGIN) for take in takes]
    if len(takes) >= _LEAST_TAKES:
        spans = _word_spans([unit(one) for one in points], n_states)
        share = median(stop - first for first, stop in filter(None, spans)) / (median(map(len, takes)) - 2 * MARGIN)
        n_states = max(round(share * n_states), LEAST_STATES) if share < _SHORTER else n_states
    sound = [take for take, span in zip(takes, spans, strict=True) if span]
    first = [_equal_segments(len(take), span, n_states) for take, span in zip(takes, spans, strict=True) if span]
    paths, align = train_paths(sound, first, _estimator(sound, n_states), _ROUNDS)
    found = iter(paths)
    everything = [
        next(found) if span else np.zeros(len(take), np.int64) for take, span in zip(takes, spans, strict=True)
    ]
    return n_states, everything, align


def _word_spans(points: list[Floats], n_states: int) -> list[tuple[int, int] | None]:
    """The steps of each take that match the most typical one. None for a take that is nothing like it."""
    likeness = _likeness([one[MARGIN:-MARGIN] for one in points])
    typical = int(np.nanmedian(likeness, axis=1).argmax())
    seed = points[typical]
    align = _estimator([seed], n_states, points)([_equal_segments(len(seed), (MARGIN, len(seed) - MARGIN), n_states)])

    def span(take: Floats) -> tuple[int, int]:
        before, spoken = np.searchsorted(align(take), [1, n_states + 1]).tolist()
        first = before if before >= MARGIN + _STRAY else MARGIN
        stop = spoken if spoken <= len(take) - MARGIN - _STRAY else len(take) - MARGIN
        return (first, stop) if first < stop else (MARGIN, len(take) - MARGIN)

    odd = likeness[typical] < _ODD * np.nanmedian(likeness[typical])
    return [None if left_out else span(take) for take, left_out in zip(points, odd, strict=True)]


def _likeness(takes: list[Floats]) -> Floats:
    """For each two takes, how well the steps of each find one in the other; NaN for a take and itself."""
    lengths = np.array([len(take) for take in takes])
    steps, firsts = np.concatenate(takes), np.cumsum(lengths) - lengths
    found = np.stack([np.maximum.reduceat(steps @ take.T, firsts).mean(axis=1) for take in takes])
    np.fill_diagonal(found, np.nan)
    likeness: Floats = (found + found.T) / 2
    return likeness


def _estimator(
    takes: list[Floats], n_states: int, among: list[Floats] | None = None
) -> Callable[[list[Ints]], Aligner]:
    """States that score by cosine, in the standardised space of the takes, or of all that they are `among`."""
    frames, word = np.concatenate(among or takes), word_chain(n_states)
    centre, scale = frames.mean(axis=0), (frames.var(axis=0) + 1e-12) ** -0.5

    def estimate(paths: list[Ints]) -> Aligner:
        states = unit((state_means(takes, paths, n_states) - centre) * scale)

        def align(take: Floats) -> Ints:
            if 2 * len(take) <= len(states):  # too short to pass through the word even by skipping
                return np.arange(len(take)) * len(states) // len(take)
            cosines = unit((take - centre) * scale) @ states.T
            cosines[:, [0, -1]] = np.maximum(cosines[:, [0, -1]], _OTHER)
            return word.align(cosines)

        return align

    return estimate


def _equal_segments(n_steps: int, span: tuple[int, int], n_states: int) -> Ints:
    return np.clip((np.arange(n_steps) - span[0]) * n_states // (span[1] - span[0]) + 1, 0, n_states + 1)


def state_means(takes: list[Floats], paths: list[Ints], n_states: int) -> Floats:
    path = np.concatenate(paths)
    sums = sum_by_state(np.concatenate(takes), path, n_states + 2)
    return smooth_means(sums, np.bincount(path, minlength=n_states + 2))


def sum_by_state(frames: Floats, path: Ints, n_states: int) -> Floats:
    """Shape (n_states, n_dims). A word has so few states that a plain product is quicker than a sparse one."""
    sums: Floats = (np.arange(n_states)[:, None] == path).astype(np.float32) @ frames
    return sums


def smooth_means(sums: Floats, counts: Floats | Ints) -> Floats:
    """One word's state means. A state that got no frames takes after its neighbours."""
    places = np.arange(len(counts))
    mixing = (np.eye(len(counts)) + 0.05 * 0.3 ** np.minimum(np.abs(places[:, None] - places), 20)).astype(np.float32)
    means: Floats = (mixing / (mixing @ counts.astype(np.float32))[:, None]) @ sums
    return means
