"""Files and folders in the studio, in Chromium. All the speech is synthetic."""

import re
from collections import Counter

import pytest
from playwright.sync_api import expect
from studio.browsing import (
    FIRST,
    SECOND,
    button,
    card,
    choose,
    drop,
    look,
    play,
    recordings,
    rename,
    running,
    takes,
)
from support import labels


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
