import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from joblib import parallel_config
from support import CHILD, STRANGER, TEACHERS, UNTAUGHT, WORDS, require, require_encoder, say

from wordshape import Clip, Corpus, Recognizer
from wordshape.audio import load_audio
from wordshape.errors import CorpusError, SettingError
from wordshape.frontend import find_utterance
from wordshape.frontend.cepstral import Cepstra
from wordshape.synth import speak, vowel_corpus
from wordshape.training import TUNINGS, SoundCache
from wordshape.training.noises import make_noise, reverberate
from wordshape.training.trials import Trial, fit_weights


def test_it_understands_a_new_adult_and_a_child(hybrid):
    assert [hybrid.recognize(speak(word, STRANGER), 16000).word for word in WORDS] == list(WORDS)
    assert [hybrid.recognize(speak(word, CHILD), 16000).best for word in WORDS] == list(WORDS)


def test_it_turns_away_other_words_and_noises(hybrid):
    rng = np.random.default_rng(0)
    knocks = [make_noise(16000, rng) * (0.003 + np.exp(-np.abs(np.arange(16000) - 6000) / 900)) for _ in range(10)]
    results = [hybrid.recognize(samples, 16000) for samples in [speak(word, STRANGER) for word in UNTAUGHT] + knocks]
    assert [result.word for result in results] == [None] * 14
    assert results[0].best in WORDS and results[0].confidence + sum(c for _, c in results[0].alternatives) <= 1


def test_sensitivity_moves_the_threshold_and_not_the_confidence(model_file):
    stranger = speak(UNTAUGHT[0], STRANGER)
    usual, eager = (Recognizer.load(model_file, sensitivity=value).recognize(stranger, 16000) for value in (0.5, 1))
    assert usual.word is None and eager == replace(usual, word=usual.best)
    with pytest.raises(SettingError):
        Recognizer(sensitivity=2)


@pytest.mark.parametrize("frontend", ["mfcc", "whisper"])
def test_one_take_of_one_word_is_enough(frontend):
    if frontend == "whisper":
        require_encoder()
    recognizer = Recognizer(frontend=frontend).fit(vowel_corpus(TEACHERS[:1], 1, WORDS[:1]))
    heard = [recognizer.recognize(speak(word, TEACHERS[0], 1), 16000).word for word in (WORDS[0], "oueia")]
    assert heard == [WORDS[0], None] and recognizer.advice.accuracy is None


def test_negatives_keep_out_a_near_miss():
    taught, near = vowel_corpus(TEACHERS, 1, WORDS), [speak("aiuea", voice, 5) for voice in TEACHERS]
    negatives = [replace(clip, word="_unknown") for clip in vowel_corpus(TEACHERS, 1, ["aiuea"])]
    before, after = (Recognizer(frontend="mfcc").fit(Corpus([*taught, *extra])) for extra in ([], negatives))
    assert after.words == before.words and after.recognize(speak(WORDS[0], TEACHERS[0], 5), 16000).word == WORDS[0]
    assert any(before.recognize(samples, 16000).word for samples in near)
    assert not any(after.recognize(samples, 16000).word for samples in near)


def test_the_same_seed_gives_the_same_file_on_any_number_of_cores(hybrid, corpus_folder, tmp_path):
    hybrid.save(tmp_path / "first")
    with parallel_config("sequential"):
        Recognizer(frontend=hybrid.settings.frontend).fit(corpus_folder).save(tmp_path / "again")
    Recognizer(frontend=hybrid.settings.frontend, seed=1).fit(corpus_folder).save(tmp_path / "other")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "again").read_bytes() != (tmp_path / "other").read_bytes()


def test_a_cache_spares_the_old_clips_and_changes_nothing(monkeypatch):
    cache, corpus, measured, cepstra = SoundCache(), vowel_corpus(TEACHERS[:1], 1, WORDS), [], Cepstra.__call__
    fresh = Recognizer(frontend="mfcc").fit(corpus)
    Recognizer(frontend="mfcc").fit(Corpus(corpus.clips[:3]), cache=cache)
    monkeypatch.setattr(Cepstra, "__call__", lambda *given: measured.append(1) or cepstra(*given))
    cached = Recognizer(frontend="mfcc").fit(corpus, cache=cache)
    assert len(measured) == len(cache) / 4
    assert np.array_equal(*(one.scores(speak(WORDS[0], STRANGER), 16000) for one in (cached, fresh)))


def test_advice_names_the_bad_takes_and_the_twins(hybrid):
    bad = [
        Clip(np.zeros(16000), WORDS[0], "man-1", origin="quiet"),
        Clip(np.clip(speak(WORDS[1], TEACHERS[0], 7) * 40, -1, 1), WORDS[1], "man-1", origin="loud"),
        Clip(speak(WORDS[3], TEACHERS[0], 7), WORDS[2], "man-1", origin="wrong"),
    ]
    twins = [Clip(speak(WORDS[0], voice, 9), "twin", voice.name) for voice in TEACHERS]
    corpus = Corpus([*vowel_corpus(TEACHERS, 2, WORDS), *bad, *twins])
    advice = Recognizer(frontend=hybrid.settings.frontend).fit(corpus).advice
    assert {(note.kind, note.clip or note.words) for note in advice.notes if note.kind != "spotting"} == {
        ("silent", "quiet"), ("clipped", "loud"), ("mislabelled", "wrong"), ("alike", (WORDS[0], "twin")),
    }  # fmt: skip
    assert {note.kind for note in hybrid.advice.notes} <= {
        "spotting"
    } and "each speaker held out" in hybrid.advice.basis
    assert 50 < advice.accuracy < hybrid.advice.accuracy < 100


