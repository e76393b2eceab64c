"""ELAN's annotation files."""

from collections import Counter
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote
from xml.etree import ElementTree

from wordshape.corpus.listing import FileFinder, check_size
from wordshape.corpus.tiers import Interval, Tier
from wordshape.errors import CorpusError


class Eaf:
    def __init__(self, path: Path) -> None:
        check_size(path)
        self._path = path
        try:
            self._root = ElementTree.parse(path).getroot()
        except (ElementTree.ParseError, LookupError, ValueError) as error:
            raise CorpusError(f"{path}: this is not an ELAN file, or it is damaged: {error}.") from error
        header = self._root.find("HEADER")
        if header is None or header.get("TIME_UNITS", "milliseconds") != "milliseconds":
            raise CorpusError(f"{path}: this is not an ELAN file with its times in milliseconds.")
        self._links = header.findall("MEDIA_DESCRIPTOR")

    def media(self) -> dict[Path, float]:
        """Each linked file that is there, sound before video, and where in it the annotations' clock starts."""
        finder, found = FileFinder(self._path.parent), dict[Path, float]()
        for link in sorted(self._links, key=lambda link: not link.get("MIME_TYPE", "").startswith("audio")):
            relative, full = (unquote(link.get(name, "")) for name in ("RELATIVE_MEDIA_URL", "MEDIA_URL"))
            places = (relative.removeprefix("file:"), PureWindowsPath(full).name, full.removeprefix("file://"))
            if file := next(filter(None, map(finder.find, places)), None):
                found.setdefault(file, self._seconds(link.get("TIME_ORIGIN", "0")))
        return found

    @property
    def is_offset(self) -> bool:
        """Whether the clock of any linked file differs from the annotations'."""
        return any(self._seconds(link.get("TIME_ORIGIN", "0")) for link in self._links)

    def tiers(self) -> list[Tier]:
        spans, tiers = self._spans(), []
        for tier in self._root.iterfind("TIER"):
            name, intervals = tier.get("TIER_ID", ""), []
            for annotation in tier.iterfind("ANNOTATION/*"):
                key, text = annotation.get("ANNOTATION_ID"), annotation.findtext("ANNOTATION_VALUE", "")
                problem = "" if key in spans else f'"{text}" has no times of its own. Align it in ELAN.'
                if text.strip():
                    intervals.append(Interval(*spans.get(key, (0, 0)), text, f'{self._path}, tier "{name}"', problem))
            tiers.append(Tier(name, intervals, tier.get("PARTICIPANT")))
        return tiers

    def _spans(self) -> dict[str | None, tuple[float, float]]:
        """An annotation that refers to another has that one's times, unless it is one of several that divide it."""
        slots = self._root.iterfind("TIME_ORDER/TIME_SLOT[@TIME_VALUE]")
        times = {slot.get("TIME_SLOT_ID"): self._seconds(slot.attrib["TIME_VALUE"]) for slot in slots}
        heirs: dict[str | None, list[str | None]] = {}
        for tier in self._root.iterfind("TIER"):
            referring = tier.findall("ANNOTATION/REF_ANNOTATION")
            shares = Counter(one.get("ANNOTATION_REF") for one in referring)
            for one in referring:
                if shares[parent := one.get("ANNOTATION_REF")] == 1:
                    heirs.setdefault(parent, []).append(one.get("ANNOTATION_ID"))
        spans = {}
        for one in self._root.iterfind("TIER/ANNOTATION/ALIGNABLE_ANNOTATION"):
            start, end, family = one.get("TIME_SLOT_REF1"), one.get("TIME_SLOT_REF2"), [one.get("ANNOTATION_ID")]
            while family and start in times and end in times:
                spans[key := family.pop()] = times[start], times[end]
                family += heirs.pop(key, [])
        return spans

    def _seconds(self, milliseconds: str) -> float:
        try:
            return float(milliseconds) / 1000
        except ValueError:
            raise CorpusError(f'{self._path}: "{milliseconds}" is not a time in milliseconds.') from None
