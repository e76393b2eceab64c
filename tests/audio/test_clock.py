"""A time means the same sample to whatever reads a recording."""

import struct

import av
import numpy as np
import pytest
import soxr
from numpy.testing import assert_allclose
from support import WORDS, encode, stream_of

from wordshape.audio import decode, decode_stream, load_audio, wav_bytes
from wordshape.errors import AudioError

TALK = stream_of(WORDS * 4)[0][: 16000 * 24]


def heard(path):
    """As the listener gets it."""
    chunks, rates = zip(*decode_stream(path), strict=True)
    return soxr.resample(np.concatenate(chunks).mean(axis=1), rates[0], 16000)


def paused(path, container, codec, options):
    """A recording whose timestamps jump by 2 s after the first 5."""
    with av.open(str(path), "w", format=container, options=options) as file:
        stream = file.add_stream(codec, rate=16000, layout="mono")
        stream.codec_context.bit_rate = 32000
        for start in range(0, len(TALK), 320):
            frame = av.AudioFrame.from_ndarray(TALK[None, start : start + 320], format="flt", layout="mono")
            frame.sample_rate, frame.pts = 16000, start + 32000 * (start >= 80000)
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None))
    return path


@pytest.mark.parametrize(
    ("container", "codec", "options"),
    [
        ("webm", "libopus", {}),
        ("webm", "libopus", {"live": "1"}),  # with no index, as browsers write it
        ("matroska", "pcm_s16le", {}),
        ("asf", "wmav2", {}),
        ("ipod", "aac", {}),
        ("mp3", "libmp3lame", {}),
        ("flac", "flac", {}),
        ("wav", "pcm_s24le", {}),
        ("wav", "adpcm_ima_wav", {}),
        ("aiff", "pcm_s16be", {}),
    ],
)
def test_a_cut_is_that_stretch_of_the_stream(tmp_path, container, codec, options):
    path = paused(tmp_path / "long", container, codec, options)
    whole = heard(path)
    for start_s in (11.5, 22.25, 7, 15.5):
        cut, at = load_audio(path, start_s=start_s, end_s=start_s + 1), round(16000 * start_s)
        assert_allclose(cut[200:-200], whole[at + 200 : at + 15800], atol=1e-4)
    assert len(load_audio(path, start_s=20)) == len(whole) - 320_000
    with pytest.raises(AudioError, match="ends before 50 s"):
        load_audio(path, start_s=50, end_s=51)


@pytest.mark.parametrize("bytes_a_second", [8000, 128_000])
def test_a_wrong_byte_rate_moves_no_cut(tmp_path, bytes_a_second):
    data = wav_bytes(TALK)
    (tmp_path / "a.wav").write_bytes(data[:28] + struct.pack("<I", bytes_a_second) + data[32:])
    assert_allclose(load_audio(tmp_path / "a.wav", start_s=11, end_s=12), TALK[176_000:192_000], atol=1e-4)


@pytest.mark.parametrize(("container", "codec", "most"), [("flac", "flac", 4), ("wav", "pcm_s16le", 2)])
def test_many_cuts_decode_a_recording_only_a_few_times(tmp_path, monkeypatch, container, codec, most):
    samples, counts, chunks = np.tile(TALK, 25), [], decode.Track.chunks
    path = encode(tmp_path / "long", samples, 16000, codec, container)
    monkeypatch.setattr(decode.Track, "chunks", lambda self: (counts.append(len(c)) or c for c in chunks(self)))
    for second in range(10, 600, 3):
        assert_allclose(
            load_audio(path, start_s=second, end_s=second + 1), samples[16000 * second :][:16000], atol=1e-4
        )
    assert sum(counts) < most * len(samples)


def test_a_recording_that_is_replaced_is_decoded_again(tmp_path):
    for samples in (TALK, TALK[8000:]):
        path = encode(tmp_path / "long", samples, 16000, "flac", "flac")
        assert_allclose(load_audio(path, start_s=12, end_s=13), samples[192_000:208_000], atol=1e-4)


def id3(body):
    return b"ID3\3\0\0" + bytes(len(body) >> shift & 127 for shift in (21, 14, 7, 0)) + body


@pytest.mark.parametrize(
    ("between", "rate", "layout"),
    [
        (b"", 16000, "mono"),
        (b"", 22050, "stereo"),
        (b"TAG" + b"x" * 125, 16000, "mono"),
        (id3(np.random.default_rng(0).bytes(200_000)), 16000, "mono"),
    ],
    ids=["plain", "another rate", "old tag", "picture"],
)
def test_joined_mp3_files_play_one_after_the_other(tmp_path, between, rate, layout):
    part = TALK[:48000]
    second = np.tile(soxr.resample(part, 16000, rate), (1 + (layout == "stereo"), 1))
    data = encode(tmp_path / "a", part, 16000, "libmp3lame", "mp3").read_bytes() + between
    samples = load_audio(data + encode(tmp_path / "b", second, rate, "libmp3lame", "mp3", layout).read_bytes())
    assert 6 <= len(samples) / 16000 < 6.3
    word = part[4000:12000]
    assert max(np.corrcoef(samples[at : at + 8000], word)[0, 1] for at in range(52000, 57000)) > 0.9


def test_damage_in_the_middle_is_still_refused(tmp_path):
    data = bytearray(encode(tmp_path / "a", TALK[:48000], 16000, "libmp3lame", "mp3").read_bytes())
    data[4000:5000] = b"\x55" * 1000
    with pytest.raises(AudioError, match="damaged"):
        load_audio(data)


def test_damage_costs_only_the_clips_after_it(tmp_path):
    data = bytearray(encode(tmp_path / "a", TALK, 16000, "libmp3lame", "mp3").read_bytes())
    at = len(data) * 3 // 4
    data[at : at + 1000] = b"\x55" * 1000
    (tmp_path / "a").write_bytes(data)
    with pytest.raises(AudioError, match=r"damaged near 1[78] s"):
        load_audio(tmp_path / "a", start_s=20, end_s=21)
    assert len(load_audio(tmp_path / "a", start_s=15, end_s=16)) == 16000


@pytest.mark.parametrize("between", [b"", id3(b"x" * 100_000)], ids=["plain", "tag"])
@pytest.mark.parametrize(
    ("container", "codec"),
    [("wav", "pcm_s16le"), ("flac", "flac"), ("aiff", "pcm_s16be"), ("caf", "pcm_s16le"), ("ipod", "aac")],
)
def test_joined_files_that_would_lose_audio_are_refused(tmp_path, container, codec, between):
    data = encode(tmp_path / "a", TALK[:20000], 16000, codec, container).read_bytes()
    with pytest.raises(AudioError, match="joined byte for byte"):
        load_audio(data + between + data)


@pytest.mark.parametrize("after", [bytes(200_000), id3(b"RIFF" * 100), b"TAG" + b"x" * 125], ids=["0", "id3", "tag"])
def test_a_wav_may_be_followed_by_anything_else(after):
    assert len(load_audio(wav_bytes(TALK[:20000]) + after)) == 20000
