"""Teach it your words with a few recordings; it then understands other people too."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wordshape.corpus import Clip as Clip
    from wordshape.corpus import Corpus as Corpus
    from wordshape.corpus import read_corpus as read_corpus
    from wordshape.errors import InputError as InputError
    from wordshape.errors import WordshapeError as WordshapeError
    from wordshape.estimators import MFCC as MFCC
    from wordshape.estimators import RDSA as RDSA
    from wordshape.estimators import SVM as SVM
    from wordshape.estimators import EncoderFrames as EncoderFrames
    from wordshape.estimators import GaussianModel as GaussianModel
    from wordshape.estimators import MahalanobisDistance as MahalanobisDistance
    from wordshape.estimators import NearestMean as NearestMean
    from wordshape.estimators import NearestNeighbour as NearestNeighbour
    from wordshape.estimators import StreamLDASVM as StreamLDASVM
    from wordshape.estimators import Structure as Structure
    from wordshape.estimators import TwoStageLDA as TwoStageLDA
    from wordshape.estimators import WordHMM as WordHMM
    from wordshape.listen import Listener as Listener
    from wordshape.listen import Spotter as Spotter
    from wordshape.recognizer import Recognizer as Recognizer
    from wordshape.recognizer import Result as Result
    from wordshape.synth.typed import languages as languages
    from wordshape.synth.typed import pronounce as pronounce
    from wordshape.synth.typed import typed_corpus as typed_corpus

# Names load on first use, so that a program pays only for the libraries behind the ones that it needs.
_EXPORTS = {
    "corpus": "Clip Corpus read_corpus",
    "errors": "InputError WordshapeError",
    "estimators": "MFCC RDSA SVM EncoderFrames GaussianModel MahalanobisDistance NearestMean NearestNeighbour "
    "StreamLDASVM Structure TwoStageLDA WordHMM",
    "listen": "Listener Spotter",
    "recognizer": "Recognizer Result",
    "synth.typed": "languages pronounce typed_corpus",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}
if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'wordshape' has no attribute {name!r}")
    return getattr(import_module(f"wordshape.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