def test_advice_names_a_take_that_is_no_word_at_all(default):
    hiss = Clip(np.random.default_rng(0).normal(size=14000) * np.hanning(14000) ** 4, WORDS[3], "man-1", origin="hiss")
    advice = Recognizer().fit(Corpus([*vowel_corpus(TEACHERS, 2, WORDS), hiss])).advice
    assert [(note.kind, note.clip) for note in advice.notes if note.clip] == [("odd", "hiss")]


def test_structure_gains_weight_where_it_is_right_and_loses_it_where_it_is_wrong():
    tuning = TUNINGS["mfcc"]

    def weight(right):
        leads = [(-0.01, 2.0) if i % 3 else (-0.2, -2.0) for i in range(60)]
        leads = [{"mfcc": np.array([0, a]), "structure": np.array([0, b])} for a, b in leads]
        trials = [
            Trial(None, True, int(right and i % 3 > 0), np.array([0, 1]), one, {}, 0) for i, one in enumerate(leads)
        ]
        return fit_weights(trials, tuning, by_speaker=True)["structure"]

    assert weight(right=False) < tuning.weights["structure"] < weight(right=True)


def test_a_first_pass_over_many_words_changes_only_the_scores_of_far_ones():
    require_encoder()
    words = vowel_corpus(TEACHERS[:1]).words[:40]
    model = Recognizer().fit(vowel_corpus(TEACHERS[:1], 1, words))._model
    hasty = replace(model, parts=replace(model.parts, search=replace(model.parts.search, n_exact=8)))
    said = [find_utterance(speak(word, STRANGER)) for word in words[::5]]
    for (full, sure), (rough, as_sure) in zip(model.judge(said), hasty.judge(said), strict=True):
        assert full.argmax() == rough.argmax() and as_sure.max() == pytest.approx(sure.max(), abs=0.03)
        assert np.count_nonzero(np.isclose(full, rough, atol=1e-5)) == 8


def test_a_halting_word_is_still_the_word(hybrid):
    word = speak(WORDS[0], STRANGER)
    gap = np.resize(word[:1500], 13000)
    assert hybrid.recognize(np.concatenate([word[:7000], gap, word[7000:]]), 16000).best == WORDS[0]


def test_long_phrases_and_near_twins_stay_apart():
    require_encoder()
    require(shutil.which("espeak-ng"), "espeak-ng is not installed")
    phrases = [
        "zoom in",
        "zoom out",
        *(f"please roll all of the kitchen blinds {way} before it gets dark" for way in ("up", "down")),
    ]
    rng = np.random.default_rng(0)

    def say(phrase, voice, speed):
        spoken = subprocess.run(
            ["espeak-ng", "--stdout", "-v", voice, "-s", str(speed), phrase], capture_output=True, check=True
        )
        return np.pad(load_audio(spoken.stdout), 3000)

    # Half of the twins are taught in a room, so that the room, and not the word, is the larger difference.
    takes = [
        reverberate(say(phrase, "en+m1", 150), rng) if i % 2 else say(phrase, "en+m1", 150)
        for i, phrase in enumerate(phrases)
    ]
    recognizer = Recognizer().fit(Corpus(Clip(*pair) for pair in zip(takes, phrases, strict=True)))
    for voice, speed in (("en+m3", 135), ("en+f2", 170)):
        assert [recognizer.recognize(say(phrase, voice, speed), 16000).best for phrase in phrases] == phrases


@pytest.mark.parametrize(("method", "n_words", "n_takes"), [("hybrid", 5001, 1), ("nn", 2, 10_001), ("svm", 1001, 1)])
def test_a_corpus_past_a_limit_is_refused_before_any_clip_is_read(method, n_words, n_takes):
    corpus = Corpus(Clip(pytest.fail, f"word {word}") for word in range(n_words) for _ in range(n_takes))
    with pytest.raises(CorpusError, match="limit"):
        Recognizer(method, "mfcc").fit(corpus)


def test_a_few_takes_cut_from_sentences_are_enough():
    require_encoder()
    word, sentences = (
        say("window"),
        [(say(before), say(after)) for before, after in (("shut the", "now"), ("a big", "broke"))],
    )
    takes = [
        Clip(np.concatenate([a, word, b]), "window", start_s=len(a) / 16000, end_s=(len(a) + len(word)) / 16000)
        for a, b in sentences
    ]
    assert Recognizer().fit(Corpus(takes)).recognize(np.pad(word, 4000), 16000).word == "window"
