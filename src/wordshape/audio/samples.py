"""Arrays of any type, layout and rate become the one form that the front end takes."""

import io
import wave
from numbers import Real

import numpy as np
import soxr
from numpy.typing import ArrayLike

from wordshape.arrays import Floats
from wordshape.errors import AudioError

RATE = 16_000
MIN_RATE, MAX_RATE = 4_000, 768_000
MAX_CHANNELS = 64

_BLOCK_S = 0.01


def checked_rate(rate: float | None) -> float:
    if rate is None:
        raise AudioError("An array of samples needs its rate, such as rate=16000.")
    if not isinstance(rate, Real) or not MIN_RATE <= rate <= MAX_RATE:
        raise AudioError(f"The sample rate must be from {MIN_RATE:,} to {MAX_RATE:,} Hz, not {rate!r}.")
    return rate


def as_float(samples: ArrayLike) -> Floats:
    """Finite float32 with full scale at 1, of shape (n_samples,) or two-dimensional."""
    array = np.asarray(samples)
    if array.dtype.kind not in "iuf" or array.ndim not in (1, 2):
        raise AudioError(f"Samples must be numbers in one or two dimensions, not {array.dtype} of shape {array.shape}.")
    if array.dtype.kind != "f":
        scaled = np.multiply(array, 2.0 ** (1 - 8 * array.itemsize), dtype=np.float32)
        array = scaled - 1 if array.dtype.kind == "u" else scaled
    elif array.size and not float(np.vdot(array, array)) < 1e30:
        raise AudioError("The samples hold NaN, infinity or values far beyond any audio's.")
    return array.astype(np.float32, copy=False)


def _mix(channels: Floats, covariance: Floats) -> Floats:
    """The mean of the channels, after flipping those that are wired the other way round from the loudest."""
    signs = np.where(covariance[covariance.diagonal().argmax()] < 0, -1, 1)
    mono: Floats = channels @ (signs / len(signs)).astype(np.float32)
    return mono


def _covariance(channels: Floats) -> Floats:
    centred = channels - channels.sum(axis=0) / max(len(channels), 1)
    covariance: Floats = centred.T @ centred
    return covariance


def _check_channels(array: Floats) -> None:
    if not 1 <= array.shape[1] <= MAX_CHANNELS:
        raise AudioError(f"Samples of shape {array.shape} do not have 1 to {MAX_CHANNELS} channels.")


def standardise(samples: ArrayLike, rate: float) -> Floats:
    """A whole clip as mono float32 at 16 kHz. Of two axes, the shorter is the channels."""
    array = as_float(samples)
    if array.ndim == 2:
        array = array.T if 0 < array.shape[0] < array.shape[1] else array
        _check_channels(array)
        array = array[:, 0] if array.shape[1] == 1 else _mix(array, _covariance(array))
    resampled: Floats = array if rate == RATE else soxr.resample(array, rate, RATE)
    return np.ascontiguousarray(resampled)


class Converter:
    """`standardise` for a stream, in chunks of shape (n_samples,) or (n_samples, n_channels).

    The samples that come out do not depend on how the stream was cut into chunks.
    """

    def __init__(self, rate: float | None) -> None:
        rate = checked_rate(rate)
        self._block = round(rate * _BLOCK_S)
        self._resampler = None if rate == RATE else soxr.ResampleStream(rate, RATE, 1, quality="MQ")
        self._waiting: Floats | None = None
        self._covariance: Floats = np.zeros((1, 1))

    def convert(self, chunk: ArrayLike, *, last: bool = False) -> Floats:
        array = as_float(chunk)
        array = array[:, None] if array.ndim == 1 else array
        _check_channels(array)
        if self._waiting is not None and len(array) == 0:
            array = self._waiting
        elif self._waiting is not None:
            if array.shape[1] != self._waiting.shape[1]:
                raise AudioError(f"The stream changed from {self._waiting.shape[1]} to {array.shape[1]} channels.")
            array = np.concatenate([self._waiting, array])
        ready = len(array) if last else len(array) // self._block * self._block
        if len(array):
            self._waiting = array[ready:].copy()
        mono = array[:ready, 0] if array.shape[1] == 1 else self._mix_blocks(array[:ready])
        converted: Floats = mono if self._resampler is None else self._resampler.resample_chunk(mono, last)
        return converted

    def _mix_blocks(self, channels: Floats) -> Floats:
        mono = np.empty(len(channels), np.float32)
        for start in range(0, len(channels), self._block):
            block = channels[start : start + self._block]
            self._covariance = 0.999 * self._covariance + _covariance(block)
            mono[start : start + self._block] = _mix(block, self._covariance)
        return mono


class Pcm:
    """Unpacks little-endian signed integers that may be cut anywhere, even within a sample."""

    def __init__(self, width: int = 2, channels: int = 1) -> None:
        if (
            type(width) is not int
            or type(channels) is not int
            or not (1 <= width <= 4 and 1 <= channels <= MAX_CHANNELS)
        ):
            raise AudioError(f"Samples must be 1 to 4 bytes wide, in 1 to {MAX_CHANNELS} channels.")
        self._width, self._channels, self._rest = width, channels, b""

    def unpack(self, data: bytes) -> Floats:
        """Shape (n_samples, n_channels)."""
        data = self._rest + data
        whole = len(data) - len(data) % (self._width * self._channels)
        self._rest = data[whole:]
        wide = np.zeros((whole // self._width, 4), np.uint8)
        wide[:, 4 - self._width :] = np.frombuffer(data, np.uint8, whole).reshape(-1, self._width)
        return as_float(wide.view("<i4").reshape(-1, self._channels))


def wav_bytes(samples: Floats) -> bytes:
    """Mono samples at 16 kHz as a 16-bit WAV file."""
    data = io.BytesIO()
    with wave.open(data, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(np.clip(np.round(samples * 32768), -32768, 32767).astype(np.int16).tobytes())
    return data.getvalue()
