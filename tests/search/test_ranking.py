"""On made-up points, whose words and voices are known exactly."""

from itertools import product

import numpy as np
import pytest

from wordshape.arrays import unit
from wordshape.frontend.space import Space
from wordshape.frontend.stream import stretches
from wordshape.hmm.trellis import Trellis
from wordshape.search import SearchTuning
from wordshape.search.confidence import confidences
from wordshape.search.matches import find_matches
from wordshape.search.ranking import into_voice, with_feedback
from wordshape.search.voice import Voice

TUNING, SPACE = SearchTuning(half_trust=500), Space.shipped()
PLACES = np.arange(500, 20000, 1600)


@pytest.fixture(scope="module")
def session():
    """Talk in which a word is said 13 times by a new voice. One of them spans two of the scan's jobs."""
    rng = np.random.default_rng(0)

    def noise(*shape):
        return unit(rng.standard_normal((*shape, SPACE.n_dims), np.float32))

    taught, talk = noise(6), np.repeat(noise(10000), 2, axis=0)
    said = unit(0.42 * taught + noise(6))
    PLACES[5] = 8186
    for place in PLACES:
        talk[place : place + 12] = np.repeat(unit(said + noise(6)), 2, axis=0)
    voice = Voice.fit(SPACE, unit(talk + 0.3 * noise(len(talk))), TUNING)
    return voice, voice.place(taught), voice.place(said)


def n_right(matches):
    best = matches.bounds[np.argsort(-matches.scores)[: len(PLACES)]]
    return int((np.abs(best[:, [0, -1]].mean(axis=1)[:, None] - PLACES - 6) < 4).sum())


def test_matches_lie_where_the_word_was_put_and_all_over_the_floor_are_kept(session):
    voice, _, said = session
    (matches,) = find_matches(voice, [said], TUNING.holding, 2, 0.25)
    assert len(matches.scores) == n_right(matches) == len(PLACES)


def test_the_map_and_the_feedback_each_find_more_of_another_voice(session):
    voice, taught, _ = session
    (plain,) = find_matches(voice, [taught], TUNING.holding, 100)
    moved = into_voice(voice, [taught], find_matches(voice, [taught], TUNING.holding, TUNING.n_teachers), TUNING)
    assert n_right(find_matches(voice, moved, TUNING.holding, 100)[0]) > n_right(plain)
    assert n_right(with_feedback(voice, plain, TUNING)) > n_right(plain)


def test_what_every_step_of_a_session_shares_does_not_match(session):
    voice = session[0]
    hum = session[1][0]
    humming = Voice.fit(SPACE, unit(voice.points + 0.7 * hum), TUNING)
    assert (humming.points @ hum).mean() > 0.5 > 0.1 > abs((humming.place(humming.points) @ hum).mean())


def test_the_bounds_of_a_match_are_the_best_of_all_ways_to_hold_its_states():
    scores, costs = np.random.default_rng(1).random((14, 4), np.float32), np.array([0.1, 0, 0.05], np.float32)
    trellis = Trellis(np.array([4]), costs)
    trellis.advance(scores)

    def worth(bounds):
        return sum(scores[bounds[s] : bounds[s + 1], s].mean() - costs[bounds[s + 1] - bounds[s] - 1] for s in range(4))

    ways = ([14 - sum(lengths[s:]) for s in range(5)] for lengths in product((1, 2, 3), repeat=4))
    assert trellis.bounds(0, 14).tolist() == max(ways, key=worth)


def test_stretches_cover_a_recording_whatever_its_chunks(plain):
    samples = np.random.default_rng(0).standard_normal(320 * 1000 + 7, np.float32)
    whole, pieces = (
        np.concatenate([one.points(plain.running()[0]) for one in stretches(np.array_split(samples, n))])
        for n in (1, 77)
    )
    assert len(whole) == 1000 and np.array_equal(whole, pieces)


def test_the_spotter_vetoes_a_flattered_match_and_a_common_word_is_believed_sooner():
    def sure(scores, spotter, seconds=0.4):
        return confidences(np.array(scores), np.array(spotter), seconds, 0.5, TUNING.belief)

    assert sure([0.5], [-2])[0] > 0.5 > sure([0.5], [-7])[0]
    assert sure([0.1], [1], seconds=1)[0] > 0.5 > sure([0.1], [1])[0]
    assert sure(np.linspace(0.1, 0.2, 60), np.linspace(0.5, 1, 60)).min() > 0.5
    assert np.argsort(sure([0.2, 0.3, 0.1], [-9, -5, 3])).tolist() == [2, 0, 1]
