"""What each part of the hybrid adds, how well its confidence is calibrated, and whether it turns noise away.

    python benchmarks/ablation.py TASK... [--draws N] [--noise FOLDER]

A task is a folder of manifests, train-N.csv and test-N.csv.
"""

import argparse
import os
import tempfile
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

import numpy as np
from common import header, row
from listening import read_long

from wordshape import Clip, Corpus, Recognizer, read_corpus
from wordshape.audio import RATE
from wordshape.evaluate import evaluate
from wordshape.frontend.encoder import graph, session
from wordshape.recognizer.hybrid import parts, plan


@contextmanager
def no_silence():
    """The encoder on the bare clip, prepared in a cache of its own."""
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, XDG_CACHE_HOME=folder):
        forget_encoder()
        with patch.multiple(graph, _BEFORE=0, _AFTER=np.array([1498, 1499])):
            yield
    forget_encoder()


def forget_encoder():
    session._open_session.cache_clear()
    session._prepare.cache_clear()


def no_copies():
    return patch.object(plan, "_MOST_COPIES", {True: 0, False: 0})


def no_warps():
    return patch.object(parts, "_WARP_COSTS", np.where(parts._WARP_COSTS > 0, 9, 0).astype(np.float32))


# Each training is tested with some parts' weights at zero, which takes no training again.
TRAININGS = [
    (
        "whisper",
        ExitStack,
        {
            "Default": [],
            "without structure": ["structure"],
            "without the MFCC models": ["mfcc"],
            "encoder models alone": ["structure", "mfcc", "contrast"],
        },
    ),
    ("whisper", no_copies, {"without copies": []}),
    ("whisper", no_silence, {"without the built-in silence": []}),
    ("mfcc", ExitStack, {"`--frontend mfcc`": [], "without structure ": ["structure"]}),
    ("mfcc", no_copies, {"without copies ": []}),
    ("mfcc", no_warps, {"without the vocal-tract search": []}),
]


def figure(evaluation):
    """Top-1 accuracy; or, with untaught words, the share right at the threshold that lets 5% of those in."""
    others = [outcome.result.confidence for outcome in evaluation.outcomes if not outcome.taught]
    threshold = np.quantile(others, 0.95, method="inverted_cdf") if others else -1
    return 100 * np.mean([outcome.right and outcome.result.confidence > threshold for outcome in evaluation.taught])


def without(recognizer, names):
    other, model = Recognizer(frontend=recognizer.settings.frontend), recognizer._trained.model
    weights = np.where(np.isin(parts.NAMES, names), 0, model.weights)
    other._fitted = replace(recognizer._trained, model=replace(model, weights=weights))
    return other


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", nargs="+", type=Path)
    parser.add_argument("--draws", type=int)
    parser.add_argument("--noise", type=Path)
    args, outcomes, let_in = parser.parse_args(), defaultdict(list), defaultdict(list)
    noises = [read_long(path) for path in sorted(args.noise.iterdir())] if args.noise else []
    cuts = Corpus(
        Clip(noise[at : at + RATE], "_unknown") for noise in noises for at in range(0, len(noise) - RATE, RATE)
    )
    draws = [(task, train) for task in args.tasks for train in sorted(task.glob("train-*.csv"))[: args.draws]]
    header("Ablation", "", *(task.name for task in args.tasks), "Mean")
    for frontend, change, variants in TRAININGS:
        figures = defaultdict(lambda: defaultdict(list))
        with change():
            for task, train in draws:
                recognizer = Recognizer(frontend=frontend).fit(train)
                for name, dropped in variants.items():
                    evaluation = evaluate(
                        without(recognizer, dropped), read_corpus(task / train.name.replace("train", "test"))
                    )
                    figures[name][task].append(figure(evaluation))
                    if change is ExitStack and not dropped:
                        outcomes[frontend, evaluation.let_in is not None] += evaluation.outcomes
                        let_in[frontend] += [one.result.word is not None for one in evaluate(recognizer, cuts).outcomes]
        for name, by_task in figures.items():
            means = [np.mean(values) for values in by_task.values()]
            row(name.strip(), *(f"{value:.1f}" for value in [*means, np.mean(means)]))
    bounds = list(pairwise([0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.001]))
    header("Right, by confidence (% and clips)", "", *(f"{low:g} to {min(high, 1):g}" for low, high in bounds))
    for (frontend, mixed), found in outcomes.items():
        bins = [[one.right for one in found if low <= one.result.confidence < high] for low, high in bounds]
        row(
            f"{frontend}, {'some words untaught' if mixed else 'all words taught'}",
            *(f"{100 * np.mean(b):.0f} ({len(b)})" if b else "-" for b in bins),
        )
    for frontend, flags in let_in.items():
        print(f"\n{frontend}: {sum(flags)} of {len(flags)} one-second cuts of noise let in, over all the models.")


if __name__ == "__main__":
    main()
