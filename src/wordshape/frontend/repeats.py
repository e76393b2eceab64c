"""Telling a word that is said several times from one phrase with pauses in it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from wordshape.arrays import Floats, Ints
from wordshape.audio import RATE
from wordshape.frontend.mfcc import cepstra
from wordshape.frontend.spectrum import HOP
from wordshape.frontend.utterance import Utterance

Span = tuple[int, int]  # a first frame, and the frame after the last
Piece = tuple[Span, ...]  # sounds in a row that may be one take

_PAUSE = 25  # frames; a stop's closure is shorter
_SHORTEST = 10  # loud frames; a click is shorter
_SOLID = 10 ** (-20 / 10)  # of the loudest sound's level; a breath is fainter
_DEPTH = 10 ** (-30 / 10)  # below its peak, where a sound is taken to begin and end
_MARGIN = 40  # frames of quiet that a take keeps on each side
_MOST_SOUNDS_IN_A_TAKE = 8
_STRETCH = 1.8  # by which a take may be longer or shorter than the usual one

# Limits on `_unlikeness`, which is about 0.53 for one speaker's takes of a word and 0.78 for their different words.
# The more pieces that match, the less likely it is that they match by chance.
_ALIKE_PAIR = 0.6
_ALIKE = 0.68
_ALIKE_BUT_FOR_STRAYS = 0.62
_ALIKE_WITHIN = 0.66  # for a piece to be several takes itself
_ALIKE_AGAINST_THE_LABEL = 0.55  # for pieces that could each be one of the label's words
_STRAY, _STRAY_FROM_ALL = 0.76, 0.7  # from the usual neighbour, and from the closest
_CLEARLY_BETTER = 0.1  # for fewer and longer pieces to be chosen


@dataclass(frozen=True)
class Repeats:
    n_sounds: int  # with pauses between them
    takes: tuple[tuple[float, float], ...] = ()  # each one's start and end in seconds; empty if the clip is one take
    strays: tuple[float, ...] = ()  # the starts of the sounds among them that are something else


def find_repeats(utterance: Utterance, label: str) -> Repeats:
    """The takes in a whole clip, if pauses divide it into pieces that sound the same."""
    sounds, words = _sounds(utterance), label.casefold().split()
    doubled = len(set(words)) < len(words)  # as in "bye bye", whose halves are alike

    @cache
    def unlikeness(first: Piece, second: Piece) -> float:
        return _unlikeness(_frames(utterance, first), _frames(utterance, second))

    matches = []
    for pieces in sorted(_groupings(sounds), key=len, reverse=not doubled):
        within = [unlikeness((one,), (other,)) for piece in pieces for one, other in pairwise(piece)]
        if within and not doubled and np.median(within) < _ALIKE_WITHIN:
            continue
        kept, usual = _match(pieces, unlikeness)
        limit = _ALIKE_PAIR if len(kept) == 2 else _ALIKE if len(kept) == len(pieces) else _ALIKE_BUT_FOR_STRAYS
        if len(pieces) <= len(words):
            limit = 0 if doubled else _ALIKE_AGAINST_THE_LABEL
        if usual < limit:
            matches.append((usual, pieces, kept))
    if not matches:
        return Repeats(len(sounds))
    _, pieces, kept = next(match for match in matches if match[0] < min(matches)[0] + _CLEARLY_BETTER)
    spans = [(piece[0][0], piece[-1][1]) for piece in pieces]
    joins = [0, *((before[1] + after[0]) // 2 for before, after in pairwise(spans)), len(utterance.spectrum)]
    takes = [(max(spans[i][0] - _MARGIN, joins[i]), min(spans[i][1] + _MARGIN, joins[i + 1])) for i in kept]
    return Repeats(
        len(sounds),
        tuple((first * HOP / RATE, stop * HOP / RATE) for first, stop in takes),
        tuple(first * HOP / RATE for i, (first, _) in enumerate(spans) if i not in kept),
    )


def _sounds(utterance: Utterance) -> list[Span]:
    """The stretches between pauses that are long and loud enough to be speech."""
    if utterance.loud is None:
        return []
    energy = utterance.spectrum.energy

    def runs_of(frames: Ints) -> list[Ints]:
        return [run for run in np.split(frames, np.flatnonzero(np.diff(frames) > _PAUSE) + 1) if len(run) >= _SHORTEST]

    def level(run: Ints) -> float:  # which a click does not last long enough to set
        return float(np.sort(energy[run])[-_SHORTEST // 2])

    loud = runs_of(np.flatnonzero(utterance.loud))
    runs = [core for run in loud for core in runs_of(run[energy[run] >= _DEPTH * level(run)])]
    least = _SOLID * max(map(level, runs), default=0)
    return [(int(run[0]), int(run[-1]) + 1) for run in runs if level(run) >= least]


def _groupings(sounds: list[Span]) -> Iterator[list[Piece]]:
    """Ways to make two or more pieces: at the longest pauses, or with the same number of sounds in each."""
    n_sounds = len(sounds)
    widest = sorted(range(1, n_sounds), key=lambda i: sounds[i - 1][1] - sounds[i][0])
    ways = [tuple(sorted(widest[:n_cuts])) for n_cuts in range(1, n_sounds)]
    ways += [tuple(range(size, n_sounds, size)) for size in range(2, n_sounds) if n_sounds % size == 0]
    for cuts in dict.fromkeys(ways):
        bounds = list(pairwise([0, *cuts, n_sounds]))
        if max(stop - first for first, stop in bounds) <= _MOST_SOUNDS_IN_A_TAKE:
            yield [tuple(sounds[first:stop]) for first, stop in bounds]


def _match(pieces: list[Piece], unlikeness: Callable[[Piece, Piece], float]) -> tuple[list[int], float]:
    """The pieces that may be one word, allowing a stray among every four, and how unlike they are."""
    lengths = np.array([sum(stop - first for first, stop in piece) for piece in pieces])
    stretches, least = lengths / np.median(lengths), len(pieces) - len(pieces) // 4
    kept = np.flatnonzero((stretches > 1 / _STRETCH) & (stretches < _STRETCH)).tolist()

    def pairs(reach: int) -> dict[tuple[int, int], float]:
        near = ((i, j) for at, i in enumerate(kept) for j in kept[at + 1 : at + 1 + reach])
        return {(i, j): unlikeness(pieces[i], pieces[j]) for i, j in near}

    if len(kept) >= least:
        found = pairs(3)
        own = {i: [value for pair, value in found.items() if i in pair] for i in kept}
        kept = [i for i in kept if min(own[i]) < _STRAY_FROM_ALL and np.median(own[i]) < _STRAY]
    if len(kept) < least or (len(kept) == 2 and lengths.max() > _STRETCH * lengths.min()):
        return [], np.inf
    # Two words that take turns match on average, but never match their neighbours.
    return kept, max(float(np.mean(list(pairs(reach).values()))) for reach in (1, 3))


def _frames(utterance: Utterance, piece: Piece) -> Floats:
    """Smoothed MFCC with their slopes, every 20 ms. The pauses are left out, since any two pauses match."""
    frames = np.concatenate([cepstra(utterance.spectrum[first:stop], floor_db=30)[:, 1:] for first, stop in piece])
    padded = np.pad(frames, ((2, 2), (0, 0)), "edge")
    smooth = np.lib.stride_tricks.sliding_window_view(padded, 5, axis=0).mean(axis=2)
    return np.hstack([smooth, 4 * np.gradient(smooth, axis=0)])[::2]


def _unlikeness(first: Floats, second: Floats) -> float:
    """The mean distance between frames along the best alignment, as a share of that between any two of them."""
    squares = np.vecdot(first, first)[:, None] + np.vecdot(second, second) - 2 * first @ second.T
    costs = np.sqrt(np.maximum(squares, 1e-6), dtype=np.float64)
    best, corner = np.full(len(second), np.inf), 0.0
    for row, along in zip(costs, costs.cumsum(axis=1), strict=True):
        entered = np.minimum(best + row, np.append(corner, best[:-1]) + 2 * row)
        best, corner = np.minimum.accumulate(entered - along) + along, np.inf
    return float(best[-1] / (len(first) + len(second)) / costs.mean())
