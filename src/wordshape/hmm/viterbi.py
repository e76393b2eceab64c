"""Viterbi training of one word, whatever its states are."""

from collections.abc import Callable, Sequence

from wordshape.arrays import Floats, Ints

Aligner = Callable[[Floats], Ints]
"""Gives the state of each frame of a take."""


def train_paths(
    takes: Sequence[Floats], paths: list[Ints], estimate: Callable[[list[Ints]], Aligner], rounds: int
) -> tuple[list[Ints], Aligner]:
    """From a guess at the paths, estimate the states and align the takes to them in turn. Gives the last of both."""
    for _ in range(rounds):
        align = estimate(paths)
        paths = [align(take) for take in takes]
    return paths, align
