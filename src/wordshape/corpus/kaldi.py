"""Kaldi data directories: `wav.scp`, `text`, and optionally `utt2spk` and `segments`."""

from pathlib import Path

from wordshape.corpus.listing import FileFinder, numbered_lines
from wordshape.corpus.model import Clip
from wordshape.corpus.times import check_span, parse_time
from wordshape.errors import CorpusError
from wordshape.names import WIDE_OVERSHOOT_S


def read_kaldi(folder: Path, *, labelled: bool = True) -> list[Clip]:
    if labelled and not (folder / "text").is_file():
        raise CorpusError(f'"{folder}" has a wav.scp but no file named "text", which holds the words.')
    recordings, words, speakers, segments = (_table(folder / n) for n in ("wav.scp", "text", "utt2spk", "segments"))
    # Kaldi reads paths from where it is run, which is usually two folders up.
    finders = [FileFinder(place) for place in (folder, Path(), *folder.resolve().parents[:2])]
    utterances = segments or {key: (origin, key) for key, (origin, _) in recordings.items()}
    clips = []
    for key, (origin, fields) in utterances.items():
        recording, *times = fields.split() or [""]
        try:
            (start_s, end_s, channel), problem = _segment(times) if segments else (None, None, None), ""
        except CorpusError as error:
            start_s, end_s, channel, problem = None, None, None, str(error)
        listed, written = recordings.get(recording, (origin, ""))
        found = next(filter(None, (finder.find(written) for finder in finders)), None)
        if not written:
            problem = f'wav.scp has no path for "{recording}".'
        elif written.endswith("|") or written == "-":
            origin, problem = listed, f'"{written}" is a command, and commands are never run. Name an audio file.'
        elif found is None:
            origin, problem = listed, f'"{written}" does not exist.'
        word, speaker = (table.get(key, ("", ""))[1] for table in (words, speakers))
        audio = found or Path(written)
        clips.append(
            Clip(audio, word, speaker, start_s, end_s, origin, problem, channel=channel, overshoot_s=WIDE_OVERSHOOT_S)
        )
    orphans = [(key, *words[key]) for key in words if key not in utterances]
    return clips + [Clip(Path(key), word, origin=at, problem=f'"{key}" has no recording.') for key, at, word in orphans]


def _segment(fields: list[str]) -> tuple[float | None, float | None, int | None]:
    """As Kaldi's extract-segments reads them: an end of -1 is the recording's, and channels count from 0."""
    if len(fields) not in (2, 3) or not all(field.isdecimal() and len(field) < 4 for field in fields[2:]):
        raise CorpusError("a segment is: utterance recording start end, and optionally a channel counted from 0.")
    start_s, end_s = map(parse_time, fields[:2])
    end_s = None if end_s == -1 else end_s
    check_span(start_s, end_s)
    return start_s, end_s, int(fields[2]) + 1 if fields[2:] else None


def _table(path: Path) -> dict[str, tuple[str, str]]:
    """Each line's origin and value, by its first field."""
    table: dict[str, tuple[str, str]] = {}
    for origin, line in numbered_lines(path) if path.is_file() else ():
        key, *rest = line.split(maxsplit=1)
        if key in table:
            raise CorpusError(f'{origin}: "{key}" is already listed at {table[key][0]}.')
        table[key] = origin, "".join(rest).strip()
    return table
