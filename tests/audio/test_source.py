import io
import os
import signal
import threading

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import STRANGER, encode

from wordshape.audio import decode_stream, load_audio, wav_bytes
from wordshape.errors import AudioError
from wordshape.synth import speak

WORD = speak("aiueo", STRANGER)
DATA = wav_bytes(WORD)


def samples_of(file):
    return np.concatenate([chunk[:, 0] for chunk, _ in decode_stream(file)])


@pytest.mark.parametrize(("container", "codec"), [("wav", "pcm_s16le"), ("aiff", "pcm_s16be"), ("caf", "pcm_s16le")])
def test_the_zeros_that_a_recorder_reserved_are_not_walked_through(tmp_path, container, codec):
    class Counting(io.BytesIO):
        n_seeks = 0

        def seek(self, *place):
            self.n_seeks += 1
            return super().seek(*place)

    data = encode(tmp_path / "a", WORD, 16000, codec, container).read_bytes()
    padded = Counting(data + bytes(4 * 2**20))
    assert_array_equal(samples_of(padded), load_audio(data))
    assert padded.n_seeks < 50_000


@pytest.mark.parametrize("method", ["read1", "seek"])
def test_ctrl_c_within_a_callback_is_raised(method, capfd):
    def interrupted(self, *given):
        if self.tell() not in (0, len(DATA)):
            signal.raise_signal(signal.SIGINT)
        return getattr(io.BytesIO, method)(self, *(given if method == "seek" else [999]))

    with pytest.raises(KeyboardInterrupt):
        samples_of(type("File", (io.BytesIO,), {method: interrupted})(DATA * 3 + b"x"))
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler and not capfd.readouterr().err


def test_a_failed_read_is_not_taken_for_the_end():
    class Failing(io.BytesIO):
        def read1(self, size):
            if self.tell() > 9000:
                raise OSError(5, "Input/output error")
            return super().read1(999)

    with pytest.raises(AudioError, match="Input/output error"):
        samples_of(Failing(DATA))


def test_a_pipe_that_claims_to_be_seekable_is_not_sought():
    class WindowsPipe(io.FileIO):
        def seekable(self):
            return True

        def seek(self, *place):
            return 0

    reading, writing = os.pipe()
    os.write(writing, DATA[:4044])
    os.close(writing)
    with WindowsPipe(reading) as pipe:
        assert_array_equal(samples_of(pipe), load_audio(DATA)[:2000])


def test_decoding_gives_up_when_it_is_told_to_stop():
    stop = threading.Event()
    assert len(load_audio(DATA, stop=stop)) == len(WORD)
    stop.set()
    with pytest.raises(AudioError, match="Nobody is waiting"):
        load_audio(DATA, stop=stop)
