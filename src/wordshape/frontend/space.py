"""The space that every vocabulary shares, in which a sound lies in the same place whoever says it, and wherever.

`benchmarks/fit_space.py` fits it on speechocean762 (Zhang et al., 2021), espeak-ng's voices and synthetic noise.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from itertools import pairwise
from typing import Annotated

import numpy as np
from safetensors.numpy import load

from wordshape.arrays import Floats, Halves, Ints, for_kernel, unit
from wordshape.errors import InputError
from wordshape.frontend import _kernels
from wordshape.frontend.mfcc import mel_bank
from wordshape.frontend.spectrum import DE_EMPHASIS, STEP

N_BANDS = 32
PATCH = np.array([-12, -9, -7, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 6])  # the steps that the sketch of one step hears

_BANK = for_kernel(mel_bank(0.0, N_BANDS, 60, 7600) * DE_EMPHASIS[:, None] ** 0.4)
_DEPTH = 10.0  # in nats below a patch's loudest band


def step_bands(power: Floats) -> Floats:
    """What the sketch hears of a spectrum: the power in 32 bands at each whole step; shape (n_steps, 32)."""
    bands = power[: len(power) // STEP * STEP] @ _BANK
    return bands[::STEP] + bands[1::STEP]


def patches(bands: Floats, steps: Ints) -> Floats:
    """The log bands at each row of `steps`, side by side, against their own loudest; shape (len(steps), 448)."""
    return _kernels.log_patches(for_kernel(bands), steps, _DEPTH)


@dataclass(frozen=True)
class Layer:
    weights: Annotated[Halves, "inputs outputs"]
    bias: Annotated[Halves, "outputs"]

    @cached_property
    def _wide(self) -> tuple[Floats, Floats]:
        return self.weights.astype(np.float32), self.bias.astype(np.float32)

    def __call__(self, rows: Floats) -> Floats:
        outputs = rows @ self._wide[0]
        outputs += self._wide[1]
        return outputs


@dataclass(frozen=True)
class Space:
    """Points have length 1, so a product of two is their cosine."""

    projection: Layer  # from the encoder's layers, side by side
    sketcher: tuple[Layer, ...]  # a small network that guesses a step's point from the spectrum, at 1/20 of the cost
    talk: Annotated[Halves, "sounds dims"]  # the background states: the commonest sounds of talk,
    quiet: Annotated[Halves, "noises dims"]  # and of what is heard between it

    def __post_init__(self) -> None:
        sizes = [len(PATCH) * N_BANDS, *(layer.weights.shape[1] for layer in self.sketcher)]
        fitting = [layer.weights.shape for layer in self.sketcher] == list(pairwise(sizes))
        if not (fitting and sizes[-1] == len(self.projection.bias) == self.n_dims):
            raise InputError("the layers do not fit the space")

    @classmethod
    @cache
    def shipped(cls) -> Space:
        arrays = load(files(__package__).joinpath("space.safetensors").read_bytes())
        layers = [Layer(arrays[f"weights.{i}"], arrays[f"bias.{i}"]) for i in range(len(arrays) // 2 - 1)]
        return cls(layers[0], tuple(layers[1:]), arrays["talk"], arrays["quiet"])

    @property
    def n_dims(self) -> int:
        return int(self.talk.shape[1])

    def project(self, encoded: Floats) -> Floats:
        """The encoder's layers, side by side along the last axis, as points."""
        return unit(self.projection(encoded))

    def sketch(self, bands: Floats, steps: Ints) -> Floats:
        """The points of some steps of `step_bands`; shape (len(steps), n_dims)."""
        rows = patches(bands, steps[:, None] + PATCH)
        for layer in self.sketcher[:-1]:
            rows = np.maximum(layer(rows), 0)
        return unit(self.sketcher[-1](rows))

    def background(self, points: Floats) -> tuple[Floats, Floats]:
        """Each point's cosines with the states of talk, and with those of quiet; each of shape (n_points, n_states)."""
        cosines = points @ self._states
        return cosines[:, : len(self.talk)], cosines[:, len(self.talk) :]

    def closest(self, points: Floats) -> tuple[Floats, Floats]:
        """Each point's best cosine with a state of talk, and with one of quiet."""
        talk, quiet = self.background(points)
        return talk.max(axis=1), quiet.max(axis=1)

    @cached_property
    def _states(self) -> Floats:
        return for_kernel(np.concatenate([self.talk, self.quiet]).T)
