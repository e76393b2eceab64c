"""Choosing the reader for a path."""

import csv
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

from wordshape.corpus.model import Clip, Corpus
from wordshape.errors import CorpusError

CorpusLike: TypeAlias = Corpus | str | os.PathLike[str]


def read_corpus(source: CorpusLike) -> Corpus:
    """A folder with a folder per word, or a `path,word,speaker` manifest. A `Corpus` is returned as it is."""
    if isinstance(source, Corpus):
        return source
    path = Path(source)
    if not path.exists():
        raise CorpusError(f'"{path}" does not exist.')
    if path.is_dir():
        parts = [(file, file.relative_to(path).parts) for file in _files(path)]
        return Corpus(Clip(file, p[0], p[1] if len(p) > 2 else None) for file, p in parts if len(p) > 1)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return Corpus(
            Clip(path.parent / row["path"], row["word"], row.get("speaker") or None, origin=f"{path}, row {number}")
            for number, row in enumerate(csv.DictReader(file), 2)
        )


def read_inputs(paths: Iterable[Path]) -> list[Clip]:
    """The clips to recognise in audio files, folders and manifests, in order. They need no labels."""
    clips: list[Clip] = []
    for path in paths:
        if path.is_dir():
            clips += map(Clip, _files(path))
        elif path.suffix.lower() == ".csv":
            clips += read_corpus(path)
        else:
            clips.append(Clip(path))
    return clips


def _files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("*") if file.is_file() and not file.name.startswith("."))
