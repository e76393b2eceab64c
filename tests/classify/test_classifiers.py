import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator
from support import TEACHERS, WORDS

import wordshape as ws
from wordshape.classify import Ensemble, Gaussians, Machines, TwoStage, gaussians, rows, svm
from wordshape.classify.rdsa import combine
from wordshape.synth import vowel_corpus

ESTIMATORS = [
    ws.RDSA(3),
    ws.RDSA(3, combine="vote"),
    ws.RDSA(3, choose_edges=True),
    ws.NearestNeighbour(),
    ws.NearestMean(),
    ws.MahalanobisDistance(),
    ws.GaussianModel(),
    ws.TwoStageLDA(),
    ws.TwoStageLDA(n_mixtures=2),
    ws.SVM(),
    ws.StreamLDASVM(),
]


def blobs(counts, n_features=8, noise=1.0, seed=0):
    means, labels = (
        np.random.default_rng(99).normal(size=(len(counts), n_features)),
        np.repeat(range(len(counts)), counts),
    )
    return means[labels] + noise * np.random.default_rng(seed).normal(size=(len(labels), n_features)), labels


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learn_accepts_it(estimator):
    check_estimator(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
@pytest.mark.parametrize("counts", [[1, 1], [1, 1, 1, 1], [1, 9, 2]])
def test_few_unequal_takes_with_more_edges_than_clips(estimator, counts):
    train, test = blobs(counts, 600, 0.3), blobs([3] * len(counts), 600, 0.3, seed=1)
    train[0][:, 5] = test[0][:, 5] = 2
    assert clone(estimator).fit(train[0].astype(np.float32), train[1]).score(*test) == 1


def test_unregularised_fda_gives_scikit_learns_distances():
    (x, y), (test, _) = blobs([20, 30, 25, 40]), blobs([3] * 4, seed=1)
    oracle = LinearDiscriminantAnalysis(solver="eigen").fit(x, y)
    expected = cdist(oracle.transform(test), oracle.transform(oracle.means_)) * np.sqrt((len(y) - 4) / len(y))
    assert_allclose(Ensemble.fit(x, y, n_classifiers=1, shrinkage=0).distances(test)[0], expected, rtol=1e-6)


def test_shrinkage_gives_the_mahalanobis_distance_of_the_shrunk_covariance():
    x, y = blobs([400, 400, 400])
    x = x @ np.random.default_rng(0).normal(size=(8, 8))
    means = np.stack([x[y == label].mean(axis=0) for label in range(3)])
    within = np.cov((x - means[y]).T)
    expected = pdist(means, "mahalanobis", VI=np.linalg.inv(0.6 * within + 0.4 * np.diag(within.diagonal())))
    assert_allclose(pdist(Ensemble.fit(x, y, n_classifiers=1, shrinkage=0.4).means[0]), expected, rtol=5e-3)


def test_members_are_the_same_whether_or_not_they_share_one_scatter():
    x, y = blobs([20] * 4, 12)
    few, many = (Ensemble.fit(x, y, n_classifiers=count, n_edges=6).distances(x) for count in (2, 9))
    assert_allclose(few, many[:2], atol=1e-6)
    assert not np.allclose(few[0], few[1])


def test_sum_and_vote_can_disagree():
    distances = np.array([[[1.0, 1.1]], [[1.0, 1.1]], [[9.0, 1.0]]])
    assert (combine(distances).argmax(), combine(distances, vote=True).argmax()) == (1, 0)
    assert combine(distances, cumulative=True).argmax(axis=2).ravel().tolist() == [0, 0, 1]


def test_a_vote_knows_nothing_of_the_distances():
    distances = np.array([[[1.0, 2, 9]], [[9.0, 1, 2]], [[9.0, 2, 1]]])
    assert_allclose(combine(distances, vote=True), [[1 / 3] * 3])


def test_chosen_edges_find_the_few_that_matter_and_still_differ():
    def diluted(seed):
        x, y = blobs([30] * 5, 20, seed=seed)
        return np.c_[x, np.random.default_rng(seed + 9).normal(size=(len(y), 980))], y

    random, chosen = (ws.RDSA(5, 10, choose_edges=choose).fit(*diluted(0)) for choose in (False, True))
    assert chosen.score(*diluted(1)) > random.score(*diluted(1)) + 0.25
    assert len(np.unique(chosen.model_.projections.subsets, axis=0)) == 5


def test_the_recogniser_chooses_edges_only_when_asked():
    corpus = vowel_corpus(TEACHERS, 1, WORDS)
    usual, random, chosen = (
        ws.Recognizer("rdsa", **options).fit(corpus).scores(corpus.clips[0].load(), 16000).tolist()
        for options in ({}, {"choose_edges": False}, {"choose_edges": True})
    )
    assert usual == random != chosen


def test_probabilities_are_posteriors_or_shares_of_the_vote():
    (x, y), (test, _) = blobs([3000] * 3, noise=2), blobs([10] * 3, noise=2, seed=1)
    for ours, oracle in ((ws.GaussianModel(), GaussianNB()), (ws.TwoStageLDA(), LinearDiscriminantAnalysis())):
        assert_allclose(ours.fit(x, y).predict_proba(test), oracle.fit(x, y).predict_proba(test), atol=0.04)
    voter = ws.RDSA(4, 2, combine="vote").fit(x, y)
    votes = [np.bincount(column, minlength=3) for column in voter.model_.distances(test).argmin(axis=2).T]
    assert_allclose(4 * voter.predict_proba(test), votes)
    assert not hasattr(ws.RDSA(), "predict_proba")


@pytest.mark.parametrize("n_classes", [2, 6])
@pytest.mark.parametrize("group_rows", [25, 1500])
def test_svm_margins_are_libsvms(monkeypatch, n_classes, group_rows):
    monkeypatch.setattr(svm, "_GROUP_ROWS", group_rows)
    (x, y), (test, _) = blobs([15] * n_classes), blobs([4] * n_classes, seed=1)
    order = np.random.default_rng(0).permutation(len(y))
    oracle = make_pipeline(StandardScaler(), SVC(kernel="linear", decision_function_shape="ovo", tol=1e-6)).fit(x, y)
    expected = oracle.decision_function(test).reshape(len(test), -1) * (-1 if n_classes == 2 else 1)
    assert_allclose(
        Machines.fit(x[order], y[order]).margins(test)[:, *np.triu_indices(n_classes, 1)], expected, atol=0.02
    )


@pytest.mark.parametrize(
    ("ours", "oracle"),
    [
        (ws.NearestNeighbour(), KNeighborsClassifier(1)),
        (ws.NearestMean(), NearestCentroid()),
        (ws.GaussianModel(), GaussianNB()),
    ],
)
def test_simple_classifiers_agree_with_scikit_learn(monkeypatch, ours, oracle):
    monkeypatch.setattr(gaussians, "_PRIOR_ROWS", 1.0)
    (x, y), (test, _) = blobs([2000] * 3, noise=2), blobs([30] * 3, noise=2, seed=1)
    assert_array_equal(ours.fit(x, y).predict(test), oracle.fit(x, y).predict(test))


def test_only_the_gaussian_model_charges_for_a_wide_class():
    x, y = np.random.default_rng(0).normal(size=(2000, 1)) * np.repeat([1, 10], 1000)[:, None], np.repeat([0, 1], 1000)
    assert (ws.GaussianModel().fit(x, y).predict([[1]]), ws.MahalanobisDistance().fit(x, y).predict([[1]])) == (0, 1)


def test_a_mixture_finds_two_modes():
    x = np.random.default_rng(0).normal(np.repeat([-6, 6, 0], 500), 1)[:, None]
    y = np.repeat([0, 0, 1], 500)
    single, mixture = (Gaussians.fit(x, y, n_mixtures=count, seed=3).scores(x[:1000])[:, 0].mean() for count in (1, 4))
    assert mixture > single + 0.5


def test_rows_on_disk_give_the_model_of_rows_in_memory(monkeypatch):
    x, y = blobs([30] * 4, 20)
    x = x.astype(np.float32)
    expected = TwoStage.fit(x, y, n_streams=2).scores(x)
    monkeypatch.setattr(rows, "_MEMORY_VALUES", 10)
    monkeypatch.setattr(rows, "_BLOCK_VALUES", 500)
    stored = rows.collect(iter(x), len(x), 20)
    assert isinstance(stored, rows.DiskRows)
    assert_allclose(TwoStage.fit(stored, y, n_streams=2).scores(x), expected, atol=1e-2)


@pytest.mark.parametrize("steps", [(ws.Structure(), ws.RDSA()), (ws.WordHMM(),)])
def test_pipelines_cross_validate_on_lists_of_waveforms(steps):
    corpus = vowel_corpus(TEACHERS, 2, WORDS)
    waveforms, words, speakers = zip(*((clip.load(), clip.word, clip.speaker) for clip in corpus), strict=True)
    scores = cross_val_score(
        make_pipeline(ws.MFCC(), *steps), list(waveforms), words, groups=speakers, cv=GroupKFold(3)
    )
    assert scores.mean() > 0.9


def test_word_hmms_give_an_n_best_list():
    corpus = vowel_corpus(TEACHERS, 1, WORDS)
    frames = ws.MFCC().transform([clip.load() for clip in corpus])
    (ranked,) = ws.WordHMM().fit(frames, [clip.word for clip in corpus]).n_best(frames[:1], 3)
    assert ranked[0][0] == WORDS[0] and ranked[0][1] > ranked[1][1] > ranked[2][1] and len(ranked) == 3
