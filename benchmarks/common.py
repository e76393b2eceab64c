"""Timing, processes and data that the benchmarks share."""

import compileall
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import cached_property
from itertools import product
from pathlib import Path

import numpy as np
import psutil
from threadpoolctl import threadpool_limits

import wordshape
from wordshape import Corpus, Recognizer, read_corpus
from wordshape.audio import wav_bytes
from wordshape.parallel import limited_to
from wordshape.synth import make_voices, vowel_corpus
from wordshape.tables import write_csv

WORDSHAPE = [sys.executable, "-m", "wordshape"]
PEERS = [sys.executable, str(Path(__file__).with_name("peers.py"))]
SEED = 2027  # no setting was chosen on these voices


def best_time(work, repeats=3):
    """The shortest of some runs, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def each(function, items, repeats=3):
    """Seconds for one item."""
    function(items[0])
    return best_time(lambda: [function(item) for item in items], repeats) / len(items)


def in_turn(*timings, rounds=5):
    """The least that each timing gives. They take turns, so that a slow spell of the machine falls on all alike."""
    return np.min([[timing() for timing in timings] for _ in range(rounds)], axis=0).tolist()


@contextmanager
def one_core():
    with threadpool_limits(1), limited_to(1):
        yield


def command(*arguments):
    """A whole process's seconds, its peak memory in MB, and its output."""
    # A child inherits its parent's peak, so a small parent stands between.
    measure = "import resource as r, subprocess as s, sys, time; start = time.perf_counter()\n"
    measure += "s.run(sys.argv[1:], check=True)\n"
    measure += "print(time.perf_counter() - start, r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    done = subprocess.run([sys.executable, "-S", "-c", measure, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    *output, last = done.stdout.splitlines()
    seconds, peak = last.split()
    return float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10), "\n".join(output)


@contextmanager
def server(*arguments):
    """The process, and the port of each scheme that it announces."""
    with subprocess.Popen([*WORDSHAPE, *map(str, arguments)], stderr=subprocess.PIPE, text=True) as process:
        ports = {}
        for line in process.stderr:
            ports |= {scheme: int(port) for scheme, port in re.findall(r"(\w+)://[\d.]+:(\d+)", line)}
            if "http" in ports:
                break
        try:
            yield psutil.Process(process.pid), ports
        finally:
            process.terminate()


def duration(seconds):
    value, unit = (
        (seconds, "s") if seconds >= 0.999 else (seconds * 1e3, "ms") if seconds >= 0.999e-3 else (seconds * 1e6, "µs")
    )
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    print("|" + "---|" * len(columns))


def ratio_header(title):
    header(title, "Work", "Ours", "Peer", "Its time", "Ratio")


def ratio(work, ours, peer, theirs):
    row(work, duration(ours), peer, duration(theirs), f"{theirs / ours:.1f}×")


def voices(count, skip=0):
    men, women = (make_voices(kind, skip + count, SEED) for kind in ("man", "woman"))
    return [voice for pair in zip(men, women, strict=True) for voice in pair][skip : skip + count]


def vocabulary(count):
    """Five-vowel words with no vowel twice running."""
    words = ["".join(word) for word in product("aiueo", repeat=5) if all(map(str.__ne__, word, word[1:], strict=False))]
    return [words[i] for i in np.random.default_rng(SEED).permutation(len(words))[:count]]


def write_corpus(corpus, folder):
    """As WAV files in a folder per word and speaker, with a manifest beside it."""
    rows = []
    for number, clip in enumerate(corpus):
        path = folder / clip.word / clip.speaker / f"{number}.wav"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(wav_bytes(clip.load()))
        rows.append((os.path.relpath(path, folder.parent), clip.word, clip.speaker))
    write_csv(folder.with_suffix(".csv"), ["path", "word", "speaker"], rows)
    return folder.with_suffix(".csv")


class Task:
    """40 words with 9 takes each, or the user's own manifests; and models trained on them."""

    def __init__(self, folder, train=None, test=None):
        compileall.compile_dir(Path(wordshape.__file__).parent, quiet=1)  # as installing from a wheel does
        self.folder = folder
        train = read_corpus(train) if train else vowel_corpus(voices(3), 3, vocabulary(40))
        test = read_corpus(test) if test else vowel_corpus(voices(4, skip=3), 1, vocabulary(40))
        self.train, self.test = write_corpus(train, folder / "train"), write_corpus(test, folder / "test")
        self.clips = read_corpus(self.test).clips
        self.samples = [clip.load() for clip in self.clips]

    def model(self, frontend="whisper"):
        path = self.folder / f"{frontend}.wordshape"
        if not path.exists():
            Recognizer(frontend=frontend).fit(self.train).save(path)
        return path

    def subset(self, name, n_words, n_takes):
        corpus = read_corpus(self.train)
        clips = [clip for word in corpus.words[:n_words] for clip in [c for c in corpus if c.word == word][:n_takes]]
        return write_corpus(Corpus(clips), self.folder / name)

    @cached_property
    def local_wake(self):
        import peers

        corpus = read_corpus(self.train)
        return peers.LocalWake([clip.load() for clip in corpus], [clip.word for clip in corpus])
