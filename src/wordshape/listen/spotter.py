"""Hearing words in the middle of talk, as it happens.

Every step is sketched and matched against every word, which is cheap. Where a word's match peaks, that stretch is heard
properly, and judged against the background.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from wordshape.arrays import Floats, Ints
from wordshape.audio import RATE, Converter, level_db, made_up_sound
from wordshape.frontend.spectrum import STEP_S
from wordshape.frontend.stream import BLOCK, FrameStream
from wordshape.listen.base import StreamListener
from wordshape.names import MAX_SOUND_S
from wordshape.parallel import limited_to, single_threaded_blas
from wordshape.recognizer import Alternative, Recognizer, Result
from wordshape.recognizer.patterns import Find

# Lengths are in steps of 20 ms.
_SETTLING = 4  # for which a match must not improve, to have peaked
_RISING = 10  # before a peak, in which no match was better
_SLACK = 8  # by which the proper match may begin or end sooner than the sketched one
_LEAST_AHEAD = 3  # heard after a word's end
_SHARED = 1 / 3  # of the shorter of two words, that they may share and both be said
_RIVAL_LAG = 0.08  # in mean cosine: a longer word that is no further behind than this is waited for
_LONGEST_WAIT = 100
_NEGATIVE_LEAD = 0.02  # in score, for a sound to turn away to overrule a word
_CLEAR_LEAD = 0.15  # in score, over another word's weakest stretch
_FLUSH_S = 0.5


class Spotter(StreamListener):
    """Turns a stream at `rate` into one `Result` for each time that a word is said, whatever is said around it.

    Times count from the start of the stream. The results do not depend on how it is cut into chunks, which have shape
    (n_samples,) or (n_samples, n_channels). Near misses, down to the confidence `least`, come with `word` None.
    It keeps to one thread, which takes the least of the processor over a day.
    """

    def __init__(self, recognizer: Recognizer, rate: float = RATE, *, least: float = 1.0) -> None:
        self._front, self._space, self._patterns = recognizer.running()
        self.recognizer, self._least, self._converter = recognizer, least, Converter(rate)
        words = np.arange(self._patterns.n_words)
        longest = len(self._patterns.spotting.holding) * int(self._patterns.sizes[words].max())
        self._stream = FrameStream(self._front, min(longest, round(2 * MAX_SOUND_S / STEP_S)) + 4 * _SLACK)
        self._trellis, self._owners = self._patterns.trellis(words), np.repeat(words, self._patterns.sizes[words])
        # The latest steps' matches in the sketch, and where they began: of whole words, and up to each state.
        self._ends = np.full((_RISING + BLOCK + _SETTLING, len(words)), -1, np.float32)
        self._starts = np.zeros(self._ends.shape, np.int64)
        self._held: list[tuple[Find, float]] = []  # each with its mean cosine in the sketch
        self._given: list[Find] = []
        self._n_samples, self._latest = 0, np.zeros(1, np.float32)
        self._warm_up(words)

    @property
    def level_db(self) -> float:
        """The latest level, in dB below full scale."""
        return level_db(self._latest)

    @property
    def seconds(self) -> float:
        """How much has been heard."""
        return self._n_samples / RATE

    def feed(self, chunk: ArrayLike) -> list[Result]:
        """The words that this chunk settles."""
        return self._take(self._converter.convert(chunk))

    def finish(self) -> list[Result]:
        """End the stream, and give the words that were said at its very end."""
        results = self._take(self._converter.convert(np.empty(0), last=True))
        results += self._hear(np.zeros(round(_FLUSH_S * RATE), np.float32))
        return results + self._release()

    def _warm_up(self, words: Ints) -> None:
        """Judge a made-up sound, so that the first word does not wait for the encoder and the kernels to load."""
        stream = FrameStream(self._front, round(1 / STEP_S))
        with limited_to(1), single_threaded_blas:
            sketches = np.concatenate(list(stream.feed(made_up_sound())))
            self._patterns.trellis(words).advance(self._patterns.sketch_scores(sketches[:BLOCK]))
            points = stream.points_since(0)[1]
            enough = np.resize(points, (len(points) + self._patterns.sizes[0], points.shape[1]))
            list(self._best_matches(words[:1], 0, enough))

    def _take(self, samples: Floats) -> list[Result]:
        self._n_samples += len(samples)
        self._latest = samples[-RATE // 25 :].copy() if len(samples) else self._latest
        return self._hear(samples)

    def _hear(self, samples: Floats) -> list[Result]:
        results = []
        with limited_to(1), single_threaded_blas:
            for sketches in self._stream.feed(samples):
                means, starts = self._trellis.advance(self._patterns.sketch_scores(sketches))
                self._ends = np.concatenate([self._ends[len(means) :], means[:, self._trellis.lasts]])
                self._starts = np.concatenate([self._starts[len(means) :], starts[:, self._trellis.lasts]])
                if self._ends[_RISING:-_SETTLING].max() > self._patterns.spotting.gate:
                    self._hear_peaks()
                if self._held and not any(self._has_rival(*one, means[-1], starts[-1]) for one in self._held):
                    results += self._release()
        return results

    def _hear_peaks(self) -> None:
        rows = self._ends.argmax(axis=0)
        peaks = self._ends.max(axis=0)
        due = (rows >= _RISING) & (rows < _RISING + BLOCK) & (peaks > self._patterns.spotting.gate)
        if not len(words := np.flatnonzero(due)):
            return
        first, points = self._stream.points_since(int(self._starts[rows[words], words].min()) - _SLACK)
        for find in self._best_matches(words, first, points):
            wanted = find.confidence >= min(self.recognizer.threshold, self._least)
            if wanted and not self._is_overruled(find, first, points):
                self._held.append((find, float(peaks[find.model])))

    def _best_matches(self, models: Ints, first: int, points: Floats) -> Iterator[Find]:
        """Each model's best match that ends about where the peaks are."""
        scores, trellis = self._patterns.scores(self._space, points, models), self._patterns.trellis(models, first)
        means = trellis.advance(scores)[0][:, trellis.lasts]
        earliest = max(self._trellis.now - BLOCK - _SETTLING - _SLACK - first, 0)
        for place, row in enumerate((earliest + means[earliest:-_LEAST_AHEAD].argmax(axis=0)).tolist()):
            model, match = int(models[place]), trellis.match(place, first + row + 1)
            stop = match.stop + self._patterns.lingering(self._space, points[row:], model)
            yield self._patterns.judge(model, match._replace(stop=stop))

    def _is_overruled(self, find: Find, first: int, points: Floats) -> bool:
        """Whether a sound to turn away explains all of this stretch better."""
        negatives = np.arange(self._patterns.n_words, len(self._patterns.sizes))
        negatives = negatives[self._patterns.sizes[negatives] < len(points)]
        return len(negatives) > 0 and any(
            other.first <= find.first + _LEAST_AHEAD
            and other.stop >= find.stop - _LEAST_AHEAD
            and other.score > find.score + _NEGATIVE_LEAD
            for other in self._best_matches(negatives, first, points)
        )

    def _has_rival(self, find: Find, sketched: float, means: Floats, starts: Ints) -> bool:
        """Whether another word that began as early is still going well, or has just ended."""
        if self._trellis.now > find.stop + _LONGEST_WAIT:
            return False
        middle, least, lasts = (find.first + find.stop) // 2, sketched - _RIVAL_LAG, self._trellis.lasts
        going = (means > least) & (starts < middle)
        going[lasts] = ((self._ends[-_SETTLING:] > least) & (self._starts[-_SETTLING:] < middle)).any(axis=0)
        return bool((going & (self._owners != find.model)).any())

    def _release(self) -> list[Result]:
        """Of the words that overlap, the one with the most evidence: "lights on" has more than "lights"."""
        threshold, patterns = self.recognizer.threshold, self._patterns
        held = [find for find, _ in self._held]
        finds = [
            find for find in held if not any(_outmatches(one, find) for one in held if one.confidence >= threshold)
        ]
        finds.sort(key=lambda one: (one.confidence >= threshold, one.score * patterns.sizes[one.model]), reverse=True)
        given, results = [one for one in self._given if one.stop > self._trellis.now - 4 * _LONGEST_WAIT], []
        for find in finds:
            accepted = find.confidence >= threshold
            if not any(_overlap(find, other) and (other.confidence >= threshold or not accepted) for other in given):
                given.append(find)
                results.append(self._result(find, [other for other in held if _overlap(find, other)]))
        self._held, self._given = [], given
        return sorted(results, key=lambda result: result.start or 0)

    def _result(self, find: Find, rivals: list[Find]) -> Result:
        words, confidence = self.recognizer.words, round(find.confidence, 4)
        others = {one.model: one.confidence for one in sorted(rivals, key=lambda one: one.confidence)}
        alternatives = [Alternative(words[i], round(value, 4)) for i, value in others.items() if i != find.model]
        alternatives.sort(key=lambda one: -one.confidence)
        word = words[find.model] if find.confidence >= self.recognizer.threshold else None
        start, end = (round(min(max(step * STEP_S, 0), self.seconds), 3) for step in (find.first, find.stop))
        return Result(word, words[find.model], confidence, tuple(alternatives[:4]), start, end)


def _overlap(one: Find, other: Find) -> bool:
    shared = min(one.stop, other.stop) - max(one.first, other.first)
    return shared > _SHARED * min(one.stop - one.first, other.stop - other.first)


def _outmatches(one: Find, other: Find) -> bool:
    """Whether one word is clearly better just where the other is weak, as "lights off" is than "hall lights on"."""
    return one.first <= other.weak_step < one.stop and one.weakest > other.weakest + _CLEAR_LEAD
