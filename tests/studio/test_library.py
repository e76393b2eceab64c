"""Whatever is done in the studio, training finds in its folder what the page shows."""

import csv
import errno
import io
import os
import shutil
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import labels, write_wav

from wordshape import read_corpus
from wordshape.corpus.layouts import read_layout
from wordshape.errors import InputError
from wordshape.studio.contents import Edit
from wordshape.studio.library import Library

NAMES = ["go", "Go", "stop", "a/b", "=1+1", "train", "test", "نعم", "0"]
SPEAKERS = ["ann", "Ann", "bo", "", "-x"]


def sound(number):
    """One that says which it is."""
    return np.full(1600, number / 1024, np.float32)


def number_of(clip):
    return round(float(clip.load()[800]) * 1024)


def per_word(folder):
    for number, name in enumerate(["go/ann/1.wav", "go/bo/1.wav", "stop/ann/1.wav", "stop/loose.wav"], 1):
        write_wav(folder / name, sound(number))


def flat(folder):
    for number, name in enumerate(["0_ann_0.wav", "0_bo_0.wav", "1_ann_0.wav"], 1):
        write_wav(folder / name, sound(number))


def listed(folder):
    write_wav(folder / "clips/long.wav", np.concatenate([sound(1), sound(2)]))
    write_wav(folder / "clips/short.wav", sound(3))
    rows = ["clips/long.wav;go;ann;0;0,1;-3", "clips/long.wav;stop;bo;0,1;0,2;-4", "clips/short.wav;go;bo;;;-5"]
    (folder / "manifest.csv").write_text("\n".join(["file;label;speaker;start;end;gain", *rows]))


def shown(library):
    return sorted((number_of(clip), clip.word, clip.speaker or "") for clip in library.clips().values())


def trained_on(folder):
    clips = read_corpus(folder) if read_layout(folder, None, None) else []
    return sorted((number_of(clip), clip.word, clip.speaker or "") for clip in clips)


def word_of(library, name):
    return library.contents.named(name)


def take_of(library, number):
    return next(key for key in library.contents.takes if number_of(library.clip(key)) == number)


class Expected:
    """What a user would expect: each sound's word and speaker, and each word's name."""

    def __init__(self, library):
        self.names = {key: word.name for key, word in library.contents.words.items()}
        self.takes = {number: (word_of(library, word), speaker) for number, word, speaker in shown(library)}
        self.gone, self.earlier = set(), []

    def remember(self, undo):
        self.earlier.append((undo, dict(self.names), dict(self.takes), set(self.gone)))

    def labels(self):
        kept = ((number, *place) for number, place in self.takes.items() if not {number, place[0]} & self.gone)
        return sorted((number, self.names[word], speaker.casefold()) for number, word, speaker in kept)


def act(library, expected, number, kind, pick, name, speaker):
    words = [key for key in expected.names if key not in expected.gone]
    word, takes = words[pick % len(words)], [label[0] for label in expected.labels()]
    take = takes[pick % len(takes)] if takes else None
    if kind == "undo" and expected.earlier:
        undo, expected.names, expected.takes, expected.gone = expected.earlier.pop()
        library.edit(undo)
    elif kind == "word":
        added = library.add_word(name)
        expected.remember(added.undo)
        expected.names[added.word] = name
    elif kind == "take":
        expected.remember(library.add_takes(word, speaker, [sound(number)]).undo)
        expected.takes[number] = word, speaker
    elif kind == "rename":
        expected.remember(library.edit(Edit({word: {"name": name}})))
        expected.names[word] = name
    elif kind == "remove":
        expected.remember(library.edit(Edit({word: {"removed": True}})))
        expected.gone.add(word)
    elif kind == "move" and take:
        expected.remember(library.edit(Edit({}, {take_of(library, take): {"word": word, "speaker": speaker}})))
        expected.takes[take] = word, speaker
    elif kind == "delete" and take:
        expected.remember(library.edit(Edit({}, {take_of(library, take): {"deleted": True}})))
        expected.gone.add(take)
    elif kind == "restore" and (back := [one for one in expected.names if one in expected.gone]):
        word = back[pick % len(back)]
        expected.remember(library.edit(Edit({word: {"removed": False}})))
        expected.gone.remove(word)
        if expected.names[word].casefold() in {expected.names[key].casefold() for key in words}:
            expected.names[word] = library.contents.words[word].name


