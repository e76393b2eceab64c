"""Speech structure: the distances between an utterance's events."""

from wordshape.structure.edges import bhattacharyya_edges, distance_matrices, stream_edges, structure_distance
from wordshape.structure.recipe import Recipe

__all__ = ["Recipe", "bhattacharyya_edges", "distance_matrices", "stream_edges", "structure_distance"]
