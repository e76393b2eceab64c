"""Matrices in, scores out.

Each classifier is a frozen set of arrays with a `fit` class method and a `scores` method; a higher score is better.
Labels are 0 to n_classes - 1, and every class has a row. Scoring never imports scikit-learn.
"""

from wordshape.classify.gaussians import Gaussians
from wordshape.classify.neighbours import Neighbours
from wordshape.classify.rdsa import Ensemble
from wordshape.classify.svm import Machines
from wordshape.classify.two_stage import StreamMachines, TwoStage

type Classifier = Ensemble | Gaussians | Machines | Neighbours | StreamMachines | TwoStage

__all__ = ["Classifier", "Ensemble", "Gaussians", "Machines", "Neighbours", "StreamMachines", "TwoStage"]
