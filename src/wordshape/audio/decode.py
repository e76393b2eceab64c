"""Decoding, by PyAV alone. A recording has one clock, the count of its samples; timestamps are never believed."""

import math
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, groupby
from typing import IO, Any, cast

import av
from av.audio.stream import AudioStream
from av.container import InputContainer

from wordshape.arrays import Floats
from wordshape.audio.samples import Pcm, as_float, checked_rate, place_of_channel
from wordshape.audio.source import Source, opened
from wordshape.errors import AudioError

# FFmpeg gets an open file and no protocol to open another with. Playlists and scripts are not among these formats.
_OPTIONS = {
    "protocol_whitelist": "none",
    "format_whitelist": "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dss,eac3,flac,flv,ircam,matroska,mov,mp3,mpeg,mpegts,"
    "nistsphere,ogg,sox,tta,voc,w64,wav,wv",
    "max_probe_packets": "1",
}
# Before version 19, PyAV refuses a file whose tags are not UTF-8 unless it is told not to.
_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}

_WAV_OPENING = re.compile(rb"(?:RIF[FX]|RF64|BW64)....WAVE|riff\x2e\x91\xcf\x11", re.DOTALL)
_FLAT_FORMATS = ("aiff", "au", "ircam", "nistsphere", "sox", "w64", "wav")  # their samples lie in one unbroken run
_PCM = re.compile(r"pcm_(?:[suf](?P<bits>\d+)(?:[lb]e)?|alaw|mulaw)")
_WAV_FORMAT = re.compile(rb".{8}WAVE.*?fmt (?:.\0\0\0|\0\0\0.).{12}(?P<sample_bytes>..)", re.DOTALL)
_MP3_TAG = re.compile(rb"ID3[\x02-\x04]\x00.(?P<size>[\x00-\x7f]{4})|\ATAG|APETAGEX", re.DOTALL)
_RESYNC_BYTES = 4096  # within which an MP3's frames are found again after a tag
_CHUNK_VALUES = 2**19
_TAIL_BLOCK_BYTES = 2**16
_JOINED = (
    "It is several files joined byte for byte, and some of their audio would be lost. "
    "Give them one by one, or join them in an audio editor."
)


def decode_stream(
    audio: str | os.PathLike[str] | IO[bytes], channel: int | None = None
) -> Iterator[tuple[Floats, int]]:
    """A file or pipe of any length, as chunks of shape (n_samples, n_channels), each with the rate."""
    with opened(audio) as source, open_track(source, channel) as track:
        for chunk in track.chunks():
            yield chunk, track.rate


def read_raw(pipe: IO[bytes]) -> Iterator[Floats]:
    """Headerless 16-bit mono samples, as they arrive."""
    pcm, read = Pcm(), getattr(pipe, "read1", pipe.read)
    while data := read(65536):
        yield pcm.unpack(data)


def other_channels(audio: str | os.PathLike[str] | bytes) -> str:
    """What else a file holds, for when its first track's mix has no speech. Empty if that is all there is."""
    counts = []
    with suppress(AudioError):
        if isinstance(audio, bytes) or os.path.isfile(audio):  # noqa: PTH113 (a pipe cannot be read twice)
            with opened(audio) as source, _open_container(source) as container:
                counts = _channel_counts(container)
    if sum(counts) < 2:
        return ""
    held = (
        f"It has {len(counts)} audio tracks, of which only the first was read. Their channels are numbered in turn"
        if len(counts) > 1
        else f"It has {counts[0]} channels, which were mixed"
    )
    return f"{held}: try one alone with --channel, from 1 to {sum(counts)}."


def stated_seconds(path: str | os.PathLike[str]) -> float:
    """How long a file claims to be, which is only good for planning. It is 0 if it does not say, or cannot be read."""
    with suppress(AudioError):
        if os.path.isfile(path):  # noqa: PTH113 (a pipe cannot be read twice)
            with opened(path) as source, _open_container(source) as container:
                return max(float((container.duration or 0) / av.time_base), 0)
    return 0


@contextmanager
def open_track(source: Source, channel: int | None) -> Iterator[Track]:
    """All the channels of the first audio track, or one channel, counted from 1 through all the tracks."""
    with _open_container(source) as container:
        counts = _channel_counts(container)
        if not counts:
            raise AudioError("It holds no audio.")
        number, column = (0, None) if channel is None else place_of_channel(channel, counts)
        yield Track(source, container, container.streams.audio[number], column)


def _open_container(source: Source) -> InputContainer:
    if source.size == 0:
        raise AudioError("It is empty.")
    # FFmpeg runs every format's probe over a WAV's first packet, and a pipe waits for each, so they are kept short.
    # Only WAV has that option, and PyAV warns of one that is not used.
    short = {"max_size": "2048" if source.seekable() else "1024"}
    options = _OPTIONS | short if _WAV_OPENING.match(source.peek()) else _OPTIONS
    with source.calling():
        container: InputContainer = av.open(source, "r", container_options=options, **_TAGS)
    return container


def _channel_counts(container: InputContainer) -> list[int]:
    return [track.codec_context.channels if track.codec_context else 0 for track in container.streams.audio]


