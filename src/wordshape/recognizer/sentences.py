"""A reading of words in a row, as a result: with its text, its times and its meaning."""

import os

import numpy as np

from wordshape.arrays import Floats
from wordshape.audio import RATE
from wordshape.corpus import UNKNOWN
from wordshape.frontend import Utterance
from wordshape.frontend.spectrum import STEP_S
from wordshape.grammar import Grammar
from wordshape.grammar.graph import Vocabulary
from wordshape.recognizer.hybrid import Hybrid
from wordshape.recognizer.result import N_ALTERNATIVES, Alternative, Result, Word
from wordshape.recognizer.sequences import PADDING, Reading, Sequencer, Sequencing, hear_steps


class Sentences:
    """Any run of `words`, or with a `grammar` only those that it has."""

    def __init__(
        self, words: tuple[str, ...], model: Hybrid, sequencing: Sequencing, grammar: str | os.PathLike[str] | None
    ) -> None:
        space, patterns = model.front.space, model.patterns
        assert space and patterns
        self._words, self._model = words, model
        self._free = self._sequencer = Sequencer(sequencing, space, patterns)
        self._vocabulary, self.grammar = Vocabulary(words), None if grammar is None else Grammar(grammar, words)
        if self.grammar:
            self._sequencer = Sequencer(sequencing, space, patterns, self.grammar.arcs())

    def can_say(self, text: str) -> bool:
        """Whether a text is one that could be heard."""
        return text != UNKNOWN and bool(self.grammar.meaning(text) if self.grammar else self._vocabulary.can_say(text))

    def lacking(self, text: str) -> list[str]:
        """A text's words that were not taught, singly or in a phrase."""
        return self._vocabulary.lacking(text)

    def freely(self, samples: Floats) -> Result:
        """The closest run of words, whatever the grammar."""
        return self._result(self._free, samples, np.inf)

    def result(self, utterance: Utterance | None, threshold: float) -> Result:
        if utterance is None:
            return Result(words=())
        return self._result(self._sequencer, utterance.samples, threshold, utterance)

    def _result(
        self, sequencer: Sequencer, samples: Floats, threshold: float, utterance: Utterance | None = None
    ) -> Result:
        steps = hear_steps(self._model.front, samples)
        fitting = sequencer.read(steps)
        if (reading := fitting or self._free.read(steps)) is None:
            return Result(words=())
        chances, confidence = sequencer.confidences(reading)
        if utterance and fitting and len(chances) == 1:
            confidence = min(confidence, self._taught(utterance))
            chances = [min(chances[0], confidence)]
        confidence, best = round(confidence, 4) if fitting else 0.0, self._text(reading.models)
        times = (np.array(reading.visits)[:, 1:] - PADDING) * STEP_S
        spans = np.clip(times, 0, len(samples) / RATE).round(3).tolist()
        words = tuple(
            Word(self._words[model], round(chance, 4), *span)
            for model, chance, span in zip(reading.models, chances, spans, strict=True)
        )
        word = best if fitting and confidence >= threshold else None
        intent, slots = (word and self.grammar and self.grammar.meaning(word)) or (None, {})
        others = self._alternatives(reading, best, confidence)
        return Result(word, best, confidence, others, words[0].start, words[-1].end, words, intent, slots)

    def _taught(self, utterance: Utterance) -> float:
        """The chance that a lone word is any taught one, without the allowance for slurring that a run of them gets."""
        [(_, chances)] = self._model.judge([utterance])
        return float(np.nan_to_num(chances.sum()))

    def _text(self, models: list[int]) -> str:
        return " ".join(self._words[model] for model in models)

    def _alternatives(self, reading: Reading, best: str, confidence: float) -> tuple[Alternative, ...]:
        found = {best: confidence}
        for models, lead in sorted(reading.rivals, key=lambda rival: rival[1]):
            found.setdefault(self._text(models), round(min(confidence * float(np.exp(-lead)), 1 - confidence), 4))
        return tuple(Alternative(*item) for item in found.items())[1 : N_ALTERNATIVES + 1]
