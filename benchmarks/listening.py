"""How well the listener hears real speech in a stream, and how often it fires when it should not.

python benchmarks/listening.py TRAIN TEST --noise FOLDER --others CORPUS... [--frontend mfcc] [--hours 1]
"""

import argparse
from pathlib import Path

import numpy as np
from scenes import read_long

from wordshape import Listener, Recognizer, read_corpus
from wordshape.audio import RATE


def splice(clips, rng):
    """The clips with pauses of 0.5 to 2 s and levels over a range of 20 dB; and each one's offset and level."""
    parts, offsets, levels, at = [], [], [], 0
    for clip in clips:
        samples = clip.load()
        samples = samples / np.abs(samples).max() * 10 ** (rng.uniform(-26, -6) / 20)
        parts += [samples, np.zeros(round(rng.uniform(0.5, 2) * RATE), np.float32)]
        offsets.append(at)
        levels.append(samples.std())
        at += len(samples) + len(parts[-1])
    return np.concatenate(parts).astype(np.float32), np.array([*offsets, at]), np.array(levels)


def hear(recognizer, stream):
    """Each accepted result, with the time in the stream at which it came."""
    listener, size = Listener(recognizer), RATE // 100
    heard = [
        (r, (at + size) / RATE) for at in range(0, len(stream), size) for r in listener.feed(stream[at : at + size])
    ]
    return [(result, at) for result, at in heard + [(r, len(stream) / RATE) for r in listener.finish()] if result.word]


def compare(name, recognizer, clips, stream, offsets):
    lengths = [len(clip.load()) for clip in clips]
    singles = [recognizer.recognize(stream[at : at + n], RATE) for at, n in zip(offsets, lengths, strict=False)]
    owners = [[] for _ in clips]
    for result, at in hear(recognizer, stream):
        owners[np.searchsorted(offsets, (result.start + result.end) / 2 * RATE + RATE // 4) - 1].append((result, at))
    once = [[result.word for result, _ in own] == [clip.word] for own, clip in zip(owners, clips, strict=True)]
    alone = [single.word == clip.word for single, clip in zip(singles, clips, strict=True)]
    waits = [
        1000 * (own[0][1] - at / RATE - s.end)
        for own, at, s in zip(owners, offsets, singles, strict=False)
        if own and s.end
    ]
    median, late = np.percentile(waits, [50, 95])
    print(
        f"{name}: {100 * np.mean(once):.1f}% heard once and right; {100 * np.mean(alone):.1f}% singly. From the word's "
        f"end to the result, in audio: median {median:.0f} ms, 95th percentile {late:.0f} ms.",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--noise", type=Path, required=True, help="a folder of noise recordings")
    parser.add_argument("--others", type=Path, nargs="*", default=[], help="corpora of words that were not taught")
    parser.add_argument("--frontend")
    parser.add_argument("--hours", type=float, default=1)
    args, rng = parser.parse_args(), np.random.default_rng(0)
    recognizer, clips = Recognizer(frontend=args.frontend).fit(args.train), read_corpus(args.test).clips
    noises = [read_long(path) for path in sorted(args.noise.iterdir())]
    noises = [noise / noise.std() for noise in noises]

    stream, offsets, levels = splice(clips, rng)
    compare("Digital silence between clips", recognizer, clips, stream, offsets)
    compare("Faint hiss", recognizer, clips, stream + 1e-4 * rng.standard_normal(len(stream), np.float32), offsets)
    noise = np.resize(np.concatenate(noises), len(stream)) * np.median(levels) * 10 ** (-15 / 20)
    compare("Noise 15 dB below the median clip", recognizer, clips, stream + noise.astype(np.float32), offsets)

    listener, n_fired, n_sounds = Listener(recognizer), 0, 0
    while listener.seconds < 3600 * args.hours:
        noise = noises[rng.integers(len(noises))]
        length = round(rng.uniform(5, 30) * RATE)
        results = listener.feed(
            noise[rng.integers(len(noise) - length) :][:length] * 10 ** (rng.uniform(-55, -20) / 20)
        )
        n_fired, n_sounds = n_fired + sum(bool(result.word) for result in results), n_sounds + len(results)
    print(
        f"{listener.seconds / 3600:.2f} hours of noise at -55 to -20 dB: {n_fired} triggers in {n_sounds} sounds.",
        flush=True,
    )

    for path in args.others:
        others = [clip for clip in read_corpus(path) if clip.word not in recognizer.words]
        picked = [others[i] for i in rng.integers(len(others), size=round(1700 * args.hours))]
        stream = splice(picked, rng)[0]
        n_fired = sum(bool(result.word) for result in Listener(recognizer).listen([stream]))
        print(
            f"{len(picked)} other words from {path.parent.name}: "
            f"{n_fired * 3600 * RATE / len(stream):.0f} triggers an hour ({100 * n_fired / len(picked):.1f}%)."
        )


if __name__ == "__main__":
    main()
