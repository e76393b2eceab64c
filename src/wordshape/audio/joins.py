"""Finding where one file follows another, byte for byte. In most formats FFmpeg then loses audio and says nothing."""

import re

_OPENINGS = [
    re.compile(opening, re.DOTALL)
    for opening in (
        rb"R(?:IF[FX]|F64)....WAVE",
        rb"riff\x2e\x91\xcf\x11",
        rb"FORM....AIF[FC]",
        rb"\.snd\0\0\0",
        rb"caff\0\x01\0\0",
        rb"NIST_1A\n",
        rb"ftyp(?<=\0\0\0.ftyp)",
        rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11",  # WMA
        rb"\x1a\x45\xdf\xa3.{1,8}\x42\x86",  # WebM
    )
]
_FLAC = re.compile(rb"fLaC[\0\x80]\0\0\x22")  # which alone may come after a tag of any length
_OVERLAP = 16


class Joins:
    """The places, among the bytes that it is shown, where a file of the same kind as the first begins."""

    def __init__(self) -> None:
        self._places: set[int] = set()
        self._opening, self._tail, self._end = _FLAC, b"", 0

    def look(self, block: bytes, at: int | None) -> None:
        """`at` is the block's place in the file, or None if it follows the last."""
        at = self._end if at is None else at
        data = (self._tail if at == self._end else b"") + block
        self._tail, self._end = data[-_OVERLAP:], at + len(block)
        start = self._end - len(data)
        if start == 0:
            self._opening = next((one for one in _OPENINGS if one.search(data, 0, _OVERLAP)), self._opening)
        self._places.update(start + found.start() for found in self._opening.finditer(data))

    def any_between(self, start: int, stop: float) -> bool:
        return any(start <= place < stop for place in self._places)
