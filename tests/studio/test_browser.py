"""The studio in Chromium, with a WAV file as its microphone. Set SCREENSHOTS to a folder to see every state."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import expect, sync_playwright
from support import STRANGER, TEACHERS, UNTAUGHT, WORDS, require, require_encoder, serving, stream_of, write_wav

from wordshape import Recognizer, read_corpus
from wordshape.synth import speak

expect.set_options(timeout=90_000)


@contextmanager
def browser_page(*flags):
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    require(chromium, "Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--use-fake-device-for-media-stream", *flags]
        )
        page, faults = browser.new_page(viewport={"width": 1200, "height": 760}), []
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith("http://127.0.0.1") or faults.append(request.url))
        yield page
        assert faults == []


def look(page, state):
    """Every state fits a phone's width, and every control in it has a name."""
    for width, scheme in ((390, "dark"), (1200, "light")):
        page.set_viewport_size({"width": width, "height": 760})
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder) / f"{state}-{width}.png", full_page=True)
    for role in ("button", "textbox", "slider", "combobox", "link"):
        assert f"- {role}\n" not in page.locator("body").aria_snapshot() + "\n"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def takes(page, word):
    return page.get_by_role("article", name=word, exact=True).get_by_role("listitem")


def add_word(page, word):
    page.get_by_label("A word or phrase").fill(word)
    page.keyboard.press("Enter")
    expect(button(page, f"Record {word}")).to_be_focused()


def choose(page, name, paths):
    with page.expect_file_chooser() as chooser:
        button(page, name).click()
    chooser.value.set_files(paths)


def test_from_nothing_to_a_recogniser_that_survives_a_crash(tmp_path):
    require_encoder()
    folder, odd = tmp_path / "studio", "<b>نعم</b>/.."
    microphone = write_wav(tmp_path / "microphone.wav", stream_of([WORDS[0]] * 4, TEACHERS[0], pause_s=1.0)[0])
    uploads = [write_wav(tmp_path / f"{take}.wav", speak(WORDS[1], TEACHERS[2], take)) for take in range(3)]
    silence = write_wav(tmp_path / "silence.wav", np.zeros(16000))
    for take in range(3):
        write_wav(tmp_path / f"more/{WORDS[2]}/man-2/{take}.wav", speak(WORDS[2], TEACHERS[1], take))
    with browser_page("--use-fake-ui-for-media-stream", f"--use-file-for-fake-audio-capture={microphone}") as page:
        with serving("studio", folder, "--port", 0, "--no-browser") as server:
            page.goto(f"http://127.0.0.1:{server.ports['http']}")
            expect(page.get_by_text("Teach it your first word")).to_be_visible()
            look(page, "empty")

            add_word(page, "lights")
            page.keyboard.press("Enter")
            expect(takes(page, "lights").nth(2)).to_be_visible()
            look(page, "recording")
            button(page, "Stop lights").click()

            add_word(page, "second")
            choose(page, "Add files to second", [*uploads, silence, __file__])
            expect(page.get_by_role("alert").first).to_contain_text("test_browser.py: It is not audio")
            look(page, "bad-file")
            page.get_by_label("Rename second").fill(odd)
            page.keyboard.press("Enter")
            button(page, f"Delete take 1 of {odd}").click()
            expect(takes(page, odd)).to_have_count(3)
            look(page, "undo")
            button(page, "Undo").click()
            expect(takes(page, odd)).to_have_count(4)
            with page.expect_response(lambda reply: "api/takes?id" in reply.url and reply.ok):
                page.get_by_role("button", name="Play take 1 of lights").click()
            choose(page, "choose a folder", tmp_path / "more")
            expect(takes(page, WORDS[2])).to_have_count(3)

            button(page, "Train").click()
            look(page, "training")
            expect(page.get_by_text("Trained on 3 words")).to_be_visible()
            expect(page.get_by_role("article", name=odd)).to_contain_text("Take 4. This take seems silent")

            button(page, "Listen").click()
            expect(page.locator("#verdict strong")).to_have_text("lights")
            expect(page.get_by_role("img", name="over the shape of lights")).to_be_visible()
            look(page, "heard")
            button(page, "Stop listening").click()

            choose(page, "Try a file", write_wav(tmp_path / "other.wav", speak(UNTAUGHT[0], STRANGER)))
            expect(page.locator("#verdict strong")).to_have_text("Not one of my words")
            look(page, "unknown")
            page.get_by_label("Sensitivity").fill("1")
            expect(page.locator("#verdict")).to_contain_text("% sure")
            button(page, "File under Other sounds").click()
            expect(page.get_by_text("The takes have changed")).to_be_visible()
            expect(takes(page, "Other sounds")).to_have_count(1)
            look(page, "corrected")
            n_takes = page.get_by_role("listitem").count()

        button(page, "Train again").click()
        expect(page.get_by_text("The studio is not running")).to_be_visible()
        with serving("studio", folder, "--port", 0, "--no-browser") as server:
            page.goto(f"http://127.0.0.1:{server.ports['http']}")
            expect(page.get_by_role("listitem")).to_have_count(n_takes)
            expect(page.get_by_text("This take seems silent")).to_be_visible()
            with page.expect_download() as download:
                page.get_by_role("link", name="Download the model").click()
            assert Recognizer.load(download.value.path()).recognize(speak(WORDS[1], STRANGER), 16000).best == odd
    assert set(read_corpus(folder).words) == {"lights", odd, WORDS[2]} and len(read_corpus(folder)) == n_takes


def test_a_denied_microphone_and_a_failed_download_each_show_a_way_on(tmp_path, corpus_folder, offline):
    folder = shutil.copytree(corpus_folder, tmp_path / "studio")
    with (
        browser_page("--deny-permission-prompts") as page,
        serving("studio", folder, "--port", 0, "--no-browser", env=offline) as server,
    ):
        page.goto(f"http://127.0.0.1:{server.ports['http']}")
        button(page, f"Record {WORDS[0]}").click()
        expect(page.get_by_text("blocking the microphone")).to_be_visible()
        button(page, "Train").click()
        expect(page.get_by_text("(33 MB, needed once) could not be downloaded")).to_be_visible()
        look(page, "denied-offline")
        button(page, "Train without the download").click()
        expect(page.get_by_text("Trained on 4 words")).to_be_visible()
