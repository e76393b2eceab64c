import os
import time

import pytest
from praatio import textgrid
from support import files

from wordshape import Result, read_corpus
from wordshape.listen import write_labels
from wordshape.listen.labels import LabelLog

SAID = ["go", 'say "item [2]:"', "! 5 <exists>", "نعم"]
RESULTS = [Result(word, word, 0.9, (), i + 0.25, i + 1) for i, word in enumerate(SAID)]


def wait_for(word, path):
    for _ in range(3000):
        if path.exists() and word in path.read_text("utf-8"):
            return
        time.sleep(0.01)
    pytest.fail(f"{word} never reached {path}")


@pytest.mark.parametrize("name", ["a.csv", "a.txt", "a.TextGrid"])
def test_labels_are_a_whole_file_while_the_log_is_still_open(tmp_path, name):
    with LabelLog(tmp_path / name, lambda: 5, files(tmp_path, "a.wav") / "a.wav") as log:
        for result in RESULTS:
            log.add(result)
        wait_for(SAID[-1], tmp_path / name)
        found = [(clip.word, clip.start_s, clip.end_s) for clip in read_corpus(tmp_path / name)]
        assert found == [(result.word, result.start, result.end) for result in RESULTS]


def test_a_file_that_takes_the_logs_place_is_left_alone(tmp_path):
    with LabelLog(tmp_path / "a.txt", lambda: 5) as log:
        log.add(RESULTS[0])
        wait_for("go", tmp_path / "a.txt")
        time.sleep(0.05)
        (tmp_path / "a.txt").write_text("mine")
        log.add(RESULTS[3])
    assert (tmp_path / "a.txt").read_text() == "mine"
    assert (tmp_path / "a-2.txt").read_text("utf-8") == "0.250\t1.000\tgo\n3.250\t4.000\tنعم\n"


def test_a_recording_on_another_drive_gets_its_full_path(tmp_path, monkeypatch):
    def across_drives(path, start):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    monkeypatch.setattr(os.path, "relpath", across_drives)
    write_labels(RESULTS, tmp_path / "a.csv", recording=tmp_path / "a.wav")
    assert f"\n{tmp_path / 'a.wav'},0.25," in (tmp_path / "a.csv").read_text("utf-8")


def test_a_table_remembers_the_channel(tmp_path):
    with LabelLog(tmp_path / "a.csv", lambda: 5, files(tmp_path, "a.wav") / "a.wav", 2) as log:
        log.add(RESULTS[0])
    assert [clip.channel for clip in read_corpus(tmp_path / "a.csv")] == [2]


def test_another_program_reads_the_textgrid(tmp_path):
    write_labels(RESULTS[::3], tmp_path / "a.TextGrid", duration_s=5)
    entries = textgrid.openTextgrid(str(tmp_path / "a.TextGrid"), True).getTier("words").entries
    assert list(map(tuple, entries)) == [(0, 0.25, ""), (0.25, 1, "go"), (1, 3.25, ""), (3.25, 4, "نعم"), (4, 5, "")]
