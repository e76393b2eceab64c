"""Cross-validation within the training set, and the weights and caution that it supports."""

from dataclasses import dataclass
from functools import partial
from itertools import chain, product

import numpy as np
from scipy.special import expit

from wordshape.arrays import Floats, Ints, ramp
from wordshape.frontend.frontend import Frames
from wordshape.names import SENSITIVITY
from wordshape.parallel import Progress, spread
from wordshape.recognizer.hybrid.model import Hybrid, weighted
from wordshape.training.statistics import Take
from wordshape.training.totals import Totals
from wordshape.training.tuning import Caution, Tuning

_STRAYS = np.linspace(-1, 5, 25)  # that a weight may make, in units of its leeway
_ONE_VOICE = 0.2  # of the leeway: takes by one voice flatter the parts that depend on the voice
_LEAST_CHANCE = 0.01  # keeps a mislabelled take from deciding


@dataclass(frozen=True, slots=True)
class Trial:
    """A held-out sound, judged by parts that were fitted without its fold."""

    take: Take
    original: bool  # and not a copy
    model: int  # that it belongs to: one of the words, or else a sound to turn away
    shortlist: Ints
    leads: dict[str, Floats]
    cues: dict[str, float]  # of the closest word
    log_odds: float  # of its being a word, before any caution

    def shares(self, hybrid: Hybrid) -> Floats:
        """The chance of each model on the shortlist."""
        return hybrid.shares(weighted(self.leads, hybrid.weights))

    def is_kept(self, hybrid: Hybrid) -> bool:
        """Whether it is right, and accepted at the default sensitivity."""
        confidence = self.shares(hybrid).max() * expit(hybrid.calibration.log_odds(self.cues, hybrid.n_words))
        return self.heard(hybrid) == self.model and confidence >= 1 - SENSITIVITY

    def heard(self, hybrid: Hybrid) -> int:
        return int(self.shortlist[self.shares(hybrid).argmax()])


def run_trials(totals: Totals, progress: Progress) -> list[Trial]:
    folds, trials = totals.folds, list[Trial]()
    for done, fold in enumerate(folds):
        progress("Testing", done, len(folds))
        tests = [test for test in totals.tests if test[1].fold == fold]
        trials += chain.from_iterable(spread(partial(_try, *totals.fit(without=fold)), tests, local=True))
    progress("Testing", len(folds), len(folds))
    return trials


def _try(hybrid: Hybrid, present: Ints, test: tuple[int, Take, list[Frames]]) -> list[Trial]:
    (model, take, heard), trials = test, []
    for frames in heard:
        evidence = hybrid.parts.weigh(frames, hybrid.recipe)
        best = int(hybrid.fuse(evidence)[: hybrid.n_words].argmax())
        cues = hybrid.cues(evidence, best)
        odds = hybrid.calibration_of(best).log_odds(cues, hybrid.n_words)
        trials.append(Trial(take, frames is heard[0], model, present[evidence.shortlist], evidence.leads, cues, odds))
    return trials


def fit_weights(trials: list[Trial], tuning: Tuning, by_speaker: bool) -> dict[str, float]:
    """The weights that make the held-out words likeliest, under a Gaussian prior around the defaults."""
    useful = [trial for trial in trials if len(trial.shortlist) > 1 and trial.model in trial.shortlist.tolist()]
    if not useful:
        return tuning.weights
    names, defaults = list(tuning.weights), np.array(list(tuning.weights.values()))
    leads = np.zeros((len(useful), tuning.search.n_best, len(names)))
    listed = np.arange(leads.shape[1]) < np.array([[len(trial.shortlist)] for trial in useful])
    for row, trial in enumerate(useful):
        for name in set(names) & set(trial.leads):
            own = trial.leads[name]
            leads[row, : len(own), names.index(name)] = own - own[trial.shortlist == trial.model]
    leeway = np.array([tuning.leeway.get(name, 0) for name in names]) * (1 if by_speaker else _ONE_VOICE)
    usual = np.linalg.norm(leads @ defaults) + 1e-9

    def cost(strays: Floats) -> float:
        # A larger weight must earn its place by a better ranking, not by wider margins, so all get the same scale.
        margins = leads @ np.maximum(defaults + strays * leeway, 0)
        margins *= tuning.sharpness[by_speaker] * usual / (np.linalg.norm(margins) + 1e-9)
        chances = 1 / (np.exp(np.minimum(margins, 50)) * listed).sum(axis=1)
        return float(0.5 * strays @ strays - np.log(chances + _LEAST_CHANCE).sum())

    strays: Floats = np.zeros(len(names))
    for _, part in product(range(3), np.flatnonzero(leeway)):  # one weight at a time
        strays = min((np.where(np.arange(len(names)) == part, stray, strays) for stray in _STRAYS), key=cost)
    return dict(zip(names, np.maximum(defaults + strays * leeway, 0).tolist(), strict=True))


def fit_caution(trials: list[Trial], n_words: int, caution: Caution) -> dict[str, float]:
    """How to shift the confidence: down, as far as the vocabulary needs and its held-out speakers can afford."""
    odds = [trial.log_odds for trial in trials if trial.original and trial.model < n_words]
    spare = np.quantile(odds, caution.lost) if odds else 0
    size = float(np.clip(spare, 0, caution.most * ramp(n_words, *caution.words)))
    return {"constant": -size, "noise": size * caution.in_noise}
