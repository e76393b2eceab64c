"""Kaldi data directories: `wav.scp`, `text`, and optionally `utt2spk` and `segments`."""

from pathlib import Path

from wordshape.corpus.listing import FileFinder, numbered_lines, parse_times
from wordshape.corpus.model import Clip
from wordshape.errors import CorpusError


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
        start, end = [*times, "", ""][:2]
        start_s, end_s, problem = parse_times(start, "" if end in ("-1", "-1.0") else end, decimal_comma=False)
        listed, written = recordings.get(recording, (origin, ""))
        found = next(filter(None, (finder.find(written) for finder in finders)), None)
        if segments and len(times) not in (2, 3):
            problem = "a segment is: utterance recording start end."
        elif not written:
            problem = f'wav.scp has no path for "{recording}".'
        elif written.endswith("|") or written == "-":
            origin, problem = listed, f'"{written}" is a command, and commands are never run. Name an audio file.'
        elif found is None:
            origin, problem = listed, f'"{written}" does not exist.'
        word, speaker = (table.get(key, ("", ""))[1] for table in (words, speakers))
        clips.append(Clip(found or Path(written), word, speaker, start_s, end_s, origin, problem))
    orphans = [(key, *words[key]) for key in words if key not in utterances]
    return clips + [Clip(Path(key), word, origin=at, problem=f'"{key}" has no recording.') for key, at, word in orphans]


def _table(path: Path) -> dict[str, tuple[str, str]]:
    """Each line's origin and value, by its first field."""
    table: dict[str, tuple[str, str]] = {}
    for origin, line in numbered_lines(path) if path.is_file() else ():
        key, *rest = line.split(maxsplit=1)
        if key in table:
            raise CorpusError(f'{origin}: "{key}" is already listed at {table[key][0]}.')
        table[key] = origin, "".join(rest).strip()
    return table
