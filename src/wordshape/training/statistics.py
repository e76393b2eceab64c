"""One word's takes, aligned and summed up. Words are independent, so a corpus of any size streams through."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np

from wordshape.arrays import Floats, Ints, unit
from wordshape.classify.rows import sum_by_label
from wordshape.corpus import Clip
from wordshape.errors import AudioError
from wordshape.frontend import Utterance
from wordshape.frontend.excerpt import MARGIN
from wordshape.frontend.frontend import Frames
from wordshape.hmm.templates import word_chain
from wordshape.hmm.viterbi import Aligner, train_paths
from wordshape.training.context import find_take, in_context
from wordshape.training.copies import STRUCTURE_COPIES, Copier
from wordshape.training.tuning import Tuning

_FIRST_TAKES = 24  # these find the word's states; the rest are aligned to them one by one
_ROUNDS = 3


@dataclass(frozen=True, slots=True)
class Take:
    clip: Clip
    fold: int  # 0 is never held out
    n_tests: int  # how many of the take and its copies are kept to test on
    for_structure: bool

    def speech(self) -> Utterance:
        utterance = find_take(self.clip)
        if utterance is None:
            raise AudioError(f"{self.clip.title} changed during training.")
        return utterance.tightened()


@dataclass
class FrameSums:
    """Sums of the frames' offsets from `reference`, by fold. Offsets keep float32 exact enough for a covariance."""

    reference: Floats  # (n_states, n_dims)
    sums: Floats  # (n_folds, n_states, n_dims)


@dataclass
class WordSums:
    counts: Floats  # (n_folds, n_states)
    kinds: dict[str, FrameSums] = field(default_factory=dict)
    scatters: dict[tuple[str, int], Floats] = field(default_factory=dict)  # of the offsets, by kind and fold
    edges: list[tuple[int, Floats]] = field(default_factory=list)  # each with its fold
    sample: list[Take] = field(default_factory=list)  # the takes that gave those
    tests: list[tuple[Take, list[Frames]]] = field(default_factory=list)  # the take itself, and then any copy


def sum_word(copier: Copier, tuning: Tuning, n_folds: int, job: tuple[int, Sequence[Take]]) -> WordSums:
    (n_states, takes), proposer = job, tuning.search.proposer
    weights = np.array([tuning.own_share] + [(1 - tuning.own_share) / max(copier.n_copies, 1)] * copier.n_copies)
    weights = (weights / weights.sum()).astype(np.float32)
    word = WordSums(np.zeros((n_folds, n_states + 2), np.float32))
    heard = (_hear(copier, take, word) for take in takes)
    first = list(islice(heard, _FIRST_TAKES))
    means = {kind: [_blend(one[kind], weights) for one in first] for kind in copier.kinds}
    paths, align = _find_states(means[proposer], n_states)
    for kind in copier.kinds:
        reference = _state_means(means[kind], paths, n_states)
        word.kinds[kind] = FrameSums(reference, np.zeros((n_folds, *reference.shape), np.float32))
    for number, (take, one) in enumerate(zip(takes, chain(first, heard), strict=True)):
        path = paths[number] if number < len(first) else align(_blend(one[proposer], weights))
        word.counts[take.fold] += np.bincount(path, minlength=n_states + 2)
        for kind, own in word.kinds.items():
            offsets = one[kind] - own.reference[path]
            own.sums[take.fold] += sum_by_label(_blend(offsets, weights), path, n_states + 2)
            if kind in tuning.whitenings:
                rows = tuning.whitenings[kind].reduced(np.concatenate(offsets * np.sqrt(weights)[:, None, None]))
                word.scatters[kind, take.fold] = rows.T @ rows + word.scatters.get((kind, take.fold), 0)
    return word


def _hear(copier: Copier, take: Take, word: WordSums) -> dict[str, Floats]:
    """The frames of each kind, shape (1 + n_copies, n_steps, n_dims). What needs no alignment goes to `word`."""
    alone = copier.hear(tight := take.speech())
    among_neighbours = in_context(take.clip, tight)
    running = copier.hear(among_neighbours) if among_neighbours else alone
    if take.for_structure:
        word.edges += [(take.fold, frames.edges(copier.recipe)) for frames in alone[: STRUCTURE_COPIES + 1]]
        word.sample.append(take)
    if take.n_tests:
        word.tests.append((take, alone[: take.n_tests]))
    return {
        kind: np.concatenate([frames.plain(kind) for frames in (running if kind in ("shared", "sketch") else alone)])
        for kind in copier.kinds
    }


def _blend(copies: Floats, weights: Floats) -> Floats:
    return (weights @ copies.reshape(len(weights), -1)).reshape(copies.shape[1:])


def _state_means(takes: list[Floats], paths: list[Ints], n_states: int) -> Floats:
    path = np.concatenate(paths)
    sums = sum_by_label(np.concatenate(takes), path, n_states + 2)
    return smooth_means(sums, np.bincount(path, minlength=n_states + 2))


def smooth_means(sums: Floats, counts: Floats | Ints) -> Floats:
    """One word's state means. A state that got no frames takes after its neighbours."""
    places = np.arange(len(counts))
    mixing = (np.eye(len(counts)) + 0.05 * 0.3 ** np.minimum(np.abs(places[:, None] - places), 20)).astype(np.float32)
    means: Floats = (mixing / (mixing @ counts.astype(np.float32))[:, None]) @ sums
    return means


def _find_states(takes: list[Floats], n_states: int) -> tuple[list[Ints], Aligner]:
    """Viterbi training by cosine, in the takes' own standardised space."""
    frames, word = np.concatenate(takes), word_chain(n_states)
    centre, scale = frames.mean(axis=0), (frames.var(axis=0) + 1e-12) ** -0.5

    def estimate(paths: list[Ints]) -> Aligner:
        states = unit((_state_means(takes, paths, n_states) - centre) * scale)

        def align(take: Floats) -> Ints:
            if 2 * len(take) <= len(states):  # too short to pass through the word even by skipping
                return np.arange(len(take)) * len(states) // len(take)
            return word.align(unit((take - centre) * scale) @ states.T)

        return align

    return train_paths(takes, n_states, estimate, _ROUNDS, MARGIN)
