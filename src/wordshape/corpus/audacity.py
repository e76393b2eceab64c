"""Audacity's labels: start, end and text, with tabs between."""

import re
from pathlib import Path

from wordshape.corpus.listing import numbered_lines
from wordshape.corpus.tiers import Interval, Tier
from wordshape.corpus.times import parse_time
from wordshape.errors import CorpusError

_CONFIDENCE = re.compile(r" \[[01]\.\d\d\]$")  # as `find` writes it after the word


def read_audacity(path: Path) -> Tier:
    intervals = []
    for origin, line in numbered_lines(path):
        if line.startswith("\\"):  # such a line gives the frequencies of the label above
            continue
        start, end, text, *rest = [*line.rstrip("\t ").split("\t"), "", ""]
        if any(rest):  # ELAN's export has whichever columns were ticked, and does not say which
            raise CorpusError(
                f"{origin}: there are more columns than the start, end and word of Audacity's labels. If ELAN exported "
                f'"{path.name}", put the .eaf file in its place.'
            )
        try:
            start_s, end_s = (parse_time(cell, decimal_comma=True) or 0 for cell in (start, end))
            intervals.append(Interval(start_s, end_s, _CONFIDENCE.sub("", text), origin))
        except CorpusError as error:
            intervals.append(Interval(0, 0, text, origin, str(error)))
    return Tier("words", intervals)
