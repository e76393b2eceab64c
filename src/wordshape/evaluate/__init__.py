"""Measuring a recogniser on speakers that it has not heard."""

from wordshape.evaluate.metrics import Evaluation, Outcome
from wordshape.evaluate.protocols import cross_validate, evaluate, problems_of
from wordshape.evaluate.spotting import SpottingEvaluation, evaluate_spotting

__all__ = [
    "Evaluation",
    "Outcome",
    "SpottingEvaluation",
    "cross_validate",
    "evaluate",
    "evaluate_spotting",
    "problems_of",
]
