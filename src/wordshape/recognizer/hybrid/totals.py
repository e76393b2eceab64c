"""The sums of a whole vocabulary, from which the parts are fitted with any fold left out."""

from functools import partial

import numpy as np

from wordshape.arrays import Floats
from wordshape.classify import Ensemble
from wordshape.frontend.encoder import WIDTH
from wordshape.hmm import Chains
from wordshape.hmm.templates import Templates, word_chain
from wordshape.recognizer.hybrid.parts import Parts
from wordshape.recognizer.hybrid.statistics import Probe, WordSums, smooth_means

_LAYER_WEIGHTS = np.array([1 / 3, 2 / 3], np.float32)
_SHRINKAGE = 0.5

_fit_structure = partial(Ensemble.fit, n_classifiers=6, n_edges=500, shrinkage=_SHRINKAGE, n_components=128)


class Totals:
    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._words: list[WordSums] = []
        self._scatters: list[Floats] = []
        self.probes: list[tuple[int, Probe]] = []  # each with the index of its model

    def add(self, word: WordSums) -> None:
        self.probes += [(len(self._words), probe) for probe in word.probes]
        self._scatters = self._scatters or [np.zeros_like(stream.scatter) for stream in word.streams]
        for total, stream in zip(self._scatters, word.streams, strict=True):
            total += stream.scatter
            stream.scatter = total
        self._words.append(word)

    def fit(self, without: int | None = None) -> tuple[Parts, list[int]]:
        """The parts, and the indices of the models in them: those that have a take outside the fold left out."""
        kept = np.array([fold != without for fold in range(len(self._words[0].counts))], np.float32)
        present = [index for index, word in enumerate(self._words) if kept @ word.counts.sum(axis=1)]
        words = [self._words[index] for index in present]
        *encoder, mfcc = (self._templates(words, stream, kept) for stream in range(len(self._scatters)))
        rows = [(label, edges) for label, word in enumerate(words) for fold, edges in word.edges if fold != without]
        labels, edges = zip(*rows, strict=True)
        structure = _fit_structure(np.stack(edges), np.array(labels), seed=self._seed)
        chains = Chains.join([word_chain(word.counts.shape[1] - 2) for word in words])
        return Parts(chains, encoder[0] if encoder else None, mfcc, structure), present

    def _templates(self, words: list[WordSums], stream: int, kept: Floats) -> Templates:
        counts = [kept @ word.counts for word in words]
        offsets = [np.tensordot(kept, word.streams[stream].sums, 1) for word in words]
        sums = [
            offset + count[:, None, None] * word.streams[stream].reference
            for word, offset, count in zip(words, offsets, counts, strict=True)
        ]
        means = np.concatenate([smooth_means(total, count) for total, count in zip(sums, counts, strict=True)])
        # All words share one background before them and one after, so that silence favours none.
        ends = np.cumsum([len(count) for count in counts])
        for side, states in ((0, np.r_[0, ends[:-1]]), (-1, ends - 1)):
            total, count = sum(part[side] for part in sums), sum(part[side] for part in counts)
            means[states] = (total + 0.1 * means[states].mean(axis=0)) / (count + 0.1)
        all_counts = np.concatenate(counts)
        # The scatter was summed about the references, and these shifts move it to the means of the folds kept.
        shifts = (np.concatenate(offsets) / np.sqrt(np.maximum(all_counts, 1))[:, None, None]).transpose(1, 0, 2)
        within = (np.tensordot(kept, self._scatters[stream], 1) - shifts.mT @ shifts) / all_counts.sum()
        weights, softness = (_LAYER_WEIGHTS, 0.0) if means.shape[2] == WIDTH else (np.ones(1, np.float32), 1.0)
        return Templates.fit(means, all_counts, within, weights, _SHRINKAGE, softness)
