"""The papers' methods: one classifier on the structure, or word HMMs. They always choose one of their words."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from wordshape.arrays import Floats, Ints
from wordshape.classify import Classifier, Ensemble, Gaussians, Machines, Neighbours, StreamMachines, TwoStage
from wordshape.classify.rows import Rows, collect
from wordshape.corpus import UNKNOWN, Corpus
from wordshape.errors import CorpusError, InputError
from wordshape.frontend import Utterance, add_deltas
from wordshape.hmm import WordModels, fit_words
from wordshape.names import MAX_STORED_CLIPS, MAX_SVM_WORDS, Method
from wordshape.parallel import Progress
from wordshape.recognizer.advice import Advice, Note
from wordshape.recognizer.settings import Settings
from wordshape.recognizer.takes import Takes
from wordshape.structure import Recipe

_SAMPLE = 64  # training clips whose margins set the scale of the confidence


@dataclass(frozen=True)
class StructureModel:
    recipe: Recipe
    classifier: Classifier

    def __post_init__(self) -> None:
        if self.classifier.n_features != self.recipe.n_edges:
            raise InputError("the classifier does not fit the structure")

    @property
    def n_words(self) -> int:
        return self.classifier.n_classes

    def scores(self, features: list[Floats]) -> Floats:
        return self.classifier.scores(np.stack(features))

    def features(self, utterance: Utterance) -> Floats:
        return structure_of(self.recipe, utterance)


@dataclass(frozen=True)
class HmmModel:
    models: WordModels

    def __post_init__(self) -> None:
        if self.models.states.n_features != 39:
            raise InputError("the word models do not fit the front end")

    @property
    def n_words(self) -> int:
        return len(self.models.chains.sizes)

    def scores(self, features: list[Floats]) -> Floats:
        return np.stack([self.models.scores(frames) for frames in features])

    def features(self, utterance: Utterance) -> Floats:
        return utterance.frames(deltas=2)


@dataclass(frozen=True)
class PaperModel:
    scorer: StructureModel | HmmModel
    sharpness: float

    @property
    def n_words(self) -> int:
        return self.scorer.n_words

    def judge(self, utterances: list[Utterance]) -> tuple[Floats, Floats]:
        """Scores and confidences, each of shape (n_utterances, n_words). The confidences are not calibrated."""
        scores = self.scorer.scores([self.scorer.features(utterance) for utterance in utterances])
        weights = np.exp(abs(self.sharpness) * (scores - scores.max(axis=1, keepdims=True)).astype(np.float64))
        return scores, weights / weights.sum(axis=1, keepdims=True)


def structure_of(recipe: Recipe, utterance: Utterance) -> Floats:
    """All the edges of an utterance, shape (n_edges,)."""
    return recipe.edges(utterance.frames(deltas=int(recipe.delta_streams))).ravel()


def fit_paper_model(
    corpus: Corpus, settings: Settings, skip_bad: bool, progress: Progress
) -> tuple[PaperModel, Corpus, Advice]:
    """The model, the clips that it was trained on, and the advice."""
    known = Corpus(clip for clip in corpus if clip.word != UNKNOWN)
    _check_limits(known, settings.method)
    scorer: StructureModel | HmmModel
    if settings.method is Method.HMM:
        takes = Takes(known, Utterance.frames, skip_bad, progress)
        frames = list(takes)
        scorer = HmmModel(fit_words(frames, takes.labels, prepare=add_deltas, progress=progress))
        sample = [add_deltas(take) for take in frames[:: len(frames) // _SAMPLE + 1]]
    else:
        takes = Takes(known, partial(structure_of, settings.recipe), skip_bad, progress)
        rows = collect(takes, len(known), settings.recipe.n_edges)
        scorer = StructureModel(settings.recipe, fit_classifier(settings, rows, takes.labels, progress))
        sample = [rows[i : i + 1][0] for i in range(0, len(rows), len(rows) // _SAMPLE + 1)]
    _check_limits(Corpus(takes.clips), settings.method)  # skipping may have left one word
    if len(known) < len(corpus):
        text = f'Skipped {len(corpus) - len(known)} "{UNKNOWN}" recordings: only the method "hybrid" uses them.'
        takes.notes.append(Note("skipped", text))
    top = np.sort(scorer.scores(sample), axis=1)
    sharpness = 6 / (float(np.median(top[:, -1] - top[:, -2])) + 1e-6)
    return PaperModel(scorer, sharpness), Corpus(takes.clips), Advice(notes=tuple(takes.notes))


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
            return Ensemble.fit(rows, labels, seed=seed, progress=progress)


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
