"""The one way in: files, arrays, streams and servers all come through `Recognizer`."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import chain
from typing import Any, Self

import numpy as np

from wordshape.arrays import Floats
from wordshape.audio import Audio, load_audio
from wordshape.corpus import Clip, CorpusLike, read_corpus
from wordshape.errors import AudioError, InputError, SettingError
from wordshape.frontend import Utterance, find_utterance
from wordshape.frontend.encoder import NAME, Encoder
from wordshape.names import SENSITIVITY, Frontend, Method
from wordshape.parallel import MANY_CLIPS, Progress, silent, single_threaded_blas, spread
from wordshape.recognizer import modelfile
from wordshape.recognizer.advice import Advice
from wordshape.recognizer.hybrid import Hybrid, SoundCache, fit_hybrid
from wordshape.recognizer.papers import PaperModel, fit_paper_model
from wordshape.recognizer.result import Alternative, Result
from wordshape.recognizer.settings import Settings
from wordshape.structure import Recipe

_N_ALTERNATIVES = 4
_BATCH = 64  # the papers' classifiers read all their weights for each call, so they do better on many clips at once


@dataclass(frozen=True)
class Trained:
    """All that a model file holds. It names no recording and no speaker."""

    settings: Settings
    words: tuple[str, ...]
    takes: tuple[int, ...]
    n_speakers: int
    encoder_sha256: str | None
    advice: Advice
    model: Hybrid | PaperModel

    def __post_init__(self) -> None:
        if not len(set(self.words)) == len(self.words) == len(self.takes) == self.model.n_words:
            raise InputError("the words do not fit the model")
        if (self.encoder_sha256 is not None) != (
            isinstance(self.model, Hybrid) and self.model.parts.encoder is not None
        ):
            raise InputError("the encoder does not fit the model")
        if self.encoder_sha256 is not None and len(bytes.fromhex(self.encoder_sha256).hex()) != 64:
            raise InputError("the encoder's digest is not one")


class Recognizer:
    """Learns words from recordings, and recognises them in other voices.

    `method` is "hybrid" or one of the papers' methods, and `frontend` is "whisper" or "mfcc". `encoder` is a folder to
    read Whisper's encoder from. `sensitivity`, from 0 to 1, accepts a word whose confidence is at least one less the
    sensitivity, and can be changed at any time. The remaining options shape the structure and its classifier.
    """

    def __init__(
        self,
        method: str = Method.HYBRID,
        frontend: str | None = None,
        *,
        encoder: str | os.PathLike[str] | None = None,
        sensitivity: float = SENSITIVITY,
        seed: int = 0,
        stream_width: int = 1,
        n_events: int = 25,
        root: bool = True,
        full_covariance: bool = False,
        delta_streams: bool = False,
        n_mixtures: int = 1,
    ) -> None:
        recipe = Recipe(n_events, stream_width, bool(root), bool(full_covariance), bool(delta_streams))
        self.settings = Settings.parse(method, frontend, recipe, n_mixtures, seed)
        self.sensitivity = sensitivity
        self.advice = Advice()
        self._encoder_folder = encoder
        self._encoder: Encoder | None = None
        self._fitted: Trained | None = None

    @property
    def sensitivity(self) -> float:
        return self._sensitivity

    @sensitivity.setter
    def sensitivity(self, value: float) -> None:
        if not 0 <= value <= 1:
            raise SettingError(f"The sensitivity must be from 0 to 1, not {value}.")
        self._sensitivity = value

    @property
    def threshold(self) -> float:
        """The least confidence that is accepted. The papers' methods accept any speech."""
        return round(1 - self.sensitivity, 6) if self.settings.method is Method.HYBRID else 0.0

    @property
    def words(self) -> tuple[str, ...]:
        return self._trained.words

    def fit(
        self,
        corpus: CorpusLike,
        *,
        skip_bad: bool = False,
        progress: Progress = silent,
        cache: SoundCache | None = None,
    ) -> Self:
        """Learn from a folder, a manifest or a `Corpus`, and leave what there is to say about it in `advice`.

        Bad rows raise one `CorpusError` that lists them all, unless `skip_bad` moves them to the advice.
        """
        corpus = read_corpus(corpus)
        encoder = Encoder.open(self._encoder_folder) if self.settings.frontend is Frontend.WHISPER else None
        model: Hybrid | PaperModel
        if self.settings.method is Method.HYBRID:
            model, used, advice = fit_hybrid(corpus, self.settings, encoder, skip_bad, progress, cache)
        else:
            model, used, advice = fit_paper_model(corpus, self.settings, skip_bad, progress)
        counts = Counter(clip.word for clip in used)
        public = replace(advice, notes=tuple(note for note in advice.notes if note.kind == "alike"))
        takes, sha256 = tuple(counts[word] for word in used.words), encoder.sha256 if encoder else None
        self._fitted = Trained(self.settings, used.words, takes, len(used.speakers), sha256, public, model)
        self._encoder, self.advice = encoder, advice
        return self

    def recognize(self, audio: Audio, rate: float | None = None) -> Result:
        """The word in an audio file, a file's bytes, or an array of samples at `rate`."""
        with single_threaded_blas:
            return self.recognize_utterance(find_utterance(load_audio(audio, rate)))

    def recognize_utterance(self, utterance: Utterance | None) -> Result:
        """The word in speech that has already been found."""
        return self._results([utterance])[0]

    def recognize_clips(self, clips: Sequence[Clip], *, progress: Progress = silent) -> Iterator[Result | AudioError]:
        """Each clip's result, in order, using every core. One that cannot be read gives its error instead."""
        self._find_encoder()
        size = 1 if isinstance(self._trained.model, Hybrid) else _BATCH
        batches = [clips[start : start + size] for start in range(0, len(clips), size)]
        done = spread(
            self._recognize_batch,
            batches,
            stage="Recognising",
            progress=progress,
            batch=32 // size + 1,
            local=True,
            fork=len(clips) > MANY_CLIPS,
        )
        return chain.from_iterable(done)

    def scores(self, audio: Audio, rate: float | None = None) -> Floats | None:
        """The method's raw score for each of `words`, higher for better; None if there is no speech."""
        utterance = find_utterance(load_audio(audio, rate))
        return None if utterance is None else self._judge([utterance])[0][0]

    def warm_up(self) -> None:
        """Open the encoder now, if the model has one, and not at the first word."""
        if encoder := self._find_encoder():
            encoder.session()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file. An earlier file at `path` is replaced only by a whole new one."""
        modelfile.write(self._trained, path)

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        encoder: str | os.PathLike[str] | None = None,
        sensitivity: float = SENSITIVITY,
    ) -> Self:
        recognizer = cls(encoder=encoder, sensitivity=sensitivity)
        trained = recognizer._fitted = modelfile.read(Trained, path)
        recognizer.settings, recognizer.advice = trained.settings, trained.advice
        return recognizer

    def describe(self) -> dict[str, Any]:
        """What `wordshape inspect` shows, as JSON values."""
        trained, settings = self._trained, self.settings
        return {
            "format_version": modelfile.FORMAT_VERSION,
            "method": settings.method,
            "frontend": settings.frontend,
            "encoder": trained.encoder_sha256 and {"name": NAME, "sha256": trained.encoder_sha256},
            "seed": settings.seed,
            "structure": None
            if settings.method is Method.HMM
            else asdict(settings.recipe) | {"n_edges": settings.recipe.n_edges},
            "weights": trained.model.named_weights if isinstance(trained.model, Hybrid) else None,
            "words": trained.words,
            "takes": dict(zip(trained.words, trained.takes, strict=True)),
            "clips": sum(trained.takes),
            "speakers": trained.n_speakers,
            "expected_accuracy": trained.advice.accuracy,
        }

    @property
    def _trained(self) -> Trained:
        if self._fitted is None:
            raise InputError("This recogniser has not been trained. Call `fit`, or use `Recognizer.load`.")
        return self._fitted

    def _find_encoder(self) -> Encoder | None:
        if self._encoder is None and self._trained.encoder_sha256:
            self._encoder = Encoder.open(self._encoder_folder, needed=self._trained.encoder_sha256)
        return self._encoder

    def _recognize_batch(self, clips: Sequence[Clip]) -> list[Result | AudioError]:
        found: list[Utterance | AudioError | None] = []
        for clip in clips:
            try:
                found.append(find_utterance(clip.load()))
            except AudioError as error:
                found.append(error)
        results = self._results([item if isinstance(item, Utterance) else None for item in found])
        return [
            item if isinstance(item, AudioError) else result.shifted(clip.start_s or 0)
            for clip, item, result in zip(clips, found, results, strict=True)
        ]

    def _judge(self, utterances: list[Utterance]) -> list[tuple[Floats, Floats]]:
        model, encoder = self._trained.model, self._find_encoder()
        with single_threaded_blas:
            if isinstance(model, Hybrid):
                return [model.judge(utterance, encoder) for utterance in utterances]
            return list(zip(*model.judge(utterances), strict=True)) if utterances else []

    def _results(self, utterances: list[Utterance | None]) -> list[Result]:
        judged = iter(self._judge(list(filter(None, utterances))))
        return [Result() if utterance is None else self._result(utterance, *next(judged)) for utterance in utterances]

    def _result(self, utterance: Utterance, scores: Floats, confidences: Floats) -> Result:
        order = np.argsort(-scores, kind="stable")[: _N_ALTERNATIVES + 1]
        # A stranger's weights can overflow, and NaN is not JSON.
        values = [round(value, 4) if value > 0 else 0.0 for value in confidences[order].tolist()]
        best, *others = (Alternative(self.words[index], value) for index, value in zip(order, values, strict=True))
        word = best.word if best.confidence >= self.threshold else None
        return Result(word, best.word, best.confidence, tuple(others), utterance.start_s, utterance.end_s)
