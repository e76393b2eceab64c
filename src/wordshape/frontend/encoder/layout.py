"""What goes into the encoder's graph, and what comes out."""

import numpy as np

from wordshape.arrays import Floats

LAYERS = (2, 4)
WIDTH = 384
N_MELS = 80
SILENCE = -1.0  # 80 dB below the loudest band, which is at 1


def with_neighbours(mels: Floats) -> Floats:
    """Each frame between the one before and the one after, shape (1, n_frames, 240)."""
    padded = np.concatenate([mels[:1], mels, mels[-1:]])
    return np.concatenate([padded[:-2], mels, padded[2:]], axis=1)[None]
