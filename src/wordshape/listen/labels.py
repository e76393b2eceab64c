"""What was found in a long recording, kept in a label file."""

import logging
import os
import threading
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Self

from wordshape.corpus import UNKNOWN, clean_label
from wordshape.errors import InputError
from wordshape.listen.sheets import Label, Sheet, way_to, write_sheets
from wordshape.recognizer import Result

_SAVE_EVERY_S = 0.2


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
    write_sheets(Path(path), [Sheet(labels, duration_s, way_to(recording, Path(path)))])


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
        self._sheet = Sheet((), 0, way_to(recording, path), channel)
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
            self.path = claim(self.path)
            self._stamp = _stamp_of(self.path)
        write_sheets(self.path, [replace(self._sheet, labels=labels, duration_s=self._seconds())])
        self._stamp, self._n_saved = _stamp_of(self.path), n_added


def claim(wanted: Path) -> Path:
    """Make an empty file of this name, or of a numbered one if something else has taken it."""
    path, numbers = wanted, count(2)
    while True:
        try:
            path.touch(exist_ok=False)
            break
        except FileExistsError:
            path = wanted.with_stem(f"{wanted.stem}-{next(numbers)}")
    if path != wanted:
        logging.getLogger("wordshape").warning(
            f'Something else has written "{wanted}", so all the labels go to "{path}".'
        )
    return path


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
