"""Words taught by their spelling."""

import json
import os
import shutil
import wave

import numpy as np
import pytest
from support import WORDS, require, run, write_corpus

from wordshape import InputError, Recognizer, languages, pronounce, read_corpus, typed_corpus
from wordshape.errors import SetupError
from wordshape.synth.wordlist import gather_words

QUICK = ("--frontend", "mfcc")


@pytest.fixture(autouse=True)
def espeak():
    require(shutil.which("espeak-ng"), "espeak-ng is not installed")


@pytest.mark.parametrize("language", ["en", "en-gb", "fr-fr"])
def test_a_word_is_said_in_many_voices_and_the_same_each_time(language):
    corpus = typed_corpus("radio", language)
    takes = [clip.load().tobytes() for clip in corpus]
    assert len(set(takes)) == len(takes) >= 8 and corpus.words == ("radio",) and corpus.speakers == ()
    assert takes == [clip.load().tobytes() for clip in typed_corpus(["radio", " radio"], language)]


def test_another_spelling_changes_the_sound_and_not_the_name():
    respelt, plain = typed_corpus({"Siobhan": "shivawn"}), typed_corpus("shivawn")
    assert respelt.words == ("Siobhan",) and np.array_equal(respelt.clips[0].load(), plain.clips[0].load())


def test_languages_are_chosen_as_people_write_them():
    assert languages()["de"] == "German" and languages()["en"] == "English"
    assert pronounce("Wein", "de_AT").phonemes == pronounce("Wein", "de").phonemes != pronounce("Wein", "en").phonemes
    assert pronounce("你好", "zh-CN").phonemes.startswith("nˈi")
    with pytest.raises(InputError, match='For German, choose "de"'):
        pronounce("Wein", "German")
    with pytest.raises(InputError, match="no language"):
        pronounce("wine", "../en")


@pytest.mark.parametrize(
    ("typed", "read_as"),
    [("--version", "version"), ("[[hello]]", "hello"), ("\x0150S go", "50S go"), ("<break>", "break")],
)
def test_a_word_is_never_an_option_or_markup(typed, read_as):
    assert pronounce(read_as).phonemes in pronounce(typed).phonemes


@pytest.mark.parametrize(
    ("word", "language", "message"),
    [
        (" ", "en", "empty"),
        ("_unknown", "en", "must be recorded"),
        ("...", "en", "nothing to say"),
        ("привет", "en", "cannot read the letters"),
        ("привет", "de", "cannot read the letters"),
        ("電気", "ja", "in kana"),
        ("go " * 100, "en", "the limit"),
        ("777777777 " * 5, "en", "over 10 s"),
    ],
)
def test_what_cannot_be_said_is_refused(word, language, message):
    with pytest.raises(InputError, match=message):
        typed_corpus([word], language)


def test_a_missing_or_crashing_program_is_named(tmp_path, monkeypatch):
    done = run("train", "--say", "go", "-o", tmp_path / "m", env=os.environ | {"PATH": ""})
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and "apt install espeak-ng" in done.stderr
    program = tmp_path / "espeak-ng"
    program.write_text(f'#!/bin/sh\ncase "$*" in *+*) kill -SEGV $$;; esac\nexec {shutil.which("espeak-ng")} "$@"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SetupError, match='crashed on "go"'):
        Recognizer(frontend="mfcc").fit(typed_corpus("go"))


def test_a_list_of_words_is_read_as_editors_save_it(tmp_path):
    path = tmp_path / "words.txt"
    path.write_bytes("lights  on\r\n\r\nTV = tee vee\r\nstop".encode("utf-16"))
    expected = {"a=b": "a=b", "lights on": "lights on", "TV": "tee vee", "stop": "halt"}
    assert gather_words(["a=b", "TV"], ["stop=halt"], path) == expected
    with pytest.raises(InputError, match='line 3: "TV" is already spelt "telly"'):
        gather_words([], ["TV=telly"], path)
    for entry in ("TV", "TV=", "=telly"):
        with pytest.raises(InputError, match="--say-as"):
            gather_words([], [entry], None)


def test_train_takes_several_corpora_and_typed_words(tmp_path):
    first, second = write_corpus(tmp_path / "a", WORDS[:2], takes=1), write_corpus(tmp_path / "b", WORDS[2:], takes=1)
    model, heard = tmp_path / "m", tmp_path / "heard.wav"
    typed = "--say", "stop", "--say-as", "TV=television", "--hear", heard
    done = run("train", first, second, second / ".." / "a", *typed, "-o", model, *QUICK, "--json")
    assert done.returncode == 0, done.stderr
    facts = json.loads(done.stdout)
    assert facts["takes"] == {"TV": 0, "stop": 0} | dict.fromkeys(WORDS, 3) and facts["speakers"] == 3
    said = {"TV": pronounce("television"), "stop": pronounce("stop")}
    assert facts["typed"] == {word: one.phonemes for word, one in said.items()}
    with wave.open(str(heard)) as file:
        assert file.getnframes() == sum(len(one.samples) for one in said.values())
    recognizer = Recognizer.load(model)
    assert recognizer.recognize(said["TV"].samples, 16000).word == "TV"
    assert recognizer.recognize(read_corpus(second).clips[0].audio).word == WORDS[2]


def test_train_needs_something_to_learn(tmp_path):
    done = run("train", "-o", tmp_path / "m")
    assert done.returncode == 2 and "--say" in done.stderr


def test_a_grammars_missing_words_are_typed_in_its_language(tmp_path):
    grammar, model = tmp_path / "home.yaml", tmp_path / "m"
    grammar.write_text('language: de\nintents:\n  Go:\n    data:\n      - sentences: ["Licht an [bitte]"]\n')
    done = run("train", "--say", "Licht an", "--grammar", grammar, "-o", model, *QUICK, "--json")
    assert json.loads(done.stdout)["typed"] == {word: pronounce(word, "de").phonemes for word in ("Licht an", "bitte")}
    heard = Recognizer.load(model).in_sequence(grammar).recognize(pronounce("Licht an bitte", "de").samples, 16000)
    assert heard.best == "Licht an bitte"
