import os
import shutil

import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from studio.browsing import (
    FIRST,
    page_of,
)
from support import TEACHERS, UNTAUGHT, WORDS, require, stream_of, write_corpus, write_wav

from wordshape.audio import RATE


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Its microphone is a file, with the first word in the middle of other talk."""
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    require(chromium, "Chromium is not installed")
    talk = stream_of([UNTAUGHT[0], FIRST, UNTAUGHT[1]], TEACHERS[0], pause_s=0)[0]
    file = write_wav(tmp_path_factory.mktemp("microphone") / "talk.wav", np.pad(talk, RATE // 2))
    flags = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={file}"]
    flags.append("--deny-permission-prompts")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=flags) as browser:
        yield browser


@pytest.fixture
def page(browser):
    with page_of(browser, permissions=["microphone", "clipboard-read", "clipboard-write"]) as page:
        yield page


@pytest.fixture
def folder(tmp_path):
    return write_corpus(tmp_path / "studio", WORDS[:3], TEACHERS[:2], 1)


@pytest.fixture
def trained(tmp_path, corpus_folder, model_file):
    folder = shutil.copytree(corpus_folder, tmp_path / "studio")
    (folder / ".studio").mkdir()
    shutil.copy(model_file, folder / ".studio/model.wordshape")
    return folder
