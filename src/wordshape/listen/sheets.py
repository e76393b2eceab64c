"""The formats of label files: CSV, Audacity's labels, Praat's TextGrids and ELAN's annotations."""

import mimetypes
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from wordshape.errors import SettingError
from wordshape.files import replacing
from wordshape.names import LabelFormat
from wordshape.tables import csv_text
from wordshape.text import visible


class Label(NamedTuple):
    start_s: float
    end_s: float
    word: str
    confidence: float


@dataclass(frozen=True)
class Sheet:
    """One recording's labels, in order of their starts."""

    labels: Sequence[Label]
    duration_s: float = 0
    recording: str = ""  # as seen from the label file
    channel: int | None = None
    rated: bool = False  # whether the formats that have no column for the confidence show it too


def check_format(path: Path, n_recordings: int = 1) -> None:
    if path.suffix.lower() not in list(LabelFormat):
        raise SettingError(f'"{path}" must end in .csv, .txt, .TextGrid or .eaf, which chooses the format.')
    if n_recordings > 1 and path.suffix.lower() != LabelFormat.CSV:
        raise SettingError(
            f'"{path}" can label only one recording, and there are {n_recordings}. Write a .csv, or take them singly.'
        )


def write_sheets(path: Path, sheets: Sequence[Sheet]) -> None:
    """The suffix chooses the format. Only CSV holds several recordings."""
    check_format(path, len(sheets))
    text = _csv(sheets) if path.suffix.lower() == LabelFormat.CSV else _FORMATS[path.suffix.lower()](sheets[0], path)
    with replacing(path) as draft:
        draft.write_text(text, "utf-8", "replace", newline="")


def way_to(recording: str | os.PathLike[str] | None, path: Path) -> str:
    if recording is None or (Path(recording).exists() and not Path(recording).is_file()):  # such as a pipe
        return ""
    try:
        way = os.path.relpath(Path(recording).resolve(), path.resolve().parent)
    except ValueError:  # it is on another drive
        return str(Path(recording).resolve())
    return f"./{way}" if way.lstrip().startswith(("=", "+", "-", "@")) else way


def _csv(sheets: Sequence[Sheet]) -> str:
    extra = ["channel"] if any(sheet.channel for sheet in sheets) else []
    rows = ((sheet.recording, *label, *[sheet.channel] * len(extra)) for sheet in sheets for label in sheet.labels)
    return csv_text(["path", "start", "end", "word", "confidence", *extra], rows)


def _audacity(sheet: Sheet, path: Path) -> str:
    return "".join(
        f"{label.start_s:.3f}\t{label.end_s:.3f}\t{label.word}{f' [{label.confidence:.2f}]' * sheet.rated}\n"
        for label in sheet.labels
    )


def _layers(labels: Sequence[Label]) -> Iterator[tuple[str, list[Label]]]:
    """The fewest tiers in which no labels overlap, each with the ending of its name."""
    layers: list[list[Label]] = [[]]
    for label in labels:
        free = next((layer for layer in layers if not layer or layer[-1].end_s <= label.start_s), None)
        if free is None:
            layers.append(free := [])
        free.append(label)
    return ((f"-overlap-{number}" if number else "", layer) for number, layer in enumerate(layers))


def _textgrid(sheet: Sheet, path: Path) -> str:
    end_s, tiers = max(sheet.duration_s, 0.001, *(label.end_s for label in sheet.labels)), []
    for ending, labels in _layers(sheet.labels):
        tiers.append(_tier(f"words{ending}", labels, end_s))
        if sheet.rated:
            tiers.append(
                _tier(f"confidence{ending}", [one._replace(word=str(one.confidence)) for one in labels], end_s)
            )
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "xmin = 0", f"xmax = {end_s:.6f}"]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, tier in enumerate(tiers, 1):
        lines += [f"    item [{number}]:", *(f"        {line}" for line in tier)]
    return "\n".join([*lines, ""])


