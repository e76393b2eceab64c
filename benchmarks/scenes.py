"""Real talk, espeak-ng's voices, and synthetic surroundings for them: what the fitting scripts learn from."""

import argparse
import csv
import json
import subprocess
from functools import cache
from pathlib import Path

import numpy as np

from wordshape import Corpus, read_corpus, training
from wordshape.audio import RATE, Converter, decode_stream
from wordshape.frontend import find_utterance
from wordshape.training.noises import make_noise, reverberate


def read_long(path):
    chunks = list(decode_stream(path))
    return Converter(chunks[0][1]).convert(np.concatenate([chunk for chunk, _ in chunks]), last=True)


def read_sentences(manifest):
    """The samples and the text of each row of a table with the columns path, start, end and text."""
    rows = list(csv.DictReader(manifest.read_text("utf-8").splitlines()))
    whole = {path: read_long(manifest.parent / path) for path in {row["path"] for row in rows}}
    return [
        (whole[r["path"]][round(float(r["start"]) * RATE) : round(float(r["end"]) * RATE)], r["text"]) for r in rows
    ]


def read_material(description, draws):
    """From the command line: the sentences, the corpora without the clips to exclude, and the number of draws."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("corpora", nargs="+", type=Path, help="name one twice to draw from it twice as often")
    parser.add_argument("--exclude", nargs="*", type=Path, default=[], help="every manifest that you will test on")
    parser.add_argument("--draws", type=int, default=draws)
    args = parser.parse_args()
    excluded = {clip.audio.resolve() for manifest in args.exclude for clip in read_corpus(manifest)}
    kept = {
        path: Corpus(c for c in read_corpus(path) if c.audio.resolve() not in excluded and find_utterance(c.load()))
        for path in set(args.corpora)
    }
    return read_sentences(args.sentences), [kept[path] for path in args.corpora], args.draws


def save_fitted(frontend, name, values):
    path = Path(training.__file__).with_name("calibration.json")
    tables = json.loads(path.read_bytes())
    tables[frontend][name] = values
    lines = [
        f' "{outer}": {{\n' + ",\n".join(f'  "{key}": {json.dumps(value)}' for key, value in table.items()) + "\n }"
        for outer, table in tables.items()
    ]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def espeak(text, *options):
    return subprocess.run(
        ["espeak-ng", *map(str, options)], input=text.encode(), capture_output=True, check=True
    ).stdout


def say(text, voice, rng):
    """Synthetic speech at a random pace and pitch, over a faint hiss."""
    wav = espeak(text, "--stdout", "-v", voice, "-s", rng.integers(115, 175), "-p", rng.integers(30, 70))
    samples = np.pad(Converter(22050).convert(np.frombuffer(wav[44:], "<i2"), last=True), 4000)
    return samples + 2e-4 * rng.standard_normal(len(samples), np.float32)


def make_clatter(n_samples, rng):
    """Knocks, rings and hisses over a background."""
    samples = make_noise(n_samples, rng) * 10 ** (-rng.uniform(0, 25) / 20)
    for start in rng.integers(n_samples - 500, size=rng.integers(1, 2 + n_samples // 3000)):
        times = np.arange(min(n_samples - start, 8000)) / RATE
        ring = np.sin(2 * np.pi * 10 ** rng.uniform(2.3, 3.85, (4, 1)) * times).sum(axis=0) / 2
        envelope = rng.uniform(0.3, 4) * np.exp(-times / 10 ** rng.uniform(-2.2, -0.7))
        samples[start : start + len(times)] += envelope * (make_noise(len(times), rng) if rng.random() < 0.5 else ring)
    return samples / samples.std()


def make_music(n_samples, rng):
    """Two random notes on every beat."""
    samples, beat = np.zeros(n_samples, np.float32), int(rng.uniform(0.12, 0.6) * RATE)
    harmonics, decay_s, slope = np.arange(1.0, 9)[:, None], 10 ** rng.uniform(-1, 0.3), rng.uniform(0.5, 2)
    for start in np.repeat(np.arange(0, n_samples, beat), 2):
        times = np.arange(min(n_samples - start, 2 * beat)) / RATE
        partials = np.sin((2 * np.pi * 55 * 2 ** (rng.integers(48) / 12) * harmonics * times).astype(np.float32))
        samples[start : start + len(times)] += (partials / harmonics**slope).sum(axis=0) * np.exp(-times / decay_s)
    return samples / samples.std()


@cache
def noises():
    kinds, rng = (make_noise, make_noise, make_clatter, make_clatter, make_music), np.random.default_rng(0)
    return [kind(6 * RATE, rng) for _ in range(60) for kind in kinds]


def some_noise(n_samples, rng):
    return np.resize(np.roll(noises()[rng.integers(len(noises()))], rng.integers(6 * RATE)), n_samples)


def loudness(samples):
    return np.sqrt(np.quantile(samples[: len(samples) // 80 * 80].reshape(-1, 80).var(axis=1), 0.8)) + 1e-5


def surround(samples, rng, talk=(), echo_share=0.55, noise_share=0.82, snr_db=(3, 25)):
    """The samples in a room, with noise or music behind them or, now and then, the babble of some `talk`."""
    level = loudness(samples)
    samples = reverberate(samples, rng) if rng.random() < echo_share else samples
    if rng.random() > noise_share:
        return samples
    if talk and rng.random() < 0.12:
        voices = [talk[i] for i in rng.integers(len(talk), size=3)]
        noise = sum(np.resize(np.roll(one, rng.integers(len(one))), len(samples)) / one.std() for one in voices) / 4
    else:
        noise = some_noise(len(samples), rng)
    return (samples + level * 10 ** (-rng.uniform(*snr_db) / 20) * noise).astype(np.float32)
