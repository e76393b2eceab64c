"""Manifests: a row for each clip."""

from pathlib import Path

from wordshape.corpus.columns import Column, find_columns
from wordshape.corpus.listing import FileFinder
from wordshape.corpus.model import Clip
from wordshape.corpus.rows import is_common_voice, read_table
from wordshape.corpus.times import check_span, parse_time
from wordshape.corpus.unread import check_places
from wordshape.errors import CorpusError
from wordshape.names import OVERSHOOT_S, WIDE_OVERSHOOT_S
from wordshape.tables import unguarded

_SIDES = {"left": 1, "l": 1, "a": 1, "right": 2, "r": 2, "b": 2, "": None, "mono": None, "average": None}


def read_manifest(path: Path, *, labelled: bool = True) -> list[Clip]:
    table = read_table(path)
    columns = find_columns(table.where, table.header, labelled)
    finders = [FileFinder(path.parent), *[FileFinder(path.parent / "clips")] * is_common_voice(table.header)]
    clips = []
    for origin, row in table.rows:
        cells = {role: row[column.index].strip() if column.index < len(row) else "" for role, column in columns.items()}
        if cells.get("channel") == "0" and columns["channel"].first == 1:  # every other row would be one channel out
            raise CorpusError(f"{origin}: there is no channel 0. Count the channels from 1, or write left or right.")
        written, word, speaker = cells["path"], unguarded(cells.get("word", "")), cells.get("speaker")
        found = next(filter(None, (finder.find(written) for finder in finders)), None) if written else None
        try:
            if any(cell.strip() for cell in row[len(table.header) :]):
                raise CorpusError(
                    f'there are more cells than columns. Put quotes around a cell that holds "{table.delimiter}".'
                )
            start_s, end_s = _span(cells, columns, decimal_comma=table.delimiter == ";")
            channel, problem = _channel(cells, columns), ""
        except CorpusError as error:
            start_s, end_s, channel, problem = None, None, None, str(error)
        if not (found or problem):
            missing = f'"{written}" does not exist. Paths are relative to the manifest\'s folder.'
            problem = missing if written else "the path is empty."
        # A duration by itself is the whole file's, as some other decoder measured it.
        overshoot_s = WIDE_OVERSHOOT_S if not start_s and not cells.get("end") else OVERSHOOT_S
        audio = found or path.parent / written
        clips.append(
            Clip(audio, word, speaker, start_s, end_s, origin, problem, channel=channel, overshoot_s=overshoot_s)
        )
    return check_places(table, columns, clips)


def _span(cells: dict[str, str], columns: dict[str, Column], decimal_comma: bool) -> tuple[float | None, float | None]:
    def seconds(role: str) -> float | None:
        unit_s = columns[role].unit_s if role in columns else 1
        value = parse_time(cells.get(role, ""), decimal_comma=decimal_comma)
        return value and value * unit_s

    start_s, end_s, duration_s = map(seconds, ("start", "end", "duration"))
    if duration_s is not None:
        reached_s = (start_s or 0) + duration_s
        if end_s is not None and abs(end_s - reached_s) > 2 * OVERSHOOT_S:
            raise CorpusError(f"the clip ends at {end_s:g} s, but its duration takes it to {reached_s:g} s.")
        end_s = reached_s if end_s is None else end_s
    check_span(start_s, end_s)
    return start_s, end_s


def _channel(cells: dict[str, str], columns: dict[str, Column]) -> int | None:
    text = cells.get("channel", "").casefold()
    if text in _SIDES:
        return _SIDES[text]
    if not (text.isdecimal() and len(text) < 4):
        raise CorpusError(f'"{cells["channel"]}" is not a channel. Write its number, or left or right.')
    return int(text) + 1 - columns["channel"].first
