"""Time `find` on one hour and on ten, beside local-wake's encoder with DTW. Leave the machine alone meanwhile.

python benchmarks/searching.py EXAMPLES.csv RECORDING

The recording is repeated to fill the hours, as a WAV of 115 MB an hour in the folder for temporary files.
"""

import argparse
import sys
import tempfile
import wave
from pathlib import Path

import numpy as np
from common import WORDSHAPE, command, duration, header, row
from peers import LocalWake

from wordshape import read_corpus
from wordshape.audio import RATE, decode_whole


def write_hours(path, samples, hours):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        hour = (32767 * np.resize(samples, round(3600 * RATE * min(hours, 1))).clip(-1, 1)).astype("<i2")
        for _ in range(max(round(hours), 1)):
            file.writeframes(hour)
    return path


def peer(examples, recording):
    """Each minute is encoded once, and every example is matched anywhere in it by librosa's subsequence DTW."""
    corpus = read_corpus(examples)
    searcher = LocalWake([np.pad(clip.load(), RATE // 2) for clip in corpus], [clip.word for clip in corpus])
    with wave.open(str(recording)) as file:
        while len(minute := np.frombuffer(file.readframes(60 * RATE), "<i2")) > 5 * RATE:
            searcher.search(minute / np.float32(32768))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("examples", type=Path)
    parser.add_argument("recording", type=Path)
    parser.add_argument("--hours", type=float, nargs="+", default=[1, 10], help="the peer gets only the first")
    parser.add_argument("--peer", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.peer:
        return peer(args.examples, args.recording)
    samples = np.concatenate(list(decode_whole(args.recording)))
    with tempfile.TemporaryDirectory() as folder:
        model, long = Path(folder, "model"), Path(folder, "long.wav")
        command(*WORDSHAPE, "train", args.examples, "-o", model)
        command(*WORDSHAPE, "find", model, write_hours(long, samples, 0.01))  # compiles the kernels
        header(f"Searching for {len(read_corpus(args.examples).words)} words", "Program", "Hours", "Time", "Memory")
        for hours in args.hours:
            programs = {"wordshape find": [*WORDSHAPE, "find", model, write_hours(long, samples, hours)]}
            if hours == args.hours[0]:
                programs["local-wake with DTW"] = [sys.executable, __file__, args.examples, long, "--peer"]
            for name, arguments in programs.items():
                seconds, peak_mb, _ = command(*arguments)
                row(name, f"{hours:g}", duration(seconds), f"{peak_mb:.0f} MB")


if __name__ == "__main__":
    main()
