import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import onnx
import onnxruntime
import pytest
from support import STRANGER, require_encoder, run, write_wav

from wordshape import Recognizer, parallel
from wordshape.errors import ModelError, SetupError
from wordshape.frontend import power_spectrum
from wordshape.frontend.encoder import Encoder, layout, session, source
from wordshape.parallel import spread
from wordshape.synth import speak


def test_the_short_graph_agrees_with_the_published_one_on_thirty_seconds():
    require_encoder()
    power = power_spectrum(np.pad(speak("aiueo", STRANGER), 3200)).power[:120]
    bands = power @ session._mel_bank()
    mels = np.full((3000, 80), layout.SILENCE, np.float32)
    mels[40:160] = np.log10(np.maximum(bands / bands.max(), 1e-8)) / 4 + 1
    model = onnx.load(source.fetch())
    last_layer = next(node.input[0] for node in model.graph.node if node.name == "/layer_norm/ReduceMean")
    model.graph.output.append(onnx.ValueInfoProto(name=last_layer))
    full = onnxruntime.InferenceSession(model.SerializeToString()).run([last_layer], {"input_features": mels.T[None]})
    theirs, ours = full[0][0, 30:70], Encoder.open()(power)[1, 10:50]
    theirs /= np.linalg.norm(theirs, axis=1, keepdims=True)
    assert np.corrcoef((theirs - theirs.mean(0)).ravel(), (ours - ours.mean(0)).ravel())[0, 1] > 0.9


def test_with_no_network_and_no_copy_it_names_both_ways_out(corpus_folder, tmp_path, offline):
    done = run("train", corpus_folder, "-o", tmp_path / "m", env=offline)
    assert done.returncode == 1 and "--encoder FOLDER" in done.stderr and "--frontend mfcc" in done.stderr
    assert "Retrying" not in done.stderr and not (tmp_path / "m").exists()


def test_a_named_folder_needs_no_network(default, tmp_path, offline):
    default.save(tmp_path / "m")
    clip = write_wav(tmp_path / "a.wav", speak("aiueo", STRANGER))
    for options in (["--encoder", source.fetch().parent], []):  # the second run finds the prepared copy
        assert "\taiueo\t" in run("recognize", tmp_path / "m", clip, *options, env=offline).stdout


def test_onnxruntime_keeps_no_telemetry(default, tmp_path, offline):
    default.save(tmp_path / "m")
    clip = write_wav(tmp_path / "a.wav", speak("aiueo", STRANGER))
    # It also stays quiet where it sees a CI system's variables, so only these are passed on.
    env = {name: offline[name] for name in ("PATH", "HF_ENDPOINT", "XDG_CACHE_HOME")} | {"HOME": str(tmp_path / "home")}
    assert run("recognize", tmp_path / "m", clip, "--encoder", source.fetch().parent, env=env).returncode == 0
    assert [path.name for path in (tmp_path / "cache").iterdir()] == ["wordshape"]


def test_one_thread_and_several_hear_the_same():
    require_encoder()
    encoder, power = Encoder.open(), power_spectrum(speak("aiueo", STRANGER)).power
    np.testing.assert_allclose(next(spread(encoder, [power, power])), encoder(power), atol=1e-6)


def test_a_caller_has_the_cores_to_itself_only_when_it_is_alone(monkeypatch):
    encoder, power, counts = Encoder(source.SHA256), np.ones((10, 257), np.float32), []

    def opened(encoder, threads):
        def run(outputs, inputs):
            counts.append(threads)
            if len(counts) == 1:
                with ThreadPoolExecutor(1) as other:
                    other.submit(encoder, power).result()
            return [np.ones((2, 5, 384), np.float32)]

        return SimpleNamespace(run=run)

    monkeypatch.setattr(session, "_open_session", opened)
    monkeypatch.setattr(parallel, "_cores", lambda: 3)
    encoder(power)
    encoder(power)
    with parallel.limited_to(2):
        encoder(power)
    assert counts == [3, 1, 3, 2]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_recognises_and_leaves(default, tmp_path):
    default.save(tmp_path / "m")
    script = """import os, sys, wordshape
recognizer = wordshape.Recognizer.load(sys.argv[1])
recognizer.recognize(sys.argv[2])
os.wait() if os.fork() else print(recognizer.recognize(sys.argv[2]).word)"""
    clip = write_wav(tmp_path / "a.wav", speak("aiueo", STRANGER))
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path / "m", clip], timeout=120) == b"aiueo\n"


def test_a_model_refuses_another_encoder(default, tmp_path):
    default.save(tmp_path / "m")
    (tmp_path / "encoder_model.onnx").write_bytes(b"other weights")
    with pytest.raises(ModelError, match="is another"):
        Recognizer.load(tmp_path / "m", encoder=tmp_path).recognize(speak("aiueo", STRANGER), 16000)
    with pytest.raises(SetupError, match="not the float32 encoder"):
        Encoder.open(tmp_path)


def test_a_damaged_prepared_copy_is_made_again(default, tmp_path, offline):
    default.save(tmp_path / "m")
    command = ("recognize", tmp_path / "m", write_wav(tmp_path / "a.wav", speak("aiueo", STRANGER)))
    run(*command, "--encoder", source.fetch().parent, env=offline)
    (copy,) = (tmp_path / "cache" / "wordshape").iterdir()
    whole = copy.read_bytes()
    copy.write_bytes(whole[:100_000] + bytes(50_000) + whole[150_000:])
    assert "\taiueo\t" in run(*command, "--encoder", source.fetch().parent, env=offline).stdout
    assert copy.read_bytes() == whole


def test_a_damaged_download_is_fetched_again(tmp_path, monkeypatch):
    require_encoder()
    whole, broken = source.fetch(), tmp_path / "broken.onnx"
    broken.write_bytes(whole.read_bytes()[:1000])
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *given, **named: str(broken))
    monkeypatch.setattr(huggingface_hub, "get_hf_file_metadata", lambda *given, **named: None)
    monkeypatch.setattr(
        huggingface_hub, "hf_hub_download", lambda *given, force_download, **named: whole if force_download else broken
    )
    session._prepare.__wrapped__(Encoder(source.SHA256))
    assert session._is_whole(session._prepared(Encoder(source.SHA256)))
