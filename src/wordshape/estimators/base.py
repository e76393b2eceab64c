"""What the classifiers share: labels in, and scikit-learn's shapes out."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from wordshape.arrays import Floats, Ints
from wordshape.errors import InputError


class WordClassifier(ClassifierMixin, BaseEstimator, ABC):
    """After `fit`, `classes_` has shape (n_classes,) and `model_` holds the frozen parameters."""

    def decision_function(self, X: Any) -> Floats:
        """Scores of shape (n_samples, n_classes), higher for better; for two classes, the second less the first."""
        check_is_fitted(self)
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict(self, X: Any) -> NDArray[Any]:
        """The best class of each sample, shape (n_samples,)."""
        check_is_fitted(self)
        best: NDArray[Any] = self.classes_[self._scores(X).argmax(axis=1)]
        return best

    def _encode(self, y: ArrayLike) -> Ints:
        check_classification_targets(y)
        self.classes_: NDArray[Any]
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("A classifier needs at least two classes, and the labels have only one class.")
        return labels

    @abstractmethod
    def _scores(self, X: Any) -> Floats: ...
