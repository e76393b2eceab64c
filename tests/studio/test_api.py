import mimetypes

import pytest
from fastapi.testclient import TestClient
from support import STRANGER, write_wav

from wordshape import read_corpus
from wordshape.audio import wav_bytes
from wordshape.studio import make_app
from wordshape.synth import speak

CLIP = wav_bytes(speak("aiueo", STRANGER))


@pytest.fixture
def studio(tmp_path):
    return TestClient(make_app(tmp_path / "studio", "mfcc"), "http://127.0.0.1")


def teach(studio, word, speaker=""):
    studio.post("/api/words", params={"word": word})
    return studio.post("/api/takes", params={"word": word, "speaker": speaker}, content=CLIP).json()["id"]


def contents(studio):
    return {entry["word"]: len(entry["takes"]) for entry in studio.get("/api/state").json()["words"]}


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
    reply = studio.post("/api/words", params={"word": word})
    assert reply.status_code == 400 and reply.json()["error"]


def test_no_id_reaches_outside_the_folder(studio, tmp_path):
    secret = write_wav(tmp_path / "private/secret.wav", speak("aiueo", STRANGER))
    for take in (
        "../private/secret.wav",
        "%2E%2E/private/secret.wav",
        str(secret),
        "_unknown/../../private/secret.wav",
        "a/%00",
    ):
        assert [
            studio.request(method, "/api/takes", params={"id": take}).status_code for method in ("GET", "DELETE")
        ] == [400, 400]
    assert studio.post("/api/undo", params={"token": "../../../private"}).status_code == 400 and secret.exists()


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
    for method in ("GET", "DELETE"):
        assert studio.request(method, "/api/takes", params={"id": take}, headers=headers).status_code == 403
    assert studio.get("/api/takes", params={"id": take}).content == CLIP


def test_undo_merges_with_what_was_made_since(studio):
    teach(studio, "go", "ann")
    token = studio.delete("/api/words", params={"word": "go"}).json()["undo"]
    assert "go" not in contents(studio)
    teach(studio, "go", "ann")
    studio.post("/api/undo", params={"token": token})
    assert contents(studio)["go"] == 2


def test_renaming_never_swallows_another_word(studio):
    teach(studio, "go"), teach(studio, "stop")
    assert studio.patch("/api/words", params={"word": "go", "to": "Stop"}).status_code == 400
    assert studio.patch("/api/words", params={"word": "go", "to": "Go"}).status_code == 200
    assert contents(studio) == {"Go": 1, "stop": 1, "_unknown": 0}


def test_a_word_said_as_the_tab_closes_is_kept(studio):
    studio.post("/api/words", params={"word": "go"})
    with studio.websocket_connect("ws://127.0.0.1/api/record?word=go&rate=16000") as socket:
        socket.send_bytes(CLIP[44:] + bytes(32000) + CLIP[44:])
        socket.receive_json()
    assert contents(studio)["go"] == 2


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
