"""Fit the confidence and the spotting bar of typed words, and write them to `calibration.json`.

    python benchmarks/fit_typed.py SENTENCES.csv CORPUS... [--exclude MANIFEST...]

It draws vocabularies and test sounds as `fit_confidence.py` does, but types the words: all of them, or half. A corpus
whose labels are those of `arabic.txt` is said in Arabic, and any other in English. Run it after `fit_spotting.py`.
"""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from fit_confidence import KINDS, draw, faulty, fit, observe, others, pick, variants
from fit_spotting import needed_bars
from scenes import read_material, save_fitted

from wordshape import Corpus, typed_corpus
from wordshape.names import Frontend
from wordshape.synth.wordlist import gather_words
from wordshape.training import TUNINGS

ARABIC = gather_words((), (), Path(__file__).with_name("arabic.txt"))
# Other words are best told from a typed one in the shared space, where synthetic and real voices meet.
TYPED_KINDS = KINDS | {
    "stranger": (2.0, "+match, +advantage, +shared along, +shared worst stretch, -bar, few words, one word")
}
MIXED_SHARE = 0.3  # of the vocabularies
# More than for recorded words. Real voices match a typed word less well, so each false alarm saved costs more misses.
FALSE_AN_HOUR = 0.1
PHRASES = {
    "en": "hey kettle, okay robot, abracadabra, marvin, bumblebee, porcupine, hello toaster, terminator, grasshopper, "
    "hey barista, pineapple, lantern, athena, open sesame, kitchen radio, blueberry",
    "de": "hallo Kaffeemaschine, Rollladen, Wohnzimmer",
    "es": "oye casa, mariposa, enciende la luz",
    "fr": "bonjour maison, ordinateur",
}


def fit_bar(frontend, talk):
    """How far a typed word's bar lies from the one that its traits would give a recorded word."""
    draws = [typed_corpus(text, language) for language, texts in PHRASES.items() for text in texts.split(", ")]
    rows, bars = needed_bars(frontend, talk, draws, FALSE_AN_HOUR)
    shifts = bars - [sum(TUNINGS[frontend].bars[name] * value for name, value in row.items()) for row in rows]
    print(f"{frontend}: the bars shift by {shifts.mean():.3f}, give or take {shifts.std():.3f}")
    return round(float(shifts.mean()), 3)


def typed_takes(corpus):
    typed = typed_corpus(ARABIC, "ar") if set(corpus.words) == set(ARABIC) else typed_corpus(corpus.words)
    return [replace(clip, audio=cache(clip.audio)) for clip in typed]


def make_draws(sentences, corpora, n_draws, rng):
    common, distinct = pick(list(others(sentences, rng)), 400, rng), dict.fromkeys(corpora)
    versions = {clip: variants(clip, rng) for corpus in distinct for clip in corpus}
    material = {corpus: (list(faulty(corpus, rng, 100)), typed_takes(corpus)) for corpus in distinct}
    for corpus in (corpora * n_draws)[:n_draws]:
        faults, typed = material[corpus]
        recorded, test = draw(corpus, versions, faults, common, rng)
        if words := pick(recorded.words, len(recorded.words) // (1 + (rng.random() < MIXED_SHARE)) or 1, rng):
            yield Corpus([c for c in typed if c.word in words] + [c for c in recorded if c.word not in words]), test


def fit_confidence(frontend, draws):
    return fit([(kind, cues) for kind, cues in observe(frontend, draws) if cues["typed"]], TYPED_KINDS)


def main():
    sentences, corpora, n_draws = read_material(__doc__, 48)
    draws = list(make_draws(sentences, corpora, n_draws, np.random.default_rng(0)))
    for frontend in Frontend:
        save_fitted(frontend, "typed confidence", fit_confidence(frontend, draws))
        save_fitted(frontend, "typed bar", fit_bar(frontend, [samples for samples, _ in sentences]))


if __name__ == "__main__":
    main()
