"""Fit the confidence of words in a row, and write `sequences.json`.

    python benchmarks/fit_sequences.py SENTENCES.csv CORPUS... [--exclude MANIFEST...]

The corpora must name their speakers. Each draw teaches a vocabulary, and reads strings of it, strings with an untaught
word and other talk, both freely and under a grammar. A whole is right with the product of its parts' chances.
"""

import json
from pathlib import Path

import numpy as np
from scenes import read_material
from scipy.optimize import minimize
from scipy.special import expit, log_expit
from strings import spliced_draw, synthetic_draw

from wordshape import Recognizer, training
from wordshape.names import Frontend
from wordshape.recognizer.sequences import PAUSE_CUES, WORD_CUES, Sequencer, Sequencing, hear_steps

N_TALK = 4  # sentences in each draw
STRANGE_SHARE = 0.25  # of the weight, for all that must be turned away
SHRINKAGE = 0.005


def grammar_for(models, n_words, rng):
    """The arcs of sentences with a few choices for each word. Most often, `models` is one of them."""
    choices = [{model, *rng.integers(n_words, size=rng.choice([0, 1, 3]))} - {None} or {0} for model in models]
    if rng.random() < 0.2:
        place = rng.integers(len(choices))
        choices[place : place + 1] = [[], [{rng.integers(n_words)}], [choices[place], {0, 1}]][rng.integers(3)]
    return np.array([(place, place + 1, model) for place, own in enumerate(choices or [{0}]) for model in own])


def observe(frontend, draw, rng):
    """Each reading, whether it is right, and whether the right answer could have been given."""
    recognizer = Recognizer(frontend=frontend).fit(draw.takes)
    front, space, patterns = recognizer.running()
    numbers, settings = {word: i for i, word in enumerate(recognizer.words)}, Sequencing({}, {})
    for samples, text in draw.strings:
        steps, said = hear_steps(front, samples), [numbers.get(word) for word in text]
        arcs = grammar_for(said, len(numbers), rng)
        allowed = arcs[-1, 1] == len(said) and all([i, i + 1, model] in arcs.tolist() for i, model in enumerate(said))
        for own, possible in ((None, None not in said), (arcs, allowed)):
            if reading := Sequencer(settings, space, patterns, own).read(steps):
                yield reading, reading.models == said, possible


def fit(frontend, observed):
    readings, right, possible = zip(*observed, strict=True)
    right, possible = np.array(right), np.array(possible)
    words = np.array([[cues[name] for name in WORD_CUES] for one in readings for cues in one.word_cues])
    pauses = np.array([[one.pause_cues[name] for name in PAUSE_CUES] for one in readings])
    parts = np.block(
        [[words, np.zeros((len(words), len(PAUSE_CUES)))], [np.zeros((len(pauses), len(WORD_CUES))), pauses]]
    )
    owners = np.concatenate(
        [np.repeat(np.arange(len(right)), [len(one.models) for one in readings]), range(len(right))]
    )
    weights = np.where(possible, (1 - STRANGE_SHARE) / possible.mean(), STRANGE_SHARE / (1 - possible.mean()))

    def log_chances(slopes):
        return np.minimum(np.bincount(owners, log_expit(parts @ slopes)), -1e-9)

    def loss(slopes):
        logs = log_chances(slopes)
        pull = weights * np.where(right, -1, np.exp(logs) / -np.expm1(logs))
        value = -weights @ np.where(right, logs, np.log(-np.expm1(logs))) + SHRINKAGE * slopes @ slopes
        return value, (pull[owners] * expit(-parts @ slopes)) @ parts + 2 * SHRINKAGE * slopes

    slopes = minimize(loss, np.zeros(parts.shape[1]), jac=True).x.round(3)
    accepted = log_chances(slopes) > np.log(0.5)
    print(
        f"{frontend}: of {possible.sum()} strings, {right[possible].mean():.1%} are right and "
        f"{(right & accepted)[possible].mean():.1%} accepted too; {accepted[~possible].mean():.1%} of the rest get in"
    )
    return {
        "word_slopes": dict(zip(WORD_CUES, slopes[: len(WORD_CUES)].tolist(), strict=True)),
        "pause_slopes": dict(zip(PAUSE_CUES, slopes[len(WORD_CUES) :].tolist(), strict=True)),
    }


def make_draws(sentences, corpora, n_draws, rng):
    for number in range(n_draws):
        corpus = [*corpora, None][number % (len(corpora) + 1)]
        draw = spliced_draw(corpus, rng) if corpus else synthetic_draw(rng)
        talk = [sentences[i] for i in rng.integers(len(sentences), size=N_TALK)]
        draw.strings.extend((samples, [None] * min(len(text.split()), 5)) for samples, text in talk)
        yield draw


def main():
    rng, observed = np.random.default_rng(0), {frontend: [] for frontend in Frontend}
    for draw in make_draws(*read_material(__doc__, draws=48), rng):
        for frontend, rows in observed.items():
            rows += observe(frontend, draw, rng)
    tables = {frontend: fit(frontend, rows) for frontend, rows in observed.items()}
    Path(training.__file__).with_name("sequences.json").write_text(json.dumps(tables, indent=1) + "\n")


if __name__ == "__main__":
    main()
