"""The studio's folder: an ordinary corpus, with a folder per word and speaker. Nothing in it is ever destroyed."""

import os
import re
import secrets
import threading
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote_from_bytes, unquote_to_bytes

from wordshape.arrays import Floats
from wordshape.audio import wav_bytes
from wordshape.corpus import UNKNOWN, Clip, Corpus, clean_label
from wordshape.corpus.folders import clip_in_folders, folder_name, is_recording, is_visible, label_of, list_files
from wordshape.errors import InputError
from wordshape.files import replacing
from wordshape.names import MAX_WORDS

_LONGEST_NAME = 240  # bytes; most file systems allow 255


class Library:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.private = self.folder / ".studio"
        self._changing = threading.RLock()
        (self.folder / UNKNOWN).mkdir(parents=True, exist_ok=True)

    def words(self) -> dict[str, Path]:
        """Each word's folder, in order, with `_unknown` last."""
        folders = sorted(child for child in self.folder.iterdir() if child.is_dir() and is_visible(child.name))
        found = {clean_label(label_of(child.name)): child for child in folders}
        return {word: found[word] for word in sorted(found, key=str.casefold) if word != UNKNOWN} | {
            UNKNOWN: self.folder / UNKNOWN
        }

    def corpus(self) -> Corpus:
        return Corpus(self._clips(self.folder))

    def takes_of(self, word: str) -> list[Clip]:
        folder = self.words().get(word)
        return self._clips(folder) if folder and folder.is_dir() else []

    def _clips(self, below: Path) -> list[Clip]:
        with self._changing:
            files = [file for file in list_files(below) if file.parent != self.folder and is_recording(file.name)]
        return [clip_in_folders(self.folder, file) for file in files]

    def id_of(self, clip: Clip) -> str:
        return quote_from_bytes(os.fsencode(Path(clip.name).relative_to(self.folder).as_posix()))

    def take(self, take_id: str) -> Clip:
        relative = Path(os.fsdecode(unquote_to_bytes(take_id)))
        plain = not relative.anchor and len(relative.parts) > 1 and all(map(is_visible, relative.parts))
        if not (plain and is_recording(relative.name) and os.path.isfile(self.folder / relative)):  # noqa: PTH113 (never raises)
            raise InputError("That take is no longer there.")
        return clip_in_folders(self.folder, self.folder / relative)

    def add_word(self, text: str) -> str:
        with self._changing:
            word = self._free_word(text)
            if len(self.words()) > MAX_WORDS:
                raise InputError(f"The limit is {MAX_WORDS:,} words.")
            (self.folder / folder_name(word)).mkdir()
        return word

    def rename_word(self, word: str, text: str) -> str:
        with self._changing:
            new = self._free_word(text, but=word)
            self._own_folder(word).rename(self.folder / folder_name(new))
        return new

    def add_take(self, word: str, speaker: str, samples: Floats) -> Clip:
        with self._changing:
            folder = self.folder_of(word)
            folder = folder / folder_name(_checked(speaker, "name")) if clean_label(speaker) else folder
            folder.mkdir(parents=True, exist_ok=True)
            path = folder / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{secrets.token_hex(2)}.wav"
            with replacing(path) as draft:
                draft.write_bytes(wav_bytes(samples / max(1, abs(samples).max(initial=0))))
        return clip_in_folders(self.folder, path)

    def remove_word(self, word: str) -> str:
        """Move it to the trash, and give the token that brings it back."""
        return self._discard(self._own_folder(word))

    def remove_take(self, take_id: str) -> str:
        return self._discard(Path(self.take(take_id).name))

    def restore(self, token: str) -> None:
        bin_ = self.private / "trash" / token
        with self._changing:
            if not re.fullmatch(r"[0-9a-f]{16}", token) or not bin_.is_dir():
                raise InputError("There is nothing to undo.")
            self._move_back(bin_, self.folder)

    def folder_of(self, word: str) -> Path:
        if (folder := self.words().get(clean_label(word))) is None:
            raise InputError(f'There is no word "{word}".')
        return folder

    def _own_folder(self, word: str) -> Path:
        if clean_label(word) == UNKNOWN:
            raise InputError("The other sounds cannot be renamed or removed.")
        return self.folder_of(word)

    def _free_word(self, text: str, but: str | None = None) -> str:
        word = _checked(text, "word")
        # Some file systems ignore case, and the folder should open on all of them.
        if taken := [other for other in self.words() if other != but and other.casefold() == word.casefold()]:
            raise InputError(f'There is already a word "{taken[0]}".')
        return word

    def _discard(self, path: Path) -> str:
        token = secrets.token_hex(8)
        target = self.private / "trash" / token / path.relative_to(self.folder)
        with self._changing:
            target.parent.mkdir(parents=True)
            path.rename(target)
        return token

    def _move_back(self, source: Path, target: Path) -> None:
        """Merge into whatever has been made since, and replace nothing."""
        for child in list(source.iterdir()):
            place = target / child.name
            if child.is_dir() and not child.is_symlink() and place.is_dir():
                self._move_back(child, place)
            else:
                child.rename(
                    place.with_name(f"{secrets.token_hex(2)}-{place.name}") if os.path.lexists(place) else place
                )
        source.rmdir()


def _checked(text: str, kind: str) -> str:
    label = clean_label(text)
    if not label:
        raise InputError(f"Type a {kind} first.")
    if len(folder_name(label).encode()) > _LONGEST_NAME:
        raise InputError(f"That {kind} is too long.")
    return label
