"""Corpora whose folder and file names hold the words and speakers."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from wordshape.corpus.model import Clip
from wordshape.errors import CorpusError

AUDIO_SUFFIX = (
    r"\.(?:3gp|aac|ac3|aif[fc]?|amr|ape|au|avi|caf|flac|m4[ab]|mk[av]|mov|mp[234]|og[ag]|opus|sph|w64|wave?|web[am]"
    r"|wma|wv)"
)
_AUDIO = re.compile(AUDIO_SUFFIX, re.IGNORECASE)
_NOT_AUDIO = re.compile(
    r".*\.(asd|aup3?|bak|cff|[ct]sv|db|docx?|eaf|gz|html|ini|ipynb|jpe?g|jsonl?|lab|lnk|log|md|np[yz]|ods|parquet|pdf"
    r"|pfsx|phn|pkf?|png|pyc?|rtf|scp|sh|srt|textgrid|toml|txt|vtt|wordshape|wrd|xlsx?|xml|ya?ml|zip)"
    r"|licen[cs]e|readme|icon\r",
    re.IGNORECASE,
)
_IGNORED = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "_background_noise_"}
_SPEECH_COMMANDS = re.compile(r"(.+)_nohash_\d+")
_SPOKEN_DIGITS = re.compile(r"\d_[a-z]+_\d+")
_UNSAFE = re.compile(
    r'[\x00-\x1f\x7f/\\:*?"<>|%]|^[.@$]|[. ]$|^_(?=_macosx$|background_noise_$)'
    r"|^(?=(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]) *(\.|$)).",
    re.IGNORECASE,
)


def folder_name(label: str) -> str:
    """A name for the label that is one ordinary folder on any system, with %XX for what such a name cannot hold."""
    return _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", label)


def label_of(name: str) -> str:
    """The inverse of `folder_name`. Any other name stands for itself."""
    return unquote(name) if folder_name(unquote(name)) == name else name


def is_visible(name: str) -> bool:
    return not name.startswith(".") and name not in _IGNORED


def is_recording(name: str) -> bool:
    """Whether a file should be tried. One of an unheard-of type is, so that it gets an error and is not passed over."""
    return is_visible(name) and not _NOT_AUDIO.fullmatch(name)


def has_audio_suffix(path: Path) -> bool:
    return bool(_AUDIO.fullmatch(path.suffix))


def list_files(folder: Path) -> list[Path]:
    """Every file below a folder, in order, without the ones that systems leave behind."""

    def refuse(error: OSError) -> None:
        raise CorpusError(f'"{error.filename}" cannot be read: {error.strerror}.') from error

    files = []
    for place, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        here = Path(place)
        above = {here.resolve(), *here.resolve().parents}  # a link to one of these would never end
        folders[:] = [name for name in folders if is_visible(name) and (here / name).resolve() not in above]
        files += [here / name for name in names if is_visible(name) and not (here / name).is_fifo()]
    return sorted(files)


def read_folder(folder: Path, files: list[Path], pattern: str | None) -> list[Clip]:
    """A folder per word, with or without a folder per speaker, unless a pattern says otherwise."""
    recordings = [f for f in files if has_audio_suffix(f) or (f.parent != folder and is_recording(f.name))]
    audio = list(filter(has_audio_suffix, recordings))
    places = {file.parent for file in audio}
    if pattern is None and places in ({folder}, {folder / "recordings"}):
        if all(_SPOKEN_DIGITS.fullmatch(file.stem) for file in audio):
            return _read_by_pattern(folder, audio, "{word}_{speaker}_{take}")
        if places == {folder}:
            raise CorpusError(
                f'"{folder}" has no folder for each word. If the names hold the words, describe them, as in '
                '--pattern "{word}_{speaker}_{take}".'
            )
    if pattern is not None:
        return _read_by_pattern(folder, recordings, pattern)
    tops = [child for child in folder.iterdir() if child.is_dir() and is_visible(child.name)]
    if len(tops) == 1 and len(places) > 1 and tops[0] not in places:
        raise CorpusError(
            f'"{folder}" holds only "{tops[0].name}". If the folders in that are words, give "{tops[0]}". If it is '
            'one word with a folder per speaker, add --pattern "{word}/{speaker}/*".'
        )
    return [clip_in_folders(folder, file) for file in recordings]


def clip_in_folders(folder: Path, file: Path) -> Clip:
    names = file.parts[len(folder.parts) : -1]
    if not names:
        return Clip(file, problem=f'"{file}" is not in a word\'s folder.')
    found = _SPEECH_COMMANDS.fullmatch(file.stem)
    return Clip(file, label_of(names[0]), label_of(names[1]) if len(names) > 1 else found and found[1])


def _read_by_pattern(folder: Path, files: list[Path], pattern: str) -> list[Clip]:
    """`{word}` and `{speaker}` are kept, and any other `{field}` or `*` matches anything within one name."""
    if has_audio_suffix(Path(pattern)):
        pattern = pattern.removesuffix(Path(pattern).suffix)
    parts = re.split(r"(\{\w*\}|\*)", pattern)
    if parts.count("{word}") != 1 or parts.count("{speaker}") > 1 or len(parts) > 13:
        raise CorpusError(
            f'The pattern "{pattern}" needs {{word}} once, {{speaker}} at most once, and at most 6 fields.'
        )
    # Where the shortest and the longest reading of a name differ, it is ambiguous.
    shortest, longest = (
        re.compile(
            "(?:.*/)?" + "".join(_field(part, field) if i % 2 else re.escape(part) for i, part in enumerate(parts))
        )
        for field in ("[^/]+?", "[^/]+")
    )
    clips = []
    for file in files:
        name = file.relative_to(folder).with_suffix("").as_posix()
        found, other = shortest.fullmatch(name), longest.fullmatch(name)
        if not found or not other:
            clips.append(Clip(file, problem=f'"{file}" does not match the pattern "{pattern}".'))
        elif found.groupdict() != other.groupdict():
            readings = " or ".join(
                " by ".join(f'"{value}"' for value in one.groupdict().values()) for one in (found, other)
            )
            clips.append(Clip(file, problem=f'"{file}" could be {readings}. Rename it, or use a manifest.'))
        else:
            clips.append(Clip(file, found["word"], found.groupdict().get("speaker")))
    return clips


def _field(part: str, anything: str) -> str:
    return f"(?P<{part[1:-1]}>{anything})" if part in ("{word}", "{speaker}") else anything
