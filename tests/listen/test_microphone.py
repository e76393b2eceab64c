"""The real path through PortAudio and ALSA, from a PulseAudio null sink that a file is played into."""

import ctypes.util
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from support import COMMAND, WORDS, require, run, stream_of, write_wav


@pytest.fixture
def virtual_microphone():
    require(ctypes.util.find_library("portaudio"), "PortAudio is not installed")
    require(shutil.which("pulseaudio") and shutil.which("paplay"), "PulseAudio is not installed")
    with tempfile.TemporaryDirectory() as name:  # a socket's path must be short
        home = Path(name)
        (home / ".asoundrc").write_text("pcm.virtual { type pulse device room.monitor }\n")
        env = os.environ | {"HOME": name, "XDG_RUNTIME_DIR": name, "PULSE_SERVER": f"unix:{home}/socket"}
        modules = [
            "-L",
            "module-null-sink sink_name=room",
            "-L",
            f"module-native-protocol-unix auth-anonymous=1 socket={home}/socket",
        ]
        with subprocess.Popen(
            ["pulseaudio", "-n", "--exit-idle-time=-1", *modules], env=env, stderr=subprocess.DEVNULL
        ) as server:
            while not (home / "socket").exists():
                assert server.poll() is None
                time.sleep(0.05)
            yield env
            server.terminate()


def test_words_are_heard_through_a_virtual_device(virtual_microphone, model_file, tmp_path):
    env, speech = virtual_microphone, write_wav(tmp_path / "speech.wav", stream_of(WORDS[:3])[0])
    assert "virtual" in run("listen", "--list-devices", env=env).stdout
    assert "Choose from" in run("listen", model_file, "--device", "no such thing", env=env).stderr
    command = ["timeout", "120", *COMMAND, "listen", model_file, "--device", "virtual", "--json"]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert any("Listening on virtual" in line for line in process.stderr)
        subprocess.run(["paplay", "--device=room", speech], env=env, check=True)
        heard = [json.loads(process.stdout.readline())["word"] for _ in range(3)]
        process.send_signal(signal.SIGINT)
    assert heard == list(WORDS[:3])


@pytest.mark.parametrize(
    ("module", "advice"),
    [
        ("raise OSError('PortAudio library not found')", "apt install libportaudio2"),
        ("class PortAudioError(Exception): ...\nraise PortAudioError('no host')", "PortAudio cannot start: no host"),
        ("def query_devices(): return []", "No microphone was found"),
    ],
)
def test_with_no_portaudio_or_no_device_it_says_what_to_do(model_file, tmp_path, module, advice):
    (tmp_path / "sounddevice.py").write_text(module)
    done = run("listen", model_file, env=os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])})
    assert done.returncode == 1 and advice in done.stderr and "--input -" in done.stderr
