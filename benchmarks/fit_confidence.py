"""Fit the hybrid's confidence, and write `calibration.json`.

    python benchmarks/fit_confidence.py CORPUS... [--exclude MANIFEST...]

It teaches many small random vocabularies from each corpus, and asks each about taught words, untaught words and
synthetic clatter. Name every manifest that you will report figures on in `--exclude`: its clips are left out.
"""

import argparse
import json
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from wordshape.frontend.augment import make_noise, reverberate
from wordshape.recognizer.hybrid.sounds import Sound

from wordshape.corpus import Clip, Corpus, read_corpus
from wordshape.frontend import find_utterance
from wordshape.frontend.encoder import Encoder
from wordshape.frontend.excerpt import Excerpt
from wordshape.parallel import spread
from wordshape.recognizer import Recognizer
from wordshape.recognizer.hybrid import SoundCache, confidence

NOISE = "(noise)"


class KeepingCache(SoundCache):
    def begin(self):
        pass


def degrade(clip, rng):
    """The clip in a room, in noise."""
    samples = clip.load()
    wet = np.pad(samples, 2400)
    wet = reverberate(wet, rng) if rng.random() < 0.6 else wet
    return Clip(wet + make_noise(len(wet), rng) * samples.std() * 10 ** (-rng.uniform(5, 25) / 20), clip.word)


def clatter(rng):
    """Knocks, rings and hisses over a background."""
    n_samples = int(rng.uniform(0.6, 2.5) * 16000)
    samples = make_noise(n_samples, rng) * 10 ** (-rng.uniform(0, 40) / 20)
    for _ in range(rng.integers(1, 8)):
        times = np.arange(n_samples - rng.integers(n_samples - 2000)) / 16000
        envelope = np.exp(-times / rng.uniform(0.01, 0.25)) * (1 - np.exp(-times / 10 ** rng.uniform(-3, -1)))
        ring = sum(np.sin(2 * np.pi * 10 ** rng.uniform(2, 3.85) * times) for _ in range(rng.integers(1, 8))) / 2
        samples[-len(times) :] += (
            (make_noise(len(times), rng) if rng.random() < 0.5 else ring) * envelope * rng.random()
        )
    return Clip(0.05 * samples, NOISE)


def pick(items, count, rng):
    return [items[i] for i in rng.permutation(len(items))[:count]]


def draw(corpus, degraded, noises, rng):
    """A training set, and test clips: taught and untaught words alike, a quarter of them in the teachers' voices."""
    words = pick(corpus.words, min(rng.choice([1, 2, 3, 5, 8, 12, 20, 30]), len(corpus.words) * 3 // 4), rng)
    sparse = len(corpus) < len(corpus.speakers) * len(corpus.words) / 2  # most speakers said only a few of the words
    speakers = pick(corpus.speakers, rng.integers(8, 30) if sparse else rng.choice([1, 1, 2, 3, 4]), rng)
    n_takes = rng.choice([1, 2, 3, 5])
    train = Corpus(
        clip
        for word in words
        for speaker in speakers
        for clip in [clip for clip in corpus if (clip.word, clip.speaker) == (word, speaker)][:n_takes]
    )
    test, used, taught = pick(noises, 20, rng), set(train), set(train.words)
    for kind, count in (((True, True), 12), ((True, False), 12), ((False, True), 36), ((False, False), 36)):
        pool = [c for c in corpus if c not in used and (c.speaker in speakers, c.word in taught) == kind]
        test += [degraded[clip] if rng.random() < 0.25 else clip for clip in pick(pool, count, rng)]
    return train, test


def observe(recognizer, hybrid, sounds, clip):
    evidence = hybrid.parts.weigh(sounds[clip])
    scores = hybrid.fuse(evidence)
    best = int(scores.argmax())
    taught = clip.word in recognizer.words
    kind = (
        "right"
        if recognizer.words[best] == clip.word
        else "wrong"
        if taught
        else "noise"
        if clip.word == NOISE
        else "stranger"
    )
    return kind, hybrid.cues(evidence, best), scores - scores[recognizer.words.index(clip.word)] if taught else None


def logistic(rows, against):
    cues = np.stack([cue[1:] for kind, cue, _ in rows if kind in ("right", against)])
    right = [kind == "right" for kind, _, _ in rows if kind in ("right", against)]
    scaler = StandardScaler().fit(cues)
    model = LogisticRegression(C=0.3, max_iter=1000, class_weight="balanced").fit(scaler.transform(cues), right)
    slopes = model.coef_[0] / scaler.scale_
    return np.r_[model.intercept_[0] - slopes @ scaler.mean_, slopes]


def fit(frontend, draws):
    encoder, cache, sounds, rows = Encoder.open() if frontend == "whisper" else None, KeepingCache(), {}, []
    for train, test in draws:
        recognizer = Recognizer(frontend=frontend).fit(train, skip_bad=True, cache=cache)
        hybrid = recognizer._trained.model
        for clip in (clip for clip in test if clip not in sounds):
            utterance = find_utterance(clip.load())
            sounds[clip] = utterance and Sound(Excerpt.of(utterance.tightened()), encoder, hybrid.recipe)
        rows += spread(partial(observe, recognizer, hybrid, sounds), [clip for clip in test if sounds[clip]])
    margins = [margin for _, _, margin in rows if margin is not None]
    losses = {k: sum(np.logaddexp.reduce(k * margin) for margin in margins) for k in range(15, 80, 5)}
    print(f"{frontend}: {len(rows)} trials; the likeliest sharpness is {min(losses, key=losses.get)}")
    table = np.stack([logistic(rows, "stranger"), logistic(rows, "noise")], axis=1)
    return dict(zip(confidence.CUES, table.round(3).tolist(), strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path, help="name one twice to draw from it twice as often")
    parser.add_argument("--exclude", nargs="*", type=Path, default=[])
    parser.add_argument("--draws", type=int, default=200)
    args, rng = parser.parse_args(), np.random.default_rng(0)
    excluded = {clip.audio.resolve() for manifest in args.exclude for clip in read_corpus(manifest)}
    corpora = {path: Corpus(c for c in read_corpus(path) if c.audio.resolve() not in excluded) for path in args.corpora}
    degraded = {clip: degrade(clip, rng) for corpus in corpora.values() for clip in corpus}
    noises = [clatter(rng) for _ in range(600)]
    draws = [draw(corpora[args.corpora[i % len(args.corpora)]], degraded, noises, rng) for i in range(args.draws)]
    tables = {frontend: fit(frontend, [pair for pair in draws if len(pair[0])]) for frontend in ("whisper", "mfcc")}
    Path(confidence.__file__).with_name("calibration.json").write_text(json.dumps(tables, indent=1) + "\n")


if __name__ == "__main__":
    main()
