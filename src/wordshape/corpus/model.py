"""What every corpus format becomes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from wordshape.arrays import Floats
from wordshape.audio import RATE, load_audio
from wordshape.errors import AudioError

UNKNOWN = "_unknown"
"""The label of recordings that are none of the words."""


@dataclass(frozen=True, slots=True, eq=False)
class Clip:
    """One take of one word: a file, a stretch of a file, or samples at `rate`."""

    audio: Path | Floats
    word: str = ""  # empty for a clip that is only to be recognised
    speaker: str | None = None
    start_s: float | None = None
    end_s: float | None = None
    origin: str = ""  # where it was listed, such as "words.csv, row 14"
    rate: float = RATE

    @property
    def name(self) -> str:
        """What messages and results call it."""
        return str(self.audio) if isinstance(self.audio, Path) else self.origin or f'a take of "{self.word}"'

    def load(self) -> Floats:
        """Mono float32 samples at 16 kHz."""
        try:
            return load_audio(self.audio, self.rate, start_s=self.start_s, end_s=self.end_s)
        except AudioError as error:
            raise AudioError(self.locate(str(error))) from error

    def locate(self, problem: str) -> str:
        """The problem, after where the clip was listed."""
        return f"{self.origin}: {problem}" if self.origin else problem


class Corpus:
    """Clips in a fixed order, and a line for each row that could not become one."""

    def __init__(self, clips: Iterable[Clip], problems: Iterable[str] = ()) -> None:
        self.clips = tuple(clips)
        self.problems = tuple(problems)

    def __len__(self) -> int:
        return len(self.clips)

    def __iter__(self) -> Iterator[Clip]:
        return iter(self.clips)

    @property
    def words(self) -> tuple[str, ...]:
        """The vocabulary, sorted, without `_unknown`."""
        return tuple(sorted({clip.word for clip in self} - {UNKNOWN}))

    @property
    def speakers(self) -> tuple[str, ...]:
        """The speakers that are named, sorted."""
        return tuple(sorted({clip.speaker for clip in self if clip.speaker}))
