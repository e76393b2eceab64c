"""Praat's TextGrids, in the long, short and chronological text formats.

As in Praat, a file is a series of numbers, "strings" and <flags>. Other words, and comments after a "!", mean nothing.
"""

import re
from pathlib import Path

from wordshape.corpus.listing import read_text
from wordshape.corpus.tiers import Interval, Tier
from wordshape.errors import CorpusError

_TOKEN = re.compile(
    r'"(?P<string>(?:[^"]++|"")*+)"|<(?P<flag>\w+)>|![^\r\n]*|(?P<number>[-+]?\.?\d[^\s!]*)|(?P<quote>")|[^\s="]+'
)


def read_textgrid(path: Path) -> list[Tier]:
    """The interval tiers, without their blank intervals."""
    with path.open("rb") as file:
        if file.read(12) == b"ooBinaryFile":
            raise CorpusError(f'{path}: this TextGrid is binary. In Praat, use "Save as text file".')
    values = _Values(path)
    kind = values.take("string", "the file type")
    if kind == "Praat chronological TextGrid text file":
        return _read_chronological(values)
    if not kind.startswith("ooTextFile") or not values.take("string", "the class").startswith("TextGrid"):
        raise CorpusError(f"{path}: this is not a TextGrid in Praat's text format.")
    values.skip_times()
    tiers = []
    for _ in range(values.count("tiers") if values.take("flag", "<exists>") == "exists" else 0):
        name, has_intervals = _read_heading(values)
        entries = [_read_entry(values, name, has_intervals) for _ in range(values.count("intervals"))]
        tiers.append(Tier(name, list(filter(None, entries))))
    if not values.ended:
        raise values.error("there is more than the counts of tiers and intervals declare")
    return tiers


def _read_chronological(values: _Values) -> list[Tier]:
    values.skip_times()
    headings = [_read_heading(values) for _ in range(values.count("tiers"))]
    entries: list[list[Interval | None]] = [[] for _ in headings]
    while not values.ended:
        if not 1 <= (number := values.count("a tier")) <= len(headings):
            raise values.error(f"there is no tier {number}")
        entries[number - 1].append(_read_entry(values, *headings[number - 1]))
    return [Tier(name, list(filter(None, own))) for (name, _), own in zip(headings, entries, strict=True)]


def _read_heading(values: _Values) -> tuple[str, bool]:
    kind = values.take("string", "a tier's class")
    if kind not in ("IntervalTier", "TextTier"):
        raise values.error(f'"{kind}" is not a class of tier')
    name = values.take("string", "a tier's name")
    values.skip_times()
    return name, kind == "IntervalTier"


def _read_entry(values: _Values, tier: str, is_interval: bool) -> Interval | None:
    times = [values.time() for _ in range(1 + is_interval)]
    text = values.take("string", "a label")
    origin = f'{values.path}, tier "{tier}"'
    return Interval(times[0], times[1], text, origin) if is_interval and text.strip() else None


class _Values:
    def __init__(self, path: Path) -> None:
        self.path, self._text = path, read_text(path)
        self._tokens = (token for token in _TOKEN.finditer(self._text) if token.lastgroup)
        self._next = next(self._tokens, None)

    @property
    def ended(self) -> bool:
        return self._next is None

    def take(self, kind: str, what: str) -> str:
        if self._next is None or self._next.lastgroup != kind:
            found = "the file ends" if self._next is None else f"{self._next[0][:40]} stands"
            raise self.error(f"{found} where {what} should be")
        token, self._next = self._next, next(self._tokens, None)
        return token[kind].replace('""', '"')

    def time(self) -> float:
        text = self.take("number", "a time")
        try:
            return float(text)
        except ValueError:
            raise self.error(f"{text[:40]} is not a time") from None

    def skip_times(self) -> None:
        self.time()
        self.time()

    def count(self, what: str) -> int:
        text = self.take("number", f"the number of {what}")
        if not (text.isdecimal() and len(text) < 10):
            raise self.error(f"{text[:40]} is not the number of {what}")
        return int(text)

    def error(self, text: str) -> CorpusError:
        line = self._text.count("\n", 0, self._next.start() if self._next else None) + 1
        return CorpusError(f"{self.path}, near line {line}: {text}. The TextGrid is damaged, or was cut short.")
