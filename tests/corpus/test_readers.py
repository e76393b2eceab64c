import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from praatio import textgrid
from support import files, labels

from wordshape import Recognizer, read_corpus
from wordshape.corpus import clean_label, read_inputs
from wordshape.corpus.folders import folder_name, is_visible, label_of
from wordshape.errors import CorpusError


def test_a_folder_per_word_ignores_what_systems_leave_behind(tmp_path):
    litter = [
        "go/.DS_Store",
        "go/._1.wav",
        "go/Thumbs.db",
        "go/notes.txt",
        "__MACOSX/go/1.wav",
        ".git/a/b.wav",
        "README",
    ]
    files(tmp_path, "go/1.WAV", "stop/ann/1.wav", "stop/bo/day 2/1.wav", *litter)
    assert labels(tmp_path) == [("go", None), ("stop", "ann"), ("stop", "bo")]


def test_a_recording_outside_any_word_is_reported(tmp_path):
    corpus = read_corpus(files(tmp_path, "go/1.wav", "stop/1.wav", "stray.wav"))
    assert [clip.audio.name for clip in corpus if clip.problem] == ["stray.wav"]


def test_speech_commands_as_downloaded(tmp_path):
    files(tmp_path, "no/0a7c_nohash_0.wav", "yes/ffd2_nohash_1.wav", "_background_noise_/tap.wav")
    for name in ("LICENSE", "README.md", "testing_list.txt"):
        (tmp_path / name).write_text("no/0a7c_nohash_0.wav\n")
    assert labels(tmp_path) == [("no", "0a7c"), ("yes", "ffd2")]


def test_the_spoken_digits_as_downloaded(tmp_path):
    files(tmp_path, "recordings/0_theo_1.wav", "recordings/7_lucas_12.wav", "utils/trimmer.py", "acquire_data/say")
    assert labels(tmp_path) == labels(tmp_path / "recordings") == [("0", "theo"), ("7", "lucas")]


def test_flat_names_need_a_pattern_and_are_never_guessed(tmp_path):
    files(tmp_path, "ann_go_1.wav", "bo_stop_1.wav")
    with pytest.raises(CorpusError, match="--pattern"):
        read_corpus(tmp_path)
    assert labels(tmp_path, pattern="{speaker}_{word}_{take}.wav") == [("go", "ann"), ("stop", "bo")]
    files(tmp_path, "cy_zoom_in_1.wav", "other.wav")
    problems = [clip.problem for clip in read_corpus(tmp_path, pattern="{speaker}_{word}_{take}")]
    assert "could be" in problems[2] and "does not match" in problems[3]


def test_a_wrapping_folder_is_not_taken_for_a_word(tmp_path):
    files(tmp_path, "unzipped/go/1.wav", "unzipped/stop/1.wav")
    with pytest.raises(CorpusError, match='holds only "unzipped"'):
        read_corpus(tmp_path)
    assert labels(tmp_path, pattern="{word}/{speaker}/*") == [("unzipped", "go"), ("unzipped", "stop")]


CLEAN = "path,word,speaker\nclips/a.wav,007,ann\nclips/b.wav,NA,bo\nclips/café.wav,no,José\n"


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        f"sep=;\n{CLEAN.replace(',', ';')}".encode(),
        f"My words, 2026,\n,,\n{CLEAN},,\n\n".encode(),
        CLEAN.replace(",", " , ").encode(),
        CLEAN.replace("path,word,speaker", "Path,LABEL,Speaker ID").encode(),
        CLEAN.replace("word", "text").replace("/", "\\").encode(),
        CLEAN.replace("clips/", "C:\\Users\\me\\Clips\\").encode(),
        unicodedata.normalize("NFD", CLEAN).encode(),
        "\n".join(",".join(f'"{cell}"' for cell in line.split(",")[::-1]) for line in CLEAN.split("\n")).encode(),
    ],
)
def test_a_manifest_as_people_save_it(tmp_path, data):
    files(tmp_path, "clips/a.wav", "clips/b.wav", "clips/café.wav")
    (tmp_path / "words.csv").write_bytes(data)
    for source in (tmp_path / "words.csv", tmp_path):
        assert labels(source) == [("007", "ann"), ("NA", "bo"), ("no", "José")]
    assert [clip.audio.name for clip in read_corpus(tmp_path / "words.csv")] == ["a.wav", "b.wav", "café.wav"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (CLEAN.encode("cp1252"), "line 4: the text is not UTF-8"),
        (b"a.wav,go\n", 'no header row has a "path"'),
        (b"path,speaker\na.wav,ann\n", 'no "word"'),
        (b"path,label,text\na.wav,1,go\n", "could each be the word"),
        (b'path,word\na.wav,"go\nb.wav,stop\n', "never closed"),
    ],
)
def test_an_ambiguous_manifest_names_the_cause(tmp_path, data, message):
    (tmp_path / "words.csv").write_bytes(data)
    with pytest.raises(CorpusError, match=message):
        read_corpus(tmp_path / "words.csv")


