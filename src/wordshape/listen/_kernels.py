import numpy as np

from wordshape.arrays import Floats
from wordshape.jit import kernel

f32 = np.float32


@kernel
def rises(bands: Floats, first: int, smoothed: Floats, minima: Floats, block: int, bias: float, levels: Floats) -> None:
    """Each frame's level in dB over the noise. A band's noise is its least smoothed power over the last few blocks.

    `first` numbers the first frame. `smoothed` and `minima`, one row for each block, carry on between calls.
    """
    n_blocks, n_bands = minima.shape
    for t in range(len(bands)):
        row = (first + t) // block % n_blocks
        total, loudest = f32(1e-3), f32(0)
        for b in range(n_bands):
            loudest = max(loudest, bands[t, b])
        for b in range(n_bands):
            smoothed[b] += f32(0.3 if first + t else 1) * (bands[t, b] - smoothed[b])
            fresh = (first + t) % block == 0
            minima[row, b] = smoothed[b] if fresh else min(minima[row, b], smoothed[b])
            noise = minima[0, b]
            for other in range(1, n_blocks):
                noise = min(noise, minima[other, b])
            total += bands[t, b] / (f32(bias) * noise + f32(1e-5) * loudest + f32(1e-12)) / f32(n_bands)
        levels[t] = f32(10) * np.log10(total)
