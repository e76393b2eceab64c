"""One clip, from a file, a stretch of one, or an array."""

import math
import os
import threading
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from wordshape.arrays import Floats
from wordshape.audio import spool
from wordshape.audio.decode import Track, open_track
from wordshape.audio.samples import RATE, checked_rate, columns, place_of_channel, standardise, standardise_chunks
from wordshape.audio.source import Source, opened
from wordshape.errors import AudioError, TooLongError
from wordshape.names import MAX_CLIP_S, MAX_FILE_BYTES, OVERSHOOT_S

type Audio = str | os.PathLike[str] | bytes | NDArray[Any]
"""A file's path, a file's contents, or samples."""

_NEAR_S = 10  # a clip that starts before this is decoded from the top of its file each time
_FOR_EVER_S = 1e12


def load_audio(
    audio: Audio,
    rate: float | None = None,
    *,
    start_s: float | None = None,
    end_s: float | None = None,
    channel: int | None = None,
    overshoot_s: float = OVERSHOOT_S,
    stop: threading.Event | None = None,
) -> Floats:
    """A clip, or a stretch of a recording, as mono float32 at 16 kHz; shape (n_samples,). Only arrays need `rate`.

    `channel` counts from 1; without it, the channels are mixed. Setting `stop` makes the decoding give up.
    """
    start_s, end_s = start_s or 0.0, math.inf if end_s is None else end_s
    if not 0 <= start_s <= end_s:
        raise AudioError(f"A clip cannot lie from {start_s:g} s to {end_s:g} s.")
    until_s = min(end_s, start_s + MAX_CLIP_S + 0.01)  # enough to see that it is too long
    if isinstance(audio, bytearray | memoryview):
        audio = bytes(audio)
    if not isinstance(audio, str | os.PathLike | bytes):
        rate, array = checked_rate(rate), columns(audio)
        array = array[round(start_s * rate) : round(until_s * rate)]
        _check_length(len(array) / rate)
        return standardise(array if channel is None else array[:, place_of_channel(channel, array.shape[1:])[1]], rate)
    with opened(audio, stop) as source:
        if (start_s, end_s) == (0, math.inf) and (source.size or 0) > MAX_FILE_BYTES:
            raise TooLongError(
                f"The limit for a clip is {MAX_FILE_BYTES >> 20} MB. For a long recording, use `wordshape listen`."
            )
        if start_s < _NEAR_S or isinstance(audio, bytes) or not source.seekable():
            samples = _whole(_decode(source, channel, start_s, until_s))
        elif (jumped := _jump(source, channel, start_s, until_s)) is not None:
            samples = jumped
        else:
            samples = spool.cut(audio, channel, start_s, until_s, partial(_decode, source, channel, 0))
        seconds = len(samples) / RATE
        _check_length(seconds)
        if not seconds:
            raise AudioError(f"It ends before {start_s:g} s." if start_s else "It holds no audio.")
        if start_s + seconds + overshoot_s < end_s < math.inf:
            raise AudioError(
                f"It ends at {start_s + seconds:.2f} s, before the clip does, at {end_s:g} s. Times are in seconds."
            )
        return samples


def decode_whole(path: str | os.PathLike[str], channel: int | None = None) -> Iterator[Floats]:
    """A recording of any length, as mono chunks at 16 kHz."""
    with opened(path) as source, open_track(source, channel) as track:
        yield from _between(track, 0, _FOR_EVER_S)
        if not track.position:
            raise AudioError("It holds no audio.")


def _check_length(seconds: float) -> None:
    if seconds > MAX_CLIP_S:
        raise TooLongError(f"The limit for a clip is {MAX_CLIP_S} s. For a long recording, use `wordshape listen`.")


def _whole(chunks: Iterator[Floats]) -> Floats:
    return np.concatenate([np.empty(0, np.float32), *chunks])


def _decode(source: Source, channel: int | None, start_s: float, end_s: float) -> Iterator[Floats]:
    if source.seekable():
        source.seek(0)
    with open_track(source, channel) as track:
        yield from _between(track, start_s, end_s)


def _jump(source: Source, channel: int | None, start_s: float, end_s: float) -> Floats | None:
    with open_track(source, channel) as track:
        return _whole(_between(track, start_s, end_s)) if track.jump(start_s) else None


def _between(track: Track, start_s: float, end_s: float) -> Iterator[Floats]:
    """Mono chunks at 16 kHz. All that comes before any damage is given before the error."""
    damage: list[av.FFmpegError] = []

    def within() -> Iterator[Floats]:
        try:
            for chunk in track.chunks():
                at = track.position - len(chunk)
                first, stop = round(start_s * track.rate) - at, round(end_s * track.rate) - at
                if first < len(chunk):
                    yield chunk[max(first, 0) : stop]
                if stop <= len(chunk):
                    return
        except av.FFmpegError as error:
            damage.append(error)

    chunks = within()
    if (opening := next(chunks, None)) is not None:
        yield from standardise_chunks(chain([opening], chunks), track.rate)
    if damage:
        raise damage[0]
