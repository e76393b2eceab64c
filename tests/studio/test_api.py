import mimetypes
import queue
import stat
import time
import webbrowser
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import pytest
from fastapi import WebSocketDisconnect
from fastapi.testclient import TestClient
from support import STRANGER, WORDS, stream_of, write_wav

from wordshape import read_corpus
from wordshape.audio import RATE, wav_bytes
from wordshape.frontend import find_utterance
from wordshape.studio import make_app
from wordshape.studio.access import lasting_token, opening
from wordshape.studio.contents import Edit
from wordshape.studio.intake import Recorder
from wordshape.studio.library import Library
from wordshape.studio.trainer import Trainer
from wordshape.synth import speak

CLIP = wav_bytes(speak("aiueo", STRANGER))


@pytest.fixture
def studio(tmp_path):
    app = make_app(tmp_path / "studio", "mfcc", token="t")
    return TestClient(app, "http://127.0.0.1", headers={"Authorization": "Bearer t"})


def add_word(studio, name):
    return studio.post("/api/words", params={"name": name}).json()["word"]


def teach(studio, name, speaker=""):
    word = add_word(studio, name)
    return studio.post("/api/takes", params={"word": word, "speaker": speaker}, content=CLIP).json()["takes"][0]


def contents(studio):
    return {entry["name"]: len(entry["takes"]) for entry in studio.get("/api/state").json()["words"]}


def test_any_word_stays_text_and_stays_inside_the_folder(studio, tmp_path):
    words = ["../x", "a/b", "CON", "<script>", "..", ".studio", "C:\\x", "100%", "%2F", "نعم", "__MACOSX", "wav.scp"]
    for word in words:
        teach(studio, word, speaker=word)
    assert {(clip.word, clip.speaker) for clip in read_corpus(tmp_path / "studio")} == {(word, word) for word in words}
    assert contents(studio) == dict.fromkeys(words, 1) | {"_unknown": 0}
    assert [path.name for path in tmp_path.iterdir()] == ["studio"]


@pytest.mark.parametrize("word", ["", " ", "GO", "_unknown", "x" * 300])
def test_a_word_that_cannot_be_added_gets_a_reason(studio, word):
    teach(studio, "go")
    reply = studio.post("/api/words", params={"name": word})
    assert reply.status_code == 400 and reply.json()["error"]


def test_no_id_or_edit_reaches_outside_the_folder(studio, tmp_path):
    secret, take = write_wav(tmp_path / "private/secret.wav", speak("aiueo", STRANGER)), teach(studio, "go")
    assert studio.get("/api/takes", params={"id": "../private/secret.wav"}).status_code == 400
    for edit in (
        {"takes": {take: {"file": str(secret)}}},
        {"takes": {take: {"word": "../private", "deleted": True}}},
        {"takes": {take: {"speaker": 3}}},
        {"words": {"../private": {"removed": True}}},
    ):
        assert studio.post("/api/edits", json=edit).status_code == 400
    assert secret.exists() and contents(studio)["go"] == 1


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:9"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_another_site_can_neither_read_nor_change(studio, headers):
    take = teach(studio, "go")
    assert studio.get("/api/takes", params={"id": take}, headers=headers).status_code == 403
    assert studio.post("/api/edits", json={"takes": {take: {"deleted": True}}}, headers=headers).status_code == 403
    assert studio.get("/api/takes", params={"id": take}).content == CLIP


def test_only_the_page_itself_is_given_without_the_token(studio):
    stranger = TestClient(studio.app, "http://127.0.0.1", headers={"Authorization": "Bearer guess"})
    routes = [route for route in studio.app.routes if route.path.startswith("/api")]
    assert len(routes) > 10 and stranger.get("/").status_code == 200
    for route in routes:
        if hasattr(route, "methods"):
            assert stranger.request(*route.methods, route.path).status_code == 401
        else:
            with pytest.raises(WebSocketDisconnect), stranger.websocket_connect(f"ws://127.0.0.1{route.path}?rate=1"):
                pass


