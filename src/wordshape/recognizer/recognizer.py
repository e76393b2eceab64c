"""The one way in: files, arrays, streams and servers all come through `Recognizer`."""

import os
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import chain
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from wordshape.arrays import Floats
from wordshape.audio import Audio, load_audio, made_up_sound
from wordshape.corpus import Clip, CorpusLike, read_corpus
from wordshape.errors import AudioError, InputError, ModelError, SettingError
from wordshape.frontend import Utterance, find_utterance
from wordshape.frontend.frontend import FrontEnd
from wordshape.frontend.space import Space
from wordshape.names import SENSITIVITY, SENTENCE_PAUSE_S, Method
from wordshape.parallel import Progress, limited_to, silent, single_threaded_blas, spread, unlimited
from wordshape.recognizer import modelfile
from wordshape.recognizer.advice import Advice
from wordshape.recognizer.hybrid import Hybrid
from wordshape.recognizer.papers import PaperModel
from wordshape.recognizer.patterns import Patterns
from wordshape.recognizer.result import N_ALTERNATIVES, Alternative, Result
from wordshape.recognizer.settings import Settings, recipe_for
from wordshape.recognizer.trained import Trained

if TYPE_CHECKING:
    from wordshape.recognizer.sentences import Sentences
    from wordshape.training import SoundCache, Tuning

_BATCH = 64  # the papers' classifiers read all their weights for each call, so they do better on many clips at once


