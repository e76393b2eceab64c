"""The header and rows of a manifest: delimited text as spreadsheets save it, or JSON lines."""

import csv
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from wordshape.corpus.columns import header_score, key_of
from wordshape.corpus.folders import AUDIO_SUFFIX
from wordshape.corpus.listing import numbered_lines, read_text
from wordshape.errors import CorpusError

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
TABLE_SUFFIXES = (".csv", ".tsv", *JSON_SUFFIXES)

_TITLE_ROWS = 50


@dataclass(frozen=True)
class Table:
    where: str  # of the header
    header: list[str]
    rows: list[tuple[str, list[str]]]  # each after its origin
    delimiter: str = ""


def read_table(path: Path) -> Table:
    return _read_json_lines(path) if path.suffix.lower() in JSON_SUFFIXES else _read_delimited(path)


def is_common_voice(header: list[str]) -> bool:
    return {"clientid", "path", "sentence"} <= set(map(key_of, header))


def find_header(text: str) -> tuple[str, int, list[str]] | None:
    """The delimiter, number and cells of the row that shows the most known columns, a path among them."""
    candidates = [
        (score, -number, delimiter, row)
        for delimiter in ",;\t|"
        for number, row in enumerate(
            islice(csv.reader(io.StringIO(text[:100_000], ""), delimiter=delimiter, skipinitialspace=True), _TITLE_ROWS)
        )
        if (score := header_score(row))
    ]
    if not candidates:
        return None
    _, number, delimiter, row = max(candidates, key=lambda candidate: candidate[:2])
    return delimiter, 1 - number, row


def _read_delimited(path: Path) -> Table:
    text = read_text(path).rstrip("\x1a")
    if (found := find_header(text)) is None:
        raise CorpusError(f'{path}: no header row has a "path" column. A manifest starts with: path,word,speaker')
    delimiter, n_above, header = found
    rows = [
        (f"{path}, row {number}", row)
        for number, row in _strict_rows(path, text, delimiter, n_above, header)
        if "".join(row).strip() and row != header
    ]
    return Table(f"{path}, row {n_above}", header, rows, delimiter)


def _strict_rows(
    path: Path, text: str, delimiter: str, n_above: int, header: list[str]
) -> Iterator[tuple[int, list[str]]]:
    """The rows below the header, numbered as a spreadsheet shows them."""
    quoted = not (delimiter == "\t" and is_common_voice(header))  # whose quotation marks are part of its sentences
    lines = io.StringIO(re.sub(rf'" +(?=[{delimiter}\r\n]|$)', '"', text), "")  # a space may follow a quoted cell
    for _ in islice(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), n_above - 1):
        pass
    reader = csv.reader(
        lines, delimiter=delimiter, skipinitialspace=True, strict=True, quotechar='"' if quoted else None
    )
    advice = 'Remove it, or put the whole cell in quotation marks and double those within: "a ""word""".'
    number = n_above
    try:
        for row in reader:
            if any(_holds_rows(cell, delimiter, len(header)) for cell in row):
                raise CorpusError(
                    f"{path}, row {number}: a quotation mark is never closed on its line, so the rows below run into "
                    f"this one. {advice}"
                )
            if number > n_above:
                yield number, row
            number += 1
    except csv.Error as error:
        raise CorpusError(
            f"{path}, row {number}: a quotation mark is never closed, or not at the end of its cell. {advice}"
        ) from error


def _holds_rows(cell: str, delimiter: str, n_columns: int) -> bool:
    """A note may have several lines. Swallowed rows bring a row's worth of delimiters with them, or a file's name."""
    _, *below = re.split(r"[\r\n]", cell, maxsplit=1)
    if not below:
        return False
    named = re.search(rf"{AUDIO_SUFFIX} *(?:[{delimiter}\r\n]|$)", cell, re.IGNORECASE)
    return bool(named) or len(re.findall(rf"[{delimiter}](?! )", cell)) >= max(n_columns - 1, 1)


def _read_json_lines(path: Path) -> Table:
    records = []
    for origin, line in numbered_lines(path):
        try:
            record = json.loads(line, parse_int=str, parse_float=str)  # so that a word stays as it was written
        except json.JSONDecodeError, RecursionError:
            record = None
        if not isinstance(record, dict):
            raise CorpusError(f'{origin}: each line must be one JSON object, as in {{"path": "a.wav", "word": "go"}}.')
        records.append((origin, _flattened(record)))
    header = list(dict.fromkeys(key for _, record in records for key in record))
    if not header_score(header):
        raise CorpusError(f'{path}: no line has a "path" or "audio_filepath".')
    if len(header) > 1000:
        raise CorpusError(f"{path}: the lines have over 1,000 different keys.")
    return Table(str(path), header, [(origin, [_cell(one.get(key)) for key in header]) for origin, one in records])


def _flattened(record: dict[str, object], depth: int = 3) -> dict[str, object]:
    """With a key such as "segment.start" for each value of an inner object, so that it is a column like any other."""
    inner = {
        f"{key}.{name}": one
        for key, value in record.items()
        if depth and isinstance(value, dict)
        for name, one in _flattened(value, depth - 1).items()
    }
    return record | inner


def _cell(value: object) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)
