"""Recognising the words in a stream."""

from collections.abc import Iterable, Iterator

from numpy.typing import ArrayLike

from wordshape.audio import RATE
from wordshape.frontend import find_utterance
from wordshape.listen.segmenter import Segment, Segmenter
from wordshape.names import PAUSE_S
from wordshape.recognizer import Recognizer, Result


class Listener:
    """Turns a stream at `rate` into one `Result` for each sound, with times from the start of the stream.

    A sound ends after `pause_s` of quiet. One that is none of the words has `word` None. The results do not depend on
    how the stream is cut into chunks, which have shape (n_samples,) or (n_samples, n_channels).
    """

    def __init__(self, recognizer: Recognizer, rate: float = RATE, *, pause_s: float = PAUSE_S) -> None:
        recognizer.warm_up()
        self.recognizer = recognizer
        self._segmenter = Segmenter(rate, pause_s=pause_s)

    @property
    def level_db(self) -> float:
        """The latest level, in dB below full scale."""
        return self._segmenter.level_db

    @property
    def seconds(self) -> float:
        """How much has been heard."""
        return self._segmenter.seconds

    def feed(self, chunk: ArrayLike) -> list[Result]:
        """The results for the sounds that ended in this chunk."""
        return self._recognize(self._segmenter.feed(chunk))

    def finish(self) -> list[Result]:
        """End the stream, and give the result for a sound that was still going."""
        return self._recognize(self._segmenter.finish())

    def listen(self, chunks: Iterable[ArrayLike]) -> Iterator[Result]:
        """Feed every chunk, then finish."""
        for chunk in chunks:
            yield from self.feed(chunk)
        yield from self.finish()

    def _recognize(self, segments: list[Segment]) -> list[Result]:
        found = ((segment, find_utterance(segment.samples)) for segment in segments)
        return [self.recognizer.recognize_utterance(heard).shifted(segment.start_s) for segment, heard in found if heard]
