"""Times, as spreadsheets and labelling programs write them."""

import re
import unicodedata

from wordshape.errors import CorpusError

_LONGEST_S = 1e7
_GROUPED = re.compile(r"[1-9]\d{0,2}(?P<mark>[ ',.’٬])\d{3}(?:(?P=mark)\d{3})*(?:(?!(?P=mark))[.,]\d*)?")
_TIME = re.compile(
    r"(?P<sign>[-+−]?)(?:(?:(\d{1,3}):)?(\d{1,4}):)?((?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d{1,3})?) ?s?", re.IGNORECASE
)


def parse_time(cell: str, *, decimal_comma: bool = False) -> float | None:
    """A number or h:mm:ss, or None for a blank. With `decimal_comma`, "1,250" is known to be one and a quarter."""
    text = unicodedata.normalize("NFKC", cell).strip().replace("٫", ".")
    if not text:
        return None
    if grouped := _GROUPED.fullmatch(text):
        one_mark = len(re.findall(r"\D", text)) == 1
        if one_mark and grouped["mark"] == "," and not decimal_comma:
            raise CorpusError(f'the time "{text}" is ambiguous. Write it with a decimal point and no other separator.')
        if not (one_mark and grouped["mark"] in ",."):
            text = text.replace(grouped["mark"], "")
    if not (found := _TIME.fullmatch(text.replace(",", "."))):
        raise CorpusError(f'"{cell}" is not a time. Write seconds, such as 1.25, or minutes and seconds, as 1:02.5.')
    seconds = sum(float(part or 0) * unit for part, unit in zip(found.groups()[1:], (3600, 60, 1), strict=True))
    return -seconds if found["sign"] in ("-", "−") else seconds


def check_span(start_s: float | None, end_s: float | None) -> None:
    for seconds in (start_s or 0, end_s or 0):
        if not 0 <= seconds < _LONGEST_S:
            raise CorpusError(f"the time {seconds:g} s is not within a recording.")
    if end_s is not None and end_s <= (start_s or 0):
        raise CorpusError(f"the clip ends at {end_s:g} s, which is not after its start.")
