"""Reading a training corpus, with an account of every clip that is not used."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Generic, TypeVar

import numpy as np

from wordshape.arrays import Floats, Ints
from wordshape.corpus import UNKNOWN, Clip, Corpus
from wordshape.errors import AudioError, CorpusError
from wordshape.frontend import Utterance, find_utterance
from wordshape.names import MAX_WORDS
from wordshape.parallel import MANY_CLIPS, Progress, spread
from wordshape.recognizer.advice import Note

Features = TypeVar("Features")

_CLIPPED_SHARE = 0.01  # of the samples, at the peak


class Takes(Generic[Features]):
    """Iterate once for the features of each usable clip. Then `clips`, `labels`, `words` and `notes` describe them.

    Bad rows stop the iteration only at its end, so that one error lists them all.
    """

    def __init__(
        self, corpus: Corpus, extract: Callable[[Utterance], Features], skip_bad: bool, progress: Progress
    ) -> None:
        if len(corpus.words) > MAX_WORDS:
            raise CorpusError(f"The corpus has {len(corpus.words):,} words; the limit is {MAX_WORDS:,}.")
        self._corpus, self._extract, self._skip_bad, self._progress = corpus, extract, skip_bad, progress
        self.clips: list[Clip] = []
        self.notes: list[Note] = []
        self.words: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[Features]:
        problems = []
        clips = self._corpus.clips
        read = spread(
            partial(_read, self._extract), clips, stage="Reading", progress=self._progress, fork=len(clips) > MANY_CLIPS
        )
        for clip, (features, note) in zip(self._corpus, read, strict=True):
            if note and note.kind == "skipped":
                problems.append(note.text)
            elif note:
                self.notes.append(note)
            if features is not None:
                self.clips.append(clip)
                yield features
        if problems and not self._skip_bad:
            raise CorpusError.listing(problems)
        self.notes += [Note("skipped", f"Skipped {problem}") for problem in problems]
        self.words = Corpus(self.clips).words
        if not self._skip_bad and (lost := sorted(set(self._corpus.words) - set(self.words))):
            raise CorpusError.listing([f'No recording of "{word}" has any speech in it.' for word in lost])
        if not self.words:
            raise CorpusError("\n".join(["There is no usable recording of any word.", *problems]))

    @property
    def labels(self) -> Ints:
        """Each clip's index in `words`, or -1 for `_unknown`."""
        index = {UNKNOWN: -1} | {word: i for i, word in enumerate(self.words)}
        return np.array([index[clip.word] for clip in self.clips])


def _read(extract: Callable[[Utterance], Features], clip: Clip) -> tuple[Features | None, Note | None]:
    if not clip.word and not clip.problem:
        return None, Note("skipped", f"{clip.title} has no word.")
    try:
        utterance = find_utterance(clip.load())
    except AudioError as error:
        return None, Note("skipped", str(error))
    note = None
    if clip.word != UNKNOWN and utterance is None:
        note = Note("silent", f"{clip.title} seems silent, and was left out.", (clip.word,), clip.name)
    elif clip.word != UNKNOWN and utterance and _is_clipped(utterance.speech):
        note = Note("clipped", f"{clip.title} is clipped: record it more quietly.", (clip.word,), clip.name)
    return None if utterance is None else extract(utterance), note


def _is_clipped(samples: Floats) -> bool:
    sizes = np.abs(samples)
    return bool(np.count_nonzero(sizes >= 0.98 * sizes.max()) > _CLIPPED_SHARE * len(samples))