def test_the_token_lasts_and_only_its_owner_can_read_it_or_the_link(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_STATE_HOME", raising=False)
    monkeypatch.setattr(webbrowser, "open", (opened := queue.Queue()).put)
    token = lasting_token()
    with opening(f"http://127.0.0.1:8765/?token={token}"):
        argument = opened.get()
        assert argument.startswith("file:") and token not in argument and token == lasting_token()
        with urlopen(argument) as page:
            assert token in page.read().decode()
        assert [stat.S_IMODE(path.stat().st_mode) for path in tmp_path.rglob("*") if path.is_file()] == [0o600] * 2
    assert not list(Path.home().glob("*.html"))


def test_an_upload_is_divided_and_checked_as_in_training_and_added_once(studio):
    memo, word = wav_bytes(stream_of([WORDS[0]] * 3)[0]), add_word(studio, "go")
    first, again, silence = (
        studio.post("/api/takes", params={"word": word}, content=body).json()
        for body in (memo, memo, wav_bytes(np.zeros(RATE)))
    )
    assert len(first["takes"]) == 3 and "3 times" in first["remarks"][0]
    assert again["takes"] == [] and "silent" in silence["error"] and contents(studio)["go"] == 3


def test_advice_on_wake_words_and_on_takes_follows_them_through_a_rename(tmp_path):
    write_wav(tmp_path / "a/1.wav", speak("a", STRANGER))
    write_wav(tmp_path / "a/2.wav", np.zeros(RATE))
    library = Library(tmp_path)
    trainer, word, (_, silence) = Trainer(library, "mfcc", None), library.contents.named("a"), library.clips()
    trainer.start(None)
    while trainer.status["state"] == "running":
        time.sleep(0.05)
    library.edit(Edit({word: {"name": "b"}}))
    notes = Trainer(library := Library(tmp_path), "mfcc", None).describe()["notes"]
    about = {note["kind"]: (note["words"], note["take"]) for note in notes}
    assert about == {"silent": ([word], silence), "spotting": ([word], None)}
    assert library.clip(silence).name == str(tmp_path / "b/2.wav")


def test_a_word_said_as_the_tab_closes_is_kept(studio):
    word = add_word(studio, "go")
    with studio.websocket_connect(f"ws://127.0.0.1/api/record?word={word}&rate=16000") as socket:
        socket.send_bytes(CLIP[44:] + bytes(32000) + wav_bytes(speak("aiueo", STRANGER, 1))[44:])
        socket.receive_json()
    assert contents(studio)["go"] == 2


@pytest.mark.parametrize(
    ("sounds", "pauses_s"),
    [(["aiueo"] * 4, [0.7] * 4), (["aiu", "eoa"] * 4, [0.6, 1.6, 1.2, 1.7, 0.3, 1.6, 0.6, 1.6])],
    ids=["fluent", "halting"],
)
def test_a_word_said_four_times_is_four_whole_takes(tmp_path, sounds, pauses_s):
    library = Library(tmp_path)
    recorder = Recorder(library, library.add_word("water").word, "Me", RATE, 0.3)
    parts = [np.pad(speak(sound, STRANGER, i), (0, round(pauses_s[i] * RATE))) for i, sound in enumerate(sounds)]
    samples = np.concatenate(parts) + np.random.default_rng(0).normal(0, 3e-4, sum(map(len, parts)))
    for chunk in np.array_split(samples.astype(np.float32), 100):
        recorder.feed(chunk)
    recorder.feed(samples[:0], last=True)
    energies = [np.sum(find_utterance(clip.load()).speech ** 2) for clip in read_corpus(tmp_path)]
    whole = np.reshape([np.sum(part**2) for part in parts], (4, -1)).sum(axis=1)
    assert sorted(energies) == pytest.approx(sorted(whole), rel=0.02) and len(library.contents.takes) == 4


def test_scripts_keep_their_type_whatever_the_registry_says(studio, monkeypatch):
    mimetypes.init()
    for suffix in (".js", ".css", ".html"):
        mimetypes.add_type("text/plain", suffix)
    try:
        types = [studio.get(path).headers["content-type"].split(";")[0] for path in ("/main.js", "/studio.css", "/")]
    finally:
        monkeypatch.setattr(mimetypes, "_db", None)
        mimetypes.init()
    assert types == ["text/javascript", "text/css", "text/html"]
