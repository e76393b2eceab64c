"""One word's takes, aligned and summed up. Words are independent, so a corpus of any size streams through."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np

from wordshape.arrays import Floats
from wordshape.corpus import Clip
from wordshape.errors import AudioError
from wordshape.frontend import Utterance
from wordshape.frontend.frontend import Frames
from wordshape.training.alignment import find_states, state_means, sum_by_state
from wordshape.training.context import find_take, in_context
from wordshape.training.copies import STRUCTURE_COPIES, Copier
from wordshape.training.strays import word_in
from wordshape.training.tuning import Tuning

_FIRST_TAKES = 24  # these find the word's states; the rest are aligned to them one by one


@dataclass(frozen=True, slots=True)
class Take:
    clip: Clip
    fold: int  # 0 is never held out
    n_tests: int  # how many of the take and its copies are kept to test on
    for_structure: bool
    kept: Utterance | None = None

    def speech(self) -> Utterance:
        if self.kept:
            return self.kept
        utterance = find_take(self.clip)
        if utterance is None:
            raise AudioError(f"{self.clip.title} changed during training.")
        return word_in(utterance)


@dataclass
class FrameSums:
    """Sums of the frames' offsets from `reference`, by fold. Offsets keep float32 exact enough for a covariance."""

    reference: Floats  # (n_states, n_dims)
    sums: Floats  # (n_folds, n_states, n_dims)


@dataclass
class WordSums:
    counts: Floats = field(init=False)  # (n_folds, n_states)
    kinds: dict[str, FrameSums] = field(default_factory=dict)
    scatters: dict[tuple[str, int], Floats] = field(default_factory=dict)  # of the offsets, by kind and fold
    edges: list[tuple[int, Floats]] = field(default_factory=list)  # each with its fold
    sample: list[Take] = field(default_factory=list)  # the takes that gave those
    unlike: list[Clip] = field(default_factory=list)  # the takes that teach no state, being nothing like the others
    tests: list[tuple[Take, list[Frames]]] = field(default_factory=list)  # the take itself, and then any copy


def sum_word(copier: Copier, tuning: Tuning, n_folds: int, job: tuple[int, Sequence[Take]]) -> WordSums:
    (n_states, takes), proposer = job, tuning.search.proposer
    weights = np.array([tuning.own_share] + [(1 - tuning.own_share) / max(copier.n_copies, 1)] * copier.n_copies)
    weights = (weights / weights.sum()).astype(np.float32)
    word = WordSums()
    heard = (_hear(copier, take, word) for take in takes)
    first = list(islice(heard, _FIRST_TAKES))
    means = {kind: [_blend(one[kind], weights) for one in first] for kind in copier.kinds}
    n_states, paths, align = find_states(means[proposer], means["shared"], n_states)
    word.counts = np.zeros((n_folds, n_states + 2), np.float32)
    for kind in copier.kinds:
        reference = state_means(means[kind], paths, n_states)
        word.kinds[kind] = FrameSums(reference, np.zeros((n_folds, *reference.shape), np.float32))
    for number, (take, one) in enumerate(zip(takes, chain(first, heard), strict=True)):
        path = paths[number] if number < len(first) else align(_blend(one[proposer], weights))
        word.unlike += [] if path.any() else [take.clip]
        word.counts[take.fold] += np.bincount(path, minlength=n_states + 2)
        for kind, own in word.kinds.items():
            offsets = one[kind] - own.reference[path]
            own.sums[take.fold] += sum_by_state(_blend(offsets, weights), path, n_states + 2)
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
        kind: np.stack([frames.plain(kind) for frames in (running if kind in ("shared", "sketch") else alone)])
        for kind in copier.kinds
    }


def _blend(copies: Floats, weights: Floats) -> Floats:
    return (weights @ copies.reshape(len(weights), -1)).reshape(copies.shape[1:])
