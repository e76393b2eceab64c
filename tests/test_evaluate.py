from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest
from support import STRANGER, TEACHERS, UNTAUGHT, WORDS

from wordshape import Clip, Corpus, Recognizer, Result
from wordshape.errors import CorpusError
from wordshape.evaluate import Evaluation, Outcome, cross_validate, evaluate
from wordshape.synth import vowel_corpus


def outcomes(*cases):
    return Evaluation(
        tuple(Outcome(Clip(np.zeros(1), "a", who), Result(heard, heard), True) for who, heard in cases), ""
    )


def test_the_interval_is_wilsons_and_widens_when_errors_cluster():
    mixed = outcomes(*[(None, "a")] * 30, *[(None, "b")] * 10)
    assert mixed.interval == pytest.approx(100 * np.array(binomtest(30, 40).proportion_ci(method="wilson")), abs=1e-3)
    clustered = outcomes(*[(who, "a") for who in "xyz" * 10], *[("w", "b")] * 10)
    assert clustered.interval[0] < mixed.interval[0] - 10
    assert clustered.speakers["w"] == (0, 10) and clustered.confusions == [("a", "b", 10)]


def test_untaught_words_count_only_toward_let_in(plain):
    evaluation = evaluate(plain, vowel_corpus([STRANGER], 1, WORDS + UNTAUGHT))
    assert (evaluation.accuracy, evaluation.kept, evaluation.let_in, len(evaluation.taught)) == (100, 100, 0, 4)


def test_cross_validation_never_tests_a_training_speaker(monkeypatch):
    taught, fit = [], Recognizer.fit
    monkeypatch.setattr(
        Recognizer,
        "fit",
        lambda self, corpus, **options: taught.append(corpus.speakers) or fit(self, corpus, **options),
    )
    evaluation = cross_validate(Recognizer("nm"), vowel_corpus(TEACHERS, 1, WORDS))
    assert len(evaluation.outcomes) == 12 and "speakers held out" in evaluation.protocol
    assert all(outcome.clip.speaker not in taught[index // 4] for index, outcome in enumerate(evaluation.outcomes))


def test_without_speakers_it_says_so():
    anonymous = [replace(clip, speaker=None) for clip in vowel_corpus(TEACHERS, 1, WORDS)]
    assert "no speakers to hold out" in cross_validate(Recognizer("nm"), Corpus(anonymous)).protocol
    with pytest.raises(CorpusError, match="nothing can be held out"):
        cross_validate(Recognizer("nm"), Corpus(anonymous[:4]))
