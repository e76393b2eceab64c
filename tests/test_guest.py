"""What a process has in it after wordshape has been at work."""

import json
import subprocess
import sys

import numpy as np
import pytest
from support import STRANGER, WORDS, encode, say, spoken_takes, write_wav

from wordshape import Corpus, Recognizer
from wordshape.synth import speak


def python(code, *arguments):
    done = subprocess.run([sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


@pytest.fixture
def clip(tmp_path):
    return write_wav(tmp_path / "a.wav", speak(WORDS[0], STRANGER))


def test_it_needs_no_warnings_filter_and_installs_no_listener(model_file, clip, tmp_path):
    code = """import json, sys, warnings, av, numba.core.event, scipy.linalg
filters, listeners = list(warnings.filters), []
register, numba.core.event.register = numba.core.event.register, lambda *given: listeners.append(given)
import wordshape
recognizer, numba.core.event.register = wordshape.Recognizer.load(sys.argv[1]), register
added = [str(one) for one in warnings.filters if one not in filters] + [str(one) for one in listeners]
warnings.simplefilter("error", UserWarning), warnings.simplefilter("error", RuntimeWarning)
print(json.dumps([added, [recognizer.recognize(path).word for path in sys.argv[2:]]]))"""
    flac = encode(tmp_path / "a.flac", speak(WORDS[0], STRANGER), codec="flac", container="flac")
    assert python(code, model_file, clip, flac) == [[], [WORDS[0]] * 2]


_COMMAND = """import atexit, json, sys, threading
started, start = [], threading.Thread.start
threading.Thread.start = lambda thread: (started.append(thread.name), start(thread))
atexit.register(lambda: print(json.dumps([started, list(sys.modules)])))
import wordshape.__main__"""


def test_the_command_line_keeps_to_its_threads(corpus_folder, tmp_path):
    assert python(_COMMAND, "train", corpus_folder, "-o", tmp_path / "m", "--method", "nm", "--threads", 1)[0] == []


@pytest.mark.parametrize("command", [["recognize"], ["listen", "--spot", "--input"]])
def test_recognising_loads_no_training_code_and_no_library_that_it_does_not_use(default, clip, tmp_path, command):
    default.save(tmp_path / "m")
    loaded = python(_COMMAND, command[0], tmp_path / "m", *command[1:], clip)[1]
    unused = "wordshape.training wordshape.estimators wordshape.synth wordshape.hmm.viterbi wordshape.hmm.fitting "
    unused += "wordshape.frontend.encoder.graph sklearn scipy.fft scipy.special joblib onnx huggingface_hub hassil rich"
    assert "onnxruntime" in loaded and set(unused.split()) & set(loaded) == set()


@pytest.mark.parametrize("listener", ["Listener(r)", "Listener(r.in_sequence())", "Spotter(r)"])
def test_a_listeners_first_word_has_nothing_left_to_load(default, listener, tmp_path):
    takes = spoken_takes("lights on") + spoken_takes("lights off") + spoken_takes("go")
    Recognizer().fit(Corpus(takes)).save(tmp_path / "m")
    sounds = [
        np.pad(takes[0].load(), 12000),
        *(np.pad(say(text), 12000) for text in ("lights", "go", "oh", "turn all of the lights on")),
    ]
    sounds.append(sounds[0] + np.random.default_rng(0).normal(0, 0.02, len(sounds[0])))
    code = f"""import json, sys, numba.core.event, onnxruntime
from wordshape import Listener, Recognizer, Spotter
from wordshape.audio import load_audio
r, samples = Recognizer.load(sys.argv[1]), load_audio(sys.argv[2])
listener, modules = {listener}, set(sys.modules)
onnxruntime.InferenceSession = None
with numba.core.event.install_recorder("numba:compiler_lock") as loads:
    words = [result.word for result in listener.listen([samples])]
print(json.dumps([words[0], len(loads.buffer), sorted(set(sys.modules) - modules)]))"""
    assert python(code, tmp_path / "m", write_wav(tmp_path / "a.wav", np.concatenate(sounds))) == ["lights on", 0, []]
