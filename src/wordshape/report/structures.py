"""Pictures of structures."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wordshape.audio import RATE
from wordshape.errors import SettingError
from wordshape.files import replacing
from wordshape.frontend import HOP, WINDOW, power_spectrum
from wordshape.report.style import COLOURS, MARKERS, axes_for, literally, shortened
from wordshape.shapes import Shape
from wordshape.structure.layout import overlay

_MOST = 6


def _label(shape: Shape) -> str:
    clip = shape.clip
    return shortened(f"{clip.word}, {clip.speaker}" if clip.word and clip.speaker else Path(clip.name).name, 36)


def plot_events(shape: Shape, ax: Axes | None = None) -> Axes:
    """The spectrogram, with a line where each event begins."""
    ax = axes_for(ax)
    power = power_spectrum(shape.clip.load()).power
    level, start_s = 10 * np.log10(power.T / power.max() + 1e-12), (WINDOW - HOP) / 2 / RATE
    extent = (start_s, start_s + len(power) * HOP / RATE, 0, RATE / 2000)
    image = ax.imshow(level, origin="lower", aspect="auto", extent=extent, vmin=-65, cmap="magma")
    ax.vlines([*(shape.event_starts_s + start_s), shape.end_s - start_s], 0, RATE / 2000, "white", linewidth=0.5)
    limits = (max(extent[0], shape.start_s - 0.1), min(extent[1], shape.end_s + 0.1))
    ax.set(xlabel="Time (s)", ylabel="Frequency (kHz)", xlim=limits)
    ax.set_title(_label(shape), **literally([_label(shape)]))
    ax.figure.colorbar(image, ax=ax, label="Level (dB)")
    return ax


def plot_distances(shape: Shape, ax: Axes | None = None) -> Axes:
    """The matrix of distances between events, over all streams."""
    ax, edge = axes_for(ax), len(shape.matrix) + 0.5
    image = ax.imshow(shape.matrix, extent=(0.5, edge, edge, 0.5))
    ax.set(xlabel="Event", ylabel="Event", title="Distances between events")
    ax.figure.colorbar(image, ax=ax, label="√BD (√nats)")
    return ax


def plot_shapes(shapes: Sequence[Shape], ax: Axes | None = None) -> Axes:
    """The events in two dimensions, each clip's shifted and rotated to fit the first's (Qiao et al., Fig. 3)."""
    ax, labels, lines = axes_for(ax, 5.5, 5), [_label(shape) for shape in shapes], []
    for index, points in enumerate(overlay([shape.matrix for shape in shapes])):
        colour = COLOURS[index % len(COLOURS)]
        lines += ax.plot(*points.T, marker=MARKERS[index % len(MARKERS)], markersize=4, color=colour)
        if index == 0:
            for name, point in (("first", points[0]), ("last", points[-1])):
                ax.annotate(name, point, xytext=(6, -12), textcoords="offset points")
    title = "The shape" if len(shapes) == 1 else "The shapes, after shift and rotation"
    ax.set(xlabel="First axis (√nats)", ylabel="Second axis (√nats)", title=title)
    ax.set_aspect("equal", "datalim")
    ax.margins(0.1)
    for text, label in zip(ax.legend(lines, ["-"] * len(lines)).get_texts(), labels, strict=True):
        text.set(text=label, **literally([label]))
    return ax


def write_structure_plot(shapes: Sequence[Shape], path: str | os.PathLike[str]) -> None:
    """A row for each of the first six clips, beside their overlaid shapes. The suffix chooses the format."""
    shapes, kind = shapes[:_MOST], Path(path).suffix.lower().removeprefix(".")
    if kind not in ("png", "svg", "pdf", "jpg", "jpeg"):
        raise SettingError(f'"{path}" must end in .png, .svg, .pdf or .jpg.')
    figure = Figure((13.5, max(3.8, 2.9 * len(shapes))), layout="constrained")
    grid = figure.add_gridspec(len(shapes), 3, width_ratios=(1.15, 0.75, 1.3))
    for row, shape in enumerate(shapes):
        plot_events(shape, figure.add_subplot(grid[row, 0]))
        plot_distances(shape, figure.add_subplot(grid[row, 1]))
    plot_shapes(shapes, figure.add_subplot(grid[:2, 2]))
    with replacing(path) as draft:
        figure.savefig(draft, format=kind, dpi=100)
