"""Choosing the reader for a path."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from wordshape.corpus.annotations import is_annotation, pair_up
from wordshape.corpus.clues import WORKBOOKS
from wordshape.corpus.folders import has_audio_suffix, is_recording, list_files
from wordshape.corpus.kaldi import read_kaldi
from wordshape.corpus.layouts import read_layout
from wordshape.corpus.manifest import read_manifest
from wordshape.corpus.model import Clip, Corpus
from wordshape.corpus.rows import TABLE_SUFFIXES
from wordshape.errors import CorpusError

type CorpusLike = Corpus | str | os.PathLike[str]


def read_corpus(
    source: CorpusLike, *, pattern: str | None = None, tier: str | None = None, channel: int | None = None
) -> Corpus:
    """Read a folder, a manifest, a Kaldi data directory, or a long recording with its labels.

    `pattern` describes names that hold the labels, such as "{word}_{speaker}_{take}". `tier` names the TextGrid or
    ELAN tier that holds the words. `channel`, counted from 1, is for the clips that do not name their own. A `Corpus`
    keeps its labels.
    """
    if isinstance(source, Corpus):
        return source if channel is None else Corpus(_on_channel(source, channel))
    path = Path(source)
    try:
        clips = read_layout(path, pattern, tier) if path.is_dir() else _read_file(path, tier)
    except OSError as error:
        raise CorpusError(f'"{error.filename or path}" cannot be read: {error.strerror}.') from error
    if not clips:
        raise CorpusError(f'"{path}" has no recordings.')
    return Corpus(_on_channel(clips, channel))


def read_inputs(paths: Iterable[Path], channel: int | None = None) -> list[Clip]:
    """The clips to recognise in audio files, folders and manifests, in order. What cannot be read is a bad clip."""
    clips: list[Clip] = []
    for path in paths:
        try:
            clips += _read_input(path) or [Clip(path, problem=f'"{path}" has no recordings.')]
        except CorpusError as error:
            clips.append(Clip(path, problem=str(error)))
        except OSError as error:
            clips.append(Clip(path, problem=f'"{path}" cannot be read: {error.strerror}.'))
    return _on_channel(clips, channel)


def _on_channel(clips: Iterable[Clip], channel: int | None) -> list[Clip]:
    return [clip if channel is None or clip.channel else replace(clip, channel=channel) for clip in clips]


def _read_input(path: Path) -> list[Clip]:
    if not path.is_dir():
        return read_manifest(path, labelled=False) if path.suffix.lower() in TABLE_SUFFIXES else [Clip(path)]
    if (path / "wav.scp").is_file():
        return read_kaldi(path, labelled=False)
    return [Clip(file) for file in list_files(path) if is_recording(file.name)]


def _read_file(path: Path, tier: str | None) -> list[Clip]:
    if not path.exists():
        raise CorpusError(f'"{path}" does not exist.')
    if path.name == "wav.scp":
        return read_kaldi(path.parent)
    if path.suffix.lower() in WORKBOOKS:
        raise CorpusError(f'"{path}" is a workbook. Save it as CSV ("CSV UTF-8" in Excel).')
    if not has_audio_suffix(path) and not is_annotation(path):
        return read_manifest(path)
    beside = sorted(file for file in path.parent.iterdir() if file.stem == path.stem and file.is_file())
    recordings = [path] if has_audio_suffix(path) else list(filter(has_audio_suffix, beside))
    pairs = pair_up(list(filter(is_annotation, beside)) if has_audio_suffix(path) else [path], recordings)
    if not pairs or len(pairs[0].recordings) > 1:
        raise CorpusError(
            f'"{path}" needs one recording, and a TextGrid, ELAN file or Audacity labels of the same name beside it.'
        )
    return pairs[0].clips(None, tier)
