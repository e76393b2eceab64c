"""Reading a grammar's file, so that every piece of text knows its line."""

import re
from pathlib import Path
from typing import Any, ClassVar

import yaml

from wordshape.corpus.listing import read_text
from wordshape.errors import GrammarError
from wordshape.names import MAX_GRAMMAR_BYTES

_GUESSED = ("bool", "timestamp", "value")


class Located(str):
    line: int

    @classmethod
    def at(cls, text: str, line: int) -> Located:
        located = cls(text)
        located.line = line
        return located


class _Loader(yaml.SafeLoader):
    """To YAML 1.1, "on", "off", "yes" and "no" are not words. Here they are."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        letter: [rule for rule in rules if letter in tuple("tTfF") or not rule[0].endswith(_GUESSED)]
        for letter, rules in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """YAML would let a second intent of the same name replace the first."""
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value in seen:
                raise yaml.MarkedYAMLError(problem=f'"{key.value}" is given twice', problem_mark=key.start_mark)
            seen.add(str(key.value) if isinstance(key, yaml.ScalarNode) else "")
        return super().construct_mapping(node, deep)


_Loader.add_constructor("tag:yaml.org,2002:str", lambda _, node: Located.at(node.value, node.start_mark.line + 1))


class Source:
    """The file's `tree`. A plain list of templates is given the same form, as one intent without a name."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if path.is_file() and path.stat().st_size > MAX_GRAMMAR_BYTES:
            raise GrammarError(f'"{path}" is over the limit of {MAX_GRAMMAR_BYTES >> 20} MB for a grammar.')
        text = read_text(path)
        if path.suffix.lower() in (".yaml", ".yml", ".json") or re.search("^intents:", text, re.MULTILINE):
            self.tree = self.expect(self._parse(text), dict, "a grammar in YAML", 1)
            return
        lines = [Located.at(line.strip(), number) for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1)]
        self.tree = {"intents": {None: {"data": [{"sentences": [one for one in lines if one and one[0] != "#"]}]}}}

    def error(self, line: int, problem: str) -> GrammarError:
        return GrammarError(f"{self.path}, line {line}: {problem}")

    def expect[Kind](self, value: object, kind: type[Kind], name: str, line: int) -> Kind:
        if not isinstance(value, kind):
            wanted = {"dict": "names with values", "list": "a list"}.get(kind.__name__, "text, in quotes")
            raise self.error(line_of(value, line), f"{name} must be {wanted}.")
        return value

    def part[Kind](self, parent: dict[Any, Any], key: str, kind: type[Kind]) -> Kind:
        """An entry that may be left out."""
        line = next((line_of(name, 1) for name in parent if name == key), 1)
        return kind() if parent.get(key) is None else self.expect(parent[key], kind, f'"{key}"', line)

    def _parse(self, text: str) -> object:
        try:
            return yaml.load(text, _Loader)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            hint = "A template that starts with a bracket needs quotes."
            raise self.error(line, f"this is not valid YAML: {error.problem}. {hint}") from error
        except (yaml.YAMLError, RecursionError, ValueError) as error:
            raise GrammarError(f'"{self.path}" is not valid YAML: {str(error).splitlines()[0]}.') from error


def line_of(value: object, otherwise: int) -> int:
    return value.line if isinstance(value, Located) else otherwise
