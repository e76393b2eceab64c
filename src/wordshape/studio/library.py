"""The studio's folder: an ordinary corpus, and beside it an index that gives its words and takes their ids."""

import hashlib
import json
import secrets
import threading
from collections.abc import Collection, Container, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from wordshape.arrays import Floats
from wordshape.audio import wav_bytes
from wordshape.corpus import UNKNOWN, Clip
from wordshape.errors import InputError
from wordshape.studio.contents import Contents, Edit, Take, Word, check_edit, checked, known_speaker
from wordshape.studio.disk import PRIVATE, TRASH, Change, fresh_name, relative, stamp_of
from wordshape.studio.layouts import Folders, Layout, Manifest, read_folder, trashed_clips

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Added:
    word: str | None  # None if it would have been new, and nothing was added
    takes: list[str]
    undo: Edit
    elsewhere: list[str] = field(default_factory=list)  # the other words that have one of the sounds


class Library:
    """`contents` is replaced by each change, and never altered, so it can be read at any time."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder = folder.resolve()
        self.private = self.folder / PRIVATE
        self.revision = secrets.token_hex(8)
        self._index, self._changing = self.private / "index.json", threading.RLock()
        self.read()

    def read(self) -> Contents:
        """Look at the folder again. It has the last word on what is kept, and the index on what is in the trash."""
        with self._changing:
            known, manifest = self._read_index()
            clips, layout = read_folder(self.folder, manifest)
            self.contents = self._matched(known, [clip for clip in clips if clip.word], layout)
            self.layout, self.strays = layout, [_complaint(clip) for clip in clips if not clip.word]
            self._stamps = self._lists()
            return self.contents

    def clip(self, take: str) -> Clip:
        contents = self.contents
        return contents.clip(self.folder, contents.take(take))

    def clips(self, word: str | None = None) -> dict[str, Clip]:
        """The takes that are kept, of one word or of all, in the order of their files."""
        contents = self.contents
        takes = [(key, take) for key, take in contents.kept_takes().items() if word in (None, take.word)]
        takes.sort(key=lambda item: (item[1].file.split("/"), item[1].start_s or 0))
        return {key: contents.clip(self.folder, take) for key, take in takes}

    def edit(self, edit: Edit) -> Edit:
        """Make the edit, and give the one that undoes it."""
        check_edit(edit)
        with self._changing:
            return self._save(self.read().edited(edit), {})

    def add_word(self, text: str) -> Added:
        with self._changing:
            after, key = self.read().copy(), secrets.token_hex(8)
            after.words[key] = Word(after.free_name(text))
            return Added(key, [], self._save(after, {}))

    def add_takes(
        self, word: str, speaker: str, sounds: Sequence[Floats], *, name: str = "", instead: Collection[str] = ()
    ) -> Added:
        """Add the sounds that the word does not have yet.

        With no id, the word is the one called `name`, and is made if need be. With a name, a sound that any word has
        is not added: that word may have been renamed. The takes `instead` are destroyed, as parts of these sounds.
        """
        with self._changing:
            after = (self.contents if self._stamps == self._lists() else self.read()).copy()
            key = word or after.named(checked(name, "word"))
            kept = [take for one, take in after.kept_takes().items() if one not in instead]
            files = dict.fromkeys(wav_bytes(sound / abs(sound).max(initial=1)) for sound in sounds)
            owners = {data: _words_with(data, self.folder, kept) for data in files}
            new = {secrets.token_hex(8): data for data, has in owners.items() if not (has if name else key in has)}
            elsewhere = sorted({one for has in owners.values() for one in has if one != key})
            if not new:
                return Added(key, [], Edit(), elsewhere)
            if key is None:
                after.words[key := secrets.token_hex(8)] = Word(after.free_name(name))
            after.word(key)
            speaker = known_speaker(speaker, {take.speaker for take in kept})
            speaker = known_speaker(speaker, {take.speaker for take in kept if take.word == key})
            after.takes |= {one: Take(key, speaker, fresh_name()) for one in new}
            replaced = [self.folder / after.takes.pop(one).file for one in instead]
            undo = self._save(after, new)
            for path in replaced:
                path.unlink(missing_ok=True)
            return Added(key, list(new), undo, elsewhere)

    def _save(self, after: Contents, new: dict[str, bytes]) -> Edit:
        before = self.contents
        if after == before:
            return Edit()
        with ExitStack() as undoing:
            change = Change(self.folder, after, undoing)
            layout = self.layout.write(change, before, new)
            index = {
                "format": FORMAT_VERSION,
                "manifest": relative(self.folder, layout.path) if isinstance(layout, Manifest) else "",
                "pause_s": after.pause_s,
                "words": {key: vars(word) for key, word in after.words.items()},
                "takes": {key: vars(take) for key, take in after.takes.items()},
            }
            change.write_last(self._index, json.dumps(index).encode())
            change.commit()
        self.contents, self.layout, self.revision = after, layout, secrets.token_hex(8)
        self._stamps = self._lists()
        return before.way_back(after)

    def _lists(self) -> list[object]:
        """What tells whether another program has written to a list that is about to be rewritten."""
        return [stamp_of(self._index), isinstance(self.layout, Manifest) and stamp_of(self.layout.path)]

    def _read_index(self) -> tuple[Contents, str]:
        if not self._index.exists():
            return Contents(), ""
        try:
            index = json.loads(self._index.read_bytes())
            if index["format"] > FORMAT_VERSION:
                raise InputError(f'"{self.folder}" was saved by a newer wordshape. Upgrade to open it.')
            words = {key: Word(**values) for key, values in index["words"].items()}
            takes = {key: Take(**values) for key, values in index["takes"].items()}
            known = Contents(Contents().words | words, takes, float(index["pause_s"]))
            if all(map(str.isalnum, words.keys() - {UNKNOWN})) and all(take.word in words for take in takes.values()):
                return known, index["manifest"]
        except json.JSONDecodeError, UnicodeError, LookupError, TypeError, AttributeError:
            pass
        raise InputError(f'"{self._index}" is damaged. Delete it: no recording depends on it.')

    def _matched(self, known: Contents, clips: list[Clip], layout: Layout) -> Contents:
        """What the folder holds, under the ids that it had. A new id comes from the name, to last without an index."""
        found = Contents(dict(known.words), pause_s=known.pause_s)
        names = {clip.word for clip in clips} | {UNKNOWN}
        if isinstance(layout, Folders):
            names |= layout.words().keys() - {""}
            lost = {key: word for key, word in known.kept_words().items() if word.name not in names}
            found.words |= {key: replace(word, removed=True) for key, word in lost.items()}
        word_ids = {word.name: key for key, word in found.kept_words().items()}
        for name in sorted(names - word_ids.keys(), key=lambda name: (name.casefold(), name)):
            word_ids[name] = key = _new_id(name, found.words)
            found.words[key] = Word(name)

        waiting: dict[object, list[str]] = {}
        takes: dict[str, Take | None] = {}
        for key, take in known.takes.items():
            emptied = take.file.startswith(TRASH) and not stamp_of(self.folder / take.file)
            takes[key] = None if known.is_kept(take) or emptied else take
            if known.is_kept(take):
                waiting.setdefault(take.stretch, []).append(key)
        for clip in clips:
            take = self._take_of(clip, word_ids[clip.word], layout)
            ids = waiting.get(take.stretch)
            takes[ids.pop(0) if ids else _new_id(str(take.stretch), takes)] = take

        listed = {take.file for take in takes.values() if take}
        for clip in trashed_clips(self.folder):
            if clip.word and (file := relative(self.folder, Path(clip.name))) not in listed:
                if clip.word not in word_ids:
                    word_ids[clip.word] = key = _new_id(clip.word, found.words)
                    found.words[key] = Word(clip.word, removed=True)
                key = word_ids[clip.word]
                takes[_new_id(file, takes)] = Take(key, clip.speaker or "", file, deleted=not found.words[key].removed)
        found.takes = {key: take for key, take in takes.items() if take}
        return found

    def _take_of(self, clip: Clip, word: str, layout: Layout) -> Take:
        file = relative(self.folder, clip.audio if isinstance(clip.audio, Path) else Path(clip.name))
        cells = layout.cells(clip.origin) if isinstance(layout, Manifest) else {}
        stretch = clip.start_s, clip.end_s, clip.channel, clip.overshoot_s
        return Take(word, clip.speaker or "", file, *stretch, clip.problem, cells)


def _new_id(text: str, taken: Container[str]) -> str:
    while (text := hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]) in taken:
        pass
    return text


def _complaint(clip: Clip) -> str:
    return clip.locate(clip.problem) if clip.problem else f"{clip.title} has no word."


def _words_with(data: bytes, folder: Path, takes: list[Take]) -> set[str]:
    digest, stamps = hashlib.sha256(data).digest(), ((take, stamp_of(folder / take.file)) for take in takes)
    alike = ((take, stamp) for take, stamp in stamps if stamp and stamp[1] == len(data))
    return {take.word for take, stamp in alike if _digest(folder / take.file, stamp) == digest}


@lru_cache(maxsize=50_000)
def _digest(path: Path, stamp: object) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()
