"""All that a model file holds. It names no recording and no speaker."""

from dataclasses import dataclass

from wordshape.errors import InputError
from wordshape.names import MAX_PAUSE_S, MIN_PAUSE_S, PAUSE_S
from wordshape.recognizer.advice import Advice
from wordshape.recognizer.hybrid import Hybrid
from wordshape.recognizer.papers import PaperModel
from wordshape.recognizer.sequences import Sequencing
from wordshape.recognizer.settings import Settings


@dataclass(frozen=True)
class Trained:
    settings: Settings
    words: tuple[str, ...]
    takes: tuple[int, ...]  # that were recorded
    n_speakers: int
    advice: Advice
    model: Hybrid | PaperModel
    typed: dict[str, str]  # the words that were taught by their spelling, and their phonemes
    sequencing: Sequencing | None = None
    pause_s: float = PAUSE_S  # of quiet, that ends a word

    def __post_init__(self) -> None:
        if not len(set(self.words)) == len(self.words) == len(self.takes) == self.model.n_words:
            raise InputError("the words do not fit the model")
        if not MIN_PAUSE_S <= self.pause_s <= MAX_PAUSE_S:
            raise InputError("the pause is out of range")
