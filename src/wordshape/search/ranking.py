"""Ranking a session's matches better than the taught states alone can, by what the session itself shows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wordshape.arrays import Floats, unit
from wordshape.search.matches import Matches
from wordshape.search.tuning import SearchTuning
from wordshape.search.voice import Voice


def coarser(states: Floats, share: float) -> Floats:
    """A word's states as `share` times as many, each the mean of those that it covers."""
    count = min(max(round(share * len(states)), 4), len(states))
    edges, places = np.linspace(0, len(states), count + 1)[:, None], np.arange(len(states))
    mixing = np.maximum(np.minimum(edges[1:], places + 1) - np.maximum(edges[:-1], places), 0)
    return unit(mixing.astype(np.float32) @ states)


def into_voice(voice: Voice, words: Sequence[Floats], matches: Sequence[Matches], tuning: SearchTuning) -> list[Floats]:
    """The words' states, moved by one linear map toward their best matches.

    A wrong match is still mostly the right sounds, so the map learns how this voice says them even from those.
    """
    taught = np.concatenate(words)
    found = np.concatenate(
        [
            unit(own.sounds(voice).sum(axis=0)) if len(own.scores) else word
            for word, own in zip(words, matches, strict=True)
        ]
    )
    ridge = np.float32(tuning.stiffness) * np.eye(taught.shape[1], dtype=np.float32)
    shift = np.float32(voice.trust) * np.linalg.solve(taught.T @ taught + ridge, taught.T @ (found - taught))
    return [unit(word + word @ shift) for word in words]


def with_feedback(voice: Voice, matches: Matches, tuning: SearchTuning) -> Matches:
    """Scores raised by each match's likeness to the word's other good matches, in what sets those apart from the rest.

    No match vouches for itself.
    """
    if len(matches.scores) < 3:
        return matches
    sounds, pool, scores = matches.sounds(voice), slice(tuning.n_pool), matches.scores
    rows = (sounds - sounds[pool].mean(axis=0)).reshape(len(sounds), -1)
    likeness = rows @ rows[pool].T / sounds.shape[1]
    for _ in range(tuning.n_rounds):
        shares = np.exp((scores[pool] - scores[pool].max()) / tuning.temperature) * (1 - np.eye(*likeness.shape))
        gains = np.vecdot(shares, likeness) / (shares.sum(axis=1) + 1e-30)
        scores = (matches.scores + tuning.feedback * voice.trust * gains).astype(np.float32)
    return replace(matches, scores=scores)
