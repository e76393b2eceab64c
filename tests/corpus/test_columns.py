"""Whatever says where a clip lies is obeyed or refused."""

import numpy as np
import pytest
from support import encode, files

from wordshape import read_corpus
from wordshape.corpus import read_inputs
from wordshape.corpus.times import parse_time
from wordshape.errors import AudioError, CorpusError


def clips_of(folder, text, name="m.csv"):
    (files(folder, "a.wav", "b.wav") / name).write_text(text, "utf-8")
    return read_corpus(folder / name).clips


@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        ("offset,duration", "1.5,0.5"),
        ("start,Duration (s)", "1.5,0.5"),
        ("onset,offset", "1.5,2"),
        ("Begin Time (s),End Time (s)", "1.5,2"),
        ("start_ms,end_ms", "1500,2000"),
        ("start_sec,stop_sec", "1.5,2"),
        ("begin_s,end in seconds", "1.5,2"),
        ("tmin,tmax", "1.5,2"),
        ("start,end,duration,start_sample,channels", "1.5,2,0.5,24000,2"),
    ],
)
def test_names_for_the_times(tmp_path, columns, cells):
    (clip,) = clips_of(tmp_path, f"path,word,{columns}\na.wav,go,{cells}\n")
    assert (clip.start_s, clip.end_s, clip.problem) == (1.5, 2, "")


@pytest.mark.parametrize(
    "columns", ["start_sample,end_sample", "segmentStart,x", "start,word_end", "start,offset", "mic channel,x"]
)
def test_a_column_that_cannot_be_obeyed_is_refused(tmp_path, columns):
    with pytest.raises(CorpusError, match=r"row 1: .*(may give|could each be)"):
        clips_of(tmp_path, f"path,word,{columns}\na.wav,go,1,2\n")


def test_an_end_and_a_duration_must_agree(tmp_path):
    assert "duration takes it to 4" in clips_of(tmp_path, "path,word,start,end,duration\na.wav,go,1,2,3\n")[0].problem


def test_json_lines(tmp_path):
    text = '{"audio_filepath": "a.wav", "text": 1.50, "offset": 1e0, "duration": 0.5, "channel_selector": 0}\n\n'
    clips = clips_of(tmp_path, text + '{"audio_filepath": "b.wav", "text": "go", "offset": null}', "m.json")
    expected = [("1.50", 1, 1.5, 1), ("go", None, None, None)]
    for read in (clips, read_inputs([tmp_path / "m.json"])):
        assert [(clip.word, clip.start_s, clip.end_s, clip.channel) for clip in read] == expected
    with pytest.raises(CorpusError, match="line 3: each line must be one JSON object"):
        clips_of(tmp_path, text + '{"audio_filepath": ', "m.jsonl")


def test_channels_count_from_one_and_a_rows_own_wins(tmp_path):
    clips_of(tmp_path, "path,word,channel\na.wav,go,2\na.wav,go,Left\na.wav,go,\na.wav,go,top\n")
    clips = read_corpus(tmp_path / "m.csv", channel=3).clips
    assert [clip.channel for clip in clips[:3]] == [2, 1, 3] and "not a channel" in clips[3].problem
    with pytest.raises(CorpusError, match="row 3: there is no channel 0"):
        clips_of(tmp_path, "path,word,channel\na.wav,go,1\na.wav,go,0\n")


def test_kaldis_channels_ends_and_overshoot(tmp_path):
    encode(tmp_path / "a.wav", np.outer([0.25, 0.5], np.ones(32000)), layout="stereo")
    segments = ["0 1 0", "1 -1.00 1", "1 2.45 1", "1 2.55 1", "0 1 A", "1 -2"]
    (tmp_path / "wav.scp").write_text("r a.wav\n")
    (tmp_path / "segments").write_text("".join(f"u{i} r {fields}\n" for i, fields in enumerate(segments)))
    (tmp_path / "text").write_text("".join(f"u{i} go\n" for i in range(len(segments))))
    clips = read_corpus(tmp_path).clips
    assert [clip.load().sum() for clip in clips[:3]] == [4000, 8000, 8000]
    for clip in clips[3:]:
        with pytest.raises(AudioError, match="segments, line"):
            clip.load()


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("1.25E+01", 12.5),
        ("1,25E+01", 12.5),
        ("5e-05", 0.00005),
        ("1E3", 1000),
        ("+.5", 0.5),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1\u202f234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("1.234", 1.234),
        ("0,250", 0.25),
        ("١٫٥", 1.5),
        ("00:01:02,500", 62.5),
    ],
)
def test_a_time_is_any_number_that_a_spreadsheet_writes(text, seconds):
    assert parse_time(text) == seconds


