"""The numbers behind the page's drawings: waveforms, and a sound's shape over its word's."""

import base64
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from wordshape.arrays import Floats
from wordshape.audio import RATE, wav_bytes
from wordshape.corpus import Clip
from wordshape.errors import AudioError
from wordshape.shapes import shape_of
from wordshape.structure import Recipe
from wordshape.structure.layout import overlay
from wordshape.studio.disk import stamp_of
from wordshape.text import visible

Stretch = tuple[float | None, float | None, int | None, float]

_BARS = 28
_MOST_TAKES = 12


def waveform(clip: Clip) -> dict[str, Any]:
    """Its length and its peaks from 0 to 99, or why it cannot be read."""
    if clip.problem:
        return {"seconds": 0, "peaks": [], "problem": visible(clip.problem)}
    return _waveform(*_source(clip))


def playable(samples: Floats) -> str:
    """A WAV file that fits in JSON."""
    return base64.b64encode(wav_bytes(samples)).decode()


def shapes(samples: Floats, takes: list[Clip]) -> dict[str, Any] | None:
    """The events of the word's mean structure and of the sound, as points in one plane."""
    matrices = [_matrix(*_source(clip)) for clip in takes[:: len(takes) // _MOST_TAKES + 1]]
    if usable := [matrix for matrix in matrices if matrix is not None]:
        with suppress(AudioError):
            word, sound = overlay([np.mean(usable, axis=0), shape_of(Clip(samples), Recipe()).matrix])
            return {"word": word.round(3).tolist(), "sound": sound.round(3).tolist()}
    return None


def _source(clip: Clip) -> tuple[Path, Stretch, object]:
    """All that its samples depend on."""
    stretch = clip.start_s, clip.end_s, clip.channel, clip.overshoot_s
    return Path(clip.name), stretch, stamp_of(Path(clip.name))


def _clip(path: Path, stretch: Stretch) -> Clip:
    return Clip(path, start_s=stretch[0], end_s=stretch[1], channel=stretch[2], overshoot_s=stretch[3])


@lru_cache(maxsize=50_000)
def _waveform(path: Path, stretch: Stretch, stamp: object) -> dict[str, Any]:
    try:
        samples = _clip(path, stretch).load()
    except AudioError as error:
        return {"seconds": 0, "peaks": [], "problem": visible(error)}
    peaks = np.abs(np.pad(samples, (0, _BARS - len(samples) % _BARS))).reshape(_BARS, -1).max(axis=1)
    return {"seconds": round(len(samples) / RATE, 1), "peaks": (99 * peaks / (peaks.max() + 1e-9)).astype(int).tolist()}


@lru_cache(maxsize=5_000)
def _matrix(path: Path, stretch: Stretch, stamp: object) -> Floats | None:
    with suppress(AudioError):
        return shape_of(_clip(path, stretch), Recipe()).matrix
    return None
