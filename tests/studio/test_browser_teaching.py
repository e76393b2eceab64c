"""Teaching words in the studio, in Chromium. All the speech is synthetic."""

import os
import re
import shutil
from collections import Counter

import numpy as np
from playwright.sync_api import expect
from studio.browsing import (
    FIRST,
    MICROPHONE,
    SECOND,
    THIRD,
    add_word,
    button,
    card,
    choose,
    look,
    play,
    running,
    say,
    takes,
)
from support import STRANGER, TEACHERS, labels, require, serving, write_corpus, write_wav

from wordshape import Recognizer
from wordshape.audio import RATE
from wordshape.synth import speak
from wordshape.synth.typed import pronounce


def test_from_nothing_to_a_model_that_the_link_alone_gives_and_a_crash_does_not_lose(page, tmp_path):
    folder, odd, env = tmp_path / "studio", "<b>نعم</b>/..", os.environ | {"XDG_STATE_HOME": str(tmp_path)}
    uploads = [write_wav(tmp_path / f"{take}.wav", speak(SECOND, TEACHERS[2], take)) for take in range(3)]
    write_corpus(tmp_path / "more", [THIRD], TEACHERS[1:2], 3)
    arguments = "studio", folder, "--frontend", "mfcc", "--no-browser", "--port"
    with serving(*arguments, 0, env=env) as server:
        page.goto(address := f"http://127.0.0.1:{server.ports['http']}/")
        expect(page.get_by_text("The link is in the terminal")).to_be_visible()
        look(page, "locked")
        page.goto(f"{address}?token={(tmp_path / 'wordshape/studio-token').read_text()}")
        expect(page.get_by_text("Teach it your first word")).to_be_visible()
        assert page.url == address
        look(page, "empty")

        add_word(page, odd)
        choose(page, f"Add files to {odd}", [*uploads, write_wav(tmp_path / "silence.wav", np.zeros(RATE)), __file__])
        expect(page.get_by_role("alert")).to_contain_text(re.compile("seems silent.*It is not audio", re.DOTALL))
        look(page, "bad-file")
        choose(page, "choose a folder", tmp_path / "more")
        expect(takes(page, THIRD)).to_have_count(3)
        expect(page.get_by_role("alert")).to_have_count(0)
        button(page, "Train").click()
        expect(page.get_by_text("Trained on 2 words")).to_be_visible()
        button(page, f"Delete take 1 of {odd}").click()
        expect(page.get_by_text("out of date")).to_have_count(2)

    expect(page.get_by_text("The studio is not running")).to_be_visible()
    with serving(*arguments, server.ports["http"], env=env):
        expect(page.get_by_text("The studio is not running")).to_be_hidden()
        button(page, "Undo").click()
        expect(page.get_by_text("Trained on 2 words")).to_be_visible()
        page.reload()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download the model").click()
        assert Recognizer.load(download.value.path()).recognize(speak(SECOND, STRANGER), RATE).best == odd
    assert Counter(labels(folder)) == {(odd, "Me"): 3, (THIRD, "man-2"): 3}


def test_a_sound_keeps_the_name_that_was_there_as_it_was_said_and_undo_keeps_its_order(page, trained):
    page.add_init_script(MICROPHONE)
    who, before = page.get_by_label("Who is speaking?"), labels(trained)
    with running(trained) as link:
        page.goto(link)
        who.fill("Anna")
        button(page, f"Record {FIRST}").click()
        say(page, speak(FIRST, STRANGER), quiet_s=0.1)
        who.fill("Ben")
        expect(page.get_by_text("Recorded 1 take")).to_be_visible()
        button(page, f"Delete take 1 of {SECOND}").click()
        say(page, speak(FIRST, STRANGER, 1))
        expect(page.get_by_text("Recorded 1 take")).to_be_visible()
        assert set(labels(trained)) - set(before) == {(FIRST, "Anna"), (FIRST, "Ben")}
        button(page, "Undo").click()
        expect(page.get_by_text(f"Deleted take 1 of {SECOND}")).to_be_visible()
        assert set(labels(trained)) - set(before) == {(FIRST, "Anna")}

        page.reload()
        button(page, "Listen").click()
        say(page, speak(SECOND, STRANGER), quiet_s=0.1)
        who.fill("Cy")
        button(page, f"File under {THIRD}").click()
        expect(page.get_by_text(f"Filed under {THIRD}. Train")).to_be_visible()
        assert (THIRD, "Ben") in labels(trained)


def test_takes_get_the_speaker_who_is_named_and_outlast_the_microphone(page, folder):
    page.add_init_script(MICROPHONE)
    with running(folder) as link:
        page.goto(link)
        page.get_by_label("Who is speaking?").fill("Anna")
        page.reload()
        page.get_by_label(f"Rename {FIRST}").fill("water")
        button(page, f"Record {FIRST}").click(delay=300)
        say(page, speak(FIRST, STRANGER))
        expect(takes(page, "water")).to_have_count(3)
        look(page, "recording")
        with page.expect_response(re.compile("speaker=Ben")):
            page.get_by_label("Who is speaking?").fill("Ben")
        say(page, speak(FIRST, STRANGER, 1), quiet_s=0.2)
        page.evaluate("unplug()")
        expect(page.get_by_text("The microphone was disconnected")).to_be_visible()
        expect(takes(page, "water")).to_have_count(4)
        expect(button(page, "Record water")).to_be_visible()
        assert {("water", "Anna"), ("water", "Ben")} < set(labels(folder))


def test_a_halting_word_is_recorded_whole_and_undone_at_once(page, folder):
    page.add_init_script(MICROPHONE)
    with running(folder) as link:
        page.goto(link)
        button(page, f"Record {FIRST}").click()
        for take in range(2):
            say(page, np.concatenate([speak("aiu", STRANGER, take), np.zeros(10_000), speak("eoa", STRANGER, take)]))
        button(page, f"Stop {FIRST}").click()
        expect(page.get_by_text(f"Recorded 2 takes of {FIRST}")).to_be_visible()
        assert Counter(labels(folder))[FIRST, "Me"] == 2
        button(page, "Undo").click()
        expect(takes(page, FIRST)).to_have_count(2)


def test_a_word_with_no_takes_is_taught_by_its_spelling(page, tmp_path):
    require(shutil.which("espeak-ng"), "espeak-ng is not installed")
    with running(tmp_path / "studio") as link:
        page.goto(link)
        add_word(page, "свет")
        button(page, "teach it by its spelling").click()
        expect(card(page, "свет")).to_contain_text("cannot read the letters")
        card(page, "свет").get_by_label("Language").select_option("de")
        card(page, "свет").get_by_label("Said as").fill("Licht an")
        assert play(page, "Hear it") > 0.3
        expect(card(page, "свет")).to_contain_text("ç")
        add_word(page, "a")
        button(page, "teach it by its spelling").click()
        expect(card(page, "a").get_by_label("Language")).to_have_value("de")
        look(page, "typed")
        button(page, "Train").click()
        choose(page, "Try a file", write_wav(tmp_path / "said.wav", pronounce("Licht an", "de").samples))
        expect(page.locator("#verdict strong")).to_have_text("свет")
        page.get_by_label("Listen for").select_option("wake")
        expect(page.get_by_text("Too short to spot well")).to_be_visible()
        look(page, "wake-advice")
        button(page, "Undo").click()
        expect(page.get_by_text("out of date")).to_have_count(2)
        button(page, "Remove свет").click()
        page.get_by_text("Trash (1)").click()
        look(page, "typed-trash")
        button(page, "Restore the word свет").click()
        expect(card(page, "свет")).to_be_visible()