KINDS = ["undo", "word", "take", "rename", "remove", "move", "delete", "restore", "restart"]
ACTIONS = st.tuples(st.sampled_from(KINDS), st.integers(0, 30), st.sampled_from(NAMES), st.sampled_from(SPEAKERS))


@pytest.mark.parametrize("make", [per_word, flat, listed])
@settings(max_examples=20)
@given(st.lists(ACTIONS, min_size=10, max_size=20))
def test_random_edits_and_undos_leave_every_take_under_its_word_and_speaker(make, actions):
    with tempfile.TemporaryDirectory() as place:
        make(folder := Path(place))
        library, start = Library(folder), trained_on(folder)
        expected = Expected(library)
        for number, (kind, *choices) in enumerate(actions, 10):
            library = Library(folder) if kind == "restart" else library
            try:
                act(library, expected, number, kind, *choices)
            except InputError as error:
                assert kind != "undo" and ("already a word" in str(error) or "other sounds cannot" in str(error))
            assert shown(library) == trained_on(folder)
            assert [(n, word, speaker.casefold()) for n, word, speaker in shown(library)] == expected.labels()
        for undo, *_ in reversed(expected.earlier):
            library.edit(undo)
        assert shown(library) == trained_on(folder) == start


def test_a_take_comes_back_to_its_word_by_any_name_and_a_word_beside_its_namesake(tmp_path):
    per_word(tmp_path)
    library = Library(tmp_path)
    go, stop = word_of(library, "go"), word_of(library, "stop")
    undelete = library.edit(Edit({}, {take_of(library, 1): {"deleted": True}}))
    unremove = library.edit(Edit({stop: {"removed": True}}))
    library.edit(Edit({go: {"name": "stop"}}))
    for undo in (undelete, unremove):
        Library(tmp_path).edit(undo)
    assert trained_on(tmp_path) == [(1, "stop", "ann"), (2, "stop", "bo"), (3, "stop (2)", "ann"), (4, "stop (2)", "")]


def test_undoing_a_words_arrival_takes_away_only_the_takes_that_came_with_it(tmp_path):
    per_word(tmp_path)
    library = Library(tmp_path)
    stop, new = word_of(library, "stop"), library.add_takes("", "ann", [sound(5)], name="up")
    unrestore = library.edit(library.edit(Edit({stop: {"removed": True}})))
    for number, word, undo in ((6, stop, unrestore), (7, new.word, new.undo)):
        library.add_takes(word, "cy", [sound(number)])
        library.edit(undo)
    assert trained_on(tmp_path)[2:] == [(6, "stop", "cy"), (7, "up", "cy")]


def test_a_manifest_keeps_its_columns_and_the_rows_that_another_program_adds(tmp_path):
    listed(tmp_path)
    library, manifest = Library(tmp_path), tmp_path / "manifest.csv"
    library.edit(Edit({}, {take_of(library, 1): {"deleted": True}}))
    write_wav(tmp_path / "clips/late.wav", sound(4))
    manifest.write_bytes(manifest.read_bytes() + b"clips/late.wav;go;cy;;;-6\r\n")
    library.add_takes("", "@di", [sound(5)], name="=go")
    header, *rows = csv.reader(io.StringIO(manifest.read_text("utf-8-sig")), delimiter=";")
    assert header[-1] == "gain" and [row[-1] for row in rows] == ["-4", "-5", "-6", ""]
    assert not any(cell.startswith(("=", "@")) for cell in rows[-1])
    assert labels(tmp_path) == [("stop", "bo"), ("go", "bo"), ("go", "cy"), ("=go", "@di")]


def test_labels_that_the_studio_cannot_write_are_shown_and_left_alone(tmp_path):
    write_wav(tmp_path / "talk.wav", np.concatenate([sound(1), sound(2)]))
    (tmp_path / "talk.txt").write_text("0\t0.1\tgo\n0.1\t0.2\tstop\n")
    library = Library(tmp_path)
    with pytest.raises(InputError, match=r"talk\.txt"):
        library.add_takes(word_of(library, "go"), "", [sound(3)])
    assert shown(library) == [(1, "go", ""), (2, "stop", "")] and len(list(tmp_path.iterdir())) == 2


def test_recorded_words_that_look_like_splits_are_words(tmp_path):
    for number, word in enumerate(["test", "train"], 1):
        write_wav(tmp_path / word / "Me" / "20270102-153000-123456-9f3a.wav", sound(number))
    assert shown(Library(tmp_path)) == [(1, "test", "Me"), (2, "train", "Me")]


