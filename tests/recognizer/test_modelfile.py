import errno
import json
import os
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from safetensors import safe_open
from safetensors.numpy import save_file
from support import STRANGER, TEACHERS, WORDS

from wordshape import InputError, Recognizer
from wordshape.errors import ModelError
from wordshape.names import Method
from wordshape.recognizer.modelfile.container import checksum
from wordshape.synth import speak, vowel_corpus

WORD = speak("iauoe", STRANGER)


@cache
def trained(method):
    return Recognizer(method, "mfcc", n_events=10).fit(vowel_corpus(TEACHERS, 2, WORDS))


def take_apart(path):
    with safe_open(path, "np") as file:
        return json.loads(file.metadata()["wordshape"]), {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118


def forge(path, header, tensors):
    save_file(tensors, path, {"wordshape": json.dumps(header | {"checksum": checksum(header["tree"], tensors)})})


@pytest.mark.parametrize("method", list(Method))
def test_a_loaded_model_gives_the_scores_of_the_fitted_one(tmp_path, method):
    trained(method).save(tmp_path / "m")
    loaded = Recognizer.load(tmp_path / "m")
    assert_array_equal(loaded.scores(WORD, 16000), trained(method).scores(WORD, 16000))
    assert loaded.recognize(WORD, 16000) == trained(method).recognize(WORD, 16000)
    assert loaded.recognize(WORD, 16000).best == "iauoe" and loaded.describe() == trained(method).describe()


def test_a_model_names_no_recording_and_no_speaker(model_file, corpus_folder):
    assert str(corpus_folder).encode() not in model_file.read_bytes() and b"man-1" not in model_file.read_bytes()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: b"", "not a wordshape model"),
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: b"\x80\x04cos\nsystem\n" + data, "not a wordshape model"),
        (lambda data: b"\xff" * 8 + data[8:], "not a wordshape model"),
        (lambda data: data[:-100] + bytes([data[-100] ^ 1]) + data[-99:], "checksum"),
        (lambda data: data.replace(b'format\\": 2', b'format\\": 3'), "format version 3.*Upgrade"),
    ],
)
def test_a_damaged_or_newer_file_gets_a_clear_error(model_file, tmp_path, spoil, message):
    (tmp_path / "m").write_bytes(spoil(model_file.read_bytes()))
    with pytest.raises(ModelError, match=message):
        Recognizer.load(tmp_path / "m")


def places(node):
    for key in range(len(node)) if isinstance(node, list) else node:
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


ARRAY_CHANGES = [
    lambda a: a[1:],
    lambda a: a[..., 1:],
    lambda a: a[None],
    lambda a: np.concatenate([a, a]),
    lambda a: a.astype(np.float64),
    lambda a: a * 0,
    lambda a: -a,
    lambda a: a + 10**9,
    lambda a: a * np.float32("nan"),
]
VALUES = [None, True, -1, 0, 10**12, 1e300, "Gaussians", "../x", [], {}, {"type": "Path"}]


@pytest.mark.parametrize("method", ["hybrid", "rdsa", "lda-svm", "lda-lda", "nn", "hmm"])
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@settings(max_examples=80)
@given(data=st.data())
def test_a_forged_model_is_refused_or_works(tmp_path_factory, method, data):
    path = tmp_path_factory.getbasetemp() / f"forged-{method}"
    trained(method).save(path)
    header, tensors = take_apart(path)
    if data.draw(st.booleans()):
        name = data.draw(st.sampled_from(sorted(tensors)))
        tensors[name] = np.ascontiguousarray(data.draw(st.sampled_from(ARRAY_CHANGES))(tensors[name]))
    else:
        everywhere = list(places(header["tree"]))
        node, key = everywhere[data.draw(st.integers(0, len(everywhere) - 1))]
        node[key] = data.draw(st.sampled_from(VALUES))
    forge(path, header, tensors)
    try:
        recognizer = Recognizer.load(path)
    except ModelError:
        return
    result = recognizer.recognize(WORD, 16000)
    assert result.best in recognizer.words and 0 <= result.confidence <= 1
    json.dumps([result.to_json(), recognizer.describe()], allow_nan=False)


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(OSError(errno.ENOSPC, "No space left on device"), InputError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failed_save_leaves_the_old_model_and_no_litter(tmp_path, monkeypatch, fault, raised):
    trained("nm").save(tmp_path / "m")
    before = (tmp_path / "m").read_bytes()

    def fail(descriptor):
        raise fault

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(raised):
        trained("gm").save(tmp_path / "m")
    assert [path.name for path in tmp_path.iterdir()] == ["m"] and (tmp_path / "m").read_bytes() == before
