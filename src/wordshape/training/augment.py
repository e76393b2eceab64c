"""Copies of a recording in other voices, rooms and microphones. All the noise is synthetic."""

from dataclasses import dataclass

import numpy as np

from wordshape.arrays import Floats, Ints, for_kernel, padded
from wordshape.frontend.excerpt import CONTEXT, Excerpt
from wordshape.frontend.mfcc import warp_frequencies
from wordshape.frontend.spectrum import BIN_HZ, DE_EMPHASIS, HOP, WINDOW, Spectrum, power_spectrum
from wordshape.frontend.utterance import Utterance
from wordshape.hmm.chains import interpolate
from wordshape.training.noises import make_noise, reverberate, spaced


@dataclass(frozen=True)
class Variety:
    """How far a copy may differ from its take."""

    warp: float = 0.1
    tempo: float = 0.15  # in log units
    colour_db: float = 4.0
    echo_share: float = 0.6  # of the copies
    noise_share: float = 0.8
    snr_db: tuple[float, float] = (0, 20)

    def copy(self, utterance: Utterance, places: Ints, rng: np.random.Generator) -> Excerpt:
        """A random copy, whose steps stand for the original's steps at `places`."""
        start, stop = (utterance.first - CONTEXT) * HOP, (utterance.stop + CONTEXT - 1) * HOP + WINDOW
        samples = padded(utterance.samples - utterance.samples[max(start, 0) : stop].mean(), start, stop)
        if rng.random() < self.echo_share:
            samples = reverberate(samples, rng)
        if rng.random() < self.noise_share:
            level = samples[CONTEXT * HOP : -CONTEXT * HOP].std() * 10 ** (-rng.uniform(*self.snr_db) / 20)
            samples += level * make_noise(len(samples), rng)
        spectrum = power_spectrum(samples)
        power, tempo = self.recolour(spectrum.power, rng), np.exp(rng.uniform(-self.tempo, self.tempo))
        times = np.linspace(0, len(spectrum) - 1, round(len(spectrum) * tempo))
        spectrum = Spectrum(interpolate(power, times), interpolate(spectrum.energy[:, None], times)[:, 0])
        context = round(CONTEXT * tempo)
        return Excerpt(spectrum, (context, len(spectrum) - context), np.round(places * tempo).astype(np.int64))

    def recolour(self, power: Floats, rng: np.random.Generator) -> Floats:
        """Power spectra from another vocal tract, through an uneven microphone, sometimes a telephone's."""
        gains = 10 ** (np.interp(BIN_HZ, spaced(7), rng.normal(0, self.colour_db, 7)) / 10)
        if rng.random() < 0.25:
            gains /= 1 + np.minimum((BIN_HZ / rng.uniform(3400, 5000)) ** 60, 1e9)
        if rng.random() < 0.25:
            gains /= 1 + np.minimum((rng.uniform(100, 400) / (BIN_HZ + 1)) ** 6, 1e9)
        return warp_power(power, rng.uniform(-self.warp, self.warp)) * for_kernel(gains)


def warp_power(power: Floats, warp: float) -> Floats:
    """Power spectra, shape (n_frames, 257), as a vocal tract of another length would give them."""
    sources = warp_frequencies(BIN_HZ, -warp)
    # The warp moves the voice's spectrum, not the pre-emphasis.
    gains = np.clip(np.interp(sources, BIN_HZ, DE_EMPHASIS) / DE_EMPHASIS, 0.1, 10).astype(np.float32)
    return for_kernel(interpolate(power.T, sources / BIN_HZ[1]).T * gains)
