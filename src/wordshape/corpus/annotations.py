"""Long recordings, each with a file of timed labels: Praat's, ELAN's or Audacity's."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wordshape.corpus.audacity import read_audacity
from wordshape.corpus.elan import Eaf
from wordshape.corpus.listing import opening_of
from wordshape.corpus.model import Clip
from wordshape.corpus.rows import find_header
from wordshape.corpus.textgrid import read_textgrid
from wordshape.corpus.tiers import Interval, Tier, word_tiers
from wordshape.corpus.times import check_span
from wordshape.errors import CorpusError

_SUFFIXES = (".textgrid", ".eaf", ".txt")  # where a recording has several, the first is read
_TWO_TIMES = re.compile(r"(?:^|\t)-?\d[\d.,:]*\t-?\d[\d.,:]*(?:\t|\r?$)", re.MULTILINE)


def is_annotation(path: Path) -> bool:
    if path.suffix.lower() == ".txt":
        timed = _TWO_TIMES.search(text := opening_of(path))
        return timed is not None and not find_header(text[: timed.start()])  # a manifest has times too
    return path.suffix.lower() in _SUFFIXES


@dataclass(frozen=True)
class Annotated:
    """A label file and its recordings, each with the time in it at which the labels' clock starts."""

    path: Path
    recordings: dict[Path, float]
    covered: set[Path] = field(default_factory=set)  # those, and copies of them such as the video
    problem: str = ""

    def clips(self, speaker: str | None, tier: str | None) -> list[Clip]:
        if self.problem:
            raise CorpusError(self.problem)
        return [
            _clip(recording, origin_s, interval, one.speaker or speaker)
            for one in self._word_tiers(tier)
            for recording, origin_s in self.recordings.items()
            for interval in one.intervals
        ]

    def _word_tiers(self, wanted: str | None) -> list[Tier]:
        match self.path.suffix.lower():
            case ".textgrid":
                return word_tiers(self.path, read_textgrid(self.path), wanted)
            case ".eaf":
                return word_tiers(self.path, Eaf(self.path).tiers(), wanted)
            case _:
                return word_tiers(self.path, [read_audacity(self.path)], None)


def pair_up(labels: Sequence[Path], recordings: Sequence[Path]) -> list[Annotated]:
    """Each label file with the recordings of its name, or the one that it links to. A recording gets one at most."""
    by_name: dict[Path, list[Path]] = {}
    for recording in recordings:
        by_name.setdefault(recording.with_suffix(""), []).append(recording)
    pairs, taken = [], dict[Path, Path]()
    for path in sorted(labels, key=lambda path: _SUFFIXES.index(path.suffix.lower())):
        try:
            pair = _pair(path, by_name.get(path.with_suffix(""), []))
        except CorpusError as error:
            pair = Annotated(path, {}, {file.resolve() for file in by_name.get(path.with_suffix(""), [])}, str(error))
        rival = next((taken[file] for file in pair.covered if file in taken), None)
        if rival and rival.with_suffix("") == path.with_suffix(""):
            continue
        taken |= dict.fromkeys(pair.covered, path)
        problem = f'"{rival}" and "{path}" label the same recording. Give one of them.'
        pairs.append(Annotated(path, {}, pair.covered, problem) if rival else pair)
    return sorted(pairs, key=lambda pair: pair.path)


def _pair(path: Path, namesakes: list[Path]) -> Annotated:
    recordings, covered = dict.fromkeys(namesakes, 0.0), set(namesakes)
    if path.suffix.lower() == ".eaf":
        eaf = Eaf(path)
        linked = eaf.media()
        if eaf.is_offset and not linked:
            raise CorpusError(f"{path}: its times are offset to fit a recording that is not there. Link it in ELAN.")
        recordings, covered = dict(list((linked or recordings).items())[:1]), covered | set(linked)
    if not recordings:
        raise CorpusError(f'"{path}" holds labels, but there is no recording of the same name beside it.')
    return Annotated(path, recordings, {file.resolve() for file in covered})


def _clip(recording: Path, origin_s: float, interval: Interval, speaker: str | None) -> Clip:
    # All three programs let a label begin before its recording does.
    start_s, end_s, problem = max(origin_s + interval.start_s, 0), origin_s + interval.end_s, interval.problem
    try:
        check_span(start_s, end_s)
    except CorpusError as error:
        problem = problem or str(error)
    return Clip(recording, interval.text, speaker, start_s, end_s, interval.origin, problem)
