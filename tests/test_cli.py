import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import CHILD, STRANGER, WORDS, encode, run, write_wav

import wordshape
from wordshape.synth import speak


def python(code, **options):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True, **options).stdout


def test_the_demo_shows_structure_ahead_on_children():
    output = run("demo").stdout
    (_, structure), (adults, hmm) = (map(float, row) for row in re.findall(r"([\d.]+)% +([\d.]+)%", output))
    assert "synthetic" in output and adults > 95 and structure > hmm + 10


def test_train_inspect_and_evaluate(corpus_folder, tmp_path):
    assert run("train", corpus_folder, "-o", tmp_path / "m", "--method", "rdsa", "--stream-width", 2).returncode == 0
    facts = json.loads(run("inspect", tmp_path / "m", "--json").stdout)
    assert (facts["method"], facts["frontend"], facts["words"], facts["structure"]["n_edges"]) == (
        "rdsa",
        "mfcc",
        list(WORDS),
        3600,
    )
    assert "aiueo" in run("inspect", tmp_path / "m").stdout
    assert json.loads(run("evaluate", corpus_folder, "--model", tmp_path / "m", "--json").stdout)["accuracy"] == 100
    output = run("evaluate", corpus_folder, "--method", "nm", "--report", tmp_path / "r.html").stdout
    assert "speakers held out" in output and "95% interval" in output and "woman-1" in output
    assert "Confusions" in (tmp_path / "r.html").read_text("utf-8")


def test_bad_files_get_a_line_each_and_the_batch_goes_on(model_file, plain, tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "text.wav").write_text("hello")
    good, silent = (
        write_wav(tmp_path / "good.wav", speak(WORDS[1], STRANGER)),
        write_wav(tmp_path / "silent.wav", np.zeros(9000)),
    )
    bad = [tmp_path / name for name in ("gone.wav", "empty.wav", "text.wav")]
    done = run("recognize", model_file, *bad, good, silent, "--json")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 1 and [line["path"] for line in lines] == list(map(str, [*bad, good, silent]))
    assert all(set(line) == {"path", "error"} and line["path"] in line["error"] for line in lines[:3])
    assert lines[3] == plain.recognize(good).to_json(str(good)) and lines[3]["word"] == WORDS[1]
    assert (lines[4]["word"], lines[4]["best"], lines[4]["confidence"]) == (None, None, 0)
    assert sum(line.startswith("error: ") for line in done.stderr.splitlines()) == 3


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("train nowhere -o m", 1, '"nowhere" does not exist'),
        ("train . -o no/m", 1, "cannot be written"),
        ("train . -o m --method best", 2, "best"),
        ("train . -o m --stream-width 14", 2, "stream-width"),
        ("train . -o m --method hmm --frontend whisper", 2, "MFCC alone"),
        ("train words.csv -o words.csv", 1, "also an input"),
        ("inspect words.csv", 1, "not a wordshape model"),
    ],
)
def test_exit_codes(tmp_path, arguments, code, message):
    (tmp_path / "words.csv").write_text("path,word\n")
    done = run(*arguments.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (code, "") and message in done.stderr


def test_a_large_batch_keeps_its_order_across_processes(model_file, tmp_path):
    for word in WORDS:
        write_wav(tmp_path / f"{word}.wav", speak(word, STRANGER))
    said = [*WORDS, "gone"] * 110
    (tmp_path / "many.csv").write_text("\n".join(["path", *(f"{word}.wav" for word in said)]))
    lines = run("recognize", model_file, tmp_path / "many.csv", "--json").stdout.splitlines()
    assert [json.loads(line).get("word", "gone") for line in lines] == said


def test_structure_writes_arrays_and_a_picture(tmp_path):
    clips = [write_wav(tmp_path / f"{voice.name}.wav", speak("aiueo", voice)) for voice in (STRANGER, CHILD)]
    assert run("structure", *clips, "-o", tmp_path / "s.npz", "--plot", tmp_path / "s.png").returncode == 0
    with np.load(tmp_path / "s.npz") as arrays:
        assert (arrays["edges"].shape, arrays["matrices"].shape) == ((2, 3900), (2, 13, 25, 25))
        assert (np.diff(arrays["boundaries_s"]) > 0).all()
    assert (tmp_path / "s.png").read_bytes().startswith(b"\x89PNG")


def test_help_and_recognising_import_only_what_they_need(model_file, tmp_path):
    clip = write_wav(tmp_path / "a.wav", speak(WORDS[0], STRANGER))
    code = "import atexit, sys; atexit.register(lambda: print(*sys.modules))\n"
    code += "sys.argv[1:] = {!r}; import wordshape.__main__"
    assert not {"numba", "sklearn", "onnxruntime", "numpy"} & set(python(code.format(["--help"])).split())
    loaded = set(python(code.format(["recognize", str(model_file), str(clip)])).split())
    assert "numba" in loaded and not {"sklearn", "onnxruntime", "matplotlib", "joblib"} & loaded


def test_it_runs_from_an_install_where_nothing_can_be_written(model_file, tmp_path):
    # Permissions do not stop root, but a file where each folder is wanted does.
    package = shutil.copytree(
        Path(wordshape.__file__).parent, tmp_path / "site/wordshape", ignore=shutil.ignore_patterns("__pycache__")
    )
    for marker in package.rglob("__init__.py"):
        marker.with_name("__pycache__").touch()
    clip = write_wav(tmp_path / "a.wav", speak(WORDS[0], STRANGER))
    env = {"PYTHONPATH": str(package.parent), "HOME": str(clip), "PATH": os.environ["PATH"]}
    done = run("recognize", model_file, clip, env=env)
    assert f"\t{WORDS[0]}\t" in done.stdout and "Compiling" in done.stderr
    assert not list(tmp_path.rglob("*.nbi"))


def test_a_file_name_cannot_forge_a_line(model_file, tmp_path):
    good = write_wav(tmp_path / "a\tstop\t0.99\nb\u2028.wav", speak(WORDS[0], STRANGER))
    done = run("recognize", model_file, good, tmp_path / "gone\nerror: forged")
    (line,), (error,) = done.stdout.splitlines(), done.stderr.splitlines()
    assert line.split("\t")[:2] == [rf"{tmp_path}/a\tstop\t0.99\nb\u2028.wav", WORDS[0]] and r"gone\nerror" in error


def test_timecode_on_one_channel_is_pointed_out_and_can_be_left_out(model_file, tmp_path):
    word = speak(WORDS[0], STRANGER)
    timecode = 0.9 * np.sign(np.sin(np.arange(len(word)) * np.pi / 4 + 0.1))
    (tmp_path / "words" / WORDS[0]).mkdir(parents=True)
    path = encode(tmp_path / "words" / WORDS[0] / "a.wav", np.stack([timecode, word / 50]), layout="stereo")
    train = ["train", tmp_path / "words", "-o", tmp_path / "m", "--frontend", "mfcc"]
    for command in (["recognize", model_file, path], ["listen", model_file, "--input", path], train):
        assert "It has 2 channels" in run(*command).stderr
        assert WORDS[0] in run(*command, "--channel", 2).stdout.replace(str(path), "")


def test_a_forgotten_name_never_costs_a_recording(model_file, corpus_folder, tmp_path):
    first, second = (write_wav(tmp_path / name, speak("aiueo", STRANGER)) for name in ("1.wav", "2.wav"))
    before = first.read_bytes()
    for command in (("find", model_file, "--report", first, second), ("train", corpus_folder, "-o", first)):
        assert "is a recording" in run(*command).stderr and first.read_bytes() == before
