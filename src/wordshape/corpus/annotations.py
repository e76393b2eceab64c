"""Long recordings, each with a Praat TextGrid or Audacity labels of the same name beside it."""

import re
from pathlib import Path

from wordshape.corpus.listing import check_size, numbered_lines, parse_times
from wordshape.corpus.model import Clip
from wordshape.errors import CorpusError

_WORD_TIER = re.compile(r"(?:(?P<before>.+) - )?words?(?:@(?P<after>.+))?", re.IGNORECASE)


def is_annotation(path: Path) -> bool:
    if path.suffix.lower() != ".txt":
        return path.suffix.lower() == ".textgrid"
    try:
        return bool(re.match(r"[\d.,]+\t[\d.,]+(\t|$)", next(numbered_lines(path), ("", ""))[1]))
    except CorpusError:
        return False


def read_annotation(path: Path, recording: Path, speaker: str | None, tier: str | None) -> list[Clip]:
    if path.suffix.lower() == ".textgrid":
        return _read_textgrid(path, recording, speaker, tier)
    clips = []
    for origin, line in numbered_lines(path):
        if not line.startswith("\\"):  # such a line gives the frequencies of the label above
            start, end, word = [*line.split("\t", 2), "", ""][:3]
            start_s, end_s, problem = parse_times(start, end or "0", decimal_comma=True)
            clips.append(Clip(recording, word, speaker, start_s, end_s, origin, problem))
    return clips


def _read_textgrid(path: Path, recording: Path, speaker: str | None, tier: str | None) -> list[Clip]:
    from praatio import textgrid

    check_size(path)
    try:
        grid = textgrid.openTextgrid(str(path), False, reportingMode="silence", duplicateNamesMode="rename")
    except Exception as error:  # its parser raises whatever the damage leads to
        raise CorpusError(f"{path}: this is not a TextGrid in Praat's text format, in UTF-8 or UTF-16.") from error
    tiers = {part.name: part for part in grid.tiers if isinstance(part, textgrid.IntervalTier) and part.entries}
    named = [name for name in tiers if (name == tier if tier else _WORD_TIER.fullmatch(name))]
    if not named and (tier or len(tiers) != 1):
        choices = ", ".join(f'"{name}"' for name in tiers)
        raise CorpusError(
            f"{path}: the tiers are {choices}. Say which holds the words with --tier."
            if tiers
            else f"{path}: no tier has a labelled interval."
        )
    clips = []
    for name in named or tiers:
        found = _WORD_TIER.fullmatch(name)
        who = (found and (found["before"] or found["after"])) or speaker
        for start, end, word in tiers[name].entries:
            origin = f'{path}, tier "{name}"'
            problem = "" if 0 <= start < end < 1e7 else f"the interval from {start} to {end} is not within a recording."
            clips.append(Clip(recording, word, who, start, end, origin, problem))
    return clips
