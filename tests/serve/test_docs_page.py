import os
import shutil

from playwright.sync_api import expect, sync_playwright
from support import STRANGER, WORDS, require, serving, write_wav

from wordshape.synth import speak


def test_an_old_reply_does_not_outlive_an_error(model_file, tmp_path):
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    require(chromium, "Chromium is not installed")
    clip = write_wav(tmp_path / "clip.wav", speak(WORDS[0], STRANGER))
    with serving("serve", model_file, "--port", 0) as server, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto(f"http://127.0.0.1:{server.ports['http']}/docs")
        page.get_by_text("WebSocket /stream").wait_for()
        page.set_input_files("#file", clip)
        expect(page.locator("#reply")).to_contain_text(WORDS[0], timeout=60_000)
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=f"{folder}/api.png", full_page=True)
        server.kill()
        server.wait()
        page.set_input_files("#file", clip)
        expect(page.locator("#reply")).to_contain_text("There was no reply", timeout=60_000)
        expect(page.locator("#reply")).not_to_contain_text(WORDS[0])
