"""Taking one command: from the start of a stream, or after a wake word."""

import logging
from collections import deque
from collections.abc import Collection, Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from wordshape.arrays import Floats
from wordshape.audio import RATE, Converter
from wordshape.corpus import clean_label
from wordshape.errors import SettingError
from wordshape.frontend.vowels import has_vowel
from wordshape.listen.base import StreamListener
from wordshape.listen.listener import Listener
from wordshape.listen.spotter import Spotter
from wordshape.names import MAX_CLIP_S, PATIENCE_S
from wordshape.recognizer import Recognizer, Result

_BLOCK = RATE // 25  # decisions fall between blocks, so that chunk sizes cannot change them
_MARGIN = RATE // 5  # around a sound, to show the noise behind it
_OPENING_S = 1.0  # a sound that is over by then may be a chime, or the end of the wake word
_SECOND_CHANCE_S = 1.0  # after any other speech that is turned away, such as "um"
_LEAD_S = 2.0  # heard before a wake word's end, to learn the noise
_MEMORY_S = 6.0  # enough for that, and for the longest that a spotter waits


def wake_words(recognizer: Recognizer, names: Iterable[str]) -> tuple[str, ...]:
    """The model's words of these names, once it is sure that they can be spotted."""
    recognizer.running()
    words = tuple(dict.fromkeys(map(clean_label, names)))
    if strange := [word for word in words if word not in recognizer.words]:
        raise SettingError(f'The model has no word "{strange[0]}" to wake by. `wordshape inspect` lists its words.')
    return words


class _Blocks:
    def __init__(self) -> None:
        self._waiting: Floats = np.empty(0, np.float32)

    def cut(self, samples: Floats, *, last: bool = False) -> list[Floats]:
        samples = np.concatenate([self._waiting, samples])
        stop = len(samples) if last else len(samples) // _BLOCK * _BLOCK
        self._waiting = samples[stop:].copy()
        return [samples[start : start + _BLOCK].copy() for start in range(0, stop, _BLOCK)]


class Command:
    """Listens to mono samples at 16 kHz until it accepts a word or sentence, or nobody seems about to say one.

    It is then `over`, and hears no more. What comes before `since_s`, and the words `ignored`, are not commands.
    """

    def __init__(
        self, recognizer: Recognizer, *, pause_s: float | None = None, since_s: float = 0, ignored: Collection[str] = ()
    ) -> None:
        self._listener = Listener(recognizer, pause_s=pause_s, since_s=since_s)
        self._since_s, self._deadline_s, self._ignored = since_s, since_s + PATIENCE_S, ignored
        self._heard: list[Floats] = []
        self.over = False
        self.accepted: Result | None = None

    def feed(self, samples: Floats, *, last: bool = False) -> list[Result]:
        """The sounds that ended in these samples, up to the first that is accepted."""
        if self.over:
            return []
        results: list[Result] = []
        listener = self._listener
        self._heard.append(samples)
        for found in listener.by_block(samples):
            results += self._take(found)
            self.over |= listener.seconds > (self._since_s + MAX_CLIP_S if listener.sounding else self._deadline_s)
            if self.over:
                break
        if last and not self.over:
            results += self._take(listener.finish())
        self.over |= last
        return results

    def _take(self, results: list[Result]) -> Iterator[Result]:
        for result in results:
            if not self.over and result.word not in self._ignored:
                yield result
                if result.word is not None:
                    self.accepted, self.over = result, True
                elif (result.end or 0) > self._since_s + _OPENING_S and self._is_speech(result):
                    self._deadline_s = min(self._deadline_s, self._listener.seconds + _SECOND_CHANCE_S)

    def _is_speech(self, result: Result) -> bool:
        start, stop = (round((time_s or 0) * RATE) for time_s in (result.start, result.end))
        return has_vowel(np.concatenate(self._heard)[max(start - _MARGIN, 0) : stop + _MARGIN])


class WakeListener(StreamListener):
    """A `Listener` that ignores everything until one of the words `wake`, and then takes one command or sentence.

    The command may follow with no pause. The wake word itself gives no result.
    """

    def __init__(
        self, recognizer: Recognizer, wake: str | Iterable[str], rate: float = RATE, *, pause_s: float | None = None
    ) -> None:
        self.recognizer, self._pause_s = recognizer, pause_s
        self._wake = wake_words(recognizer, [wake] if isinstance(wake, str) else wake)
        self._converter, self._blocks, self._spotter = Converter(rate), _Blocks(), Spotter(recognizer)
        self._past: deque[Floats] = deque(maxlen=round(_MEMORY_S * RATE / _BLOCK))
        self._command, self._offset_s = Command(recognizer, pause_s=pause_s), 0.0  # which checks the pause now
        self._command.over = True

    @property
    def level_db(self) -> float:
        return self._spotter.level_db

    @property
    def seconds(self) -> float:
        return self._spotter.seconds

    def feed(self, chunk: ArrayLike) -> list[Result]:
        return self._take(self._blocks.cut(self._converter.convert(chunk)))

    def finish(self) -> list[Result]:
        results = self._take(self._blocks.cut(self._converter.convert(np.empty(0), last=True), last=True))
        nothing = np.empty(0, np.float32)
        return results + self._hear(self._spotter.finish(), nothing, last=True)

    def _take(self, blocks: list[Floats]) -> list[Result]:
        results = []
        for block in blocks:
            self._past.append(block)
            results += self._hear(self._spotter.feed(block), block)
        return results

    def _hear(self, spotted: list[Result], samples: Floats, *, last: bool = False) -> list[Result]:
        for word, end_s in ((one.word, one.end or 0) for one in spotted if one.word in self._wake):
            logging.getLogger("wordshape").info(f'Woken by "{word}" at {end_s:.2f} s.')
            samples = np.concatenate(self._past)[-round((self.seconds - end_s + _LEAD_S) * RATE) :]
            self._offset_s = self.seconds - len(samples) / RATE
            since_s = end_s - self._offset_s
            self._command = Command(self.recognizer, pause_s=self._pause_s, since_s=since_s, ignored=self._wake)
        return [result.shifted(self._offset_s) for result in self._command.feed(samples, last=last)]
