"""Telling the files that look like labels from the documents that merely lie among recordings."""

import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from wordshape.corpus.folders import AUDIO_SUFFIX, label_of
from wordshape.corpus.listing import OPENING_BYTES, opening_of
from wordshape.corpus.model import clean_label
from wordshape.corpus.rows import JSON_SUFFIXES, TABLE_SUFFIXES, find_header

WORKBOOKS = (".xls", ".xlsx", ".ods", ".numbers")

_ALWAYS = (".parquet", ".arrow", ".mlf", ".stm", ".ctm", ".rttm", ".trs", ".exb")
_SIDECARS = (".txt", ".lab", ".wrd", ".phn", ".srt", ".vtt", ".cha", ".xml", *TABLE_SUFFIXES)
_LISTS = ("", ".txt", ".list", ".lst", ".scp", ".yaml", ".yml", ".xml", *TABLE_SUFFIXES)
_NAMES_A_RECORDING = re.compile(rf"[^\s*]{AUDIO_SUFFIX}(?!\w)", re.IGNORECASE)
_ONLY_A_PATH = re.compile(rf"\s*[^\t,;|]*{AUDIO_SUFFIX}\s*", re.IGNORECASE)
_OUR_RESULTS = re.compile(r'\{"path": .*"(alternatives|error)": ')  # of `recognize --json`, which are guesses


def find_label_files(folder: Path, files: Sequence[Path], recordings: Sequence[Path]) -> list[Path]:
    """Those of the files below a folder that say, or may say, what is in its recordings."""
    namesakes = {recording.with_suffix("") for recording in recordings}
    stems = Counter(recording.stem for recording in recordings)
    # A stem that many recordings share, or that is a bare number, is no sign that a list means a recording.
    keys = {stem for stem, count in stems.items() if count == 1 and not stem.isdecimal()}
    keys -= {part for recording in recordings for part in recording.parent.parts}
    return [
        file
        for file in files
        if (
            _is_transcript(folder, file)
            if file.suffix.lower() in _SIDECARS and file.with_suffix("") in namesakes
            else _is_list(file, keys)
        )
    ]


def _is_transcript(folder: Path, file: Path) -> bool:
    """One that only repeats the name of its word's folder adds nothing."""
    return clean_label(opening_of(file)) != clean_label(label_of(file.relative_to(folder).parts[0]))


def _is_list(file: Path, keys: set[str]) -> bool:
    suffix = file.suffix.lower()
    if suffix in WORKBOOKS:
        return _is_workbook_of_labels(file, keys)
    if suffix not in _LISTS or file.stem.upper() in ("README", "LICENSE", "LICENCE", "MD5SUMS", "SHA256SUMS"):
        return suffix in _ALWAYS
    text = opening_of(file)
    if suffix in JSON_SUFFIXES and _OUR_RESULTS.match(text):
        return False
    if suffix in (".csv", ".tsv", ".jsonl") and (not text.strip() or "\0" in text or find_header(text)):
        return True  # even if it cannot be read
    lines = text.splitlines()[: -1 if len(text) > OPENING_BYTES // 4 else None] or [text]  # the last may be cut
    lines = [line for line in lines if line.strip() and not _ONLY_A_PATH.fullmatch(line)]
    n_naming = sum(bool(_NAMES_A_RECORDING.search(line)) or _has_key(line, keys) for line in lines)
    return n_naming > (0 if suffix in TABLE_SUFFIXES else (len(lines) - 1) / 2) and n_naming > 0


def _has_key(line: str, keys: set[str]) -> bool:
    fields = re.findall(r'[^\s,;|":/\\]+', line)
    return len(fields) > 1 and not keys.isdisjoint(fields)


def _is_workbook_of_labels(file: Path, keys: set[str]) -> bool:
    """One that cannot be looked into may be."""
    try:
        with zipfile.ZipFile(file) as workbook:
            parts = [name for name in workbook.namelist() if re.search(r"(sharedStrings|sheet\d|content)\.xml", name)]
            text = " ".join(workbook.open(name).read(OPENING_BYTES).decode(errors="replace") for name in parts[:12])
    except (zipfile.BadZipFile, zlib.error, OSError, RuntimeError, EOFError):
        return True
    return not parts or bool(_NAMES_A_RECORDING.search(text)) or not keys.isdisjoint(re.split("[<>]", text))
