"""What there is to know about a word's match with a sound, by name, for the confidence to weigh."""

import math

import numpy as np

from wordshape.arrays import Ints, ramp, running_means
from wordshape.frontend.excerpt import MARGIN
from wordshape.frontend.frontend import Frames
from wordshape.recognizer.hybrid import _kernels
from wordshape.recognizer.hybrid.parts import Evidence, Parts
from wordshape.recognizer.patterns import Patterns

_STRETCH = 8  # steps
_LONGEST = 40  # states, beyond which length says nothing more
_BRIEF_STEPS = (60, 40)  # from a phrase of several words, to one word
_UNMATCHED = -0.5
_OVERALL = {
    "worst": 1,
    "cover": 1,
    "worst cover": 0.6,
    "advantage": 0.5,
    "field": -0.5,
    "shared along": 1,
    "shared first": 0.5,
    "background": -1,
}
_OUTSIDE_STEPS = (2, 16)  # of other speech: from where they begin to count, to where they count in full


def vocabulary_cues(
    parts: Parts, evidence: Evidence, model: int, path: Ints, n_rivals: int, several_voices: bool
) -> dict[str, float]:
    """The match against the first `n_rivals` models. `path` has the word's states, from 0 for the one before it."""
    states, view = parts.chains.states_of(model), evidence.views[model]
    advantage, worst, cover, worst_cover, drift = _kernels.measure_match(
        np.ascontiguousarray(evidence.cosines[view, :, : parts.chains.states_of(n_rivals - 1).stop]),
        np.ascontiguousarray(evidence.points[view]),
        parts.proposer.rows(states),
        path + states.start,
        states.start,
        states.stop,
    )
    scores = evidence.scores[:n_rivals].tolist()
    score = scores.pop(model)
    field = [max(other, -0.1) for other in sorted(scores, reverse=True)[:3]] or [0.0]
    size = states.stop - states.start - 2
    return {
        "constant": 1,
        "score": score,
        "rival": field[0],  # the next model's score
        "field": sum(field) / len(field),  # the mean of the next three
        "advantage": advantage,  # over the best state of any other word, step by step
        "worst": worst,  # the poorest 160 ms, which gives away a word that only begins or ends the same
        "cover": cover,  # how well each state found a step to match
        "worst cover": worst_cover,
        "drift": drift,  # the steady part of the mismatch, which a new voice or microphone brings
        "drift with several voices": drift * several_voices,
        "length": math.log(min(size, _LONGEST)),
        "tempo": abs(math.log(max(len(path) - 2 * MARGIN, 1) / size / parts.search.steps_per_state)),
        "several voices": several_voices,
        "few words": (len(scores) + 1) ** -0.5,
        "one word": not scores,
    }


def background_cues(
    patterns: Patterns, frames: Frames, model: int, path: Ints, steps_per_state: float
) -> dict[str, float]:
    """The match against all talk and noise, in the shared space."""
    size, (closest, talk, beyond, fall_db) = int(patterns.sizes[model]), frames.surroundings
    steps = np.linspace(0, len(talk) - 1, len(path)).round().astype(int)  # a huge vocabulary skips some
    inside = (path > 0) & (path <= size)
    own = patterns.scores_over(closest[steps], frames.plain("shared")[steps], np.array([model]))
    along = own[inside, path[inside] - 1] if inside.any() else np.full(1, _UNMATCHED)
    # Each state's best step, among those that the path gave to it or to a neighbour.
    near = np.abs(path[:, None] - 1 - np.arange(size)) <= 1
    covers = np.where(near, own, _UNMATCHED).max(axis=0)
    pace = math.log(max(int(inside.sum()), 1) * len(talk) / len(path) / size / steps_per_state)
    outside = float(talk[steps][~inside].sum() * len(talk) / len(path) + beyond)
    return {
        "shared along": float(along.mean()),
        "shared worst stretch": float(running_means(along, _STRETCH).min()),
        "background": float(closest[steps][inside].sum() / max(inside.sum(), 1)),  # low where noise blurs the sound
        "shared first": float(covers[:2].mean()),
        "shared last": float(covers[-2:].mean()),
        "shared cover": float(covers.mean()),
        "shared worst third": float(running_means(covers, min(round(size / 3), _STRETCH)).min()),
        "bar": float(patterns.bars[model]),  # how well talk matches this word by chance
        "brief": float(ramp(size * steps_per_state, *_BRIEF_STEPS)),
        "slow": max(pace, 0),
        "fast": max(-pace, 0),
        "cut off": fall_db / 30,
        "a little outside": float(ramp(2 * outside, *_OUTSIDE_STEPS)),
        "outside": float(ramp(outside, *_OUTSIDE_STEPS)),  # speech that the word does not account for
        "far outside": math.log1p(max(outside - _OUTSIDE_STEPS[1], 0) / _OUTSIDE_STEPS[1]),
        "speech": float(talk[steps][inside].sum() / max(inside.sum(), 1)),
        "noise": frames.noisiness,
    }


def overall(cues: dict[str, float]) -> float:
    """The match as one number. With fixed shares it holds up in rooms and voices where fitted ones do not."""
    return sum(share * cues[name] for name, share in _OVERALL.items())
