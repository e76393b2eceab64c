"""Trying a model in the studio, in Chromium. All the speech is synthetic."""

import re

import numpy as np
from playwright.sync_api import expect
from studio.browsing import (
    FIRST,
    MICROPHONE,
    SECOND,
    THIRD,
    button,
    choose,
    look,
    play,
    rename,
    running,
    say,
    takes,
)
from support import STRANGER, TEACHERS, stream_of, write_wav

from wordshape import Recognizer
from wordshape.audio import RATE
from wordshape.synth import speak


def test_try_keeps_the_word_through_a_knock_and_says_only_what_is_true(page, trained, tmp_path):
    page.add_init_script(MICROPHONE)
    verdict, word = page.locator("#verdict strong"), speak(SECOND, STRANGER)
    for name in "abc":
        (trained / name).mkdir()
    with running(trained) as link:
        page.goto(link)
        expect(page.get_by_text(re.compile("out of date.*without the speech encoder"))).to_have_count(2)
        button(page, "Listen").click()
        say(page, word)
        say(page, np.random.default_rng(0).normal(0, 0.3, 4000) * np.exp(-np.arange(4000) / 900))
        expect(button(page, "Play sound 2")).to_be_visible()
        expect(verdict).to_have_text(SECOND)
        look(page, "heard")
        page.get_by_label("File under another word").press("ArrowDown")
        button(page, f"File under {THIRD}").dblclick()
        expect(page.get_by_text(f"Filed under {THIRD}. Train")).to_be_visible()
        (filed,) = trained.glob("*/Me/*.wav")
        assert Recognizer.load(trained / ".studio/model.wordshape").recognize(filed).best == SECOND
        button(page, "Undo").click()

        say(page, speak(FIRST, STRANGER), quiet_s=0.1)
        button(page, "Stop listening").click()
        expect(verdict).to_have_text(FIRST)
        assert 0 < play(page, "Play sound 1") - len(word) / RATE < 1
        button(page, f"Remove {THIRD}").click()
        rename(page, FIRST, "renamed")
        button(page, "Train again").click()
        expect(verdict).to_have_text("renamed")
        choose(page, "Try a file", __file__)
        expect(page.get_by_role("alert")).to_contain_text("not audio")
        expect(verdict).to_be_hidden()

        page.get_by_label("Sensitivity").fill("0.8")
        page.reload()
        expect(page.locator("#sensitivity-value")).to_have_text("0.80")
        button(page, "Copy the command for Home Assistant").click()
        assert re.match("wordshape serve .* --sensitivity 0.8", page.evaluate("navigator.clipboard.readText()"))


def test_a_wake_word_is_heard_in_talk_and_a_false_alarm_is_one_click_from_other_sounds(page, trained):
    with running(trained) as link:
        page.goto(link)
        page.get_by_label("Listen for").select_option("wake")
        page.get_by_label("Wake word", exact=True).select_option(FIRST)
        button(page, "Listen").click()
        expect(page.locator("#verdict strong")).to_have_text(FIRST)
        button(page, "Stop listening").click()
        expect(page.locator("#command")).to_contain_text("--spot")
        expect(page.locator("#assistant")).to_contain_text(f"--wake {FIRST}")
        look(page, "wake")
        button(page, "False alarm").first.click()
        expect(takes(page, "Other sounds")).to_have_count(1)
        (filed,) = trained.glob("_unknown/Me/*.wav")
        assert Recognizer.load(trained / ".studio/model.wordshape").recognize(filed).best == FIRST


def test_words_in_a_row_are_heard_and_the_pause_is_kept_with_the_model(page, trained, tmp_path):
    row = write_wav(tmp_path / "row.wav", stream_of([THIRD, FIRST], TEACHERS[0], pause_s=0)[0])
    with running(trained) as link:
        page.goto(link)
        page.get_by_label("Listen for").select_option("sequence")
        choose(page, "Try a file", row)
        expect(page.locator("#verdict strong")).to_have_text(f"{THIRD} {FIRST}")
        expect(page.locator("#assistant")).to_contain_text("--sequence")
        expect(button(page, f"File under {FIRST}")).to_be_hidden()
        page.get_by_label("Pause that ends a word").fill("1.2")
        button(page, "Train again").click()
        expect(page.get_by_text("Trained on 4 words")).to_be_visible()
        look(page, "row")
        assert Recognizer.load(trained / ".studio/model.wordshape").pause_s == 1.2
        button(page, "Undo").click()
        expect(page.get_by_text("out of date")).to_have_count(2)
