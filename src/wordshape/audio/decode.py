"""Decoding, by PyAV alone."""

import io
import math
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any, TypeAlias

import av
import numpy as np
from numpy.typing import NDArray

from wordshape.arrays import Floats
from wordshape.audio.samples import Pcm, as_float, checked_rate, standardise
from wordshape.errors import AudioError, TooLongError
from wordshape.names import MAX_CLIP_S, MAX_FILE_BYTES

Audio: TypeAlias = str | os.PathLike[str] | bytes | NDArray[Any]
"""A file's path, a file's contents, or samples."""

# FFmpeg gets an open file and no protocol to open another with. Playlists and scripts are not among these formats.
_OPTIONS = {
    "protocol_whitelist": "none",
    "format_whitelist": "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dss,eac3,flac,flv,ircam,matroska,mov,mp3,mpeg,mpegts,"
    "nistsphere,ogg,sox,tta,voc,w64,wav,wv",
    "max_probe_packets": "1",
}
# Before version 19, PyAV refuses a file whose tags are not UTF-8 unless it is told not to.
_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
# Only WAV has the option `max_size`, and the format is not known until the file is open.
warnings.filterwarnings("ignore", r"The demuxer did not use these options: \{'max_size': '\d+'\}$", module=__name__)
_RUN_UP_S = 0.5  # decoded before a seek's target, for a lossy codec to settle
_SLACK_S = 0.05  # by which a label may overrun its recording, as rounded times do


def load_audio(
    audio: Audio, rate: float | None = None, *, start_s: float | None = None, end_s: float | None = None
) -> Floats:
    """A clip, or a stretch of a recording, as mono float32 at 16 kHz; shape (n_samples,). Only arrays need `rate`."""
    start_s = start_s or 0.0
    if not isinstance(audio, str | os.PathLike | bytes):
        rate, array = checked_rate(rate), as_float(audio)
        array = array.T if array.ndim == 2 and 0 < array.shape[0] < array.shape[1] else array
        array = array[round(start_s * rate) : None if end_s is None else round(end_s * rate)]
        _check_length(len(array) / rate)
        return standardise(array, rate)
    with _opened(audio) as file:
        if end_s is None and file.seekable() and file.seek(0, os.SEEK_END) > MAX_FILE_BYTES:
            raise TooLongError(
                f"The limit for a clip is {MAX_FILE_BYTES >> 20} MB. For a long recording, use `wordshape listen`."
            )
        parts, length, wanted = [], 0, math.inf if end_s is None else end_s - start_s
        for part, rate in _decode(file, start_s):
            parts.append(part)
            length += len(part)
            _check_length(min(length / rate, wanted))
            if length / rate >= wanted:
                break
        if rate is None or not parts:
            raise AudioError(f"It ends before {start_s:g} s." if start_s else "It holds no audio.")
        if end_s is not None and length / rate + _SLACK_S < wanted:
            raise AudioError(
                f"It ends at {start_s + length / rate:.2f} s, before the clip does, at {end_s:g} s. "
                "Times are in seconds."
            )
        return standardise(np.concatenate(parts)[: None if end_s is None else round(wanted * rate)], rate)


def decode_stream(audio: str | os.PathLike[str] | IO[bytes]) -> Iterator[tuple[Floats, int]]:
    """A file or pipe of any length, as chunks of shape (n_samples, n_channels), each with the rate."""
    with _opened(audio) as file:
        for part, rate in _decode(file, 0):
            yield as_float(part), rate


def read_raw(pipe: IO[bytes]) -> Iterator[Floats]:
    """Headerless 16-bit mono samples, as they arrive."""
    pcm, source = Pcm(), _Source(pipe)
    while data := source.read(65536):
        yield pcm.unpack(data)


def _check_length(seconds: float) -> None:
    if seconds > MAX_CLIP_S:
        raise TooLongError(f"The limit for a clip is {MAX_CLIP_S} s. For a long recording, use `wordshape listen`.")


