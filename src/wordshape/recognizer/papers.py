"""The papers' methods: one classifier on the structure, or word HMMs. They always choose one of their words."""

from dataclasses import dataclass, replace

import numpy as np

from wordshape.arrays import Floats
from wordshape.classify import Classifier
from wordshape.errors import InputError
from wordshape.frontend import Utterance, add_deltas
from wordshape.frontend.frontend import Folder, FrontEnd
from wordshape.frontend.mfcc import N_CEPSTRA
from wordshape.hmm import WordModels
from wordshape.names import Frontend
from wordshape.structure import Recipe


@dataclass(frozen=True)
class StructureModel:
    recipe: Recipe
    classifier: Classifier
    front: FrontEnd | None = None  # for a structure over the encoder's frames, and not the papers' MFCC

    def __post_init__(self) -> None:
        if self.classifier.n_features != self.recipe.n_edges:
            raise InputError("the classifier does not fit the structure")
        n_dims = self.recipe.n_dims
        if not (n_dims <= self.front.widths["shared"] if self.front else n_dims == N_CEPSTRA):
            raise InputError("the structure does not fit the front end")

    @property
    def n_words(self) -> int:
        return self.classifier.n_classes

    def scores(self, features: list[Floats]) -> Floats:
        return self.classifier.scores(np.stack(features))

    def features(self, utterance: Utterance) -> Floats:
        return structure_of(self.recipe, utterance, self.front)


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

    @property
    def front(self) -> FrontEnd | None:
        return self.scorer.front if isinstance(self.scorer, StructureModel) else None

    def opened(self, folder: Folder) -> PaperModel:
        """A stored model, ready for use."""
        if not (isinstance(self.scorer, StructureModel) and self.scorer.front):
            return self
        return replace(self, scorer=replace(self.scorer, front=self.scorer.front.opened(folder)))

    def judge(self, utterances: list[Utterance]) -> list[tuple[Floats, Floats]]:
        """For each, every word's score and confidence, both of shape (n_words,). The latter is not calibrated."""
        scores = self.scorer.scores([self.scorer.features(utterance) for utterance in utterances])
        weights = np.exp(abs(self.sharpness) * (scores - scores.max(axis=1, keepdims=True)).astype(np.float64))
        return list(zip(scores, weights / weights.sum(axis=1, keepdims=True), strict=True))


def encoder_front(folder: Folder) -> FrontEnd:
    """The front end for structures over the encoder. Its margins are fixed, since they move every event."""
    return replace(FrontEnd.named(Frontend.WHISPER, folder), reach=0, cleaning=0)


def structure_of(recipe: Recipe, utterance: Utterance, front: FrontEnd | None = None) -> Floats:
    """All the edges of an utterance, shape (n_edges,): over the papers' MFCC, or a front end's shared frames."""
    # The margins around the speech stay in. Silence is the same in every word, so edges to it place the other events.
    frames = front.hear(utterance).plain("shared")[:, : recipe.n_dims] if front else utterance.frames()
    return recipe.edges(add_deltas(frames, 1) if recipe.delta_streams else frames).ravel()
