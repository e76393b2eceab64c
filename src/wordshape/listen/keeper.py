"""Saving what was heard, as a corpus with a folder for each word."""

from collections import deque
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import count
from pathlib import Path

import numpy as np

from wordshape.arrays import Floats
from wordshape.audio import RATE, Converter, wav_bytes
from wordshape.corpus import UNKNOWN
from wordshape.corpus.folders import folder_name
from wordshape.files import replacing
from wordshape.names import MAX_CLIP_S
from wordshape.recognizer import Result

_MEMORY = (2 * MAX_CLIP_S + 15) * RATE  # a result can be of two sounds, and comes a pause after them
_ALONE_S, _IN_TALK_S = 0.2, 0.04  # kept on each side of a word


class Keeper:
    """Watches a stream at `rate` go by, and saves the stretch of each result that it is given. It replaces no file."""

    def __init__(self, folder: Path, rate: float, *, in_talk: bool) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._converter, self._margin_s = folder, Converter(rate), _IN_TALK_S if in_talk else _ALONE_S
        self._name = f"{datetime.now():%Y-%m-%d_%H-%M-%S}"
        self._past: deque[Floats] = deque()
        self._first = self._stop = 0  # in samples

    def watch(self, chunks: Iterable[Floats]) -> Iterator[Floats]:
        for chunk in chunks:
            self._remember(self._converter.convert(chunk))
            yield chunk
        self._remember(self._converter.convert(np.empty(0), last=True))

    def keep(self, result: Result) -> None:
        """One that was turned away goes under `_unknown`."""
        assert result.start is not None and result.end is not None
        times_s = (result.start - self._margin_s, result.end + self._margin_s)
        first, stop = (max(round(time_s * RATE) - self._first, 0) for time_s in times_s)
        folder = self._folder / folder_name(result.word or UNKNOWN)
        folder.mkdir(exist_ok=True)
        stem = f"{self._name}_at_{result.start:09.2f}"
        paths = (folder / f"{stem}{f'-{number}' * (number > 1)}.wav" for number in count(1))
        with replacing(next(path for path in paths if not path.exists())) as draft:
            draft.write_bytes(wav_bytes(np.concatenate(self._past)[first:stop]))

    def _remember(self, samples: Floats) -> None:
        while self._past and self._stop - self._first - len(self._past[0]) > _MEMORY:
            self._first += len(self._past.popleft())
        self._past.append(samples.copy())
        self._stop += len(samples)
