"""Moving the studio's files about, so that a change is made whole or not at all."""

import os
import re
import secrets
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from wordshape.errors import InputError
from wordshape.files import replacing
from wordshape.studio.contents import Contents

PRIVATE = ".studio"
TRASH = f"{PRIVATE}/trash/"  # holds bins, in which things lie as they lay in the folder

OUR_NAME = re.compile(r"\d{8}-\d{6}-\d{6}-[0-9a-f]{4}\.wav")


def fresh_name(suffix: str = ".wav") -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{secrets.token_hex(2)}{suffix}"


def fresh_bin() -> str:
    return f"{TRASH}{secrets.token_hex(8)}/"


def out_of_trash(file: str) -> str:
    return file.removeprefix(TRASH).partition("/")[2] if file.startswith(TRASH) else file


def relative(folder: Path, path: Path) -> str:
    return path.as_posix().removeprefix(f"{folder.as_posix().rstrip('/')}/")


def stamp_of(path: Path) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        stat = path.stat()
        return stat.st_mtime_ns, stat.st_size
    return None


class Change:
    """Steps on disk, each with its way back in `undoing` until they are committed.

    The takes of `contents` follow their files.
    """

    def __init__(self, folder: Path, contents: Contents, undoing: ExitStack) -> None:
        self.folder, self.contents, self._undoing = folder, contents, undoing
        self._texts: dict[Path, bytes] = {}
        self._left: set[Path] = set()

    def make_folder(self, path: Path) -> None:
        if not path.is_dir():
            self.make_folder(path.parent)
            path.mkdir()
            self._undoing.callback(path.rmdir)

    def create(self, file: str, data: bytes) -> None:
        path = self.folder / file
        self.make_folder(path.parent)
        _write({path: data})
        self._undoing.callback(path.unlink)

    def move(self, source: str, target: str) -> None:
        """A file or a folder, to a place that is free."""
        old, new = self.folder / source, self.folder / target
        self.make_folder(new.parent)
        old.rename(new)
        self._undoing.callback(new.rename, old)
        self._left.add(old.parent)
        for key, take in self.contents.takes.items():
            if take.file.startswith(source) and take.file[len(source) :][:1] in ("", "/"):
                self.contents.takes[key] = replace(take, file=target + take.file[len(source) :])

    def is_free(self, file: str) -> bool:
        return not os.path.lexists(self.folder / file)

    def write_last(self, path: Path, data: bytes) -> None:
        self.make_folder(path.parent)
        self._texts[path] = data

    def commit(self) -> None:
        _write(self._texts)
        self._undoing.pop_all()
        for place in self._left:
            with suppress(OSError):  # it is not empty
                while self.folder not in (place, place.parent):
                    place.rmdir()
                    place = place.parent


def _write(files: dict[Path, bytes]) -> None:
    """None is replaced until there has been room for all. The disk's refusal stays an OSError: it may pass."""
    try:
        with ExitStack() as drafts:
            for path, data in files.items():
                with drafts.enter_context(replacing(path)).open("wb") as draft:
                    draft.write(data)
                    draft.flush()
                    os.fsync(draft.fileno())  # some disks admit only now that they are full
    except InputError as error:
        raise error.__cause__ or error from None
