"""scikit-learn estimators around the same functions that `Recognizer` uses."""

from wordshape.estimators.classifiers import (
    RDSA,
    SVM,
    GaussianModel,
    MahalanobisDistance,
    NearestMean,
    NearestNeighbour,
    StreamLDASVM,
    TwoStageLDA,
)
from wordshape.estimators.sequences import MFCC, Structure, WordHMM

__all__ = [
    "MFCC",
    "RDSA",
    "SVM",
    "GaussianModel",
    "MahalanobisDistance",
    "NearestMean",
    "NearestNeighbour",
    "StreamLDASVM",
    "Structure",
    "TwoStageLDA",
    "WordHMM",
]
