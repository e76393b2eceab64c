"""Misses and false alarms of the spotter, in long recordings whose words are labelled."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wordshape.arrays import Floats
from wordshape.audio import decode_stream
from wordshape.corpus import Clip, CorpusLike, read_corpus
from wordshape.errors import AudioError, CorpusError
from wordshape.listen import Spotter
from wordshape.names import MAX_CLIP_S, NEAR_MISS
from wordshape.parallel import Progress, limited_to, silent, spread
from wordshape.recognizer import Recognizer, Result

_SLACK_S = 0.15  # by which the middle of a find may lie outside its label


class Firing(NamedTuple):
    """Something that the spotter heard. It is a near miss if `result.word` is None."""

    recording: Clip
    result: Result
    label: Clip | None  # the occurrence that it found; None for a false alarm


class Tally(NamedTuple):
    occurrences: int
    missed: float | None  # in percent
    false_alarms: int
    false_alarms_an_hour: float


@dataclass(frozen=True)
class SpottingEvaluation:
    words: tuple[str, ...]
    occurrences: tuple[Clip, ...]  # the labels of taught words
    firings: tuple[Firing, ...]  # the most confident first
    seconds: float
    skipped: tuple[str, ...] = ()

    @cached_property
    def false_alarms(self) -> list[Firing]:
        return [one for one in self.firings if one.result.word and not one.label]

    @cached_property
    def misses(self) -> list[Clip]:
        found = {one.label for one in self.firings if one.result.word}
        return [label for label in self.occurrences if label not in found]

    def tally(self, word: str | None = None) -> Tally:
        """The figures for one word, or for all together."""
        n_said, n_missed = (sum(word in (None, one.word) for one in clips) for clips in (self.occurrences, self.misses))
        n_false = sum(word in (None, one.result.word) for one in self.false_alarms)
        return Tally(n_said, 100 * n_missed / n_said if n_said else None, n_false, 3600 * n_false / self.seconds)

    def curve(self) -> tuple[Floats, Floats]:
        """False alarms an hour and percent missed, as the threshold falls past each confidence that was heard."""
        confidences = np.array([np.inf, *(one.result.confidence for one in self.firings)])
        right = np.cumsum([0, *(one.label is not None for one in self.firings)])
        ends = np.flatnonzero(np.diff(confidences, append=-1))  # no threshold parts equal confidences
        return 3600 * (ends - right[ends]) / self.seconds, 100 - 100 * right[ends] / max(len(self.occurrences), 1)

    def to_json(self) -> dict[str, Any]:
        words = {word: self.tally(word)._asdict() for word in self.words}
        return {"hours": self.seconds / 3600, **self.tally()._asdict(), "words": words}


def is_running_speech(corpus: CorpusLike) -> bool:
    """Whether the clips are labelled stretches of long recordings, and not a file each."""
    clips = [clip for clip in read_corpus(corpus) if not clip.problem]
    if not clips or not all(map(_is_stretch, clips)):
        return False
    return len({clip.audio for clip in clips}) < len(clips) or any((clip.end_s or 0) > MAX_CLIP_S for clip in clips)


def evaluate_spotting(
    recognizer: Recognizer, corpus: CorpusLike, *, skip_bad: bool = False, progress: Progress = silent
) -> SpottingEvaluation:
    """Listen to the whole of each recording. Anything heard away from a label of that word is a false alarm."""
    recognizer.running()
    by_recording, problems = defaultdict[object, list[Clip]](list), []
    for clip in read_corpus(corpus):
        if clip.problem or not isinstance(clip.audio, Path):
            problems.append(clip.locate(clip.problem or "Spotting is measured on files, and this clip is not in one."))
        else:
            by_recording[clip.audio.resolve(), clip.channel].append(clip)
    groups, words, seconds = list(by_recording.values()), set(recognizer.words), 0.0
    recordings = [replace(labels[0], word="", start_s=None, end_s=None, origin="") for labels in groups]
    occurrences: list[Clip] = []
    firings: list[Firing] = []
    with limited_to(recognizer.threads):
        heard = spread(partial(_hear, recognizer), recordings, stage="Spotting", progress=progress, local=True)
    for recording, labels, outcome in zip(recordings, groups, heard, strict=True):
        if isinstance(outcome, AudioError):
            problems.append(str(outcome))
            continue
        results, length_s = outcome
        problems += [f"{one.title} is past the recording's end." for one in labels if (one.start_s or 0) >= length_s]
        said = [one for one in labels if one.word in words and (one.start_s or 0) < length_s]
        occurrences += said
        firings += pair_with_labels(recording, results, said)
        seconds += length_s
    if (problems and not skip_bad) or not seconds:
        raise CorpusError.listing(problems)
    firings.sort(key=lambda one: -one.result.confidence)
    return SpottingEvaluation(recognizer.words, tuple(occurrences), tuple(firings), seconds, tuple(problems))


def pair_with_labels(recording: Clip, results: Sequence[Result], labels: Sequence[Clip]) -> Iterator[Firing]:
    """Each label goes to the most confident result of its word whose middle it holds."""
    words = np.array([label.word for label in labels], str)
    starts, ends = np.array([(label.start_s or 0, label.end_s or np.inf) for label in labels]).reshape(-1, 2).T
    free = np.ones(len(labels), bool)
    for result in sorted(results, key=lambda one: -one.confidence):
        middle = ((result.start or 0) + (result.end or 0)) / 2
        outside = np.maximum(starts - middle, middle - ends)
        holding = (words == result.best) & (outside <= _SLACK_S)
        if len(places := np.flatnonzero(holding & free)):
            free[place := places[outside[places].argmin()]] = False
            yield Firing(recording, result, labels[place])
        elif result.word or not holding.any():  # a near miss may be an early glimpse of a word that was then found
            yield Firing(recording, result, None)


def _is_stretch(clip: Clip) -> bool:
    return isinstance(clip.audio, Path) and clip.start_s is not None


def _hear(recognizer: Recognizer, recording: Clip) -> tuple[list[Result], float] | AudioError:
    try:
        decoded = decode_stream(recording.name, recording.channel)
        first, rate = next(decoded, (None, 0))
        if first is None:
            return AudioError(f"{recording.title} holds no audio.")
        spotter = Spotter(recognizer, rate, least=NEAR_MISS)
        return list(spotter.listen(chain([first], (chunk for chunk, _ in decoded)))), spotter.seconds
    except AudioError as error:
        return error
