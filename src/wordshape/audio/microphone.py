"""The microphone, through PortAudio."""

import logging
import queue
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

from wordshape.arrays import Floats
from wordshape.errors import SetupError

_BLOCK_S = 0.02
_BACKLOG_S = 60  # kept while the listener is busy, as it is while it compiles
_PATIENCE_S = 5
_PIPE = "Or pipe audio in: arecord -f S16_LE -r 16000 | wordshape listen MODEL --input -"


class Device(NamedTuple):
    number: int
    name: str
    rate: int
    default: bool


def _portaudio() -> Any:
    try:
        import sounddevice
    except ModuleNotFoundError as error:
        raise SetupError(
            f'The microphone needs sounddevice. In wordshape\'s folder, run: pip install ".[mic]". {_PIPE}'
        ) from error
    except OSError as error:
        raise SetupError(f"The microphone needs PortAudio. On Debian: apt install libportaudio2. {_PIPE}") from error
    except Exception as error:  # its PortAudioError, which cannot be named while it cannot be imported
        raise SetupError(f"PortAudio cannot start: {error}. Check that the sound server runs. {_PIPE}") from error
    return sounddevice


def list_microphones() -> list[Device]:
    portaudio = _portaudio()
    devices = [
        Device(
            info["index"], info["name"], round(info["default_samplerate"]), info["index"] == portaudio.default.device[0]
        )
        for info in portaudio.query_devices()
        if info["max_input_channels"] > 0
    ]
    if not devices:
        raise SetupError(f"No microphone was found. Plug one in, and check that this user may use it. {_PIPE}")
    return devices


class Microphone:
    """Within `with`, iterate for chunks of shape (n_samples, n_channels) at `rate`, which is the device's own.

    `device` is a number from `list_microphones` or part of a name. `channel` keeps one input alone, counted from 1.
    """

    def __init__(self, device: int | str | None = None, channel: int | None = None) -> None:
        self._portaudio, devices = _portaudio(), list_microphones()
        wanted = str(device).casefold()
        if device is None:
            chosen = [one for one in devices if one.default] or devices[:1]
        else:
            chosen = [one for one in devices if wanted in (str(one.number), one.name.casefold())]
            chosen = chosen or [one for one in devices if not wanted.isdigit() and wanted in one.name.casefold()]
        if len(chosen) != 1:
            listed = ", ".join(f'{one.number} "{one.name}"' for one in chosen or devices)
            raise SetupError(f'"{device}" does not name one microphone. Choose from: {listed}.')
        self._number, self.name, self.rate, _ = chosen[0]
        self._chunks: queue.Queue[Floats] = queue.Queue(round(_BACKLOG_S / _BLOCK_S))
        self._lost = False
        n_inputs = self._portaudio.query_devices(self._number)["max_input_channels"]
        if channel is not None and not 1 <= channel <= n_inputs:
            raise SetupError(f'"{self.name}" has no channel {channel}: it has {n_inputs}, counted from 1.')
        # Two channels where there are two, since an audio interface may have the microphone on either.
        self._kept = slice(0, min(2, n_inputs)) if channel is None else slice(channel - 1, channel)

    def __enter__(self) -> Self:
        channels = self._kept.stop
        try:
            self._stream = self._portaudio.InputStream(
                self.rate, round(self.rate * _BLOCK_S), self._number, channels, "float32", callback=self._receive
            )
            self._stream.start()
        except self._portaudio.PortAudioError as error:
            raise SetupError(
                f'"{self.name}" cannot be opened: {error}. Close what is using it, or choose another.'
            ) from error
        return self

    def __exit__(self, *raised: object) -> None:
        self._stream.abort()
        self._stream.close()

    def __iter__(self) -> Iterator[Floats]:
        while True:
            try:
                yield self._chunks.get(timeout=_PATIENCE_S)
            except queue.Empty:
                raise SetupError(f'"{self.name}" has stopped sending audio. Was it unplugged?') from None
            if self._lost and self._chunks.empty():
                self._lost = False
                logging.getLogger("wordshape").warning("Some audio was lost, because the computer could not keep up.")

    def _receive(self, chunk: Floats, n_samples: int, times: Any, status: Any) -> None:
        self._lost |= status.input_overflow or self._chunks.full()
        if not self._chunks.full():
            self._chunks.put_nowait(chunk[:, self._kept].copy())
