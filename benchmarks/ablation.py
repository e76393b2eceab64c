"""What each part of the hybrid adds, how well its confidence is calibrated, and whether it turns noise away.

    python benchmarks/ablation.py TASK... [--draws N] [--noise FOLDER]

A task is a folder of manifests, train-N.csv and test-N.csv.
"""

import argparse
from collections import defaultdict
from copy import copy
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from common import header, row
from scenes import read_long

from wordshape import Clip, Corpus, Recognizer, read_corpus
from wordshape.audio import RATE
from wordshape.evaluate import evaluate
from wordshape.training import TUNINGS

# The front end and the changes to its tuning; then the parts whose weights are zeroed, which takes no training again.
TRAININGS = [
    (
        "whisper",
        {},
        {
            "Default": [],
            "without structure": ["structure"],
            "without the MFCC models": ["mfcc"],
            "encoder models alone": ["cover", "shared", "mfcc", "contrast", "structure", "pitch"],
        },
    ),
    ("whisper", {"n_copies": 0}, {"without copies": []}),
    (
        "mfcc",
        {},
        {"`--frontend mfcc`": [], "without the sketch's models": ["sketch"], "without the MFCC models ": ["mfcc"]},
    ),
]


def figure(evaluation):
    """Top-1 accuracy; or, with untaught words, the share right at the threshold that lets 5% of those in."""
    others = [outcome.result.confidence for outcome in evaluation.outcomes if not outcome.taught]
    threshold = np.quantile(others, 0.95, method="inverted_cdf") if others else -1
    return 100 * np.mean([outcome.right and outcome.result.confidence > threshold for outcome in evaluation.taught])


def without(recognizer, names):
    other, model = copy(recognizer), recognizer._model
    other._opened = replace(model, weights=model.weights | dict.fromkeys(names, 0.0))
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
        for task, train in draws:
            recognizer = Recognizer(frontend=frontend).fit(train, tuning=replace(TUNINGS[frontend], **change))
            for name, dropped in variants.items():
                evaluation = evaluate(
                    without(recognizer, dropped), read_corpus(task / train.name.replace("train", "test"))
                )
                figures[name][task].append(figure(evaluation))
                if not (change or dropped):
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
