"""The numbers behind the page's drawings: waveforms, and a sound's shape over its word's."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from wordshape.arrays import Floats
from wordshape.audio import RATE
from wordshape.corpus import Clip
from wordshape.errors import AudioError
from wordshape.shapes import shape_of
from wordshape.structure import Recipe
from wordshape.structure.layout import overlay

_BARS = 28
_MOST_TAKES = 12


def waveform(clip: Clip) -> dict[str, Any]:
    """Its length and its peaks from 0 to 99, or why it cannot be read."""
    return _waveform(clip.name, _stamp(clip))


def shapes(samples: Floats, takes: list[Clip]) -> dict[str, Any] | None:
    """The events of the word's mean structure and of the sound, as points in one plane."""
    matrices = [_matrix(clip.name, _stamp(clip)) for clip in takes[:: len(takes) // _MOST_TAKES + 1]]
    if usable := [matrix for matrix in matrices if matrix is not None]:
        with suppress(AudioError):
            word, sound = overlay([np.mean(usable, axis=0), shape_of(Clip(samples), Recipe()).matrix])
            return {"word": word.round(3).tolist(), "sound": sound.round(3).tolist()}
    return None


def _stamp(clip: Clip) -> tuple[int, int] | None:
    with suppress(OSError):
        stat = Path(clip.name).stat()
        return stat.st_mtime_ns, stat.st_size
    return None


@lru_cache(maxsize=50_000)
def _waveform(path: str, stamp: object) -> dict[str, Any]:
    try:
        samples = Clip(Path(path)).load()
    except AudioError as error:
        return {"seconds": 0, "peaks": [], "problem": str(error).encode(errors="replace").decode()}
    peaks = np.abs(np.pad(samples, (0, _BARS - len(samples) % _BARS))).reshape(_BARS, -1).max(axis=1)
    return {"seconds": round(len(samples) / RATE, 1), "peaks": (99 * peaks / (peaks.max() + 1e-9)).astype(int).tolist()}


@lru_cache(maxsize=5_000)
def _matrix(path: str, stamp: object) -> Floats | None:
    with suppress(AudioError):
        return shape_of(Clip(Path(path)), Recipe()).matrix
    return None
