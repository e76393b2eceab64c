"""Measuring a recogniser on speakers that it has not heard."""

from wordshape.evaluate.metrics import Evaluation, Outcome
from wordshape.evaluate.protocols import cross_validate, evaluate, problems_of

__all__ = ["Evaluation", "Outcome", "cross_validate", "evaluate", "problems_of"]
