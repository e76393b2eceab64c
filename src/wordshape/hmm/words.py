"""Whole-word HMMs with one diagonal Gaussian a state: the papers' point of comparison."""

from dataclasses import dataclass

from wordshape.arrays import Floats
from wordshape.classify.gaussians import Gaussians
from wordshape.errors import InputError
from wordshape.hmm.chains import Chains, stretch


@dataclass(frozen=True)
class WordModels:
    states: Gaussians
    chains: Chains

    def __post_init__(self) -> None:
        if self.states.n_classes != len(self.chains.entry):
            raise InputError("the states and their transitions differ in number")

    def scores(self, frames: Floats) -> Floats:
        """Each word's Viterbi log likelihood per frame, shape (n_words,), for frames of shape (n_frames, n_dims)."""
        frames = stretch(frames, int(self.chains.sizes.max()))
        frames = frames[:: self.chains.stride(len(frames))]
        if frames.shape[1] != self.states.n_features:
            raise InputError(f"The models take {self.states.n_features} dimensions, not {frames.shape[1]}.")
        return self.chains.totals(self.states.scores(frames)) / len(frames)