@contextmanager
def _opened(audio: str | os.PathLike[str] | bytes | IO[bytes]) -> Iterator[IO[bytes]]:
    """The audio as an open file. Whatever goes wrong while it is open becomes an error that names it."""
    name = f'"{os.fspath(audio)}"' if isinstance(audio, str | os.PathLike) else "The input"
    try:
        if isinstance(audio, str | os.PathLike):
            with Path(audio).open("rb") as file:
                yield file
        else:
            yield io.BytesIO(audio) if isinstance(audio, bytes) else audio
    except AudioError as error:
        raise type(error)(f"{name} cannot be used. {error}") from error
    except (av.FFmpegError, ValueError) as error:
        raise AudioError(f"{name} is not audio, or is damaged.") from error
    except FileNotFoundError as error:
        raise AudioError(f"{name} does not exist.") from error
    except OSError as error:
        raise AudioError(f"{name} cannot be read: {error.strerror or error}.") from error


def _decode(file: IO[bytes], start_s: float) -> Iterator[tuple[NDArray[Any], int]]:
    if file.seekable():
        if file.seek(0, os.SEEK_END) == 0:
            raise AudioError("It is empty.")
        file.seek(0)
    # FFmpeg runs every format's probe over a WAV's first packet, and a pipe waits for each, so they are kept short.
    options = _OPTIONS | {"max_size": "2048" if file.seekable() else "1024"}
    with av.open(_Source(file), "r", container_options=options, **_TAGS) as container:
        if not container.streams.audio:
            raise AudioError("It holds no audio.")
        stream = container.streams.audio[0]
        if stream.codec_context is None or stream.time_base is None:
            raise AudioError("It holds no audio that can be decoded.")
        stream.codec_context.thread_count = 1  # starting FFmpeg's threads takes longer than decoding a word
        origin_s = float((stream.start_time or 0) * stream.time_base)
        sought = start_s > 2 * _RUN_UP_S
        if sought:
            container.seek(int((origin_s + start_s - _RUN_UP_S) / stream.time_base), stream=stream)
        frames = _frames(container.demux(stream))
        if (first := next(frames, None)) is None:
            return
        rate = int(checked_rate(first.sample_rate))
        skip = round((start_s - ((first.time or 0) - origin_s if sought else 0)) * rate)
        for frame in _joined(chain([first], frames), rate if file.seekable() else 1):
            part = frame.to_ndarray()
            part = part.T if frame.format.is_planar else part.reshape(-1, frame.layout.nb_channels)
            if skip < len(part):
                yield part[max(skip, 0) :], rate
            skip -= len(part)


def _joined(frames: Iterator[av.AudioFrame], at_least: int) -> Iterator[av.AudioFrame]:
    """Longer frames, since making an array of one takes longer than decoding it."""
    queue = av.AudioFifo()
    for frame in frames:
        frame.pts = None
        try:
            queue.write(frame)
        except ValueError as error:
            raise AudioError("Its sample rate or channels change part of the way through.") from error
        if queue.samples >= at_least and (joined := queue.read()):
            yield joined
    if rest := queue.read():
        yield rest


def _frames(packets: Iterator[Any]) -> Iterator[av.AudioFrame]:
    """A broken last packet is how a recording that was cut off ends. One in the middle is damage."""
    broken: Exception | None = None
    for packet in packets:
        try:
            frames = packet.decode()
        except av.InvalidDataError as error:
            broken = error
            continue
        if frames and broken:
            raise broken
        yield from frames


class _Source:
    """A file with no name, so that FFmpeg judges it by its contents, and whose reads return what a pipe has so far."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.read = getattr(file, "read1", file.read)
        self.seekable, self.tell = file.seekable, file.tell

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        try:
            return self._file.seek(offset, whence)
        except (OSError, ValueError):  # a damaged header can point anywhere, and FFmpeg expects a status
            return -1
