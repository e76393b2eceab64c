"""Decoding, by PyAV alone."""

import io
import os
from pathlib import Path
from typing import Any, TypeAlias

import av
import numpy as np
from numpy.typing import NDArray

from wordshape.arrays import Floats
from wordshape.audio.samples import RATE, standardise
from wordshape.errors import AudioError

Audio: TypeAlias = str | os.PathLike[str] | bytes | NDArray[Any]
"""A file's path, a file's contents, or samples."""


def load_audio(
    audio: Audio, rate: float | None = None, *, start_s: float | None = None, end_s: float | None = None
) -> Floats:
    """Mono float32 samples at 16 kHz, shape (n_samples,). Only an array needs `rate`."""
    samples = _decode(audio) if isinstance(audio, str | os.PathLike | bytes) else standardise(audio, rate)
    return samples[round((start_s or 0) * RATE) : None if end_s is None else round(end_s * RATE)]


def _decode(audio: str | os.PathLike[str] | bytes) -> Floats:
    name = "The audio" if isinstance(audio, bytes) else f'"{os.fspath(audio)}"'
    try:
        data = audio if isinstance(audio, bytes) else Path(audio).read_bytes()
    except OSError as error:
        raise AudioError(f"{name} cannot be read: {error.strerror}.") from error
    if not data:
        raise AudioError(f"{name} is empty.")
    try:
        with av.open(io.BytesIO(data), "r", options={"max_probe_packets": "1", "protocol_whitelist": "none"}) as file:
            stream = file.streams.audio[0]
            planar = av.AudioResampler(format="fltp")
            parts = [part.to_ndarray() for frame in file.decode(stream) for part in planar.resample(frame)]
            return standardise(np.concatenate(parts, axis=1).T, stream.rate)
    except (av.FFmpegError, IndexError, ValueError) as error:
        raise AudioError(f"{name} is not audio, or is damaged.") from error
