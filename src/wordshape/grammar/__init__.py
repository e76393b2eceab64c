"""Sentence templates in Home Assistant's format, as a graph over a model's words."""

from wordshape.grammar.grammar import Grammar, Meaning

__all__ = ["Grammar", "Meaning"]
