import numpy as np

from wordshape.arrays import Floats
from wordshape.jit import kernel


@kernel
def voice(pitch: Floats, formants: Floats, bandwidths: Floats, breath: Floats, tilt: float) -> Floats:
    """Glottal pulses and breath through resonators in cascade. Frequencies are in cycles per sample, one per block."""
    n_blocks, n_formants = formants.shape
    block = len(breath) // n_blocks
    samples = np.empty(n_blocks * block)
    gain, first, second = np.empty(n_formants), np.empty(n_formants), np.empty(n_formants)
    old, older = np.zeros(n_formants), np.zeros(n_formants)
    phase = carried = source = 0.0
    for b in range(n_blocks):
        for k in range(n_formants):
            radius = np.exp(-np.pi * bandwidths[k])
            first[k], second[k] = 2 * radius * np.cos(2 * np.pi * formants[b, k]), -radius * radius
            gain[k] = 1 - first[k] - second[k]
        for t in range(b * block, (b + 1) * block):
            phase += pitch[b]
            pulse, carried = carried, 0.0
            if phase >= 1:  # a pulse falls between two samples, and is shared between them
                phase -= 1
                pulse, carried = pulse + phase / pitch[b], 1 - phase / pitch[b]
            source = tilt * source + pulse - pitch[b] + breath[t]
            value = source
            for k in range(n_formants):
                value = gain[k] * value + first[k] * old[k] + second[k] * older[k]
                older[k], old[k] = old[k], value
            samples[t] = value
    return samples
