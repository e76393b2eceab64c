"""The words' patterns for running speech, and the score that each must reach."""

import numpy as np

from wordshape.arrays import Floats, unit
from wordshape.frontend.space import Space
from wordshape.recognizer.advice import Note
from wordshape.recognizer.patterns import Patterns
from wordshape.training.tuning import Tuning

_NEAREST = 10  # states of the background that say how common a sound is
_MOST_STATES = 40  # beyond which a word is no safer
_CROWDING = 0.25  # each word's false alarms fall as this power of the number of words
_HARD_BAR = 0.28  # with talk on both sides, many of a new speaker's takes score under this
_SHORT_S = 0.6


def fit_patterns(
    space: Space, points: list[Floats], sketches: list[Floats], n_words: int, typed: tuple[int, ...], tuning: Tuning
) -> Patterns:
    """From the means of each model's states, of shape (n_states, n_dims), as heard properly and as sketched."""
    states = [unit(word) for word in points]
    bars = [sum(tuning.bars[name] * value for name, value in traits(space, word).items()) for word in states[:n_words]]
    for word in typed:
        bars[word] += tuning.typed_bar
    return Patterns(
        tuning.spotting,
        np.array([len(word) for word in states]),
        np.concatenate(states).astype(np.float16),
        unit(np.concatenate(states) + unit(np.concatenate(sketches))).astype(np.float16),
        np.array(bars, np.float32) + _CROWDING * tuning.spotting.spread * float(np.log(n_words)),
    )


def traits(space: Space, states: Floats) -> dict[str, float]:
    """What makes talk match a word by chance."""
    return {
        "constant": 1.0,
        "shortness": min(len(states), _MOST_STATES) ** -0.5,
        "commonness": float(np.sort(space.background(states)[0])[:, -_NEAREST:].mean()),
        "steadiness": float(np.vecdot(states[2:], states[:-2]).mean()),
        "sameness": float(np.square(states.mean(axis=0)).sum()),
    }


def hard_to_spot(patterns: Patterns, words: tuple[str, ...], seconds: list[float]) -> list[Note]:
    hard = [(word, length) for word, length, bar in zip(words, seconds, patterns.bars, strict=True) if bar > _HARD_BAR]
    notes = []
    for short, fault in ((True, "short"), (False, "common")):
        if named := tuple(word for word, length in hard if (length < _SHORT_S) == short):
            listed = ", ".join(
                f'"{word}"' for word in named[:8]
            ) + f" and {len(named) - 8} more (see `train --json`)" * (len(named) > 8)
            text = f"Fine when said alone, but too {fault} to spot well in the middle of talk: {listed}."
            notes.append(Note("spotting", text, named))
    return notes
