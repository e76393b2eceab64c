"""The examples in the README and the docs run as they are written."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import STRANGER, TEACHERS, require, require_encoder, run, stream_of, write_wav

from wordshape.synth import speak

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SOUNDS = {"lights on": "aiueo", "lights off": "oueia", "stop": "iauoe"}

# Stands in for sounddevice, and plays an array to the callback.
MICROPHONE = """
import types, numpy
default = types.SimpleNamespace(device=[0])
def query_devices(index=None):
    info = {"index": 0, "name": "file", "default_samplerate": 16000, "max_input_channels": 1}
    return [info] if index is None else info
class InputStream:
    def __init__(self, *given, callback):
        callback(numpy.load("stream.npy")[:, None], 0, None, types.SimpleNamespace(input_overflow=False))
    start = abort = close = lambda self: None
"""


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.fixture(scope="module")
def kitchen(tmp_path_factory):
    require_encoder()
    folder = tmp_path_factory.mktemp("kitchen")
    for word, sound in SOUNDS.items():
        for voice in TEACHERS:
            write_wav(folder / "recordings" / word / voice.name / "1.wav", speak(sound, voice))
    write_wav(folder / "clip.wav", speak(SOUNDS["lights on"], STRANGER))
    assert run("train", "recordings", "-o", "kitchen.wordshape", cwd=folder).returncode == 0
    return folder


def test_the_readmes_commands_run(kitchen):
    require(shutil.which("espeak-ng"), "espeak-ng is not installed")
    lines = [line for block in blocks(PAGES[0], "sh") for line in block.splitlines()]
    commands = [
        shlex.split(line, comments=True)[1:] for line in lines if re.match("wordshape (train|recognize|evaluate)", line)
    ]
    assert len(commands) >= 2 and all(run(*command, cwd=kitchen).returncode == 0 for command in commands)


@pytest.mark.parametrize(
    "code", [block for page in PAGES for block in blocks(page, "python")], ids=lambda code: code.split("\n")[-2][:30]
)
def test_python_examples_run_and_print_what_they_say(kitchen, tmp_path, code):
    folder = shutil.copytree(kitchen, tmp_path / "copy")
    (folder / "sounddevice.py").write_text(MICROPHONE)
    np.save(folder / "stream.npy", stream_of(list(SOUNDS.values()))[0])
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout, done.stderr
    assert all(promised in done.stdout for promised in re.findall(r"print\(.*\)  # (.*)", code))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
