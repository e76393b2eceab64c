"""Recordings in, every occurrence of the taught words out, ranked."""

from wordshape.search.finder import Found, Searched, best_of, find, recordings_of, search
from wordshape.search.labels import write_finds
from wordshape.search.tuning import SearchTuning

__all__ = ["Found", "SearchTuning", "Searched", "best_of", "find", "recordings_of", "search", "write_finds"]
