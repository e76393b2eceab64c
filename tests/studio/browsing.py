"""A studio in this process, and Chromium to use it with. Set SCREENSHOTS to a folder to see every state."""

import base64
import os
import threading
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import uvicorn
from playwright.sync_api import expect
from support import STRANGER, WORDS, write_wav

from wordshape.audio import RATE, wav_bytes
from wordshape.serve.runner import address_of, bind
from wordshape.studio import make_app
from wordshape.synth import speak

FIRST, SECOND, THIRD, _ = WORDS

expect.set_options(timeout=60_000)

# Stands in for the microphone, so that a test says each thing when it chooses.
MICROPHONE = """
navigator.mediaDevices.getUserMedia = async () => {
  const context = new AudioContext();
  const output = context.createMediaStreamDestination();
  window.unplug = () => output.stream.getTracks()[0].dispatchEvent(new Event("ended"));
  window.say = async (encoded) => {
    const bytes = Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0));
    const source = new AudioBufferSourceNode(context, { buffer: await context.decodeAudioData(bytes.buffer) });
    source.connect(output);
    source.start();
    await new Promise((done) => (source.onended = done));
  };
  return output.stream;
};
"""


@contextmanager
def running(folder, frontend="mfcc", encoder=None, port=0):
    """The studio's link."""
    with bind("127.0.0.1", port) as listening:
        config = uvicorn.Config(make_app(folder, frontend, encoder, token="t"), log_level="error")
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=[[listening]])
        link = f"http://{address_of(listening)}/?token=t"
        thread.start()
        try:
            yield link
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def page_of(browser, **options):
    with browser.new_context(viewport={"width": 1200, "height": 760}, **options) as context:
        page, faults = context.new_page(), []
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on("request", lambda request: "http://127.0.0.1" in request.url[:21] or faults.append(request.url))
        yield page
        assert faults == []


def look(page, state):
    """Every state fits a phone's width, and every control in it has a name."""
    for width, scheme in ((390, "dark"), (1200, "light")):
        page.set_viewport_size({"width": width, "height": 760})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        if folder := os.environ.get("SCREENSHOTS"):
            page.emulate_media(color_scheme=scheme)
            page.screenshot(path=Path(folder) / f"{state}-{width}.png", full_page=True)
    for role in ("button", "textbox", "slider", "combobox", "link"):
        assert f"- {role}\n" not in page.locator("body").aria_snapshot() + "\n"


def play(page, name):
    """Press a button, and give the seconds of sound that it starts."""
    page.evaluate("""() => {
      window.start ??= Audio.prototype.play;
      window.played = new Promise((done) => {
        Audio.prototype.play = function () { return start.call(this).then(() => done(this.duration), () => done(0)) };
      });
    }""")
    page.get_by_role("button", name=name).click()
    return page.evaluate("played")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def card(page, word):
    return page.get_by_role("article", name=word, exact=True)


def takes(page, word):
    return card(page, word).get_by_role("listitem")


def add_word(page, word):
    page.get_by_label("A word or phrase").fill(word)
    page.keyboard.press("Enter")
    expect(button(page, f"Record {word}")).to_be_focused()


def rename(page, word, name):
    page.get_by_label(f"Rename {word}", exact=True).fill(name)
    page.keyboard.press("Enter")
    expect(card(page, name)).to_be_visible()


def choose(page, name, paths):
    with page.expect_file_chooser() as chooser:
        button(page, name).click()
    chooser.value.set_files(paths)


def drop(page, target, *paths):
    """Files or folders, as from the desktop."""
    target.scroll_into_view_if_needed()
    box, session = target.bounding_box(), page.context.new_cdp_session(page)
    place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "data": data, **place})


def say(page, samples, quiet_s=1.0):
    page.wait_for_function("() => [...document.querySelectorAll('meter')].some((meter) => meter.hasAttribute('value'))")
    samples = np.pad(samples, (RATE // 4, round(quiet_s * RATE)))
    noisy = samples + np.random.default_rng(0).normal(0, 3e-4, len(samples))
    page.evaluate("(sound) => say(sound)", base64.b64encode(wav_bytes(noisy)).decode())


def recordings(folder, *names):
    return [write_wav(folder / name, speak(FIRST, STRANGER, take)) for take, name in enumerate(names)]
