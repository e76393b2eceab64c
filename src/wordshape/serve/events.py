"""Wyoming's events from bytes as they arrive, so that all that have come can be dealt with together."""

from collections.abc import Iterator
from typing import BinaryIO, cast

from wyoming.event import Event, read_event

from wordshape.errors import TooLongError
from wordshape.serve import limits

_MAX_LINE_BYTES = 2**16


class _UnfinishedError(Exception):
    pass


class Inbox:
    """The package's own reader reads from this as from a file. It would read as many bytes as a client announces."""

    def __init__(self) -> None:
        self._data, self._at = bytearray(), 0

    def add(self, data: bytes) -> Iterator[Event | None]:
        """The events that these bytes complete. None stands for one that is malformed, and nothing follows it."""
        self._data += data
        while True:
            self._at = 0
            try:
                event = read_event(cast(BinaryIO, self))
            except _UnfinishedError:
                return
            except LookupError, TypeError, AttributeError, RecursionError:  # the package trusts an event's fields
                event = None
            del self._data[: self._at]
            yield event
            if event is None:
                return

    def readline(self) -> bytes:
        end = self._data.find(b"\n", self._at, self._at + _MAX_LINE_BYTES)
        if end < 0 and len(self._data) >= self._at + _MAX_LINE_BYTES:
            raise TooLongError("An event's first line is too long.")
        if end < 0:
            raise _UnfinishedError
        return self.read(end + 1 - self._at)

    def read(self, size: int) -> bytes:
        if size > limits.MAX_MESSAGE_BYTES:
            raise TooLongError(f"An event is over the limit of {limits.MAX_MESSAGE_BYTES >> 20} MB.")
        start, self._at = self._at, self._at + size
        if self._at > len(self._data):
            raise _UnfinishedError
        return bytes(self._data[start : self._at])
