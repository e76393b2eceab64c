"""The papers' path, stage by stage and whole."""

import json
import re
from functools import partial

import numba
import numpy as np
import peers
from common import (
    PEERS,
    WORDSHAPE,
    best_time,
    command,
    each,
    header,
    in_turn,
    one_core,
    ratio,
    ratio_header,
    row,
    voices,
    write_corpus,
)
from joblib.externals.loky import get_reusable_executor
from sklearn.pipeline import make_pipeline

from wordshape import MFCC, RDSA, Recognizer, Structure, jit
from wordshape.frontend import _kernels as frontend_kernels
from wordshape.frontend import find_utterance, mfcc
from wordshape.frontend.encoder import Encoder
from wordshape.frontend.excerpt import Excerpt
from wordshape.hmm import _kernels as hmm_kernels
from wordshape.structure import Recipe
from wordshape.structure import _kernels as structure_kernels
from wordshape.synth import vowel_corpus


def stages(task):
    ratio_header("Stages, on one core")
    with one_core():
        for name, clips in (
            ("a word", task.samples[:100]),
            ("20 s", [np.resize(np.concatenate(task.samples), 320_000)] * 3),
        ):
            ours, *theirs = in_turn(*(partial(each, f, clips) for f in (mfcc, peers.librosa_mfcc, peers.kaldi_mfcc)))
            ratio(f"MFCC, {name}", ours, ("librosa", "kaldi-native-fbank")[np.argmin(theirs)], min(theirs))
        words = [find_utterance(clip.load()).frames() for clip in vowel_corpus(voices(1))]
        for name, frames in (
            ("a word", words),
            ("a 4 s phrase", [np.concatenate(words[i : i + 6]) for i in range(30)]),
        ):
            ours, theirs = in_turn(*(partial(each, f, frames, 2) for f in (Recipe().edges, peers.edges_of)))
            ratio(f"Events and 3,900 edges, {name}", ours, "hmmlearn, NumPy", theirs)


def experiment(task):
    ratio_header("The first paper's experiment (9,600 synthetic clips), on all cores")
    train, test = vowel_corpus(voices(8), 5), vowel_corpus(voices(8, skip=8), 5)
    data = [
        part for corpus in (train, test) for part in ([clip.load() for clip in corpus], [clip.word for clip in corpus])
    ]
    rows, figures = make_pipeline(MFCC(), Structure()).fit_transform(data[0]), {}
    theirs = best_time(lambda: peers.bagged_lda().fit(rows, data[1]), 2)
    ratio("RDSA fit, 4,800 by 3,900", best_time(lambda: RDSA().fit(rows, data[1])), "scikit-learn's bagged LDA", theirs)

    def ours():
        figures["ours"] = 100 * make_pipeline(MFCC(), Structure(), RDSA()).fit(*data[:2]).score(*data[2:])

    peers.experiment(data[0][::20], data[1][::20], data[2][:9], data[3][:9])  # its workers compile and import here
    theirs = best_time(lambda: figures.update(theirs=peers.experiment(*data)), 1)
    get_reusable_executor().shutdown()
    ratio("From waveforms in memory", best_time(ours), "librosa, hmmlearn, scikit-learn", theirs)
    manifests, model = (
        (write_corpus(train, task.folder / "adults"), write_corpus(test, task.folder / "others")),
        task.folder / "rdsa",
    )
    training = command(*WORDSHAPE, "train", manifests[0], "-o", model, "--method", "rdsa")[0]
    testing, _, output = command(*WORDSHAPE, "evaluate", manifests[1], "--model", model, "--json")
    ratio("From files, as commands", training + testing, "the same", command(*PEERS, "experiment", *manifests)[0])
    print(
        f"\nAccuracy: {figures['ours']:.1f}% in memory, "
        f"{json.loads(output)['accuracy']:.1f}% from files; the peers' {figures['theirs']:.1f}%."
    )


def vector_share(kernel):
    """Of a kernel's floating-point arithmetic instructions, the percentage that work on whole vectors."""
    fresh = numba.njit(**jit._OPTIONS)(kernel.py_func)  # a kernel from the cache has no assembly to show
    fresh.compile(kernel.signatures[0])
    kinds = re.findall(
        r"\bv?(?:add|sub|mul|div|max|sqrt|fn?m(?:add|sub)\d+)([ps])[sd]\b", fresh.inspect_asm(kernel.signatures[0])
    )
    return f"{100 * kinds.count('p') / len(kinds):.0f}%" if kinds else "not x86"


def kernels(task):
    """Arithmetic rates beside that of a large float32 matrix product, the most that one core has been seen to do."""
    parts, encoder = Recognizer.load(task.model())._trained.model.parts, Encoder.open()
    rng, utterance = np.random.default_rng(0), find_utterance(task.samples[0])
    square, n_states = rng.standard_normal((1500, 1500), np.float32), len(parts.chains.entry)
    points, scores = rng.standard_normal((40, 768), np.float32), rng.standard_normal((7, 40, n_states), np.float32)
    power, frames = Excerpt.of(utterance).spectrum.power, utterance.frames()
    events, n_frames = Recipe().events(frames), max(len(frames), 75)
    n_steps = len(power) // 2
    work = [
        ("Encoder (int8)", lambda: encoder(power), 2 * n_steps * (7.71e6 + 8 * 384 * (n_steps + 44)), None),
        ("State scores", lambda: parts.proposer.cosines(points), 2 * points.size * n_states, None),
        ("Viterbi", lambda: parts.chains.totals(scores), 6 * scores.size, hmm_kernels.lattice),
        (
            "MFCC",
            lambda: mfcc(utterance.samples),
            len(utterance.spectrum) * (400 * 8 + 2.5 * 512 * 9 + 257 * 51),
            frontend_kernels.window_frames,
        ),
        ("Events", lambda: Recipe().events(frames), 3 * n_frames * 25 * (13 * 3 + 6), hmm_kernels._log_densities),
        ("Edges", lambda: Recipe().edges_between(events), 3900 * 15, structure_kernels.diagonal_edges),
    ]
    with one_core():
        peak = 2 * 1500**3 / best_time(lambda: square @ square)
        header(
            f"Kernels, against a matrix product's {peak / 1e9:.0f} GFLOP/s",
            "Kernel",
            "Time",
            "Gop/s",
            "Of that",
            "Vector instructions",
        )
        for name, run, operations, kernel in work:
            seconds = each(lambda _, run=run: run(), range(100))
            hmm_kernels._log_densities(
                frames.T.copy(), events.means, events.variances, np.empty((len(frames), 25), np.float32)
            )
            hmm_kernels.lattice(
                scores[0], parts.chains.moves, parts.chains.entry, np.empty((2, n_states + 2), np.float32)
            )
            share = vector_share(kernel) if kernel else "library"
            row(
                name,
                f"{seconds * 1e6:.0f} µs",
                f"{operations / seconds / 1e9:.0f}",
                f"{100 * operations / seconds / peak:.0f}%",
                share,
            )
