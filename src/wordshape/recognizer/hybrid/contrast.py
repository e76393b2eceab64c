"""Comparing long phrases only where they differ.

Over a long shared stem, the recording that a model came from sways its score more than the one word that tells "turn
on the light" from "turn off the light". The stem also shows how large that sway is.
"""

from dataclasses import dataclass

import numpy as np

from wordshape.arrays import Floats, Ints, ramp
from wordshape.hmm.templates import Templates

# Cosines between two words' states at one step.
_SAME = 0.99  # only the background, which all words share, is this close
_STEM = 0.6
_DIFFERING = (0.7, 0.2)  # from where a step begins to count, to where it counts in full
_LEAST_WEIGHT = 0.003  # of any spoken step
_STEM_STEPS = (20, 50)  # from where the comparison begins to replace the plain one, to where it does so in full


@dataclass(frozen=True)
class Contrast:
    least_steps: int = 46  # a shorter sound has no room for a long stem
    beam: float = 0.003  # added to the search's for each step beyond that
    gain: float = 0.7  # from a lead where two words differ, to one that they might have over a whole short word

    def widening(self, n_steps: int) -> float:
        return abs(self.beam) * max(n_steps - self.least_steps, 0)

    def __call__(self, templates: Templates, paths: list[tuple[Ints, Floats]], scores: Floats) -> Floats:
        """What each word's score gains against the first's. A path has the state of each step, and its cosine."""
        states, cosines = map(np.stack, zip(*paths, strict=True))
        first = templates.rows(states[0])
        likeness = np.stack([np.vecdot(templates.rows(path), first) for path in states]) / np.vecdot(first, first)
        spoken = likeness < _SAME
        stem, leads = spoken & (likeness > _STEM), cosines - cosines[0]
        sway = (stem * leads).sum(axis=1) / (stem.sum(axis=1) + 1)
        weights = ramp(likeness, *_DIFFERING) ** 2 + _LEAST_WEIGHT * spoken
        lead = self.gain * np.vecdot(weights, leads - sway[:, None]) / (weights.sum(axis=1) + 1e-3)
        gains: Floats = ramp(stem.sum(axis=1), *_STEM_STEPS) * (lead - (scores - scores[0]))
        return gains
