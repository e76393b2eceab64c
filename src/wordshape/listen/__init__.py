"""Chunks in, Results out."""

from wordshape.listen.labels import write_labels
from wordshape.listen.listener import Listener
from wordshape.listen.segmenter import Segment, Segmenter

__all__ = ["Listener", "Segment", "Segmenter", "write_labels"]
