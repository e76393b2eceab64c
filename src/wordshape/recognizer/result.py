"""What recognising gives: the same in Python, on the command line and over the network."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

N_ALTERNATIVES = 4


class Alternative(NamedTuple):
    word: str
    confidence: float


class Word(NamedTuple):
    """One word of a sequence."""

    word: str
    confidence: float
    start: float
    end: float


@dataclass(frozen=True, slots=True)
class Result:
    word: str | None = None  # None when the input was turned away
    best: str | None = None  # the closest word even then; None when there is no speech
    confidence: float = 0.0  # that `best` is right, 0 to 1
    alternatives: tuple[Alternative, ...] = ()  # the runners-up, best first
    start: float | None = None  # of the speech, in seconds
    end: float | None = None
    words: tuple[Word, ...] | None = None  # those of `best`; None unless sequences are being heard
    intent: str | None = None  # of a grammar's sentence that was accepted
    slots: dict[str, Any] = field(default_factory=dict, hash=False)

    def shifted(self, seconds: float) -> Result:
        """The same result with its times on a clock that started earlier."""
        if self.start is None or self.end is None:
            return self

        def moved(start: float, end: float) -> dict[str, Any]:
            return {"start": round(start + seconds, 3), "end": round(end + seconds, 3)}

        words = self.words and tuple(word._replace(**moved(word.start, word.end)) for word in self.words)
        return replace(self, words=words, **moved(self.start, self.end))

    def parts(self) -> list[Result]:
        """Each word of an accepted sequence as a result of its own, as labels need them. Any other result is whole."""
        if not (self.word and self.words):
            return [self]
        return [Result(one.word, one.word, one.confidence, (), one.start, one.end) for one in self.words]

    def to_json(self, path: str | None = None) -> dict[str, Any]:
        fields = {
            "path": path,
            "word": self.word,
            "best": self.best,
            "confidence": self.confidence,
            "alternatives": [alternative._asdict() for alternative in self.alternatives],
            "start": self.start,
            "end": self.end,
        }
        if self.words is None:
            return fields
        return fields | {"words": [word._asdict() for word in self.words], "intent": self.intent, "slots": self.slots}
