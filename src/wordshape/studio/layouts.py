"""Reading the studio's folder as training does, and writing changes back in the form in which it keeps its labels."""

import csv
import io
import os
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from wordshape.corpus import UNKNOWN, Clip, clean_label
from wordshape.corpus.columns import find_columns
from wordshape.corpus.folders import clip_in_folders, folder_name, is_recording, is_visible, label_of, list_files
from wordshape.corpus.layouts import read_layout
from wordshape.corpus.rows import is_common_voice, read_table
from wordshape.errors import CorpusError, InputError
from wordshape.studio.contents import Contents, Take
from wordshape.studio.disk import OUR_NAME, PRIVATE, TRASH, Change, fresh_bin, fresh_name, out_of_trash, relative
from wordshape.tables import unguarded

_ADDED = "added"  # the folder for new takes, beside a manifest


@dataclass
class Folders:
    """A folder for each word, with one for each speaker in it. To relabel a take is to move it."""

    folder: Path

    def words(self) -> dict[str, str]:
        """The name of each word's folder."""
        names = sorted(child.name for child in self.folder.iterdir() if child.is_dir() and is_visible(child.name))
        return {clean_label(label_of(name)): name for name in names}

    def write(self, change: Change, before: Contents, new: dict[str, bytes]) -> Folders | Manifest:
        after, homes = change.contents, self.words()
        change.make_folder(self.folder / UNKNOWN)  # beside which a lone word's speakers are not taken for words
        words = {key: word for key, word in after.words.items() if before.words.get(key) != word}
        for key, word in sorted(words.items(), key=lambda item: not item[1].removed):
            old, in_bin = before.words.get(key), f"{TRASH}{key}/"
            source = old and (in_bin + folder_name(old.name) if old.removed else homes.get(old.name))
            target = in_bin * word.removed + folder_name(word.name)
            if not source or change.is_free(source):
                change.make_folder(self.folder / target)
            elif source != target:
                change.move(source, target)
        for key, take in list(after.takes.items()):
            if key in new:
                after.takes[key] = take = replace(take, file=f"{self._home(change, take)}/{take.file}")
                change.create(take.file, new[key])
            elif take.word in words or take != before.takes.get(key):
                self._place(change, take)
        if _taught(before) != _taught(after) and not self._reads_back(after):  # "train" and "test" look like splits
            return Manifest.new(self.folder).write(change, after.copy(), {})
        return self

    def _place(self, change: Change, take: Take) -> None:
        if not change.contents.is_kept(take):
            if not take.file.startswith(TRASH):
                change.move(take.file, fresh_bin() + take.file)
        elif take.file.startswith(TRASH) or not self._says(change.contents, take, take.file):
            home, was = self._home(change, take), PurePosixPath(out_of_trash(take.file))
            places = [f"{home}/{'/'.join(was.parts[2:]) or was.name}", f"{home}/{fresh_name(was.suffix)}"]
            change.move(
                take.file, next(p for p in places if change.is_free(p) and self._says(change.contents, take, p))
            )

    def _says(self, contents: Contents, take: Take, file: str) -> bool:
        clip = clip_in_folders(self.folder, self.folder / file)
        return (clip.word, clip.speaker or "") == (contents.words[take.word].name, take.speaker)

    def _home(self, change: Change, take: Take) -> str:
        name = change.contents.words[take.word].name
        home = self.words().get(name) or folder_name(name)
        if not take.speaker:
            return home
        wanted = folder_name(take.speaker)
        names = [child.name for child in (self.folder / home).iterdir()]
        if wanted not in names and (twins := [name for name in names if name.casefold() == wanted.casefold()]):
            change.move(f"{home}/{twins[0]}", f"{home}/{wanted}")  # or, where case is ignored, its name would stay
        return f"{home}/{wanted}"

    def _reads_back(self, contents: Contents) -> bool:
        try:
            return {clip.word for clip in read_layout(self.folder, None, None)} - {""} == _taught(contents)
        except CorpusError:
            return False


