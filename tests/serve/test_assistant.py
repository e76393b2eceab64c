"""Home Assistant's exchanges, with the `wyoming` package's own client."""

import asyncio

import numpy as np
import pytest
from spoken import WAKE, english, hiss, script
from support import run, serving
from wyoming.asr import Transcribe
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.client import AsyncTcpClient
from wyoming.info import Describe, Info
from wyoming.ping import Ping
from wyoming.wake import Detect

from wordshape.errors import SettingError
from wordshape.serve import WyomingOptions

GRAMMAR = "language: en-GB\nintents:\n A:\n  data:\n  - sentences: ['timer {3..5,2:n} minutes', 'kitchen lights on']\n"


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    folder = tmp_path_factory.mktemp("assistant")
    english().save(folder / "model")
    (folder / "grammar.yaml").write_text(GRAMMAR)
    (folder / "sentences.json").write_text('{"lights on": "on"}')
    files = ["--grammar", folder / "grammar.yaml", "--sentences", folder / "sentences.json"]
    wake = ["--wake", WAKE, "--wake", "bedroom"]
    with serving("serve", folder / "model", "--port", 0, "--wyoming-port", 0, *wake, *files) as process:
        yield process.ports["tcp"]


def audio(samples, size=160):
    data = (samples * 32767).astype("<i2")
    chunks = [AudioChunk(16000, 2, 1, data[at : at + size].tobytes(), at // 16) for at in range(0, len(data), size)]
    return [AudioStart(16000, 2, 1), *chunks]


def answers(port, *events):
    """All that the server has said by the time that it answers a last ping."""

    async def talk():
        async with AsyncTcpClient("127.0.0.1", port) as client, asyncio.timeout(120):
            for event in (*events, Ping()):
                await client.write_event(event.event())
            found = []
            while (event := await client.read_event()).type != "pong":
                found.append(event)
            return found

    return asyncio.run(talk())


def texts(port, *events):
    return [event.data["text"] for event in answers(port, *events)]


def test_wake_words_are_offered_beside_speech_to_text(port):
    info = Info.from_event(answers(port, Describe())[0])
    (speech,), (wake,) = info.asr, info.wake
    assert [(model.name, model.phrase) for model in wake.models] == [(WAKE, WAKE), ("bedroom", "bedroom")]
    assert wake.installed and speech.models[0].languages == ["en-GB"]
    assert not (
        speech.requires_external_vad or speech.prefers_auto_gain_enabled or speech.prefers_noise_reduction_enabled
    )


def test_only_the_name_asked_for_is_detected_and_promptly_long_past_an_utterances_limit(port):
    before = script("bedroom", 32, f"so {WAKE}")
    (event,) = answers(port, Detect([WAKE]), *audio(np.concatenate([before, hiss(1)])))
    assert (event.type, event.data["name"]) == ("detection", WAKE)
    assert -0.2 < event.data["timestamp"] / 1000 - np.flatnonzero(np.abs(before) > 0.01)[-1] / 16000 < 0.5


def test_a_stream_without_the_word_and_a_word_that_is_not_offered(port):
    assert [one.type for one in answers(port, Detect(), *audio(script("kitchen")), AudioStop())] == ["not-detected"]
    assert [one.type for one in answers(port, Detect(["kitchen"]), *audio(script("kitchen")), AudioStop())] == ["error"]


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([2, "timer five minutes", 0.5], ["timer five minutes"]),
        (["kitchen lights on", 0.5], ["kitchen on"]),
        ([1, "what a lovely day", 2], [""]),
        ([6.5], [""]),
        ([5], []),
        (["oh", 3, "timer three minutes", 0.5], ["timer three minutes"]),
    ],
    ids=["sentence", "stands for", "other talk", "silence", "still waiting", "after a chime"],
)
def test_the_utterance_is_ended_without_a_stop(port, parts, expected):
    assert texts(port, Transcribe(), *audio(script(*parts))) == expected


def test_each_utterance_gets_one_transcript_after_a_wake_word(port):
    early, stopped = audio(script("timer five minutes", 2), 4000), audio(script("timer three minutes")[:-6000], 4000)
    events = [Detect([WAKE]), *audio(hiss(0.1)), Transcribe(), *early, AudioStop(), *stopped, AudioStop()]
    assert texts(port, *events) == ["timer five minutes", "timer three minutes"]


@pytest.mark.parametrize("language", ["English", "en,de", "deu", "jp", "en ", ""])
def test_a_language_that_cannot_be_matched_is_refused(language):
    assert WyomingOptions("", 0, ("de-CH", "sr-Latn", "pt_BR", "gsw"), {})
    with pytest.raises(SettingError, match="cannot match"):
        WyomingOptions("", 0, (language,), {})


def test_a_wake_word_needs_wyoming(model_file):
    done = run("serve", model_file, "--wake", "aiueo")
    assert done.returncode == 2 and "--wyoming-port" in done.stderr
