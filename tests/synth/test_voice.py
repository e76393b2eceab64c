import numpy as np
from numpy.testing import assert_allclose
from scipy.signal import lfilter, lfiltic

from wordshape.synth import _kernels


def test_a_voice_is_a_pulse_train_through_resonators_of_unit_gain():
    rng = np.random.default_rng(0)
    pitch, formants = rng.uniform(0.01, 0.03, 6), rng.uniform(0.02, 0.3, (6, 3))
    bandwidths, breath = np.array([0.005, 0.01, 0.02]), 0.01 * rng.normal(size=480)
    rate, times = np.repeat(pitch, 80), np.arange(480)
    cycles = np.cumsum(rate)
    # Each whole cycle gives a pulse one sample later, shared linearly between the samples around it.
    moments = 1 + np.interp(np.arange(1, cycles[-1]), cycles, times)
    pulses = np.maximum(1 - np.abs(times[:, None] - moments), 0).sum(axis=1)
    expected = lfilter([1], [1, -0.9], pulses - rate + breath)
    for track, bandwidth in zip(formants.T, bandwidths, strict=True):
        output = np.zeros(2)
        for block, formant in zip(np.split(expected, 6), track, strict=True):
            poles = np.poly(np.exp(np.pi * (np.array([2j, -2j]) * formant - bandwidth))).real
            past = lfiltic([poles.sum()], poles, output[:-3:-1])
            output = np.r_[output, lfilter([poles.sum()], poles, block, zi=past)[0]]
        expected = output[2:]
    assert_allclose(_kernels.voice(pitch, formants, bandwidths, breath, 0.9), expected, atol=1e-6)
