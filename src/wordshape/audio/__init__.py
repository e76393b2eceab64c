"""Any recording in, mono float32 samples at 16 kHz out."""

from wordshape.audio.decode import decode_stream, other_channels, read_raw
from wordshape.audio.load import Audio, load_audio
from wordshape.audio.samples import RATE, Converter, Pcm, wav_bytes

__all__ = [
    "RATE",
    "Audio",
    "Converter",
    "Pcm",
    "decode_stream",
    "load_audio",
    "other_channels",
    "read_raw",
    "wav_bytes",
]
