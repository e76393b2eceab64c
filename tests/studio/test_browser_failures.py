"""What goes wrong around the studio, in Chromium. All the speech is synthetic."""

import errno
import os
import socket
import threading
from urllib.parse import urlsplit

from playwright.sync_api import expect
from studio.browsing import (
    FIRST,
    add_word,
    button,
    card,
    choose,
    look,
    page_of,
    recordings,
    rename,
    running,
    takes,
)
from support import labels, serving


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
