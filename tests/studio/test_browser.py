"""The studio in Chromium. All the speech is synthetic."""

import base64
import errno
import os
import re
import shutil
import socket
import threading
from collections import Counter
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright
from studio.browsing import (
    MICROPHONE,
    add_word,
    button,
    card,
    choose,
    drop,
    look,
    page_of,
    play,
    rename,
    running,
    takes,
)
from support import STRANGER, TEACHERS, UNTAUGHT, WORDS, labels, require, serving, stream_of, write_corpus, write_wav

from wordshape import Recognizer
from wordshape.audio import RATE, wav_bytes
from wordshape.synth import speak
from wordshape.synth.typed import pronounce

FIRST, SECOND, THIRD, _ = WORDS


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


def say(page, samples, quiet_s=1.0):
    page.wait_for_function("() => [...document.querySelectorAll('meter')].some((meter) => meter.hasAttribute('value'))")
    samples = np.pad(samples, (RATE // 4, round(quiet_s * RATE)))
    noisy = samples + np.random.default_rng(0).normal(0, 3e-4, len(samples))
    page.evaluate("(sound) => say(sound)", base64.b64encode(wav_bytes(noisy)).decode())


def recordings(folder, *names):
    return [write_wav(folder / name, speak(FIRST, STRANGER, take)) for take, name in enumerate(names)]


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


def test_a_folder_is_a_word_wherever_it_is_dropped(page, folder, tmp_path):
    recordings(tmp_path, "no/1.wav", "no/2.wav", "lights on/1.wav", "left/Anna/1.wav", "left/Ben/1.wav")
    before = labels(folder)
    with running(folder) as link:
        page.goto(link)
        drop(page, card(page, FIRST), tmp_path / "no", tmp_path / "lights on")
        expect(takes(page, "no")).to_have_count(2)
        expect(takes(page, "lights on")).to_have_count(1)
        button(page, "Undo").click()
        expect(card(page, "no")).to_be_hidden()
        assert labels(folder) == before
        drop(page, card(page, FIRST), tmp_path / "left")
        expect(button(page, "No, they are words")).to_be_visible()
        assert set(labels(folder)) - set(before) == {("left", "Anna"), ("left", "Ben")}
        look(page, "dropped")
        button(page, "No, they are words").click()
        expect(button(page, "No, they are speakers of left")).to_be_visible()
        assert set(labels(folder)) - set(before) == {("Anna", "Me"), ("Ben", "Me")}


def test_dropped_folders_keep_their_words_speakers_and_labels(page, folder, tmp_path):
    recordings(tmp_path, "me/1.wav", f"lucas/{FIRST}/1.wav", "field/day1.wav", "up/1.wav")
    (tmp_path / "field/day1.txt").write_text("0.1\t0.4\tgo\n", "utf-16")
    before = labels(folder)
    with running(folder) as link:
        page.goto(link)
        drop(page, card(page, FIRST), tmp_path / "me")
        expect(takes(page, "me")).to_have_count(1)
        drop(page, card(page, FIRST), tmp_path / "field")
        expect(page.get_by_role("alert")).to_contain_text("field/day1.txt may hold the labels")
        drop(page, card(page, FIRST), tmp_path / "lucas")
        expect(page.get_by_text("added as words said by lucas")).to_be_visible()
        look(page, "by-speaker")
        drop(page, card(page, SECOND), tmp_path / "up/1.wav")
        expect(takes(page, SECOND)).to_have_count(3)
        drop(page, card(page, FIRST), tmp_path / "up")
        expect(page.get_by_text(f"up/1.wav is already under “{SECOND}”")).to_be_visible()
        assert set(labels(folder)) - set(before) == {("me", "Me"), (FIRST, "lucas"), (SECOND, "Me")}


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


def test_changes_to_a_manifests_corpus_are_undone_in_order_or_from_the_trash(page, tmp_path):
    recordings(folder := tmp_path / "studio", "1.wav", "2.wav", "3.wav", "4.wav")
    (folder / "manifest.csv").write_text("path,word,speaker\n1.wav,go,ann\n2.wav,go,bo\n3.wav,no,cy\n4.wav,up,di\n")
    before = labels(folder)
    with running(folder) as link:
        page.goto(link)
        assert play(page, "Play take 1 of go") > 0.3
        button(page, "Delete take 1 of go").click()
        button(page, "Remove no").dblclick(delay=150)
        expect(card(page, "no")).to_be_hidden()
        rename(page, "go", "no")
        button(page, "Move take 1 of up").click()
        page.get_by_label("Said by").fill("ed")
        look(page, "move")
        button(page, "Move").click()
        page.get_by_text("Trash (2)").click()
        look(page, "trash")
        button(page, "Restore a take of no").click()
        button(page, "Restore the word no").click()
        expect(takes(page, "no (2)")).to_have_count(1)
        assert labels(folder) == [("no", "ann"), ("no", "bo"), ("no (2)", "cy"), ("up", "ed")]
        for _ in range(6):
            button(page, "Undo").click()
        expect(button(page, "Undo")).to_be_hidden()
        assert labels(folder) == before


def test_an_upload_outlasts_a_rename_and_a_reload_and_adds_every_file_once(page, folder, tmp_path):
    files, held = recordings(tmp_path, *(f"{n}.wav" for n in range(6))), []
    with running(folder) as link:
        page.goto(link)
        page.route(re.compile("api/takes"), lambda route: held.append(route))
        choose(page, f"Add files to {FIRST}", files)
        rename(page, FIRST, "new")
        for sent in range(2, 5):
            page.wait_for_function(f"() => document.querySelector('#uploading').textContent.includes('{sent - 1} of')")
            while not held:
                page.wait_for_timeout(20)
            held.pop().continue_()
        expect(takes(page, "new")).to_have_count(5)
        page.reload()
        page.unroute_all(behavior="ignoreErrors")
        drop(page, card(page, "new"), *files)
        expect(page.get_by_text("had been added before")).to_be_visible()
        assert Counter(labels(folder))["new", "Me"] == 6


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


def test_two_tabs_follow_each_other_and_a_full_disk_loses_nothing(page, folder, tmp_path, monkeypatch):
    def full(file):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before = labels(folder)
    with running(folder) as link:
        page.goto(link)
        (other := page.context.new_page()).goto(link)
        button(page, f"Delete take 1 of {FIRST}").click()
        expect(takes(other, FIRST)).to_have_count(1)
        rename(other, FIRST, "new")
        expect(card(page, "new")).to_be_visible()
        with monkeypatch.context() as disk:
            disk.setattr(os, "fsync", full)
            choose(page, "Add files to new", recordings(tmp_path, "1.wav", "2.wav"))
            expect(page.get_by_role("alert")).to_contain_text("No space left on device. 0 of 2 files")
            button(page, "Undo").click()
            expect(page.get_by_role("alert")).to_have_text("The disk refused: No space left on device.")
        button(page, "Undo").click()
        expect(takes(other, "new")).to_have_count(2)
        button(other, "Undo").click()
        expect(takes(page, FIRST)).to_have_count(2)
        assert labels(folder) == before
        add_word(page, "six")
        choose(other, "Add files to six", tmp_path / "1.wav")
        expect(takes(other, "six")).to_have_count(1)
        button(page, "Undo").click()
        expect(page.get_by_text("“six” was kept")).to_be_visible()
        assert ("six", "Me") in labels(folder)


def test_forty_words_of_eighty_takes_fit_can_be_searched_and_stay_put(page, tmp_path):
    (sound,) = recordings(tmp_path, "sound.wav")
    for word in range(40):
        for speaker, n_takes in (("Anna", 1), ("Ben", 79)):
            (place := tmp_path / f"studio/word {word:02}/{speaker}").mkdir(parents=True)
            for take in range(n_takes):
                (place / f"{take}.wav").hardlink_to(sound)
    with running(tmp_path / "studio") as link:
        page.goto(link)
        button(page, "Takes of word 30").click()
        expect(takes(page, "word 30").first).to_contain_text("Anna")
        assert page.evaluate("document.body.scrollHeight") < 3500
        look(page, "many")
        for name in ("Delete take 80 of word 30", "Remove word 30"):
            button(page, name).scroll_into_view_if_needed()
            top = page.evaluate("scrollY")
            button(page, name).click()
            expect(button(page, name)).to_be_hidden()
            assert top > 1000 and page.evaluate("scrollY") == pytest.approx(top, abs=200)
        page.get_by_label("Find a word").fill("D 07")
        expect(page.get_by_role("article")).to_have_count(1)


def test_a_denied_microphone_a_wrong_encoder_and_a_restart_each_name_their_cause(browser, folder, monkeypatch):
    stopped = threading.Event()
    with page_of(browser) as page:
        with running(folder, None, folder / "nowhere") as link:
            page.goto(link)
            button(page, f"Record {FIRST}").click()
            expect(page.get_by_text("blocking the microphone")).to_be_visible()
            button(page, "Train").click()
            expect(page.get_by_role("alert")).to_contain_text('nowhere" has no encoder_model.onnx')
            assert "internet" not in page.locator("main").inner_text()
            monkeypatch.setattr("wordshape.studio.trainer.named_file", lambda given: stopped.wait())
            button(page, "Train").click()
            expect(button(page, "Training…")).to_be_visible()
        with running(folder, port=urlsplit(link).port):
            expect(page.get_by_text("stopped during training")).to_be_visible()
            expect(button(page, "Train")).to_be_visible()


def test_a_first_download_that_hangs_and_then_fails_shows_a_way_on(page, folder, offline, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        env = offline | {"HF_ENDPOINT": f"http://127.0.0.1:{mute.getsockname()[1]}", "XDG_STATE_HOME": str(tmp_path)}
        with serving("studio", folder, "--port", 0, "--no-browser", env=env) as server:
            token = (tmp_path / "wordshape/studio-token").read_text()
            page.goto(f"http://127.0.0.1:{server.ports['http']}/?token={token}")
            button(page, "Train").click()
            expect(page.get_by_text("(33 MB, needed once) could not be downloaded")).to_be_visible()
            look(page, "offline")
            button(page, "Train").click()
            expect(page.get_by_text("It is downloading the speech encoder")).to_be_visible()
            look(page, "slow-download")
            button(page, "Train without the download").click()
            expect(page.get_by_text("Trained on 3 words")).to_be_visible()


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