def _tier(name: str, labels: Sequence[Label], end_s: float) -> list[str]:
    """Praat wants blank intervals in all the gaps. The labels must not overlap."""
    intervals, at = [], 0.0
    for label in labels:
        intervals += [(at, label.start_s, ""), (label.start_s, label.end_s, label.word)]
        at = label.end_s
    intervals = [one for one in [*intervals, (at, end_s, "")] if one[1] - one[0] > 1e-6]
    lines = ['class = "IntervalTier"', f"name = {_quoted(name)}", "xmin = 0", f"xmax = {end_s:.6f}"]
    lines.append(f"intervals: size = {len(intervals)}")
    for number, (xmin, xmax, text) in enumerate(intervals, 1):
        lines += [f"intervals [{number}]:", f"    xmin = {xmin:.6f}", f"    xmax = {xmax:.6f}"]
        lines.append(f"    text = {_quoted(text)}")
    return lines


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _elan(sheet: Sheet, path: Path) -> str:
    """EAF 3.0. Each confidence depends on its word, so that it moves and goes with it."""
    schema = {
        "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
        "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
    }
    date = datetime.now(UTC).isoformat(timespec="seconds")
    root = Element("ANNOTATION_DOCUMENT", schema, AUTHOR="", DATE=date, FORMAT="3.0", VERSION="3.0")
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if sheet.recording:
        SubElement(header, "MEDIA_DESCRIPTOR", _media(sheet.recording, path))
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(2 * len(sheet.labels))
    order, numbers = SubElement(root, "TIME_ORDER"), count(1)
    times: list[tuple[int, str]] = []

    def slot(seconds: float) -> str:
        times.append((round(1000 * seconds), f"ts{len(times) + 1}"))
        return times[-1][1]

    def annotate(tier: Element, kind: str, text: str, **links: str) -> str:
        links["ANNOTATION_ID"] = f"a{next(numbers)}"
        SubElement(SubElement(SubElement(tier, "ANNOTATION"), kind, links), "ANNOTATION_VALUE").text = visible(text)
        return links["ANNOTATION_ID"]

    for ending, labels in _layers(sheet.labels):
        name = f"words{ending}"
        words = SubElement(root, "TIER", LINGUISTIC_TYPE_REF="word", TIER_ID=name)
        rates = SubElement(root, "TIER", LINGUISTIC_TYPE_REF="rating", PARENT_REF=name, TIER_ID=f"confidence{ending}")
        for start_s, end_s, word, confidence in labels:
            key = annotate(
                words, "ALIGNABLE_ANNOTATION", word, TIME_SLOT_REF1=slot(start_s), TIME_SLOT_REF2=slot(end_s)
            )
            annotate(rates, "REF_ANNOTATION", str(confidence), ANNOTATION_REF=key)
    for milliseconds, key in sorted(times):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=key, TIME_VALUE=str(milliseconds))
    tied = "Symbolic_Association"
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="word", TIME_ALIGNABLE="true")
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="rating", TIME_ALIGNABLE="false", CONSTRAINTS=tied)
    SubElement(root, "CONSTRAINT", STEREOTYPE=tied, DESCRIPTION="1-1 association with a parent annotation")
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def _media(recording: str, path: Path) -> dict[str, str]:
    """The link to a recording, in the form and with the types that ELAN's own files have."""
    file, kind = (path.resolve().parent / recording).resolve(), mimetypes.guess_type(recording)[0] or ""
    kind = "audio/x-wav" if file.suffix.lower() == ".wav" else kind if kind.startswith("video") else "audio/*"
    way = Path(recording).as_posix()
    return {
        "MEDIA_URL": visible(f"file:///{file.as_posix().lstrip('/')}"),
        "MIME_TYPE": kind,
        "RELATIVE_MEDIA_URL": visible(way if way.startswith("../") else f"./{way}"),
    }


_FORMATS: dict[str, Callable[[Sheet, Path], str]] = {
    LabelFormat.AUDACITY: _audacity,
    LabelFormat.TEXTGRID: _textgrid,
    LabelFormat.ELAN: _elan,
}
