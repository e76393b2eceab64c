"""The space in which a vocabulary's states are compared: what varies within a state counts for little in it."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from safetensors.numpy import load
from scipy.linalg import eigh

from wordshape.arrays import Floats, unit
from wordshape.hmm.templates import UNIT, Templates

_FLOOR = 0.05  # under each axis's worth, whose mean is 1


@dataclass(frozen=True)
class Whitening:
    """How the states of one kind of frames are fitted."""

    shrinkage: float = 0.5  # of the covariance within states, toward that of talk or else toward the frames' spread
    softness: float = 0.0
    n_axes: int = 128  # at most: those along which the states differ most
    damping: float = 0.0  # the worth of an axis that counts half as much as the best
    from_talk: bool = (
        False  # whether the frames are the encoder's layers, for which `benchmarks/fit_axes.py` has a prior
    )
    prior_states: float = 20.0  # how many states the prior on their differences counts for

    def reduced(self, frames: Floats) -> Floats:
        """The frames on the axes in which their covariance is summed."""
        return frames @ _talk()[0] if self.from_talk else frames

    def templates(self, means: Floats, counts: Floats, within: Floats) -> Templates:
        """From the states' means (n_states, n_dims) and weights, and the covariance of `reduced` frames within them."""
        shares = (counts / counts.sum()).astype(np.float32)
        centre = shares @ means
        spoken = self.reduced(means[counts > 0] - centre)
        if self.from_talk:
            basis, usual = _talk()
        else:
            variances = shares @ (means - centre) ** 2 + within.diagonal()
            scale = (variances + 1e-6 * variances.mean() + 1e-20) ** -0.5
            basis, spoken, within = np.diag(scale), spoken * scale, within * np.outer(scale, scale)
            usual, within = np.square(spoken).mean(axis=0) + 1e-6, within * len(scale) / max(within.trace(), 1e-3)
        between = spoken.T @ spoken + np.diag(self.prior_states * usual)
        within = (1 - self.shrinkage) * within + self.shrinkage * np.eye(len(within), dtype=np.float32)
        worth, axes = eigh(between, within, check_finite=False)
        worth = np.maximum(worth, 0) / worth.mean() + _FLOOR
        whitening = basis @ (axes * np.sqrt(worth / (worth + self.damping)))[:, -self.n_axes :].astype(np.float32)
        states = (UNIT * unit((means - centre) @ whitening)).round().astype(np.int16)
        return Templates(centre[None], whitening[None], states[:, None], self.softness)


@cache
def _talk() -> tuple[Floats, Floats]:
    """Axes along which a sound of talk varies by about 1, and the variance between its sounds along each."""
    arrays = load(files(__package__).joinpath("axes.safetensors").read_bytes())
    return arrays["axes"].astype(np.float32), arrays["between"].astype(np.float32)
