"""From samples to frames: the spectrum, the speech span, MFCC and warping."""

from wordshape.frontend.mfcc import add_deltas, cepstra, mfcc, warp_frequencies
from wordshape.frontend.spectrum import HOP, WINDOW, Spectrum, power_spectrum
from wordshape.frontend.utterance import Utterance, find_utterance, whole_utterance

__all__ = [
    "HOP",
    "WINDOW",
    "Spectrum",
    "Utterance",
    "add_deltas",
    "cepstra",
    "find_utterance",
    "mfcc",
    "power_spectrum",
    "warp_frequencies",
    "whole_utterance",
]
