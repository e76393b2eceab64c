"""Cross-validation within the training set, and the weights and caution that it supports."""

from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from wordshape.arrays import Floats, Ints
from wordshape.parallel import Progress, spread
from wordshape.recognizer.hybrid.model import Hybrid, weighted
from wordshape.training.statistics import Probe
from wordshape.training.totals import Totals
from wordshape.training.tuning import Tuning

_STRAYS = np.linspace(-1, 5, 25)  # that a weight may make, in units of its leeway
_ONE_VOICE = 0.2  # of the leeway: takes by one voice flatter the parts that depend on the voice
_LEAST_CHANCE = 0.01  # keeps a mislabelled take from deciding


@dataclass(frozen=True, slots=True)
class Trial:
    """A held-out sound, judged by parts that were fitted without its fold."""

    probe: Probe
    word: int | None  # None for a sound to turn away
    shortlist: Ints
    leads: dict[str, Floats]
    log_odds: float
    stranger_odds: float | None  # what it would have got if its word had not been taught

    def heard(self, weights: dict[str, float]) -> int:
        return int(self.shortlist[weighted(self.leads, weights).argmax()])


def run_trials(totals: Totals, by_speaker: bool, progress: Progress) -> list[Trial]:
    folds, trials = totals.folds, list[Trial]()
    for done, fold in enumerate(folds):
        progress("Testing", done, len(folds))
        probes = [pair for pair in totals.probes if pair[1].take.fold == fold]
        trials += spread(partial(_try, *totals.fit(without=fold), by_speaker), probes, local=True)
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
    return Trial(probe, word, present[evidence.shortlist], evidence.leads, odds, stranger_odds)


def fit_weights(trials: list[Trial], tuning: Tuning, by_speaker: bool) -> dict[str, float]:
    """The weights that make the held-out words likeliest, under a Gaussian prior around the defaults."""
    useful = [trial for trial in trials if len(trial.shortlist) > 1 and trial.word in trial.shortlist.tolist()]
    if not useful:
        return tuning.weights
    names, defaults = list(tuning.weights), np.array(list(tuning.weights.values()))
    leads = np.zeros((len(useful), tuning.search.n_best, len(names)))
    listed = np.arange(leads.shape[1]) < np.array([[len(trial.shortlist)] for trial in useful])
    for row, trial in enumerate(useful):
        for name in set(names) & set(trial.leads):
            own = trial.leads[name]
            leads[row, : len(own), names.index(name)] = own - own[trial.shortlist == trial.word]
    leeway = np.array([tuning.leeway.get(name, 0) for name in names]) * (1 if by_speaker else _ONE_VOICE)
    usual = np.linalg.norm(leads @ defaults) + 1e-9

    def cost(strays: Floats) -> float:
        # A larger weight must earn its place by a better ranking, not by wider margins, so all get the same scale.
        margins = leads @ np.maximum(defaults + strays * leeway, 0)
        margins *= tuning.sharpness * usual / (np.linalg.norm(margins) + 1e-9)
        chances = 1 / (np.exp(np.minimum(margins, 50)) * listed).sum(axis=1)
        return float(0.5 * strays @ strays - np.log(chances + _LEAST_CHANCE).sum())

    strays: Floats = np.zeros(len(names))
    for _, part in product(range(3), np.flatnonzero(leeway)):  # one weight at a time
        strays = min((np.where(np.arange(len(names)) == part, stray, strays) for stray in _STRAYS), key=cost)
    return dict(zip(names, np.maximum(defaults + strays * leeway, 0).tolist(), strict=True))


def fit_caution(trials: list[Trial], let_in: float) -> float:
    """Enough to let in only that share of the user's negatives, and of the words when each is taken as untaught."""
    negatives = [trial.log_odds for trial in trials if trial.word is None]
    strangers = [trial.stranger_odds for trial in trials if trial.stranger_odds is not None]
    caution = 0.0
    # A vocabulary can be full of near twins that strangers are not, so it may move the threshold less.
    for odds, most in ((negatives, 3.0), (strangers, 0.7)):
        if odds:
            caution = max(caution, min(float(np.quantile(odds, 1 - let_in)), most) * len(odds) / (len(odds) + 10))
    return caution
