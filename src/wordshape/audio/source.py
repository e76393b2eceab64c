"""An open file, as FFmpeg is allowed to see it."""

import io
import os
import signal
import stat
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import FrameType
from typing import IO, Any

import av

from wordshape.audio.joins import Joins
from wordshape.errors import AudioError

_HEAD_BYTES = 2**15
_PEEK_BYTES = 16
_MOST_SEEKS_IN_PADDING = 1000


@contextmanager
def opened(audio: str | os.PathLike[str] | bytes | IO[bytes], stop: threading.Event | None = None) -> Iterator[Source]:
    """The audio as a `Source`. Whatever goes wrong while it is open becomes an error that names it."""
    name = f'"{os.fspath(audio)}"' if isinstance(audio, str | os.PathLike) else "The input"
    try:
        if isinstance(audio, str | os.PathLike):
            with Path(audio).open("rb") as file:
                yield Source(file, stop)
        else:
            yield Source(io.BytesIO(audio) if isinstance(audio, bytes) else audio, stop)
    except AudioError as error:
        raise type(error)(f"{name} cannot be used. {error}") from error
    except (av.FFmpegError, ValueError) as error:
        raise AudioError(f"{name} is not audio, or is damaged.") from error
    except FileNotFoundError as error:
        raise AudioError(f"{name} does not exist.") from error
    except OSError as error:
        raise AudioError(f"{name} cannot be read: {error.strerror or error}.") from error


class Source:
    """A file with no name, so that FFmpeg judges it by its contents, and whose reads return what a pipe has so far.

    FFmpeg's callbacks cannot raise, so every call to it goes within `calling`, which raises for them.
    """

    def __init__(self, file: IO[bytes], stop: threading.Event | None = None) -> None:
        self._file, self._read, self._stop = file, getattr(file, "read1", file.read), stop
        self.size = _size_of(file)
        self.head = b""  # the start of the file, once it has been read
        self.joins, self._peeked = Joins(), b""
        self._raised: BaseException | None = None
        self._reading = self._ended = False
        self._block, self._n_seeks = b"", 0  # the last read, and the seeks since

    def peek(self) -> bytes:
        """The next few bytes, which will be read again."""
        data = self._file.read(_PEEK_BYTES)
        if self.seekable():
            self._file.seek(-len(data), os.SEEK_CUR)
        else:
            self._peeked = data
        return data

    def seekable(self) -> bool:
        return self.size is not None

    def tell(self) -> int:
        return self._file.tell()

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._n_seeks, self._ended = self._n_seeks + 1, False
        try:
            return self._file.seek(offset, whence)
        except OSError, ValueError:  # a damaged header can point anywhere, and FFmpeg expects a status
            return -1

    def read(self, size: int) -> bytes:
        # FFmpeg takes the zeros that a recorder reserved for millions of empty chunks, and seeks at each. The file is
        # made to end there, until the next seek.
        self._ended |= self._n_seeks > _MOST_SEEKS_IN_PADDING and not self._block.strip(b"\0")
        self._block, self._n_seeks = b"", 0
        try:
            self._reading = True
            self._check_wanted()
            if not (self._ended or self._raised):
                self._block, self._peeked = self._peeked[:size] or self._read(size), self._peeked[size:]
            self._reading = False
        except BaseException as error:
            self._reading, self._raised = False, error
        if not self.seekable() or self.tell() == len(self.head) + len(self._block):
            self.head += self._block[: _HEAD_BYTES - len(self.head)]
        self.joins.look(self._block, self.tell() - len(self._block) if self.seekable() else None)
        return self._block

    @contextmanager
    def calling(self) -> Iterator[None]:
        """Around a call to FFmpeg. Raises what its callbacks could not: a failed read, or Ctrl-C."""
        self._check_wanted()
        signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
        handlers = {number: handler for number in signals if callable(handler := signal.getsignal(number))}
        try:
            for number, handler in handlers.items():
                signal.signal(number, partial(self._hold, handler))
            yield
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
            if self._raised:
                raise self._raised from None

    def _check_wanted(self) -> None:
        if self._stop and self._stop.is_set():
            raise AudioError("Nobody is waiting for it any more.")

    def _hold(self, handler: Callable[[int, FrameType | None], Any], number: int, frame: FrameType | None) -> None:
        """Python runs a signal's handler as a callback begins, before the callback can catch what that raises."""
        try:
            handler(number, frame)
        except BaseException as error:
            self._raised = error
            if self._reading:  # or the wait for a quiet pipe would go on
                raise


def _size_of(file: IO[bytes]) -> int | None:
    """None for a pipe, which on Windows claims to be seekable. Any other file is rewound."""
    try:
        ordinary = stat.S_ISREG(os.fstat(file.fileno()).st_mode)
    except AttributeError, io.UnsupportedOperation:  # it is in memory
        ordinary = True
    if not (ordinary and file.seekable()):
        return None
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    return size
