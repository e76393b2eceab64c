"""The words and speakers of dropped files. The corpus readers are shown a copy of the drop that has no sound in it."""

from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from wordshape.corpus import UNKNOWN, Clip
from wordshape.corpus.annotations import is_annotation
from wordshape.corpus.clues import find_label_files
from wordshape.corpus.folders import clip_in_folders, has_audio_suffix, is_recording, is_visible, list_files
from wordshape.corpus.layouts import read_layout
from wordshape.errors import CorpusError, InputError
from wordshape.studio.contents import Contents
from wordshape.studio.disk import relative


class Kind(StrEnum):
    """What the dropped folders are."""

    WORDS = "words"  # word/speaker/
    SPEAKERS = "speakers"  # speaker/word/
    SET = "set"  # anything/word/speaker/
    SET_OF_SPEAKERS = "set of speakers"  # anything/speaker/word/
    SPLITS = "splits"  # train/word/speaker/ beside test/word/speaker/


@dataclass(frozen=True)
class Label:
    path: str
    name: str  # of its word; empty if its folders give none
    speaker: str | None


@dataclass(frozen=True)
class Reading:
    kind: Kind
    files: list[Label]


def documents(paths: list[str]) -> list[str]:
    """The files that have to be looked into, since they may hold labels."""
    return [path for path in paths if _is_seen(path) and not has_audio_suffix(Path(path))]


def read_drop(files: dict[str, bytes], contents: Contents, chosen: bool = False) -> list[Reading]:
    """The ways to read these paths, the likeliest first. `documents` come with their openings.

    A folder that was `chosen` in a dialog is likelier to be a set of words than one that was dropped.
    """
    with TemporaryDirectory() as place:
        root = Path(place)
        for path in filter(_is_seen, files):
            if not (root / path).resolve().is_relative_to(root.resolve()):
                raise InputError(f'"{path}" is not a name that can be used.')
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(files[path])
        found = list_files(root)
        takes = [file for file in found if file.parent == root or is_recording(file.name)]
        places = {file.relative_to(root).parts[:-1] for file in takes}
        depth, tops = max(map(len, places), default=0), {place[0] for place in places if place}
        bases = {Kind.WORDS: root} | ({Kind.SPEAKERS: root} if depth > 1 else {})
        if len(tops) == 1 and depth > 1:
            bases |= dict.fromkeys([Kind.SET, Kind.SET_OF_SPEAKERS][: depth - 1], root / min(tops))
        elif depth > 1:
            bases[Kind.SPLITS] = root
        _refuse_labels(root, bases.get(Kind.SET, root), found)
        readings = [Reading(kind, _labels(root, base, takes, kind, depth)) for kind, base in bases.items()]
    readings = [one for one in readings if one.kind is not Kind.SPLITS or one.files != readings[0].files]
    return _by_likelihood(readings, contents, chosen, depth)


def _is_seen(path: str) -> bool:
    return all(map(is_visible, PurePosixPath(path).parts))


def _refuse_labels(root: Path, inner: Path, files: list[Path]) -> None:
    audio, others = list(filter(has_audio_suffix, files)), [file for file in files if not has_audio_suffix(file)]
    labels = [file for file in others if file.name == "wav.scp" or is_annotation(file)]
    # A transcript that repeats its word's folder is no label, and that folder may be at either depth.
    unsure = find_label_files(root, others, audio)
    within = ([file for file in some if inner in file.parents] for some in (unsure, audio))
    labels += [file for file in unsure if inner not in file.parents] + find_label_files(inner, *within)
    if labels:
        raise InputError(
            f"{relative(root, labels[0])} may hold the labels, so nothing was added. "
            "Open its folder with “wordshape studio FOLDER”."
        )


def _labels(root: Path, base: Path, files: list[Path], kind: Kind, depth: int) -> list[Label]:
    by_speaker = kind in (Kind.SPEAKERS, Kind.SET_OF_SPEAKERS)
    read: dict[str, Clip] = {}
    if kind in (Kind.SET, Kind.SPLITS) or depth == 1:
        with suppress(CorpusError):  # it cannot tell, and here the page asks
            read = {clip.name: clip for clip in read_layout(base, None, None)}
    nested = {file.relative_to(base).parts[0] for file in files if base in file.parents[2:]}
    labels = []
    for file in files:
        names = file.relative_to(base).parts[:-1] if base in file.parents else ()
        if by_speaker and names and names[0] in nested:
            names = (names[1], names[0]) if len(names) > 1 else ()
        clip = clip_in_folders(base, base.joinpath(*(names or [UNKNOWN]), file.name))
        clip = read.get(str(file), clip) if names else clip
        labels.append(Label(relative(root, file), clip.word if names else "", clip.speaker))
    return labels


def _by_likelihood(readings: list[Reading], contents: Contents, chosen: bool, depth: int) -> list[Reading]:
    words = {word.name.casefold() for word in contents.kept_words().values()}
    speakers = {take.speaker.casefold() for take in contents.kept_takes().values()}

    def likelihood(reading: Reading) -> tuple[object, ...]:
        kind, names = reading.kind, [label.name.casefold() for label in reading.files]
        known = words if kind is Kind.WORDS else words - speakers
        n_known = sum(map(known.__contains__, names))
        named = {label.speaker.casefold() for label in reading.files if label.speaker}
        if n_known:  # a speaker's folder seldom holds other sounds, or more speakers
            is_set = kind is Kind.SET and (bool(named) or UNKNOWN in names)
            return n_known, kind is Kind.WORDS, is_set or kind is Kind.SPLITS, kind is Kind.SPEAKERS
        is_set = kind is Kind.SET and (depth > 2 or bool(named) or (chosen and speakers.isdisjoint(names)))
        return 0, is_set or (kind is Kind.SPLITS and speakers.isdisjoint(names)), kind is Kind.WORDS

    ordered = sorted(readings, key=likelihood, reverse=True)
    return [one for i, one in enumerate(ordered) if all(one.files != other.files for other in ordered[:i])]
