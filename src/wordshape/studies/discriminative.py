"""The second paper's experiments: warping, SVMs, and the analysis of errors."""

from collections import Counter
from statistics import mean

from wordshape.report import Claim, Section, Table, picture, plot_bars, plot_lines
from wordshape.studies import jobs
from wordshape.studies.finding import HYBRID, ON_ENCODER, Finding, accuracy
from wordshape.studies.lab import Job, Lab

_BASELINE, _RAW_SVM, _LDA_SVM = "Two-stage LDA + Gaussians", "SVM", "LDA + SVM"
_MIXTURES = 2
_SYSTEMS: dict[str, Job] = {
    _BASELINE: (jobs.predict, "lda-lda", None, _MIXTURES),
    _RAW_SVM: (jobs.predict, "svm"),
    _LDA_SVM: (jobs.predict, "lda-svm"),
    "Word HMM": (jobs.predict, "hmm"),
    HYBRID: (jobs.predict, "hybrid"),
}
_TABLE_2 = {_BASELINE: 90.2, _RAW_SVM: 91.4, _LDA_SVM: 93.7}
_VOWELS = "aiueo"


def warp(lab: Lab) -> Finding:
    warps = [step / 10 for step in range(-4, 5, 2 if lab.quick else 1)]
    widths = (1, 2, 6) if lab.quick else (1, 2, 3, 6, 13)
    structures = {f"Structure, w = {w}": ("lda-lda", w, _MIXTURES) for w in widths}
    encoded = {f"Structure {ON_ENCODER}": ("lda-lda", "encoder", _MIXTURES)} if lab.bench.has_encoder else {}
    systems = {HYBRID: ("hybrid", 1, 1), **encoded, "Word HMM": ("hmm", 1, 1), **structures}
    results = lab.run([(jobs.under_warps, *system, warps) for system in systems.values()])
    series = {name: dict(zip(warps, result, strict=True)) for name, result in zip(systems, results, strict=True)}
    hmm = series["Word HMM"]
    far = {name: mean(value for alpha, value in values.items() if abs(alpha) >= 0.2) for name, values in series.items()}
    robust, matched = max(structures, key=far.__getitem__), max(series[name][0] for name in structures)
    claims = [
        Claim(
            "Structure stands a change of vocal tract length better than word HMMs.",
            far[robust] > far["Word HMM"],
            f"From a warp of 0.2 either way, the best ({robust}) averages {far[robust]:.1f}% "
            f"and the HMM {far['Word HMM']:.1f}%.",
        ),
        Claim("With no warp, word HMMs are better.", hmm[0] > matched, f"{hmm[0]:.1f}% against {matched:.1f}%."),
    ]
    plot = plot_lines(series, "Warp α (positive shortens the vocal tract)", dashed=[HYBRID, *encoded])
    section = Section(
        "Vocal tract length (Zhang, Fig. 2)",
        "Trained with no warp, and tested on each speaker's first take with its spectrum warped. "
        "Structure is classified by two-stage LDA with mixtures of two Gaussians, and w is the stream width. "
        "The paper shows curves and prints no figures.",
        claims,
        [
            Table(
                "Accuracy (%) by warp",
                ["System", *(f"{alpha:g}" for alpha in warps)],
                [(n, *v.values()) for n, v in series.items()],
            )
        ],
        [picture(plot, "Accuracy against the warp")],
    )
    return Finding(
        section, ["system", "warp", "accuracy"], [(n, a, v) for n, values in series.items() for a, v in values.items()]
    )


def _outcomes(lab: Lab, names: list[str]) -> dict[str, list[bool]]:
    return dict(zip(names, lab.run([_SYSTEMS[name] for name in reversed(names)])[::-1], strict=True))


def _reduction(figures: dict[str, float], name: str) -> float | None:
    """Of the errors, relative to the baseline's, in percent."""
    errors = 100 - figures[_BASELINE]
    return 100 * (figures[name] - figures[_BASELINE]) / errors if name in figures and errors else None


