"""What the readers of text files share: the text, and the paths in it."""

import bz2
import gzip
import lzma
import os
import re
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PureWindowsPath
from typing import Any

import webencodings

from wordshape.errors import CorpusError
from wordshape.names import MAX_LISTING_BYTES

OPENING_BYTES = 2**16
SEALED = (".zip", ".zst", ".7z")  # packings that are not looked into

_OPENERS: dict[str, Callable[[Path, str], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def unpacked(path: Path) -> Path:
    """The name without the suffix of any compression."""
    return path.with_suffix("") if path.suffix.lower() in (*_OPENERS, *SEALED) else path


def check_size(path: Path) -> None:
    if path.stat().st_size > MAX_LISTING_BYTES:
        raise CorpusError(f'"{path}" is over the limit of {MAX_LISTING_BYTES >> 20} MB for a list of clips.')


def read_text(path: Path) -> str:
    """UTF-8, or whichever Unicode encoding a byte-order mark names."""
    try:
        check_size(path)
        text: str = webencodings.decode(path.read_bytes(), "utf-8", errors="strict")[0]
    except OSError as error:
        raise CorpusError(f'"{path}" cannot be read: {error.strerror}.') from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise CorpusError(
            f'{path}, line {line}: the text is not UTF-8. Save it as UTF-8 ("CSV UTF-8" in Excel).'
        ) from error
    return text


def numbered_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, after its origin."""
    lines = enumerate(re.split(r"\r\n|\r|\n", read_text(path)), 1)
    return ((f"{path}, line {number}", line) for number, line in lines if line.strip())


def opening_of(path: Path) -> str:
    """The start of any file, as far as it can be made out: enough to tell what kind it is."""
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
            text: str = webencodings.decode(file.read(OPENING_BYTES), "utf-8")[0]
    except OSError, EOFError, zlib.error, lzma.LZMAError:
        return ""
    return text


class FileFinder:
    """Finds a file by a path that may have been written on another system."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._listings: dict[Path, dict[str, list[str]]] = {}
        self._roots: dict[Path, tuple[str, ...]] = {}

    def find(self, written: str) -> Path | None:
        if os.path.isfile(self._folder / written):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
            return self._folder / written
        foreign = PureWindowsPath(written)
        if not foreign.drive:
            return self._walk(Path(os.path.expanduser(foreign.as_posix())).parts)  # noqa: PTH111 (never raises)
        # A full Windows path: the folder that it came from has been copied here. Two paths never get one file.
        for cut in range(1, len(foreign.parts)):
            if found := self._walk(foreign.parts[cut:]):
                return found if self._roots.setdefault(found, foreign.parts) == foreign.parts else None
        return None

    def _walk(self, parts: tuple[str, ...]) -> Path | None:
        """Windows ignores case, and macOS decomposes accents."""
        path = self._folder
        for part in parts:
            names = [part] if os.path.lexists(path / part) else self._listing(path).get(_fold(part), [])
            if len(names) != 1:
                return None
            path /= names[0]
        return path if path.is_file() else None

    def _listing(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._listings:
            self._listings[folder] = {}
            for child in folder.glob("*"):
                self._listings[folder].setdefault(_fold(child.name), []).append(child.name)
        return self._listings[folder]


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
