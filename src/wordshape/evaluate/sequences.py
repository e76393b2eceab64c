"""Figures for words in a row. A clip's "word" is then its whole text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from wordshape.corpus import UNKNOWN, Clip
from wordshape.evaluate.metrics import Evaluation, Outcome
from wordshape.grammar.spelling import fold
from wordshape.recognizer import Result
from wordshape.recognizer.sentences import Sentences


@dataclass(frozen=True)
class SequenceEvaluation(Evaluation):
    lacking: tuple[str, ...] = ()  # the labels' words that the model does not have, commonest first
    ungrammatical: tuple[str, ...] = ()  # the labels that the model has the words for, and the grammar does not allow

    @classmethod
    def of(
        cls, sentences: Sentences, outcomes: Sequence[Outcome], protocol: str, skipped: Sequence[str]
    ) -> SequenceEvaluation:
        """With the reasons why some labels count as other talk."""
        labels = [one.clip.word for one in outcomes if not one.taught and one.clip.word != UNKNOWN]
        lacks = {label: sentences.lacking(label) for label in labels}
        lacking = tuple(word for word, _ in Counter(word for label in labels for word in lacks[label]).most_common())
        ungrammatical = tuple(label for label, words in lacks.items() if sentences.grammar and not words)
        return cls(tuple(outcomes), protocol, tuple(skipped), lacking, ungrammatical)

    @property
    def word_error_rate(self) -> float | None:
        """The words that `best` changes, adds or drops, in percent of those in the texts that could be heard."""
        pairs = [(_tokens(outcome.clip.word), _tokens(outcome.result.best)) for outcome in self.taught]
        n_words = sum(len(said) for said, _ in pairs)
        return 100 * sum(edits(*pair) for pair in pairs) / n_words if n_words else None

    def to_json(self) -> dict[str, Any]:
        reasons = {"lacking": self.lacking, "ungrammatical": self.ungrammatical}
        return super().to_json() | {"word_error_rate": self.word_error_rate} | reasons


def sequence_outcome(sentences: Sentences, clip: Clip, result: Result) -> Outcome:
    """Case and punctuation in a transcript are not errors."""
    if result.best and _tokens(result.best) == _tokens(clip.word):
        return Outcome(replace(clip, word=result.best), result, sentences.can_say(result.best))
    return Outcome(clip, result, sentences.can_say(clip.word))


def edits(said: list[str], heard: list[str]) -> int:
    """Levenshtein's distance."""
    row = list(range(len(heard) + 1))
    for n_said, word in enumerate(said, 1):
        above, row = row, [n_said]
        for i, other in enumerate(heard):
            row.append(min(row[i] + 1, above[i + 1] + 1, above[i] + (word != other)))
    return row[-1]


def _tokens(text: str | None) -> list[str]:
    return fold(text or "").split()
