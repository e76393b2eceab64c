"""One-against-one linear support vector machines, trained by libsvm (Zhang et al., section 3)."""

from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Annotated

import numpy as np

from wordshape.arrays import Floats, Ints
from wordshape.classify.neighbours import check_groups
from wordshape.classify.rows import Moments, Rows
from wordshape.errors import SettingError
from wordshape.parallel import Progress, silent, spread

_GROUP_ROWS = 1500
_MOST_MARGINS = 2**22  # held at once


@dataclass(frozen=True)
class Machines:
    """The machine for classes i and j favours i by `pull[i, j] - pull[j, i] + intercepts[i, j]`.

    `pull[i, j]` sums, over the rows of class i, their kernel value times their `alphas[:, j]`.
    """

    centre: Annotated[Floats, "features"]
    scale: Annotated[Floats, "features"]
    rows: Annotated[Floats, "rows features"]  # centred and scaled, grouped by class
    counts: Annotated[Ints, "classes"]
    alphas: Annotated[Floats, "rows classes"]
    intercepts: Annotated[Floats, "classes classes"]

    def __post_init__(self) -> None:
        check_groups(self.counts, len(self.rows))

    @classmethod
    def fit(
        cls, rows: Rows, labels: Ints, *, cost: float = 1.0, standardise: bool = True, progress: Progress = silent
    ) -> Machines:
        """`cost` is libsvm's C, for rows that are scaled to a mean squared length of n_features."""
        if not cost > 0:
            raise SettingError(f"The SVM's C must be above 0, not {cost}.")
        moments, order, counts = Moments.of(rows, labels), np.argsort(labels, kind="stable"), np.bincount(labels)
        scale = (moments.spread if standardise else np.full_like(moments.spread, moments.spread.mean())) ** -0.5
        grouped, labels = rows[:][order], labels[order]
        grouped -= moments.centre
        grouped *= scale
        alphas, intercepts = np.zeros((len(rows), len(counts)), rows.dtype), np.zeros((len(counts),) * 2, rows.dtype)
        # Each machine sees only its own two classes, so libsvm can take the classes two groups at a time, and the
        # kernel matrix of the whole corpus is never held.
        groups = (np.cumsum(counts) - counts)[labels] // _GROUP_ROWS
        names = np.unique(groups)
        jobs = [
            np.flatnonzero(np.isin(groups, pair)) for pair in list(combinations(names, 2)) or [(names[0], names[0])]
        ]
        solved = spread(
            lambda chosen: _solve(grouped[chosen], labels[chosen], cost),
            jobs,
            stage="Fitting SVMs",
            progress=progress,
            local=True,
        )
        for chosen, (part_alphas, part_intercepts) in zip(jobs, solved, strict=True):
            classes = np.unique(labels[chosen])
            alphas[np.ix_(chosen, classes)], intercepts[np.ix_(classes, classes)] = part_alphas, part_intercepts
        return cls(moments.centre, scale, grouped, counts, alphas, intercepts)

    @property
    def n_features(self) -> int:
        return len(self.centre)

    @property
    def n_classes(self) -> int:
        return len(self.counts)

    def margins(self, rows: Floats) -> Floats:
        """Every machine's decision value, shape (n_rows, n_classes, n_classes)."""
        kernel = ((rows - self.centre) * self.scale) @ self.rows.T
        spans = pairwise([0, *np.cumsum(self.counts)])
        pull = np.stack([kernel[:, start:stop] @ self.alphas[start:stop] for start, stop in spans], axis=1)
        margins: Floats = pull - pull.mT + self.intercepts
        return margins

    def scores(self, rows: Floats) -> Floats:
        """Each class's wins, with ties going to the larger summed margin; shape (n_rows, n_classes)."""
        if len(rows) > 1 and len(rows) * self.intercepts.size > _MOST_MARGINS:
            return np.concatenate([self.scores(half) for half in np.array_split(rows, 2)])
        margins = self.margins(rows)
        total = margins.sum(axis=2) / self.n_classes
        scores: Floats = (margins > 0).sum(axis=2, dtype=total.dtype) + total / (3 * (1 + np.abs(total)))
        return scores


def _solve(rows: Floats, labels: Ints, cost: float) -> tuple[Floats, Floats]:
    from sklearn.svm import SVC

    classes, labels = np.unique(labels, return_inverse=True)
    size = len(classes)
    alphas, intercepts = np.zeros((len(rows), size)), np.zeros((size, size))
    if size > 1:
        svc = SVC(C=cost, kernel="precomputed").fit(rows @ rows.T, labels)
        # A support vector has one coefficient for each class but its own.
        rivals = np.arange(size - 1) + (np.arange(size - 1) >= labels[svc.support_, None])
        alphas[svc.support_[:, None], rivals] = np.abs(svc.dual_coef_.T)
        # scikit-learn turns the sign round when there are only two classes.
        intercepts[np.triu_indices(size, 1)] = svc.intercept_ if size > 2 else -svc.intercept_
    return alphas, intercepts - intercepts.T