def test_times_in_a_manifest(tmp_path):
    files(tmp_path, "a.wav")
    (tmp_path / "m.csv").write_text("path;word;start;end\na.wav;go;1,250;2\na.wav;go;1:02.5;0:01:03\na.wav;go;;\n")
    assert [(c.start_s, c.end_s) for c in read_corpus(tmp_path / "m.csv")] == [(1.25, 2), (62.5, 63), (None, None)]


def test_training_reports_every_bad_row_at_once_and_can_skip_them(tmp_path, corpus_folder):
    good = [f"{clip.audio},{clip.word},," for clip in read_corpus(corpus_folder)]
    (tmp_path / "text.wav").write_text("not audio")
    one = good[0].split(",")[0]
    bad = [
        "gone.wav,go,,",
        "text.wav,go,,",
        f"{one},,,",
        f"{one},go,2,1",
        f'{one},go,"1,250",',
        f"{one},go,,,extra",
        ",go,,",
    ]
    (tmp_path / "m.csv").write_text("\n".join(["path,word,start,end", *bad, *good]))
    with pytest.raises(CorpusError) as raised:
        Recognizer("nm").fit(tmp_path / "m.csv")
    lines = str(raised.value).splitlines()
    assert [line.split(": ")[0] for line in lines[:-1]] == [f"{tmp_path / 'm.csv'}, row {row}" for row in range(2, 9)]
    skipping = Recognizer("nm").fit(tmp_path / "m.csv", skip_bad=True)
    assert "go" not in skipping.words and len(list(skipping.advice.lines())) == len(bad)


def test_kaldi_with_segments_and_a_command_that_is_never_run(tmp_path):
    folder = files(tmp_path, "audio/r 1.wav", seconds=3) / "data" / "train"
    folder.mkdir(parents=True)
    (folder / "wav.scp").write_text(f"r1 audio/r 1.wav\nr2 touch {tmp_path}/ran |\n")
    (folder / "segments").write_text("u1 r1 0.5 1.0\nu2 r1 2 -1\nu3 r2 0 1\n")
    (folder / "text").write_text("u1 zoom  in\nu2\tno\nu3 go\nu4 lost\n")
    (folder / "utt2spk").write_text("u1 ann\nu2 bo\n")
    first, second, piped, orphan = read_corpus(folder)
    assert (first.word, first.speaker, len(first.load()), second.word, len(second.load())) == (
        "zoom in",
        "ann",
        8000,
        "no",
        16000,
    )
    with pytest.raises(ValueError, match=r"wav\.scp, line 2: .* never run"):
        piped.load()
    assert "no recording" in orphan.problem and not (tmp_path / "ran").exists()


