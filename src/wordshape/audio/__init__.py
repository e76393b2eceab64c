"""Any recording in, mono float32 samples at 16 kHz out."""

from wordshape.audio.decode import Audio, load_audio
from wordshape.audio.samples import RATE

__all__ = ["RATE", "Audio", "load_audio"]
