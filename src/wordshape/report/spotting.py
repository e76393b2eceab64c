"""The part of `wordshape evaluate --report` that is about words in the middle of talk."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.ticker import StrMethodFormatter

from wordshape.evaluate.spotting import SpottingEvaluation
from wordshape.report.page import Section, Table, picture
from wordshape.report.sounds import clock, in_context
from wordshape.report.style import COLOURS, axes_for

_MOST_SOUNDS = 40


def plot_misses(evaluation: SpottingEvaluation, ax: Axes | None = None) -> Axes:
    """Misses against false alarms as the sensitivity rises, with a ring on the one in use."""
    ax, (false_alarms, missed), tally = axes_for(ax), evaluation.curve(), evaluation.tally()
    ax.plot(false_alarms, missed, drawstyle="steps-post", color=COLOURS[0], label="As the sensitivity rises")
    in_use = tally.false_alarms_an_hour, tally.missed or 0
    ax.scatter(*in_use, s=100, facecolors="none", edgecolors=COLOURS[1], linewidths=2, label="Sensitivity in use")
    ax.set_xscale("symlog", linthresh=1, linscale=0.5)
    ax.set_yscale("symlog", linthresh=1, linscale=0.5)
    ax.set(xlabel="False alarms an hour", ylabel="Missed (%)")
    ax.set(xlim=(-0.1, max(10, 1.5 * false_alarms[-1])), ylim=(-0.1, 130))
    ax.set_yticks([0, 1, 2, 5, 10, 20, 50, 100])
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    ax.grid(alpha=0.3)
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    return ax


def spotting_sections(evaluation: SpottingEvaluation) -> list[Section]:
    rows = [(word, *evaluation.tally(word)) for word in evaluation.words]
    rows = [("All words", *evaluation.tally()), *rows] if len(rows) > 1 else rows
    columns = ["Word", "Occurrences", "Missed (%)", "False alarms", "An hour"]
    summary = Section(
        "In the middle of talk",
        "The whole of each recording was heard as wordshape listen --spot hears it.",
        tables=[Table(f"{clock(evaluation.seconds)} of recordings", columns, rows)],
        pictures=[picture(plot_misses(evaluation), "Misses against false alarms")] if evaluation.occurrences else [],
    )
    return [summary, _false_alarms(evaluation), _misses(evaluation)]


def _false_alarms(evaluation: SpottingEvaluation) -> Section:
    rows = [
        (
            Path(clip.name).name,
            clock(one.start),
            one.word,
            f"{one.confidence:.2f}",
            in_context(clip, one.start, one.end),
        )
        for clip, one, _ in evaluation.false_alarms[:_MOST_SOUNDS]
    ]
    caption = f"{len(rows)} of {len(evaluation.false_alarms)}, the most confident first"
    table = Table(caption, ["File", "At", "Heard", "Confidence", "Sound"], rows)
    advice = "If the word is really said in one of these, its label is missing."
    return Section("False alarms", advice, tables=[table]) if rows else Section("False alarms", "There were none.")


def _misses(evaluation: SpottingEvaluation) -> Section:
    near = {one.label: f"{one.result.confidence:.2f}" for one in evaluation.firings}
    rows = [
        (Path(one.name).name, clock(one.start_s), one.word, near.get(one), in_context(one, one.start_s, one.end_s))
        for one in evaluation.misses[:_MOST_SOUNDS]
    ]
    table = Table(f"{len(rows)} of {len(evaluation.misses)}", ["File", "At", "Said", "Confidence", "Sound"], rows)
    return Section("Misses", tables=[table]) if rows else Section("Misses", "There were none.")
