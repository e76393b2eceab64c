"""The measurements that studies are made of.

Each is a function of the data and a few plain arguments, and returns JSON values, so that it can run on any worker
and be kept on disk. A process computes features once and shares them between its jobs.
"""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, cast

import numpy as np

from wordshape.arrays import Floats, Ints
from wordshape.classify import Ensemble
from wordshape.classify.rdsa import combine
from wordshape.corpus import Clip, Corpus
from wordshape.frontend import Spectrum, Utterance, add_deltas, find_utterance, whole_utterance
from wordshape.hmm.fitting import fit_words
from wordshape.names import Frontend, Method
from wordshape.parallel import silent
from wordshape.recognizer import Recognizer
from wordshape.recognizer.papers import encoder_front, structure_of
from wordshape.recognizer.settings import Settings
from wordshape.structure.recipe import ENCODER_RECIPE, Recipe
from wordshape.studies.data import Data, first_takes
from wordshape.training.augment import warp_power
from wordshape.training.papers import fit_classifier

Streams = int | Literal["encoder"]
"""The stream width over the papers' MFCC, or the usual streams over the encoder's frames."""

N_MEMBERS = 30
_BLOCK = 256


@dataclass(frozen=True)
class Bench:
    data: Data
    seed: int
    frontend: str | None
    encoder: Path | None

    @property
    def has_encoder(self) -> bool:
        return self.frontend == Frontend.WHISPER


def predict(
    bench: Bench, method: str, speakers: Sequence[str] | None = None, n_mixtures: int = 1, streams: Streams = 1
) -> list[bool]:
    """Whether each test clip is heard rightly, when `speakers` teach, or all of them."""
    data = bench.data
    hear = _trained(bench, method, speakers and tuple(speakers), streams, n_mixtures)
    return [word == clip.word for word, clip in zip(hear(data, None), data.test, strict=True)]


def under_warps(bench: Bench, method: str, streams: Streams, n_mixtures: int, warps: Sequence[float]) -> list[float]:
    """The accuracy on each test speaker's first takes, at each warp."""
    hear, said = _trained(bench, method, None, streams, n_mixtures), [clip.word for clip in _clips(bench.data, True)]
    return [100 * float(np.mean(np.array(hear(bench.data, warp)) == said)) for warp in warps]


def ensembles(
    bench: Bench, n_edges: int, repeat: int, choose_edges: bool = False, streams: Streams = 1
) -> dict[str, Any]:
    """Thirty members serve every smaller ensemble: the accuracy of each alone, and of the first 1 to 30 together."""
    data = bench.data
    seed = int(np.random.SeedSequence([bench.seed, n_edges, repeat]).generate_state(1)[0])
    rows, truth = _edges(bench, streams, "test"), _labels(data.test, data.train.words)
    model = Ensemble.fit(
        _edges(bench, streams, "train"),
        _labels(data.train, data.train.words),
        n_classifiers=N_MEMBERS,
        n_edges=n_edges,
        choose_edges=choose_edges,
        seed=seed,
    )
    right = np.zeros((3, N_MEMBERS))
    for start in range(0, len(rows), _BLOCK):
        distances, wanted = model.distances(rows[start : start + _BLOCK]), truth[start : start + _BLOCK]
        right[0] += (distances.argmin(axis=2) == wanted).sum(axis=1)
        for row, vote in ((1, False), (2, True)):
            right[row] += (combine(distances, vote=vote, cumulative=True).argmax(axis=2) == wanted).sum(axis=1)
    return dict(zip(("single", "sum", "vote"), (100 * right / len(rows)).tolist(), strict=True))


@lru_cache(maxsize=12)
def _slot(*key: object) -> tuple[threading.Lock, list[object]]:
    return threading.Lock(), []


def _shared[Value](make: Callable[[], Value], *key: object) -> Value:
    """Made once, by whichever thread asks first, and kept until twelve other things have been asked for."""
    lock, box = _slot(*key)
    with lock:
        if not box:
            box.append(make())
    return cast(Value, box[0])


def forget() -> None:
    _slot.cache_clear()


def _clips(data: Data, warped: bool) -> Corpus:
    return first_takes(data.test, 1) if warped else data.test


def _utterance(clip: Clip, warp: float | None) -> Utterance:
    samples = clip.load()
    utterance = find_utterance(samples) or whole_utterance(samples)
    if not warp:
        return utterance
    spectrum = Spectrum(warp_power(utterance.spectrum.power, warp), utterance.spectrum.energy)
    return replace(utterance, spectrum=spectrum, loud=None)


def _part(data: Data, part: str, warp: float | None) -> Corpus:
    return data.train if part == "train" else _clips(data, warp is not None)


def _frames(data: Data, part: str, warp: float | None = None) -> list[Floats]:
    clips = _part(data, part, warp)
    return _shared(lambda: [_utterance(clip, warp).frames() for clip in clips], "frames", data, part, warp)


def _recipe(streams: Streams) -> Recipe:
    return ENCODER_RECIPE if streams == "encoder" else Recipe(stream_width=streams)


def _edges(bench: Bench, streams: Streams, part: str, warp: float | None = None) -> Floats:
    data, recipe = bench.data, _recipe(streams)

    def make() -> Floats:
        if streams != "encoder":
            return np.stack([recipe.edges(frames).ravel() for frames in _frames(data, part, warp)])
        front = encoder_front(bench.encoder)
        return np.stack([structure_of(recipe, _utterance(clip, warp), front) for clip in _part(data, part, warp)])

    return _shared(make, "edges", bench, streams, part) if recipe.stream_width == 1 and warp is None else make()


def _labels(clips: Corpus, words: Sequence[str]) -> Ints:
    index = {word: number for number, word in enumerate(words)}
    return np.array([index[clip.word] for clip in clips])


def _trained(
    bench: Bench, method: str, speakers: Sequence[str] | None, streams: Streams, n_mixtures: int
) -> Callable[[Data, float | None], list[str | None]]:
    """A function from a warp, or None for all the test clips as they are, to the word heard in each."""
    data = bench.data
    chosen = np.flatnonzero([not speakers or clip.speaker in speakers for clip in data.train])
    train = Corpus(data.train.clips[index] for index in chosen)
    words, labels = train.words, _labels(train, train.words)
    if method == Method.HYBRID:
        untrained = Recognizer(frontend=bench.frontend, encoder=bench.encoder, seed=bench.seed)
        hybrid = _shared(lambda: untrained.fit(train, skip_bad=True), "hybrid", bench, speakers)
        return lambda data, warp: [
            hybrid.recognize_utterance(_utterance(clip, warp)).best for clip in _clips(data, warp is not None)
        ]
    if method == Method.HMM:
        frames = _frames(data, "train")
        models = fit_words([frames[index] for index in chosen], labels, prepare=add_deltas)
        return lambda data, warp: [
            words[models.scores(add_deltas(take)).argmax()] for take in _frames(data, "test", warp)
        ]
    settings = Settings.parse(method, None, _recipe(streams), n_mixtures, bench.seed)
    classifier = fit_classifier(settings, _edges(bench, streams, "train")[chosen], labels, silent)

    def hear(data: Data, warp: float | None) -> list[str | None]:
        rows = _edges(bench, streams, "test", warp)
        return [
            words[best]
            for i in range(0, len(rows), _BLOCK)
            for best in classifier.scores(rows[i : i + _BLOCK]).argmax(axis=1)
        ]

    return hear
