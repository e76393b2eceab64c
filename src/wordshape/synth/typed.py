"""Words taught by their spelling: espeak-ng says each in many voices, and those are its takes."""

import difflib
import os
import re
import unicodedata
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from wordshape.arrays import Floats
from wordshape.audio import RATE, wav_bytes
from wordshape.audio.samples import standardise
from wordshape.corpus import UNKNOWN, Clip, Corpus, clean_label
from wordshape.errors import CorpusError, InputError, SettingError
from wordshape.files import replacing
from wordshape.names import LANGUAGE, MAX_SOUND_S, MAX_SPELLING, MAX_WORDS
from wordshape.synth import espeak

N_VOICES = 12

# Codes that stand for other accents than espeak-ng's own choice. Its plain "cmn" reads Chinese as English.
_ACCENTS = {
    "en": ("en-us", "en-gb", "en-us"),
    "es": ("es", "es-419"),
    "pt": ("pt", "pt-br"),
    "cmn": ("cmn-latn-pinyin",),
    "zh": ("cmn-latn-pinyin",),
    "zh-cmn": ("cmn-latn-pinyin",),
    "zh-hk": ("yue",),
}
# Control codes begin espeak-ng's commands, and two square brackets its phonemes. It acts on both without being asked.
_MARKUP = re.compile(r"[\x00-\x1f\x7f-\x9f\[\]]")
# In its trace: where it cannot read a letter, it looks up how to say "letter", "symbol" or the alphabet's name.
_UNREAD = re.compile(r"^Found: '_(\?.|ar|cyr|el|he|ja|th|zh)'", re.MULTILINE)
_PACES = (130, 190)  # words a minute
_PITCHES = (30, 70)
_MARGIN_S = 0.25
_HISS = 2e-4  # no microphone gives digital silence


@dataclass(frozen=True, slots=True, eq=False)
class Pronunciation:
    phonemes: str  # in the International Phonetic Alphabet
    samples: Floats  # mono, at 16 kHz


def languages() -> dict[str, str]:
    """The name of each language that words can be typed in, by its code."""
    accents = espeak.accents()
    names = {accent.code: accent.name for accent in reversed(accents)}
    for code in ("en", "es", "fr", "pt", "zh"):
        names[code] = _choose(code, accents)[0].name.partition(" (")[0]
    return dict(sorted((code, name) for code, name in names.items() if code != "cmn"))


def pronounce(spelling: str, language: str = LANGUAGE) -> Pronunciation:
    """How a spelling is said, in espeak-ng's plain voice."""
    return _pronounce(spelling, _choose(language, espeak.accents())[0])


def typed_corpus(words: str | Iterable[str] | Mapping[str, str], language: str = LANGUAGE) -> Corpus:
    """Synthetic takes of each word, to train on alone or added to a corpus of recordings.

    A mapping gives each word the spelling that it is said by. A take is synthesised when it is loaded.
    """
    listed = [words] if isinstance(words, str) else words
    pairs = listed.items() if isinstance(listed, Mapping) else ((word, word) for word in listed)
    spellings = {clean_label(word): spelling for word, spelling in pairs}
    if len(spellings) > MAX_WORDS:
        raise CorpusError(f"There are {len(spellings):,} typed words; the limit is {MAX_WORDS:,}.")
    if "" in spellings:
        raise InputError("A typed word is empty.")
    if UNKNOWN in spellings:
        raise InputError(f'"{UNKNOWN}" is the label of sounds to turn away. They must be recorded, not typed.')
    accents, voices = _choose(language, espeak.accents()), espeak.voices(N_VOICES)
    clips = []
    for word, spelling in spellings.items():
        phonemes = _pronounce(spelling, accents[0]).phonemes
        for number, voice in enumerate(voices):
            take = partial(_take, _plain(spelling), f"{accents[number % len(accents)].file}+{voice}")
            clips.append(Clip(take, word, f"espeak-ng {voice}", 0, origin=f'the typed "{word}"', phonemes=phonemes))
    return Corpus(clips)