def test_takes_that_the_first_studio_saved_beside_a_manifest_are_listed_at_the_next_change(tmp_path):
    listed(tmp_path)
    write_wav(tmp_path / "up/Me/20270102-153000-123456-9f3a.wav", sound(4))
    Library(tmp_path).add_word("down")
    assert labels(tmp_path)[-1] == ("up", "Me")


def test_an_emptied_trash_is_no_longer_offered(tmp_path):
    per_word(tmp_path)
    library = Library(tmp_path)
    library.edit(Edit({}, {take_of(library, 1): {"deleted": True}}))
    shutil.rmtree(tmp_path / ".studio/trash")
    assert len(library.read().takes) == 3


@pytest.mark.parametrize("make", [per_word, flat, listed])
def test_a_full_disk_at_any_step_changes_nothing(tmp_path, monkeypatch, make):
    make(tmp_path)
    library, room, failures = Library(tmp_path), [0], Counter()

    def is_written(file):
        return os.lseek(file, 0, os.SEEK_CUR) > 0

    def needing_room(function):
        def guarded(*given):
            room[0] -= 1
            if room[0] < 0:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return function(*given)

        return guarded

    monkeypatch.setattr(os, "fsync", lambda file: is_written(file) and needing_room(lambda: None)())
    monkeypatch.setattr(Path, "mkdir", needing_room(Path.mkdir))
    word = library.contents.take(take_of(library, 1)).word
    for step in (
        lambda: library.add_takes("", "cy", [sound(8), sound(9)], name="new"),
        lambda: library.edit(Edit({}, {take_of(library, 3): {"deleted": True}})),
        lambda: library.edit(Edit({word: {"removed": True}})),
    ):
        before = trained_on(tmp_path), sorted(tmp_path.rglob("*"))
        while shown(library) == before[0] and failures[step] < 20:
            assert (trained_on(tmp_path), sorted(tmp_path.rglob("*"))) == before
            room[0], failures[step] = failures[step], failures[step] + 1
            with suppress(OSError):
                step()
        assert 1 < failures[step] < 20 and shown(library) == trained_on(tmp_path)


@pytest.fixture
def ignoring_case(tmp_path, monkeypatch):
    """Below `tmp_path`, a name finds any file that is spelt the same but for case, as on macOS and Windows."""
    listdir = os.listdir

    def found(path):
        if not isinstance(path, str | Path) or tmp_path not in Path(path).parents:
            return path
        parent, name = found(Path(path).parent), Path(path).name
        with suppress(OSError):
            name = next((one for one in listdir(parent) if one.casefold() == name.casefold()), name)
        return parent / name

    def folding(function):
        return lambda path, *given, **options: function(found(path), *given, **options)

    def renaming(function):
        def rename(old, new):
            is_new_case = found(old) == found(new)
            return function(found(old), found(Path(new).parent) / Path(new).name if is_new_case else found(new))

        return rename

    for name in ("stat", "lstat", "mkdir", "rmdir", "unlink", "listdir", "scandir"):
        monkeypatch.setattr(os, name, folding(getattr(os, name)))
    for name in ("rename", "replace"):
        monkeypatch.setattr(os, name, renaming(getattr(os, name)))
    monkeypatch.setattr(io, "open", folding(io.open))
    return tmp_path


def test_a_file_system_that_ignores_case_mixes_nothing_up(ignoring_case):
    per_word(folder := ignoring_case)
    assert (folder / "GO/ANN/1.wav").is_file()
    (folder / "go/bo/.DS_Store").touch()
    library = Library(folder)
    go, stop = word_of(library, "go"), word_of(library, "stop")
    library.edit(Edit({go: {"name": "Go"}}))
    library.add_takes("", "ANN", [sound(5)], name="GO")
    library.edit(Edit({}, {take_of(library, 2): {"speaker": "Bo"}}))
    unremove = library.edit(Edit({stop: {"removed": True}}))
    library.add_takes("", "bo", [sound(6)], name="STOP")
    library.edit(unremove)
    kept = [(1, "Go", "ann"), (2, "Go", "Bo"), (3, "stop (2)", "ann"), (4, "stop (2)", ""), (5, "Go", "ann")]
    assert shown(library) == trained_on(folder) == [*kept, (6, "STOP", "Bo")]
