"""Choosing the reader for a path."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

from wordshape.corpus.annotations import is_annotation, read_annotation
from wordshape.corpus.folders import has_audio_suffix, is_recording, list_files, read_folder
from wordshape.corpus.kaldi import read_kaldi
from wordshape.corpus.manifest import read_manifest
from wordshape.corpus.model import Clip, Corpus
from wordshape.errors import CorpusError

CorpusLike: TypeAlias = Corpus | str | os.PathLike[str]

_MANIFESTS = (".csv", ".tsv")


def read_corpus(source: CorpusLike, *, pattern: str | None = None, tier: str | None = None) -> Corpus:
    """Read a folder, a manifest, a Kaldi data directory, or a long recording with its labels.

    `pattern` describes names that hold the labels, such as "{word}_{speaker}_{take}". `tier` names the TextGrid tier
    that holds the words. A `Corpus` is returned as it is.
    """
    if isinstance(source, Corpus):
        return source
    path = Path(source)
    try:
        clips = _read_folder(path, pattern, tier) if path.is_dir() else _read_file(path, tier)
    except OSError as error:
        raise CorpusError(f'"{error.filename or path}" cannot be read: {error.strerror}.') from error
    if not clips:
        raise CorpusError(f'"{path}" has no recordings.')
    return Corpus(clips)


def read_inputs(paths: Iterable[Path]) -> list[Clip]:
    """The clips to recognise in audio files, folders and manifests, in order. What cannot be read is a bad clip."""
    clips: list[Clip] = []
    for path in paths:
        try:
            clips += _read_input(path) or [Clip(path, problem=f'"{path}" has no recordings.')]
        except CorpusError as error:
            clips.append(Clip(path, problem=str(error)))
        except OSError as error:
            clips.append(Clip(path, problem=f'"{path}" cannot be read: {error.strerror}.'))
    return clips


def _read_input(path: Path) -> list[Clip]:
    if not path.is_dir():
        return read_manifest(path, labelled=False) if path.suffix.lower() in _MANIFESTS else [Clip(path)]
    if (path / "wav.scp").is_file():
        return read_kaldi(path, labelled=False)
    return [Clip(file) for file in list_files(path) if is_recording(file.name)]


def _read_file(path: Path, tier: str | None) -> list[Clip]:
    if not path.exists():
        raise CorpusError(f'"{path}" does not exist.')
    if path.name == "wav.scp":
        return read_kaldi(path.parent)
    if path.suffix.lower() in (".xls", ".xlsx", ".ods", ".numbers"):
        raise CorpusError(f'"{path}" is a workbook. Save it as CSV ("CSV UTF-8" in Excel).')
    if not has_audio_suffix(path) and not is_annotation(path):
        return read_manifest(path)
    beside = sorted(file for file in path.parent.iterdir() if file.stem == path.stem and file.is_file())
    labels = _labels_by_recording([path] if is_annotation(path) else beside)
    recordings = [path] if has_audio_suffix(path) else list(filter(has_audio_suffix, beside))
    if len(recordings) != 1 or not labels:
        raise CorpusError(
            f'"{path}" needs one recording, and a TextGrid or Audacity labels of the same name beside it.'
        )
    return read_annotation(labels[path.with_suffix("")], recordings[0], None, tier)


def _read_folder(folder: Path, pattern: str | None, tier: str | None) -> list[Clip]:
    if (folder / "wav.scp").is_file():
        return read_kaldi(folder)
    files = list_files(folder)
    if pattern is not None:
        return read_folder(folder, files, pattern)
    audio = list(filter(has_audio_suffix, files))
    one_place = len({file.parent for file in audio}) <= 1
    stems = {file.with_suffix("") for file in audio}
    labels = _labels_by_recording([file for file in files if file.with_suffix("") in stems])
    if labels and (one_place or len(labels) == len(stems)):
        return [clip for file in audio for clip in _annotated(folder, file, labels.get(file.with_suffix("")), tier)]
    for manifest in (file for file in files if file.parent == folder and file.suffix.lower() in _MANIFESTS):
        try:
            clips = read_manifest(manifest)
        except CorpusError:
            continue  # some other table
        if set(audio) <= {clip.audio for clip in clips if isinstance(clip.audio, Path)}:
            return clips
        if one_place:
            raise CorpusError(
                f'"{manifest}" lists only some of the recordings in "{folder}". To use those, give that file.'
            )
    return read_folder(folder, files, None)


def _labels_by_recording(files: list[Path]) -> dict[Path, Path]:
    """A TextGrid wins over Audacity labels of the same name."""
    ordered = sorted(filter(is_annotation, files), key=lambda file: file.suffix.lower() == ".textgrid")
    return {file.with_suffix(""): file for file in ordered}


def _annotated(folder: Path, recording: Path, labels: Path | None, tier: str | None) -> list[Clip]:
    if labels is None:
        return [Clip(recording, problem=f'"{recording}" has no TextGrid or Audacity labels beside it.')]
    try:
        return read_annotation(labels, recording, None if recording.parent == folder else recording.parent.name, tier)
    except CorpusError as error:
        return [Clip(recording, problem=str(error))]