def write_grid(path, tiers, form="long_textgrid", encoding="utf-8"):
    grid = textgrid.Textgrid()
    for name in tiers:
        grid.addTier(textgrid.IntervalTier(name, [(0.5, 1, f"نعم {name}"), (2, 2.5, "no")], 0, 3))
    grid.save(str(path), form, includeBlankSpaces=True)
    path.write_bytes(path.read_text("utf-8").replace("\n", "\r\n").encode(encoding))


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_textgrids(tmp_path, form, encoding):
    files(tmp_path, "talk.wav", seconds=3)
    write_grid(tmp_path / "talk.TextGrid", ["phones", "words@ann"], form, encoding)
    for source in (tmp_path, tmp_path / "talk.wav", tmp_path / "talk.TextGrid"):
        assert labels(source) == [("نعم words@ann", "ann"), ("no", "ann")]
    assert [len(clip.load()) for clip in read_corpus(tmp_path)] == [8000, 8000]


def test_tiers_that_could_each_be_the_words_are_not_guessed(tmp_path):
    files(tmp_path, "talk.wav", seconds=3)
    write_grid(tmp_path / "talk.TextGrid", ["gloss", "speech"])
    with pytest.raises(CorpusError, match=r'"gloss", "speech"\. Say which'):
        read_corpus(tmp_path / "talk.wav")
    assert labels(tmp_path, tier="speech")[0] == ("نعم speech", None)


def test_audacity_labels(tmp_path):
    files(tmp_path, "ann/talk.flac", seconds=3)
    (tmp_path / "ann/talk.txt").write_text("0.500000\t1.000000\tgo\n\\\t100\t900\n1,5\t2,0\t007\n2.5\t2.5\tpoint\n")
    first, second, point = read_corpus(tmp_path)
    assert (first.word, first.speaker, second.word, second.start_s) == ("go", "ann", "007", 1.5)
    assert point.origin.endswith("line 4") and point.problem


def test_inputs_keep_their_order_and_their_failures(tmp_path):
    files(tmp_path, "f/b.wav", "f/a.wav")
    (tmp_path / "m.csv").write_text("path\nf/b.wav\ngone.wav\n")
    clips = read_inputs([tmp_path / "m.csv", tmp_path / "gone.csv", tmp_path / "f"])
    assert [(clip.audio.name, bool(clip.problem)) for clip in clips] == [
        ("b.wav", False), ("gone.wav", True), ("gone.csv", True), ("a.wav", False), ("b.wav", False),
    ]  # fmt: skip


@given(st.text(min_size=1) | st.sampled_from(["../x", "a/b", "CON", "nul.txt", ".", "50%25", "__MACOSX", "a."]))
def test_any_label_has_a_plain_folder_name_that_gives_it_back(label):
    name = folder_name(label)
    assert label_of(name) == label and is_visible(name) and not set(name) & set("/\\:\0") and name.upper() != "CON"


@given(st.text())
def test_composed_and_decomposed_labels_are_one(label):
    assert clean_label(unicodedata.normalize("NFD", label)) == clean_label(label)


PIECES = [
    "path",
    "word",
    "start",
    "end",
    "a.wav",
    ",",
    ";",
    "\t",
    "\n",
    "\r",
    '"',
    "1",
    "1,5",
    "-1",
    " ",
    "|",
    "\\",
    "~x",
    "C:",
    "\0",
    "é",
    "nan",
]


@pytest.mark.parametrize("name", ["m.csv", "a.txt", "a.TextGrid", "a.eaf", "m.jsonl", "wav.scp", "segments"])
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=30))
def test_any_listing_gives_clips_or_a_corpus_error(tmp_path_factory, name, pieces):
    folder = files(tmp_path_factory.mktemp("fuzz"), "a.wav")
    start = {
        "m.csv": "path,word,start,end\n",
        "a.TextGrid": '"ooTextFile" "TextGrid" 0 1 <exists> ',
        "a.txt": "0\t0.1\tgo\n",
    }.get(name, "")
    if name in ("wav.scp", "segments"):
        (folder / "wav.scp").write_text("1 a.wav\n")
        (folder / "text").write_text("1 go\n")
    (folder / name).write_text(start + "".join(pieces), "utf-8")
    try:
        corpus = read_corpus(folder if name == "segments" else folder / name)
    except CorpusError:
        return
    assert all(clip.problem or clip.audio.is_file() for clip in corpus)
