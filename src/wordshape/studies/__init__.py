"""The papers' experiments."""

from wordshape.studies.data import Request
from wordshape.studies.finding import Finding
from wordshape.studies.run import reproduce

__all__ = ["Finding", "Request", "reproduce"]
