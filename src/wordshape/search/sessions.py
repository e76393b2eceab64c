"""Recordings as points of the shared space, an hour at most at a time, which is what keeps memory flat."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wordshape.arrays import Floats
from wordshape.audio import RATE, decode_whole, stated_seconds
from wordshape.audio.samples import checked_rate, columns, standardise
from wordshape.corpus import Clip
from wordshape.errors import AudioError
from wordshape.frontend.frontend import FrontEnd
from wordshape.frontend.spectrum import STEP_S
from wordshape.frontend.stream import Stretch, stretches
from wordshape.names import MAX_SOUND_S
from wordshape.parallel import spread_lazily

_ALONE_S = 600  # a recording this long shows enough of itself; shorter ones are pooled
_OVERLAP = round(MAX_SOUND_S / STEP_S)  # steps that end one session of a long recording, and begin the next


class Batch(NamedTuple):
    """Recordings that are searched together."""

    recordings: list[Clip]
    seconds: float  # as far as their headers say


class Part(NamedTuple):
    place: int  # its first row in the session's points
    recording: int  # its number in the batch
    first: int  # the step of that recording


@dataclass(frozen=True)
class Session:
    """A row of zeros stands between one recording and the next."""

    points: Floats  # (n_steps, n_dims)
    parts: list[Part]


def batches(recordings: Iterable[Clip], session_s: float) -> list[Batch]:
    made: list[Batch] = []
    pooling = False
    for clip in recordings:
        seconds = stated_seconds(clip.audio) if isinstance(clip.audio, Path) else 0
        if pooling and seconds < _ALONE_S and made[-1].seconds + seconds < session_s:
            made[-1].recordings.append(clip)
            made[-1] = made[-1]._replace(seconds=made[-1].seconds + seconds)
        else:
            made.append(Batch([clip], seconds))
        pooling = seconds < _ALONE_S
    return made


class Hearing:
    """Iterate once for a batch's sessions, each of which lasts until the next is asked for.

    Then `seconds` has each recording's true length, and `problems` why it could not be read to its end, or "".
    """

    def __init__(self, front: FrontEnd, batch: Batch, heard: Callable[[float], None], session_s: float) -> None:
        self._front, self._recordings, self._heard = front, batch.recordings, heard
        # Equal shares, so that the last is not too short to adapt to.
        share_s = batch.seconds / ceil(batch.seconds / session_s) if batch.seconds > session_s else session_s
        self._room = round(1.01 * share_s / STEP_S) + 2 * _OVERLAP + len(batch.recordings)
        self.seconds, self.problems = [0.0] * len(batch.recordings), [""] * len(batch.recordings)

    def __iter__(self) -> Iterator[Session]:
        assert self._front.space
        points, n_rows = np.empty((self._room, self._front.space.n_dims), np.float32), 0
        parts: list[Part] = []
        for number, first, block in spread_lazily(self._hear, self._stretches(self._recordings)):
            if n_rows + len(block) >= len(points):
                yield Session(points[:n_rows], parts)
                kept = min(first, _OVERLAP)
                points[:kept], n_rows = points[n_rows - kept : n_rows], kept
                parts = [Part(0, number, first - kept)] if kept else []
            if first == 0:
                points[n_rows], n_rows = 0, n_rows + 1
                parts.append(Part(n_rows, number, 0))
            points[n_rows : n_rows + len(block)], n_rows = block, n_rows + len(block)
            self._heard(len(block) * STEP_S)
        if parts:
            yield Session(points[:n_rows], parts)

    def _hear(self, job: tuple[int, Stretch]) -> tuple[int, int, Floats]:
        return job[0], job[1].first, job[1].points(self._front)

    def _stretches(self, recordings: Sequence[Clip]) -> Iterator[tuple[int, Stretch]]:
        for number, clip in enumerate(recordings):
            yield from ((number, stretch) for stretch in stretches(self._chunks(number, clip)))

    def _chunks(self, number: int, clip: Clip) -> Iterator[Floats]:
        try:
            for chunk in _samples(clip):
                self.seconds[number] += len(chunk) / RATE
                yield chunk
        except AudioError as error:
            searched = f" Its first {self.seconds[number]:.0f} s were searched." if self.seconds[number] else ""
            self.problems[number] = clip.locate(f"{error}{searched}")


def _samples(clip: Clip) -> Iterable[Floats]:
    if clip.problem:
        raise AudioError(clip.problem)
    if isinstance(clip.audio, Path):
        return decode_whole(clip.audio, clip.channel)
    return [standardise(columns(clip.audio() if callable(clip.audio) else clip.audio), checked_rate(clip.rate))]
