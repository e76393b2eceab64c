"""Which words sound alike, by their states in the shared space."""

from typing import NamedTuple

import numpy as np

from wordshape.arrays import Floats, running_means, unit
from wordshape.hmm.chains import interpolate
from wordshape.hmm.templates import word_chain

_OUTLINE = 4  # states, by which the nearest words are found
_NEAREST = 6
_STRETCH = 3  # states


class Likeness(NamedTuple):
    other: int
    mean: float  # of the cosines between the two words' aligned states
    worst: float  # over the poorest stretch, which is where near twins differ


def nearest_words(words: list[Floats]) -> list[list[Likeness]]:
    """For each word's states, of shape (n_states, n_dims), the few words most like it, the closest first."""
    outlines = unit(np.stack([interpolate(own, np.linspace(0.5, len(own) - 1.5, _OUTLINE)).ravel() for own in words]))
    words, found = [unit(own) for own in words], []
    for word, own in enumerate(words):
        others = [other for other in np.argsort(-(outlines @ outlines[word]))[: _NEAREST + 1].tolist() if other != word]
        both = [np.minimum(_along(own, words[other]), _along(words[other], own)).tolist() for other in others]
        found.append(sorted((Likeness(i, *pair) for i, pair in zip(others, both, strict=True)), key=lambda x: -x.mean))
    return found


def _along(said: Floats, model: Floats) -> tuple[float, float]:
    cosines = np.repeat(said @ model.T, 2, axis=0)
    along = cosines[np.arange(len(cosines)), word_chain(len(model) - 2).align(cosines)]
    return float(along.mean()), float(running_means(along, 2 * _STRETCH).min())
