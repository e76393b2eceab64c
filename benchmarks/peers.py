"""The same work done with the public libraries, as a competent user would write it.

python peers.py experiment TRAIN.csv TEST.csv | train TRAIN.csv MODEL | recognize MODEL CLIP
"""

import csv
import importlib.util
import pickle
import sys
from pathlib import Path

import librosa
import numpy as np
import soundfile
from hmmlearn.hmm import GaussianHMM
from joblib import Parallel, delayed

PAIRS = np.triu_indices(25, 1)


def librosa_mfcc(samples):
    return librosa.feature.mfcc(y=samples, sr=16000, n_mfcc=13, n_fft=512, win_length=400, hop_length=160, n_mels=24).T


def kaldi_mfcc(samples):
    import kaldi_native_fbank as knf

    options = knf.MfccOptions()
    options.frame_opts.dither = 0
    online = knf.OnlineMfcc(options)
    online.accept_waveform(16000, samples.tolist())
    return np.stack([online.get_frame(i) for i in range(online.num_frames_ready)])


def frames_of(audio):
    samples = audio if isinstance(audio, np.ndarray) else soundfile.read(audio, dtype="float32")[0]
    frames = librosa_mfcc(librosa.effects.trim(samples, top_db=25, frame_length=400, hop_length=160)[0])
    return frames - frames.mean(axis=0)


def left_to_right(takes, n_states, rounds, **prior):
    model = GaussianHMM(n_states, "diag", n_iter=rounds, params="mc", init_params="", **prior)
    model.startprob_, model.transmat_ = np.eye(n_states)[0], (np.eye(n_states) + np.eye(n_states, k=1)) / 2
    model.transmat_[-1, -1] = 1
    frames = np.concatenate(takes)
    states = np.concatenate([np.arange(len(take)) * n_states // len(take) for take in takes])
    model.means_ = np.stack([frames[states == state].mean(axis=0) for state in range(n_states)])
    model.covars_ = np.tile(0.35 * frames.var(axis=0), (n_states, 1))
    return model.fit(frames, [len(take) for take in takes])


def edges_of(frames):
    """Three rounds of training, as ours has."""
    model = left_to_right([frames], 25, 3, covars_prior=1.75 * frames.var(axis=0), covars_weight=6, means_weight=1e-3)
    (a, b), (u, v) = (values[np.stack(PAIRS)] for values in (model.means_, model._covars_))
    return np.sqrt(np.maximum((a - b) ** 2 / (4 * (u + v)) + 0.5 * np.log((u + v) / (2 * np.sqrt(u * v))), 0)).T.ravel()


def bagged_lda():
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.ensemble import BaggingClassifier

    return BaggingClassifier(LinearDiscriminantAnalysis("lsqr", 0.4), 20, max_features=700, bootstrap=False, n_jobs=-1)


def experiment(train, train_words, test, test_words):
    rows = np.array(
        Parallel(-1)(delayed(lambda audio: edges_of(frames_of(audio)))(audio) for audio in [*train, *test]), np.float32
    )
    return 100 * bagged_lda().fit(rows[: len(train)], train_words).score(rows[len(train) :], test_words)


def with_deltas(audio):
    frames = frames_of(audio)
    return np.hstack([frames, *(librosa.feature.delta(frames, width=5, order=order, axis=0) for order in (1, 2))])


def fit_words(paths, words):
    def fit(word):
        return left_to_right(
            [with_deltas(path) for path, own in zip(paths, words, strict=True) if own == word], 12, 6, means_weight=1e-3
        )

    return {word: fit(word) for word in sorted(set(words))}


class LocalWake:
    """Its package imports PyTorch, which its `features` module does not need."""

    def __init__(self, takes, words):
        sys.modules["lwake"] = importlib.util.module_from_spec(importlib.util.find_spec("lwake"))
        self._features = importlib.import_module("lwake.features")
        self._templates, self._words = [self._features.extract_embedding_features(y=take) for take in takes], words

    def recognize(self, samples):
        heard = self._features.extract_embedding_features(y=samples)
        return self._words[
            np.argmin([self._features.dtw_cosine_normalized_distance(heard, one) for one in self._templates])
        ]

    def search(self, samples):
        """For each take, the cost of its best match that ends at each frame."""
        from librosa.sequence import dtw

        heard = self._features.extract_embedding_features(y=samples)
        return [dtw(one, heard, metric="cosine", subseq=True, backtrack=False)[-1] for one in self._templates]


def read(manifest):
    rows = list(csv.DictReader(Path(manifest).read_text("utf-8-sig").splitlines()))
    return [Path(manifest).parent / row["path"] for row in rows], [row["word"] for row in rows]


if __name__ == "__main__":
    command, first, second = sys.argv[1:]
    if command == "experiment":
        print(experiment(*read(first), *read(second)))
    elif command == "train":
        Path(second).write_bytes(pickle.dumps(fit_words(*read(first))))
    else:
        models, frames = pickle.loads(Path(first).read_bytes()), with_deltas(second)
        print(max(models, key=lambda word: models[word].score(frames)))
