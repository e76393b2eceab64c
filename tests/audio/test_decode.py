import socket
import struct
import tracemalloc

import av
import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from support import STRANGER, encode, write_wav

from wordshape.audio import Converter, Pcm, load_audio, other_channels, wav_bytes
from wordshape.errors import AudioError, TooLongError
from wordshape.synth import speak

WORD = speak("aiueo", STRANGER)
PCM = np.round(WORD * 32768).astype(np.int16)
FORMATS = [
    ("wav", "pcm_u8", 11025),
    ("wav", "pcm_s24le", 96000),
    ("wav", "pcm_f64le", 22050),
    ("wav", "pcm_alaw", 8000),
    ("wav", "adpcm_ima_wav", 16000),
    ("aiff", "pcm_s16be", 44100),
    ("caf", "pcm_s32le", 32000),
    ("au", "pcm_mulaw", 8000),
    ("flac", "flac", 48000),
    ("mp3", "libmp3lame", 44100),
    ("ipod", "aac", 44100),
    ("ipod", "alac", 44100),
    ("adts", "aac", 24000),
    ("ogg", "libopus", 48000),
    ("webm", "libopus", 48000),
]


@pytest.mark.parametrize(("container", "codec", "rate"), FORMATS)
def test_every_format_gives_the_word_whatever_its_name(tmp_path, hybrid, container, codec, rate):
    path = encode(tmp_path / "misnamed.wav", 3 * soxr.resample(WORD, 16000, rate), rate, codec, container)
    assert hybrid.recognize(path).best == "aiueo"


@pytest.mark.parametrize(
    ("layout", "gains"),
    [
        ("stereo", [1, 1]),
        ("stereo", [0, 1]),
        ("stereo", [1, -1]),
        ("5.1", [0, 0, 1, 0, -0.3, 0]),
        ("quad", [1, -1, 1, -1]),
    ],
)
def test_no_wiring_of_channels_cancels_the_speech(tmp_path, layout, gains):
    samples = load_audio(encode(tmp_path / "a.wav", np.outer(gains, WORD), layout=layout))
    assert abs(np.corrcoef(samples, WORD)[0, 1]) > 0.999


@pytest.mark.parametrize("size", [b"\0\0\0\0", b"\xff\xff\xff\xff"])
def test_a_header_with_no_size_is_read_to_the_end(size):
    data = wav_bytes(WORD)
    assert_array_equal(load_audio(data[:4] + size + data[8:40] + size + data[44:]), load_audio(data))


def test_tags_in_a_windows_code_page_do_no_harm():
    data, tags = wav_bytes(WORD), b"LIST\x12\0\0\0INFOINAM\x06\0\0\0caf\xe9\0\0"
    assert_array_equal(load_audio(data[:36] + tags + data[36:]), load_audio(data))


@pytest.mark.parametrize(
    "array",
    [
        PCM.astype(np.int32) << 16,
        PCM / 32768,
        (PCM / 32768).astype(np.float32),
        PCM[:, None],
        np.stack([PCM, PCM]),
        np.stack([PCM, PCM], 1),
        PCM.astype(">i2"),
        PCM.tolist(),
        PCM.astype(np.int32),
        PCM.astype(np.int64),
        PCM.astype(np.int64) << 48,
        (PCM.astype(np.int32) + 32768).astype(np.uint32),
    ],
)
def test_arrays_of_any_type_and_layout_are_the_same_samples(array):
    assert_array_equal(load_audio(array, 16000), load_audio(PCM, 16000))


@pytest.mark.parametrize(
    ("array", "rate", "message"),
    [
        (WORD, None, "needs its rate"),
        (WORD, 16, "sample rate"),
        (WORD, float("nan"), "sample rate"),
        (np.r_[WORD, np.nan], 16000, "NaN"),
        (np.r_[WORD, np.inf], 16000, "NaN"),
        (np.zeros((2, 2, 2)), 16000, "dimensions"),
        (np.zeros((500, 500)), 16000, "channels"),
        ([[1, 2], [3]], 16000, "differ in length"),
        (np.array(["a"]), 16000, "numbers"),
    ],
)
def test_bad_arrays_are_refused(array, rate, message):
    with pytest.raises(AudioError, match=message):
        load_audio(array, rate)


@pytest.mark.parametrize(
    ("container", "codec", "tolerance"),
    [("wav", "pcm_s16le", 1e-4), ("flac", "flac", 1e-4), ("mp3", "libmp3lame", 2e-3), ("ipod", "aac", 2e-2)],
)
def test_a_stretch_of_a_file_is_that_stretch_of_the_whole(tmp_path, container, codec, tolerance):
    path = encode(tmp_path / "long", np.tile(WORD, 12), 16000, codec, container)
    assert_allclose(load_audio(path, start_s=6.25, end_s=7), load_audio(path)[100_000:112_000], atol=tolerance)
    with pytest.raises(AudioError, match="Times are in seconds"):
        load_audio(path, start_s=6.25, end_s=29)


def test_a_long_recording_points_to_listen_but_its_stretches_load(tmp_path):
    path = write_wav(tmp_path / "long.wav", np.zeros(16000 * 100))
    with pytest.raises(TooLongError, match="wordshape listen"):
        load_audio(path)
    assert len(load_audio(path, start_s=90, end_s=91)) == 16000


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.wav").open("wb") as file:
        file.truncate(2**30)
    with pytest.raises(TooLongError, match="256 MB"):
        load_audio(tmp_path / "huge.wav")


