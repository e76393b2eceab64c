"""The space in which a vocabulary's states are compared: what varies within a state counts for little in it."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from wordshape.arrays import Floats
from wordshape.hmm.templates import UNIT, Templates


@dataclass(frozen=True)
class Whitening:
    """How the states of one kind of frames are fitted."""

    shares: tuple[float, ...] = (1.0,)  # of each group of a frame
    shrinkage: float = 0.5
    softness: float = 0.0

    def templates(self, means: Floats, counts: Floats, within: Floats) -> Templates:
        """From the states' means (n_states, n_groups, n_dims) and weights, and the covariance within them."""
        shares = (counts / counts.sum()).astype(np.float32)
        centre = np.tensordot(shares, means, 1)
        means = means - centre
        variances = np.tensordot(shares, means**2, 1) + within.diagonal(axis1=1, axis2=2)
        scales = (variances + 1e-6 * variances.mean() + 1e-20) ** -0.5
        whitening = np.empty_like(within)
        for group, scale in enumerate(scales):
            covariance = within[group] * np.outer(scale, scale)
            covariance *= (1 - self.shrinkage) * len(scale) / max(covariance.trace(), 1e-3)
            covariance[np.diag_indices(len(scale))] += self.shrinkage
            whitening[group] = solve_triangular(np.linalg.cholesky(covariance), np.diag(scale), lower=True).T
        states = (means.transpose(1, 0, 2) @ whitening).transpose(1, 0, 2)
        lengths = np.array(self.shares, np.float32)[:, None]
        states *= UNIT * lengths / (np.linalg.norm(states, axis=2, keepdims=True) + 1e-20)
        return Templates(centre, whitening, states.round().astype(np.int16, order="C"), self.softness)
