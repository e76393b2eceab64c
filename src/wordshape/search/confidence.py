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


def confidences(scores: Floats, spotter: Floats, seconds: float, hours: float, belief: Belief) -> Floats:
    """From one word's adapted scores, the spotter's log odds of the same matches, the word's length and the session's.

    They are in the order of the scores: the nth best match gets the spotter's nth best odds.
    """
    order, rising = np.argsort(scores, kind="stable"), np.sort(spotter)
    adapted = (scores[order] - belief.bar) / belief.spread + belief.veto * np.minimum(rising - belief.implausible, 0)
    caution = np.interp(seconds, belief.short_s, (belief.caution, 0))
    # The spotter expects its word to be rare. Where far more matches score alike than chance gives, it is not.
    n_alike = np.searchsorted(rising, rising + 1) - np.searchsorted(rising, rising - 1) - 1
    habit = np.log1p(n_alike / (belief.rare * max(hours, belief.least_hours)))
    odds = np.empty(len(scores))
    odds[order] = np.maximum(adapted, np.sort(rising - caution + habit))
    chances: Floats = np.maximum(np.exp(-np.logaddexp(0, -odds)), _LEAST)
    return chances
