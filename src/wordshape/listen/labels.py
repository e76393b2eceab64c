"""What was found in a long recording, as CSV, Audacity labels or a Praat TextGrid."""

import os
from collections.abc import Iterable
from pathlib import Path

from wordshape.corpus import UNKNOWN
from wordshape.errors import SettingError
from wordshape.files import replacing
from wordshape.names import LabelFormat
from wordshape.recognizer import Result
from wordshape.tables import write_csv

Label = tuple[float, float, str, float]


def write_labels(
    results: Iterable[Result],
    path: str | os.PathLike[str],
    *,
    duration_s: float = 0,
    recording: str | os.PathLike[str] | None = None,
) -> None:
    """The suffix chooses the format. Each is also a corpus, once its labels have been checked."""
    labels: list[Label] = []
    for result in results:
        if result.start is not None and result.end is not None:
            while labels and labels[-1][1] > result.start and labels[-1][2] == UNKNOWN:
                labels.pop()  # it was the first part of this sound
            start = max(result.start, labels[-1][1] if labels else 0)
            labels.append((start, result.end, result.word or UNKNOWN, result.confidence))
    match Path(path).suffix.lower():
        case LabelFormat.CSV:
            where = "" if recording is None else os.path.relpath(Path(recording).resolve(), Path(path).resolve().parent)
            where = f"./{where}" if where.startswith(("=", "+", "-", "@")) else where
            write_csv(path, ["path", "start", "end", "word", "confidence"], ((where, *label) for label in labels))
        case LabelFormat.AUDACITY:
            with replacing(path) as draft:
                draft.write_text(
                    "".join(f"{start:.3f}\t{end:.3f}\t{word}\n" for start, end, word, _ in labels), "utf-8"
                )
        case LabelFormat.TEXTGRID:
            _write_textgrid(labels, path, duration_s)
        case _:
            raise SettingError(f'"{path}" must end in .csv, .txt or .TextGrid, which chooses the format.')


def _write_textgrid(labels: list[Label], path: str | os.PathLike[str], duration_s: float) -> None:
    from praatio import textgrid

    end = max(duration_s, labels[-1][1] if labels else 0.001)
    grid = textgrid.Textgrid()
    grid.addTier(textgrid.IntervalTier("words", [label[:3] for label in labels], 0, end))
    with replacing(path) as draft:
        grid.save(str(draft), "long_textgrid", includeBlankSpaces=True)
