"""Training the papers' methods."""

from functools import partial

import numpy as np

from wordshape.arrays import Floats, Ints
from wordshape.classify import Classifier, Ensemble, Gaussians, Machines, Neighbours, StreamMachines, TwoStage
from wordshape.classify.rows import Rows, collect
from wordshape.corpus import UNKNOWN, Corpus
from wordshape.errors import CorpusError
from wordshape.frontend import Utterance, add_deltas
from wordshape.frontend.frontend import Folder
from wordshape.hmm.fitting import fit_words
from wordshape.names import MAX_STORED_CLIPS, MAX_SVM_WORDS, Frontend, Method
from wordshape.parallel import Progress
from wordshape.recognizer.advice import Advice, Note
from wordshape.recognizer.papers import HmmModel, PaperModel, StructureModel, encoder_front, structure_of
from wordshape.recognizer.settings import Settings
from wordshape.training.takes import Takes

_SAMPLE = 64  # training clips whose margins set the scale of the confidence


def fit_paper_model(
    corpus: Corpus, settings: Settings, encoder: Folder, skip_bad: bool, progress: Progress
) -> tuple[PaperModel, Takes[Floats], Advice]:
    """The model, the takes that it was trained on, and the advice."""
    known = Corpus(clip for clip in corpus if clip.word != UNKNOWN)
    _check_limits(known, settings.method)
    scorer: StructureModel | HmmModel
    if settings.method is Method.HMM:
        takes = Takes(known, Utterance.frames, skip_bad, progress)
        frames = list(takes)
        scorer = HmmModel(fit_words(frames, takes.labels, prepare=add_deltas, progress=progress))
        sample = [add_deltas(take) for take in frames[:: len(frames) // _SAMPLE + 1]]
    else:
        front = encoder_front(encoder) if settings.frontend is Frontend.WHISPER else None
        takes = Takes(known, partial(structure_of, settings.recipe, front=front), skip_bad, progress)
        rows = collect(takes, len(known), settings.recipe.n_edges)
        scorer = StructureModel(settings.recipe, fit_classifier(settings, rows, takes.labels, progress), front)
        sample = [rows[i : i + 1][0] for i in range(0, len(rows), len(rows) // _SAMPLE + 1)]
    _check_limits(Corpus(takes.clips), settings.method)  # skipping may have left one word
    if len(known) < len(corpus):
        text = f'Skipped {len(corpus) - len(known)} "{UNKNOWN}" recordings: only the method "hybrid" uses them.'
        takes.notes.append(Note("skipped", text))
    top = np.sort(scorer.scores(sample), axis=1)
    sharpness = 6 / (float(np.median(top[:, -1] - top[:, -2])) + 1e-6)
    return PaperModel(scorer, sharpness), takes, Advice(notes=tuple(takes.notes))


def fit_classifier(settings: Settings, rows: Rows, labels: Ints, progress: Progress) -> Classifier:
    """The classifier that a structure method names."""
    n_streams, n_mixtures, seed = settings.recipe.n_streams, settings.n_mixtures, settings.seed
    match settings.method:
        case Method.NN:
            return Neighbours.fit(rows, labels)
        case Method.NM:
            return Gaussians.fit_nearest_mean(rows, labels)
        case Method.MD:
            return Gaussians.fit(rows, labels, density=False)
        case Method.GM:
            return Gaussians.fit(rows, labels, n_mixtures=n_mixtures, seed=seed)
        case Method.SVM:
            return Machines.fit(rows, labels, progress=progress)
        case Method.LDA_SVM:
            return StreamMachines.fit(rows, labels, n_streams=n_streams, progress=progress)
        case Method.LDA_LDA:
            return TwoStage.fit(rows, labels, n_streams=n_streams, n_mixtures=n_mixtures, seed=seed, progress=progress)
        case _:
            return Ensemble.fit(rows, labels, choose_edges=settings.choose_edges, seed=seed, progress=progress)


def _check_limits(corpus: Corpus, method: Method) -> None:
    if len(corpus.words) == 1:
        raise CorpusError(f'The method "{method}" chooses between words, so it needs at least two. "hybrid" takes one.')
    if method in (Method.NN, Method.SVM, Method.LDA_SVM) and len(corpus) > MAX_STORED_CLIPS:
        raise CorpusError(
            f'The method "{method}" keeps every clip, so its limit is {MAX_STORED_CLIPS:,} clips, and the corpus has '
            f'{len(corpus):,}. Use "rdsa", "lda-lda" or "hybrid".'
        )
    if method in (Method.SVM, Method.LDA_SVM) and len(corpus.words) > MAX_SVM_WORDS:
        raise CorpusError(
            f'The method "{method}" has a machine for every pair of words, so its limit is {MAX_SVM_WORDS:,} words, '
            f'and the corpus has {len(corpus.words):,}. Use "rdsa", "lda-lda" or "hybrid".'
        )
