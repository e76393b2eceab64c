"""One word's takes, aligned and summed up. Words are independent, so a corpus of any size streams through."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from wordshape.arrays import Floats, Ints
from wordshape.classify.rows import sum_by_label
from wordshape.corpus import Clip
from wordshape.errors import AudioError
from wordshape.frontend import find_utterance
from wordshape.frontend.excerpt import MARGIN
from wordshape.hmm.templates import word_chain
from wordshape.recognizer.hybrid.sounds import STRUCTURE_COPIES, Copier, Sound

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
class StreamSums:
    """Sums of the frames' offsets from `reference`, by fold. Offsets keep float32 exact enough for a covariance."""

    reference: Floats  # (n_states, n_groups, n_dims)
    sums: Floats  # (n_folds, n_states, n_groups, n_dims)
    scatter: Floats  # (n_folds, n_groups, n_dims, n_dims)


@dataclass
class WordSums:
    counts: Floats  # (n_folds, n_states)
    streams: list[StreamSums]
    edges: list[tuple[int, Floats]] = field(default_factory=list)  # each with its fold
    probes: list[Probe] = field(default_factory=list)


def sum_word(copier: Copier, n_folds: int, job: tuple[int, Sequence[Take]]) -> WordSums:
    n_states, takes = job
    # The take itself counts for a third, however many copies there are.
    weights = np.array([max(copier.n_copies / 2, 1)] + [1] * copier.n_copies, np.float32)
    weights /= weights.sum()
    heard = (_hear(copier, take, weights) for take in takes)
    first = [next(heard) for _ in takes[:_FIRST_TAKES]]
    aligner = _Aligner([one.means[0] for one in first], n_states)
    word = WordSums(np.zeros((n_folds, n_states + 2), np.float32), [])
    for stream in range(len(first[0].means)):
        reference = _state_means([one.means[stream] for one in first], aligner.paths, n_states)
        _, n_groups, n_dims = reference.shape
        scatter = np.zeros((n_folds, n_groups, n_dims, n_dims), np.float32)
        word.streams.append(StreamSums(reference, np.zeros((n_folds, *reference.shape), np.float32), scatter))
    for number, one in enumerate(chain(first, heard)):
        path = aligner.paths[number] if number < len(first) else aligner.align(one.means[0])
        _add(word, one, path, weights)
    return word


@dataclass(frozen=True, slots=True)
class _Heard:
    take: Take
    sounds: list[Sound]
    means: list[Floats]  # for each stream, (n_steps, n_groups, n_dims), over the take and its copies


def _hear(copier: Copier, take: Take, weights: Floats) -> _Heard:
    utterance = find_utterance(take.clip.load())
    if utterance is None:
        raise AudioError(f"{take.clip.title} changed during training.")
    sounds = list(copier.sounds(utterance.tightened()))
    streams = zip(*(sound.streams for sound in sounds), strict=True)
    return _Heard(take, sounds, [np.tensordot(weights, frames, 1).transpose(1, 0, 2) for frames in streams])


def _add(word: WordSums, heard: _Heard, path: Ints, weights: Floats) -> None:
    take, n_states = heard.take, word.counts.shape[1]
    word.counts[take.fold] += np.bincount(path, minlength=n_states)
    for number, stream in enumerate(word.streams):
        expected = stream.reference[path]
        stream.sums[take.fold] += _sum_by_state(heard.means[number] - expected, path, n_states)
        offsets = np.stack([sound.streams[number] for sound in heard.sounds], axis=1)
        offsets -= expected.transpose(1, 0, 2)[:, None]
        offsets *= np.sqrt(weights)[:, None, None]
        for group, part in enumerate(offsets):
            rows = part.reshape(-1, part.shape[-1])
            stream.scatter[take.fold, group] += rows.T @ rows
    if take.for_structure:
        word.edges += [(take.fold, sound.edges) for sound in heard.sounds[: STRUCTURE_COPIES + 1]]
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


class _Aligner:
    """Viterbi training of one word from equal segments, by cosine in the takes' own standardised space."""

    def __init__(self, takes: list[Floats], n_states: int) -> None:
        frames = np.concatenate(takes)
        self._chain, self._centre = word_chain(n_states), frames.mean(axis=0)
        self._scale = (frames.var(axis=0) + 1e-12) ** -0.5
        self.paths = [
            np.clip(1 + (np.arange(len(take)) - MARGIN) * n_states // (len(take) - 2 * MARGIN), 0, n_states + 1)
            for take in takes
        ]
        for _ in range(_ROUNDS):
            self._states = self._directions(_state_means(takes, self.paths, n_states))
            self.paths = [self.align(take) for take in takes]

    def align(self, take: Floats) -> Ints:
        n_states = len(self._states)
        if 2 * len(take) <= n_states:  # too short to pass through the word even by skipping
            return np.arange(len(take)) * n_states // len(take)
        return self._chain.align(self._directions(take) @ self._states.T)

    def _directions(self, frames: Floats) -> Floats:
        points = ((frames - self._centre) * self._scale).reshape(len(frames), -1)
        directions: Floats = points / (np.linalg.norm(points, axis=1, keepdims=True) + 1e-12)
        return directions
