"""The page for `wordshape find --report`."""

import os
from collections import defaultdict
from collections.abc import Iterable
from itertools import zip_longest
from pathlib import Path

from wordshape.errors import AudioError
from wordshape.report.page import Section, Table, write_page
from wordshape.report.sounds import clock, in_context
from wordshape.search import Found

_MOST_SOUNDS = 1000  # of about 90 kB each


def write_finds_page(finds: Iterable[Found], words: Iterable[str], path: str | os.PathLike[str]) -> None:
    """Every word's finds, the best first. If there are too many to play, each word's best have their sounds."""
    by_word = defaultdict[str, list[Found]](list, {word: [] for word in words})
    for found in sorted(finds, key=lambda one: -one.result.confidence):
        by_word[found.result.best or ""].append(found)
    in_turn = [found for rank in zip_longest(*by_word.values()) for found in rank if found]
    sounds = {found: _sound(found) for found in in_turn[:_MOST_SOUNDS]}
    recordings = {found.recording for found in in_turn}
    namesakes = len({Path(one.name).name for one in recordings}) < len(recordings)

    def row(found: Found) -> tuple[object, ...]:
        name, one = found.recording.name, found.result
        outcome = f"{one.confidence:#.2g}", "Accepted" if one.word else "Candidate"
        return name if namesakes else Path(name).name, clock(one.start), *outcome, sounds.get(found)

    def section(word: str, own: list[Found]) -> Section:
        caption = f"{sum(bool(one.result.word) for one in own):,} accepted of {len(own):,}, the best first"
        table = Table(caption, ["File", "At", "Confidence", "Outcome", "Sound"], list(map(row, own)))
        return Section(word, tables=[table]) if own else Section(word, "It was not found.")

    text = "Each sound has a little of what is said before the word and after it."
    if len(in_turn) > len(sounds):
        text += f" Only {len(sounds):,} of the {len(in_turn):,} can be played here: each word's best."
    write_page(path, "wordshape finds", text, [section(word, own) for word, own in by_word.items()])


def _sound(found: Found) -> bytes | None:
    """None where the recording cannot be read again: a pipe, or just before damage."""
    if isinstance(found.recording.audio, Path) and not found.recording.audio.is_file():
        return None
    try:
        return in_context(found.recording, found.result.start, found.result.end)
    except AudioError:
        return None
