"""How soon the spotter fires, and its share of a core beside openWakeWord's and Porcupine's, fed 80 ms at a time.

    python benchmarks/wake.py TAKES LABELS [--minutes 30] [--crowd CORPUS]

TAKES teach one word, and LABELS say where it is in long recordings. The first of those is used. `--crowd` also times a
model of many words.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import openwakeword
import pvporcupine
from common import header, row
from scenes import read_long

from wordshape import Recognizer, Spotter, read_corpus
from wordshape.audio import RATE
from wordshape.training.noises import make_noise

CHUNK = 1280
TURN = 60 * RATE


def porcupine():
    engine, waiting = pvporcupine.create(keywords=["alexa"]), []

    def feed(chunk):
        waiting.extend(chunk.tolist())
        while len(waiting) >= engine.frame_length:
            engine.process(waiting[: engine.frame_length])
            del waiting[: engine.frame_length]

    return feed


def shares(feeds, samples):
    """Each one's CPU time, in all threads, as a percentage of the audio's length. They take a minute each in turn."""
    spent = np.zeros(len(feeds))
    for start in range(0, len(samples) - TURN + 1, TURN):
        for number, feed in enumerate(feeds):
            began = time.process_time()
            for chunk in samples[start : start + TURN].reshape(-1, CHUNK):
                feed(chunk)
            spent[number] += time.process_time() - began
    return 100 * spent * RATE / (len(samples) // TURN * TURN)


def waits(recognizer, samples, ends):
    spotter, found = Spotter(recognizer), []
    for at in range(0, len(samples), CHUNK):
        began, results = time.perf_counter(), spotter.feed(samples[at : at + CHUNK])
        now = spotter.seconds + time.perf_counter() - began
        found += [now - end for result in results for end in ends if result.start < end < result.end + 0.5]
    return 1000 * np.array(found)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("takes", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--minutes", type=int, default=30)
    parser.add_argument("--crowd", type=Path)
    args = parser.parse_args()
    models = {
        "wordshape": Recognizer().fit(args.takes),
        "`--frontend mfcc`": Recognizer(frontend="mfcc").fit(args.takes),
    }
    if args.crowd:
        crowd = Recognizer().fit(args.crowd)
        models[f"{len(crowd.words)} words"] = crowd
    labels, word = read_corpus(args.labels).clips, models["wordshape"].words[0]
    talk = (read_long(labels[0].audio)[: args.minutes * TURN] * 32767).clip(-32768, 32767).astype(np.int16)
    quiet = (20 * make_noise(5 * TURN, np.random.default_rng(0))).astype(np.int16)
    found = waits(models["wordshape"], talk, [c.end_s for c in labels if (c.word, c.audio) == (word, labels[0].audio)])
    print("From the word's end: median {:.0f} ms, 95th percentile {:.0f} ms".format(*np.percentile(found, [50, 95])))
    paths = [path for path in openwakeword.get_pretrained_model_paths() if "alexa" in path]
    header("Percent of a core", "", *models, "openWakeWord", "Porcupine")
    for name, samples in (("Talk", talk), ("A quiet room", quiet)):
        feeds = [*(Spotter(model).feed for model in models.values()), openwakeword.Model(paths).predict, porcupine()]
        row(name, *(f"{share:.2f}" for share in shares(feeds, samples)))


if __name__ == "__main__":
    main()
