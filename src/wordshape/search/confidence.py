"""How sure each match is.

The adapted score ranks best, but it also flatters the best matches of a word that was never said. The spotter's score
has learnt nothing from the session, and so cannot. It has a say in how many matches are believed.
"""

import numpy as np

from wordshape.arrays import Floats
from wordshape.frontend.space import Space
from wordshape.recognizer.patterns import Patterns
from wordshape.search.matches import Matches, Stretches
from wordshape.search.tuning import Belief

_SLACK = 4  # steps by which the spotter's match may reach beyond the search's
_LEAST = 1e-30


def spotted(space: Space, patterns: Patterns, model: int, points: Floats, matches: Matches) -> Floats:
    """The log odds that the spotter would give each match."""
    if model >= patterns.n_words:
        return np.zeros(len(matches.scores), np.float32)
    firsts, stops = (
        np.maximum(matches.bounds[:, 0] - _SLACK, 0),
        np.minimum(matches.bounds[:, -1] + _SLACK, len(points)),
    )
    stretches, models = Stretches(firsts, stops), np.array([model])
    trellis = patterns.trellis(models)
    means = trellis.advance(stretches.parted(patterns.scores(space, points[stretches.steps], models)))[0][:, -1]
    best = (trellis.match(0, first + int(means[first:stop].argmax()) + 1) for first, stop in stretches.rows)
    scores = np.array([patterns.judge(model, match).score for match in best], np.float32)
    odds: Floats = (scores - patterns.bars[model]) / np.float32(patterns.spotting.spread)
    return odds


def confidences(scores: Floats, spotter: Floats, seconds: float, belief: Belief) -> Floats:
    """From one word's adapted scores, the spotter's log odds of the same matches, and the word's length.

    They are in the order of the scores: the nth best match gets the spotter's nth best odds.
    """
    ranked = np.empty(len(scores))
    ranked[np.argsort(-scores, kind="stable")] = np.sort(spotter)[::-1]
    adapted = (scores - belief.bar) / belief.spread + belief.veto * np.minimum(ranked - belief.implausible, 0)
    caution = np.interp(seconds, belief.short_s, (belief.caution, 0))
    odds = np.maximum(adapted, ranked - caution + belief.habit * np.log1p(_chance(ranked).sum()))
    return np.maximum(_chance(odds), _LEAST)


def _chance(odds: Floats) -> Floats:
    chances: Floats = np.exp(-np.logaddexp(0, -odds))
    return chances
