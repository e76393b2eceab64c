"""What training has to tell the teacher."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby


@dataclass(frozen=True)
class Note:
    kind: str  # "skipped", "silent", "short", "clipped", "split", "pauses", "mislabelled", "odd", "alike" or "spotting"
    text: str
    words: tuple[str, ...] = ()
    clip: str | None = None  # the name of the recording that it concerns


@dataclass(frozen=True)
class Advice:
    accuracy: float | None = (
        None  # percent right and accepted, on recordings that were held out; None where none could be
    )
    basis: str = ""  # what was held out, or why nothing could be
    notes: tuple[Note, ...] = ()

    def lines(self, most: int = 5) -> Iterator[str]:
        """A few lines, with at most `most` notes of each kind, except that every clip left out is named."""
        if self.basis:
            yield (
                self.basis
                if self.accuracy is None
                else f"Expect about {min(self.accuracy, 99):.0f}% right {self.basis}."
            )
        for kind, group in groupby(sorted(self.notes, key=lambda note: note.kind), key=lambda note: note.kind):
            texts = [note.text for note in group]
            shown = len(texts) if kind in ("skipped", "silent", "short") else most
            yield from texts[:shown]
            if len(texts) > shown:
                yield f"... and {len(texts) - shown} more like that; `train --json` lists them all."
