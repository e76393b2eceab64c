"""What the studies are run on."""

import hashlib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from wordshape import synth
from wordshape.corpus import UNKNOWN, Clip, Corpus, clean_label, read_corpus
from wordshape.corpus.listing import numbered_lines
from wordshape.errors import CorpusError, SettingError
from wordshape.evaluate import problems_of
from wordshape.synth import espeak, japanese


@dataclass(frozen=True)
class Request:
    folder: Path
    quick: bool = False
    corpus: Path | None = None
    test_corpus: Path | None = None
    lexicon: Path | None = None
    frontend: str | None = None  # of the hybrid; with mfcc, the structure over the encoder is left out
    encoder: Path | None = None
    seed: int = 0


@dataclass(frozen=True)
class Data:
    """Training and test clips with no speaker in common. Two are equal if their fingerprints are."""

    fingerprint: str
    train: Corpus = field(compare=False)
    test: Corpus = field(compare=False)
    about: str = field(compare=False)
    lexicon: Mapping[str, list[str]] = field(compare=False)  # each word's morae, or its vowels
    unit: str = field(compare=False)


def vowel_data(request: Request) -> Data:
    """The first paper's protocol: four men and four women teach, as many others test, five takes a word."""
    men, women = (synth.make_voices(kind, 8, request.seed) for kind in ("man", "woman"))
    words, takes = (synth.WORDS[:24], 2) if request.quick else (synth.WORDS, 5)
    train, test = (synth.vowel_corpus(men[part] + women[part], takes, words) for part in (slice(4), slice(4, 8)))
    about = "synthetic five-vowel words from the built-in source-filter synthesiser."
    return _data(train, test, about, {word: list(word) for word in words}, "vowels", request.seed)


def japanese_data(request: Request) -> Data:
    words, half = (japanese.WORDS[::7], 6) if request.quick else (japanese.WORDS, 30)
    voices = espeak.voices(2 * half)
    train, test = japanese.japanese_corpus(voices[:half], words), japanese.japanese_corpus(voices[half:], words)
    about = "synthetic Japanese words from espeak-ng, whose voices share one set of phonemes."
    return _data(train, test, about, {word: japanese.morae(word) for word in words}, "morae", request.seed)


def own_data(request: Request, corpus: Path) -> Data:
    train = _words_of(corpus)
    if request.test_corpus:
        test = _words_of(request.test_corpus)
    else:
        held = set(train.speakers[1::2])
        train, test = Corpus(c for c in train if c.speaker not in held), Corpus(c for c in train if c.speaker in held)
    if not test.clips or not all(clip.speaker for clip in (*train, *test)):
        raise CorpusError(
            f'The studies hold speakers out, so "{corpus}" needs at least two, and one named for every clip.'
        )
    if shared := set(train.speakers) & set(test.speakers):
        raise CorpusError(f'The speaker "{min(shared)}" is in both the training and the test corpus.')
    if untaught := set(test.words) - set(train.words):
        raise CorpusError(f'Only test speakers say "{min(untaught)}". Every word needs a training speaker.')
    if len(train.words) < 2:
        raise CorpusError(f'"{corpus}" has one word, and the studies need at least two.')
    if request.quick:
        words = set(train.words[:24])
        train, test = (first_takes(Corpus(clip for clip in part if clip.word in words), 2) for part in (train, test))
    if problems := list(filter(None, problems_of([*train, *test]))):
        raise CorpusError(*problems)
    lexicon, unit = (
        (_read_lexicon(request.lexicon, train.words), "units of the lexicon")
        if request.lexicon
        else (
            {word: [c for c in unicodedata.normalize("NFD", word.lower()) if c in "aeiou"] for word in train.words},
            "vowel letters of the labels (give --lexicon for their sounds)",
        )
    )
    name = "/".join(corpus.resolve().parts[-2:])
    return _data(train, test, f'the recordings in "{name}".', lexicon, unit, request.seed)


def first_takes(corpus: Corpus, count: int) -> Corpus:
    groups: dict[tuple[str, str | None], list[Clip]] = {}
    for clip in corpus:
        groups.setdefault((clip.word, clip.speaker), []).append(clip)
    return Corpus(clip for group in groups.values() for clip in group[:count])


def _words_of(path: Path) -> Corpus:
    # A cluster's workers do not start in this folder.
    return Corpus(clip for clip in read_corpus(path.resolve()) if clip.word != UNKNOWN)


def _read_lexicon(path: Path, words: tuple[str, ...]) -> dict[str, list[str]]:
    lexicon = {}
    for origin, line in numbered_lines(path):
        word, tab, units = line.partition("\t")
        if not tab:
            raise SettingError(f"{origin}: expected a word, a tab, and its morae or vowels with spaces between.")
        lexicon[clean_label(word)] = units.split()
    if missing := [word for word in words if word not in lexicon]:
        raise CorpusError(f'{path} has no line for "{missing[0]}".')
    return lexicon


def _data(train: Corpus, test: Corpus, about: str, lexicon: dict[str, list[str]], unit: str, seed: int) -> Data:
    digest = hashlib.sha256(f"{seed} {len(train)}".encode())
    for clip in (*train, *test):
        stat = clip.audio.stat() if isinstance(clip.audio, Path) else None
        digest.update(
            ascii(
                (
                    clip.name,
                    clip.word,
                    clip.speaker,
                    clip.start_s,
                    clip.end_s,
                    stat and (stat.st_size, stat.st_mtime_ns),
                )
            ).encode()
        )
    sizes = (
        f"{len(train.words)} words; {len(train):,} clips by {len(train.speakers)} speakers to train, "
        f"and {len(test):,} by {len(test.speakers)} others to test."
    )
    return Data(digest.hexdigest(), train, test, f"{about} {sizes}", lexicon, unit)
