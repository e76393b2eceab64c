"""What was found in a long recording, as CSV, Audacity labels or a Praat TextGrid."""

import logging
import os
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import NamedTuple, Self

from wordshape.corpus import UNKNOWN, clean_label
from wordshape.errors import InputError, SettingError
from wordshape.files import replacing
from wordshape.names import LabelFormat
from wordshape.recognizer import Result
from wordshape.tables import csv_text

_SAVE_EVERY_S = 0.2


class Label(NamedTuple):
    start_s: float
    end_s: float
    word: str
    confidence: float


@dataclass(frozen=True)
class Sheet:
    """All that a label file may hold. Each format is a function from this to its text."""

    labels: Sequence[Label]
    duration_s: float = 0
    recording: str = ""  # as seen from the label file
    channel: int | None = None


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
        _append(labels, result)
    _write(Path(path), Sheet(labels, duration_s, _way_to(recording, Path(path))))


class LabelLog:
    """A new label file that, within `with`, is whole at every moment and at most a second behind `add`.

    It never replaces another's file: if one takes its place, it goes on under a new name. `seconds` gives the length
    of the recording so far.
    """

    def __init__(
        self,
        path: Path,
        seconds: Callable[[], float],
        recording: str | os.PathLike[str] | None = None,
        channel: int | None = None,
    ) -> None:
        self.path, self._seconds = path, seconds
        self._sheet = Sheet((), 0, _way_to(recording, path), channel)
        self._labels: list[Label] = []
        self._n_added = self._n_saved = 0
        self._stamp: tuple[int, ...] | None = None  # of the file as it was left
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._saver = threading.Thread(target=self._keep_saving, daemon=True)

    def __enter__(self) -> Self:
        self._save()
        self._saver.start()
        return self

    def __exit__(self, *raised: object) -> None:
        self._closing.set()
        self._saver.join()
        self._save()

    def add(self, result: Result) -> None:
        with self._lock:
            _append(self._labels, result)
            self._n_added += 1

    def _keep_saving(self) -> None:
        failing = False
        while not self._closing.wait(_SAVE_EVERY_S):
            try:
                if self._n_saved < self._n_added:
                    self._save()
                failing = False
            except (InputError, OSError) as error:  # such as a full disk, or on Windows another program's lock
                if not failing:
                    logging.getLogger("wordshape").warning(f"{error} The labels are kept, and will be tried again.")
                failing = True

    def _save(self) -> None:
        with self._lock:
            labels, n_added = tuple(self._labels), self._n_added
        if self._stamp is None or self._stamp != _stamp_of(self.path):
            self._claim_a_name()
        _write(self.path, replace(self._sheet, labels=labels, duration_s=self._seconds()))
        self._stamp, self._n_saved = _stamp_of(self.path), n_added

    def _claim_a_name(self) -> None:
        wanted = self.path
        for number in count(2):
            try:
                self.path.touch(exist_ok=False)
                break
            except FileExistsError:
                self.path = wanted.with_stem(f"{wanted.stem}-{number}")
        self._stamp = _stamp_of(self.path)
        if self.path != wanted:
            logging.getLogger("wordshape").warning(
                f'Something else has written "{wanted}", so all the labels go to "{self.path}".'
            )


def _stamp_of(path: Path) -> tuple[int, ...] | None:
    try:
        facts = path.lstat()
    except FileNotFoundError:
        return None
    return facts.st_ino, facts.st_size, facts.st_mtime_ns


def _append(labels: list[Label], result: Result) -> None:
    """A listener's sounds follow one another, so each label begins where the last has ended, or later."""
    if result.start is not None and result.end is not None:
        while labels and labels[-1].end_s > result.start and labels[-1].word == UNKNOWN:
            labels.pop()  # it was the first part of this sound
        start_s = max(result.start, labels[-1].end_s if labels else 0)
        labels.append(Label(start_s, result.end, clean_label(result.word or UNKNOWN), result.confidence))


def _way_to(recording: str | os.PathLike[str] | None, path: Path) -> str:
    if recording is None:
        return ""
    try:
        way = os.path.relpath(Path(recording).resolve(), path.resolve().parent)
    except ValueError:  # it is on another drive
        return str(Path(recording).resolve())
    return f"./{way}" if way.lstrip().startswith(("=", "+", "-", "@")) else way


def _write(path: Path, sheet: Sheet) -> None:
    if (text_of := _FORMATS.get(path.suffix.lower())) is None:
        raise SettingError(f'"{path}" must end in .csv, .txt or .TextGrid, which chooses the format.')
    with replacing(path) as draft:
        draft.write_text(text_of(sheet), "utf-8", "replace", newline="")


def _csv(sheet: Sheet) -> str:
    extra = {"channel": sheet.channel} if sheet.channel else {}
    rows = ((sheet.recording, *label, *extra.values()) for label in sheet.labels)
    return csv_text(["path", "start", "end", "word", "confidence", *extra], rows)


def _audacity(sheet: Sheet) -> str:
    return "".join(f"{label.start_s:.3f}\t{label.end_s:.3f}\t{label.word}\n" for label in sheet.labels)


def _textgrid(sheet: Sheet) -> str:
    end_s = max(sheet.duration_s, 0.001, *(label.end_s for label in sheet.labels))
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "xmin = 0", f"xmax = {end_s:.6f}"]
    lines += ["tiers? <exists>", "size = 1", "item []:", "    item [1]:"]
    lines += [f"        {line}" for line in _tier("words", sheet.labels, end_s)]
    return "\n".join([*lines, ""])


def _tier(name: str, labels: Sequence[Label], end_s: float) -> list[str]:
    """Praat wants blank intervals in all the gaps. The labels must not overlap."""
    intervals, at = [], 0.0
    for label in labels:
        intervals += [(at, label.start_s, ""), (label.start_s, label.end_s, label.word)]
        at = label.end_s
    intervals = [one for one in [*intervals, (at, end_s, "")] if one[1] - one[0] > 1e-6]
    lines = ['class = "IntervalTier"', f"name = {_quoted(name)}", "xmin = 0", f"xmax = {end_s:.6f}"]
    lines.append(f"intervals: size = {len(intervals)}")
    for number, (xmin, xmax, text) in enumerate(intervals, 1):
        lines += [f"intervals [{number}]:", f"    xmin = {xmin:.6f}", f"    xmax = {xmax:.6f}"]
        lines.append(f"    text = {_quoted(text)}")
    return lines


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


_FORMATS: dict[str, Callable[[Sheet], str]] = {
    LabelFormat.CSV: _csv,
    LabelFormat.AUDACITY: _audacity,
    LabelFormat.TEXTGRID: _textgrid,
}
