"""The figures that matter most, each against something that is timed in the same run."""

import asyncio
import sys
from functools import partial

import numpy as np
from common import (
    PEERS,
    WORDSHAPE,
    best_time,
    command,
    duration,
    each,
    header,
    in_turn,
    row,
    server,
    vocabulary,
    voices,
)
from interfaces import Client, beside_local_wake, stream_to, transcribe

from wordshape import Listener, Recognizer
from wordshape.audio import RATE, wav_bytes
from wordshape.synth import vowel_corpus

_FIRST_WORDS = """import sys, time
from wordshape import Listener, Recognizer
from wordshape.audio import load_audio
listener, sound = Listener(Recognizer.load(sys.argv[1])), load_audio(sys.argv[2])
for _ in range(2):
    time.sleep(0.2)
    start = time.perf_counter()
    assert listener.feed(sound)
    print(time.perf_counter() - start)"""


def faster(work, ours, peer, theirs):
    row(work, duration(ours), peer, duration(theirs), f"{theirs / ours:.1f}× as fast")


def longer(work, ours, other, theirs):
    row(work, duration(ours), other, duration(theirs), f"{ours / theirs:.1f}× as long")


def paused(samples):
    return np.concatenate([np.pad(one, (0, RATE // 2)) for one in samples])


def one_word(task):
    """The peer has no server, so every interface is held to the peer's bare time in Python."""
    samples, recognizer = task.samples[:100], Recognizer.load(task.model())
    phrases = [np.resize(np.concatenate(samples[i : i + 5]), 4 * RATE) for i in range(10)]
    files, stream, recognize = list(map(wav_bytes, samples)), paused(samples), partial(recognizer.recognize, rate=RATE)

    def compare(work, timing, clips=samples):
        ours, theirs = beside_local_wake(task, timing, clips)
        faster(work, ours, "local-wake", theirs)

    def whole(work):
        return lambda: best_time(work, 1) / len(samples)

    compare(f"One word of {len(recognizer.words)}", partial(each, recognize, samples, 1))
    compare("The same through a `Listener`, with its pause", whole(lambda: list(Listener(recognizer).listen([stream]))))
    with server("serve", task.model(), "--port", 0, "--wyoming-port", 0) as (_, ports), asyncio.Runner() as loop:
        compare("Through HTTP", partial(each, partial(Client(ports["http"]).ok, "POST", "/recognize"), files, 1))
        compare("Through the WebSocket, with its pause", whole(partial(stream_to, ports["http"], wav_bytes(stream))))
        compare("Through Wyoming", partial(each, lambda data: loop.run(transcribe(ports["tcp"], data)), files, 1))
    compare("A 4 s sound", partial(each, recognize, phrases, 1), phrases)


def many_words():
    samples = [clip.load() for clip in vowel_corpus(voices(10, skip=3), 1, vocabulary(10))]
    recognizers = (Recognizer().fit(vowel_corpus(voices(3), 1, vocabulary(count))) for count in (1000, 10))
    large, small = in_turn(*(partial(each, partial(one.recognize, rate=RATE), samples, 1) for one in recognizers))
    longer("One word of 1,000 (synthetic)", large, "our word of 10", small)


def processes(task):
    def seconds(*arguments):
        return lambda: command(*arguments)[0]

    clip, talk, model = task.folder / "word.wav", task.folder / "talk.wav", task.model()
    clip.write_bytes(wav_bytes(paused(task.samples[:1])))
    talk.write_bytes(wav_bytes(paused(task.samples[:100])))
    first, second = np.median(
        [list(map(float, command(sys.executable, "-c", _FIRST_WORDS, model, clip)[2].split())) for _ in range(5)], 0
    )
    longer("A listener's first word", first, "its second", second)
    ours, theirs = in_turn(
        seconds(*WORDSHAPE, "train", task.train, "-o", task.folder / "scratch"),
        seconds(*PEERS, "train", task.train, task.folder / "peer.pickle"),
        rounds=3,
    )
    faster("`train`, 40 words of 9 takes", ours, "librosa, hmmlearn", theirs)
    recognize = [*WORDSHAPE, "recognize", model, task.clips[0].audio]
    bare, name = [sys.executable, "-c", "import numpy, onnxruntime"], "importing NumPy and onnxruntime"
    ours, theirs = in_turn(seconds(*recognize), seconds(*bare), rounds=9)
    longer("`recognize` on one clip, the whole process", ours, name, theirs)
    for work, arguments in (
        ("Peak memory of that process", recognize),
        ("Peak memory of `listen --spot`", [*WORDSHAPE, "listen", model, "--spot", "--input", talk]),
    ):
        command(*arguments)  # which may have to compile
        row(work, f"{command(*arguments)[1]:.0f} MB", name, f"{command(*bare)[1]:.0f} MB", "")


def headline(task):
    header("The default model", "Work", "Ours", "Against", "Its figure", "Ratio")
    one_word(task)
    many_words()
    processes(task)
