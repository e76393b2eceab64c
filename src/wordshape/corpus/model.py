"""What every corpus format becomes."""

import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from wordshape.arrays import Floats
from wordshape.audio import RATE, load_audio, other_channels
from wordshape.errors import AudioError
from wordshape.names import OVERSHOOT_S

UNKNOWN = "_unknown"
"""The label of recordings that are none of the words."""

UNCHECKED = " (?)"
"""What follows the word in the label of a candidate, until somebody has listened to it."""

# Marks that editors add unseen. The joiners U+200C and U+200D are spelling, and stay.
_INVISIBLE = dict.fromkeys([0xAD, 0x200B, 0x200E, 0x200F, 0x2060, 0xFEFF, *range(0x202A, 0x202F)])


def clean_label(text: str) -> str:
    """Labels that look the same are the same: composed Unicode, with single plain spaces."""
    if text.isascii():
        return " ".join(text.split())
    text = text.encode(errors="replace").decode()  # a file name may not be Unicode at all
    return " ".join(unicodedata.normalize("NFC", text.translate(_INVISIBLE)).split())


@dataclass(frozen=True, slots=True, eq=False)
class Clip:
    """One take of one word: a file, a stretch of one, samples at `rate`, or a function that makes such samples."""

    audio: Path | Floats | Callable[[], Floats]
    word: str = ""  # empty for a clip that is only to be recognised
    speaker: str | None = None
    start_s: float | None = None
    end_s: float | None = None
    origin: str = ""  # where it was listed, such as "words.csv, row 14"
    problem: str = ""  # why its row is bad. A bad row stays in its corpus, so that it cannot be dropped unseen.
    rate: float = RATE
    channel: int | None = None  # counted from 1; None mixes them
    overshoot_s: float = OVERSHOOT_S  # how far `end_s` may lie past the end of the recording
    phonemes: str = ""  # how a typed word is pronounced. Only its synthetic takes have any.

    def __post_init__(self) -> None:
        if isinstance(self.audio, str):
            object.__setattr__(self, "audio", Path(self.audio))
        object.__setattr__(self, "word", clean_label(str(self.word)))
        if self.word.endswith(UNCHECKED) and not self.problem:
            problem = f'"{self.word}" has not been checked. If it is right, delete the "(?)"; if not, delete the label.'
            object.__setattr__(self, "problem", problem)
        object.__setattr__(self, "speaker", None if self.speaker is None else clean_label(str(self.speaker)) or None)

    @property
    def typed(self) -> bool:
        return bool(self.phonemes)

    @property
    def name(self) -> str:
        """What results call it."""
        return str(self.audio) if isinstance(self.audio, Path) else self.origin or f"a take of {self.word}"

    @property
    def title(self) -> str:
        """What messages call it."""
        return self.locate(f'"{self.name}"' + ("" if self.start_s is None else f" at {self.start_s:g} s"))

    def load(self) -> Floats:
        """Mono float32 samples at 16 kHz."""
        if self.problem:
            raise AudioError(self.locate(self.problem))
        try:
            audio = self.audio() if callable(self.audio) else self.audio
            return load_audio(
                audio,
                self.rate,
                start_s=self.start_s,
                end_s=self.end_s,
                channel=self.channel,
                overshoot_s=self.overshoot_s,
            )
        except AudioError as error:
            raise type(error)(self.locate(str(error))) from error

    def other_channels(self) -> str:
        """What else its file holds, for when there is no speech in what was read. Empty if nothing."""
        return other_channels(self.audio) if isinstance(self.audio, Path) and self.channel is None else ""

    def locate(self, text: str) -> str:
        """The text, after where the clip was listed."""
        return f"{self.origin}: {text}" if self.origin else text


class Corpus:
    """Clips in a fixed order."""

    def __init__(self, clips: Iterable[Clip]) -> None:
        self.clips = tuple(clips)

    def __len__(self) -> int:
        return len(self.clips)

    def __iter__(self) -> Iterator[Clip]:
        return iter(self.clips)

    def __add__(self, other: Corpus) -> Corpus:
        """These clips, then those of the other that are not among them. Speakers of the same name are one."""
        known = set(map(_identity, self))
        return Corpus([*self, *(clip for clip in other if _identity(clip) not in known)])

    @property
    def words(self) -> tuple[str, ...]:
        """The vocabulary, sorted, without `_unknown`."""
        return tuple(sorted({clip.word for clip in self} - {UNKNOWN, ""}))

    @property
    def speakers(self) -> tuple[str, ...]:
        """The people who are named, sorted."""
        return tuple(sorted({clip.speaker for clip in self if clip.speaker and not clip.typed}))


def _identity(clip: Clip) -> object:
    if clip.problem or not isinstance(clip.audio, Path):
        return clip
    return os.path.realpath(clip.audio), clip.start_s, clip.end_s, clip.channel, clip.word
