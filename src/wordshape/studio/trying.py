"""Trying the model. Each answer carries its own sound, so that the page can play it, file it and try it again."""

from enum import StrEnum
from typing import Any

from wordshape.arrays import Floats
from wordshape.audio import RATE
from wordshape.frontend.vowels import has_vowel
from wordshape.listen import Listener, Spotter
from wordshape.names import NEAR_MISS
from wordshape.recognizer import Recognizer, Result
from wordshape.studio import pictures
from wordshape.studio.library import Library
from wordshape.studio.tape import Tape
from wordshape.studio.trainer import Model, Trainer

_MARGIN_S = 0.25
_MARGIN_IN_TALK_S = 0.1


class Mode(StrEnum):
    WORD = "word"
    WAKE = "wake"
    SEQUENCE = "sequence"


class Hearing:
    """A stream, heard by whichever model is the latest."""

    def __init__(self, library: Library, trainer: Trainer, mode: Mode, rate: float) -> None:
        self._library, self._trainer, self._mode, self._tape = library, trainer, mode, Tape(rate)
        self._start(trainer.model)

    def _start(self, model: Model) -> None:
        self._model, self._since_s, recognizer = model, self._tape.seconds, _recognizer(model, self._mode)
        wake = self._mode is Mode.WAKE
        self._listener = Spotter(recognizer, least=NEAR_MISS) if wake else Listener(recognizer)

    def feed(self, chunk: Floats, last: bool = False) -> list[dict[str, Any]]:
        results, latest = self._listener.feed(self._tape.add(chunk, last)), self._trainer.model
        if last or latest is not self._model:
            results += self._listener.finish()
        answers = [self._answer(result.shifted(self._since_s)) for result in results]
        if latest is not self._model:
            self._start(latest)
        return answers

    def _answer(self, result: Result) -> dict[str, Any]:
        margin_s = _MARGIN_IN_TALK_S if self._mode is Mode.WAKE else _MARGIN_S
        samples = self._tape.cut((result.start or 0) - margin_s, (result.end or 0) + margin_s)
        return _answer(self._library, self._model, self._mode, result, samples)


def try_clip(library: Library, trainer: Trainer, mode: Mode, samples: Floats) -> list[dict[str, Any]]:
    """At least one answer, which has no best word if nothing was heard."""
    model = trainer.model
    if mode is Mode.WAKE:
        answers = Hearing(library, trainer, mode, RATE).feed(samples, last=True)
        return answers or [_answer(library, model, mode, Result(), samples)]
    return [_answer(library, model, mode, _recognizer(model, mode).recognize(samples, RATE), samples)]


def _recognizer(model: Model, mode: Mode) -> Recognizer:
    return model.recognizer.in_sequence() if mode is Mode.SEQUENCE else model.recognizer


def _answer(library: Library, model: Model, mode: Mode, result: Result, samples: Floats) -> dict[str, Any]:
    word = result.best and mode is not Mode.SEQUENCE and library.contents.named(result.best)
    return result.to_json() | {
        "model": model.id,
        "mode": mode,
        "sound": pictures.playable(samples),
        "voiced": has_vowel(samples),
        "shapes": pictures.shapes(samples, list(library.clips(word).values())) if word else None,
    }
