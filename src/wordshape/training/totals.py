"""The sums of a whole vocabulary, from which a model is fitted with any fold left out."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from wordshape.arrays import Floats, Ints
from wordshape.classify import Ensemble
from wordshape.corpus import Clip
from wordshape.frontend.frontend import Frames, FrontEnd
from wordshape.frontend.pitch import pitch_shape, voiced_part
from wordshape.hmm import Chains
from wordshape.hmm.templates import Templates, word_chain
from wordshape.parallel import spread
from wordshape.recognizer.hybrid import Hybrid
from wordshape.recognizer.hybrid.parts import Parts
from wordshape.recognizer.hybrid.tones import Tones
from wordshape.recognizer.settings import Settings
from wordshape.training.alignment import smooth_means
from wordshape.training.likeness import Likeness, nearest_words
from wordshape.training.patterns import fit_patterns
from wordshape.training.statistics import Take, WordSums
from wordshape.training.tones import fit_tones, near_twins
from wordshape.training.tuning import Tuning

_fit_structure = partial(Ensemble.fit, n_classifiers=6, n_edges=500, shrinkage=0.5, n_components=128)


class Totals:
    def __init__(
        self, front: FrontEnd, settings: Settings, tuning: Tuning, takes: Ints, by_speaker: bool, typed: tuple[int, ...]
    ) -> None:
        self._front, self._settings, self._tuning = front, settings, tuning
        self._takes, self._by_speaker, self._typed = takes, by_speaker, typed
        self._words: list[WordSums] = []
        self._scatters: dict[tuple[str, int], Floats] = {}
        self.tests: list[tuple[int, Take, list[Frames]]] = []  # each with the index of its model

    @property
    def folds(self) -> list[int]:
        """Those that can be held out."""
        return sorted({take.fold for _, take, _ in self.tests})

    @property
    def unlike(self) -> list[Clip]:
        return [clip for word in self._words for clip in word.unlike if not clip.typed]

    @cached_property
    def nearest(self) -> list[list[Likeness]]:
        """The words most like each word."""
        every = np.ones(len(self._words[0].counts), np.float32)
        return nearest_words([_states(word, "shared", every) for word in self._words[: len(self._takes)]])

    def add(self, word: WordSums) -> None:
        """The words come first, and then the sounds to turn away, which have no say in the space."""
        self.tests += [(len(self._words), *test) for test in word.tests]
        if len(self._words) < len(self._takes):
            self._scatters |= {key: scatter + self._scatters.get(key, 0) for key, scatter in word.scatters.items()}
        word.scatters = {}
        self._words.append(word)

    def fit(self, without: int | None = None, dropped: Collection[int] = ()) -> tuple[Hybrid, Ints]:
        """A model with the default weights, and which models are in it: those with a take outside the fold left out."""
        tuning, settings, space = self._tuning, self._settings, self._front.space
        kept = np.array([fold != without for fold in range(len(self._words[0].counts))], np.float32)
        present = [i for i, word in enumerate(self._words) if kept @ word.counts.sum(axis=1) and i not in dropped]
        words = [self._words[index] for index in present]
        rows = [(label, edges) for label, word in enumerate(words) for fold, edges in word.edges if fold != without]
        labels, edges = zip(*rows, strict=True)
        parts = Parts(
            tuning.search,
            Chains.join([word_chain(word.counts.shape[1] - 2) for word in words]),
            {kind: self._templates(words, kind, kept) for kind in tuning.whitenings},
            _fit_structure(np.stack(edges), np.array(labels), seed=settings.seed),
            self._tones(present, without),
            replace(tuning.typed, words=self._typed) if self._typed else None,
        )
        points, sketches = ([_states(word, kind, kept) for word in words] for kind in ("shared", "sketch"))
        patterns = fit_patterns(space, points, sketches, len(self._takes), self._typed, tuning) if space else None
        takes, voices, n_folds = self._takes, self._by_speaker, len(self.folds)
        if without is not None:
            takes, voices = np.maximum(takes * (n_folds - 1) // n_folds, 1), voices and n_folds > 2
        fixed = tuning.weights, tuning.sharpness[self._by_speaker], tuning.calibration
        return Hybrid(self._front, settings.recipe, parts, patterns, takes, len(takes), voices, *fixed), np.array(
            present
        )

    def _tones(self, models: list[int], without: int | None) -> Tones | None:
        if not self._near_twins:
            return None
        shapes = [np.stack([shape for fold, shape in self._pitches[i] if fold != without]) for i in models]
        return fit_tones(shapes, self._near_twins, len(self._takes))

    @cached_property
    def _near_twins(self) -> dict[int, list[int]]:
        return near_twins(self.nearest, [len(word.sample) for word in self._words], self._tuning.twins)

    @cached_property
    def _pitches(self) -> list[list[tuple[int, Floats]]]:
        """Each with its fold. Few vocabularies need them, so the takes are read again for this."""

        def measure(word: WordSums) -> list[tuple[int, Floats]]:
            return [(take.fold, pitch_shape(voiced_part(take.speech()))) for take in word.sample]

        return list(spread(measure, self._words, local=True))

    def _templates(self, words: list[WordSums], kind: str, kept: Floats) -> Templates:
        sums, counts = zip(*(_sums(word, kind, kept) for word in words), strict=True)
        means = np.concatenate([smooth_means(total, count) for total, count in zip(sums, counts, strict=True)])
        n_words = len(self._takes)
        # All words share one background before them and one after, so that silence favours none.
        ends = np.cumsum([len(count) for count in counts])
        for side, states in ((0, np.r_[0, ends[:-1]]), (-1, ends - 1)):
            total, count = (sum(part[side] for part in parts[:n_words]) for parts in (sums, counts))
            means[states] = (total + 0.1 * means[states[:n_words]].mean(axis=0)) / (count + 0.1)
        spoken = np.concatenate(counts[:n_words])
        # The scatter was summed about the references, and these shifts move it to the means of the folds kept.
        whitening = self._tuning.whitenings[kind]
        offsets = np.concatenate([np.tensordot(kept, word.kinds[kind].sums, 1) for word in words[:n_words]])
        shifts = whitening.reduced(offsets / np.sqrt(np.maximum(spoken, 1))[:, None])
        scatter = sum(one for (own, fold), one in sorted(self._scatters.items()) if own == kind and kept[fold])
        within = (scatter - shifts.T @ shifts) / spoken.sum()
        all_counts = np.pad(spoken, (0, len(means) - len(spoken)))
        return whitening.templates(means, all_counts, within)


def _sums(word: WordSums, kind: str, kept: Floats) -> tuple[Floats, Floats]:
    """The sum and the number of each state's frames, over the folds kept."""
    own, counts = word.kinds[kind], kept @ word.counts
    return np.tensordot(kept, own.sums, 1) + counts[:, None] * own.reference, counts


def _states(word: WordSums, kind: str, kept: Floats) -> Floats:
    """The means of the word's own states, shape (n_states, n_dims)."""
    return smooth_means(*_sums(word, kind, kept))[1:-1]
