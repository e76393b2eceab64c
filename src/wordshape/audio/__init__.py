"""Any recording in, mono float32 samples at 16 kHz out."""

from wordshape.audio.decode import Audio, decode_stream, load_audio
from wordshape.audio.samples import RATE, Converter, wav_bytes

__all__ = ["RATE", "Audio", "Converter", "decode_stream", "load_audio", "wav_bytes"]
