"""Running the encoder on a spectrum."""

import hashlib
import os
import threading
import zlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from wordshape.arrays import Floats
from wordshape.errors import InputError, ModelError, SetupError
from wordshape.files import replacing
from wordshape.frontend.encoder import source
from wordshape.frontend.encoder.layout import N_MELS, with_neighbours
from wordshape.frontend.spectrum import BIN_HZ, DE_EMPHASIS
from wordshape.parallel import n_threads

_GRAPH_VERSION = 3  # of the prepared graph in the cache
_SEAL_BYTES = 10
_BLOCK_BYTES = 2**18
_MOST_THREADS = 4  # a word's matrices are too small to share among more
# A thread that sleeps between operators wakes too late for the next. One that spins for long starves other programs.
_SPINNING = {"session.intra_op.spin_duration_us": "50", "session.force_spinning_stop": "1"}
_opening = threading.Lock()
_callers: set[int] = set()  # the threads that are running an encoder

# Otherwise, importing onnxruntime stores a device identifier and starts a thread that reports to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


@dataclass(frozen=True)
class Encoder:
    """A handle on one set of weights. It is cheap to pass to another process, which opens its own session."""

    sha256: str
    file: Path | None = None  # None for the published weights

    def __post_init__(self) -> None:
        if len(bytes.fromhex(self.sha256).hex()) != 64:
            raise InputError("the encoder's digest is not one")

    @classmethod
    def open(cls, folder: str | os.PathLike[str] | None = None, *, needed: str | None = None) -> Encoder:
        """The weights in `folder`, or the published ones. `needed` is the digest that a model asks for."""
        file = source.named_file(folder)
        encoder = cls(_digest(file) if file else needed or source.SHA256, file)
        if needed and encoder.sha256 != needed:
            raise ModelError(
                f'The model needs the encoder whose SHA-256 starts {needed[:12]}, and "{file}" is another '
                f"({encoder.sha256[:12]}). Give the encoder that it was trained with, or train it again."
            )
        if not os.access(_prepared(encoder), os.R_OK):
            with _opening:
                _prepare(encoder)
        return encoder

    def __call__(self, power: Floats) -> Floats:
        """Unit-length layer outputs for every second frame of a spectrum; shape (2, n_frames // 2, 384)."""
        bands = power[: len(power) // 2 * 2] @ _mel_bank()
        bands *= np.float32(1) / (bands.max() + np.float32(1e-30))
        mels = np.log10(np.maximum(bands, 1e-8, out=bands), out=bands) / 4 + 1
        _callers.add(caller := threading.get_ident())
        try:
            states: Floats = self.session().run(None, {"mels": with_neighbours(mels)})[0]
        finally:
            _callers.discard(caller)
        states /= np.sqrt(np.vecdot(states, states))[..., None]
        return states

    def session(self) -> Any:
        """onnxruntime's session for as many threads as this caller may use, opened on first use."""
        # Several callers fill the cores already, and would only wait for each other's threads.
        threads = 1 if len(_callers) > 1 else min(n_threads(), _MOST_THREADS)
        with _opening:
            return _open_session(self, threads)


@cache
def _mel_bank() -> Floats:
    """Whisper's filters: of equal area, spaced evenly up to 1 kHz and in ratio above (Slaney's scale)."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(8) / step, N_MELS + 2)
    hz = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    filters = [np.interp(BIN_HZ, hz[i : i + 3], [0, 2 / (hz[i + 2] - hz[i]), 0]) for i in range(N_MELS)]
    return np.ascontiguousarray((np.stack(filters) * DE_EMPHASIS).T, np.float32)


def _digest(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


def _prepared(encoder: Encoder) -> Path:
    return user_cache_path("wordshape") / f"encoder-{_GRAPH_VERSION}-{encoder.sha256}.graph"


@cache
def _open_session(encoder: Encoder, threads: int) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    for name, value in _SPINNING.items():
        options.add_session_config_entry(name, value)
    # A session keeps the bytes that it is made from, so it is given the file where there is one.
    graph = _prepared(encoder) if _is_whole(_prepared(encoder)) else _prepare(encoder)
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


if hasattr(os, "register_at_fork"):
    # Should the host fork, its child would wait for ever on a session's threads, which only the parent has.
    os.register_at_fork(before=_open_session.cache_clear)


def _is_whole(copy: Path) -> bool:
    """Damaged weights would still load, and turn every word away."""
    with suppress(OSError), copy.open("rb") as file:
        crc, size = 0, copy.stat().st_size - _SEAL_BYTES
        for start in range(0, size, _BLOCK_BYTES):
            crc = zlib.crc32(file.read(min(_BLOCK_BYTES, size - start)), crc)
        return size > 0 and file.read() == _seal(crc)
    return False


def _seal(crc: int) -> bytes:
    """What ends a prepared graph: its CRC-32, as the model's `doc_string` (field 6), so that the file stays ONNX."""
    return b"\x32\x08%08x" % crc


@cache
def _prepare(encoder: Encoder) -> bytes:
    from wordshape.frontend.encoder.graph import prepare

    if encoder.file is None and encoder.sha256 != source.SHA256:
        raise ModelError(
            f"The model needs an encoder of its own, whose SHA-256 starts {encoder.sha256[:12]}. Give its folder as "
            "--encoder FOLDER."
        )
    file = encoder.file or source.fetch()
    if encoder.file is None and _digest(file) != encoder.sha256:
        file = source.fetch(again=True)
    if _digest(file) != encoder.sha256:
        raise SetupError(f'The encoder "{file.resolve()}" is damaged. {source.WAYS_OUT}')
    graph, copy = prepare(file), _prepared(encoder)
    with suppress(OSError, InputError):  # with nowhere to write, each process prepares its own
        copy.parent.mkdir(parents=True, exist_ok=True)
        with replacing(copy) as draft:
            draft.write_bytes(graph + _seal(zlib.crc32(graph)))
    return graph
