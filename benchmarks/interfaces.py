"""Recognising and training through each interface."""

import http.client
import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from urllib.parse import quote

from common import (
    PEERS,
    WORDSHAPE,
    best_time,
    command,
    duration,
    each,
    header,
    in_turn,
    one_core,
    ratio,
    ratio_header,
    row,
    server,
)
from websockets.sync.client import connect
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.client import AsyncTcpClient

from wordshape import Recognizer
from wordshape.audio import RATE, wav_bytes
from wordshape.studio.access import lasting_token


class Client:
    def __init__(self, port, token=None):
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)

    def send(self, method, path, body=None):
        self._connection.request(method, path, body, self._headers)
        reply = self._connection.getresponse()
        return reply.status, json.loads(reply.read())

    def ok(self, method, path, body=None):
        status, value = self.send(method, path, body)
        if status != 200:
            raise RuntimeError(value)
        return value


async def transcribe(port, data):
    async with AsyncTcpClient("127.0.0.1", port) as client:
        chunks = [AudioChunk(RATE, 2, 1, data[i : i + 2048]) for i in range(44, len(data), 2048)]
        for event in (AudioStart(RATE, 2, 1), *chunks, AudioStop()):
            await client.write_event(event.event())
        return await client.read_event()


def stream_to(port, data):
    with connect(f"ws://127.0.0.1:{port}/stream") as socket:
        for start in range(44, len(data), 32_000):
            socket.send(data[start : start + 32_000])
        socket.send("end")
        return list(socket)


def beside_local_wake(task, timing, clips):
    """Our seconds for one clip, and the peer's, which is quickest with BLAS on one thread."""
    return in_turn(timing, one_core()(partial(each, task.local_wake.recognize, clips, 1)))


def word(task):
    ratio_header("One word, in other ways")
    samples = task.samples[:100]
    for work, recognizer in {
        "`threads=1`": Recognizer.load(task.model(), threads=1),
        "`--frontend mfcc`": Recognizer.load(task.model("mfcc")),
    }.items():
        timing = partial(each, partial(recognizer.recognize, rate=RATE), samples, 1)
        ours, theirs = beside_local_wake(task, timing, samples)
        ratio(work, ours, "local-wake", theirs)
    both = partial(Recognizer.load(task.model()).recognize, rate=RATE), task.local_wake.recognize
    with ThreadPoolExecutor(4) as pool:
        ours, theirs = in_turn(*(partial(best_time, lambda f=f: list(pool.map(f, samples)), 1) for f in both))
    ratio("Both called from four threads", ours / len(samples), "local-wake", theirs / len(samples))


def commands(task):
    ratio_header("Whole commands")
    peer_model, clip, peer = task.folder / "peer.pickle", task.clips[0].audio, "librosa, hmmlearn"
    for name, manifest in (("10 words, 3 takes", task.subset("small", 10, 3)), ("40 words, 9 takes", task.train)):
        theirs = best_time(lambda manifest=manifest: command(*PEERS, "train", manifest, peer_model), 2)
        for options in ([], ["--frontend", "mfcc"], ["--method", "hmm"]):
            train = [*WORDSHAPE, "train", manifest, "-o", task.folder / "scratch", *options]
            ratio(
                f"`{' '.join(['train', *options])}`, {name}",
                best_time(lambda train=train: command(*train), 2),
                peer,
                theirs,
            )
    recognize = [*WORDSHAPE, "recognize", task.model()]
    theirs = best_time(lambda: command(*PEERS, "recognize", peer_model, clip))
    ratio("`recognize`, one clip", best_time(lambda: command(*recognize, clip)), peer, theirs)
    header("Commands with no peer", "Command", "Time", "Peak memory")
    for name, arguments in {
        "`--help`": [*WORDSHAPE, "--help"],
        "`inspect`": [*WORDSHAPE, "inspect", task.model()],
        f"`recognize`, {len(task.clips)} clips": [*recognize, task.test],
        "`evaluate --report`, the same": [
            *WORDSHAPE,
            "evaluate",
            task.test,
            "--model",
            task.model(),
            "--report",
            task.folder / "r.html",
        ],
        "`structure --plot`, one clip": [*WORDSHAPE, "structure", clip, "--plot", task.folder / "s.png"],
        "`demo`": [*WORDSHAPE, "demo"],
    }.items():
        seconds, memory, _ = min(command(*arguments) for _ in range(2))
        row(name, duration(seconds), f"{memory:.0f} MB")


def studio(task):
    header("The studio", "Corpus", "Open", "Train", "Add a word, train again", "Try a clip, with its drawing")
    for name, manifest in (("10 words, 3 takes", task.subset("few", 10, 3)), ("40 words, 9 takes", task.train)):
        folder = shutil.copytree(manifest.with_suffix(""), task.folder / f"studio {name}")
        with server("studio", folder, "--port", 0, "--no-browser") as (_, ports):
            client, files = Client(ports["http"], lasting_token()), list(map(wav_bytes, task.samples[:20]))

            def train(client=client):
                client.ok("POST", "/api/training")
                while client.ok("GET", "/api/pulse")["training"]["state"] == "running":
                    time.sleep(0.02)

            times = [best_time(lambda client=client: client.ok("GET", "/api/state"), 1), best_time(train, 1)]
            for data in files[:3]:
                client.ok("POST", f"/api/takes?name=new&speaker={quote(task.clips[0].speaker)}", data)
            times += [best_time(train, 1), each(lambda data, client=client: client.ok("POST", "/api/try", data), files)]
        row(name, *map(duration, times))