def svm(lab: Lab) -> Finding:
    ours = {name: accuracy(right) for name, right in _outcomes(lab, list(_SYSTEMS)).items()}
    reduction = _reduction(ours, _LDA_SVM)

    def beats(text: str, winner: str, loser: str) -> Claim:
        return Claim(text, ours[winner] > ours[loser], f"{ours[winner]:.2f}% against {ours[loser]:.2f}%.")

    claims = [
        beats("An SVM on the raw edges beats the baseline.", _RAW_SVM, _BASELINE),
        beats("An SVM does better still after the first LDA.", _LDA_SVM, _RAW_SVM),
        Claim(
            "LDA with an SVM removes 35.7% of the baseline's errors.",
            None if reduction is None else reduction >= 25,
            "The baseline made none." if reduction is None else f"Here the figure is {reduction:.1f}%; we ask for 25.",
        ),
    ]
    rows = [
        (name, _TABLE_2.get(name), value, _reduction(_TABLE_2, name), _reduction(ours, name))
        for name, value in ours.items()
    ]
    section = Section(
        "LDA and SVM (Zhang, Table 2)",
        "The baseline's word models are mixtures of two Gaussians.",
        claims,
        [
            Table(
                "Accuracy, and errors removed from the baseline's (%)",
                ["System", "Paper", "Ours", "Removed, paper", "Removed, ours"],
                rows,
            )
        ],
        [picture(plot_bars({"Ours": ours, "Paper": _TABLE_2}, "System"), "Accuracy of each system")],
    )
    return Finding(section, ["system", "paper", "ours", "paper_error_reduction", "our_error_reduction"], rows)


def fixed_words(said: list[str], before: list[bool], after: list[bool]) -> Counter[str]:
    """How many clips of each word one system got wrong and the other right."""
    return Counter(word for word, old, new in zip(said, before, after, strict=True) if new and not old)


def vowel_shares(words: Counter[str], lexicon: dict[str, list[str]]) -> dict[str, float]:
    """The percentage of the words' units that have each vowel, among the units that have one."""
    counts = Counter(
        vowel for word in words.elements() for unit in lexicon[word] for vowel in _VOWELS if vowel in unit.lower()
    )
    return {vowel: 100 * counts[vowel] / counts.total() for vowel in _VOWELS} if counts else {}


def errors(lab: Lab) -> Finding:
    data, outcomes = lab.bench.data, _outcomes(lab, [_BASELINE, _LDA_SVM, HYBRID])
    said, lexicon = [clip.word for clip in data.test], dict(data.lexicon)
    fixed = {name: fixed_words(said, outcomes[_BASELINE], outcomes[name]) for name in (_LDA_SVM, HYBRID)}
    shares = {f"Fixed by {name}": vowel_shares(words, lexicon) for name, words in fixed.items()}
    ours, usual = shares[f"Fixed by {_LDA_SVM}"], vowel_shares(Counter(said), lexicon)
    shares["All test words"] = usual
    claim = Claim(
        "The words that LDA with an SVM fixes are rich in /i/.",
        ours["i"] >= 1.5 * usual["i"] > 0 if ours else None,
        f"/i/ is {ours['i']:.1f}% of the vowels in {fixed[_LDA_SVM].total()} fixed clips, "
        f"and {usual['i']:.1f}% in all; the paper has 41.3 against an assumed 20, and we ask for 1.5 times."
        if ours
        else "It fixed no word with a vowel.",
    )
    rows = [(f"/{v}/", 41.3 if v == "i" else None, *(values.get(v) for values in shares.values())) for v in _VOWELS]
    commonest = [(word, " ".join(lexicon[word]), count) for word, count in fixed[_LDA_SVM].most_common(10)]
    plot = (
        plot_bars(
            {name: values for name, values in shares.items() if values}, "Vowel", x_label="Share of the vowels (%)"
        )
        if usual
        else None
    )
    section = Section(
        "Which words are fixed (Zhang, section 4)",
        f"Clips that the baseline got wrong and another system got right, counted by {data.unit}.",
        [claim],
        [
            Table("Share of the vowels (%)", ["Vowel", "Paper", *shares], rows),
            Table(f"Most often fixed by {_LDA_SVM}", ["Word", "Units", "Clips"], commonest),
        ],
        [picture(plot, "Vowels in the fixed words")] if plot else [],
    )
    raw = [
        (name, word, " ".join(lexicon[word]), count)
        for name, words in fixed.items()
        for word, count in words.most_common()
    ]
    return Finding(section, ["fixed_by", "word", "units", "clips"], raw)
