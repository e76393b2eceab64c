from itertools import combinations, pairwise, product

import numpy as np
import pytest

from wordshape.hmm.network import EMPTY, Costs, Network

SIZES = np.array([1, 3, 4])
COSTS = Costs(model=0.3, stays=(0.0, 0.4, 0.2), skip=0.25, trim=0.34)
NETWORKS = {
    "loop": Network.loop(SIZES, 3),
    "grammar": Network(np.array([(0, 1, 1), (0, 1, EMPTY), (0, 2, 2), (1, 2, 0), (1, 2, EMPTY), (2, 3, 1)]), SIZES),
}


def best_stay(scores):
    """The best of every way to pass through one model in exactly these steps."""
    n_steps, size = scores.shape
    edge, best = int(COSTS.trim * size), -np.inf
    for n_states in range(1, min(size, n_steps) + 1):
        for states, cuts in product(combinations(range(size), n_states), combinations(range(1, n_steps), n_states - 1)):
            if states[0] <= edge and states[-1] >= size - 1 - edge and all(b - a <= 2 for a, b in pairwise(states)):
                spans = list(pairwise([0, *cuts, n_steps]))
                held = sum(COSTS.stays[min(age, 2)] for a, b in spans for age in range(b - a - 1))
                gained = sum(scores[a:b, state].sum() for state, (a, b) in zip(states, spans, strict=True))
                best = max(best, gained - held - COSTS.skip * (size - n_states) - COSTS.model)
    return best


def every_route(network, stays, pauses, node=0, now=0):
    if now == len(pauses) and node == network.arcs[:, :2].max():
        yield 0.0, []
    if now < len(pauses):
        yield from ((pauses[now] + rest, visits) for rest, visits in every_route(network, stays, pauses, node, now + 1))
    for arc, (source, target, model) in enumerate(network.arcs):
        if source == node and model == EMPTY:
            yield from every_route(network, stays, pauses, target, now)
        elif source == node:
            for stop in range(now + 1, len(pauses) + 1):
                if np.isfinite(own := stays[model, now, stop]):
                    for rest, visits in every_route(network, stays, pauses, target, stop):
                        yield own + rest, [(arc, now, stop), *visits]


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize("seed", range(12))
def test_the_decoder_finds_what_brute_force_does(name, seed):
    network, rng, n_steps = NETWORKS[name], np.random.default_rng(seed), 6
    scores, pauses = rng.normal(size=(n_steps, 8)) + rng.normal(size=8), rng.normal(size=n_steps)
    stays = {
        (model, first, stop): best_stay(scores[first:stop, network.states_of(model)])
        for model in range(3)
        for first, stop in combinations(range(n_steps + 1), 2)
    }
    score, visits = max(every_route(network, stays, pauses))
    route = network.decode(scores, pauses, COSTS)
    assert route.score == pytest.approx(score, abs=1e-4) and route.visits == visits


def test_a_clip_too_short_for_every_path_has_no_route():
    assert NETWORKS["grammar"].decode(np.zeros((0, 8)), np.zeros(0), COSTS) is None
