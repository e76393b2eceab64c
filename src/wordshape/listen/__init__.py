"""Chunks in, Results out."""

from wordshape.listen.commands import WakeListener
from wordshape.listen.labels import write_labels
from wordshape.listen.listener import Listener
from wordshape.listen.segmenter import Segmenter
from wordshape.listen.spotter import Spotter

__all__ = ["Listener", "Segmenter", "Spotter", "WakeListener", "write_labels"]