class Track:
    """One audio track, to be read once. `rate` is known from the first chunk on, and does not change."""

    def __init__(self, source: Source, container: InputContainer, track: AudioStream, column: int | None) -> None:
        if track.codec_context is None or track.time_base is None:
            raise AudioError("It holds no audio that can be decoded.")
        self._source, self._container, self._track, self._column = source, container, track, column
        self._time_base, self._decoder = track.time_base, track.codec_context
        self.rate: int = self._decoder.sample_rate
        self.position: int = 0  # of the next sample
        self._sample_bytes = 0  # of all channels together, where a sample's place in the file follows from its number
        if container.format.name in _FLAT_FORMATS and (pcm := _PCM.fullmatch(self._decoder.name)):
            self._sample_bytes = int(pcm["bits"] or 8) // 8 * self._decoder.channels
            self._check_pcm()
        self._decoder.thread_count = 1  # starting FFmpeg's threads takes longer than decoding a word
        self._packets: Iterator[Any] = container.demux(track)

    def _check_pcm(self) -> None:
        """FFmpeg would decode these as noise."""
        stated, form = self._decoder, _WAV_FORMAT.match(self._source.head)
        big_endian = self._source.head.startswith(b"RIFX")
        n_bytes = int.from_bytes(form["sample_bytes"], "big" if big_endian else "little") if form else 0
        if stated.name == "pcm_f24le" or n_bytes > self._sample_bytes:
            raise AudioError(
                "Its samples take more bytes than their bits need, and programs pad them in different ways. "
                "Save it again as an ordinary 16, 24 or 32-bit WAV."
            )
        if big_endian and stated.name.endswith("le"):
            self._decoder = cast(av.AudioCodecContext, av.CodecContext.create(f"{stated.name[:-2]}be", "r"))
            self._decoder.sample_rate, self._decoder.layout = stated.sample_rate, stated.layout

    def jump(self, start_s: float) -> bool:
        """Move `position` to shortly before a time, if the format lets samples be counted without being decoded."""
        if not (self._sample_bytes and self._source.seekable()):
            return False
        with self._source.calling():
            if (first := next(self._packets).pos) is None:
                return False
            self._container.seek(int(start_s / self._time_base) - 1, stream=self._track)
            packets = self._container.demux(self._track)
            landed = next(packets)
        if landed.pos is None:
            return False
        self.position, self._packets = (landed.pos - first) // self._sample_bytes, chain([landed], packets)
        return bool(self.position <= start_s * self.rate)

    def chunks(self) -> Iterator[Floats]:
        """Shape (n_samples, n_channels): up to a second of a file, or what a pipe has so far."""
        frames = self._joined(_like_the_first(self._frames()))
        while True:
            with self._source.calling():
                frame = next(frames, None)
            if frame is None:
                return
            part = frame.to_ndarray()
            part = part.T if frame.format.is_planar else part.reshape(-1, frame.layout.nb_channels)
            if self._column is not None:
                part = part[:, [place_of_channel(self._column + 1, [part.shape[1]])[1]]]
            self.rate = int(checked_rate(frame.sample_rate))
            self.position += len(part)
            yield as_float(part, 8 * part.itemsize)

    def _of_one_file(self) -> Iterator[Any]:
        """The packets. FFmpeg stops where a second file begins, or in FLAC drops a frame there and goes on."""
        source, is_flac = self._source, self._container.format.name == "flac"
        start = end = 0
        for packet in self._packets:
            if packet.pos is not None:
                start, end = start or packet.pos, max(end, packet.pos + packet.size)
                if is_flac and source.joins.any_between(start, end):
                    raise AudioError(_JOINED)
            yield packet
        if end and source.seekable():
            source.seek(end)
            while source.read(_TAIL_BLOCK_BYTES):
                pass
        if end and source.joins.any_between(start if is_flac else end, math.inf):
            raise AudioError(_JOINED)

    def _frames(self) -> Iterator[av.AudioFrame]:
        """A broken last packet is how a recording that was cut off ends. One in the middle is damage, or a tag."""
        broken: Exception | None = None
        tag_end = -_RESYNC_BYTES  # MP3 files that were joined end to end keep their tags, with any pictures in them
        for packet in self._of_one_file():
            at = packet.pos if self._container.format.name == "mp3" else None
            if at is not None and at < tag_end:
                continue
            try:
                frames = self._decoder.decode(packet)
            except av.InvalidDataError as error:
                if at is not None and (tags := list(_MP3_TAG.finditer(bytes(packet)))):
                    tag_end = at + max(tag.end() + _from_syncsafe(tag["size"] or b"") for tag in tags)
                elif at is None or at >= tag_end + _RESYNC_BYTES:
                    broken = error
                continue
            if frames and broken:
                raise broken
            for frame in frames:
                frame.pts = None
                yield frame

    def _joined(self, frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
        """Longer frames, since making an array of one takes longer than decoding it."""
        queue, enough = av.AudioFifo(), 0
        for frame in frames:
            if not enough:
                whole = min(frame.sample_rate, _CHUNK_VALUES // frame.layout.nb_channels)
                enough = whole if self._source.seekable() else 1
            queue.write(frame)
            if queue.samples >= enough and (joined := queue.read()):
                yield joined
        if rest := queue.read():
            yield rest


def _from_syncsafe(size: bytes) -> int:
    return sum(byte << 7 * place for place, byte in enumerate(reversed(size)))


def _like_the_first(frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """Files that were joined may differ in their rates and channels."""
    if (first := next(frames, None)) is None:
        return
    for form, run in groupby(chain([first], frames), _form_of):
        if form == _form_of(first):
            yield from run
            continue
        resampler = av.AudioResampler(first.format, first.layout, first.sample_rate)
        for frame in chain(run, [None]):
            for converted in resampler.resample(frame):
                converted.pts, converted.time_base = None, first.time_base
                yield converted


def _form_of(frame: av.AudioFrame) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.sample_rate
