"""What the default turns away and what it keeps. Each test also fails without the part of the method that it names."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import butter, sosfilt
from support import STRANGER, TEACHERS, WORDS, require_encoder, say, spoken_takes

from wordshape import Clip, Corpus, Listener, Recognizer
from wordshape.frontend import find_utterance
from wordshape.synth import make_voices, speak, vowel_corpus
from wordshape.training import TUNINGS
from wordshape.training.augment import Variety
from wordshape.training.noises import make_noise, reverberate
from wordshape.training.strays import word_in

COMMANDS = ("yes", "no", "left", "right", "window", "seven")
VOICES = ("en-us+m2", "en-us+f3")


@pytest.fixture(scope="module")
def takes():
    require_encoder()
    return [clip for word in COMMANDS for clip in spoken_takes(word)]


@pytest.fixture(scope="module")
def commands(takes):
    return Recognizer().fit(Corpus(takes))


def clip_of(*parts):
    """Samples, and pauses in seconds, over a faint hiss."""
    parts = [np.zeros(round(part * 16000)) if np.isscalar(part) else part for part in (0.3, *parts, 0.3)]
    samples = np.concatenate(parts)
    return samples + np.random.default_rng(0).normal(0, 2e-4, len(samples))


def words_in(recognizer, clips):
    return [recognizer.recognize(samples, 16000).word for samples in clips]


@pytest.mark.parametrize("pause_s", [0, 0.15, 1.3])
def test_two_words_are_not_one(commands, pause_s):
    pairs = [clip_of(say(word), pause_s, say(COMMANDS[i - 1])) for i, word in enumerate(COMMANDS)]
    assert words_in(commands, pairs) == [None] * len(pairs)


def test_a_knock_a_breath_or_an_echo_beside_a_word_does_not_count_against_it(commands):
    rng = np.random.default_rng(0)
    knock, breath = (
        make_noise(3000, rng) * np.exp(-np.arange(3000) / 300) / 4,
        make_noise(5000, rng) * np.hanning(5000) / 80,
    )
    for word in COMMANDS:
        clips = [clip_of(knock, 0.3, say(word)), clip_of(say(word), 0.2, breath), reverberate(clip_of(say(word)), rng)]
        assert words_in(commands, clips) == [word] * 3


def test_a_loud_hiss_beside_a_word_is_not_taken_for_speech(commands):
    hiss = np.tile(say("sea")[300:1200], 3)
    for word in COMMANDS:
        frames = commands._model.front.hear(find_utterance(clip_of(hiss, 1.3, say(word), 1.3, hiss)))
        other = commands._model.front.hear(find_utterance(clip_of(say(word), 1.3, say("sea"))))
        assert frames.surroundings.beyond < 4 < other.surroundings.beyond


@pytest.mark.parametrize("stray", ["beep", "breath"])
def test_a_sound_beside_the_word_in_every_take_is_not_learnt(commands, stray):
    beep, breath = (
        np.sin(np.arange(4000) * 0.4) / 10,
        np.random.default_rng(0).normal(size=8000) * np.hanning(8000) / 40,
    )
    corpus = Corpus(
        Clip(clip_of(*((beep, 0.3, said) if stray == "beep" else (said, 0.1, breath))), word)
        for word in COMMANDS
        for said in (say(word, voice) for voice in VOICES)
    )
    assert words_in(Recognizer().fit(corpus), [clip_of(say(word)) for word in COMMANDS]) == list(COMMANDS)


def test_a_long_s_after_a_closure_is_part_of_the_word():
    noise = np.random.default_rng(0).normal(size=5600) * np.hanning(5600) ** 0.3 / 20
    hiss = sosfilt(butter(4, 4000, "highpass", fs=16000, output="sos"), noise)
    take = find_utterance(clip_of(say("sick"), 0.08, hiss))
    assert word_in(take).stop == take.stop


def test_a_take_that_teaches_nothing_is_named(takes):
    others = [replace(clip, word="yes", origin=f"other {i}") for i, clip in enumerate(spoken_takes("mushroom")[:2])]
    notes = [note for note in Recognizer().fit(Corpus(takes + others)).advice.notes if note.clip]
    assert {note.clip: "was left out" in note.text for note in notes} == {"other 0": True, "other 1": True}


def test_the_listener_does_not_fire_inside_a_sentence(commands):
    talk = clip_of(say("i would never have left"), 1, say("no one saw the window"), 1, say("left"), 1)
    assert [result.word for result in Listener(commands).listen([talk])] == [None, None, "left"]


def test_half_a_word_is_turned_away(commands):
    halves = [clip_of(say(word, voice)[: len(say(word, voice)) * 2 // 5]) for word in COMMANDS[2:] for voice in VOICES]
    assert words_in(commands, halves) == [None] * len(halves)


def test_long_phrases_that_differ_in_one_word_are_accepted():
    require_encoder()
    phrases = [f"please move all of the kitchen blinds {way}" for way in ("up", "down", "left", "right")]
    recognizer = Recognizer().fit(Corpus(clip for phrase in phrases for clip in spoken_takes(phrase)[:3]))
    assert words_in(recognizer, [clip_of(say(phrase)) for phrase in phrases]) == phrases


def test_a_word_among_the_unknown_is_named_and_costs_nothing(takes, commands):
    others = [replace(spoken_takes(word)[0], word="_unknown") for word in ("table", "music", "garden")]
    stray = Clip(clip_of(say("yes")), "_unknown", origin="stray")
    clean, spoilt = (Recognizer().fit(Corpus(takes + others + extra)) for extra in ([], [stray]))
    named = [(note.clip, note.words) for note in spoilt.advice.notes if note.kind == "mislabelled"]
    assert named == [("stray", ("_unknown", "yes"))]
    for samples in (clip_of(say(word)) for word in COMMANDS):
        ours, theirs = (recognizer.recognize(samples, 16000) for recognizer in (spoilt, clean))
        assert ours.word == theirs.word is not None and ours.confidence == pytest.approx(theirs.confidence, abs=0.01)


@pytest.mark.parametrize(
    "moves", [{0: "left"}, {0: "left", 1: "left"}, {0: "left", 11: "yes"}], ids=["one", "two", "swapped"]
)
def test_misfiled_takes_are_named_and_their_words_are_not_called_alike(takes, moves):
    corpus = Corpus(replace(clip, word=moves.get(i, clip.word), origin=str(i)) for i, clip in enumerate(takes))
    notes = [note for note in Recognizer().fit(corpus).advice.notes if note.kind != "spotting"]
    assert {(note.kind, note.clip) for note in notes} == {("mislabelled", str(i)) for i in moves}


def test_the_expected_accuracy_counts_the_takes_that_are_turned_away_or_dropped(takes, commands):
    silent = [Clip(np.zeros(16000), word, "en-us+m1") for word in COMMANDS]
    doubting = replace(TUNINGS["whisper"].calibration, prior_power=-9)
    dropped = Recognizer().fit(Corpus(takes + silent)).advice
    doubted = Recognizer().fit(Corpus(takes), tuning=replace(TUNINGS["whisper"], calibration=doubting)).advice
    assert commands.advice.accuracy > 90 and "30 of 36" in dropped.basis and doubted.accuracy < 20


def test_a_blip_is_too_short_and_a_hum_is_not_clipped():
    hum = 0.08 * np.sin(2 * np.pi * 120 * np.arange(12000) / 16000)
    odd = [Clip(samples, WORDS[0], origin=name) for name, samples in (("blip", 5 * hum[:960]), ("hum", clip_of(hum)))]
    notes = Recognizer(frontend="mfcc").fit(Corpus([*vowel_corpus(TEACHERS, 1, WORDS), *odd])).advice.notes
    assert [(note.kind, note.clip) for note in notes if note.kind in ("short", "silent", "clipped")] == [
        ("short", "blip")
    ]


def test_the_copies_noise_and_echo_help_in_a_noisy_room(plain, corpus_folder):
    quiet = replace(TUNINGS["mfcc"], variety=Variety(echo_share=0, noise_share=0))
    rng, sheltered = np.random.default_rng(0), Recognizer(frontend="mfcc").fit(corpus_folder, tuning=quiet)
    rooms = [reverberate(np.pad(speak(word, STRANGER, take), 3000), rng) for word in WORDS for take in range(6)]
    rooms = [samples + samples.std() * make_noise(len(samples), rng) for samples in rooms]
    ours, theirs = (sum(words_in(one, rooms) == np.repeat(WORDS, 6)) for one in (plain, sheltered))
    assert ours >= theirs + 2


def test_reranking_mends_what_the_proposal_gets_wrong():
    words = vowel_corpus(TEACHERS[:1]).words[:24]
    recognizer = Recognizer(frontend="mfcc").fit(vowel_corpus(TEACHERS, 1, words))
    hybrid, n_right = recognizer._model, np.zeros(2)
    for clip in vowel_corpus(make_voices("child", 2), 1, words):
        proposed = hybrid.weigh(find_utterance(clip.load())).scores.argmax()
        n_right += [words[proposed] == clip.word, recognizer.recognize(clip.load(), 16000).best == clip.word]
    assert n_right[1] >= n_right[0] + 2


def test_pitch_tells_twins_apart_in_another_voice():
    require_encoder()
    words = [f"{syllable}{tone}" for syllable in ("bai", "ma", "shu") for tone in (2, 4)]
    corpus = Corpus(Clip(clip_of(say(word, "cmn-latn-pinyin+m3")), word) for word in words)
    recognizer = Recognizer().fit(corpus)
    assert [recognizer.recognize(clip_of(say(word, "cmn-latn-pinyin+f2")), 16000).best for word in words] == words
    evidence = recognizer._model.weigh(find_utterance(clip_of(say("ma4", "cmn-latn-pinyin+f2"))))
    by_pitch = {words[i]: score for i, score in zip(evidence.shortlist, evidence.asked["pitch"], strict=True)}
    assert by_pitch["ma4"] > by_pitch["ma2"] + 0.3
    assert not any(note.kind == "alike" for note in recognizer.advice.notes)


def test_in_a_tonal_vocabulary_pitch_counts_between_all_words():
    require_encoder()
    syllables = ("bai", "ma", "shu", "li", "dong", "ke", "fan", "you")
    words = sorted(f"{syllable}{tone}" for syllable in syllables for tone in (2, 4))
    recognizer = Recognizer().fit(Corpus(Clip(clip_of(say(word, "cmn-latn-pinyin+m3")), word) for word in words))
    for tone, other in ((2, 4), (4, 2)):  # an untaught syllable has no twin to be told from
        scores = recognizer.scores(clip_of(say(f"wei{tone}", "cmn-latn-pinyin+f2")), 16000)
        by_word = dict(zip(recognizer.words, scores, strict=True))
        assert all(by_word[f"{one}{tone}"] > by_word[f"{one}{other}"] + 0.1 for one in syllables)


def test_intonation_does_not_count_where_no_words_are_twins(commands):
    assert commands._model.parts.tones is None
    assert words_in(commands, [clip_of(say(f"{word}{mark}")) for word in COMMANDS for mark in "?!"]) == [
        word for word in COMMANDS for _ in "?!"
    ]


def test_a_large_vocabulary_spends_its_spare_confidence_on_keeping_other_words_out():
    words = vowel_corpus(TEACHERS[:1]).words[::3]
    corpus, tuning = vowel_corpus(TEACHERS, 1, words[::2]), TUNINGS["mfcc"]
    careless = Recognizer(frontend="mfcc").fit(corpus, tuning=replace(tuning, caution=replace(tuning.caution, most=0)))
    careful, others = Recognizer(frontend="mfcc").fit(corpus), [speak(word, STRANGER) for word in words[1::2]]
    assert sum(map(bool, words_in(careful, others))) < sum(map(bool, words_in(careless, others)))
    assert sum(map(bool, words_in(careful, [speak(word, STRANGER) for word in corpus.words]))) >= 15


def test_a_long_phrase_with_one_other_word_in_it_is_turned_away():
    require_encoder()
    phrase = "please turn on the light in the kitchen"
    recognizer = Recognizer().fit(
        Corpus(clip for text in (phrase, "stop", "lights off") for clip in spoken_takes(text))
    )
    said = (phrase, phrase.replace("light", "fan"), phrase.replace("kitchen", "bedroom"))
    assert words_in(recognizer, [clip_of(say(text)) for text in said]) == [phrase, None, None]
