"""Synthetic speech, for typed words, the demo and the studies. It is no stand-in for a test on people."""

from wordshape.synth.vowels import WORDS, Voice, make_voices, speak, vowel_corpus

__all__ = ["WORDS", "Voice", "make_voices", "speak", "vowel_corpus"]
