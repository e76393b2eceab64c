"""Word HMMs whose states score a frame by cosine, after whitening away what varies within a state."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from wordshape.arrays import Floats, Ints, Shorts
from wordshape.hmm.chains import NEVER, Chains

_SKIP = -0.1
UNIT = 32767  # states are kept in fixed point, which halves the largest part of a model
_BLOCK_VALUES = 2**17  # of the states, made float32 at a time


def word_chain(n_states: int) -> Chains:
    """A word whose states may be skipped, between two optional states for the background."""
    moves, entry = np.zeros((3, n_states + 2), np.float32), np.full(n_states + 2, NEVER)
    moves[2], entry[:3] = _SKIP, (0, 0, _SKIP)
    moves[1, 0] = moves[2, :2] = NEVER
    return Chains(np.array([n_states + 2]), moves, entry, entry[::-1].copy())


@dataclass(frozen=True)
class Templates:
    """A frame's columns may fall into groups, such as the encoder's layers, that each have their own whitening."""

    centre: Annotated[Floats, "groups dims"]
    whitening: Annotated[Floats, "groups dims axes"]
    states: Annotated[Shorts, "states groups axes"]  # each of a length that is its group's weight
    softness: float

    def rows(self, states: slice | Ints) -> Floats:
        """Some of the states, shape (n_states, n_groups * n_axes)."""
        rows: Floats = self.states.reshape(len(self.states), -1)[states].astype(np.float32)
        rows *= 1 / UNIT
        return rows

    def cosines(self, points: Floats, states: slice | Ints = slice(None)) -> Floats:
        """How well each point, of shape (..., n_groups * n_axes), matches each state; shape (..., n_states)."""
        flat = points.reshape(-1, points.shape[-1]) * (1 / UNIT)
        rows = self.states.reshape(len(self.states), -1)[states]
        cosines, size = np.empty((len(flat), len(rows)), np.float32), _BLOCK_VALUES // flat.shape[1]
        for start in range(0, len(rows), size):
            block, out = rows[start : start + size].astype(np.float32), cosines[:, start : start + size]
            if len(flat) < flat.shape[1]:  # BLAS repacks its second operand, which is quicker for a few steps
                out[:] = (block @ flat.T).T
            else:
                np.matmul(flat, block.T, out=out)
        return cosines.reshape(*points.shape[:-1], -1)

    def embed(self, frames: Floats) -> Floats:
        """Frames (n_views, n_steps, n_groups * n_dims) as points (n_views, n_steps, n_groups * n_axes).

        Softness leaves a frame near the centre short, so that its direction, which is mostly noise, counts for less.
        """
        points = (frames.reshape(-1, *self.centre.shape) - self.centre).transpose(1, 0, 2) @ self.whitening
        squares = np.vecdot(points, points)
        squares += abs(self.softness) * squares.sum(axis=1, keepdims=True) / squares.shape[1] + 1e-20
        points *= np.sqrt((1 + abs(self.softness)) / squares)[..., None]
        return points.transpose(1, 0, 2).reshape(*frames.shape[:2], -1)
