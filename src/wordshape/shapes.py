"""Clips' structures with their timing, to save and to draw."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from wordshape.arrays import Floats
from wordshape.audio import RATE
from wordshape.corpus import Clip
from wordshape.errors import AudioError
from wordshape.files import replacing
from wordshape.frontend import HOP, find_utterance
from wordshape.parallel import Progress, silent, spread
from wordshape.structure import Recipe, distance_matrices


@dataclass(frozen=True, slots=True)
class Shape:
    clip: Clip
    start_s: float
    end_s: float
    event_starts_s: Floats  # (n_events,)
    edges: Floats  # (n_streams, n_pairs)
    matrix: Floats  # (n_events, n_events): the root of the distance summed over the streams


def shape_of(clip: Clip, recipe: Recipe) -> Shape:
    """Times count from the clip's own start."""
    utterance = find_utterance(clip.load())
    if utterance is None:
        raise AudioError(f"{clip.title} has no speech in it.")
    events = recipe.events(utterance.frames(deltas=int(recipe.delta_streams)))
    edges = recipe.edges_between(events)
    matrix = distance_matrices(np.sqrt((edges**2 if recipe.root else edges).sum(axis=0)))
    starts_s = utterance.start_s + np.asarray(events.starts) * HOP / RATE
    return Shape(clip, utterance.start_s, utterance.end_s, starts_s, edges, matrix)


def shapes_of(clips: Sequence[Clip], recipe: Recipe, progress: Progress = silent) -> Iterator[Shape | AudioError]:
    return spread(partial(_shape_or_error, recipe), clips, stage="Structures", progress=progress)


def save_shapes(shapes: Sequence[Shape], path: str | os.PathLike[str]) -> None:
    edges = np.stack([shape.edges for shape in shapes])
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(
            file,
            paths=[shape.clip.name for shape in shapes],
            edges=edges.reshape(len(edges), -1),
            matrices=distance_matrices(edges),
            boundaries_s=[np.append(shape.event_starts_s, shape.end_s) for shape in shapes],
        )


def _shape_or_error(recipe: Recipe, clip: Clip) -> Shape | AudioError:
    try:
        return shape_of(clip, recipe)
    except AudioError as error:
        return error
