"""What the readers of text files share: the text, the paths in it, and the times."""

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

import webencodings

from wordshape.errors import CorpusError
from wordshape.names import MAX_LISTING_BYTES

_TIME = re.compile(r"(?:(?:(\d{1,3}):)?(\d{1,4}):)?(\d{1,7}(?:\.\d*)?(?:e-\d{1,2})?|\.\d+) ?s?", re.IGNORECASE)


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


def parse_times(start: str, end: str, *, decimal_comma: bool) -> tuple[float | None, float | None, str]:
    """Seconds or h:mm:ss, either of which may be blank, and what is wrong with them if anything is."""
    times: list[float | None] = []
    for text in (unicodedata.normalize("NFKC", cell).strip() for cell in (start, end)):
        if not decimal_comma and re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
            return None, None, f'the time "{text}" is ambiguous. Write it with a decimal point and no other separator.'
        found = _TIME.fullmatch(text.replace(",", "."))
        if text and not found:
            return (
                None,
                None,
                f'"{text}" is not a time. Write seconds, such as 1.25, or minutes and seconds, as 1:02.5.',
            )
        times.append(
            found and sum(float(part or 0) * unit for part, unit in zip(found.groups(), (3600, 60, 1), strict=True))
        )
    if times[1] is not None and times[1] <= (times[0] or 0):
        return None, None, f"the clip ends at {times[1]:g} s, which is not after its start."
    return times[0], times[1], ""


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
