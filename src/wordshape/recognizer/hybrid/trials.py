"""Cross-validation within the training set, and the weights and caution that it supports."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from wordshape.arrays import Floats, Ints
from wordshape.parallel import Progress, spread
from wordshape.recognizer.hybrid.model import Hybrid
from wordshape.recognizer.hybrid.parts import N_BEST, NAMES
from wordshape.recognizer.hybrid.statistics import Probe
from wordshape.recognizer.hybrid.totals import Totals

_LEEWAY = np.array([0.0, 0.15, 0.0, 0.003])  # how far the weights may stray from the defaults on little evidence
_LET_IN = 0.025


@dataclass(frozen=True, slots=True)
class Trial:
    """A held-out sound, judged by parts that were fitted without its fold."""

    probe: Probe
    word: int | None  # None for a sound to turn away
    shortlist: Ints
    parts: Floats
    log_odds: float
    stranger_odds: float | None  # what it would have got if its word had not been taught

    def heard(self, weights: Floats) -> int:
        return int(self.shortlist[(self.parts @ weights).argmax()])


def run_trials(totals: Totals, whole: Hybrid, by_speaker: bool, progress: Progress) -> list[Trial]:
    folds = sorted({probe.take.fold for _, probe in totals.probes})
    trials: list[Trial] = []
    for done, fold in enumerate(folds):
        progress("Testing", done, len(folds))
        parts, present = totals.fit(without=fold)
        takes = np.maximum(whole.takes * (len(folds) - 1) // len(folds), 1)
        hybrid = replace(whole, parts=parts, takes=takes, several_voices=whole.several_voices and len(folds) > 2)
        probes = [pair for pair in totals.probes if pair[1].take.fold == fold]
        trials += spread(partial(_try, hybrid, np.array(present), by_speaker), probes, local=True)
    progress("Testing", len(folds), len(folds))
    return trials


def _try(hybrid: Hybrid, present: Ints, by_speaker: bool, pair: tuple[int, Probe]) -> Trial:
    model, probe = pair
    word = model if model < hybrid.n_words else None
    evidence = hybrid.parts.weigh(probe.sound)
    odds = hybrid.log_odds(evidence, int(hybrid.fuse(evidence)[: hybrid.n_words].argmax()))
    stranger_odds = None
    if word is not None and by_speaker and probe.original and hybrid.n_words > 2:
        rest = hybrid.parts.without(evidence, word)
        stranger_odds = hybrid.log_odds(rest, int(rest.scores[: hybrid.n_words].argmax()))
    return Trial(probe, word, present[evidence.shortlist], evidence.parts, odds, stranger_odds)


def fit_weights(hybrid: Hybrid, trials: list[Trial], by_speaker: bool) -> Floats:
    """The weights that make the held-out words likeliest, under a Gaussian prior around the defaults."""
    useful = [trial for trial in trials if len(trial.shortlist) > 1 and trial.word in trial.shortlist.tolist()]
    if not useful:
        return hybrid.weights
    parts, listed = np.zeros((len(useful), N_BEST, len(NAMES))), np.zeros((len(useful), N_BEST), bool)
    for row, trial in enumerate(useful):
        parts[row, : len(trial.parts)] = trial.parts - trial.parts[trial.shortlist == trial.word]
        listed[row, : len(trial.parts)] = True
    # Takes by one voice flatter the parts that depend on the voice, so they may move the weights much less.
    leeway = _LEEWAY * (1 if by_speaker else 0.2) * [0, hybrid.parts.encoder is not None, 0, 1]
    steps = np.linspace(-1, 5, 25)
    grid = np.array([[0, a, 0, b] for a in (steps if leeway[1] else [0]) for b in steps])
    candidates = np.maximum(hybrid.weights + grid * leeway, 0)
    costs = 0.5 * np.square(grid).sum(axis=1)
    # A larger weight must earn its place by a better ranking, not by wider margins, so each is put on the same scale.
    usual = np.sqrt(np.square(parts @ hybrid.weights).sum()) + 1e-9
    for index, weights in enumerate(candidates):
        margins = parts @ weights
        margins *= hybrid.sharpness * usual / (np.sqrt(np.square(margins).sum()) + 1e-9)
        chances = 1 / (np.exp(np.minimum(margins, 50)) * listed).sum(axis=1)
        costs[index] -= np.log(chances + 0.01).sum()  # the floor keeps a mislabelled take from deciding
    best: Floats = candidates[costs.argmin()].astype(np.float32)
    return best


def fit_caution(trials: list[Trial]) -> float:
    """Enough to let in one in 40 of the user's negatives, and of the words when each is taken as untaught."""
    negatives = [trial.log_odds for trial in trials if trial.word is None]
    strangers = [trial.stranger_odds for trial in trials if trial.stranger_odds is not None]
    caution = 0.0
    # A vocabulary can be full of near twins that strangers are not, so it may move the threshold less.
    for odds, most in ((negatives, 3.0), (strangers, 0.7)):
        if odds:
            caution = max(caution, min(float(np.quantile(odds, 1 - _LET_IN)), most) * len(odds) / (len(odds) + 10))
    return caution
