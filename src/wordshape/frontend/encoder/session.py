"""Running the encoder on a spectrum."""

import ctypes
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
from wordshape.frontend.spectrum import BIN_HZ, DE_EMPHASIS
from wordshape.parallel import free_cores

LAYERS = (2, 4)
WIDTH = 384
N_MELS = 80
SILENCE = -1.0  # 80 dB below the loudest band, which is at 1

_GRAPH_VERSION = 2  # of the prepared graph in the cache, which ends with its CRC-32
_MOST_THREADS = 4  # a word's matrices are too small to share among more
_opening = threading.Lock()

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
    def open(cls, folder: str | os.PathLike[str] | None = None, *, needed: str | None = None) -> "Encoder":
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
        states: Floats = self.session().run(None, {"mels": with_neighbours(mels)})[0]
        states /= np.sqrt(np.vecdot(states, states))[..., None]
        return states

    def session(self) -> Any:
        """onnxruntime's session for as many threads as this caller may use, opened on first use."""
        with _opening:
            return _open_session(self, min(free_cores(), _MOST_THREADS))


def with_neighbours(mels: Floats) -> Floats:
    """Each frame between the one before and the one after, shape (1, n_frames, 240)."""
    padded = np.concatenate([mels[:1], mels, mels[-1:]])
    return np.concatenate([padded[:-2], mels, padded[2:]], axis=1)[None]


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
def _open_session(encoder: Encoder, n_threads: int) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = n_threads, 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    graph = _read_prepared(encoder) or _prepare(encoder)
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    # It is never freed. In a forked child, freeing it would wait for ever on threads that only the parent has.
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(session))
    return session


def _read_prepared(encoder: Encoder) -> bytes | None:
    """None if the copy is missing or damaged. Damaged weights would still load, and turn every word away."""
    with suppress(OSError):
        data = _prepared(encoder).read_bytes()
        if data[-4:] == _crc(graph := data[:-4]):
            return graph
    return None


def _crc(graph: bytes) -> bytes:
    return zlib.crc32(graph).to_bytes(4)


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
            draft.write_bytes(graph + _crc(graph))
    return graph