@pytest.mark.parametrize("text", ["nan", "inf", "1_0", "1.2.3", "#VALUE!", "1,250"])
def test_anything_else_is_not_a_time(text):
    with pytest.raises(CorpusError):
        parse_time(text)


@pytest.mark.parametrize(
    "text",
    [
        'id\tpath\tword\n1\ta.wav\t"go\n2\tb.wav\tstop\n',
        'id\tpath\tword\n1\ta.wav\t"go\n2\tb.wav\tstop"\n',
        'path,word,note\na.wav,go,"\nb.wav,stop,"\n',
        'word, path\n"go, a.wav\nstop", b.wav\n',
        'word,path\ngo,"a\nstop,b"\n',
        'path,word\na.wav,"go" on\n',
    ],
)
def test_a_stray_quote_swallows_nothing(tmp_path, text):
    with pytest.raises(CorpusError, match="row 2: a quotation mark"):
        clips_of(tmp_path, text)


def test_quoted_cells_may_hold_lines_quotes_and_delimiters(tmp_path):
    text = 'path,word,note\n"a.wav" , "go\non" ,"Well, it rained.\nThen, it ""poured""."\nb.wav,5" nail,\n'
    assert [(clip.word, clip.origin[-5:]) for clip in clips_of(tmp_path, text)] == [
        ("go on", "row 2"),
        ('5" nail', "row 3"),
    ]


def clips_of_two_seconds(folder, text):
    encode(folder / "a.wav", np.zeros(32000))
    (path := folder / ("m.jsonl" if text.startswith("{") else "m.csv")).write_text(text)
    return read_corpus(path).clips


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("path,word,t0,t1\na.wav,go,500,1500", "t0"),
        ("path,word,von,bis\na.wav,go,0.5,1.5", "von"),
        ("path,word,where\na.wav,go,0.5-1.5", "where"),
        ("path,word,timestamp\na.wav,go,1", "timestamp"),
        ("path,word,start,dauer\na.wav,go,0.5,1.0", "dauer"),
        ("path,word,at,duration\na.wav,go,0.5,1", "at"),
        ('{"path": "a.wav", "word": "go", "segment": {"start": 0, "end": 1}}', "segment.start"),
        ('{"path": "a.wav", "word": "go", "span": [0.5, 1.5]}', "span"),
    ],
)
def test_a_column_of_any_name_that_places_the_clips_is_refused(tmp_path, text, named):
    with pytest.raises(CorpusError, match=f'"{named}".* may '):
        clips_of_two_seconds(tmp_path, text)


@pytest.mark.parametrize(
    ("columns", "cells", "span"),
    [
        ("start,length", "0.5,1", (0.5, 1.5)),
        ("length,take,votes", "1.5,1,2", (None, None)),
        ("snr,loudness,timestamp", "1.5,60.5,2020-01-02 10:30", (None, None)),
        ("duration,wer,score", "2,0.25,0.75", (None, 2)),
    ],
)
def test_other_numbers_are_no_hindrance(tmp_path, columns, cells, span):
    (clip,) = clips_of_two_seconds(tmp_path, f"path,word,{columns}\na.wav,go,{cells}\n")
    assert (clip.start_s, clip.end_s) == span


@pytest.mark.parametrize(("rows", "named"), [("go,1\na.wav,go,2", '"part"'), ("go,\na.wav,stop,", '"word"')])
def test_rows_that_differ_cannot_be_the_same_audio(tmp_path, rows, named):
    *repeated, other = clips_of(tmp_path, f"path,word,part\na.wav,{rows}\nb.wav,go,1\n")
    assert all(named in clip.problem for clip in repeated) and not other.problem


def test_a_track_matters_only_where_there_are_several(tmp_path):
    assert not clips_of_two_seconds(tmp_path, "path,word,track\na.wav,go,2\n")[0].problem
    encode(tmp_path / "a.wav", np.zeros((2, 16000)), layout="stereo")
    with pytest.raises(CorpusError, match='"track" may'):
        read_corpus(tmp_path / "m.csv")
