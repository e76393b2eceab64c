"""The methods, their confidence, and the model file."""

from wordshape.recognizer.advice import Advice, Note
from wordshape.recognizer.recognizer import Recognizer
from wordshape.recognizer.result import Alternative, Result, Word

__all__ = ["Advice", "Alternative", "Note", "Recognizer", "Result", "Word"]
