"""The model file: arrays in safetensors, and a tree of settings in its JSON metadata."""

from wordshape.recognizer.modelfile.container import FORMAT_VERSION, read, write

__all__ = ["FORMAT_VERSION", "read", "write"]
