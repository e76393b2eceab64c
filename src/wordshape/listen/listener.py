"""Recognising the words in a stream."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from numpy.typing import ArrayLike

from wordshape.arrays import Floats
from wordshape.audio import RATE
from wordshape.frontend import find_utterance
from wordshape.listen.base import StreamListener
from wordshape.listen.segmenter import Segmenter
from wordshape.names import MAX_CLIP_S, MAX_SOUND_S
from wordshape.parallel import limited_to, single_threaded_blas
from wordshape.recognizer import Recognizer, Result


class Listener(StreamListener):
    """Turns a stream at `rate` into one `Result` for each sound, with times from the start of the stream.

    A sound ends after `pause_s` of quiet, which is the recogniser's own by default. One that is none of the words has
    `word` None. The results do not depend on how the stream is cut into chunks, which have shape (n_samples,) or
    (n_samples, n_channels). What comes before `since_s` only shows what the noise is like.
    """

    def __init__(
        self, recognizer: Recognizer, rate: float = RATE, *, pause_s: float | None = None, since_s: float = 0
    ) -> None:
        recognizer.warm_up()
        self.recognizer = recognizer
        self._pause_s = recognizer.pause_s if pause_s is None else pause_s
        longest_s = MAX_CLIP_S if recognizer.sentences else MAX_SOUND_S
        seams = partial(_seams, recognizer)
        self._segmenter = Segmenter(rate, pause_s=self._pause_s, longest_s=longest_s, seams=seams)
        self._since_s = since_s
        self._answered = True  # whether the last sound was accepted
        self._last_end_s = 0.0

    @property
    def level_db(self) -> float:
        """The latest level, in dB below full scale."""
        return self._segmenter.level_db

    @property
    def seconds(self) -> float:
        """How much has been heard."""
        return self._segmenter.seconds

    @property
    def sounding(self) -> bool:
        """Whether a sound has begun that has no result yet."""
        return self._segmenter.sounding

    def feed(self, chunk: ArrayLike) -> list[Result]:
        """The results for the sounds that ended in this chunk."""
        return self._recognize(self._segmenter.feed(chunk))

    def by_block(self, chunk: ArrayLike) -> Iterator[list[Result]]:
        """As `feed`, but it pauses after each 40 ms, with `seconds` and `sounding` as they are then."""
        return map(self._recognize, self._segmenter.by_block(chunk))

    def finish(self) -> list[Result]:
        """End the stream, and give the result for a sound that was still going."""
        return self._recognize(self._segmenter.finish())

    def _recognize(self, sounds: list[tuple[Floats, float, float]]) -> list[Result]:
        found = []
        for samples, start_s, own_s in sounds:
            # A long closure can split a word, whose first part is then turned away. The whole gets a hearing too.
            openings = [own_s] if self._answered or start_s == own_s else [own_s, start_s]
            heard = max(map(partial(self._hear_from, samples, start_s), openings), key=lambda one: one.confidence)
            self._answered = heard.word is not None
            # The whole can come out as just its first part again, which has had its result.
            if heard.end is not None and (self._answered or heard.end > self._last_end_s):
                self._last_end_s = heard.end
                found.append(heard)
        return found

    def _hear_from(self, samples: Floats, start_s: float, opening_s: float) -> Result:
        n_cut = round((max(opening_s, self._since_s) - start_s) * RATE)
        result = self.recognizer.recognize_utterance(find_utterance(samples[n_cut:], self._pause_s))
        return result.shifted(start_s + n_cut / RATE)


def _seams(recognizer: Recognizer, samples: Floats, start_s: float) -> list[float]:
    """The times between a sound's words. The last word may be unfinished, so its edge is not trusted."""
    if not recognizer.sentences:
        return []
    with limited_to(recognizer.threads), single_threaded_blas:
        words = recognizer.sentences.freely(samples).shifted(start_s).words or ()
    return [(before.end + after.start) / 2 for before, after in pairwise(words[:-1])]
