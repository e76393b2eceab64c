"""The first paper's three experiments on the ensemble, which read one grid of measurements, and its future work."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from wordshape.arrays import Floats
from wordshape.report import Claim, Section, Table, picture, plot_grid, plot_lines
from wordshape.studies import jobs
from wordshape.studies.finding import HYBRID, ON_ENCODER, Finding, accuracy
from wordshape.studies.lab import Lab

_COUNTS = (1, 2, 5, 10, 20, 30)
_TABLE_1 = {
    100: (79.9, 90.9, 95.3, 96.6, 97.1, 97.2),
    200: (92.2, 95.9, 97.2, 97.5, 97.7, 97.8),
    300: (95.3, 96.8, 97.6, 98.0, 98.0, 98.0),
    400: (96.3, 97.3, 97.9, 98.1, 98.1, 98.2),
    500: (96.9, 97.7, 98.0, 98.2, 98.2, 98.2),
    700: (97.5, 97.9, 98.1, 98.2, 98.3, 98.3),
    1000: (97.8, 98.0, 98.2, 98.2, 98.2, 98.2),
    1500: (97.9, 98.1, 98.2, 98.2, 98.2, 98.2),
    2000: (97.9, 98.0, 98.1, 98.2, 98.2, 98.2),
}
_REPEATS = 5


def _sizes(lab: Lab) -> list[int]:
    return [100, 200, 400, 700, 1000] if lab.quick else list(range(100, 2001, 100))


def _measure(lab: Lab, sizes: Sequence[int], repeats: int) -> tuple[dict[str, Floats], dict[str, float]]:
    """Accuracies of shape (n_sizes, n_repeats, 30) for "single", "sum" and "vote"; and the hybrid's, as a level."""
    grid = [(jobs.ensembles, size, repeat) for size in sizes for repeat in range(repeats)]
    hybrid, *results = lab.run([(jobs.predict, "hybrid"), *grid])
    arrays = {kind: np.reshape([result[kind] for result in results], (len(sizes), repeats, -1)) for kind in results[0]}
    return arrays, {HYBRID: accuracy(hybrid)}


def edges(lab: Lab) -> Finding:
    sizes = _sizes(lab)
    measured, hybrid = _measure(lab, sizes, 1)
    ours = dict(zip(sizes, measured["single"].mean(axis=(1, 2)).tolist(), strict=True))
    paper = {size: row[0] for size, row in _TABLE_1.items()}
    gain = max(ours.values()) - ours[400]
    claim = Claim(
        "Beyond 400 edges, one classifier gains little.",
        gain <= 2,
        f"It gains {gain:.1f} points at most; the paper's gains 1.6, and we allow 2.",
    )
    plot = plot_lines({"Ours": ours, "Paper": paper}, "Edges in the classifier", levels=hybrid, dashed=["Paper"])
    rows = [(size, paper[size], ours[size]) for size in sizes if size in paper]
    section = Section(
        "Edges for one classifier (Qiao, Fig. 5)",
        "The mean of thirty classifiers, each alone. The paper's figures are the first column of its Table 1.",
        [claim],
        [Table("Accuracy (%)", ["Edges", "Paper", "Ours"], rows)],
        [picture(plot, "Accuracy against edges")],
    )
    raw = [
        (size, i + 1, value)
        for size, row in zip(sizes, measured["single"], strict=True)
        for i, value in enumerate(row[0])
    ]
    return Finding(section, ["edges", "classifier", "accuracy"], raw)


def ensemble(lab: Lab) -> Finding:
    sizes = _sizes(lab)
    measured, hybrid = _measure(lab, sizes, 1)
    total, vote = measured["sum"].mean(axis=1), measured["vote"].mean(axis=1)
    leads = (total - vote)[:, 2:]  # one member has nothing to combine, and two have no majority
    share, small, large = 100 * np.mean(leads >= 0), leads[0].mean(), leads[-1].mean()
    claims = [
        Claim(
            "Summing beats voting in almost every case.",
            bool(share >= 80),
            f"It is at least as good in {share:.0f}% of the cases; we ask for 80.",
        ),
        Claim(
            "With many edges, the two are very near.",
            bool(abs(large) <= 0.5),
            f"Summing leads by {small:.2f} points at {sizes[0]} edges, "
            f"and by {large:.2f} at {sizes[-1]}; we allow 0.5.",
        ),
    ]
    series = {
        f"{name}, {count} classifiers": dict(zip(sizes, values[:, count - 1].tolist(), strict=True))
        for count in (5, 20)
        for name, values in (("Sum", total), ("Vote", vote))
    }
    plot = plot_lines(series, "Edges in each classifier", levels=hybrid, dashed=list(series)[1::2])
    rows = [(size, _TABLE_1[size][4], total[i, 19], vote[i, 19]) for i, size in enumerate(sizes) if size in _TABLE_1]
    section = Section(
        "Sum against vote (Qiao, Fig. 7)",
        "One draw of the edges. A tied vote goes to the first word. The paper prints no figures for voting.",
        claims,
        [Table("Accuracy (%) of 20 classifiers", ["Edges", "Paper, sum", "Ours, sum", "Ours, vote"], rows)],
        [picture(plot, "Summing and voting against edges")],
    )
    raw = [(size, k + 1, total[i, k], vote[i, k]) for i, size in enumerate(sizes) for k in range(jobs.N_MEMBERS)]
    return Finding(section, ["edges", "classifiers", "sum", "vote"], raw)


