"""Structure as scikit-learn's users meet it, on the cepstra of synthetic speech."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from support import STRANGER, TEACHERS, WORDS, require_encoder

from wordshape import MFCC, RDSA, EncoderFrames, InputError, Recognizer, Structure, TwoStageLDA
from wordshape.frontend import add_deltas
from wordshape.structure import distance_matrices, structure_distance
from wordshape.synth import speak, vowel_corpus

WAVES, SAID = [speak(word, voice) for voice in TEACHERS for word in WORDS], WORDS * len(TEACHERS)
TESTS = [speak(word, STRANGER) for word in WORDS]
FRAMES = MFCC().transform(WAVES)


def change(before, after):
    return (np.linalg.norm(after - before, axis=1) / np.linalg.norm(before, axis=1)).max()


@pytest.mark.parametrize("n_dims", [1, 2, 20, 768])
def test_every_column_has_its_stream(n_dims):
    frames = np.random.default_rng(0).normal(size=(40, n_dims)).cumsum(axis=0)
    other = np.c_[frames[:, :-1], np.roll(frames[:, -1], 13)]
    first, second = Structure(6).fit_transform([frames, other]).reshape(2, n_dims, 15)
    assert first.min() > 0 and np.abs(first[-1] - second[-1]).max() > 0.2


@pytest.mark.parametrize("options", [{}, {"stream_width": 3, "full_covariance": True}, {"delta_streams": True}])
def test_the_columns_units_do_not_matter(options):
    gains = np.geomspace(1e-6, 1e6, 13)
    moved = [(frames + 3) * gains for frames in FRAMES]
    assert change(Structure(**options).fit_transform(FRAMES), Structure(**options).fit_transform(moved)) < 1e-3


def test_only_the_invariant_form_ignores_each_utterances_own_gain_and_offset():
    rng = np.random.default_rng(0)
    moved = [frames * rng.uniform(0.1, 10, 13) * rng.choice([-1, 1], 13) + rng.normal(size=13) for frames in FRAMES]
    exact, leaning = Structure(invariant=True).fit(FRAMES), Structure().fit(FRAMES)
    assert change(exact.transform(FRAMES), exact.transform(moved)) < 1e-3
    assert change(leaning.transform(FRAMES), leaning.transform(moved)) > 0.1


@pytest.mark.parametrize("length", [None, 9])
def test_only_full_covariances_ignore_any_affine_map_of_each_utterance(length):
    rng, utterances = np.random.default_rng(0), [frames[:length] for frames in FRAMES]
    moved = [frames @ rng.normal(size=(13, 13)) + rng.normal(size=13) for frames in utterances]
    full = Structure(stream_width=13, full_covariance=True).fit(FRAMES)
    diagonal = Structure(stream_width=13, invariant=True).fit(FRAMES)
    assert change(full.transform(utterances), full.transform(moved)) < 1e-2
    assert change(diagonal.transform(utterances), diagonal.transform(moved)) > 0.05


def test_an_invariant_recogniser_has_the_invariant_structure():
    def structure(**options):
        return Recognizer("nm", **options).settings.recipe.edges(FRAMES[0]).ravel()

    for options in ({"invariant": True}, {"stream_width": 13, "full_covariance": True}):
        assert_array_equal(structure(**options), Structure(**options).fit_transform(FRAMES)[0])


def test_delta_streams_are_the_streams_of_the_deltas():
    both = Structure().fit_transform([add_deltas(frames, 1) for frames in FRAMES])
    assert_array_equal(Structure(delta_streams=True).fit_transform(FRAMES), both)


def test_a_name_leads_to_its_edge():
    pipeline = make_pipeline(MFCC(), Structure(5, 2, delta_streams=True)).set_output(transform="pandas")
    table = pipeline.fit_transform(WAVES)
    matrices = distance_matrices(table.to_numpy().reshape(len(WAVES), 24, 10))
    assert_array_equal(table["x3..x4:1-4"], matrices[:, 3, 1, 4])
    assert_array_equal(table["delta_x0..x1:2-3"], matrices[:, 12, 2, 3])
    assert pipeline.get_feature_names_out()[[0, -1]].tolist() == ["energy..c1:0-1", "delta_c11..c12:3-4"]


def test_data_frames_name_the_streams_and_must_keep_their_order():
    formants = [pd.DataFrame(frames[:, 1:3], columns=["F1", "F2"]) for frames in FRAMES]
    structure = Structure(3).fit(formants)
    assert structure.get_feature_names_out().tolist() == ["F1:0-1", "F1:0-2", "F1:1-2", "F2:0-1", "F2:0-2", "F2:1-2"]
    with pytest.raises(InputError, match="columns"):
        structure.transform([formants[0][["F2", "F1"]]])


@pytest.mark.parametrize(
    ("batch", "message"),
    [
        ([], "no utterances"),
        ([FRAMES[0], FRAMES[1][:, :5]], "5 columns"),
        (FRAMES[0], "shape"),
        ([FRAMES[0] * np.nan], "NaN"),
    ],
)
def test_bad_frames_get_a_clear_error(batch, message):
    with pytest.raises(InputError, match=message):
        Structure().fit(batch)


def test_the_prior_must_be_learnt_first():
    with pytest.raises(NotFittedError):
        Structure().transform(FRAMES)


@pytest.mark.parametrize(("n_events", "n_dims"), [(25, 13), (10, 20), (16, 5)])  # the last two fit 25 events as well
def test_rows_show_their_streams(n_events, n_dims):
    rows = Structure(n_events).fit_transform([add_deltas(frames)[:, :n_dims] for frames in FRAMES])
    assert_allclose(structure_distance(rows[0], rows[1]), structure_distance(*rows[:2].reshape(2, n_dims, -1)))
    assert len(TwoStageLDA().fit(rows, SAID).model_.streams.subsets) == n_dims


def test_a_row_that_shows_nothing_needs_its_number_of_events():
    assert structure_distance(np.zeros(12), np.ones(12), n_events=3) == 2
    with pytest.raises(InputError, match="n_events"):
        structure_distance(np.zeros(12), np.ones(12))


def test_the_encoders_frames_go_through_a_pipeline():
    require_encoder()
    pipeline = make_pipeline(EncoderFrames(), Structure(8), RDSA()).fit(WAVES, SAID)
    assert pipeline.score(TESTS, WORDS) == 1 and len(pipeline[:-1].get_feature_names_out()) == 128 * 28
    (layers,), (few,) = (EncoderFrames(n_components=count).transform(WAVES[:1]) for count in (None, 5))
    assert layers.shape == (len(few), 768) and few.shape[1] == 5


@pytest.mark.parametrize("method", ["rdsa", "nn", "nm", "md", "gm", "svm", "lda-svm", "lda-lda"])
def test_each_structure_method_takes_the_encoder(method, tmp_path):
    require_encoder()
    fitted = Recognizer(method, "whisper", delta_streams=method == "nm").fit(vowel_corpus(TEACHERS, 1, WORDS))
    fitted.save(tmp_path / "m")
    loaded = Recognizer.load(tmp_path / "m")
    assert loaded.describe()["encoder"] and loaded.describe()["structure"]["n_edges"] % (128 * 28) == 0
    assert_array_equal(loaded.scores(TESTS[0], 16000), fitted.scores(TESTS[0], 16000))
    assert tuple(loaded.recognize(samples, 16000).word for samples in TESTS) == WORDS


def test_a_batch_may_be_a_generator():
    expected = Structure().fit_transform(FRAMES)
    assert_array_equal(Structure().fit(iter(FRAMES)).transform(iter(FRAMES)), expected)
    assert_array_equal(make_pipeline(MFCC(), Structure()).fit_transform(iter(WAVES)), expected)
    assert_array_equal(Structure().fit_transform(iter(FRAMES)), expected)
    with pytest.raises(InputError, match="list of utterances"):
        Structure().fit(None)
