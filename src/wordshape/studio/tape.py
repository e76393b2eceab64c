"""The latest part of a stream, from which sounds are cut by their times."""

from collections import deque

import numpy as np

from wordshape.arrays import Floats
from wordshape.audio import RATE, Converter

_KEPT = 50 * RATE


class Tape:
    def __init__(self, rate: float) -> None:
        self._converter = Converter(rate)
        self._chunks: deque[Floats] = deque()
        self._first = self._stop = 0

    @property
    def seconds(self) -> float:
        return self._stop / RATE

    def add(self, chunk: Floats, last: bool = False) -> Floats:
        """Keep the chunk, and give it at 16 kHz. The one before it stays within reach, however long this one is."""
        while self._chunks and self._stop - self._first - len(self._chunks[0]) > _KEPT:
            self._first += len(self._chunks.popleft())
        self._chunks.append(samples := self._converter.convert(chunk, last=last))
        self._stop += len(samples)
        return samples

    def cut(self, start_s: float, end_s: float) -> Floats:
        first, stop = (max(round(seconds * RATE) - self._first, 0) for seconds in (start_s, end_s))
        return np.concatenate(self._chunks)[first:stop].copy()
