import json
import subprocess
import sys
import tracemalloc
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from fastapi.testclient import TestClient
from support import require_encoder, run, say, spoken_takes, write_wav

from wordshape import Corpus, Recognizer, Spotter
from wordshape.audio import load_audio
from wordshape.errors import ModelError
from wordshape.serve import make_app

TALK = ("it was raining when we got to the station", "she put the commuter train on the map", "nobody knew why")


@cache
def taught(*texts, frontend="whisper"):
    if frontend == "whisper":
        require_encoder()
    return Recognizer(frontend=frontend).fit(Corpus(clip for text in texts for clip in spoken_takes(text)))


def talk_of(*parts):
    """The parts with no pause between, over a hiss; and when each starts and ends."""
    parts = [say(part) if isinstance(part, str) else part for part in parts]
    ends, samples = np.cumsum([len(part) for part in parts]) / 16000, np.concatenate(parts)
    hiss = 1e-3 * np.random.default_rng(0).standard_normal(len(samples), np.float32)
    return samples + hiss, list(zip([0, *ends], ends, strict=False))


def spot(recognizer, samples, size=1280, **options):
    return list(Spotter(recognizer, **options).listen(np.split(samples, range(size, len(samples), size))))


@pytest.mark.parametrize("frontend", ["whisper", "mfcc"])
def test_each_occurrence_fires_once_with_its_own_times(frontend):
    word = "hey jupiter"
    samples, times = talk_of(word, TALK[0], word, word, TALK[1], TALK[2], word)
    results = spot(taught(word, frontend=frontend), samples)
    assert [result.word for result in results] == [word] * 4
    assert np.allclose([(one.start, one.end) for one in results], [times[i] for i in (0, 2, 3, 6)], atol=0.13)


def test_it_fires_while_the_talk_goes_on():
    (samples, times), spotter = talk_of(TALK[0], "hey jupiter", TALK[1]), Spotter(taught("hey jupiter"))
    assert [result.word for result in spotter.feed(samples[: round((times[1][1] + 0.4) * 16000)])] == ["hey jupiter"]


def test_the_results_do_not_depend_on_the_chunks():
    samples = talk_of(TALK[2], "hey jupiter", TALK[0])[0]
    whole, *others = (spot(taught("hey jupiter"), samples, size, least=0) for size in (len(samples), 1280, 97))
    assert any(result.word for result in whole) and others == [whole, whole]


def test_half_a_phrase_does_not_fire():
    word = say("hey jupiter")
    half = len(word) * 9 // 20
    assert spot(taught("hey jupiter"), talk_of(TALK[0], word[:half], TALK[1], word[-half:], TALK[2])[0]) == []


def test_a_phrase_wins_over_the_word_that_it_begins_with():
    recognizer, said = taught("kitchen", "kitchen window", "open sesame"), ["kitchen window", "open sesame", "kitchen"]
    samples = talk_of(TALK[2], said[0], said[1], TALK[0], said[2], TALK[2])[0]
    assert [result.word for result in spot(recognizer, samples)] == said


def test_a_long_phrase_with_one_other_word_in_it_does_not_fire():
    phrase = "please turn on the light in the kitchen"
    said = [phrase.replace("light", "fan"), phrase, phrase.replace("kitchen", "bedroom")]
    samples, times = talk_of(said[0], TALK[2], said[1], TALK[2], said[2], TALK[2])
    assert [result.start for result in spot(taught(phrase), samples)] == [pytest.approx(times[2][0], abs=0.15)]


def test_a_word_that_was_said_wins_over_a_longer_one_that_nearly_was():
    samples = talk_of(TALK[2], "kitchen lights off", TALK[0], "kitchen lights on", TALK[2])[0]
    heard = spot(taught("kitchen lights on", "lights off", "lights on"), samples)
    assert [result.word for result in heard] == ["lights off", "kitchen lights on"]


def test_unknown_recordings_keep_out_a_near_miss_and_cost_nothing():
    require_encoder()
    negatives = [
        clip
        for text in (*TALK, "hey juniper")
        for clip in spoken_takes(text, "_unknown", ("en-us+m1", "en-us+f2", "en-us+m2"))
    ]
    before, after = taught("hey jupiter"), Recognizer().fit(Corpus(spoken_takes("hey jupiter") + negatives))
    near, right = (talk_of(TALK[2], text, TALK[0])[0] for text in ("hey juniper", "hey jupiter"))
    assert len(spot(before, near)) == 1 and spot(after, near) == []
    assert spot(after, right) == spot(before, right) != []


def test_near_misses_come_only_when_asked_for_and_change_nothing_else():
    recognizer, samples = taught("hey jupiter"), talk_of(*TALK, "hey jupiter", "hey stupid", *TALK)[0]
    usual, all_of_them = spot(recognizer, samples), spot(recognizer, samples, least=0)
    assert [one for one in all_of_them if one.word] == usual and len(all_of_them) > len(usual) > 0


def test_memory_is_flat():
    spotter, samples, sizes = Spotter(taught("hey jupiter")), talk_of(*TALK, "hey jupiter")[0], []
    tracemalloc.start()
    for _ in range(8):
        spotter.feed(samples)
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[-1] - sizes[2] < 30_000


def test_training_names_the_words_that_are_hard_to_spot():
    notes = taught("oh", "open sesame").advice.notes
    assert [(note.kind, note.words) for note in notes] == [("spotting", ("oh",))] and "too short" in notes[0].text


@pytest.mark.parametrize(
    ("name", "advice"), [("hybrid", "Train it again"), ("rdsa", 'Train with the default, "hybrid"')]
)
def test_a_model_that_cannot_spot_says_what_to_do(name, advice):
    with pytest.raises(ModelError, match=advice):
        Spotter(Recognizer.load(Path(__file__).parents[1] / "released" / "format-1" / f"{name}.wordshape"))


def test_the_command_and_the_websocket_agree_with_python(tmp_path):
    recognizer, recording = (
        taught("hey jupiter"),
        write_wav(tmp_path / "a.wav", talk_of(TALK[0], "hey jupiter", TALK[2])[0]),
    )
    recognizer.save(tmp_path / "m")
    (result,) = spot(recognizer, load_audio(recording))
    printed = run("listen", tmp_path / "m", "--spot", "--input", recording, "--json").stdout
    assert json.loads(printed) == result.to_json(str(recording))
    with TestClient(make_app(recognizer)).websocket_connect("ws://127.0.0.1/stream?spot=true") as socket:
        socket.send_bytes(recording.read_bytes()[44:])
        socket.send_text("")
        assert socket.receive_json() == result.to_json()


def test_recognising_and_spotting_load_no_training_code(model_file):
    script = """import sys, numpy, wordshape
recognizer, samples = wordshape.Recognizer.load(sys.argv[1]), numpy.random.normal(size=16000) * numpy.hanning(16000)
recognizer.recognize(samples, 16000), wordshape.Spotter(recognizer).feed(samples)
print([name for name in sys.modules if name.startswith(("wordshape.training", "sklearn"))])"""
    assert subprocess.check_output([sys.executable, "-c", script, model_file], text=True) == "[]\n"
