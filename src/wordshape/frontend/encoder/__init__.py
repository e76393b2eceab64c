"""The encoder of Whisper tiny, on onnxruntime."""

from wordshape.frontend.encoder.layout import LAYERS, WIDTH
from wordshape.frontend.encoder.session import Encoder
from wordshape.frontend.encoder.source import NAME

__all__ = ["LAYERS", "NAME", "WIDTH", "Encoder"]