def write_pronunciations(path: str | os.PathLike[str], spellings: Iterable[str], language: str = LANGUAGE) -> None:
    """One WAV file that says each spelling in turn."""
    accent = _choose(language, espeak.accents())[0]
    with replacing(path) as draft:
        draft.write_bytes(wav_bytes(np.concatenate([_pronounce(one, accent).samples for one in spellings])))


def _choose(language: str, accents: list[espeak.Accent]) -> list[espeak.Accent]:
    """The accents for a code. One with a region that espeak-ng lacks, such as "de-AT", falls back on its language."""
    code, by_code = language.strip().lower().replace("_", "-"), {accent.code: accent for accent in reversed(accents)}
    for wanted in (code, code.partition("-")[0]):
        if own := [by_code[name] for name in _ACCENTS.get(wanted, (wanted,)) if name in by_code]:
            return own
        if ranked := [accent for accent in accents if wanted in accent.others]:
            return [min(ranked, key=lambda accent: accent.others[wanted])]
    names = {accent.name.partition(" (")[0].lower(): accent.code.partition("-")[0] for accent in reversed(accents)}
    close = difflib.get_close_matches(code, names, 1, 0.75)
    choice = f'For {close[0].title()}, choose "{names[close[0]]}"' if close else 'Choose a code such as "en" or "pt-br"'
    raise SettingError(f'espeak-ng has no language "{language}". {choice}; `espeak-ng --voices` lists them all.')


def _plain(spelling: str) -> str:
    return clean_label(_MARKUP.sub(" ", spelling))


def _pronounce(spelling: str, accent: espeak.Accent) -> Pronunciation:
    if len(text := _plain(spelling)) > MAX_SPELLING:
        raise InputError(f'"{text[:30]}..." has {len(text):,} characters; the limit to type is {MAX_SPELLING}.')
    transcribe = partial(espeak.run, "-q", "-v", accent.file, text=text)
    # Without the marks of a change of language, as in "(en)".
    phonemes = " ".join(re.sub(r"\([\w-]+\)", "", transcribe("--ipa").decode(errors="replace")).split())
    if not phonemes:
        raise InputError(f'espeak-ng finds nothing to say in "{spelling}". Spell it in letters.')
    scripts = {unicodedata.name(letter, "").partition(" ")[0] for letter in text if letter.isalpha()}
    # English has names of its own for these letters, so its trace does not show that it could not read them.
    spelt_out = accent.code.startswith("en-") and scripts & {"CYRILLIC", "GREEK"}
    if spelt_out or _UNREAD.search(transcribe("-X").decode(errors="replace")):
        raise InputError(
            f'espeak-ng cannot read the letters of "{spelling}" in {accent.name}. Choose another language, or give '
            f"another spelling{', in kana' * (accent.code == 'ja')}."
        )
    samples = _say(text, accent.file, "-s", str(sum(_PACES) // 2))
    if len(samples) > MAX_SOUND_S * RATE:
        raise InputError(f'"{text[:30]}..." takes over {MAX_SOUND_S} s to say. Type one word or phrase at a time.')
    return Pronunciation(phonemes, samples)


def _say(text: str, voice: str, *options: str) -> Floats:
    return np.pad(standardise(*espeak.read_aloud(text, voice, "-z", *options)), round(_MARGIN_S * RATE))


def _take(text: str, voice: str) -> Floats:
    rng = np.random.default_rng(zlib.crc32(f"{voice} {text}".encode()))
    # At half the usual amplitude, since the louder voices clip.
    samples = _say(text, voice, "-a", "50", "-s", str(rng.integers(*_PACES)), "-p", str(rng.integers(*_PITCHES)))
    return samples + _HISS * rng.standard_normal(len(samples), np.float32)
