"""What every label file becomes, and which of its tiers hold the words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wordshape.errors import CorpusError

_WORD_TIER = re.compile(r"(?:(?P<before>.+) - )?words?(?:-overlap-\d+)?(?:@(?P<after>.+))?", re.IGNORECASE)


@dataclass(frozen=True)
class Interval:
    start_s: float
    end_s: float
    text: str
    origin: str
    problem: str = ""


@dataclass(frozen=True)
class Tier:
    """Its intervals may overlap, and another tier may have its name."""

    name: str
    intervals: Sequence[Interval]
    participant: str | None = None

    @property
    def speaker(self) -> str | None:
        found = _WORD_TIER.fullmatch(self.name)
        return self.participant or (found["before"] or found["after"] if found else None)


def word_tiers(path: Path, tiers: Sequence[Tier], wanted: str | None) -> list[Tier]:
    """Those with the wanted name, or else those named for words, or else the only one that has labels."""
    filled = [tier for tier in tiers if tier.intervals]
    named = [tier for tier in tiers if (tier.name == wanted if wanted else _WORD_TIER.fullmatch(tier.name))]
    chosen = [tier for tier in named if tier.intervals] if named or wanted or len(filled) > 1 else filled
    if chosen:
        return chosen
    if not filled:
        raise CorpusError(f"{path}: it has no labelled interval.")
    choices = ", ".join(f'"{tier.name}"' for tier in filled)
    raise CorpusError(f"{path}: the tiers with labels are {choices}. Say which holds the words with --tier.")
