"""From recordings to a model and its advice. Nothing that recognises imports this package."""

from wordshape.training.copies import SoundCache
from wordshape.training.methods import train
from wordshape.training.tuning import TUNINGS, Tuning

__all__ = ["TUNINGS", "SoundCache", "Tuning", "train"]