@dataclass
class Manifest:
    """A table that lists the takes. Their files stay where they are, and its other columns as they are."""

    folder: Path
    path: Path
    header: list[str] = field(default_factory=lambda: ["path", "word", "speaker"])
    delimiter: str = ","
    rows: dict[str, list[str]] = field(default_factory=dict)  # by origin
    wordless: list[list[str]] = field(default_factory=list)

    @classmethod
    def new(cls, folder: Path) -> Manifest:
        taken = os.path.lexists(folder / "manifest.csv")
        return cls(folder, folder / (f"manifest-{fresh_name('.csv')}" if taken else "manifest.csv"))

    def cells(self, origin: str) -> dict[str, str]:
        return dict(zip(self._keys(), self.rows.get(origin, ()), strict=False))

    def _keys(self) -> list[str]:
        return [f"{self.header[:i].count(name)} {name}" for i, name in enumerate(self.header)]

    def write(self, change: Change, before: Contents, new: dict[str, bytes]) -> Manifest:
        after = change.contents
        for key, data in new.items():
            after.takes[key] = take = replace(after.takes[key], file=f"{_ADDED}/{after.takes[key].file}")
            change.create(take.file, data)
        for key in after.kept_takes():
            if (take := after.takes[key]).file.startswith(TRASH):
                if not change.is_free(target := out_of_trash(take.file)):
                    raise InputError(f'Another file is now at "{target}". Move it away first.')
                change.move(take.file, target)
        dropped = {take.file for take in before.kept_takes().values()} & {take.file for take in after.takes.values()}
        for file in dropped - {take.file for take in after.kept_takes().values()}:
            if not (Path(file).anchor or ".." in Path(file).parts) and os.path.isfile(self.folder / file):  # noqa: PTH113 (never raises)
                change.move(file, fresh_bin() + file)
        if self.path.exists() and change.is_free(original := f"{PRIVATE}/original-{self.path.name}"):
            change.create(original, self.path.read_bytes())
        change.write_last(self.path, self._text(after).encode("utf-8-sig", "replace"))
        return self

    def _text(self, contents: Contents) -> str:
        if "speaker" not in find_columns("", self.header, True):
            self.header = [*self.header, "speaker"]
        keys, columns = self._keys(), find_columns("", self.header, True)
        path, word, speaker = (keys[columns[role].index] for role in ("path", "word", "speaker"))
        writer = csv.writer(text := io.StringIO(), delimiter=self.delimiter)
        writer.writerow(self.header)
        for take in contents.kept_takes().values():
            cells = dict(take.cells)
            if path not in cells:
                written = Path(os.path.relpath(self.folder / take.file, self.path.parent)).as_posix()
                cells[path] = "./" * (_is_formula(written) or written[0].isspace()) + written
            if clean_label(unguarded(cells.get(word, ""))) != (name := contents.words[take.word].name):
                cells[word] = "'" * _is_formula(name) + name
            if clean_label(cells.get(speaker, "")) != take.speaker:
                # A spreadsheet runs no cell that starts with this mark, and labels are read without it.
                cells[speaker] = "\u2060" * _is_formula(take.speaker) + take.speaker
            writer.writerow([cells.get(key, "") for key in keys])
        writer.writerows(self.wordless)
        return text.getvalue()


@dataclass
class Locked:
    """Labels in a form that the studio reads and does not write."""

    reason: str

    def write(self, change: Change, before: Contents, new: dict[str, bytes]) -> Locked:
        raise InputError(self.reason)


Layout = Folders | Manifest | Locked


def read_folder(folder: Path, manifest: str) -> tuple[list[Clip], Layout]:
    """The clips, as `read_corpus` finds them. `manifest` names the one that was last written, which may be empty."""
    try:
        clips = read_layout(folder, None, None)
    except CorpusError:
        if not (clips := _our_own(folder)):
            raise
        return clips, Manifest.new(folder)
    sources = Counter(clip.origin.rpartition(", ")[0] for clip in clips if clip.origin)
    if not clips and manifest and (folder / manifest).is_file():
        sources[str(folder / manifest)] = 0
    if sources:
        layout = _listed_in([Path(source) for source in sources], folder, clips)
        return [_adopted(folder, clip) for clip in clips] if isinstance(layout, Manifest) else clips, layout
    plain = (clip_in_folders(folder, Path(clip.name)) for clip in clips)
    if all((one.word, one.speaker) == (clip.word, clip.speaker) for one, clip in zip(plain, clips, strict=True)):
        return clips, Folders(folder)
    return _our_own(folder) or clips, Manifest.new(folder)


def _our_own(folder: Path) -> list[Clip]:
    """If the studio saved every file, their folders are words, whatever else they look like."""
    files = list_files(folder)
    return [clip_in_folders(folder, file) for file in files] * all(OUR_NAME.fullmatch(file.name) for file in files)


def _adopted(folder: Path, clip: Clip) -> Clip:
    """The first studio saved takes in folders even beside a manifest. The next change lists them."""
    file = Path(clip.name)
    ours = not clip.origin and OUR_NAME.fullmatch(file.name) and file.parent != folder / _ADDED
    return clip_in_folders(folder, file) if ours else clip


def _listed_in(sources: list[Path], folder: Path, clips: list[Clip]) -> Manifest | Locked:
    path = sources[0]
    if len(sources) == 1 and path.suffix.lower() in (".csv", ".tsv"):
        table = read_table(path)
        if ragged := [origin for origin, row in table.rows if "".join(row[len(table.header) :]).strip()]:
            return Locked(f"{ragged[0]} has more cells than columns. Mend it before making changes here.")
        if not is_common_voice(table.header):
            rows = dict(table.rows)
            wordless = [rows[clip.origin] for clip in clips if clip.origin and not clip.word]
            return Manifest(folder, path, table.header, table.delimiter, rows, wordless)
    return Locked(
        f'The labels are in "{relative(folder, path)}"{" and other files" * (len(sources) > 1)}, which the studio '
        "does not rewrite. You can train and try here, and change the takes in those files."
    )


def trashed_clips(folder: Path) -> list[Clip]:
    """Every recording in the trash, with the labels that its folders give it."""
    bins = [child for child in (folder / TRASH).glob("*") if child.is_dir()]
    return [clip_in_folders(bin_, file) for bin_ in bins for file in list_files(bin_) if is_recording(file.name)]


def _taught(contents: Contents) -> set[str]:
    return {contents.words[take.word].name for take in contents.kept_takes().values()}


def _is_formula(text: str) -> bool:
    return unguarded(f"'{text}") == text
