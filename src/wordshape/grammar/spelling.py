"""Templates as a graph of pieces of text. A piece may be part of a word, as in "light[s]"."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from hassil import expression as forms
from hassil.intents import RangeFractionType, RangeSlotList
from hassil.numbers import get_rbnf_engine
from hassil.parse_expression import parse_sentence
from hassil.parser import ParseError
from hassil.util import check_excluded_context, check_required_context, is_template

from wordshape.corpus import clean_label
from wordshape.grammar.source import Source, line_of
from wordshape.names import MAX_GRAMMAR_DEPTH, MAX_GRAMMAR_WORDS, MAX_RANGE

SPACE = " "
MAX_PIECES = 10 * MAX_GRAMMAR_WORDS
TOO_LARGE = f"the grammar is over the limit of {MAX_GRAMMAR_WORDS:,} words. A rule or list counts wherever it is used."

# In scripts that are written without spaces, a word may end after any letter: Thai, Lao, Khmer, kana and Han.
_UNSPACED = re.compile("([\u0e00-\u0eff\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff])")


def fold(text: str) -> str:
    """The form in which a template and a taught word are compared: without case, and with spaces for punctuation."""
    text = clean_label(f"|{text}|")[1:-1].casefold().replace("i\u0307", "i").replace("’", "'")
    signs = {found.start() for found in re.finditer(r"(?<!\w)-(?=\d)|['%#&]", text)}
    plain = (SPACE if unicodedata.category(c)[0] == "P" and i not in signs else c for i, c in enumerate(text))
    return _UNSPACED.sub(r" \1 ", "".join(plain))


class Slot(NamedTuple):
    """Marks the end of a value. With None for a value, it is the text since the node `since`."""

    name: str
    value: Any
    since: int


class Intent(NamedTuple):
    name: str | None
    slots: dict[str, Any]


class Piece(NamedTuple):
    target: int
    text: str  # empty, one space, or letters
    line: int
    mark: Slot | Intent | None = None


@dataclass(frozen=True)
class _Scope:
    """What one block of sentences sees."""

    rules: dict[str, Any]
    lists: dict[str, Any]
    required: dict[str, Any]
    excluded: dict[str, Any]


class Spelling:
    """`pieces[node]` lead on from a node, always to a higher one. Sentences go from the first node to the last.

    `sayable` chooses among the ways to say a number, and among the words that may be skipped.
    """

    def __init__(self, source: Source, sayable: Callable[[str], bool]) -> None:
        self.pieces: list[list[Piece]] = [[]]
        self._source, self._sayable, self._n_pieces = source, sayable, 0
        self._parsed: dict[str, forms.Expression] = {}
        self.language = str(source.tree.get("language") or "en")
        start = self._skippable(0)
        ends = [end for name, block, line in self._blocks() for end in self._block(name, block, start, line)]
        if not ends:
            raise source.error(1, 'there is no sentence. In YAML they go under "intents", a name, "data", "sentences".')
        self._text(SPACE, self._skippable(self._join(ends, 1)), 1)

    def _blocks(self) -> Iterator[tuple[str | None, dict[str, Any], int]]:
        source = self._source
        for name, intent in source.part(source.tree, "intents", dict).items():
            line = line_of(name, 1)
            for block in source.part(source.expect(intent, dict, "an intent", line), "data", list):
                yield name and str(name), source.expect(block, dict, 'each item of "data"', line), line

    def _block(self, name: str | None, block: dict[str, Any], start: int, line: int) -> Iterator[int]:
        part, tree = self._source.part, self._source.tree
        rules, lists = (part(tree, key, dict) | part(block, key, dict) for key in ("expansion_rules", "lists"))
        scope = _Scope(rules, lists, part(block, "requires_context", dict), part(block, "excludes_context", dict))
        intent = Intent(name, {str(key): self._value(one, line) for key, one in part(block, "slots", dict).items()})
        for sentence in part(block, "sentences", list):
            own = line_of(sentence, line)
            yield self._add(self._template(sentence, start, scope, own, 0), SPACE, own, intent)

    def _skippable(self, node: int) -> int:
        words = [word for word in self._source.part(self._source.tree, "skip_words", list) if isinstance(word, str)]
        return self._join([node, *(self._text(f" {word} ", node, 1) for word in words if self._sayable(word))], 1)

    def _template(self, template: object, node: int, scope: _Scope, line: int, depth: int) -> int:
        line = line_of(template, line)
        text = self._source.expect(str(template) if type(template) is int else template, str, "a template", line)
        if text not in self._parsed:
            try:
                self._parsed[text] = parse_sentence(text).expression
            except (ParseError, AssertionError) as error:
                raise self._source.error(line, f'the brackets of "{text[:80]}" are empty or do not pair.') from error
            except RecursionError as error:
                raise self._too_deep(line) from error
        return self._form(self._parsed[text], node, scope, line, depth)

    def _form(self, form: forms.Expression, node: int, scope: _Scope, line: int, depth: int) -> int:
        """Add an expression after a node, and give the node where it ends."""
        if depth > MAX_GRAMMAR_DEPTH:
            raise self._too_deep(line)
        if isinstance(form, forms.TextChunk):  # even an empty one counts toward the limit
            return self._text(form.text, self._add(node, "", line), line)
        if isinstance(form, forms.RuleReference):
            if form.rule_name not in scope.rules:
                raise self._source.error(line, f'there is no rule <{form.rule_name}> under "expansion_rules".')
            return self._template(scope.rules[form.rule_name], node, scope, line, depth + 1)
        if isinstance(form, forms.ListReference):
            return self._join(list(self._list(form, node, scope, line, depth + 1)), line)
        if isinstance(form, forms.Alternative):  # its items are sequences, which count as the level
            return self._join([self._form(item, node, scope, line, depth) for item in form.items], line)
        if isinstance(form, forms.Permutation):
            return self._any_order(form.items, node, scope, line, depth)
        assert isinstance(form, forms.Group)
        for item in form.items:
            node = self._form(item, node, scope, line, depth + 1)
        return node

    def _any_order(self, items: list[forms.Expression], node: int, scope: _Scope, line: int, depth: int) -> int:
        """One node for each set of items that have been said, and not one for each order."""
        nodes = [node]
        for said in range(1, 2 ** len(items)):
            lasts = [i for i in range(len(items)) if said >> i & 1]
            ends = [self._form(items[i], nodes[said ^ 1 << i], scope, line, depth) for i in lasts]
            nodes.append(self._join(ends, line))
        return nodes[-1]

    def _list(self, form: forms.ListReference, node: int, scope: _Scope, line: int, depth: int) -> Iterator[int]:
        source, name = self._source, form.list_name
        if inline := form.get_inline_range():
            entry: dict[str, Any] = {"range": dict(zip(("from", "to", "step"), inline, strict=True))}
        elif name in scope.lists:
            entry = source.expect(scope.lists[name], dict, f"the list {{{name}}}", line)
        else:
            raise source.error(line, f'there is no list {{{name}}}. Give its values under "lists", in a YAML grammar.')
        if "range" in entry:
            for text, number in self._numbers(source.part(entry, "range", dict), line):
                yield self._add(self._text(text, node, line), "", line, Slot(form.slot_name, number, node))
            return
        if not (values := source.part(entry, "values", list)):
            raise source.error(line, f'the list {{{name}}} needs "values" or a "range". A wildcard cannot be heard.')
        for value in values:
            plain = isinstance(value, int) or (isinstance(value, str) and not is_template(value))
            fields = value if isinstance(value, dict) else {"in": value, "out": value if plain else None}
            context = source.part(fields, "context", dict)
            if check_required_context(scope.required, context, True) and check_excluded_context(
                scope.excluded, context
            ):
                slot = Slot(form.slot_name, self._value(fields.get("out"), line), node)
                end = self._template(fields.get("in"), node, scope, line, depth)
                yield self._add(end, "", line, None if form.is_capture else slot)

    def _numbers(self, entry: dict[str, Any], line: int) -> Iterator[tuple[str, float]]:
        """Each number in every form that can be said, or else in its usual words, which will be found missing."""
        try:
            fractions = RangeFractionType(entry["fractions"]) if entry.get("fractions") else None
            start, stop, step = int(entry["from"]), int(entry["to"]), int(entry.get("step", 1))
            numbers, scale = RangeSlotList(None, start, stop, step, fraction_type=fractions), entry.get("multiplier", 1)
            scale = scale if type(scale) is int else float(scale)
        except (KeyError, TypeError, ValueError, OverflowError, AssertionError) as error:
            raise self._source.error(line, 'a range needs whole numbers "from" and "to", in rising order.') from error
        if (stop - start) // step > MAX_RANGE:
            raise self._source.error(
                line, f"the limit for a range is {MAX_RANGE:,} steps. Say longer numbers by digit."
            )
        try:
            engine = get_rbnf_engine(str(entry.get("words_language") or self.language))
        except ValueError:  # a language with no rules for numbers can still be taught them as "1", "2", ...
            engine = None
        for number in numbers.get_numbers():
            spelt = engine.format_number(number) if engine else None
            texts = [spelt.text, *spelt.text_by_ruleset.values(), str(number)] if spelt else [str(number)]
            for text in [text for text in dict.fromkeys(texts) if self._sayable(text)] or texts[:1]:
                yield text, self._value(number * scale, line)

    def _value(self, value: Any, line: int, *, nested: bool = False) -> Any:
        """A slot's value, as plain JSON."""
        if isinstance(value, list) and not nested:
            return [self._value(item, line, nested=True) for item in value]
        if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
            return value
        return str(self._source.expect(value, str, "a slot's value", line))

    def _text(self, text: str, node: int, line: int) -> int:
        for piece in re.findall(r"\s+|\S+", fold(text)):
            node = self._add(node, piece.strip() or SPACE, line)
        return node

    def _add(self, node: int, text: str, line: int, mark: Slot | Intent | None = None) -> int:
        return self._join([node], line, text, mark)

    def _join(self, nodes: list[int], line: int, text: str = "", mark: Slot | Intent | None = None) -> int:
        self._n_pieces += max(len(nodes), 1)
        if self._n_pieces > MAX_PIECES:
            raise self._source.error(line, TOO_LARGE)
        for node in nodes:
            self.pieces[node].append(Piece(len(self.pieces), text, line, mark))
        self.pieces.append([])
        return len(self.pieces) - 1

    def _too_deep(self, line: int) -> Exception:
        problem = f"brackets, rules and lists nest more than {MAX_GRAMMAR_DEPTH} deep. A rule cannot use itself."
        return self._source.error(line, problem)
