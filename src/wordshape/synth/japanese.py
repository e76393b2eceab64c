"""212 everyday Japanese words in 60 of espeak-ng's voices: the second paper's scale, in synthetic speech."""

import unicodedata
import zlib
from functools import cache, partial
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from wordshape.arrays import Floats
from wordshape.audio.samples import standardise
from wordshape.corpus import Clip, Corpus
from wordshape.errors import SetupError
from wordshape.synth import espeak

WORDS = tuple(files(__package__).joinpath("japanese.txt").read_text("utf-8").split())

_BREAK_S = 1.5


def morae(word: str) -> list[str]:
    """The morae of a word in hiragana, each in Latin letters that end in its vowel if it has one."""
    found: list[str] = []
    for letter in word:
        name = unicodedata.name(letter).removeprefix("HIRAGANA LETTER ").lower()
        if name.startswith("small y"):
            found[-1] = found[-1][:-1] + name.removeprefix("small ")
        else:
            found.append("q" if name == "small tu" else name)
    return found


def japanese_corpus(names: list[str], words: tuple[str, ...] = WORDS) -> Corpus:
    """One take of each word in each voice. A voice is synthesised when one of its clips is first loaded."""
    return Corpus(
        Clip(partial(_take, name, words, index), word, name, origin=f"{word} by {name}")
        for name in names
        for index, word in enumerate(words)
    )


def _take(voice: str, words: tuple[str, ...], index: int) -> Floats:
    takes, rate = _read_aloud(voice, words)
    samples, rng = (
        np.pad(standardise(takes[index], rate), 2400),
        np.random.default_rng([zlib.crc32(voice.encode()), index]),
    )
    noisy: Floats = samples + samples.std() * 10 ** (-rng.uniform(25, 40) / 20) * rng.standard_normal(
        len(samples), np.float32
    )
    return noisy


@cache
def _read_aloud(voice: str, words: tuple[str, ...]) -> tuple[list[NDArray[np.int16]], int]:
    """One run of espeak-ng for the whole list, cut at its silences."""
    rng = np.random.default_rng(zlib.crc32(voice.encode()))
    paces = (rng.uniform(70, 100) * rng.lognormal(0, 0.08, len(words))).round().astype(int)
    text = "".join(
        f'<s><prosody rate="{pace}%">{word}</prosody></s><break time="{2 * _BREAK_S:g}s"/>'
        for word, pace in zip(words, paces, strict=True)
    )
    samples, rate = espeak.read_aloud(text, f"ja+{voice}", "-m", "-p", str(rng.integers(35, 65)))
    sounding = np.flatnonzero((samples > 60) | (samples < -60))
    gaps = np.flatnonzero(np.diff(sounding) > _BREAK_S * rate)
    if len(gaps) + 1 != len(words):
        raise SetupError(f'espeak-ng said {len(gaps) + 1} words for {len(words)} in the voice "{voice}".')
    bounds = zip(sounding[np.r_[0, gaps + 1]], sounding[np.r_[gaps, -1]], strict=True)
    return [samples[start:stop].copy() for start, stop in bounds], rate
