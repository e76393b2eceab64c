"""Each word's best matches in a session, and the steps that each of their states holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from wordshape.arrays import Floats, Ints, for_kernel
from wordshape.hmm.trellis import Trellis
from wordshape.parallel import spread
from wordshape.search.voice import Scorer, Voice

_BLOCK = 8192  # steps in one job
_CHUNK = 256  # steps in the trellis at once, so that it stays in the cache
_GROUP = 32  # words in one job
_SHARED = 0.3  # of a match, that better matches of its word may cover
_LEAST_SCORE = -1.0  # under which a match has crossed from one recording into another
_IMPOSSIBLE = -1e3
_REACH = 4  # steps by which a word may outlast its match at each end
_FADING = 0.6  # of its cosine, below which a state is over


@dataclass(frozen=True)
class Matches:
    """One word's, the best first."""

    scores: Floats
    bounds: Ints  # (n_matches, n_states + 1): each state's first step, then the step after the last

    def sounds(self, voice: Voice, count: int | None = None) -> Floats:
        """What each state holds in the first `count` matches, in the voice's space; (n_matches, n_states, n_dims)."""
        bounds = self.bounds[:count]
        lengths = np.diff(bounds).ravel()
        means = np.add.reduceat(voice.points[_steps_of(bounds[:, 0], bounds[:, -1])], np.cumsum(lengths) - lengths)
        means /= lengths[:, None].astype(np.float32)
        return voice.place(means).reshape(len(bounds), bounds.shape[1] - 1, voice.points.shape[1])


class Stretches:
    """Stretches of steps, to go through one trellis end to end. Each follows a row that no state can hold."""

    def __init__(self, firsts: Ints, stops: Ints) -> None:
        ends = np.cumsum(stops - firsts + 1)
        self.steps, self._gaps = _steps_of(firsts - 1, stops), ends - (stops - firsts + 1)
        self.rows: list[tuple[int, int]] = list(zip((self._gaps + 1).tolist(), ends.tolist(), strict=True))

    def parted(self, scores: Floats) -> Floats:
        """The scores of `steps`, with the rows between the stretches blocked."""
        scores[self._gaps] = _IMPOSSIBLE
        return scores


def find_matches(
    voice: Voice, words: Sequence[Floats], holding: Sequence[float], count: int, floor: float = np.inf
) -> list[Matches]:
    """For each word's states, its `count` best matches that do not overlap, and any more that score over `floor`."""
    costs, matches = for_kernel(holding), list[Matches]()
    for group in (words[start : start + _GROUP] for start in range(0, len(words), _GROUP)):
        sizes, scorer = np.array([len(word) for word in group]), voice.scorer(np.concatenate(group))
        blocks = range(0, len(voice.points), _BLOCK)
        means = np.empty((len(group), len(voice.points)), np.float32)
        starts = np.empty(means.shape, np.int64)
        scanned = spread(partial(_scan, scorer, sizes, costs), blocks, batch=1, local=True)
        for at, ends in zip(blocks, scanned, strict=True):
            means[:, at : at + _BLOCK], starts[:, at : at + _BLOCK] = ends
        for word, own_means, own_starts in zip(group, means, starts, strict=True):
            stops = _best_apart(own_means, own_starts, count, floor) + 1
            bounds = _align(voice.scorer(word), len(word), costs, own_starts[stops - 1], stops)
            matches.append(Matches(own_means[stops - 1], bounds))
    return matches


def widened(voice: Voice, word: Floats, matches: Matches) -> tuple[Ints, Ints]:
    """Each match's first step and stop. The best mean needs only the best step of an end state, which lasts longer."""

    def outlasts(state: Floats, steps: Ints) -> Ints:
        points = voice.points[steps.clip(0, len(voice.points) - 1)]
        cosines, inside = voice.place(points) @ state, (steps >= 0) & (steps < len(voice.points)) & points.any(axis=2)
        counts: Ints = np.cumprod((inside & (cosines > _FADING * cosines[:, :1]))[:, 1:], axis=1).sum(axis=1)
        return counts

    firsts, stops, outward = matches.bounds[:, 0], matches.bounds[:, -1], np.arange(_REACH + 1)
    return firsts - outlasts(word[0], firsts[:, None] - outward), stops + outlasts(
        word[-1], stops[:, None] - 1 + outward
    )


def _steps_of(firsts: Ints, stops: Ints) -> Ints:
    """All the steps of some stretches, end to end."""
    lengths = stops - firsts
    steps: Ints = np.arange(lengths.sum()) + np.repeat(firsts - (np.cumsum(lengths) - lengths), lengths)
    return steps


def _scan(scorer: Scorer, sizes: Ints, costs: Floats, first: int) -> tuple[Floats, Ints]:
    """The score and the first step of each word's best match that ends at each step of a block; (n_words, n_steps)."""
    since, stop = max(first - len(costs) * int(sizes.max()), 0), min(first + _BLOCK, len(scorer.voice.points))
    trellis, means, starts = Trellis(sizes, costs, since), [], []
    for at in range(since, stop, _CHUNK):
        chunk_means, chunk_starts = trellis.advance(scorer(slice(at, min(at + _CHUNK, stop))))
        means.append(chunk_means[:, trellis.lasts])
        starts.append(chunk_starts[:, trellis.lasts])
    return np.concatenate(means)[first - since :].T, np.concatenate(starts)[first - since :].T


def _best_apart(means: Floats, starts: Ints, count: int, floor: float) -> Ints:
    """The last steps of the best matches."""
    padded = np.pad(means, 1, constant_values=-np.inf)
    peaks = np.flatnonzero((means >= padded[:-2]) & (means > padded[2:]) & (means > _LEAST_SCORE))
    taken, chosen = np.zeros(len(means), bool), list[int]()
    for last in peaks[np.argsort(-means[peaks], kind="stable")]:
        if len(chosen) >= count and means[last] < floor:
            break
        if np.count_nonzero(own := taken[starts[last] : last + 1]) < _SHARED * len(own):
            own[:] = True
            chosen.append(last)
    return np.array(chosen, np.int64)


def _align(scorer: Scorer, size: int, costs: Floats, firsts: Ints, stops: Ints) -> Ints:
    stretches, trellis = Stretches(firsts, stops), Trellis(np.array([size]), costs)
    trellis.advance(stretches.parted(scorer(stretches.steps)))
    bounds = [trellis.bounds(0, row) - row + stop for (_, row), stop in zip(stretches.rows, stops, strict=True)]
    return np.array(bounds, np.int64).reshape(len(stops), size + 1)
