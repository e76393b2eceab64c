"""Long runs: many clients on loopback, five hours through a pipe, and a quiet room in real time."""

import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
from common import WORDSHAPE, header, row, server
from interfaces import Client

from wordshape import Recognizer
from wordshape.audio import RATE, wav_bytes

N_CLIENTS, N_REQUESTS = 32, 5_000


def megabytes(process):
    return f"{process.memory_info().rss / 2**20:.0f}"


def load(task):
    recognizer, files = Recognizer.load(task.model()), list(map(wav_bytes, task.samples[:90]))
    answers = [recognizer.recognize(data).to_json() for data in files]
    malformed = [
        b"",
        b"not audio",
        files[0][:30],
        np.random.default_rng(0).bytes(20_000),
        wav_bytes(np.zeros(31 * RATE)),
    ]
    with server("serve", task.model(), "--port", 0) as (process, ports):
        memory = {}

        def attend(first):
            client, outcomes = Client(ports["http"]), Counter()
            for number in range(first, N_REQUESTS, N_CLIENTS):
                bad = number % 10 == 9
                status, reply = client.send(
                    "POST", "/recognize", malformed[number // 10 % 5] if bad else files[number % 90]
                )
                right = 400 <= status < 500 if bad else reply == answers[number % 90]
                outcomes["wrong" if not right else "refused" if bad else "right"] += 1
                if (number + 1) % 1000 == 0:
                    memory[number] = megabytes(process)
            return outcomes

        start = time.perf_counter()
        with ThreadPoolExecutor(N_CLIENTS) as pool:
            outcomes = sum(pool.map(attend, range(N_CLIENTS)), Counter())
        rate = N_REQUESTS / (time.perf_counter() - start)
    row(
        f"{N_CLIENTS} clients, {N_REQUESTS:,} requests, one in ten malformed",
        f"{outcomes['right']:,} the same as in Python, {outcomes['refused']:,} 4xx, {outcomes['wrong']} other; "
        f"{rate:.0f} a second; "
        f"{', '.join(memory[key] for key in sorted(memory))} MB after each 1,000",
    )


def piped(task):
    rng = np.random.default_rng(0)
    minute = np.concatenate([np.pad(one[:RATE], (0, 6 * RATE - len(one[:RATE]))) for one in task.samples[:10]])
    minute = wav_bytes(minute + 3e-4 * rng.standard_normal(len(minute)))
    quiet = wav_bytes(3e-4 * rng.standard_normal(20 * RATE))[44:]
    arguments = [*WORDSHAPE, "listen", task.model(), "--input", "-"]
    with (
        tempfile.TemporaryFile() as heard,
        subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=heard, bufsize=0) as child,
    ):
        process, memory, start = psutil.Process(child.pid), [], time.perf_counter()
        child.stdin.write(minute[:40] + b"\xff\xff\xff\xff")
        for number in range(1, 301):
            child.stdin.write(minute[44:])
            if number % 60 == 0:
                memory.append(megabytes(process))
        seconds = time.perf_counter() - start
        time.sleep(1)
        before, start = sum(process.cpu_times()[:2]), time.perf_counter()
        for at in range(0, len(quiet), 640):
            child.stdin.write(quiet[at : at + 640])
            time.sleep(max(0, start + (at + 640) / 2 / RATE - time.perf_counter()))
        share = (sum(process.cpu_times()[:2]) - before) / (time.perf_counter() - start)
        child.communicate()
        heard.seek(0)
        n_heard = len(heard.readlines())
    row(
        "Five hours through a pipe, a word every 6 s",
        f"{seconds:.0f} s; {n_heard:,} of 3,000 words accepted; {', '.join(memory)} MB after each hour",
    )
    row("A quiet room, piped in real time for 20 s", f"{100 * share:.1f}% of a core")


def soak(task):
    header("Long runs", "Run", "Outcome")
    load(task)
    piped(task)
