"""The default method: word HMMs propose, and other parts, structure among them, re-rank."""

from wordshape.recognizer.hybrid.model import Hybrid

__all__ = ["Hybrid"]
