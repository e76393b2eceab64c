"""CSV files that are safe to open in a spreadsheet."""

import csv
import io
import os
from collections.abc import Iterable, Sequence

from wordshape.files import replacing


def write_csv(path: str | os.PathLike[str], header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with replacing(path) as draft:
        draft.write_text(csv_text(header, rows), "utf-8", "replace", newline="")


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """With the byte-order mark that Excel needs. Text that would be run as a formula gets an apostrophe before it."""
    writer = csv.writer(text := io.StringIO())
    writer.writerow(map(_inert, header))
    writer.writerows(map(_inert, row) for row in rows)
    return f"\ufeff{text.getvalue()}"


def unguarded(cell: str) -> str:
    """A cell without the apostrophe that `write_csv` gave it."""
    return cell[1:] if cell[:1] == "'" and _inert(cell[1:]) == cell else cell


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
