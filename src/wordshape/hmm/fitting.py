"""Training the whole-word HMMs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from wordshape.arrays import Floats, Ints
from wordshape.classify.gaussians import Gaussians
from wordshape.classify.rows import sum_by_label
from wordshape.errors import InputError
from wordshape.hmm.chains import Chains, stretch
from wordshape.hmm.viterbi import Aligner, train_paths
from wordshape.hmm.words import WordModels
from wordshape.parallel import Progress, silent, spread

N_STATES = 20

_ROUNDS = 6
_PRIOR_FRAMES = 20.0
_POOLED_SHARE = 0.3  # a few voices understate how much a state varies, so its variance leans on all states'


@dataclass(frozen=True, slots=True)
class WordStatistics:
    n_takes: int
    counts: Floats  # (n_states, 1)
    means: Floats  # (n_states, n_dims)
    scatter: Floats  # (n_states, n_dims)


def fit_words(
    takes: Sequence[Floats],
    labels: Ints,
    n_states: int = N_STATES,
    *,
    prepare: Callable[[Floats], Floats] = np.asarray,
    progress: Progress = silent,
) -> WordModels:
    """Viterbi training from equal segments. `prepare` turns a take into frames of shape (n_frames, n_dims)."""
    if n_states < 1:
        raise InputError(f"A word needs at least one state, not {n_states}.")
    words = spread(
        lambda word: _fit_word([prepare(takes[i]) for i in np.flatnonzero(labels == word).tolist()], n_states),
        range(labels.max() + 1),
        stage="Fitting word models",
        progress=progress,
        local=True,
    )
    return _join_words(list(words))


def _fit_word(takes: Sequence[Floats], n_states: int) -> WordStatistics:
    takes = [stretch(take, n_states) for take in takes]
    frames = np.concatenate(takes)

    def estimate(paths: list[Ints]) -> Aligner:
        model = _join_words([_statistics(frames, paths, n_states)])
        return lambda take: model.chains.align(model.states.scores(take))

    equal = [np.arange(len(take)) * n_states // len(take) for take in takes]
    return _statistics(frames, train_paths(takes, equal, estimate, _ROUNDS)[0], n_states)


def _join_words(words: Sequence[WordStatistics]) -> WordModels:
    """The models of a vocabulary, with variances smoothed across it."""
    counts, means = np.concatenate([w.counts for w in words]), np.concatenate([w.means for w in words])
    scatter = np.concatenate([word.scatter for word in words])
    pooled = scatter.sum(axis=0) / counts.sum() + 0.01 * means.var(axis=0) + 1e-6
    own = (scatter + _PRIOR_FRAMES * pooled) / (counts + _PRIOR_FRAMES)
    states = Gaussians.of(means, (1 - _POOLED_SHARE) * own + _POOLED_SHARE * pooled)
    stays = [(word.counts[:, 0] - word.n_takes + 1) / (word.counts[:, 0] + 2) for word in words]
    return WordModels(states, Chains.join([Chains.strict(stay) for stay in stays]))


def _statistics(frames: Floats, paths: Sequence[Ints], n_states: int) -> WordStatistics:
    states = np.concatenate(paths)
    counts = np.bincount(states, minlength=n_states).astype(np.float32)[:, None]
    means = sum_by_label(frames, states, n_states) / counts
    return WordStatistics(len(paths), counts, means, sum_by_label((frames - means[states]) ** 2, states, n_states))
