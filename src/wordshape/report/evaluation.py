"""The page for `wordshape evaluate --report`."""

import os
from collections import Counter
from itertools import zip_longest
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.ticker import MaxNLocator

from wordshape.audio import RATE, wav_bytes
from wordshape.evaluate import Evaluation, Outcome, SpottingEvaluation
from wordshape.report.charts import plot_bars
from wordshape.report.page import Section, Table, picture, write_page
from wordshape.report.spotting import spotting_sections
from wordshape.report.style import COLOURS, axes_for, literally, shortened

_MOST_WORDS = 45
_MOST_SPEAKERS = 40
_MOST_CLIPS = 60
_NO_SPEECH = "(no speech)"


def plot_confusions(evaluation: Evaluation, ax: Axes | None = None) -> Axes:
    """What was said against the closest word. Of a large vocabulary, the 45 words in the commonest confusions."""
    counts = Counter((outcome.clip.word, outcome.result.best or _NO_SPEECH) for outcome in evaluation.taught)
    confused = [word or _NO_SPEECH for said, heard, _ in evaluation.confusions for word in (said, heard)]
    every = list(dict.fromkeys(confused + sorted(said for said, _ in counts)))
    words = sorted(every[:_MOST_WORDS])
    side = min(4 + 0.14 * len(words), 9)
    ax = axes_for(ax, side + 1, side)
    matrix = np.array([[counts[said, heard] for heard in words] for said in words])
    image = ax.imshow(matrix, cmap="Blues", norm=PowerNorm(0.5, vmin=0))
    for row, column in np.argwhere((matrix > 0) & ~np.eye(len(words), dtype=bool)):
        colour = "white" if matrix[row, column] > 0.4 * matrix.max() else "#8a2a00"
        ax.text(column, row, str(matrix[row, column]), ha="center", va="center", fontsize=7, color=colour)
    labels, text = [shortened(word, 22) for word in words], literally(words)
    ax.set_xticks(range(len(words)), labels, rotation=90, **text)
    ax.set_yticks(range(len(words)), labels, **text)
    ax.tick_params(labelsize=8)
    ax.set(xlabel="Heard", ylabel="Said")
    if len(every) > len(words):
        ax.set_title(f"The {len(words)} most confused of {len(every)} words")
    ax.figure.colorbar(image, ax=ax, label="Clips", shrink=0.6, ticks=MaxNLocator(integer=True))
    return ax


def plot_speakers(evaluation: Evaluation, ax: Axes | None = None) -> Axes:
    """Each speaker's accuracy, the poorest first, for up to 40."""
    poorest = sorted(evaluation.speakers.items(), key=lambda item: item[1])[:_MOST_SPEAKERS]
    label = "Speaker" if len(poorest) == len(evaluation.speakers) else f"The {len(poorest)} poorest speakers"
    return plot_bars({"Accuracy": {name: accuracy for name, (accuracy, _) in poorest}}, label, ax)


def plot_rejection(evaluation: Evaluation, ax: Axes | None = None, *, threshold: float | None = None) -> Axes:
    """What is accepted as the least confidence rises."""
    ax, thresholds = axes_for(ax), np.linspace(0, 1, 201)
    others = [outcome for outcome in evaluation.outcomes if not outcome.taught]
    curves = {
        "Taught words, right": ([one for one in evaluation.taught if one.right], len(evaluation.taught)),
        "Taught words, wrong": ([one for one in evaluation.taught if not one.right], len(evaluation.taught)),
        "Other sounds": (others, len(others)),
    }
    for colour, (label, (outcomes, total)) in zip(COLOURS, curves.items(), strict=False):
        if total:
            confidences = np.sort([one.result.confidence for one in outcomes if one.result.best is not None])
            ax.plot(
                thresholds,
                100 * (len(confidences) - confidences.searchsorted(thresholds)) / total,
                color=colour,
                label=label,
            )
    if threshold is not None:
        ax.axvline(threshold, color="black", linestyle=":", label="Threshold in use")
    ax.set(xlabel="Least confidence accepted (0 to 1)", ylabel="Accepted (% of clips)", ylim=(-2, 102))
    ax.grid(alpha=0.3)
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    return ax


def write_evaluation(
    evaluation: Evaluation,
    path: str | os.PathLike[str],
    *,
    threshold: float | None = None,
    spotting: SpottingEvaluation | None = None,
) -> None:
    interval = evaluation.interval and "{:.1f} to {:.1f}".format(*evaluation.interval)
    n_taught = len(evaluation.taught)
    figures = [
        ("Right and accepted", evaluation.kept, f"{n_taught:,}"),
        ("Closest word is right", evaluation.accuracy, f"{n_taught:,}"),
        ("Its 95% interval", interval, None),
        ("Other sounds let in", evaluation.let_in, f"{len(evaluation.outcomes) - n_taught:,}"),
    ]
    sections = [Section("Summary", tables=[Table("Each clip by itself", ["Figure", "%", "Of clips"], figures)])]
    sections += spotting_sections(spotting) if spotting else []
    if evaluation.confusions or len({one.clip.word for one in evaluation.taught}) > 1:
        sections.append(Section("Confusions", pictures=[picture(plot_confusions(evaluation), "Confusion matrix")]))
    if evaluation.speakers:
        sections.append(Section("Speakers", pictures=[picture(plot_speakers(evaluation), "Accuracy of each speaker")]))
    curve = picture(plot_rejection(evaluation, threshold=threshold), "Clips accepted against the threshold")
    sections += [Section("Rejection", pictures=[curve]), _misheard(evaluation)]
    write_page(path, "wordshape evaluation", evaluation.protocol, sections)


def _misheard(evaluation: Evaluation) -> Section:
    wrong = [one for one in evaluation.outcomes if (not one.kept if one.taught else one.result.word is not None)]
    wrong.sort(key=lambda one: -one.result.confidence)
    # The confident faults of one kind must not crowd out all those of another.
    kinds = [[one for one in wrong if _fault(one) == fault] for fault in dict.fromkeys(map(_fault, wrong))]
    shown = [one for row in zip_longest(*kinds) for one in row if one][:_MOST_CLIPS]
    if not wrong:
        return Section("Misheard clips", "There were none.")
    rows = [
        (
            Path(one.clip.name).name,
            one.clip.speaker,
            one.clip.word,
            one.result.best or _NO_SPEECH,
            f"{one.result.confidence:.2f}",
            _fault(one),
            _sound(one),
        )
        for one in sorted(shown, key=lambda one: -one.result.confidence)
    ]
    caption = f"{len(rows)} of {len(wrong)}, the most confident first"
    columns = ["File", "Speaker", "Said", "Closest", "Confidence", "Outcome", "Sound"]
    return Section("Misheard clips", tables=[Table(caption, columns, rows)])


def _fault(outcome: Outcome) -> str:
    if not outcome.taught:
        return "Untaught, let in"
    if outcome.result.word is not None:
        return "Wrong, accepted"
    return "Right, turned away" if outcome.right else "Wrong, turned away"


def _sound(outcome: Outcome) -> bytes:
    """Up to ten seconds, from just before the speech."""
    start = max(0, round(((outcome.result.start or 0) - (outcome.clip.start_s or 0) - 0.5) * RATE))
    return wav_bytes(outcome.clip.load()[start : start + 10 * RATE])
