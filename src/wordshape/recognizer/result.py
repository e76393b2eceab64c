"""What recognising gives: the same in Python, on the command line and over the network."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple


class Alternative(NamedTuple):
    word: str
    confidence: float


@dataclass(frozen=True, slots=True)
class Result:
    word: str | None = None  # None when the input was turned away
    best: str | None = None  # the closest word even then; None when there is no speech
    confidence: float = 0.0  # that `best` is right, 0 to 1
    alternatives: tuple[Alternative, ...] = ()  # the runners-up, best first
    start: float | None = None  # of the speech, in seconds
    end: float | None = None

    def shifted(self, seconds: float) -> "Result":
        """The same result with its times on a clock that started earlier."""
        if self.start is None or self.end is None:
            return self
        return replace(self, start=round(self.start + seconds, 3), end=round(self.end + seconds, 3))

    def to_json(self, path: str | None = None) -> dict[str, Any]:
        return {
            "path": path,
            "word": self.word,
            "best": self.best,
            "confidence": self.confidence,
            "alternatives": [alternative._asdict() for alternative in self.alternatives],
            "start": self.start,
            "end": self.end,
        }
