"""The papers' path, stage by stage and whole."""

import json
from functools import partial

import numpy as np
import peers
from common import (
    PEERS,
    WORDSHAPE,
    best_time,
    command,
    each,
    in_turn,
    one_core,
    ratio,
    ratio_header,
    voices,
    write_corpus,
)
from joblib.externals.loky import get_reusable_executor
from sklearn.pipeline import make_pipeline

from wordshape import MFCC, RDSA, Structure
from wordshape.frontend import find_utterance, mfcc
from wordshape.structure import Recipe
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
