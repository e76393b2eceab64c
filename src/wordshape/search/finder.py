"""Every occurrence of the taught words in recordings of any length."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from heapq import nlargest
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from wordshape.corpus import Clip, read_inputs
from wordshape.errors import AudioError, SettingError
from wordshape.parallel import Progress, has_workers, limited_to, silent, single_threaded_blas, spread, unlimited
from wordshape.recognizer import Recognizer, Result
from wordshape.search.judging import Judge
from wordshape.search.sessions import Batch, Hearing, batches
from wordshape.search.tuning import SearchTuning

Input = str | os.PathLike[str] | Clip

_STAGE = "Seconds searched"


class Found(NamedTuple):
    recording: Clip
    result: Result


@dataclass(frozen=True)
class Searched:
    recording: Clip
    results: tuple[Result, ...]  # in order of their starts
    seconds: float
    problem: str = ""  # why it could not be read to its end


def find(
    recognizer: Recognizer, inputs: Input | Iterable[Input], *, top: int | None = None, progress: Progress = silent
) -> list[Found]:
    """The accepted occurrences in files, folders or clips, in order; or with `top`, each word's best candidates."""

    def sound(searched: Searched) -> Searched:
        if searched.problem:
            raise AudioError(searched.problem)
        return searched

    searched = map(sound, search(recognizer, recordings_of(inputs), top=top, progress=progress))
    return best_of(searched, top) if top else [Found(one.recording, each) for one in searched for each in one.results]


def recordings_of(inputs: Input | Iterable[Input], channel: int | None = None) -> list[Clip]:
    """The whole recordings that the inputs name, each once."""
    recordings: dict[object, Clip] = {}
    for given in [inputs] if isinstance(inputs, str | os.PathLike | Clip) else inputs:
        for clip in [given] if isinstance(given, Clip) else read_inputs([Path(given)], channel):
            named = isinstance(clip.audio, Path) and not clip.problem
            key = (os.path.realpath(clip.name), clip.channel) if named else clip
            recordings.setdefault(key, replace(clip, word="", start_s=None, end_s=None))
    return list(recordings.values())


def search(
    recognizer: Recognizer,
    recordings: Iterable[Clip],
    *,
    top: int | None = None,
    progress: Progress = silent,
    tuning: SearchTuning | None = None,
) -> Iterator[Searched]:
    """Each recording's outcome, as soon as it is known. With `top`, its results are all that `best_of` could choose."""
    if top is not None and top < 1:
        raise SettingError(f"The number of candidates must be 1 or more, not {top}.")
    judge = Judge.of(recognizer, top, tuning or SearchTuning())
    jobs = batches(recordings, judge.tuning.session_s)
    if has_workers():
        return chain.from_iterable(spread(partial(_search, judge), jobs, stage="Searching", progress=progress, batch=1))
    return _search_here(judge, jobs, unlimited(progress), recognizer.threads)


def best_of(searched: Iterable[Searched], top: int) -> list[Found]:
    """Each word's `top` most confident results in all the recordings, word by word and the best first."""
    best = defaultdict[str, list[Found]](list)
    for one in searched:
        for result in one.results:
            best[result.best or ""].append(Found(one.recording, result))
        for word in {result.best or "" for result in one.results}:
            best[word] = nlargest(top, best[word], key=lambda found: found.result.confidence)
    return [found for word in sorted(best) for found in best[word]]


def _search_here(judge: Judge, jobs: list[Batch], progress: Progress, threads: int | None) -> Iterator[Searched]:
    """One batch at a time on all the cores, so that memory does not grow with their number."""
    done_s, total_s = 0.0, sum(job.seconds for job in jobs)

    def heard(seconds: float) -> None:
        nonlocal done_s
        done_s += seconds
        progress(_STAGE, int(done_s), int(max(total_s, done_s)) + 1)

    for job in jobs:
        with limited_to(threads):
            searched = _search(judge, job, heard)
        yield from searched
    progress(_STAGE, int(done_s), int(done_s))


def _search(judge: Judge, batch: Batch, heard: Callable[[float], None] = lambda seconds: None) -> list[Searched]:
    hearing = Hearing(judge.front, batch, heard, judge.tuning.session_s)
    results: list[list[Result]] = [[] for _ in batch.recordings]
    with single_threaded_blas:
        for session in hearing:
            for number, result in judge(session):
                results[number].append(result)
    return [
        Searched(recording, _once_each(own), seconds, problem)
        for recording, own, seconds, problem in zip(
            batch.recordings, results, hearing.seconds, hearing.problems, strict=True
        )
    ]


def _once_each(results: list[Result]) -> tuple[Result, ...]:
    """An occurrence where two sessions overlap is found in both."""
    kept: list[Result] = []
    for result in sorted(results, key=lambda one: (one.best, one.start)):
        middle = ((result.start or 0) + (result.end or 0)) / 2
        if kept and kept[-1].best == result.best and middle < (kept[-1].end or 0):
            result = max(kept.pop(), result, key=lambda one: one.confidence)
        kept.append(result)
    return tuple(sorted(kept, key=lambda one: (one.start, one.end)))
