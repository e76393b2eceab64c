"""Finds as a label file, to be corrected and trained on."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from wordshape.corpus import UNCHECKED, Clip
from wordshape.listen.sheets import Label, Sheet, way_to, write_sheets
from wordshape.search.finder import Found


def write_finds(
    finds: Iterable[Found], path: str | os.PathLike[str], seconds: Mapping[Clip, float] | None = None
) -> None:
    """The suffix chooses the format. `seconds` has the recordings' lengths, including those with no finds.

    A candidate that was not accepted is marked, so that it cannot be trained on before it has been checked.
    """
    seconds = seconds or {}
    labels: dict[Clip, list[Label]] = {recording: [] for recording in seconds}
    for recording, one in finds:
        label = Label(one.start or 0, one.end or 0, one.word or f"{one.best}{UNCHECKED}", one.confidence)
        labels.setdefault(recording, []).append(label)
    sheets = [
        Sheet(sorted(own), seconds.get(clip, 0), way_to(clip.name, Path(path)), clip.channel, rated=True)
        for clip, own in labels.items()
    ]
    write_sheets(Path(path), sheets or [Sheet(())])