@pytest.mark.parametrize(
    "text",
    [
        "ffconcat version 1.0\nfile secret.wav\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{folder}/secret.wav\n#EXT-X-ENDLIST\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nhttp://127.0.0.1:{port}/a.wav\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_opens_no_other_file_or_address(tmp_path, monkeypatch, text):
    monkeypatch.chdir(tmp_path)
    write_wav(tmp_path / "secret.wav", WORD)
    with socket.create_server(("127.0.0.1", 0)) as server:
        (tmp_path / "list.m3u8").write_text(text.format(folder=tmp_path, port=server.getsockname()[1]))
        with pytest.raises(AudioError, match="not audio"):
            load_audio(tmp_path / "list.m3u8")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_name_that_looks_like_a_protocol_is_a_file_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_wav(tmp_path / "secret.wav", WORD)
    with pytest.raises(AudioError, match="does not exist"):
        load_audio("concat:secret.wav")


@given(st.lists(st.tuples(st.integers(0, 60), st.integers(0, 255)), max_size=4), st.integers(0, 3000))
def test_a_damaged_file_gives_samples_or_an_audio_error(changes, length):
    data = bytearray(wav_bytes(WORD[:1400]))
    for place, value in changes:
        data[place] = value
    try:
        samples = load_audio(bytes(data[:length]))
    except AudioError:
        return
    assert samples.ndim == 1 and np.isfinite(samples).all()


@pytest.mark.parametrize("size", [1, 441, 5000])
def test_a_stream_converts_the_same_in_chunks_of_any_size(size):
    stereo = np.outer(soxr.resample(WORD, 16000, 44100)[4000:12000], [1, -0.5])
    converter = Converter(44100)
    parts = [converter.convert(stereo[i : i + size]) for i in range(0, len(stereo), size)]
    whole = Converter(44100).convert(stereo, last=True)
    assert_array_equal(np.concatenate([*parts, converter.convert([], last=True)]), whole)


def test_pcm_may_be_cut_within_a_sample():
    pcm, data = Pcm(2, 1), PCM.astype("<i2").tobytes()
    assert_array_equal(np.concatenate([pcm.unpack(data[:1001]), pcm.unpack(data[1001:])])[:, 0], PCM / 32768)


def test_half_floats_are_read_at_any_level():
    assert_allclose(load_audio(PCM.astype(np.float16), 16000), PCM, rtol=1e-3)


@pytest.mark.parametrize("form", [bytes, bytearray, memoryview])
def test_a_stream_takes_bytes_as_16_bit_samples(form):
    converter, data = Converter(16000), PCM.astype("<i2").tobytes()
    parts = [converter.convert(form(data[:1001])), converter.convert(form(data[1001:]), last=True)]
    assert_array_equal(np.concatenate(parts), PCM / 32768)
    assert_array_equal(load_audio(form(wav_bytes(WORD))), PCM / 32768)


def test_a_stream_takes_wide_integers_as_16_bit_samples():
    for chunk in (PCM.tolist(), PCM.astype(np.int32)):
        assert_array_equal(Converter(16000).convert(chunk, last=True), PCM / 32768)


def wav_of(data, order, tag, bits, width):
    header = (b"RIFX" if order == ">" else b"RIFF", 36 + len(data), b"WAVEfmt ", 16, tag, 1, 16000, 16000 * width)
    return struct.pack(f"{order}4sI8sIHHIIHH4sI", *header, width, bits, b"data", len(data)) + data


@pytest.mark.parametrize(
    ("array", "tag"), [(PCM.astype(">i2"), 1), ((PCM.astype("i4") << 16).astype(">i4"), 1), (WORD.astype(">f4"), 3)]
)
def test_a_big_endian_wav_is_read(array, tag):
    assert_allclose(load_audio(wav_of(array.tobytes(), ">", tag, 8 * array.itemsize, array.itemsize)), WORD, atol=1e-4)


@pytest.mark.parametrize("bits", [16, 24])
def test_samples_that_are_padded_in_an_unknown_way_are_refused(bits):
    with pytest.raises(AudioError, match="more bytes than their bits need"):
        load_audio(wav_of((PCM.astype("<i4") << bits - 16).tobytes(), "<", 1, bits, 4))


def test_one_channel_can_be_chosen(tmp_path):
    both = np.stack([np.sign(np.sin(np.arange(len(WORD)))) / 2, WORD])
    path = encode(tmp_path / "a.wav", both, layout="stereo")
    for audio in (path, both):
        assert_allclose(load_audio(audio, 16000, channel=2), WORD, atol=1e-4)
        for channel in (0, 3):
            with pytest.raises(AudioError, match=f"no channel {channel}: it has 2"):
                load_audio(audio, 16000, channel=channel)
    assert "2 channels" in other_channels(path) and other_channels(wav_bytes(WORD)) == ""


def test_channels_are_counted_through_the_tracks(tmp_path):
    with av.open(str(tmp_path / "a.mka"), "w") as file:
        streams = [file.add_stream("flac", rate=16000, layout="mono") for _ in range(2)]
        for gain, stream in enumerate(streams):
            frame = av.AudioFrame.from_ndarray(gain * PCM[None], format="s16", layout="mono")
            frame.sample_rate, frame.pts = 16000, 0
            file.mux([*stream.encode(frame), *stream.encode(None)])
    assert not load_audio(tmp_path / "a.mka").any() and "2 audio tracks" in other_channels(tmp_path / "a.mka")
    assert_array_equal(load_audio(tmp_path / "a.mka", channel=2), PCM / 32768)


def test_wide_audio_is_never_held_whole(tmp_path):
    shape = (8, 384_000 * 6)
    path = encode(tmp_path / "a.flac", np.zeros(shape, np.float32), 384_000, "flac", "flac", "7.1")
    tracemalloc.start()
    try:
        assert len(load_audio(path)) == 16000 * 6
        assert tracemalloc.get_traced_memory()[1] < 4 * np.prod(shape) / 2
    finally:
        tracemalloc.stop()
