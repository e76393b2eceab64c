import asyncio
import io
import json
import os
import select
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import pytest
import soxr
from support import STRANGER, UNTAUGHT, WORDS, run, serving, stream_of
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect
from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.client import AsyncTcpClient
from wyoming.event import write_event
from wyoming.info import Describe, Info

from wordshape import Listener
from wordshape.audio import wav_bytes
from wordshape.serve import make_app, transport
from wordshape.serve.events import Inbox
from wordshape.synth import speak

CLIP = wav_bytes(speak(WORDS[0], STRANGER))
IMPATIENT = [sys.executable, "-c", "import wordshape.serve.limits as l; l.IDLE_S = 2; import wordshape.__main__"]
HASTY = [sys.executable, "-c", "import wordshape.serve.limits as l; l.GRACE_S = 1; import wordshape.__main__"]


@pytest.fixture(scope="module")
def server(model_file, tmp_path_factory):
    sentences = tmp_path_factory.mktemp("serve") / "sentences.json"
    sentences.write_text(json.dumps({WORDS[0]: "turn on the kitchen light"}))
    options = ["--port", 0, "--wyoming-port", 0, "--language", "ja", "--sentences", sentences]
    with serving("serve", model_file, *options, command=IMPATIENT) as process:
        yield process


def request(server, method, path, **options):
    return httpx.request(
        method, f"http://127.0.0.1:{server.ports['http']}{path}", trust_env=False, timeout=60, **options
    )


def test_http_gives_the_json_of_the_command_line(server, plain):
    assert request(server, "POST", "/recognize", content=CLIP).json() == plain.recognize(CLIP).to_json()
    stranger = wav_bytes(speak(UNTAUGHT[0], STRANGER))
    assert [
        request(server, "POST", f"/recognize{query}", content=stranger).json()["word"] is None
        for query in ("?sensitivity=1", "")
    ] == [False, True]


def test_health_and_the_api_pages(server, plain):
    assert request(server, "GET", "/health").json() == {"status": "ok"}
    schemas = request(server, "GET", "/openapi.json").json()["components"]["schemas"]
    assert set(schemas["Recognition"]["properties"]) == set(plain.recognize(CLIP).to_json())
    assert "https://" not in request(server, "GET", "/docs").text


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ({"content": b""}, 400),
        ({"content": b"not audio"}, 400),
        ({"content": wav_bytes(np.zeros(16000 * 31))}, 413),
        ({"content": [bytes(2**20)] * 33}, 413),
        ({"files": {"file": CLIP}}, 415),
        ({"content": CLIP, "params": {"channel": 2}}, 400),
        ({"content": CLIP, "params": {"sensitivity": 7}}, 422),
        ({"content": CLIP, "headers": {"Host": "other.example"}}, 403),
        ({"content": CLIP, "headers": {"Origin": "https://other.example"}}, 403),
    ],
)
def test_bad_requests_get_a_4xx_with_a_reason(server, options, status):
    reply = request(server, "POST", "/recognize", **options)
    assert reply.status_code == status and reply.json()["error"]


def test_stalled_clients_hold_up_nobody_and_are_dropped(server):
    starts = [b"", b"POST /recog", b"POST /recognize HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\nRIFF"] * 4
    stalled = [socket.create_connection(("127.0.0.1", server.ports["http"]), timeout=30) for _ in starts]
    for connection, start in zip(stalled, starts, strict=True):
        connection.sendall(start)
    assert request(server, "POST", "/recognize", content=CLIP).json()["word"] == WORDS[0]
    for connection, start in zip(stalled, starts, strict=True):
        with connection:
            assert connection.recv(12) == (b"HTTP/1.1 408" if start.endswith(b"RIFF") else b"")


