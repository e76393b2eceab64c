"""Transformers from waveforms, or audio files, to frames. A batch of either is a list."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from wordshape.arrays import Floats
from wordshape.audio import RATE, Audio, load_audio
from wordshape.errors import InputError, SettingError
from wordshape.frontend import Utterance, find_utterance, whole_utterance
from wordshape.frontend.encoder import LAYERS, WIDTH
from wordshape.frontend.frontend import Folder, FrontEnd
from wordshape.frontend.mfcc import N_CEPSTRA
from wordshape.parallel import spread
from wordshape.recognizer.papers import encoder_front
from wordshape.structure.recipe import ENCODER_RECIPE


class _Frames(TransformerMixin, BaseEstimator, ABC, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    rate: float
    trim: bool

    def fit(self, X: Any, y: Any = None) -> Self:
        """There is nothing to learn."""
        return self

    def transform(self, X: Iterable[Audio]) -> list[Floats]:
        X = as_batch(X)
        hear = partial(_hear, self._extractor(), self.rate, self.trim)
        return list(spread(hear, X, batch=128))

    def set_output(self, *, transform: str | None = None) -> Self:
        """Utterances differ in length, so they stay a list of arrays whatever the rest of a pipeline gives."""
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = tags.input_tags.two_d_array = False
        return tags

    @abstractmethod
    def _extractor(self) -> Callable[[Utterance], Floats]: ...


class MFCC(_Frames, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Waveforms at `rate`, or audio files, to frames of shape (n_frames, 13 * (deltas + 1)).

    A frame is log energy and 12 MFCC, less their means over the utterance, then `deltas` orders of deltas. `warp` is
    the all-pass factor. `trim` keeps only the speech span, where there is one.
    """

    def __init__(self, rate: float = RATE, deltas: int = 0, warp: float = 0.0, trim: bool = True) -> None:
        self.rate = rate
        self.deltas = deltas
        self.warp = warp
        self.trim = trim

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        statics = ["energy", *(f"c{order}" for order in range(1, N_CEPSTRA))]
        return np.array(["delta_" * order + name for order in range(self.deltas + 1) for name in statics], object)

    def _extractor(self) -> Callable[[Utterance], Floats]:
        check_deltas(self.deltas)
        if not -1 < self.warp < 1:
            raise SettingError(f"The warp must lie between -1 and 1, not {self.warp}.")
        return partial(Utterance.frames, warp=self.warp, deltas=self.deltas)


class EncoderFrames(_Frames, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Waveforms at `rate`, or audio files, to frames of Whisper tiny's encoder, one every 20 ms.

    A frame is the first `n_components`, of up to 192, of the fixed discriminants that tell sounds apart across voices.
    With None it is the 768 outputs of layers 2 and 4. `trim` keeps only the speech span, where there is one. Pauses
    are shortened, and there is a margin of 0.1 s on each side. `encoder` is a folder to read the encoder from.
    """

    def __init__(
        self,
        rate: float = RATE,
        n_components: int | None = ENCODER_RECIPE.n_dims,
        trim: bool = True,
        encoder: Folder = None,
    ) -> None:
        self.rate = rate
        self.n_components = n_components
        self.trim = trim
        self.encoder = encoder

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        if self.n_components is None:
            return np.array([f"layer{layer}_{unit}" for layer in LAYERS for unit in range(WIDTH)], object)
        return np.array([f"component{number}" for number in range(self.n_components)], object)

    def _extractor(self) -> Callable[[Utterance], Floats]:
        front = encoder_front(self.encoder)
        most = front.widths["shared"]
        if self.n_components is not None and not 1 <= self.n_components <= most:
            raise SettingError(f"n_components must be from 1 to {most}, or None, not {self.n_components}.")
        return partial(_encode, front, self.n_components)


def as_batch(X: Iterable[Any]) -> list[Any]:
    """A generator can be gone through only once, and has no length."""
    if isinstance(X, str | bytes) or not np.iterable(X):
        raise InputError(f"A batch is a list of utterances, not one {type(X).__name__}.")
    return list(X)


def check_deltas(deltas: int) -> None:
    if deltas not in (0, 1, 2):
        raise SettingError(f"deltas must be 0, 1 or 2, not {deltas}.")


def _hear(extract: Callable[[Utterance], Floats], rate: float, trim: bool, audio: Audio) -> Floats:
    samples = load_audio(audio, rate)
    return extract((find_utterance(samples) if trim else None) or whole_utterance(samples))


def _encode(front: FrontEnd, n_components: int | None, utterance: Utterance) -> Floats:
    return np.ascontiguousarray(front.hear(utterance).plain("shared" if n_components else "encoder")[:, :n_components])
