"""Typed words as people list them: WORD, or WORD=SPELLING for one that is said another way."""

from collections.abc import Iterable
from pathlib import Path

from wordshape.corpus import clean_label
from wordshape.corpus.listing import numbered_lines
from wordshape.errors import InputError


def gather_words(words: Iterable[str], respelt: Iterable[str], file: Path | None) -> dict[str, str]:
    """Each word's spelling. An equals sign is part of any of `words`, and divides the others and a file's lines."""
    entries = [("--say-as", entry) for entry in respelt]
    if bare := [entry for _, entry in entries if "=" not in entry]:
        raise InputError(f'--say-as "{bare[0]}" gives no spelling. Write it as WORD=SPELLING.')
    lines = list(numbered_lines(file)) if file else []
    if file and not lines:
        raise InputError(f'"{file}" has no words. Write one on each line.')
    plain, spellings = {clean_label(word): word for word in words}, dict[str, str]()
    for origin, entry in entries + lines:
        word, sign, spelling = map(clean_label, entry.partition("="))
        if not sign:
            plain[word] = word
        elif not (word and spelling):
            raise InputError(f'{origin}: "{entry}" needs a word before the equals sign and a spelling after it.')
        elif spellings.setdefault(word, spelling) != spelling:
            raise InputError(f'{origin}: "{word}" is already spelt "{spellings[word]}". A word has one spelling.')
    return plain | spellings
