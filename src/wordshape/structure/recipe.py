"""The choices that turn frames into one structure."""

from dataclasses import dataclass

import numpy as np

from wordshape.arrays import Floats
from wordshape.errors import SettingError
from wordshape.hmm import Events, fit_events
from wordshape.structure.edges import stream_edges

N_STATIC = 13
MAX_EVENTS = 100

# The usual spread within a word of log energy and the liftered cepstra, then of their deltas.
_TYPICAL = (np.outer([1, 0.2], [2.2] + [14] * 12).ravel() ** 2).astype(np.float32)


@dataclass(frozen=True)
class Recipe:
    """The defaults give the papers' 13 streams of 300 edges."""

    n_events: int = 25
    stream_width: int = 1
    root: bool = True  # the square root of each distance, which behaves more like a length
    full_covariance: bool = False
    delta_streams: bool = False  # as many streams again, over the deltas

    def __post_init__(self) -> None:
        if not 2 <= self.n_events <= MAX_EVENTS:
            raise SettingError(f"The number of events must be from 2 to {MAX_EVENTS}, not {self.n_events}.")
        if not 1 <= self.stream_width <= N_STATIC:
            raise SettingError(f"The stream width must be from 1 to {N_STATIC}, not {self.stream_width}.")

    @property
    def n_streams(self) -> int:
        return (N_STATIC - self.stream_width + 1) * (1 + self.delta_streams)

    @property
    def n_edges(self) -> int:
        return self.n_streams * self.n_events * (self.n_events - 1) // 2

    def events(self, frames: Floats) -> Events:
        """The events of frames that hold 13 static columns and then any deltas."""
        n_dims = N_STATIC * (1 + self.delta_streams)
        if frames.ndim != 2 or frames.shape[1] < n_dims:
            raise SettingError(f"These streams need frames of shape (n_frames, {n_dims}), not {frames.shape}.")
        return fit_events(frames[:, :n_dims], self.n_events, typical=_TYPICAL[:n_dims], full=self.full_covariance)

    def edges(self, frames: Floats) -> Floats:
        """The structure of such frames, shape (n_streams, n_pairs)."""
        return self.edges_between(self.events(frames))

    def edges_between(self, events: Events) -> Floats:
        edges = stream_edges(events, self.stream_width, root=self.root)
        if self.delta_streams:  # no stream straddles the statics and the deltas
            edges = np.concatenate([edges[: self.n_streams // 2], edges[N_STATIC:]])
        return edges
