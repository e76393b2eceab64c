"""One HTML file that needs nothing else."""

import base64
import io
import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib import rc_context
from matplotlib.axes import Axes

from wordshape.files import replacing


@dataclass(frozen=True)
class Table:
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]  # None shows as a dash, a float with one decimal, and bytes as a WAV player


@dataclass(frozen=True)
class Claim:
    text: str
    held: bool | None  # None where the data cannot say
    evidence: str

    @property
    def verdict(self) -> str:
        return {True: "Held", False: "Failed", None: "Untested"}[self.held]


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    claims: Sequence[Claim] = ()
    tables: Sequence[Table] = ()
    pictures: Sequence[tuple[str, str]] = ()
    data: str = ""  # what the figures were measured on, repeated under every table


def picture(ax: Axes, description: str) -> tuple[str, str]:
    """The axes' figure as an address for an image, and its description. Text stays text, for the browser to shape."""
    drawing = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "wordshape"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        ax.figure.figure.savefig(drawing, format="svg", metadata={"Date": None, "Creator": None})
    return _data_address("image/svg+xml", drawing.getvalue()), description


def write_page(path: str | os.PathLike[str], title: str, introduction: str, sections: Sequence[Section]) -> None:
    pages = Environment(loader=PackageLoader("wordshape.report", "."), autoescape=True, undefined=StrictUndefined)
    pages.filters["wav"] = lambda data: _data_address("audio/wav", data)
    pages.tests["audio"] = lambda value: isinstance(value, bytes)
    html = pages.get_template("page.html").render(title=title, introduction=introduction, sections=sections)
    with replacing(path) as draft:
        draft.write_text(html, "utf-8", "replace")


def _data_address(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"
