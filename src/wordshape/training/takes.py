"""Reading a training corpus, with an account of every clip that is not used."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from wordshape.arrays import Floats, Ints
from wordshape.audio import RATE
from wordshape.corpus import UNKNOWN, Clip, Corpus
from wordshape.errors import AudioError, CorpusError
from wordshape.frontend import Utterance
from wordshape.frontend.repeats import find_repeats
from wordshape.names import MAX_WORDS
from wordshape.parallel import Progress, spread
from wordshape.recognizer.advice import Note
from wordshape.training.context import find_take
from wordshape.training.pause import fitting_pause_s, longest_gap_s

_CLIPPED_SHARE = 0.01  # of the samples, at the peak
_LOUD = 0.01  # of full scale
_MOMENT = RATE // 5
_SUDDEN = 30  # times the median size of a sample


class Takes[Features]:
    """Iterate once for the features of each usable clip. Then `clips`, `labels`, `words` and `notes` describe them.

    A recording that holds its word several times becomes a clip for each. Bad rows stop the iteration only at its
    end, so that one error lists them all.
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
        self._gaps_s = defaultdict[str, list[float]](list)

    def __iter__(self) -> Iterator[Features]:
        problems = []
        clips = self._corpus.clips
        read = spread(partial(_read, self._extract), clips, stage="Reading", progress=self._progress)
        for reading in read:
            problems += [note.text for note in reading.notes if note.kind == "skipped"]
            self.notes += [note for note in reading.notes if note.kind != "skipped"]
            for clip, gap_s, features in reading.takes:
                self.clips.append(clip)
                if not (clip.typed or clip.word == UNKNOWN):
                    self._gaps_s[clip.word].append(gap_s)
                yield features
        if problems and not self._skip_bad:
            raise CorpusError.listing(problems)
        self.notes += [Note("skipped", f"Skipped {problem}") for problem in problems]
        self.words = Corpus(self.clips).words
        silent = [note for note in self.notes if note.kind in ("silent", "short") and note.words[0] not in self.words]
        if not self._skip_bad and (lost := {note.words[0]: note.text for note in silent}):
            raise CorpusError.listing(
                [f'No recording of "{word}" has any speech in it. {lost[word]}' for word in sorted(lost)]
            )
        if not self.words:
            raise CorpusError("There is no usable recording of any word.", *problems, *(note.text for note in silent))

    @property
    def pause_s(self) -> float:
        """The quiet that ends an utterance of these words."""
        return fitting_pause_s(self._gaps_s.values())

    @property
    def labels(self) -> Ints:
        """Each clip's index in `words`, or -1 for `_unknown`."""
        index = {UNKNOWN: -1} | {word: i for i, word in enumerate(self.words)}
        return np.array([index[clip.word] for clip in self.clips])


@dataclass
class _Reading[Features]:
    takes: list[tuple[Clip, float, Features]] = field(default_factory=list)  # each with its longest gap
    notes: list[Note] = field(default_factory=list)


def _read[Features](extract: Callable[[Utterance], Features], clip: Clip) -> _Reading[Features]:
    if not clip.word and not clip.problem:
        return _Reading(notes=[Note("skipped", f"{clip.title} has no word.")])
    try:
        utterance = find_take(clip)
        if clip.word == UNKNOWN:
            return _Reading([(clip, 0.0, extract(utterance))] if utterance else [])
        if utterance is None and _is_brief(clip.load()):
            return _Reading(notes=[_note("short", clip, "is too short to be a word, and was left out.")])
        if utterance is None:
            return _Reading(notes=[_note("silent", clip, f"seems silent, and was left out. {clip.other_channels()}")])
        takes, notes = _divide(clip, utterance)
    except AudioError as error:
        return _Reading(notes=[Note("skipped", str(error))])
    if _is_clipped(utterance.speech):
        notes.append(_note("clipped", clip, "is clipped: record it more quietly."))
    return _Reading([(take, longest_gap_s(speech), extract(speech)) for take, speech in takes], notes)


def _divide(clip: Clip, utterance: Utterance) -> tuple[list[tuple[Clip, Utterance]], list[Note]]:
    """A clip that was given a start has been cut by its labels, and is one take."""
    if clip.start_s is not None:
        return [(clip, utterance)], []
    repeats = find_repeats(utterance, clip.word)
    parts = [replace(clip, start_s=start_s, end_s=end_s) for start_s, end_s in repeats.takes]
    if takes := [(part, speech) for part in parts if (speech := find_take(part))]:
        text = f'holds "{clip.word}" {len(takes)} times, and was learnt as {len(takes)} takes.'
        text += "".join(f" The sound at {at:.1f} s is unlike them, and was left out." for at in repeats.strays)
        return takes, [_note("split", clip, text)]
    if repeats.n_sounds <= len(clip.word.split()):
        return [(clip, utterance)], []
    text = (
        f"has {repeats.n_sounds} different sounds with pauses between, and was learnt as one take. If they are several "
        "takes, give each a file or a label."
    )
    return [(clip, utterance)], [_note("pauses", clip, text)]


def _note(kind: str, clip: Clip, text: str) -> Note:
    return Note(kind, f"{clip.title} {text}".rstrip(), (clip.word,), clip.name)


def _is_brief(samples: Floats) -> bool:
    """Whether a clip with no speech in it is loud for a moment, and not silent or steady all through."""
    peak = np.abs(samples).max(initial=0)
    return bool(peak > _LOUD and (len(samples) < _MOMENT or peak > _SUDDEN * np.median(np.abs(samples))))


def _is_clipped(samples: Floats) -> bool:
    """Clipping piles samples up at the peak. A hum has as many just below it."""
    sizes = np.abs(samples)
    top, near = (np.count_nonzero(sizes >= share * sizes.max()) for share in (0.98, 0.9))
    return bool(top > _CLIPPED_SHARE * len(samples) and top > 1.3 * (near - top))
