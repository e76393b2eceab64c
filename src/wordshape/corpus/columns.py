"""What the columns of a manifest mean. One that says where a clip lies is obeyed or refused, and never passed over."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from wordshape.corpus.model import clean_label
from wordshape.errors import CorpusError

# A role goes to the first group that has a column.
_NAMES = {
    "path": (
        "path",
        "file filename filepath audio wav",
        "audiofilepath audiopath audiofile audiofilename wavfilename wavpath wavfile",
    ),
    "word": ("word", "label text", "sentence transcription transcript words"),
    "speaker": ("speaker", "speakerid", "clientid"),
    "start": ("start", "begin onset offset from tmin xmin"),
    "end": ("end", "stop to tmax xmax"),
    "duration": ("duration", "dur"),
    "channel": ("channel", "channelselector"),
}
_TIMES = ("start", "end", "duration")
_UNIT = re.compile(
    r"(?P<name>begin|[tx]min|.+?)(?:time)?(?:(?:in)?(?:s|secs?|seconds|(?P<milli>ms|msecs?|millis|milliseconds)))?"
)
_HINTS = {
    "start": {"start", "begin", "onset", "offset"},
    "end": {"end", "stop"},
    "duration": {"duration"},
    "channel": {"channel", "chan", "ch"},
}
_SHORT_HINTS = {"t0": "start", "in": "start", "beg": "start", "t2": "end", "t1": "end", "out": "end", "fin": "end"}


@dataclass(frozen=True)
class Column:
    index: int
    unit_s: float = 1  # of a time
    first: int = 1  # the number of the first channel


def key_of(cell: str) -> str:
    return re.sub(r"[\W_]", "", clean_label(cell).casefold())


def header_score(row: Sequence[str]) -> int:
    """How many known columns a row names, or 0 if a path is not among them."""
    keys = set(map(key_of, row))
    known = {role: keys & set(" ".join(groups).split()) for role, groups in _NAMES.items()}
    return sum(map(len, known.values())) if known["path"] else 0


def find_columns(where: str, header: Sequence[str], labelled: bool) -> dict[str, Column]:
    """The column of each role that has one."""
    keys = list(map(key_of, header))
    units = [_UNIT.fullmatch(key) for key in keys]
    bare = [unit["name"] if unit else "" for unit in units]
    if "onset" in bare:  # beside which an offset is where a sound ends
        bare = ["end" if name == "offset" else name for name in bare]
    if {"start", "begin", "onset", "offset"} & set(bare) and not {"end", "stop", "duration", "dur"} & set(bare):
        bare = ["duration" if name == "length" else name for name in bare]  # alone, it may be the text's
    columns = {}
    for role, groups in _NAMES.items():
        names = bare if role in _TIMES else keys
        matches = ([i for i, name in enumerate(names) if name in group.split()] for group in groups)
        found = next(filter(None, matches), [])
        found = [i for i in found if keys[i] == role] or found
        if role == "start" and found:  # an offset beside a start could be added to it, or be the end
            found += [i for i, name in enumerate(bare) if name == "offset" and i not in found]
        if len(found) > 1 and (labelled or role != "word"):
            both = " and ".join(f'"{header[i]}"' for i in found)
            raise CorpusError(f'{where}: {both} could each be the {role}. Name exactly one column "{role}".')
        if found:
            unit = units[found[0]]
            milli, from_zero = unit and unit["milli"], keys[found[0]] == "channelselector"  # as NeMo counts
            columns[role] = Column(found[0], 0.001 if milli else 1, 0 if from_zero else 1)
    if labelled and "word" not in columns:
        raise CorpusError(f'{where}: there is no "word", "label" or "text" column.')
    _refuse_strays(where, header, columns)
    return columns


def _refuse_strays(where: str, header: Sequence[str], columns: dict[str, Column]) -> None:
    settled = set(columns) | ({"end", "duration"} if {"end", "duration"} & set(columns) else set())
    used = {column.index for column in columns.values()}
    for index, name in enumerate(header):
        words = {word.casefold() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)}
        words |= {re.sub(r"(sample|frame|index|idx|pos|id)s?$", "", key_of(name))}
        words |= {_SHORT_HINTS.get(key_of(name), "")}
        for role, hints in _HINTS.items():
            if words & hints and index not in used and role not in settled:
                form = "counted from 1" if role == "channel" else "in seconds"
                raise CorpusError(
                    f'{where}: the column "{name}" may give each clip\'s {role}. If it does, name it "{role}", {form}. '
                    "If not, remove it."
                )
