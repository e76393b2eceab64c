"""CSV and TSV manifests, as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from wordshape.corpus.listing import FileFinder, parse_times, read_text
from wordshape.corpus.model import Clip, clean_label
from wordshape.errors import CorpusError
from wordshape.tables import unguarded

_COLUMNS = {
    "path": ("path", "file", "filename", "filepath", "audio", "wav"),
    "word": ("word", "label", "text"),
    "speaker": ("speaker", "speakerid"),
    "start": ("start", "starts", "starttime"),
    "end": ("end", "ends", "endtime"),
}
_TITLE_ROWS = 50


def read_manifest(path: Path, *, labelled: bool = True) -> list[Clip]:
    """A clip for every row below the header. Rows are numbered as a spreadsheet shows them."""
    text = read_text(path).rstrip("\x1a")
    delimiter, n_above, header = _find_header(path, text)
    columns = _find_columns(f"{path}, row {n_above}", header, labelled)
    finder, clips = FileFinder(path.parent), []
    for number, row in islice(_rows(path, text, delimiter), n_above, None):
        if not "".join(row).strip() or row == header:
            continue
        cells = dict.fromkeys(_COLUMNS, "") | {name: row[i].strip() for name, i in columns.items() if i < len(row)}
        start_s, end_s, problem = parse_times(cells["start"], cells["end"], decimal_comma=delimiter == ";")
        found = finder.find(cells["path"]) if cells["path"] else None
        if any(cell.strip() for cell in row[len(header) :]):
            problem = f'there are more cells than columns. Put quotes around a cell that holds "{delimiter}".'
        elif not cells["path"]:
            problem = "the path is empty."
        elif found is None:
            problem = f'"{cells["path"]}" does not exist. Paths are relative to the manifest\'s folder.'
        audio, origin = found or path.parent / cells["path"], f"{path}, row {number}"
        clips.append(Clip(audio, unguarded(cells["word"]), cells["speaker"], start_s, end_s, origin, problem))
    return clips


def _rows(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    number = 0
    try:
        for number, row in enumerate(csv.reader(io.StringIO(text, ""), delimiter=delimiter, skipinitialspace=True), 1):
            if any(
                delimiter in cell and "\n" in cell and re.search(r"\n\S+\.\w{2,4}" + re.escape(delimiter), cell)
                for cell in row
            ):
                raise csv.Error("a quotation mark is never closed, so the rows below run into this one")
            yield number, row
    except csv.Error as error:
        raise CorpusError(f"{path}, near row {number}: {error}.") from error


def _key(cell: str) -> str:
    return re.sub(r"[\W_]", "", clean_label(cell).casefold())


def _find_header(path: Path, text: str) -> tuple[str, int, list[str]]:
    """The delimiter and row that show the most known columns, a path among them."""
    known = {alias for aliases in _COLUMNS.values() for alias in aliases}
    top = text[:100_000]
    candidates = [
        (len(known & set(map(_key, row))), -number, delimiter, row)
        for delimiter in ",;\t|"
        for number, row in enumerate(
            islice(csv.reader(io.StringIO(top, ""), delimiter=delimiter, skipinitialspace=True), _TITLE_ROWS), 1
        )
        if set(map(_key, row)) & set(_COLUMNS["path"])
    ]
    if not candidates:
        raise CorpusError(f'{path}: no header row has a "path" column. A manifest starts with: path,word,speaker')
    _, number, delimiter, row = max(candidates, key=lambda candidate: candidate[:2])
    return delimiter, -number, row


def _find_columns(where: str, header: list[str], labelled: bool) -> dict[str, int]:
    keys, columns = list(map(_key, header)), {}
    for name, aliases in _COLUMNS.items():
        found = [i for i, key in enumerate(keys) if key == name] or [i for i, key in enumerate(keys) if key in aliases]
        if len(found) > 1 and (labelled or name != "word"):
            both = " and ".join(f'"{header[i]}"' for i in found)
            raise CorpusError(f'{where}: {both} could each be the {name}. Name exactly one column "{name}".')
        if found:
            columns[name] = found[0]
    if labelled and "word" not in columns:
        raise CorpusError(f'{where}: there is no "word", "label" or "text" column.')
    return columns
