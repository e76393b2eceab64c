"""espeak-ng teaches single words, and another of its voices says whole sentences."""

import json

import numpy as np
import pytest
from fastapi.testclient import TestClient
from spoken import english, hiss, say
from support import run, write_wav

from wordshape import Clip, Corpus, Listener, Recognizer
from wordshape.audio import wav_bytes
from wordshape.evaluate import evaluate
from wordshape.serve import make_app

GRAMMAR = """\
intents:
  Timer:
    data:
      - sentences: ["timer {3..7,2:minutes} [minutes]"]
  LightsOn:
    data:
      - sentences: ["{room} lights on"]
lists:
  room:
    values: [kitchen, {in: bedroom, out: upstairs}]
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sequences")
    english().save(folder / "model")
    (folder / "grammar.yaml").write_text(GRAMMAR)
    return folder


@pytest.fixture(scope="module")
def free(folder):
    return Recognizer.load(folder / "model").in_sequence()


@pytest.fixture(scope="module")
def held(free, folder):
    return free.in_sequence(folder / "grammar.yaml")


def test_a_lone_word_that_is_only_like_a_taught_one_is_turned_away(free):
    heard = [free.recognize(say(word), 16000).word for word in ("bedrock", "lights", "thirteen", "kitchen")]
    assert heard == [None, None, None, "kitchen"]


@pytest.mark.parametrize(
    ("text", "intent", "slots"),
    [
        ("timer five minutes", "Timer", {"minutes": 5}),
        ("timer seven", "Timer", {"minutes": 7}),
        ("kitchen lights on", "LightsOn", {"room": "kitchen"}),
        ("bedroom lights on", "LightsOn", {"room": "upstairs"}),
    ],
)
def test_sentences_are_understood_with_their_slots(held, text, intent, slots):
    result = held.recognize(say(text), 16000)
    assert (result.word, result.intent, result.slots) == (text, intent, slots)


@pytest.mark.parametrize(
    "text", ["what a lovely day it is", "garage lights on", "timer five seven minutes", "kitchen", "do not timer five"]
)
def test_other_talk_is_not_bent_to_fit(held, text):
    result = held.recognize(say(text), 16000)
    assert result.best and (result.word, result.intent, result.slots) == (None, None, {})


@pytest.mark.parametrize("word", ["three", "five", "seven"])
def test_a_grammar_does_not_change_how_often_a_word_was_said(free, tmp_path, word):
    texts = [f"timer {word}", f"timer {word} {word}"]
    for allowed in texts:
        (tmp_path / "grammar.txt").write_text(allowed)
        held = free.in_sequence(tmp_path / "grammar.txt")
        results = [held.recognize(say(text), 16000) for text in texts]
        assert [result.word for result in results] == [text if text == allowed else None for text in texts]


def test_any_run_is_heard_unless_it_holds_an_untaught_word(free):
    assert free.recognize(say("seven five five three timer"), 16000).word == "seven five five three timer"
    assert free.recognize(say("seven five potato three timer"), 16000).word is None
    assert free.recognize(np.zeros(16000), 16000).to_json()["words"] == []


def test_each_word_has_its_own_times_in_a_stream(free):
    parts = [say(word) for word in ("timer", "three")]
    spans = [np.flatnonzero(np.abs(part) > 0.01)[[0, -1]] for part in parts]
    words = [part[first:last] for part, (first, last) in zip(parts, spans, strict=True)]
    quiet = hiss(2)
    pieces = [quiet, words[0], quiet[:7000], words[1], quiet]
    (result,) = Listener(free).listen([np.concatenate(pieces)])
    assert result.word == "timer three"
    times = [time for word in result.words for time in (word.start, word.end)]
    assert times == pytest.approx(np.cumsum([len(piece) for piece in pieces[:4]]) / 16000, abs=0.1)


@pytest.mark.parametrize("lead_s", [0.1, 0.3])
def test_a_run_past_the_limit_is_cut_between_words(free, monkeypatch, lead_s):
    monkeypatch.setattr("wordshape.listen.listener.MAX_CLIP_S", 3)
    text = " ".join(["seven kitchen five timer three bedroom"] * 3)
    results = list(Listener(free).listen([hiss(lead_s), say(text), hiss(1)]))
    assert len(results) > 2 and " ".join(result.best for result in results) == text
    times = [time for result in results for word in result.words for time in (word.start, word.end)]
    assert times == sorted(times)


def test_evaluation_says_why_labels_count_as_other_talk(folder):
    labels = ["Timer 5", "5 lights on 3", "five timer", "timer five", "_unknown"]
    rows = [f"{write_wav(folder / f'{i}.wav', say(label)).name},{label}\n" for i, label in enumerate(labels)]
    (folder / "said.csv").write_text("path,word\n" + "".join(rows))
    done = run("evaluate", folder / "said.csv", "--model", folder / "model", "--grammar", folder / "grammar.yaml")
    assert 'the model lacks "5", "3".' in done.stdout and 'the grammar lacks "five timer".' in done.stdout


def test_evaluation_counts_words_and_whole_sentences(free):
    said = [("timer three five", "Timer, three five."), ("seven five", "seven three five"), ("good morning",) * 2]
    figures = evaluate(free, Corpus(Clip(say(text), label) for text, label in said)).to_json()
    assert (figures["word_error_rate"], figures["kept"], figures["let_in"]) == (pytest.approx(100 / 6), 50, 0)


def test_the_command_line_and_http_agree(held, folder):
    clip = write_wav(folder / "clip.wav", say("timer three minutes"))
    line = json.loads(run("recognize", folder / "model", clip, "--grammar", folder / "grammar.yaml", "--json").stdout)
    assert line["slots"] == {"minutes": 3} and [word["word"] for word in line["words"]] == ["timer", "three", "minutes"]
    client = TestClient(make_app(held), base_url="http://localhost")
    assert client.post("/recognize", content=wav_bytes(say("timer three minutes"))).json() == line | {"path": None}
    assert set(client.get("/openapi.json").json()["components"]["schemas"]["Sentence"]["properties"]) == set(line)


def test_a_missing_word_is_named_before_any_audio_is_read(folder):
    (folder / "bad.txt").write_text("timer five\ntimer nine\n")
    done = run("recognize", folder / "model", "absent.wav", "--grammar", folder / "bad.txt")
    assert (
        done.returncode == 1 and 'line 2: the model has no word "nine"' in done.stderr and "absent" not in done.stderr
    )
