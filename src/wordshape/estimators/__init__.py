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
from wordshape.estimators.frames import MFCC, EncoderFrames
from wordshape.estimators.sequences import Structure, WordHMM

__all__ = [
    "MFCC",
    "RDSA",
    "SVM",
    "EncoderFrames",
    "GaussianModel",
    "MahalanobisDistance",
    "NearestMean",
    "NearestNeighbour",
    "StreamLDASVM",
    "Structure",
    "TwoStageLDA",
    "WordHMM",
]
