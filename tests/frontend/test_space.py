from importlib.resources import files

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import STRANGER, stream_of

from wordshape.frontend import find_utterance, power_spectrum
from wordshape.frontend.frontend import FrontEnd
from wordshape.frontend.pitch import pitch_shape, voiced_part
from wordshape.frontend.space import patches, step_bands
from wordshape.frontend.stream import FrameStream
from wordshape.names import Frontend


def test_patches_are_logs_against_their_loudest_band():
    bands, steps = np.random.default_rng(0).lognormal(0, 4, (9, 32)), np.array([[-3, 0, 2], [5, 8, 11]])
    rows = bands[steps.clip(0, 8)].reshape(2, -1)
    assert_allclose(patches(bands, steps), 2 + 0.4 * np.log(rows / rows.max(1, keepdims=True) + np.exp(-10)), atol=1e-4)


def test_a_stream_is_sketched_as_the_whole_clip_is_and_at_any_level():
    front, samples = FrontEnd.named(Frontend.MFCC), stream_of(["aiueo", "oueia"], STRANGER)[0]
    stream = FrameStream(front, 50)
    streamed = np.concatenate([block for chunk in np.array_split(samples, 37) for block in stream.feed(chunk)])
    whole = front.space.sketch(step_bands(power_spectrum(samples * 30).power), np.arange(len(streamed)))
    assert len(streamed) > len(samples) // 320 - 12
    assert_allclose(streamed[12:], whole[12:], atol=1e-3)


def test_the_shipped_statistics_are_small():
    assert len(files("wordshape.frontend").joinpath("space.safetensors").read_bytes()) < 2_000_000


def test_a_pitch_shape_follows_the_pitch_and_not_its_height():
    def shape(hz, semitones):
        phase = 2 * np.pi * np.cumsum(hz * 2 ** (np.linspace(0, semitones, 6400) / 12)) / 16000
        buzz = sum(np.sin(k * phase) / k for k in range(1, 12))
        return pitch_shape(
            voiced_part(find_utterance(np.pad(buzz, 3000) + np.random.default_rng(0).normal(0, 0.003, 12400)))
        )

    assert_allclose(shape(130, 6), shape(280, 6), atol=0.07)
    assert np.all(np.diff(shape(100, 6)[:-1]) > 0.03) and np.all(np.diff(shape(280, -6)[:-1]) < -0.03)
    assert np.abs(shape(170, 0)).max() < 0.04
    assert shape(200, -12)[-1] == pytest.approx(2 * shape(200, -6)[-1], rel=0.1) and shape(200, -6)[-1] < -0.3
