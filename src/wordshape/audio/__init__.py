"""Any recording in, mono float32 samples at 16 kHz out."""

from wordshape.audio.decode import decode_stream, other_channels, read_raw, stated_seconds
from wordshape.audio.load import Audio, decode_whole, load_audio
from wordshape.audio.samples import RATE, Converter, Pcm, level_db, made_up_sound, wav_bytes

__all__ = [
    "RATE",
    "Audio",
    "Converter",
    "Pcm",
    "decode_stream",
    "decode_whole",
    "level_db",
    "load_audio",
    "made_up_sound",
    "other_channels",
    "read_raw",
    "stated_seconds",
    "wav_bytes",
]
