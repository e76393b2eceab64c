"""Axes, colours, and fonts for words in any script."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Any

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font

from wordshape.text import visible

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555", "#8c6d31")
MARKERS = "os^Dv<>P"


def axes_for(ax: Axes | None, width: float = 7.5, height: float = 4.2) -> Axes:
    return ax or Figure((width, height), layout="constrained").add_subplot()


def literally(texts: Iterable[str]) -> dict[str, Any]:
    """Text properties that draw these texts as they are: no dollar-sign maths, and fonts that have their letters."""
    families = [_family_with(letter) for letter in sorted(set(visible("".join(texts)))) if not letter.isascii()]
    return {"parse_math": False, "fontfamily": list(dict.fromkeys(["DejaVu Sans", *filter(None, families)]))}


def shortened(text: str, most: int = 28) -> str:
    """A user's text, fit to be drawn."""
    text = visible(text)
    return text if len(text) <= most else f"{text[: most // 2 - 1]}…{text[-most // 2 :]}"


@cache
def _fonts() -> list[tuple[str, FT2Font]]:
    known = {entry.fname for entry in font_manager.fontManager.ttflist}
    for path in set(font_manager.findSystemFonts()) - known:  # Matplotlib's list misses fonts installed after it
        with suppress(OSError, RuntimeError, ValueError):
            font_manager.fontManager.addfont(path)
    entries = [e for e in font_manager.fontManager.ttflist if (e.style, e.weight) == ("normal", 400)]
    entries.sort(key=lambda entry: (entry.name != "DejaVu Sans", "Sans" not in entry.name, len(entry.name), entry.name))
    fonts = []
    for name, path in {entry.name: entry.fname for entry in entries if "Last Resort" not in entry.name}.items():
        with suppress(OSError, RuntimeError):
            fonts.append((name, FT2Font(path)))
    return fonts


@cache
def _family_with(letter: str) -> str | None:
    return next((name for name, font in _fonts() if font.get_char_index(ord(letter))), None)
