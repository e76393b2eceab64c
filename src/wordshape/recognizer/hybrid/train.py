"""Training the hybrid, from a corpus to a model and its advice."""

from dataclasses import replace
from functools import partial

import numpy as np

from wordshape.corpus import UNKNOWN, Corpus
from wordshape.frontend import Utterance
from wordshape.frontend.encoder import Encoder
from wordshape.parallel import Progress, single_threaded_blas, spread
from wordshape.recognizer.advice import Advice, Note
from wordshape.recognizer.hybrid.model import Hybrid
from wordshape.recognizer.hybrid.plan import MAX_NEGATIVES, N_FOLDS, make_plan
from wordshape.recognizer.hybrid.review import review
from wordshape.recognizer.hybrid.sounds import Copier, SoundCache
from wordshape.recognizer.hybrid.statistics import sum_word
from wordshape.recognizer.hybrid.totals import Totals
from wordshape.recognizer.hybrid.trials import fit_caution, fit_weights, run_trials
from wordshape.recognizer.settings import Settings
from wordshape.recognizer.takes import Takes


def fit_hybrid(
    corpus: Corpus,
    settings: Settings,
    encoder: Encoder | None,
    skip_bad: bool,
    progress: Progress,
    cache: SoundCache | None,
) -> tuple[Hybrid, Corpus, Advice]:
    """The model, the clips that it was trained on, and the advice."""
    takes = Takes(corpus, _span_length, skip_bad, progress)
    lengths = list(takes)
    plan = make_plan(takes.clips, lengths, takes.words, encoder is not None)
    n_negatives, n_used = sum(clip.word == UNKNOWN for clip in takes.clips), len(plan.jobs) - len(takes.words)
    if n_used < n_negatives:
        text = (
            f'Used {n_used} of the {n_negatives} "{UNKNOWN}" recordings, evenly spread: the limit is {MAX_NEGATIVES}.'
        )
        takes.notes.append(Note("skipped", text))
    if cache is not None:
        cache.begin()
    summarise = partial(sum_word, Copier(encoder, settings.recipe, settings.seed, plan.n_copies, cache), N_FOLDS + 1)
    totals = Totals(settings.seed)
    with single_threaded_blas:  # so that the sums, and with them the model, do not depend on the number of cores
        for word in spread(
            summarise, plan.jobs, stage="Learning words", progress=progress, batch=1, local=cache is not None
        ):
            totals.add(word)
        counts = np.array([len(job[1]) for job in plan.jobs[: len(takes.words)]])
        hybrid = Hybrid.with_defaults(settings.recipe, totals.fit()[0], counts, plan.by_speaker)
        trials = run_trials(totals, hybrid, plan.by_speaker, progress)
        hybrid = replace(hybrid, weights=fit_weights(hybrid, trials, plan.by_speaker), caution=fit_caution(trials))
        advice = review(hybrid, takes.words, trials, plan.by_speaker, takes.notes)
    return hybrid, Corpus(clip for clip in takes.clips if clip.word != UNKNOWN), advice


def _span_length(utterance: Utterance) -> int:
    tight = utterance.tightened()
    return tight.stop - tight.first
