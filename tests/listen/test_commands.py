import json

import numpy as np
import pytest
from spoken import WAKE, english, hiss, script
from support import STRANGER, TEACHERS, require_encoder, run, write_wav

from wordshape import Clip, Corpus, Listener, Recognizer, WakeListener, read_corpus
from wordshape.errors import SettingError, SetupError
from wordshape.frontend.encoder import Encoder, source
from wordshape.frontend.encoder.export import export_encoder
from wordshape.synth import speak


def accepted(listener, samples, size=16000):
    return [one for one in listener.listen(np.split(samples, range(size, len(samples), size))) if one.word]


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        (["kitchen", 1, WAKE, 2, "bedroom", 1, "timer", 1], ["bedroom"]),
        ([1, f"{WAKE} kitchen", 1, f"well then {WAKE} seven"], ["kitchen", "seven"]),
        ([1, WAKE, 7, "kitchen", 1], []),
        ([1, WAKE, 4, WAKE, 4, "kitchen", 1], ["kitchen"]),
        ([1, WAKE, 1, "what a lovely day", 3, "kitchen", 1], []),
    ],
    ids=["one command", "no pause", "too late", "woken again", "other talk"],
)
def test_one_command_is_taken_after_the_wake_word(parts, words):
    assert [one.word for one in accepted(WakeListener(english(), WAKE), script(*parts))] == words


@pytest.mark.parametrize(
    "sound",
    [
        np.random.default_rng(0).normal(size=8000) * np.hanning(8000) / 20,
        np.sin(np.arange(4000) * 0.1) * np.exp(-np.arange(4000) / 500) / 3,
    ],
    ids=["breath", "ringing knock"],
)
def test_a_sound_that_is_not_speech_does_not_use_up_the_wait_for_a_command(sound):
    samples = np.concatenate([script(1, WAKE, 1.2), sound + hiss(len(sound) / 16000), script(2.5, "kitchen", 1)])
    assert [one.word for one in WakeListener(english(), WAKE).listen([samples])] == [None, "kitchen"]


def test_a_sentence_follows_at_once_however_the_stream_is_cut():
    samples, sequences = script(9, f"{WAKE} timer five minutes", 1), english().in_sequence()
    (result,) = accepted(WakeListener(sequences, WAKE), samples)
    assert result.word == "timer five minutes" and 9.8 < result.start < 10.5
    assert accepted(WakeListener(sequences, WAKE), samples, 333) == [result]


def test_a_wake_word_must_have_been_taught():
    with pytest.raises(SettingError, match='no word "jarvis"'):
        WakeListener(english(), "jarvis")


def test_what_is_kept_is_a_corpus_of_what_was_reported(tmp_path):
    english().save(tmp_path / "model")
    talk = write_wav(tmp_path / "talk.wav", script("kitchen", 80, "lights on", 1, "what a lovely day", 1))
    for extra in ([], ["--unknown"]):
        done = run("listen", "model", "--input", talk, "--keep", "kept", "--json", *extra, cwd=tmp_path)
    assert [json.loads(line)["word"] for line in done.stdout.splitlines()] == ["kitchen", "lights on", None]
    kept = read_corpus(tmp_path / "kept")
    assert [clip.word for clip in kept] == ["_unknown", "kitchen", "kitchen", "lights on", "lights on"]
    assert all((english().recognize(clip.audio).word or "_unknown") == clip.word for clip in kept)


def test_a_halting_word_sets_the_pause_for_every_listener(plain, tmp_path):
    def halting(voice):
        return np.concatenate([speak("aiu", voice), hiss(0.45), speak("eoa", voice)])

    takes = [Clip(halting(voice), "long", voice.name) for voice in TEACHERS]
    takes += [Clip(speak("aiu", voice), "half", voice.name) for voice in TEACHERS]
    Recognizer(frontend="mfcc").fit(Corpus(takes)).save(tmp_path / "model")
    recognizer, stream = Recognizer.load(tmp_path / "model"), np.concatenate([hiss(1), halting(STRANGER), hiss(2)])
    assert plain.pause_s == 0.3 and 0.65 < recognizer.pause_s < 1
    assert [one.best for one in Listener(recognizer).listen([stream])] == ["long"]
    assert next(Listener(recognizer, pause_s=0.3).listen([stream])).best == "half"


def test_the_encoder_is_put_in_a_folder_and_replaces_no_other(tmp_path):
    require_encoder()
    assert run("encoder", tmp_path / "new").returncode == 0
    assert Encoder.open(tmp_path / "new").sha256 == source.SHA256
    (tmp_path / "encoder_model.onnx").write_bytes(b"mine")
    with pytest.raises(SetupError, match="another encoder"):
        export_encoder(tmp_path)


def test_a_sound_that_is_turned_away_is_not_reported_again_with_the_click_after_it():
    samples = script(1, "potato", 2)
    end = np.flatnonzero(np.abs(samples) > 0.01)[-1]
    samples[end + 8000 : end + 8300] += 0.05 * np.random.default_rng(0).standard_normal(300)
    assert [one.word for one in Listener(english()).listen([samples])] == [None]
