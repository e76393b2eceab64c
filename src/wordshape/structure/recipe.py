"""The choices that turn frames into one structure."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from wordshape.arrays import Floats
from wordshape.errors import SettingError
from wordshape.hmm import Events, fit_events
from wordshape.structure.edges import MAX_EVENTS, N_EVENTS, stream_edges

_DELTA_SPREAD = 0.2  # of a column's delta, against its own
_STEPS = 10.0  # a typical variance, in mean squared steps from one frame to the next


def _with_deltas(spreads: Sequence[float]) -> tuple[float, ...]:
    return tuple((np.outer([1, _DELTA_SPREAD], spreads).ravel() ** 2).tolist())


@dataclass(frozen=True)
class Recipe:
    """The defaults are for our MFCC, and give the papers' 13 streams of 300 edges."""

    n_events: int = N_EVENTS
    stream_width: int = 1
    root: bool = True  # the square root of each distance, which behaves more like a length
    full_covariance: bool = False
    delta_streams: bool = False  # as many streams again, over the deltas
    n_dims: int = 13  # of a frame, without its deltas
    # The variances that the events' prior leans on, for each column and then its delta. With none, the prior comes from
    # the utterance alone, and the structure is exactly invariant. These are of log energy and the liftered cepstra.
    typical: tuple[float, ...] = _with_deltas([2.2] + [14] * 12)

    def __post_init__(self) -> None:
        if not 2 <= self.n_events <= MAX_EVENTS:
            raise SettingError(f"The number of events must be from 2 to {MAX_EVENTS}, not {self.n_events}.")
        if not 1 <= self.stream_width <= self.n_dims:
            raise SettingError(f"The stream width must be from 1 to {self.n_dims}, not {self.stream_width}.")
        if self.typical and (len(self.typical) < self.n_columns or min(self.typical) < 0):
            raise SettingError(f"The prior needs a variance for each of {self.n_columns} columns.")

    @property
    def n_columns(self) -> int:
        return self.n_dims * (1 + self.delta_streams)

    @property
    def n_streams(self) -> int:
        return (self.n_dims - self.stream_width + 1) * (1 + self.delta_streams)

    @property
    def n_edges(self) -> int:
        return self.n_streams * self.n_events * (self.n_events - 1) // 2

    def describe(self) -> dict[str, int]:
        names = ("n_events", "stream_width", "root", "full_covariance", "delta_streams", "n_edges")
        return {name: getattr(self, name) for name in names} | ({} if self.typical else {"invariant": True})

    def edge_names(self, columns: Sequence[str]) -> list[str]:
        """Each edge's stream and its two events, counted from 0, as in "c1..c2:0-7", given the columns' names."""
        streams = [
            first if self.stream_width == 1 else f"{first}..{last}"
            for first, last in zip(columns, columns[self.stream_width - 1 :], strict=False)
        ]
        streams += [f"delta_{stream}" for stream in streams] * self.delta_streams
        return [f"{stream}:{i}-{j}" for stream in streams for i, j in combinations(range(self.n_events), 2)]

    def events(self, frames: Floats) -> Events:
        """The events of frames of shape (n_frames, n_columns): the statics, and then any deltas."""
        if frames.shape[1:] != (self.n_columns,):
            raise SettingError(f"These streams need frames of shape (n_frames, {self.n_columns}), not {frames.shape}.")
        return fit_events(frames, self.n_events, typical=self._typical, full=self.full_covariance)

    def edges(self, frames: Floats) -> Floats:
        """The structure of such frames, shape (n_streams, n_pairs)."""
        return self.edges_between(self.events(frames))

    def edges_between(self, events: Events) -> Floats:
        edges = stream_edges(events, self.stream_width, root=self.root)
        if self.delta_streams:  # no stream straddles the statics and the deltas
            edges = np.concatenate([edges[: self.n_streams // 2], edges[self.n_dims :]])
        return edges

    @cached_property
    def _typical(self) -> Floats | None:
        return np.array(self.typical[: self.n_columns], np.float32) if self.typical else None

    def shaped(
        self,
        n_events: int | None = None,
        stream_width: int = 1,
        root: bool = True,
        full_covariance: bool = False,
        delta_streams: bool = False,
        invariant: bool = False,
    ) -> Recipe:
        """A user's choices, for the frames that this recipe is for.

        One stream with full covariances is always invariant, since that is all that it is good for.
        """
        exact = invariant or (full_covariance and stream_width == self.n_dims)
        return Recipe(
            self.n_events if n_events is None else n_events,
            stream_width,
            bool(root),
            bool(full_covariance),
            bool(delta_streams),
            self.n_dims,
            () if exact else self.typical,
        )


ENCODER_RECIPE = Recipe(8, n_dims=128, typical=_with_deltas([0.2] * 128))
"""For the first columns of the shared space. They hear their neighbours, so a few events do as well as many."""


def typical_variances(utterances: Iterable[Floats]) -> tuple[float, ...]:
    """A prior for frames like these, in their own units.

    It follows how far a column moves between frames, and not its whole spread, so that the alignment pays less heed to
    a column that jitters.
    """
    steps = [np.square(np.diff(frames, axis=0), dtype=float).sum(axis=0) / len(frames) for frames in utterances]
    return tuple((_STEPS * np.mean(steps, axis=0)).tolist())
