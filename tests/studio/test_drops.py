import pytest

from wordshape.errors import InputError
from wordshape.studio.contents import Contents, Take, Word
from wordshape.studio.drops import documents, read_drop

STUDIO = Contents(Contents().words | {"1": Word("one"), "2": Word("two")}, {"a": Take("1", "Me", "one/Me/a.wav")})


def labels(files):
    return [(label.name, label.speaker) for label in read_drop(files, STUDIO)[0].files]


@pytest.mark.parametrize(
    "expected",
    [
        {"me/1.wav": ("me", None)},
        {"me/Anna/1.wav": ("me", "Anna")},
        {"1.wav": ("", None), "a%2Fb/1.wav": ("a/b", None)},
        {"no/0a_nohash_0.wav": ("no", "0a"), "yes/1b_nohash_0.wav": ("yes", "1b")},
        {"sc/no/0a_nohash_0.wav": ("no", "0a"), "sc/yes/1b_nohash_0.wav": ("yes", "1b")},
        {"lucas/one/1.wav": ("one", "lucas"), "lucas/six/1.wav": ("six", "lucas")},
        {"jo/one/1.wav": ("one", "jo"), "lu/two/1.wav": ("two", "lu"), "up/1.wav": ("up", None)},
        {"all/jo/one/1.wav": ("one", "jo"), "all/lu/two/1.wav": ("two", "lu")},
        {"all/go/jo/1.wav": ("go", "jo"), "all/up/lu/1.wav": ("up", "lu")},
        {"all/_unknown/1.wav": ("_unknown", None), "all/go/1.wav": ("go", None)},
        {"one/two/1.wav": ("one", "two")},
        {"test/go/1.wav": ("go", None), "train/go/1.wav": ("go", None)},
        {"train/Anna/1.wav": ("train", "Anna")},
        {"test/Me/1.wav": ("test", "Me"), "train/Me/1.wav": ("train", "Me")},
        {"test/1.wav": ("test", None), "train/1.wav": ("train", None)},
        {"recordings/0_jo_0.wav": ("0", "jo"), "recordings/1_lu_0.wav": ("1", "lu")},
    ],
    ids=lambda expected: " ".join(expected),
)
def test_each_file_gets_its_word_and_speaker(expected):
    assert labels(dict.fromkeys(expected, b"")) == list(expected.values())


@pytest.mark.parametrize(
    ("name", "text"),
    [("day1.txt", b"0.4\t1.2\tone\n"), ("day1.lab", b"one"), ("all.txt", b"day1.wav one\n"), ("day1.TextGrid", b"")],
)
def test_labels_beside_recordings_are_named(name, text):
    files = {"field/day1.wav": b"", f"field/{name}": text}
    assert documents(list(files)) == [f"field/{name}"]
    with pytest.raises(InputError, match=f"^field/{name} may hold the labels"):
        labels(files)


def test_documents_litter_and_paths_that_lead_out_are_passed_over(tmp_path):
    files = {"go/1.wav": b"", "go/1.txt": b"go", "go/notes.txt": b"Said in the hall.", "go/._1.wav": b"", "../x": b""}
    assert labels(files) == [("go", None)]
    assert labels({"2.wav": b"", "all/go/1.txt": b"go", "all/go/1.wav": b""}) == [("", None), ("all", "go")]
    with pytest.raises(InputError, match="not a name"):
        labels({str(tmp_path / "x.wav"): b""})
    assert not list(tmp_path.iterdir())
