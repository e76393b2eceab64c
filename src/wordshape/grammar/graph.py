"""From a graph of pieces of text to a graph of taught words, without ever listing its sentences."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from wordshape.arrays import Ints
from wordshape.grammar.spelling import MAX_PIECES, SPACE, Piece, fold
from wordshape.hmm.network import EMPTY

Graph = list[list[Piece]]
Tokens = tuple[str, ...]


class TooLargeError(Exception):
    """Its argument is the line that was reached."""


class Lack(NamedTuple):
    word: str
    line: int


class Vocabulary:
    """The taught words and phrases, by their tokens: what lies between the spaces of their folded text."""

    def __init__(self, words: Sequence[str]) -> None:
        self.models: dict[Tokens, list[int]] = defaultdict(list)
        for model, word in enumerate(words):
            self.models[tuple(fold(word).split())].append(model)
        self._openings = {tokens[:n] for tokens in self.models for n in range(1, len(tokens))}

    def steps(self, begun: Tokens, token: str) -> list[tuple[Tokens, int]]:
        """How a phrase can go on: what is then begun, and the model that has ended."""
        tokens = (*begun, token)
        ended: list[tuple[Tokens, int]] = [((), model) for model in self.models.get(tokens, ())]
        return ended + [(tokens, EMPTY)] * (tokens in self._openings)

    def follow(self, begun: Iterable[Tokens], token: str) -> frozenset[Tokens]:
        return frozenset(after for one in begun for after, _ in self.steps(one, token))

    def can_say(self, text: str) -> bool:
        begun: frozenset[Tokens] = frozenset([()])
        for token in fold(text).split():
            begun = self.follow(begun, token)
        return () in begun

    def lacking(self, text: str) -> list[str]:
        """The tokens of a text that no taught word or phrase covers."""
        tokens = tuple(fold(text).split())
        covered = {
            place
            for phrase in self.models
            for first in range(len(tokens))
            if tokens[first : first + len(phrase)] == phrase
            for place in range(first, first + len(phrase))
        }
        return [token for place, token in enumerate(tokens) if place not in covered]


def _compose[State: Hashable](
    graph: Graph, start: State, step: Callable[[State, Piece], Iterable[tuple[State, str, int]]]
) -> Graph:
    """The graph as a machine reads it. Each node is split by the states that reach it, and each piece is rewritten.

    Nodes stay in order. The machine must be back in the state `start` whenever it reaches the last.
    """
    arrivals: list[dict[State, list[tuple[int, str, int]]]] = [{} for _ in graph]
    arrivals[0][start], arrivals[-1][start] = [], []
    composed: Graph = []
    n_pieces = 0
    for node, pieces in enumerate(graph):
        for state, sources in arrivals[node].items():
            for source, text, line in sources:
                composed[source].append(Piece(len(composed), text, line))
            for piece in pieces:
                for after, text, line in step(state, piece):
                    arrivals[piece.target].setdefault(after, []).append((len(composed), text, line))
                    if (n_pieces := n_pieces + 1) > MAX_PIECES:
                        raise TooLargeError(piece.line)
            composed.append([])
    return composed


def tokenised(spelling: Graph) -> Graph:
    """With a whole token, or nothing, on each piece. The spelling must end in a space."""

    def step(begun: tuple[str, int], piece: Piece) -> list[tuple[tuple[str, int], str, int]]:
        letters, line = begun
        if piece.text == SPACE:
            return [(("", 0), letters, line or piece.line)]
        return [((letters + piece.text, piece.line if piece.text else line), "", piece.line)]

    return _compose(spelling, ("", 0), step)


def lacking(tokens: Graph, vocabulary: Vocabulary) -> list[Lack]:
    """The tokens that keep some sentence from being said in taught words, however it is divided into phrases."""
    fresh: frozenset[Tokens] = frozenset([()])
    arrivals: list[dict[frozenset[Tokens], int]] = [{fresh: 1}, *({} for _ in tokens[1:])]
    found: dict[str, int] = {}

    def blame(suspects: Tokens, line: int) -> None:
        untaught = [token for token in suspects if (token,) not in vocabulary.models]
        for token in untaught or suspects:
            found.setdefault(token, line)

    for node, pieces in enumerate(tokens):
        for begun, line in arrivals[node].items():
            if node == len(tokens) - 1 and () not in begun:
                blame(min(begun), line)
            for piece in pieces:
                after = vocabulary.follow(begun, piece.text) if piece.text else begun
                if not after:
                    blame((*min(begun), piece.text), piece.line)
                arrivals[piece.target].setdefault(after or fresh, piece.line if piece.text else line)
    return sorted((Lack(*item) for item in found.items()), key=lambda lack: lack[::-1])


def word_arcs(tokens: Graph, vocabulary: Vocabulary) -> Ints:
    """The arcs of a `Network` for the sentences that have at least one word."""

    def step(begun: Tokens | None, piece: Piece) -> list[tuple[Tokens | None, str, int]]:
        if piece.target == len(tokens):  # None is for the start and the end, and only a finished word leads on there
            return [(None, "", piece.line)] * (begun == ())
        steps = vocabulary.steps(begun or (), piece.text) if piece.text else [(begun, EMPTY)]
        return [(after, "" if model == EMPTY else str(model), piece.line) for after, model in steps]

    graph = _compose([*tokens[:-1], [Piece(len(tokens), "", 1)], []], None, step)
    alive, arcs = {len(graph) - 1}, []
    for node in reversed(range(len(graph))):
        onward = [(node, piece.target, int(piece.text or EMPTY)) for piece in graph[node] if piece.target in alive]
        alive |= {node} if onward else set()
        arcs += onward
    return _contracted(arcs[::-1]) if arcs else np.empty((0, 3), np.int64)


def _contracted(arcs: list[tuple[int, int, int]]) -> Ints:
    """Without the empty arcs that are the only way into a node, or out of one. Arcs are in order of source."""
    n_in = Counter(target for _, target, _ in arcs)
    same: dict[int, int] = {}
    last = max(n_in)
    for source, target, model in arcs:
        if model == EMPTY and n_in[target] == 1 and target != last:
            same[target] = same.get(source, source)
    arcs = [(same.get(source, source), target, model) for source, target, model in arcs if target not in same]
    n_out, same = Counter(source for source, _, _ in arcs), {}
    for source, target, model in sorted(arcs, reverse=True):
        if model == EMPTY and n_out[source] == 1 and source:
            same[source] = same.get(target, target)
    rows = np.unique([(a, same.get(b, b), model) for a, b, model in arcs if a not in same], axis=0)
    rows[:, :2] = np.unique(rows[:, :2], return_inverse=True)[1].reshape(-1, 2)
    return np.ascontiguousarray(rows)
