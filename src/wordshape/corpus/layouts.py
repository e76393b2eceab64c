"""Choosing how to read a folder. Its names give the words only where nothing in it looks like labels."""

import logging
import re
from pathlib import Path

from wordshape.corpus.annotations import Annotated, is_annotation, pair_up
from wordshape.corpus.clues import WORKBOOKS, find_label_files
from wordshape.corpus.folders import has_audio_suffix, list_files, read_folder
from wordshape.corpus.kaldi import read_kaldi
from wordshape.corpus.listing import unpacked
from wordshape.corpus.manifest import read_manifest
from wordshape.corpus.model import UNKNOWN, Clip
from wordshape.corpus.rows import TABLE_SUFFIXES
from wordshape.errors import CorpusError

_SPLIT = re.compile(
    r"(train(ing)?|test(ing)?|dev|val(id(ation)?)?|eval(uation)?)([-_ ]?(set|data|split|clean|other|\d+))*",
    re.IGNORECASE,
)
_OR_FOLDERS = 'If the folders are the words after all, add --pattern "{word}/*" or "{word}/{speaker}/*".'


def read_layout(folder: Path, pattern: str | None, tier: str | None) -> list[Clip]:
    if (folder / "wav.scp").is_file():
        return read_kaldi(folder)
    files = list_files(folder)
    if pattern is not None:
        return read_folder(folder, files, pattern)
    audio, others = list(filter(has_audio_suffix, files)), [file for file in files if not has_audio_suffix(file)]
    if kaldi := [file.parent for file in others if file.name == "wav.scp"]:
        raise CorpusError(f'"{folder}" holds Kaldi data, listed in a wav.scp. Give one directory: {_listed(kaldi)}.')
    timed = pair_up(list(filter(is_annotation, others)), audio)
    covered = {file for pair in timed for file in pair.covered}
    unlabelled = [file for file in audio if file.resolve() not in covered] if timed else audio
    label_files = find_label_files(folder, [file for file in others if not is_annotation(file)], audio)
    manifests = [file for file in label_files if file.suffix.lower() in TABLE_SUFFIXES]
    if timed and not (unlabelled and manifests):
        return _read_timed(folder, timed, unlabelled, tier)
    if manifests:
        return _read_manifests(manifests, audio)
    if label_files:
        how = "Save it as CSV" if label_files[0].suffix.lower() in WORKBOOKS else "List the recordings in a CSV file"
        if unpacked(label_files[0]).suffix.lower() in TABLE_SUFFIXES:
            how = "Unpack it into a plain file"
        raise CorpusError(
            f'"{label_files[0]}" looks like labels, in a form that is not read from a folder. {how}, with the columns '
            f"path,word,speaker. {_OR_FOLDERS}"
        )
    return _read_splits(folder, audio, tier) or read_folder(folder, files, None)


def _read_timed(folder: Path, timed: list[Annotated], unlabelled: list[Path], tier: str | None) -> list[Clip]:
    clips = []
    for pair in timed:
        place = pair.path.parent
        try:
            clips += pair.clips(None if place == folder or _SPLIT.fullmatch(place.name) else place.name, tier)
        except CorpusError as error:
            clips.append(Clip(pair.path, problem=str(error)))
    lack = f'has no TextGrid, ELAN file or Audacity labels beside it, like "{timed[0].path}".'
    return clips + [Clip(file, problem=f'"{file}" {lack}') for file in unlabelled]


def _read_manifests(paths: list[Path], audio: list[Path]) -> list[Clip]:
    """Through one manifest that lists everything, or through one in each folder that has any."""
    if validated := [path for path in paths if path.name == "validated.tsv" and path.with_name("clips").is_dir()]:
        return _read_common_voice(validated, audio)
    readings, errors = {}, []
    for path in paths:
        try:
            readings[path] = read_manifest(path)
        except CorpusError as error:
            errors.append(error)
    everything = {file.resolve() for file in audio}
    listed = {path: _files_of(clips) for path, clips in readings.items()}
    whole = [path for path in readings if everything <= listed[path]]
    if whole and len({frozenset(map(_meaning, readings[path])) for path in whole}) == 1:
        return readings[whole[0]]
    if errors:
        raise CorpusError(str(errors[0]), _OR_FOLDERS)
    overlap = sum(map(len, listed.values())) > len(set().union(*listed.values()))
    if overlap or (len({path.parent for path in paths}) < len(paths) and not all(map(_has_namesake, listed.items()))):
        raise CorpusError(f"There are several manifests: {_listed(paths)}. Give the one to use.")
    _mention_splits([path.parent for path in paths if _SPLIT.fullmatch(path.parent.name)])
    return [clip for clips in readings.values() for clip in clips] + _unlisted(
        audio, set().union(*listed.values()), paths
    )


def _has_namesake(listing: tuple[Path, set[Path]]) -> bool:
    """Whether a manifest labels just the recording of its own name, as those that `listen` writes may."""
    path, files = listing
    return {file.stem for file in files} <= {path.stem}


def _read_common_voice(paths: list[Path], audio: list[Path]) -> list[Clip]:
    """The clips that its listeners passed. Its other tables are subsets of those, or hold the rest."""
    clips = [clip for path in paths for clip in read_manifest(path)]
    rest = [path.with_name(name) for path in paths for name in ("invalidated.tsv", "other.tsv")]
    passed_over = [clip for path in rest if path.is_file() for clip in read_manifest(path)]
    if passed_over:
        logging.getLogger("wordshape").info(
            f"Reading {_listed(paths)}, without the {len(passed_over):,} clips of invalidated.tsv and other.tsv."
        )
    return clips + _unlisted(audio, _files_of(clips + passed_over), paths)


def _read_splits(folder: Path, audio: list[Path], tier: str | None) -> list[Clip]:
    """The clips of folders such as train/ and test/, each a corpus. One such name among words is a word."""
    tops = sorted({folder / file.relative_to(folder).parts[0] for file in audio if file.parent != folder})
    splits = [top for top in tops if _SPLIT.fullmatch(top.name)]
    strangers = [top for top in tops if top not in splits]
    if not splits or (len(splits) == 1 and (strangers or (folder / UNKNOWN).is_dir())):
        return []
    if strangers or any(file.parent in (folder, *splits) for file in audio):
        raise CorpusError(
            f"The splits of a data set are not words: {_listed(splits)}. Each needs a metadata.csv or a folder for "
            f"each word, with no recordings beside them. {_OR_FOLDERS}"
        )
    _mention_splits(splits)
    return [clip for split in splits for clip in read_layout(split, None, tier)]


def _mention_splits(splits: list[Path]) -> None:
    if len(splits) > 1:
        logging.getLogger("wordshape").info(f"Reading all of {_listed(splits)}. To hold some out, give just one.")


def _files_of(clips: list[Clip]) -> set[Path]:
    return {Path(name).resolve() for name in {clip.name for clip in clips} if "\0" not in name}


def _meaning(clip: Clip) -> tuple[object, ...]:
    return Path(clip.name).name, clip.word, clip.start_s, clip.end_s, clip.channel


def _unlisted(audio: list[Path], listed: set[Path], manifests: list[Path]) -> list[Clip]:
    where = _listed(manifests)
    return [Clip(file, problem=f'"{file}" is not listed in {where}.') for file in audio if file.resolve() not in listed]


def _listed(paths: list[Path], most: int = 6) -> str:
    return ", ".join(f'"{path}"' for path in paths[:most]) + f" and {len(paths) - most} more" * (len(paths) > most)
