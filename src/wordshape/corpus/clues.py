"""Telling the files that look like labels from the documents that merely lie among recordings."""

import re
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from wordshape.corpus.folders import AUDIO_SUFFIX, label_of
from wordshape.corpus.listing import OPENING_BYTES, SEALED, opening_of, unpacked
from wordshape.corpus.model import clean_label
from wordshape.corpus.rows import JSON_SUFFIXES, TABLE_SUFFIXES, find_header

WORKBOOKS = (".xls", ".xlsx", ".ods", ".numbers")

_MANY = 100
_LINE_CHARACTERS = 1000
_ALWAYS = (".parquet", ".arrow", ".mlf", ".stm", ".ctm", ".rttm", ".trs", ".exb")
_SIDECARS = (".txt", ".lab", ".wrd", ".phn", ".srt", ".vtt", ".cha", ".xml", *TABLE_SUFFIXES)
_NEVER = re.compile(  # prose, programs, checksums, playlists and editors' projects
    r"(readme|licen[cs]e|(md5|sha\d+)sums?)(\..*)?"
    r"|.*\.(aup|bak|bat|html?|ini|ipynb|log|m3u8?|md5?|pdf|pfsx|pls|ps1|py|rpp|rst|rtf|sfv|sha?\d*|wordshape)",
    re.IGNORECASE,
)
_NAMES_A_RECORDING = re.compile(rf"[^\s*]{AUDIO_SUFFIX}(?!\w)", re.IGNORECASE)
_ONLY_A_PATH = re.compile(rf"\s*[^\t,;|]*{AUDIO_SUFFIX}\s*", re.IGNORECASE)
_OUR_RESULTS = re.compile(r'\{"path": .*"(alternatives|error)": ')  # of `recognize --json`, which are guesses


def find_label_files(folder: Path, files: Sequence[Path], recordings: Sequence[Path]) -> list[Path]:
    """Those of the files below a folder that say, or may say, what is in its recordings."""
    if not files:
        return []
    names = _Names([recording.relative_to(folder) for recording in recordings])
    return [
        file
        for file in files
        if (
            clean_label(opening_of(file)) not in words  # one that only repeats its word's folder adds nothing
            if (words := names.words_of_namesakes(file.relative_to(folder)))
            else _is_list(file, names)
        )
    ]


class _Names:
    """The ways in which a file's name, or a line in it, can mean a recording."""

    def __init__(self, recordings: list[Path]) -> None:
        self.n_recordings = len(recordings)
        folders = {part for recording in recordings for part in recording.parts[:-1]}
        stems = Counter(recording.stem for recording in recordings)
        # A stem that many recordings share, or that is a bare number, is by itself no sign of a recording.
        self.keys = {stem for stem, count in stems.items() if count == 1 and not stem.isdecimal()} - folders
        self._tops: dict[tuple[str, ...], set[str]] = defaultdict(set)  # by stem, and by folders and stem
        self._by_words: dict[tuple[str, ...], Path] = {}
        for recording in recordings:
            top = clean_label(label_of(recording.parts[0]))
            self._tops[recording.stem,].add(top)
            self._tops[(".", *recording.parts[:-1], recording.stem)].add(top)
            take = recording.stem.rpartition("_")[0]  # p1_001_mic1 and p1_001_mic2 share a transcript
            if take[-1:].isdecimal() and take not in folders:
                self._tops[take,].add(top)
            self._by_words[_words(f"{recording.parent.name} {recording.stem}")] = recording
            if stems[recording.stem] == 1 and recording.stem not in folders:
                self._by_words[_words(recording.stem)] = recording
        self._lengths = sorted(set(map(len, self._by_words)) - {0}, reverse=True)

    def words_of_namesakes(self, file: Path) -> set[str]:
        """The top folders of the recordings that 1.txt or 1.wav.txt is named for: the one beside it, or else any."""
        name = unpacked(file)
        if name.suffix.lower() not in _SIDECARS:
            return set()
        while name.suffix:
            name = Path(name.stem)
            if found := self._tops.get((".", *file.parts[:-1], name.name)) or self._tops.get((name.name,)):
                return found
        return set()

    def described_by(self, line: str) -> Path | None:
        """A recording that a line names, as anna/1, anna_1 or anna,1, while saying more than its path does."""
        words = _words(line[:_LINE_CHARACTERS])
        for length in self._lengths:
            for at in range(len(words) - length + 1):
                if recording := self._by_words.get(words[at : at + length]):
                    rest = {*words[:at], *words[at + length :]}
                    return recording if rest - set(_words(f"{recording.parent} {recording.suffix}")) else None
        return None


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", clean_label(text).casefold()))


def _is_list(file: Path, names: _Names) -> bool:
    suffix = unpacked(file).suffix.lower()
    if suffix in WORKBOOKS:
        return _is_workbook_of_labels(file, names.keys)
    if suffix in _ALWAYS or _NEVER.fullmatch(unpacked(file).name):
        return suffix in _ALWAYS
    if file.suffix.lower() in SEALED:
        return suffix in _SIDECARS
    text = opening_of(file)
    if suffix in JSON_SUFFIXES and _OUR_RESULTS.match(text):
        return False
    if suffix in (".csv", ".tsv", ".jsonl") and (not text.strip() or "\0" in text or find_header(text)):
        return True  # even if it cannot be read
    if "\0" in text and suffix not in _SIDECARS:
        return False
    lines = text.splitlines()[: -1 if len(text) > OPENING_BYTES // 4 else None] or [text]  # the last may be cut
    lines = [line for line in lines if line.strip() and not _ONLY_A_PATH.fullmatch(line)]
    described = list(map(names.described_by, lines))
    n_naming = sum(
        bool(_NAMES_A_RECORDING.search(line) or _has_key(line, names.keys) or (one and _has_path(line, one)))
        for line, one in zip(lines, described, strict=True)
    )
    if n_naming > (0 if suffix in TABLE_SUFFIXES else (len(lines) - 1) / 2) and n_naming > 0:
        return True
    # Any one number may match a name by chance. Most of the recordings, on most of the lines, do not.
    found = set(filter(None, described))
    return len(found) > max(min(names.n_recordings / 2, _MANY), len(lines) / 2)


def _has_path(line: str, recording: Path) -> bool:
    return clean_label(f"{recording.parent.name}/{recording.stem}") in clean_label(line).replace("\\", "/")


def _has_key(line: str, keys: set[str]) -> bool:
    fields = re.findall(r'[^\s,;|":/\\]+', line)
    return len(fields) > 1 and not keys.isdisjoint(fields)


def _is_workbook_of_labels(file: Path, keys: set[str]) -> bool:
    """One that cannot be looked into may be."""
    try:
        with zipfile.ZipFile(file) as workbook:
            parts = [name for name in workbook.namelist() if re.search(r"(sharedStrings|sheet\d|content)\.xml", name)]
            text = " ".join(workbook.open(name).read(OPENING_BYTES).decode(errors="replace") for name in parts[:12])
    except zipfile.BadZipFile, zlib.error, OSError, RuntimeError, EOFError:
        return True
    return not parts or bool(_NAMES_A_RECORDING.search(text)) or not keys.isdisjoint(re.split("[<>]", text))
