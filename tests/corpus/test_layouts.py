"""A folder's names are never taken for the words while anything in it looks like labels."""

import gzip
import io
import json
import zipfile

import pytest
from support import files, labels

from wordshape import read_corpus
from wordshape.errors import CorpusError

NAMES = ["ann/rec1.wav", "ann/rec2.wav", "bo/rec3.wav", "bo/rec4.wav"]
ROWS = "path,word\n" + "".join(f"{name},go\n" for name in NAMES)


def put(folder, contents):
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def workbook(text):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as file:
        file.writestr("xl/sharedStrings.xml", f"<t>{text}</t>")
    return data.getvalue()


def outcome(folder):
    """The words that --skip-bad would learn, and all that is said."""
    try:
        clips = read_corpus(folder).clips
    except CorpusError as error:
        return set(), str(error)
    return {clip.word for clip in clips if not clip.problem}, " ".join(clip.problem for clip in clips)


@pytest.mark.parametrize(
    ("contents", "named"),
    [
        ({"words.csv": ROWS.replace("bo/rec4.wav,go\n", "")}, "rec4.wav"),
        ({"words.csv": ROWS.replace("rec4", "rec5")}, "rec5.wav"),
        ({"words.csv": ROWS.replace("go", "café").encode("cp1252")}, "words.csv"),
        ({"words.csv": ROWS.replace("path", "recording")}, "words.csv"),
        ({"words.csv": ROWS.replace("word", "meaning")}, "words.csv"),
        ({"words.csv": ""}, "words.csv"),
        ({"lists/words.tsv": ROWS.replace(",", "\t")}, "rec1.wav"),
        ({"words.txt": ROWS}, "words.txt"),
        ({"metadata.csv": "rec1|go\nrec2|go\n"}, "metadata.csv"),
        ({"words.json": json.dumps(dict.fromkeys(NAMES, "go"), indent=1)}, "words.json"),
        ({"words.xlsx": workbook("ann/rec1.wav")}, "words.xlsx"),
        ({"words.xls": b"\xd0\xcf"}, "words.xls"),
        ({"metadata.parquet": "PAR1"}, "metadata.parquet"),
        ({"ann/ann.trans.txt": "rec1 GO\nrec2 GO\n"}, "ann.trans.txt"),
        ({"ann/rec1.lab": "go"}, "rec1.lab"),
        ({"ann/rec1.txt": "go"}, "rec1.txt"),
        ({"ann/rec1.txt": "0\t0.1\tgo\n"}, "rec2.wav"),
        ({"ann/rek1.TextGrid": ""}, "rek1.TextGrid"),
        ({"ann/rec1.eaf": "<"}, "rec1.eaf"),
        ({"data/wav.scp": "1 ann/rec1.wav\n"}, "wav.scp"),
        ({"a.csv": ROWS, "b.csv": ROWS.replace("go", "stop")}, "b.csv"),
    ],
)
def test_speakers_never_become_the_words(tmp_path, contents, named):
    words, said = outcome(put(files(tmp_path, *NAMES), contents))
    assert words <= {"go"} and named in said
    assert {word for word, _ in labels(tmp_path, pattern="{word}/*")} == {"ann", "bo"}


def test_other_documents_do_not_get_in_the_way(tmp_path):
    documents = {
        "speakers.csv": "name,age\nann,1\nbo,2\n",
        "budget.xlsx": workbook("tea"),
        "notes.txt": "We met on Monday.\nIt rained.\nrec1.wav is a little noisy.\n",
        "testing_list.txt": "ann/rec1.wav\nbo/rec3.wav\n",
        "results.jsonl": '{"path": "ann/rec1.wav", "word": "go", "best": "go", "alternatives": []}\n',
        "ann/rec1.txt": "ann\n",
    }
    assert outcome(put(files(tmp_path, *NAMES), documents))[0] == {"ann", "bo"}


def test_a_manifest_that_lists_everything_wins_over_its_parts(tmp_path):
    put(files(tmp_path, *NAMES), {"all.csv": ROWS, "a-few.csv": "path,word\nann/rec1.wav,go\n"})
    assert labels(tmp_path) == [("go", None)] * 4


