"""The first paper's comparison of classifiers, with all the training speakers and with fewer."""

from statistics import mean

import numpy as np

from wordshape.report import Claim, Section, Table, picture, plot_bars, plot_lines
from wordshape.studies import jobs
from wordshape.studies.finding import HYBRID, ON_ENCODER, Finding, accuracy
from wordshape.studies.lab import Job, Lab

_NAMES = {"nn": "NN", "nm": "NM", "md": "MD", "gm": "GM", "rdsa": "RDSA", "hmm": "Word HMM", "hybrid": HYBRID}
_TABLE_2 = {"NN": 93.1, "NM": 95.2, "MD": 94.1, "GM": 96.2, "RDSA": 98.3, "Word HMM": 97.4}
_ENCODED = f"RDSA {ON_ENCODER}"
_SIMPLE = ("NN", "NM", "MD", "GM")
_HMM_NOTE = "The paper's HMMs were trained on 4,130 other speakers, and ours on the same data as the rest."


def methods(lab: Lab) -> Finding:
    systems: dict[str, Job] = {name: (jobs.predict, method) for method, name in _NAMES.items()}
    if lab.bench.has_encoder:
        systems[_ENCODED] = (jobs.predict, "rdsa", None, 1, "encoder")
    results = lab.run(list(systems.values())[::-1])[::-1]  # the slowest starts first
    ours = {name: accuracy(result) for name, result in zip(systems, results, strict=True)}
    rival, poorest = max(_SIMPLE, key=ours.__getitem__), min(_SIMPLE, key=ours.__getitem__)
    claims = [
        Claim(
            "RDSA beats NN, NM, MD and GM.",
            ours["RDSA"] > ours[rival],
            f"{ours['RDSA']:.1f}% against {ours[rival]:.1f}% for {rival}.",
        ),
        Claim(
            "RDSA beats word HMMs.",
            ours["RDSA"] > ours["Word HMM"],
            f"{ours['RDSA']:.1f}% against {ours['Word HMM']:.1f}%.",
        ),
        Claim(
            "Even simple classifiers do well on structure.",
            ours[poorest] >= 90,
            f"The poorest, {poorest}, gets {ours[poorest]:.1f}%; we ask for 90.",
        ),
    ]
    if _ENCODED in ours:
        evidence = f"{ours[_ENCODED]:.1f}% against {ours['Word HMM']:.1f}% for the HMMs, which are on MFCC."
        claims.append(Claim("On the encoder, RDSA beats word HMMs.", ours[_ENCODED] > ours["Word HMM"], evidence))
    rows = [(name, _TABLE_2.get(name), value) for name, value in ours.items()]
    section = Section(
        "Classifiers (Qiao, Table 2)",
        _HMM_NOTE,
        claims,
        [Table("Accuracy (%)", ["Method", "Paper", "Ours"], rows)],
        [picture(plot_bars({"Ours": ours, "Paper": _TABLE_2}, "Method"), "Accuracy of each method")],
    )
    return Finding(section, ["method", "paper", "ours"], rows)


def speakers(lab: Lab) -> Finding:
    everyone = lab.bench.data.train.speakers
    most = min(8, len(everyone))
    repeats = dict.fromkeys(_NAMES, 2 if lab.quick else 8) | {"hmm": 1 if lab.quick else 2, "hybrid": 1}
    plan: list[tuple[str, int, Job]] = []
    for method in reversed(_NAMES):
        for count in (1, 2, 4, most) if method == "hybrid" else range(1, most + 1):
            if count >= len(everyone):
                plan.append((method, len(everyone), (jobs.predict, method)))
                continue
            for repeat in range(repeats[method]):
                chosen = np.random.default_rng([lab.bench.seed, count, repeat]).choice(everyone, count, replace=False)
                plan.append((method, count, (jobs.predict, method, sorted(chosen.tolist()))))
    results = lab.run([job for _, _, job in plan])
    raw = [(_NAMES[method], count, accuracy(result)) for (method, count, _), result in zip(plan, results, strict=True)]
    series = {
        name: {
            count: mean(v for n, c, v in raw if (n, c) == (name, count))
            for count in sorted({c for n, c, _ in raw if n == name})
        }
        for name in _NAMES.values()
    }
    wins = [count for count, value in series["RDSA"].items() if all(value > series[name][count] for name in _SIMPLE)]
    losses = {name: series[name][most] - series[name][1] for name in ("RDSA", *_SIMPLE)}
    steadiest = min(_SIMPLE, key=losses.__getitem__)
    five = series["RDSA"].get(5)
    claims = [
        Claim(
            "RDSA is the best structure classifier at every number of speakers.",
            len(wins) == most,
            f"It is at {len(wins)} of {most}.",
        ),
        Claim(
            "RDSA loses least when speakers are taken away.",
            losses["RDSA"] <= losses[steadiest] if most > 1 else None,
            f"From {most} to 1 it loses {losses['RDSA']:.1f} points, and {steadiest} {losses[steadiest]:.1f}.",
        ),
        Claim(
            "RDSA with 5 speakers beats word HMMs with all of them.",
            None if five is None else five > series["Word HMM"][most],
            "There are too few speakers." if five is None else f"{five:.1f}% against {series['Word HMM'][most]:.1f}%.",
        ),
    ]
    rows = [
        (name, *(values.get(count) for count in range(1, most + 1)), _TABLE_2.get(name))
        for name, values in series.items()
    ]
    section = Section(
        "Training speakers (Qiao, Fig. 9)",
        f"The mean of {repeats['rdsa']} random choices of speakers; of the first {repeats['hmm']} for the word "
        f"HMM; and the first alone for the hybrid. The paper prints figures only for 8 speakers. {_HMM_NOTE}",
        claims,
        [
            Table(
                "Accuracy (%) by the number of training speakers",
                ["Method", *map(str, range(1, most + 1)), "Paper, 8"],
                rows,
            )
        ],
        [
            picture(
                plot_lines(series, "Number of training speakers", dashed=[HYBRID]), "Accuracy against training speakers"
            )
        ],
    )
    return Finding(section, ["method", "speakers", "accuracy"], raw)
