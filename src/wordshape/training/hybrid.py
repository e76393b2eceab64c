"""Training the hybrid, from a corpus to a model and its advice."""

from dataclasses import replace
from functools import partial

import numpy as np

from wordshape.corpus import UNKNOWN, Corpus
from wordshape.frontend import Utterance
from wordshape.frontend.frontend import FrontEnd
from wordshape.frontend.spectrum import STEP_S
from wordshape.parallel import Progress, single_threaded_blas, spread
from wordshape.recognizer.advice import Advice, Note
from wordshape.recognizer.hybrid import Hybrid
from wordshape.recognizer.settings import Settings
from wordshape.training.copies import Copier, SoundCache
from wordshape.training.patterns import hard_to_spot
from wordshape.training.plan import MAX_NEGATIVES, N_FOLDS, make_plan
from wordshape.training.review import alike_pairs, review, stray_negatives
from wordshape.training.statistics import sum_word
from wordshape.training.strays import word_in
from wordshape.training.takes import Takes
from wordshape.training.totals import Totals
from wordshape.training.trials import fit_caution, fit_weights, run_trials
from wordshape.training.tuning import Tuning


def fit_hybrid(
    corpus: Corpus,
    settings: Settings,
    front: FrontEnd,
    tuning: Tuning,
    skip_bad: bool,
    progress: Progress,
    cache: SoundCache | None,
) -> tuple[Hybrid, Takes[Utterance], Advice]:
    """The model, the takes that it was trained on, and the advice."""
    takes = Takes(corpus, word_in, skip_bad, progress)
    plan = make_plan(takes, tuning)
    words, notes = takes.words, takes.notes
    n_negatives, n_used = sum(clip.word == UNKNOWN for clip in takes.clips), len(plan.jobs) - len(words)
    if n_used < n_negatives:
        text = (
            f'Used {n_used} of the {n_negatives} "{UNKNOWN}" recordings, evenly spread: the limit is {MAX_NEGATIVES}.'
        )
        notes.append(Note("skipped", text))
    if cache is not None:
        cache.begin()
    kinds = tuple(dict.fromkeys([*tuning.whitenings, "shared", "sketch"]))
    copier = Copier(front, settings.recipe, tuning.variety, settings.seed, plan.n_copies, kinds, cache)
    summarise = partial(sum_word, copier, tuning, N_FOLDS + 1)
    counts = np.array([len(job[1]) for job in plan.jobs[: len(words)]])
    totals = Totals(front, settings, tuning, counts, plan.by_speaker, plan.typed)
    with single_threaded_blas:  # so that the sums, and with them the model, do not depend on the number of cores
        for word in spread(
            summarise, plan.jobs, stage="Learning words", progress=progress, batch=1, local=cache is not None
        ):
            totals.add(word)
        trials = run_trials(totals, progress)
        strays = stray_negatives(trials, words)
        hybrid = replace(totals.fit(dropped=strays)[0], weights=fit_weights(trials, tuning, plan.by_speaker))
        notes += strays.values()
        if plan.by_speaker:  # one voice's takes say little of how sure it will be of another's
            hybrid = replace(
                hybrid, calibration=hybrid.calibration.shifted(fit_caution(trials, len(words), tuning.caution))
            )
        if hybrid.patterns:
            seconds = [size * tuning.search.steps_per_state * STEP_S for size, _ in plan.jobs[: len(words)]]
            notes += hard_to_spot(hybrid.patterns, words, seconds)
        advice = review(
            hybrid,
            words,
            trials,
            alike_pairs(totals.nearest, hybrid, tuning.alike),
            plan.by_speaker,
            notes,
            totals.unlike,
        )
    return hybrid, takes, advice
