"""What a studio holds, and edits to it. Words and takes keep their ids wherever they go, so an edit cannot miss."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

from wordshape.corpus import UNKNOWN, Clip, clean_label
from wordshape.corpus.folders import folder_name
from wordshape.errors import InputError
from wordshape.names import MAX_PAUSE_S, MAX_WORDS, MIN_PAUSE_S, OVERSHOOT_S

_LONGEST_NAME = 240  # bytes; most file systems allow 255


@dataclass(frozen=True)
class Word:
    name: str
    removed: bool = False
    language: str = ""  # with one, it is taught by its spelling, beside any takes
    spelling: str = ""  # if that is not its name


@dataclass(frozen=True)
class Take:
    word: str  # its id
    speaker: str
    file: str  # from the studio's folder, with forward slashes
    start_s: float | None = None
    end_s: float | None = None
    channel: int | None = None
    overshoot_s: float = OVERSHOOT_S
    problem: str = ""
    cells: dict[str, str] = field(default_factory=dict)  # its row of a manifest
    deleted: bool = False

    @property
    def stretch(self) -> tuple[str, float | None, float | None, int | None]:
        return self.file, self.start_s, self.end_s, self.channel


@dataclass
class Edit:
    """New values for some fields of words and takes, by id. Making one twice is the same as making it once."""

    words: dict[str, dict[str, Any]] = field(default_factory=dict)
    takes: dict[str, dict[str, Any]] = field(default_factory=dict)
    pause_s: float | None = None
    # For a word that an undo removes, the takes that came with it. If it has others by then, just these go.
    holding: dict[str, list[str]] = field(default_factory=dict)


@dataclass
class Contents:
    """With the trash, and in the order in which they were first seen. The other sounds have the id `_unknown`."""

    words: dict[str, Word] = field(default_factory=lambda: {UNKNOWN: Word(UNKNOWN)})
    takes: dict[str, Take] = field(default_factory=dict)
    pause_s: float = 0  # for the model; at 0, training fits one

    def copy(self) -> Contents:
        return Contents(dict(self.words), dict(self.takes), self.pause_s)

    def is_kept(self, take: Take) -> bool:
        return not (take.deleted or self.words[take.word].removed)

    def kept_words(self) -> dict[str, Word]:
        return {key: word for key, word in self.words.items() if not word.removed}

    def kept_takes(self) -> dict[str, Take]:
        return {key: take for key, take in self.takes.items() if self.is_kept(take)}

    def typed_words(self) -> list[Word]:
        return [word for word in self.kept_words().values() if word.language]

    def word(self, key: str) -> Word:
        if key not in self.words or self.words[key].removed:
            raise InputError("That word has been removed.")
        return self.words[key]

    def take(self, key: str) -> Take:
        if key not in self.takes:
            raise InputError("That take is no longer there.")
        return self.takes[key]

    def named(self, name: str, but: str = "") -> str | None:
        """The word of this name in any case, since some file systems ignore case."""
        alike = [key for key, word in self.kept_words().items() if word.name.casefold() == name.casefold()]
        return min((key for key in alike if key != but), key=lambda key: self.words[key].name != name, default=None)

    def clip(self, folder: Path, take: Take) -> Clip:
        word, times = self.words[take.word].name, (take.start_s, take.end_s)
        more: dict[str, Any] = {"problem": take.problem, "channel": take.channel, "overshoot_s": take.overshoot_s}
        return Clip(folder / take.file, word, take.speaker, *times, **more)

    def free_name(self, text: str, but: str = "") -> str:
        name = checked(text, "word")
        if other := self.named(name, but):
            raise InputError(f'There is already a word "{self.words[other].name}".')
        if len(self.kept_words().keys() - {but}) > MAX_WORDS:
            raise InputError(f"The limit is {MAX_WORDS:,} words.")
        return name

    def edited(self, edit: Edit) -> Contents:
        after, edit = self.copy(), self._sparing(edit)
        after.pause_s = self.pause_s if edit.pause_s is None else edit.pause_s
        for key, values in edit.words.items():
            after._edit_word(key, values)
        for key, values in edit.takes.items():
            after.takes[key] = take = replace(self.take(key), **values)
            if not take.deleted or take.word not in after.words:
                after.word(take.word)
        settled = (take for key, take in after.kept_takes().items() if key not in edit.takes)
        speakers: dict[str, Counter[str]] = {key: Counter() for key in after.words}
        for take in settled:
            speakers[take.word][take.speaker] += 1
        for key in edit.takes:
            if not (take := after.takes[key]).deleted:
                after.takes[key] = take = replace(take, speaker=known_speaker(take.speaker, speakers[take.word]))
                speakers[take.word][take.speaker] += 1
        return after

    def _sparing(self, edit: Edit) -> Edit:
        words, takes = dict(edit.words), dict(edit.takes)
        for word, own in edit.holding.items():
            has = {key for key, take in self.kept_takes().items() if take.word == word} - edit.takes.keys()
            if has.difference(own):
                words.pop(word, None)
                takes |= {key: {"deleted": True} for key in has.intersection(own)}
        return Edit(words, takes, edit.pause_s)

    def _edit_word(self, key: str, values: dict[str, Any]) -> None:
        if key == UNKNOWN:
            raise InputError("The other sounds cannot be renamed or removed.")
        old = self.words.get(key) or self.word(key)
        new = replace(old, **values)
        if old.removed and not new.removed:  # its name may have been taken meanwhile
            names = (f"{new.name} ({n})" if n > 1 else new.name for n in count(1))
            new = replace(new, name=next(name for name in names if not self.named(name)))
        if new.name != old.name or old.removed > new.removed:
            new = replace(new, name=checked(new.name, "word") if new.removed else self.free_name(new.name, key))
        self.words[key] = new

    def way_back(self, after: Contents) -> Edit:
        """The edit that undoes the way from here to `after`. What was added goes to the trash."""

        def changes(old: dict[str, Any], new: dict[str, Any], fields: Iterable[str], gone: str) -> dict[str, Any]:
            found = {
                key: {name: getattr(old[key], name) for name in fields if getattr(old[key], name) != getattr(one, name)}
                if key in old
                else {gone: True}
                for key, one in new.items()
                if old.get(key) is not one
            }
            return {key: values for key, values in found.items() if values}

        words = changes(self.words, after.words, WORD_FIELDS, "removed")
        arrived = [key for key, values in words.items() if values.get("removed")]
        return Edit(
            words,
            changes(self.takes, after.takes, TAKE_FIELDS, "deleted"),
            None if after.pause_s == self.pause_s else self.pause_s,
            {word: [key for key, take in after.kept_takes().items() if take.word == word] for word in arrived},
        )


# What an edit may set.
WORD_FIELDS = {"name": str, "removed": bool, "language": str, "spelling": str}
TAKE_FIELDS = {"word": str, "speaker": str, "deleted": bool}


def check_edit(edit: Edit) -> None:
    if edit.pause_s and not MIN_PAUSE_S <= edit.pause_s <= MAX_PAUSE_S:
        raise InputError(f"The pause must be from {MIN_PAUSE_S} to {MAX_PAUSE_S} s.")
    for records, fields in ((edit.words, WORD_FIELDS), (edit.takes, TAKE_FIELDS)):
        for values in records.values():
            if wrong := [name for name, value in values.items() if type(value) is not fields.get(name)]:
                raise InputError(f'"{wrong[0]}" cannot be set to that.')


def known_speaker(text: str, others: Iterable[str]) -> str:
    """As it is already spelt, if it differs only in case: some file systems have one folder for both."""
    name = clean_label(text) and checked(text, "name")
    return min((one for one in others if one.casefold() == name.casefold()), key=lambda one: one != name, default=name)


def checked(text: str, kind: str) -> str:
    label = clean_label(text)
    if not label:
        raise InputError(f"Type a {kind} first.")
    if len(folder_name(label).encode()) > _LONGEST_NAME:
        raise InputError(f"That {kind} is too long.")
    return label
