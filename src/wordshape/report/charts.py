"""Charts of accuracy."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from wordshape.arrays import Floats
from wordshape.report.style import COLOURS, MARKERS, axes_for, literally, shortened

ACCURACY = "Accuracy (%)"


def plot_lines(
    series: Mapping[str, Mapping[Any, float]],
    x_label: str,
    ax: Axes | None = None,
    *,
    levels: Mapping[str, float] | None = None,
    dashed: Sequence[str] = (),
) -> Axes:
    """A line for each series, which maps x to accuracy, and a level line for each of `levels`."""
    ax = axes_for(ax)
    for index, (name, points) in enumerate(series.items()):
        colour, marker = COLOURS[index % len(COLOURS)], MARKERS[index % len(MARKERS)]
        style = "--" if name in dashed else "-"
        ax.plot(list(points), list(points.values()), style, marker=marker, markersize=4, color=colour, label=name)
    for name, value in (levels or {}).items():
        ax.axhline(value, color="black", linestyle=":", label=name)
    if all(isinstance(x, int) for points in series.values() for x in points):
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel=x_label, ylabel=ACCURACY)
    ax.grid(alpha=0.3)
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    return ax


def plot_bars(
    series: Mapping[str, Mapping[str, float]], y_label: str, ax: Axes | None = None, *, x_label: str = ACCURACY
) -> Axes:
    """Horizontal bars, grouped by name. Each series maps names to percentages, and may leave some out."""
    names = list(dict.fromkeys(name for values in series.values() for name in values))
    ax = axes_for(ax, height=1.3 + 0.24 * len(names) * len(series))
    height = 0.8 / len(series)
    for index, (label, values) in enumerate(series.items()):
        places = [names.index(name) + (index - (len(series) - 1) / 2) * height for name in values]
        bars = ax.barh(places, list(values.values()), height, color=COLOURS[index], label=label)
        ax.bar_label(bars, fmt="%.1f", padding=2, fontsize=8)
    ax.set_yticks(range(len(names)), [shortened(name) for name in names], **literally(names))
    top = max((value for values in series.values() for value in values.values()), default=100)
    ax.set(xlabel=x_label, ylabel=y_label, xlim=(0, 1.09 * max(top, 10)), ylim=(len(names) - 0.4, -0.6))
    ax.spines[["top", "right"]].set_visible(False)
    if len(series) > 1:
        ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    return ax


def plot_grid(accuracy: Floats, sizes: Sequence[int], ax: Axes | None = None) -> Axes:
    """RDSA's accuracy, of shape (n_sizes, n_classifiers), with a ring on the best."""
    ax = axes_for(ax)
    # The few poorest cells would leave all the others one colour.
    image = ax.imshow(accuracy, origin="lower", aspect="auto", vmin=float(np.quantile(accuracy, 0.1)) - 0.01)
    row, column = np.unravel_index(accuracy.argmax(), accuracy.shape)
    ax.plot(column, row, "o", markersize=11, markerfacecolor="none", color="red", label=f"Best: {accuracy.max():.1f}%")
    counts = [count for count in (1, 5, 10, 15, 20, 25, 30) if count <= accuracy.shape[1]]
    ax.set_xticks([count - 1 for count in counts], map(str, counts))
    ax.set_yticks(range(len(sizes)), map(str, sizes), fontsize=8)
    ax.set(xlabel="Number of classifiers", ylabel="Edges in each classifier")
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), frameon=False)
    ax.figure.colorbar(image, ax=ax, label=ACCURACY, extend="min")
    return ax
