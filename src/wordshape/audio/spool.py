"""Long recordings, decoded into one nameless temporary file, so that cutting many clips from one stays linear.

A compressed file can only be sought by its timestamps, and those need not agree with the count of its samples.
"""

import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import IO

import av
import numpy as np

from wordshape.arrays import Floats
from wordshape.audio.samples import RATE
from wordshape.errors import AudioError, SetupError

_GROWTH = 4  # a recording is decoded this much further each time, so all the passes cost little more than the last
_MARGIN_S = 1  # at the end of a pass, where the resampler had nothing to follow. It is not kept.
_BLOCK = 4 * RATE


@dataclass
class _Recording:
    places: list[int] = field(default_factory=list)  # of each block in the file
    length: int = 0
    complete: bool = False
    damaged: bool = False  # where it ends
    lock: threading.Lock = field(default_factory=threading.Lock)


class _Spool:
    def __init__(self) -> None:
        self.recordings: dict[object, _Recording] = {}
        self._lock = threading.Lock()
        self._file: IO[bytes] | None = None

    def append(self, block: Floats) -> int:
        with self._lock:
            try:
                self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115 (it lasts as long as the process)
                place = self._file.seek(0, os.SEEK_END)
                self._file.write(block.data)
                self._file.flush()
            except OSError as error:
                raise SetupError(
                    f"A long recording cannot be decoded into the folder for temporary files: {error.strerror}. "
                    "Set TMPDIR to a folder with 230 MB free for each hour."
                ) from error
        return place

    def read(self, recording: _Recording, first: int, stop: int) -> Floats:
        parts = []
        with self._lock:
            while self._file and first < stop:
                number, skip = divmod(first, _BLOCK)
                count = min(_BLOCK - skip, stop - first)
                self._file.seek(recording.places[number] + 4 * skip)
                parts.append(self._file.read(4 * count))
                first += count
        return np.frombuffer(bytearray().join(parts), np.float32)


@cache
def _spool_of(pid: int) -> _Spool:
    """Should the host fork, its child must not share its parent's place in the file."""
    return _Spool()


def cut(
    path: str | os.PathLike[str],
    channel: int | None,
    start_s: float,
    end_s: float,
    decode: Callable[[float], Iterator[Floats]],
) -> Floats:
    """A stretch of a recording, shorter if that ends first. `decode` gives its samples at 16 kHz, up to a time."""
    spool, facts = _spool_of(os.getpid()), Path(path).stat()
    key = (Path(path).resolve(), facts.st_ino, facts.st_size, facts.st_mtime_ns, channel)
    recording, stop = spool.recordings.setdefault(key, _Recording()), round(end_s * RATE)
    with recording.lock:
        if stop > recording.length and not recording.complete:
            _extend(spool, recording, max(-(-stop // _BLOCK), _GROWTH * len(recording.places)), decode)
        if stop > recording.length and recording.damaged:
            raise AudioError(f"It is damaged near {recording.length / RATE:.0f} s, so later times cannot be found.")
        return spool.read(recording, round(start_s * RATE), min(stop, recording.length))


def _extend(spool: _Spool, recording: _Recording, n_blocks: int, decode: Callable[[float], Iterator[Floats]]) -> None:
    def chunks() -> Iterator[Floats]:
        try:
            yield from decode(n_blocks * _BLOCK / RATE + _MARGIN_S)
        except av.FFmpegError:
            recording.damaged = True

    for number, block in enumerate(_blocks(chunks())):
        if len(recording.places) <= number < n_blocks:
            recording.places.append(spool.append(block))
            recording.length += len(block)
    recording.complete = recording.damaged or recording.length < n_blocks * _BLOCK


def _blocks(chunks: Iterator[Floats]) -> Iterator[Floats]:
    rest: Floats = np.empty(0, np.float32)
    for chunk in chunks:
        *whole, rest = np.split(joined := np.concatenate([rest, chunk]), range(_BLOCK, len(joined) + 1, _BLOCK))
        yield from whole
    yield rest