class Recognizer:
    """Learns words from recordings, and recognises them in other voices.

    `method` is "hybrid" or one of the papers' methods, and `frontend` is "whisper" or "mfcc". `encoder` is a folder to
    read Whisper's encoder from. `sensitivity`, from 0 to 1, accepts a word whose confidence is at least one less the
    sensitivity, and can be changed at any time. So can `threads`, the most that one call uses, which by default is one
    for each core. The remaining options shape the structure and its classifier.
    """

    def __init__(
        self,
        method: str = Method.HYBRID,
        frontend: str | None = None,
        *,
        encoder: str | os.PathLike[str] | None = None,
        sensitivity: float = SENSITIVITY,
        threads: int | None = None,
        seed: int = 0,
        stream_width: int = 1,
        n_events: int | None = None,
        root: bool = True,
        full_covariance: bool = False,
        delta_streams: bool = False,
        invariant: bool = False,
        n_mixtures: int = 1,
        choose_edges: bool = False,
    ) -> None:
        recipe = recipe_for(method, frontend).shaped(
            n_events, stream_width, root, full_covariance, delta_streams, invariant
        )
        self.settings = Settings.parse(method, frontend, recipe, n_mixtures, seed, choose_edges)
        self.sensitivity, self.threads = sensitivity, threads
        self.advice = Advice()
        self._encoder_folder = encoder
        self._fitted: Trained | None = None
        self._opened: Hybrid | PaperModel | None = None
        self._format, self._warm = modelfile.FORMAT_VERSION, False
        self.sentences: Sentences | None = None  # what `in_sequence` hears

    @property
    def sensitivity(self) -> float:
        return self._sensitivity

    @sensitivity.setter
    def sensitivity(self, value: float) -> None:
        if not 0 <= value <= 1:
            raise SettingError(f"The sensitivity must be from 0 to 1, not {value}.")
        self._sensitivity = value

    @property
    def threads(self) -> int | None:
        return self._threads

    @threads.setter
    def threads(self, value: int | None) -> None:
        if value is not None and not (isinstance(value, Integral) and value >= 1):
            raise SettingError(f"The threads must be a whole number from 1 up, or None for every core, not {value!r}.")
        self._threads = None if value is None else int(value)

    @property
    def threshold(self) -> float:
        """The least confidence that is accepted. The papers' methods accept any speech."""
        return round(1 - self.sensitivity, 6) if self.settings.method is Method.HYBRID else 0.0

    @property
    def words(self) -> tuple[str, ...]:
        return self._trained.words

    @property
    def pause_s(self) -> float:
        """The quiet that ends an utterance, unless a listener is told otherwise. Halting takes make it longer."""
        return max(self._trained.pause_s, SENTENCE_PAUSE_S if self.sentences else 0)

    def fit(
        self,
        corpus: CorpusLike,
        *,
        skip_bad: bool = False,
        progress: Progress = silent,
        # Quoted, so that `inspect.signature` works although training is not imported.
        cache: "SoundCache | None" = None,  # noqa: UP037
        tuning: "Tuning | None" = None,  # noqa: UP037
    ) -> Self:
        """Learn from a folder, a manifest or a `Corpus`, and leave what there is to say about it in `advice`.

        Bad rows raise one `CorpusError` that lists them all, unless `skip_bad` moves them to the advice.
        """
        from wordshape.training import train

        with limited_to(self.threads), single_threaded_blas:
            self._fitted, self.advice = train(
                read_corpus(corpus), self.settings, self._encoder_folder, skip_bad, unlimited(progress), cache, tuning
            )
        self._opened, self._format = self._fitted.model, modelfile.FORMAT_VERSION
        self.sentences, self._warm = None, False
        return self

    def in_sequence(self, grammar: str | os.PathLike[str] | None = None) -> Self:
        """A recogniser that hears any run of these words, or only the sentences in a `grammar` file.

        It goes wherever this one does, and shares its model. Its results list their `words`.
        """
        from wordshape.recognizer.sentences import Sentences  # hassil and YAML are loaded only for this

        self.running()
        model, sequencing = self._model, self._trained.sequencing
        if not (isinstance(model, Hybrid) and sequencing):
            raise ModelError("This model cannot hear words in a row. Train it again.")
        other = copy(self)
        other.sentences = Sentences(self.words, model, sequencing, grammar)
        other._warm = False
        return other

    def recognize(self, audio: Audio, rate: float | None = None) -> Result:
        """The word in an audio file, a file's bytes, or an array of samples at `rate`."""
        with single_threaded_blas:
            return self.recognize_utterance(find_utterance(load_audio(audio, rate)))

    def recognize_utterance(self, utterance: Utterance | None) -> Result:
        """The word in speech that has already been found."""
        return self._results([utterance])[0]

    def recognize_clips(self, clips: Sequence[Clip], *, progress: Progress = silent) -> Iterator[Result | AudioError]:
        """Each clip's result, in order. One that cannot be read gives its error instead."""
        size = 1 if isinstance(self._model, Hybrid) else _BATCH
        batches = [clips[start : start + size] for start in range(0, len(clips), size)]
        # For one clip, counting the cores takes longer than they save.
        with limited_to(self.threads if len(clips) > 1 else 1):
            done = spread(
                self._recognize_batch, batches, stage="Recognising", progress=progress, batch=32 // size + 1, local=True
            )
        return chain.from_iterable(done)

    def scores(self, audio: Audio, rate: float | None = None) -> Floats | None:
        """The method's raw score for each of `words`, higher for better; None if there is no speech."""
        utterance = find_utterance(load_audio(audio, rate))
        return None if utterance is None else self._judge([utterance])[0][0]

    def warm_up(self) -> None:
        """Hear a made-up sound, so that the first word does not wait for the encoder and the kernels to load."""
        if self._warm:
            return
        model, utterance = self._model, find_utterance(made_up_sound())
        self.recognize_utterance(utterance)
        if utterance and isinstance(model, Hybrid):
            with limited_to(self.threads), single_threaded_blas:
                if self.sentences:  # which judge only a lone word, as this sound may not be
                    model.judge([utterance])
                _ask_every_part(model, utterance)
        self._warm = True

    def running(self) -> tuple[FrontEnd, Space, Patterns]:
        """What hearing the words in running speech needs."""
        model = self._model
        if not isinstance(model, Hybrid):
            raise ModelError(
                f'The method "{self.settings.method}" only hears words said alone. Train with the default, "hybrid".'
            )
        if not (model.front.space and model.patterns):
            raise ModelError(
                "This model is from an earlier wordshape, and only hears words said alone. Train it again."
            )
        return model.front, model.front.space, model.patterns

    @property
    def steps_per_state(self) -> float:
        """How many steps of a take made one state of the patterns that `running` gives."""
        return self._model.parts.search.steps_per_state if isinstance(self._model, Hybrid) else 1.0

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
        threads: int | None = None,
    ) -> Self:
        recognizer = cls(encoder=encoder, sensitivity=sensitivity, threads=threads)
        trained, recognizer._format = modelfile.read(path)
        recognizer._fitted, recognizer.settings, recognizer.advice = trained, trained.settings, trained.advice
        return recognizer

    def describe(self) -> dict[str, Any]:
        """What `wordshape inspect` shows, as JSON values."""
        trained, settings = self._trained, self.settings
        hybrid = trained.model if isinstance(trained.model, Hybrid) else None
        return {
            "format_version": self._format,
            "method": settings.method,
            "frontend": settings.frontend,
            "encoder": trained.model.front and trained.model.front.describe(),
            "seed": settings.seed,
            "structure": None if settings.method is Method.HMM else settings.recipe.describe(),
            "weights": hybrid and {name: round(weight, 4) for name, weight in hybrid.weights.items()},
            "words": trained.words,
            "takes": dict(zip(trained.words, trained.takes, strict=True)),
            "typed": trained.typed,
            "clips": sum(trained.takes),
            "speakers": trained.n_speakers,
            "pause_s": trained.pause_s,
            "expected_accuracy": trained.advice.accuracy,
        }

    @property
    def _trained(self) -> Trained:
        if self._fitted is None:
            raise InputError("This recogniser has not been trained. Call `fit`, or use `Recognizer.load`.")
        return self._fitted

    @property
    def _model(self) -> Hybrid | PaperModel:
        """Ready for use. A model can be loaded and described without the weights that its front end needs."""
        if self._opened is None:
            model, folder = self._trained.model, self._encoder_folder
            self._opened = (
                replace(model, front=model.front.opened(folder)) if isinstance(model, Hybrid) else model.opened(folder)
            )
        return self._opened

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
        model = self._model
        with limited_to(self.threads), single_threaded_blas:
            return model.judge(utterances) if utterances else []

    def _results(self, utterances: list[Utterance | None]) -> list[Result]:
        if self.sentences:
            with limited_to(self.threads), single_threaded_blas:
                return [self.sentences.result(one, self.threshold) for one in utterances]
        judged = iter(self._judge(list(filter(None, utterances))))
        return [Result() if utterance is None else self._result(utterance, *next(judged)) for utterance in utterances]

    def _result(self, utterance: Utterance, scores: Floats, confidences: Floats) -> Result:
        order = np.argsort(-scores, kind="stable")[: N_ALTERNATIVES + 1]
        # A stranger's weights can overflow, and NaN is not JSON.
        values = [round(value, 4) if value > 0 else 0.0 for value in confidences[order].tolist()]
        best, *others = (Alternative(self.words[index], value) for index, value in zip(order, values, strict=True))
        word = best.word if best.confidence >= self.threshold else None
        return Result(word, best.word, best.confidence, tuple(others), utterance.start_s, utterance.end_s)


def _ask_every_part(model: Hybrid, utterance: Utterance) -> None:
    """Some parts are asked only when words are close, and some kinds of frames made only for some sounds."""
    parts, frames = model.parts, model.front.hear(utterance)
    for kind in model.front.widths:
        frames.plain(kind)
    replace(parts, search=replace(parts.search, beam=np.inf)).weigh(frames, model.recipe)
