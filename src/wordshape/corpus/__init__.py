"""Labelled recordings: one `Corpus`, and one reader per format."""

from wordshape.corpus.model import UNCHECKED, UNKNOWN, Clip, Corpus, clean_label
from wordshape.corpus.read import CorpusLike, read_corpus, read_inputs

__all__ = ["UNCHECKED", "UNKNOWN", "Clip", "Corpus", "CorpusLike", "clean_label", "read_corpus", "read_inputs"]
