"""Telling from its cells, whatever its name, that a column which was not read says where the clips lie."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import pairwise

from wordshape.audio.decode import stated_seconds
from wordshape.corpus.columns import Column, key_of
from wordshape.corpus.model import Clip, clean_label
from wordshape.corpus.rows import Table
from wordshape.corpus.times import parse_time
from wordshape.errors import CorpusError
from wordshape.names import WIDE_OVERSHOOT_S

_ROWS_TRIED = 20
_SHORTEST_S = 0.1  # of a word
_RANGE = re.compile(r"[^\d-]*(\d[\d:.]*)[^\d.:][^\d]*(\d[\d:.]*)\D*")
_ADVICE = 'If so, give the times in seconds as "start" and "end", or the channel as "channel".'

_Row = tuple[Clip, list[str]]


def check_places(table: Table, columns: dict[str, Column], clips: list[Clip]) -> list[Clip]:
    """The clips of the table's rows, in which those that cannot be told apart have become bad rows."""
    width = len(table.header)
    unread = sorted(set(range(width)) - {column.index for column in columns.values()})
    rows = [
        (clip, [cell.strip() for cell in cells] + [""] * (width - len(cells)))
        for clip, (_, cells) in zip(clips, table.rows, strict=True)
        if not clip.problem and (clip.start_s is None or clip.end_s is None)
    ]
    tried = rows[:_ROWS_TRIED]
    if found := _find_times(table.header, unread, tried) or _find_tracks(table.header, unread, tried):
        raise CorpusError(
            f"{table.where}: what is under {_titles(table, found)} may say where each clip lies. {_ADVICE} "
            "If not, remove it."
        )
    problems = _repeats(table, [*unread, columns["word"].index] if "word" in columns else unread, rows)
    return [replace(clip, problem=problems[clip]) if clip in problems else clip for clip in clips]


def _titles(table: Table, indices: list[int]) -> str:
    return " and ".join(f'"{table.header[index]}"' for index in indices[:4])


def _repeats(table: Table, compared: list[int], rows: list[_Row]) -> dict[Clip, str]:
    """Rows that differ are meant to be different audio."""
    groups: dict[object, list[_Row]] = defaultdict(list)
    for clip, cells in rows:
        groups[clip.audio, clip.start_s, clip.channel].append((clip, cells))
    problems: dict[Clip, str] = {}
    for group in (group for group in groups.values() if len(group) > 1):
        if differing := [i for i in compared if len({clean_label(cells[i]) for _, cells in group} - {""}) > 1]:
            problem = (
                f'"{group[0][0].name}" is in {len(group)} rows that differ under {_titles(table, differing)}, so each '
                f"may mean a part of it. {_ADVICE} If not, list it once."
            )
            problems |= {clip: problem for clip, _ in group}
    return problems


def _find_tracks(header: list[str], unread: list[int], rows: list[_Row]) -> list[int]:
    """A track is a place only in a file that has more than one channel."""
    tracks = [index for index in unread if key_of(header[index]) in ("track", "mic", "side")]
    return tracks if tracks and any(clip.other_channels() for clip, _ in rows) else []


def _find_times(header: list[str], unread: list[int], rows: list[_Row]) -> list[int]:
    """A column, or two that are neighbours, whose numbers would place every row's clip within its recording."""
    length_of: Callable[[str], float] = cache(stated_seconds)
    for indices in [*map(list, pairwise(unread)), *([index] for index in unread)]:
        filled = [(clip, texts) for clip, cells in rows if all(texts := [cells[index] for index in indices])]
        timed = [(clip, _times_in(texts)) for clip, texts in filled]
        named = "time" in key_of(header[indices[0]])
        # Whole numbers are more often counts, such as takes and votes.
        precise = any(re.search(r"\d[.,:]\d", text) for _, texts in filled for text in texts)
        if (
            (named or precise)
            and any(times and max(times) >= _SHORTEST_S for _, times in timed)
            and all(times and _could_place(clip, times, named, length_of) for clip, times in timed)
        ):
            return indices
    return []


def _times_in(texts: list[str]) -> list[float]:
    """One for each cell, or two for one cell such as 0.5-1.5. Empty if they are not times."""
    try:
        return [parse_time(text, decimal_comma=True) or 0 for text in texts]
    except CorpusError:
        found = _RANGE.fullmatch(texts[0]) if len(texts) == 1 and len(texts[0]) < 100 else None
        return _times_in(list(found.groups())) if found else []


def _could_place(clip: Clip, times: list[float], named: bool, length_of: Callable[[str], float]) -> bool:
    if min(times) < 0 or (len(times) == 2 and times[1] - times[0] < _SHORTEST_S):
        return False
    if len(times) == 1 and clip.end_s is not None:  # a start, unless the duration is the whole recording's
        return max(times[0], _SHORTEST_S) + clip.end_s <= length_of(clip.name) + _SHORTEST_S / 2
    if len(times) == 1 and clip.start_s is None:
        return named and times[0] + _SHORTEST_S < length_of(clip.name)
    if clip.start_s is None and clip.end_s is not None and clip.end_s + _SHORTEST_S > length_of(clip.name):
        return False
    return times[-1] <= length_of(clip.name) + WIDE_OVERSHOOT_S
