"""One word's takes, aligned and summed up. Words are independent, so a corpus of any size streams through."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from wordshape.arrays import Floats, Ints, unit
from wordshape.classify.rows import sum_by_label
from wordshape.corpus import Clip
from wordshape.errors import AudioError
from wordshape.frontend.excerpt import MARGIN
from wordshape.hmm.templates import word_chain
from wordshape.hmm.viterbi import Aligner, train_paths
from wordshape.recognizer.hybrid.parts import Sound
from wordshape.training.context import find_take, in_context
from wordshape.training.copies import STRUCTURE_COPIES, Copier
from wordshape.training.tuning import Tuning

_FIRST_TAKES = 24  # these find the word's states; the rest are aligned to them one by one
_ROUNDS = 3


@dataclass(frozen=True, slots=True)
class Take:
    clip: Clip
    fold: int  # 0 is never held out
    n_probes: int  # how many of its sounds are kept to test on
    for_structure: bool


@dataclass(frozen=True, slots=True)
class Probe:
    take: Take
    sound: Sound
    original: bool


@dataclass
class FrameSums:
    """Sums of the frames' offsets from `reference`, by fold. Offsets keep float32 exact enough for a covariance."""

    reference: Floats  # (n_states, n_groups, n_dims)
    sums: Floats  # (n_folds, n_states, n_groups, n_dims)


@dataclass
class WordSums:
    counts: Floats  # (n_folds, n_states)
    kinds: dict[str, FrameSums] = field(default_factory=dict)
    scatters: dict[str, Floats] = field(default_factory=dict)  # (n_folds, n_groups, n_dims, n_dims), of the offsets
    edges: list[tuple[int, Floats]] = field(default_factory=list)  # each with its fold
    pitches: list[tuple[int, Floats]] = field(default_factory=list)  # likewise
    probes: list[Probe] = field(default_factory=list)


def sum_word(copier: Copier, tuning: Tuning, n_folds: int, job: tuple[int, Sequence[Take]]) -> WordSums:
    (n_states, takes), proposer = job, tuning.search.proposer
    # The take itself counts for a third, however many copies there are.
    weights = np.array([max(copier.n_copies / 2, 1)] + [1] * copier.n_copies, np.float32)
    weights /= weights.sum()
    heard = (_hear(copier, take, weights) for take in takes)
    first = [next(heard) for _ in takes[:_FIRST_TAKES]]
    paths, align = _find_states([one.means[proposer] for one in first], n_states)
    word = WordSums(np.zeros((n_folds, n_states + 2), np.float32))
    for kind, (n_groups, n_dims) in copier.front.shapes.items():
        reference = _state_means([one.means[kind] for one in first], paths, n_states)
        word.kinds[kind] = FrameSums(reference, np.zeros((n_folds, *reference.shape), np.float32))
        if kind in tuning.whitenings:
            word.scatters[kind] = np.zeros((n_folds, n_groups, n_dims, n_dims), np.float32)
    for number, one in enumerate(chain(first, heard)):
        _add(word, one, paths[number] if number < len(first) else align(one.means[proposer]), weights)
    return word


@dataclass(frozen=True, slots=True)
class _Heard:
    take: Take
    sounds: list[Sound]
    frames: dict[str, list[Floats]]  # of each kind, for the take and each copy: (n_groups, n_steps, n_dims)
    means: dict[str, Floats]  # for each kind of frames, (n_steps, n_groups, n_dims), over the take and its copies


def _hear(copier: Copier, take: Take, weights: Floats) -> _Heard:
    utterance = find_take(take.clip)
    if utterance is None:
        raise AudioError(f"{take.clip.title} changed during training.")
    sounds = list(copier.sounds(tight := utterance.tightened()))
    among_neighbours = in_context(take.clip, tight)
    running = list(copier.sounds(among_neighbours)) if among_neighbours else sounds
    frames = {
        kind: [sound.frames.plain(kind) for sound in (running if kind in ("shared", "sketch") else sounds)]
        for kind in copier.front.shapes
    }
    means = {kind: np.tensordot(weights, own, 1).transpose(1, 0, 2) for kind, own in frames.items()}
    return _Heard(take, sounds, frames, means)


def _add(word: WordSums, heard: _Heard, path: Ints, weights: Floats) -> None:
    take, n_states = heard.take, word.counts.shape[1]
    word.counts[take.fold] += np.bincount(path, minlength=n_states)
    for kind, own in word.kinds.items():
        own.sums[take.fold] += _sum_by_state(heard.means[kind] - own.reference[path], path, n_states)
    for kind, scatter in word.scatters.items():
        offsets = np.stack(heard.frames[kind], axis=1)
        offsets -= word.kinds[kind].reference[path].transpose(1, 0, 2)[:, None]
        offsets *= np.sqrt(weights)[:, None, None]
        for group, part in enumerate(offsets):
            rows = part.reshape(-1, part.shape[-1])
            scatter[take.fold, group] += rows.T @ rows
    if take.for_structure:
        word.edges += [(take.fold, sound.edges) for sound in heard.sounds[: STRUCTURE_COPIES + 1]]
        word.pitches.append((take.fold, heard.sounds[0].frames.pitch))
    word.probes += [Probe(take, sound, number == 0) for number, sound in enumerate(heard.sounds[: take.n_probes])]


def _sum_by_state(frames: Floats, path: Ints, n_states: int) -> Floats:
    return sum_by_label(frames.reshape(len(frames), -1), path, n_states).reshape(n_states, *frames.shape[1:])


def _state_means(takes: list[Floats], paths: list[Ints], n_states: int) -> Floats:
    path = np.concatenate(paths)
    return smooth_means(
        _sum_by_state(np.concatenate(takes), path, n_states + 2), np.bincount(path, minlength=n_states + 2)
    )


def smooth_means(sums: Floats, counts: Floats | Ints) -> Floats:
    """One word's state means. A state that got no frames takes after its neighbours."""
    places = np.arange(len(counts))
    mixing = (np.eye(len(counts)) + 0.05 * 0.3 ** np.minimum(np.abs(places[:, None] - places), 20)).astype(np.float32)
    return np.tensordot(mixing / (mixing @ counts.astype(np.float32))[:, None], sums, 1)


def _find_states(takes: list[Floats], n_states: int) -> tuple[list[Ints], Aligner]:
    """Viterbi training by cosine, in the takes' own standardised space."""
    frames, word = np.concatenate(takes), word_chain(n_states)
    centre, scale = frames.mean(axis=0), (frames.var(axis=0) + 1e-12) ** -0.5

    def directions(frames: Floats) -> Floats:
        return unit(((frames - centre) * scale).reshape(len(frames), -1))

    def estimate(paths: list[Ints]) -> Aligner:
        states = directions(_state_means(takes, paths, n_states))

        def align(take: Floats) -> Ints:
            if 2 * len(take) <= len(states):  # too short to pass through the word even by skipping
                return np.arange(len(take)) * len(states) // len(take)
            return word.align(directions(take) @ states.T)

        return align

    return train_paths(takes, n_states, estimate, _ROUNDS, MARGIN)
