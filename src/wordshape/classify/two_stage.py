"""An LDA for each stream, then a second LDA with Gaussian word models or an SVM (Zhang et al., sections 2 and 3)."""

from dataclasses import dataclass

import numpy as np

from wordshape.arrays import Floats, Ints
from wordshape.classify.fda import SHRINKAGE, Projections
from wordshape.classify.gaussians import Gaussians
from wordshape.classify.rows import Moments, Rows, map_rows
from wordshape.classify.svm import Machines
from wordshape.errors import InputError, SettingError
from wordshape.parallel import Progress, silent

N_COMPONENTS = 20


def _first_stage(
    rows: Rows, labels: Ints, n_streams: int, n_components: int | None, shrinkage: float, progress: Progress
) -> tuple[Projections, Rows]:
    if n_streams < 1 or rows.shape[1] % n_streams:
        raise SettingError(f"{rows.shape[1]} features do not divide into {n_streams} streams of equal size.")
    subsets = np.arange(rows.shape[1]).reshape(n_streams, -1)
    streams = Projections.fit(rows, labels, Moments.of(rows, labels), subsets, shrinkage, n_components, progress)
    return streams, map_rows(streams.concatenate, rows, streams.n_outputs)


@dataclass(frozen=True)
class TwoStage:
    """The second paper's baseline."""

    streams: Projections
    joint: Projections
    words: Gaussians

    def __post_init__(self) -> None:
        if (self.streams.n_outputs, self.joint.n_outputs) != (len(self.joint.centre), self.words.n_features):
            raise InputError("the stages do not fit each other")

    @classmethod
    def fit(
        cls,
        rows: Rows,
        labels: Ints,
        *,
        n_streams: int,
        n_components: int | None = N_COMPONENTS,
        shrinkage: float = SHRINKAGE,
        n_mixtures: int = 1,
        seed: int | None = 0,
        progress: Progress = silent,
    ) -> TwoStage:
        streams, rows = _first_stage(rows, labels, n_streams, n_components, shrinkage, progress)
        joint, rows = _first_stage(rows, labels, 1, None, shrinkage, silent)
        return cls(streams, joint, Gaussians.fit(rows, labels, n_mixtures=n_mixtures, seed=seed))

    @property
    def n_features(self) -> int:
        return len(self.streams.centre)

    @property
    def n_classes(self) -> int:
        return self.words.n_classes

    def scores(self, rows: Floats) -> Floats:
        return self.words.scores(self.joint.concatenate(self.streams.concatenate(rows)))


@dataclass(frozen=True)
class StreamMachines:
    """The second paper's feature B: an SVM on the first stage's output."""

    streams: Projections
    machines: Machines

    def __post_init__(self) -> None:
        if self.streams.n_outputs != self.machines.n_features:
            raise InputError("the stages do not fit each other")

    @classmethod
    def fit(
        cls,
        rows: Rows,
        labels: Ints,
        *,
        n_streams: int,
        n_components: int | None = N_COMPONENTS,
        shrinkage: float = SHRINKAGE,
        cost: float = 1.0,
        progress: Progress = silent,
    ) -> StreamMachines:
        streams, rows = _first_stage(rows, labels, n_streams, n_components, shrinkage, progress)
        # LDA has already given each component the scale that its worth deserves.
        return cls(streams, Machines.fit(rows, labels, cost=cost, standardise=False, progress=progress))

    @property
    def n_features(self) -> int:
        return len(self.streams.centre)

    @property
    def n_classes(self) -> int:
        return self.machines.n_classes

    def scores(self, rows: Floats) -> Floats:
        return self.machines.scores(self.streams.concatenate(rows))
