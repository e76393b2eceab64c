"""A source-filter synthesiser for the first paper's words: the five Japanese vowels in each of their 120 orders."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import permutations
from typing import Literal

import numpy as np

from wordshape.arrays import Floats
from wordshape.audio import RATE
from wordshape.corpus import Clip, Corpus
from wordshape.synth import _kernels

VOWELS = "aiueo"
WORDS = tuple(sorted("".join(order) for order in permutations(VOWELS)))

Kind = Literal["man", "woman", "child"]

# Round values in Hz for a man's first three formants; the higher ones are those of a uniform tube.
_FORMANTS = np.array([[750, 1200, 2600], [290, 2200, 2950], [340, 1300, 2300], [480, 1850, 2550], [490, 830, 2600]])
_HIGHER = np.arange(3500.0, 8000, 1000)
_TRACT_AND_PITCH = {"man": (1.0, 120), "woman": (1.16, 215), "child": (1.42, 280)}
_BLOCK = 40  # samples between changes of the filter


@dataclass(frozen=True)
class Voice:
    name: str
    seed: int
    scale: float  # of the formants: a shorter vocal tract has higher ones
    pitch_hz: float
    accent: Floats  # (5, 3): this voice's own ratio on each vowel's formants
    vowel_s: float
    tilt: float


def make_voices(kind: Kind, count: int, seed: int = 0) -> list[Voice]:
    """Voices that differ in tract length, pitch, accent, tempo and timbre. A longer list begins with the shorter."""
    scale, pitch = _TRACT_AND_PITCH[kind]
    rng = np.random.default_rng([seed, pitch])
    return [
        Voice(
            name=f"{kind}-{number}",
            seed=int(rng.integers(2**31)),
            scale=scale * rng.lognormal(0, 0.04),
            pitch_hz=pitch * rng.lognormal(0, 0.12),
            accent=rng.lognormal(0, 0.055, _FORMANTS.shape),
            vowel_s=rng.uniform(0.12, 0.17),
            tilt=rng.uniform(0.85, 0.97),
        )
        for number in range(1, count + 1)
    ]


def speak(word: str, voice: Voice, take: int = 0) -> Floats:
    """A word made of the letters a, i, u, e and o, at 16 kHz. The same arguments give the same samples."""
    vowels = [VOWELS.index(letter) for letter in word]
    rng = np.random.default_rng([voice.seed, take, *vowels])
    ends = np.cumsum(voice.vowel_s * rng.lognormal(0, 0.18, len(word)))
    times = np.arange(0, ends[-1], _BLOCK / RATE)
    # Each vowel fades into the next slowly enough that a short one never reaches its target.
    passed = 0.5 + 0.5 * np.tanh((times[:, None] - ends[:-1]) / rng.uniform(0.025, 0.05))
    shares = -np.diff(passed, axis=1, prepend=1, append=0)
    targets = (_FORMANTS * voice.accent)[vowels] * rng.lognormal(0, 0.035, (len(word), 3))
    higher = _HIGHER[_HIGHER * voice.scale < 0.47 * RATE]
    formants = np.hstack([shares @ targets, np.tile(higher, (len(times), 1))]) * voice.scale
    bandwidths = (50 + 0.03 * formants.mean(axis=0)) * rng.lognormal(0, 0.1) * voice.scale
    contour = np.linspace(rng.uniform(1, 1.15), rng.uniform(0.8, 0.95), len(times))
    pitch = voice.pitch_hz * contour * rng.lognormal(0, 0.02, len(times))  # the last factor is jitter
    breath = 0.01 * rng.standard_normal(len(times) * _BLOCK)
    samples = _kernels.voice(pitch / RATE, formants / RATE, bandwidths / RATE, breath, voice.tilt)
    loudness = (shares @ rng.lognormal(0, 0.15, len(word))) * np.minimum(1, np.minimum(times, ends[-1] - times) / 0.03)
    samples *= np.repeat(loudness, _BLOCK)
    padded = 0.05 * 10 ** (-rng.uniform(30, 45) / 20) * rng.standard_normal(len(samples) + 3200, np.float32)
    padded[1600:-1600] += 0.05 / samples.std() * samples
    return padded


def vowel_corpus(voices: Sequence[Voice], takes: int = 1, words: Sequence[str] = WORDS) -> Corpus:
    """Every word in every voice. A clip is synthesised when it is loaded."""
    return Corpus(
        Clip(partial(speak, word, voice, take), word, voice.name, origin=f"{word} by {voice.name}, take {take + 1}")
        for voice in voices
        for word in words
        for take in range(takes)
    )
