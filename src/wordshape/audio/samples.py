"""Arrays of any type, layout and rate become the one form that the front end takes."""

import io
import wave
from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
import soxr
from numpy.typing import ArrayLike, NDArray

from wordshape.arrays import Floats
from wordshape.errors import AudioError

RATE = 16_000
MIN_RATE, MAX_RATE = 4_000, 768_000
MAX_CHANNELS = 64

_BLOCK_S = 0.01
_BATCH_VALUES = 2**20  # mixed together, so that the wiring of an ordinary clip is judged on all of it


def checked_rate(rate: float | None) -> float:
    if rate is None:
        raise AudioError("An array of samples needs its rate, such as rate=16000.")
    if not isinstance(rate, Real) or not MIN_RATE <= rate <= MAX_RATE:
        raise AudioError(f"The sample rate must be from {MIN_RATE:,} to {MAX_RATE:,} Hz, not {rate!r}.")
    return rate


def as_float(samples: ArrayLike, bits: int = 16) -> Floats:
    """Finite float32 with full scale at 1, of shape (n_samples,) or two-dimensional.

    Integers of a type wider than 16 bits are taken to use `bits` of them, since lists and sums make them wide.
    """
    array = _numbers(samples)
    with np.errstate(over="ignore", invalid="ignore"):
        if array.dtype.kind == "f":
            floats = array.astype(np.float32, copy=False)
        else:
            floats = np.multiply(array, 2.0 ** (1 - min(bits, 8 * array.itemsize)), dtype=np.float32)
            floats -= array.dtype.kind == "u"
        if not float(np.vdot(floats, floats)) < 1e30:
            raise AudioError("The samples hold NaN, infinity or values far beyond any audio's.")
    return floats


def columns(samples: ArrayLike) -> NDArray[Any]:
    """A whole clip in the shape (n_samples, n_channels). Of two axes, the shorter is the channels."""
    array = _numbers(samples)
    if array.ndim == 1:
        return array[:, None]
    return array.T if 0 < array.shape[0] < array.shape[1] else array


def place_of_channel(channel: int, counts: Sequence[int]) -> tuple[int, int]:
    """The track and the column of a channel that is counted from 1, through tracks with these numbers of channels."""
    places = [(track, column) for track, count in enumerate(counts) for column in range(count)]
    if not isinstance(channel, Integral) or not 1 <= channel <= len(places):
        raise AudioError(f"There is no channel {channel}: it has {len(places)}, counted from 1.")
    return places[channel - 1]


def _numbers(samples: ArrayLike) -> NDArray[Any]:
    try:
        array = np.asarray(samples)
    except ValueError as error:
        raise AudioError("The rows of the samples differ in length.") from error
    if array.dtype.kind not in "iuf" or array.ndim not in (1, 2):
        raise AudioError(f"Samples must be numbers in one or two dimensions, not {array.dtype} of shape {array.shape}.")
    return array


def _bits_used(array: NDArray[Any]) -> int:
    """The narrowest usual width that holds a whole clip of integers."""
    if array.dtype.kind == "f" or array.size == 0:
        return 16
    needed = max(int(array.max()), -1 - int(array.min())).bit_length() + (array.dtype.kind == "i")
    return next(bits for bits in (16, 32, 64) if needed <= bits)


def _check_channels(array: Floats) -> None:
    if not 1 <= array.shape[1] <= MAX_CHANNELS:
        raise AudioError(f"Samples of shape {array.shape} do not have 1 to {MAX_CHANNELS} channels.")


class _Mixer:
    """The mean of the channels, after flipping those that are wired the other way round from the loudest so far."""

    def __init__(self) -> None:
        self._covariance: Floats = np.zeros((1, 1))
        self._signs = np.ones(MAX_CHANNELS, np.float32)

    def mix(self, channels: Floats) -> Floats:
        _check_channels(channels)
        if channels.shape[1] == 1:
            return channels[:, 0]
        centred = channels - channels.sum(axis=0) / max(len(channels), 1)
        self._covariance = 0.999 * self._covariance + centred.T @ centred
        loudest = self._covariance.diagonal().argmax()
        kept = self._signs[loudest]  # so that the mix does not turn over when another channel takes the lead
        self._signs = np.where(self._covariance[loudest] < 0, -kept, kept)
        mono: Floats = channels @ (self._signs / len(self._signs))
        return mono


def standardise(samples: ArrayLike, rate: float) -> Floats:
    """A whole clip as mono float32 at 16 kHz. Of two axes, the shorter is the channels."""
    array = columns(samples)
    return np.concatenate([*standardise_chunks([as_float(array, _bits_used(array))], rate)])


def standardise_chunks(chunks: Iterable[Floats], rate: float) -> Iterator[Floats]:
    """`standardise` in bounded memory, for chunks of shape (n_samples, n_channels)."""
    mixer, resampler = _Mixer(), None if rate == RATE else soxr.ResampleStream(rate, RATE, 1)
    for batch in _batches(chunks):
        mono = np.ascontiguousarray(mixer.mix(batch))
        yield resampler.resample_chunk(mono) if resampler else mono
    if resampler:
        yield resampler.resample_chunk(np.empty(0, np.float32), last=True)


def _batches(chunks: Iterable[Floats]) -> Iterator[Floats]:
    held, n_values = [], 0
    for chunk in chunks:
        held.append(chunk)
        n_values += chunk.size
        if n_values >= _BATCH_VALUES:
            yield np.concatenate(held)
            held, n_values = [], 0
    if held:
        yield np.concatenate(held)


class Converter:
    """`standardise` for a stream, in chunks of shape (n_samples,) or (n_samples, n_channels).

    Bytes are 16-bit little-endian mono. The samples that come out do not depend on how the stream was cut into chunks.
    """

    def __init__(self, rate: float | None) -> None:
        rate = checked_rate(rate)
        self._block = round(rate * _BLOCK_S)
        self._resampler = None if rate == RATE else soxr.ResampleStream(rate, RATE, 1, quality="MQ")
        self._waiting: Floats | None = None
        self._mixer, self._pcm = _Mixer(), Pcm()

    def convert(self, chunk: ArrayLike, *, last: bool = False) -> Floats:
        raw: Any = chunk
        if isinstance(raw, bytes | bytearray) or (isinstance(raw, memoryview) and raw.format == "B"):
            chunk = self._pcm.unpack(bytes(raw))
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
            mono[start : start + self._block] = self._mixer.mix(channels[start : start + self._block])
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
        return as_float(wide.view("<i4").reshape(-1, self._channels), 32)


def level_db(samples: Floats) -> float:
    """What a level meter shows: dB below full scale, down to -100."""
    return float(10 * np.log10(samples.var() + 1e-10))


def made_up_sound() -> Floats:
    """A second at 16 kHz that passes for a word, to load all that hearing one needs: a buzz that swells and fades."""
    buzz = np.arange(RATE) % 128 / 128 - 0.5
    return (buzz * np.hanning(RATE) ** 4 / 4).astype(np.float32)


def wav_bytes(samples: Floats) -> bytes:
    """Mono samples at 16 kHz as a 16-bit WAV file."""
    data = io.BytesIO()
    with wave.open(data, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(np.clip(np.round(samples * 32768), -32768, 32767).astype(np.int16).tobytes())
    return data.getvalue()