def test_hugging_face_folders(tmp_path):
    files(tmp_path, "train/1.wav", "train/2.wav", "test/1.wav")
    put(tmp_path, {"train/metadata.csv": "file_name,transcription\n1.wav,go\n2.wav,stop\n"})
    words, said = outcome(tmp_path)
    assert words == {"go", "stop"} and "test/1.wav" in said
    put(tmp_path, {"test/metadata.jsonl": '{"file_name": "1.wav", "sentence": "left"}\n'})
    assert [word for word, _ in labels(tmp_path)] == ["left", "go", "stop"]


@pytest.mark.parametrize(
    ("names", "words"),
    [
        (["train/go/1.wav", "train/stop/1.wav", "Test/go/1.wav", "dev-clean/go/1.wav"], {"go", "stop"}),
        (["train/1.wav", "test/1.wav"], set()),
        (["train/go/1.wav", "test/go/1.wav", "extra/go/1.wav"], set()),
        (["train/go/1.wav", "test/go/1.wav", "stray.wav"], set()),
        (["test/ann/1.wav", "_unknown/.keep"], {"test"}),
        (["train/1.wav", "bus/1.wav"], {"train", "bus"}),
    ],
)
def test_splits_are_never_words(tmp_path, names, words):
    assert outcome(files(tmp_path, *names))[0] == words


def test_common_voice(tmp_path):
    head = "client_id\tpath\tsentence\tup_votes\tsegment\n"
    good = 'c1\t1.mp3\t"Go\t2\t\nc2\t2.mp3\t"Stop" now\t2\tSingleword Benchmark\n'
    tables = {
        "validated.tsv": head + good,
        "train.tsv": head + good.splitlines()[0],
        "invalidated.tsv": head + "c3\t3.mp3\tgo\t0\t\n",
        "clip_durations.tsv": "clip\tduration[ms]\n1.mp3\t100\n",
    }
    put(files(tmp_path, "clips/1.mp3", "clips/2.mp3", "clips/3.mp3"), tables)
    assert labels(tmp_path) == labels(tmp_path / "validated.tsv") == [('"Go', "c1"), ('"Stop" now', "c2")]


NUMBERED = ["ann/1.wav", "ann/2.wav", "bo b/1.wav", "bo b/2.wav"]


def listing(form):
    return "".join(form.format(*name.removesuffix(".wav").split("/")) + "\n" for name in NUMBERED)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("labels.csv", "id,class\n" + listing("{}/{},go")),
        ("labels.csv", "id,class\nann\\1,go\n"),
        ("labels.csv", "who,take,class\n" + listing("{},{},go")),
        ("metadata.csv", listing("{}/{}|go")),
        ("transcripts.txt", listing("{}/{} go")),
        ("prompts.data", listing('( {}_{} "go" )')),
        ("ann/1.wav.txt", "go"),
        ("txt/ann/1.txt", "go"),
        ("manifest.csv.gz", gzip.compress(b"path,word\n", mtime=0)),
        ("text.gz", gzip.compress(listing("{}/{} go").encode(), mtime=0)),
        ("manifest.jsonl.zst", b"\x28\xb5"),
    ],
)
def test_labels_are_noticed_however_they_name_the_recordings(tmp_path, name, content):
    words, said = outcome(put(files(tmp_path, *NUMBERED), {name: content}))
    assert not words and name.split("/")[-1] in said


def test_numbers_and_paths_alone_are_not_labels(tmp_path):
    documents = {
        "README.md": listing("{}/{} is good"),
        "LICENSE": "1. You may.\n2. You may not.\n",
        "counts.csv": "word,takes,checked\nann,2,yes\nbo b,2,no\n",
        "held-out.txt": listing("{}/{}"),
        "sums.md5": listing("0f3a  {}/{}.wav"),
        "all.tar.gz": gzip.compress(b"ann/1.wav\0\0"),
        "txt/ann/1.txt": "ann",
    }
    assert outcome(put(files(tmp_path, *NUMBERED), documents))[0] == {"ann", "bo b"}


def test_two_microphones_may_share_a_transcript(tmp_path):
    files(tmp_path, "wav/p1/p1_001_mic1.wav", "wav/p1/p1_001_mic2.wav")
    words, said = outcome(put(tmp_path, {"txt/p1/p1_001.txt": "Go."}))
    assert not words and "p1_001.txt" in said
