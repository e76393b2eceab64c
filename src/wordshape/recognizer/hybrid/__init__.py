"""The default method: word HMMs propose, and structure re-ranks."""

from wordshape.recognizer.hybrid.model import Hybrid
from wordshape.recognizer.hybrid.sounds import SoundCache
from wordshape.recognizer.hybrid.train import fit_hybrid

__all__ = ["Hybrid", "SoundCache", "fit_hybrid"]
