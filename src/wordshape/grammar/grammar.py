"""A grammar, made ready for one vocabulary."""

import os
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

from wordshape.arrays import Ints
from wordshape.errors import GrammarError
from wordshape.grammar import graph
from wordshape.grammar.source import Source
from wordshape.grammar.spelling import SPACE, TOO_LARGE, Intent, Piece, Slot, Spelling, fold
from wordshape.hmm.network import EMPTY
from wordshape.names import MAX_GRAMMAR_WORDS

_MOST_NAMED = 20


class Meaning(NamedTuple):
    intent: str | None
    slots: dict[str, Any]


class Grammar:
    """The templates in a file. `lacking` has the words that they use and `words` cannot say, each with its line."""

    def __init__(self, path: str | os.PathLike[str], words: Sequence[str]) -> None:
        self._source, self._vocabulary = Source(Path(path)), graph.Vocabulary(words)
        spelling = Spelling(self._source, self._vocabulary.can_say)
        self._pieces = spelling.pieces
        self.language = spelling.language if "language" in self._source.tree else None
        try:
            self._tokens = graph.tokenised(self._pieces)
        except graph.TooLargeError as error:
            raise self._source.error(error.args[0], TOO_LARGE) from None
        self.lacking = graph.lacking(self._tokens, self._vocabulary)

    def arcs(self) -> Ints:
        """The sentences as the arcs of a `Network`, whose models are the words."""
        path = self._source.path
        if self.lacking:
            lines = [f'{path}, line {line}: the model has no word "{word}".' for word, line in self.lacking]
            more = f", and {len(lines) - _MOST_NAMED} more," * (len(lines) > _MOST_NAMED)
            raise GrammarError(*lines[:_MOST_NAMED], f"Teach what is named above{more} or take it out of the grammar.")
        try:
            arcs = graph.word_arcs(self._tokens, self._vocabulary)
        except graph.TooLargeError as error:
            raise self._source.error(error.args[0], TOO_LARGE) from None
        if not len(arcs):
            raise GrammarError(f"{path}: no sentence has a word in it.")
        if (arcs[:, 2] != EMPTY).sum() > MAX_GRAMMAR_WORDS:
            raise GrammarError(f"{path}: {TOO_LARGE}")
        return arcs

    def meaning(self, sentence: str) -> Meaning | None:
        """By the first template that has this sentence; None if none does."""
        text = f" {' '.join(fold(sentence).split())} "
        if (path := self._path(text)) is None:
            return None
        places, intent, slots = {0: 1}, Intent(None, {}), {}
        for piece, place in path:
            places[piece.target] = place
            if isinstance(piece.mark, Slot):
                name, value, since = piece.mark
                slots[name] = text[places[since] : place].strip() if value is None else value
            elif piece.mark:
                intent = piece.mark
        return Meaning(intent.name, deepcopy(intent.slots | slots))

    def _path(self, text: str) -> list[tuple[Piece, int]] | None:
        """The pieces that spell a text, each with the place that it reaches. No node is tried twice at one place."""
        came: dict[tuple[int, int], tuple[Piece, int, int] | None] = {}
        stack: list[tuple[int, int, tuple[Piece, int, int] | None]] = [(0, 1, None)]
        node, place = goal = (len(self._pieces) - 1, len(text))
        while stack and goal not in came:
            node, place, way = stack.pop()
            if (node, place) not in came:
                came[node, place] = way
                for piece in reversed(self._pieces[node]):
                    letters = "" if piece.text == SPACE == text[place - 1] else piece.text
                    if text.startswith(letters, place):
                        stack.append((piece.target, place + len(letters), (piece, node, place)))
        if goal not in came:
            return None
        path = []
        while way := came[node, place]:
            path.append((way[0], place))
            _, node, place = way
        return path[::-1]