def grid(lab: Lab) -> Finding:
    sizes, repeats = _sizes(lab), 2 if lab.quick else _REPEATS
    measured, hybrid = _measure(lab, sizes, repeats)
    mean = measured["sum"].mean(axis=1)
    enough, at_700 = np.array(sizes) > 300, sizes.index(700)
    from_members = float((mean[enough, 9:].max(axis=1) - mean[enough, 9]).max())
    from_edges = float((mean[at_700:, 10:].max(axis=0) - mean[at_700, 10:]).max())
    row, column = np.unravel_index(mean.argmax(), mean.shape)
    best = f"Ours is {mean.max():.1f}%, at {sizes[row]} edges and {column + 1} classifiers"
    claims = [
        Claim(
            "Past 300 edges, more than 10 classifiers add very little.",
            from_members <= 0.5,
            f"They add {from_members:.2f} points at most; we allow 0.5.",
        ),
        Claim(
            "Past 10 classifiers, more than 700 edges add nothing.",
            from_edges <= 0.2,
            f"They add {from_edges:.2f} points at most; we allow 0.2.",
        ),
        Claim(
            "The best is at 700 edges and 22 classifiers.",
            bool(mean.max() - mean[at_700, 21] <= 0.2),
            f"{best}, and the paper's setting gets {mean[at_700, 21]:.1f}%; we allow 0.2 points.",
        ),
    ]
    rows = [
        (size, *(f"{mean[i, count - 1]:.1f} ({paper})" for count, paper in zip(_COUNTS, _TABLE_1[size], strict=True)))
        for i, size in enumerate(sizes)
        if size in _TABLE_1
    ]
    series = {
        f"{count} classifier{'s' * (count > 1)}": dict(zip(sizes, mean[:, count - 1].tolist(), strict=True))
        for count in _COUNTS
    }
    section = Section(
        "Edges by classifiers (Qiao, Table 1 and Fig. 8)",
        f"The mean of {repeats} independent draws of the edges; the paper has 20.",
        claims,
        [Table("Accuracy (%) by the number of classifiers: ours (the paper's)", ["Edges", *map(str, _COUNTS)], rows)],
        [
            picture(plot_grid(mean, sizes), "Accuracy over edges and classifiers"),
            picture(plot_lines(series, "Edges in each classifier", levels=hybrid), "Accuracy against edges"),
        ],
    )
    raw = [(sizes[i], repeat + 1, k + 1, value) for (i, repeat, k), value in np.ndenumerate(measured["sum"])]
    return Finding(section, ["edges", "repeat", "classifiers", "accuracy"], raw)


def choice(lab: Lab) -> Finding:
    sizes, counts, repeats = (100, 700), (1, 5, 20), 1 if lab.quick else 3
    frames = {"on MFCC": 1} | ({ON_ENCODER: "encoder"} if lab.bench.has_encoder else {})
    plan = list(product(frames, sizes, (False, True), range(repeats)))
    results = lab.run([(jobs.ensembles, size, repeat, chosen, frames[name]) for name, size, chosen, repeat in plan])
    means = np.reshape([result["sum"] for result in results], (len(frames), len(sizes), 2, repeats, -1)).mean(axis=3)
    rows = [
        (f"Structure {name}", size, count, *means[f, s, :, count - 1].tolist())
        for (f, name), (s, size), count in product(enumerate(frames), enumerate(sizes), counts)
    ]

    def gains(size: int, count: int) -> Claim:
        random, chosen = means[0, sizes.index(size), :, count - 1]
        evidence = f"On MFCC, {chosen:.1f}% against {random:.1f}%; we ask for 0.2 points."
        text = f"Chosen edges beat random ones in {count} classifiers of {size}."
        return Claim(text, bool(chosen - random >= 0.2), evidence)

    series = {
        f"{kind}, {size} edges": dict(enumerate(means[0, s, k].tolist(), 1))
        for (s, size), (k, kind) in product(enumerate(sizes), enumerate(("Random", "Chosen")))
    }
    plot = plot_lines(series, "Classifiers, on MFCC", dashed=list(series)[::2])
    section = Section(
        "Choosing the edges (Qiao's future work)",
        "A chosen edge is drawn with a chance that follows its Fisher ratio. Both ensembles have as many classifiers "
        f"and edges, and so cost the same. The mean of {repeats} draws.",
        [gains(100, 5), gains(700, 20)],
        [Table("Accuracy (%)", ["Frames", "Edges", "Classifiers", "Random", "Chosen"], rows)],
        [picture(plot, "Random and chosen edges against classifiers")],
    )
    return Finding(section, ["frames", "edges", "classifiers", "random", "chosen"], rows)
