"""The encoder of Whisper tiny, on onnxruntime."""

from wordshape.frontend.encoder.session import LAYERS, WIDTH, Encoder
from wordshape.frontend.encoder.source import NAME

__all__ = ["LAYERS", "NAME", "WIDTH", "Encoder"]