def test_a_connection_is_dropped_if_its_second_header_stalls_and_kept_while_it_is_in_use(server):
    with (
        socket.create_connection(("127.0.0.1", server.ports["http"]), timeout=30) as stalled,
        connect(f"ws://127.0.0.1:{server.ports['http']}/stream") as stream,
    ):
        stalled.sendall(b"HEAD /health HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert stalled.recv(999).endswith(b"\r\n\r\n")
        stalled.sendall(b"GET /hea")
        for _ in range(100):
            stream.send(bytes(320))
            if select.select([stalled], [], [], 0.3)[0]:
                break
        assert stalled.recv(1) == b""
        stream.send(CLIP[44:])
        stream.send("end")
        assert [json.loads(message)["word"] for message in stream] == [WORDS[0]]


def test_a_websocket_gives_the_results_of_a_listener(server, plain):
    data, address = wav_bytes(stream_of(WORDS, pause_s=0.4)[0])[44:], f"ws://127.0.0.1:{server.ports['http']}/stream"
    with connect(address) as stream:
        for start in range(0, len(data), 9999):
            stream.send(data[start : start + 9999])
        stream.send("end")
        results = [json.loads(message) for message in stream]
    assert results == [result.to_json() for result in Listener(plain).listen([np.frombuffer(data, "<i2")])]
    assert [result["word"] for result in results] == list(WORDS)
    with connect(f"{address}?rate=1") as stream:
        assert "sample rate" in json.loads(stream.recv())["error"]
    with pytest.raises(InvalidStatus), connect(address, origin="https://other.example"):
        pass


def test_another_address_needs_a_token(model_file):
    done = run("serve", model_file, "--host", "0.0.0.0", env=os.environ | {"WORDSHAPE_TOKEN": ""})
    assert done.returncode == 2 and "needs a token" in done.stderr


def test_the_token_is_checked_and_sigterm_stops_it_cleanly(model_file):
    with serving(
        "serve", model_file, "--port", 0, "--wyoming-port", 0, env=os.environ | {"WORDSHAPE_TOKEN": "s3"}
    ) as server:
        headers = [{}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer s3"}]
        assert [request(server, "POST", "/recognize", content=CLIP, headers=h).status_code for h in headers] == [
            401,
            401,
            200,
        ]
        assert [request(server, "GET", path).status_code for path in ("/health", "/model")] == [200, 401]
        address = f"ws://127.0.0.1:{server.ports['http']}/stream"
        with pytest.raises(InvalidStatus), connect(address):
            pass
        with connect(f"{address}?token=s3"), socket.create_connection(("127.0.0.1", server.ports["tcp"])):
            server.terminate()
            assert server.wait(30) == 0 and server.stderr.read() == ""


def test_sigterm_tells_a_slow_upload_that_the_server_is_stopping(model_file):
    with (
        serving("serve", model_file, "--port", 0, command=HASTY) as server,
        socket.create_connection(("127.0.0.1", server.ports["http"]), timeout=30) as slow,
    ):
        slow.sendall(
            b"POST /recognize HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: 99\r\n\r\n"
        )
        assert slow.recv(999).startswith(b"HTTP/1.1 100")
        server.terminate()
        assert slow.recv(12) == b"HTTP/1.1 503"
        assert server.wait(30) == 0 and server.stderr.read() == ""


def test_work_for_clients_that_have_gone_is_dropped(plain, monkeypatch):
    started, all_gone, stopped = threading.Event(), threading.Event(), []

    def endless(body, channel, stop):
        started.set()
        stopped.append(stop.wait(20))
        all_gone.wait(20)  # the only thread stays busy, so that the other clients leave before their turn

    async def abandon(app):
        messages = [{"type": "http.disconnect"}, {"type": "http.request", "body": CLIP}]

        async def receive():
            while len(messages) == 1 and not started.is_set():
                await asyncio.sleep(0.01)
            return messages.pop()

        scope = {"type": "http", "method": "POST", "path": "/recognize", "query_string": b""}
        await app(scope | {"headers": [(b"host", b"localhost")]}, receive, lambda message: asyncio.sleep(0))

    async def crowd():
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
        app = make_app(plain)
        await asyncio.gather(*(abandon(app) for _ in range(12)))
        await asyncio.sleep(0.05)
        all_gone.set()

    monkeypatch.setattr(transport, "load_audio", endless)
    asyncio.run(crowd())
    assert stopped == [True]


def converse(server, events):
    async def talk():
        async with AsyncTcpClient("127.0.0.1", server.ports["tcp"]) as client:
            for event in events:
                await client.write_event(event.event())
            return await asyncio.wait_for(client.read_event(), 30)

    return asyncio.run(talk())


def utterance(samples, rate=16000, channels=1, width=2):
    data = np.repeat(soxr.resample(samples, 16000, rate) * 32767, channels).astype("<i2").tobytes()
    chunks = [AudioChunk(rate, width, channels, data[i : i + 8192]) for i in range(0, len(data), 8192)]
    return [Transcribe(language="ja"), AudioStart(rate, width, channels), *chunks, AudioStop()]


def test_wyoming_describes_an_installed_model_with_a_language(server):
    (program,) = Info.from_event(converse(server, [Describe()])).asr
    assert program.installed and program.models[0].installed and program.models[0].languages == ["ja"]


@pytest.mark.parametrize(
    ("events", "text"),
    [
        (utterance(speak(WORDS[0], STRANGER)), "turn on the kitchen light"),
        (utterance(speak(WORDS[1], STRANGER), 48000, 2), WORDS[1]),
        (utterance(speak(UNTAUGHT[0], STRANGER)), ""),
        (utterance(np.zeros(0)), ""),
        (utterance(np.zeros(16000 * 31)), ""),
        (utterance(speak(WORDS[0], STRANGER), width=9), ""),
        (utterance(speak(WORDS[0], STRANGER))[:-1], ""),
    ],
    ids=["sentence", "stereo", "unknown", "empty", "too long", "bad width", "never stopped"],
)
def test_wyoming_always_ends_with_a_transcript(server, events, text):
    assert Transcript.from_event(converse(server, events)).text == text


@pytest.mark.parametrize("size", [1, 7, 5000, 10**6])
def test_wyomings_events_do_not_depend_on_how_the_bytes_arrive(size):
    events, sent = [one.event() for one in utterance(speak(WORDS[0], STRANGER)[:5000])], io.BytesIO()
    for event in events:
        write_event(event, sent)
    data, inbox = sent.getvalue() + b"junk\n", Inbox()
    assert [one for at in range(0, len(data), size) for one in inbox.add(data[at : at + size])] == [*events, None]


def test_wyomings_first_line_has_a_limit():
    inbox = Inbox()
    assert [list(inbox.add(b" " * 40_000)) for _ in range(2)] == [[], [None]]


@pytest.mark.parametrize("line", [b"junk\n", b"[]\n", b'{"type": "audio-chunk", "payload_length": 99999999999}\n'])
def test_wyoming_drops_a_broken_client_and_goes_on(server, line):
    with socket.create_connection(("127.0.0.1", server.ports["tcp"]), timeout=30) as connection:
        connection.sendall(line)
        assert connection.recv(1) == b""
    assert Info.is_type(converse(server, [Describe()]).type)
