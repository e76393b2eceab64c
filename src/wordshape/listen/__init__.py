"""Chunks in, Results out."""

from wordshape.listen.labels import write_labels
from wordshape.listen.listener import Heard, Listener
from wordshape.listen.segmenter import Segment, Segmenter

__all__ = ["Heard", "Listener", "Segment", "Segmenter", "write_labels"]
