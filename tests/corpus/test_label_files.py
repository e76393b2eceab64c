"""Label files are read as their own programs read them."""

import pytest
from support import files, labels

from wordshape import read_corpus
from wordshape.errors import CorpusError

HEAD = 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n-0.3\n3\n<exists>\n'
WORDS = '"IntervalTier"\n"words"\n-0.3\n3\n3\n-0.3\n1\n"go"\n1\n2\n""\n2\n3\n"stop"'
EXPECTED = [("go", 0, 1), ("stop", 2, 3)]


def spans(folder, name, text, **options):
    (files(folder, "a.wav") / name).write_text(text, "utf-8")
    corpus = read_corpus(folder / name, **options)
    return [clip.problem or (clip.word, clip.start_s, clip.end_s) for clip in corpus]


@pytest.mark.parametrize(
    "text",
    [
        f"{HEAD}1\n{WORDS}",
        f"{HEAD}1\n{WORDS}".replace("\n", " "),
        f"{HEAD}1\n{WORDS}".replace("\n", "\r"),
        f"{HEAD}1\n{WORDS}".replace("\n", ' ! 7 "notes"\n'),
        f"{HEAD}1\n{WORDS}".replace('ooTextFile"\nObject class = ', 'ooTextFile short"\n').replace("-0.3", "-3e-1"),
        f'{HEAD}2\n"TextTier" "words" 0 3 1 0.5 "a point"\n{WORDS}',
        f'{HEAD}2\n"IntervalTier" "words" 0 3 1 0 1 "go"\n"IntervalTier" "words" 0 3 1 2 3 "stop"',
        '"Praat chronological TextGrid text file"\n0 3 ! Time domain.\n2\n"TextTier" "bell" 0 3\n'
        '"IntervalTier" "said" 0 3\n2 0 1\n"go"\n1 1.5 "ding"\n2 2 3\n"stop"',
    ],
    ids=["short", "one line", "old Mac", "comments", "old header", "points", "one name twice", "chronological"],
)
def test_textgrids_in_every_text_form(tmp_path, text):
    assert spans(tmp_path, "a.TextGrid", text) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{HEAD}2\n{WORDS}", "the file ends where a tier's class should be"),
        (f"{HEAD}1\n{WORDS}"[:-1], "where a label should be"),
        (f"{HEAD}1\n{WORDS}".replace("\n3\n3\n", "\n3\n2\n"), "near line 19: there is more than the counts"),
        (f"{HEAD}1\n{WORDS}".replace("-0.3", "-0,3"), "is not a time"),
        (HEAD.replace("TextGrid", "Pitch"), "not a TextGrid"),
        (HEAD.replace("exists", "absent"), "no labelled interval"),
        ("ooBinaryFile\x08TextGrid", "binary"),
        (f'{HEAD}2\n"IntervalTier" "words" 0 3 0\n{WORDS.replace("words", "phones")}', "--tier"),
    ],
)
def test_a_textgrid_that_cannot_be_trusted_names_the_cause(tmp_path, text, message):
    with pytest.raises(CorpusError, match=message):
        spans(tmp_path, "a.TextGrid", text)


def test_audacity_labels_may_start_before_the_recording(tmp_path):
    assert spans(tmp_path, "a.txt", "-0.250000\t1.000000\tgo\n2\t3\tstop\n") == EXPECTED
    assert labels(tmp_path) == [("go", None), ("stop", None)]


def test_a_label_that_names_a_column_makes_no_manifest(tmp_path):
    assert spans(tmp_path, "a.txt", "0\t1\tfile\n") == [("file", 0, 1)]
    assert spans(tmp_path, "list.txt", "path\tstart\tend\tword\na.wav\t0\t1\tgo\n") == [("go", 0, 1)]


@pytest.mark.parametrize("line", ["1.000\t2.010\t1.010\tno", "words\t\t00:00:01.000\t00:00:02.010\tno"])
def test_elans_export_is_not_taken_for_audacitys_labels(tmp_path, line):
    with pytest.raises(CorpusError, match=r"line 1: .* put the \.eaf"):
        spans(tmp_path, "a.txt", line)


def aligned(key, first, last, text):
    times = f'TIME_SLOT_REF1="t{first}" TIME_SLOT_REF2="t{last}"'
    value = f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>"
    return (
        f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="{key}" {times}>{value}</ALIGNABLE_ANNOTATION></ANNOTATION>'
    )


def referring(key, parent, text):
    value = f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>"
    return f'<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="{key}" ANNOTATION_REF="{parent}">{value}</REF_ANNOTATION></ANNOTATION>'  # noqa: E501


def eaf(media=""):
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{second}" TIME_VALUE="{1000 * second}"/>' for second in range(4))
    return f"""<?xml version="1.0" encoding="UTF-8"?>
    <ANNOTATION_DOCUMENT FORMAT="3.0"><HEADER TIME_UNITS="milliseconds">{media}</HEADER>
    <TIME_ORDER>{slots}<TIME_SLOT TIME_SLOT_ID="t9"/></TIME_ORDER>
    <TIER TIER_ID="words" PARTICIPANT="ann">{aligned("a", 0, 1, "go")}{aligned("b", 2, 3, "stop")}</TIER>
    <TIER TIER_ID="gloss">{referring("c", "a", "A &amp; B")}{referring("d", "b", "")}</TIER>
    <TIER TIER_ID="parts">{referring("e", "c", "whole")}{referring("f", "b", "st")}{referring("g", "b", "op")}</TIER>
    <TIER TIER_ID="loose">{aligned("h", 0, 9, "g")}</TIER>
    </ANNOTATION_DOCUMENT>"""


def test_elan_files(tmp_path):
    assert spans(tmp_path, "a.eaf", eaf()) == EXPECTED
    assert labels(tmp_path) == labels(tmp_path / "a.wav") == [("go", "ann"), ("stop", "ann")]
    assert spans(tmp_path, "a.eaf", eaf(), tier="gloss") == [("A & B", 0, 1)]
    whole, *halves = spans(tmp_path, "a.eaf", eaf(), tier="parts") + spans(tmp_path, "a.eaf", eaf(), tier="loose")
    assert whole == ("whole", 0, 1) and ["no times of its own" in problem for problem in halves] == [True] * 3


def test_an_elan_file_follows_its_link_and_the_links_offset(tmp_path):
    links = '<MEDIA_DESCRIPTOR MIME_TYPE="video/mp4" MEDIA_URL="file:///C:/field/film.mp4"/>'
    links += '<MEDIA_DESCRIPTOR MIME_TYPE="audio/x-wav" RELATIVE_MEDIA_URL="./media/day%201.wav" TIME_ORIGIN="500"/>'
    (tmp_path / "notes.eaf").write_text(eaf(links))
    with pytest.raises(CorpusError, match="not there"):
        read_corpus(tmp_path / "notes.eaf")
    found = [(clip.audio.name, clip.start_s) for clip in read_corpus(files(tmp_path, "film.mp4", "media/day 1.wav"))]
    assert found == [("day 1.wav", 0.5), ("day 1.wav", 2.5)]
