"""Viterbi training of one word, whatever its states are."""

from collections.abc import Callable, Sequence

import numpy as np

from wordshape.arrays import Floats, Ints

Aligner = Callable[[Floats], Ints]
"""Gives the state of each frame of a take."""


def train_paths(
    takes: Sequence[Floats], n_states: int, estimate: Callable[[list[Ints]], Aligner], rounds: int, margin: int = 0
) -> tuple[list[Ints], Aligner]:
    """From equal segments, estimate the states and align the takes to them in turn. Gives the last of both.

    With a `margin`, so many frames at each end start in a background state of their own, before and after the rest.
    """
    paths = [(np.arange(len(take)) - margin) * n_states // (len(take) - 2 * margin) for take in takes]
    paths = [np.clip(path + 1, 0, n_states + 1) for path in paths] if margin else paths
    for _ in range(rounds):
        align = estimate(paths)
        paths = [align(take) for take in takes]
    return paths, align
