"""Training in the background, and keeping the model and its advice in the studio's folder."""

import hashlib
import json
import logging
import os
import secrets
import threading
from contextlib import suppress
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote_from_bytes

from wordshape.corpus import Clip, Corpus
from wordshape.corpus.folders import clip_in_folders
from wordshape.errors import InputError, ModelError, SetupError, WordshapeError
from wordshape.files import replacing
from wordshape.frontend.encoder.source import fetch, named_file
from wordshape.names import PAUSE_S, Frontend
from wordshape.parallel import Progress
from wordshape.recognizer import Note, Recognizer, modelfile
from wordshape.studio.disk import relative, stamp_of
from wordshape.studio.library import Library
from wordshape.synth.typed import typed_corpus
from wordshape.training import SoundCache

FORMAT_VERSION = 2

# How far along the whole each stage begins and ends.
_STAGES = {"Reading": (0.02, 0.1), "Learning words": (0.1, 0.8), "Testing": (0.8, 1.0)}
_PLAINLY = {
    "odd": "This take does not sound like the others. Listen to it, and delete it if it is wrong.",
    "silent": "This take seems silent, so it was left out.",
    "clipped": "This take is too loud and distorted. Record it again, further from the microphone.",
}


@dataclass(frozen=True)
class Model:
    recognizer: Recognizer
    report: dict[str, Any]  # the fingerprint of what it learnt from, and the notes
    id: str = field(default_factory=lambda: secrets.token_hex(8))


class _SupersededError(Exception):
    """Another training has been started in this one's place."""


class Trainer:
    def __init__(self, library: Library, frontend: str | None, encoder: Path | None) -> None:
        self._library, self._frontend, self._encoder = library, frontend, encoder
        self._cache, self._lock = SoundCache(), threading.RLock()
        self.model_path, self._report_path = library.private / "model.wordshape", library.private / "training.json"
        self.status: dict[str, Any] = {"state": "new"}
        self._latest: Model | None = None
        self._job: Recognizer | None = None
        if self.model_path.exists():
            try:
                self._latest = Model(Recognizer.load(self.model_path, encoder=encoder), self._read_report())
            except ModelError as error:
                self.status = {"state": "failed", "error": str(error)}

    @property
    def model(self) -> Model:
        if self._latest is None:
            raise InputError("Train first.")
        return self._latest

    @property
    def model_id(self) -> str | None:
        return self._latest.id if self._latest else None

    @property
    def pause_s(self) -> float:
        """The one that was set, or else the one that training fitted."""
        return self._library.contents.pause_s or (self._latest.recognizer.pause_s if self._latest else PAUSE_S)

    def describe(self) -> dict[str, Any] | None:
        """The model, if there is one, and whether the takes have changed since it was trained."""
        if (model := self._latest) is None:
            return None
        recognizer = model.recognizer
        return {
            "id": model.id,
            "words": recognizer.words,
            "frontend": recognizer.settings.frontend,
            "encoder": self._encoder and str(self._encoder.resolve()),
            "pause_s": recognizer.pause_s,
            "summary": next(replace(recognizer.advice, notes=()).lines(), ""),
            "notes": model.report.get("notes", []),
            "current": model.report.get("takes") == self._fingerprint(self._library.clips()),
        }

    def start(self, frontend: str | None) -> None:
        """One that is waiting for the download gives way to one that needs none."""
        recognizer = Recognizer(frontend=frontend or self._frontend, encoder=self._encoder)
        plain = recognizer.settings.frontend == Frontend.MFCC
        with self._lock:
            if self.status["state"] != "running" or (plain and self.status.get("download")):
                self._job = recognizer
                self.status = {"state": "running", "stage": "Getting ready (slower the first time)", "share": 0.0}
                threading.Thread(target=copy_context().run, args=[self._train, recognizer], daemon=True).start()

    def _train(self, recognizer: Recognizer) -> None:
        def tell(status: dict[str, Any]) -> None:
            with self._lock:
                if self._job is not recognizer:
                    raise _SupersededError
                self.status = status

        def progress(stage: str, done: int, total: int) -> None:
            start, end = _STAGES.get(stage, (0, 0))
            tell({"state": "running", "stage": stage, "share": start + (end - start) * done / max(total, 1)})

        with suppress(_SupersededError):
            try:
                if recognizer.settings.frontend != Frontend.MFCC and named_file(self._encoder) is None:
                    tell(self.status | {"download": True})
                    fetch()
                    tell(self.status | {"download": False})
                self._fit(recognizer, progress)
                tell({"state": "idle"})
            except _SupersededError:
                raise
            except Exception as error:  # the page must never be left waiting
                if not isinstance(error, WordshapeError | OSError):
                    logging.getLogger("wordshape").exception("Training failed.")
                download = isinstance(error, SetupError) and self.status.get("download", False)
                tell({"state": "failed", "error": str(error), "download": download})

    def _fit(self, recognizer: Recognizer, progress: Progress) -> None:
        typed = self._library.read().typed_words()
        clips, word_ids = self._library.clips(), self._word_ids()
        fingerprint, pause_s = self._fingerprint(clips), self._library.contents.pause_s
        corpus = Corpus(clips.values())
        for language in sorted({word.language for word in typed}):
            corpus += typed_corpus({w.name: w.spelling or w.name for w in typed if w.language == language}, language)
        recognizer.fit(corpus, skip_bad=True, progress=progress, cache=self._cache)
        notes = [
            {
                "kind": note.kind,
                "text": _plainly(note),
                "words": [word_ids[word] for word in note.words if word in word_ids],
                "take": _take_of(note, clips),
            }
            for note in recognizer.advice.notes
            if note.kind not in ("typed", "typing")  # a typed word's card shows these, with no command line
        ]
        report = {"format": FORMAT_VERSION, "takes": fingerprint, "notes": notes}
        self._library.private.mkdir(exist_ok=True)
        with replacing(self._report_path) as report_draft, replacing(self.model_path) as draft:
            report_draft.write_text(json.dumps(report))
            recognizer.save(draft)
            if pause_s:
                modelfile.write(replace(modelfile.read(draft)[0], pause_s=pause_s), draft)
                recognizer = Recognizer.load(draft, encoder=self._encoder)
        self._latest = Model(recognizer, report)

    def _word_ids(self) -> dict[str, str]:
        return {word.name: key for key, word in self._library.contents.kept_words().items()}

    def _read_report(self) -> dict[str, Any]:
        with suppress(OSError, ValueError, LookupError, TypeError):  # without it, the model only counts as out of date
            report: dict[str, Any] = json.loads(self._report_path.read_bytes())
            if report["format"] == 1:  # which knew words by their names, and takes by their paths
                words, takes = self._word_ids(), {self._path(c): key for key, c in self._library.clips().items()}
                for note in report["notes"]:
                    note |= {"words": [words.get(word) for word in note["words"]], "take": takes.get(note["take"])}
            if report["format"] <= FORMAT_VERSION:
                return report
        return {}

    def _path(self, clip: Clip) -> str:
        return quote_from_bytes(os.fsencode(relative(self._library.folder, Path(clip.name))))

    def _fingerprint(self, clips: dict[str, Clip]) -> str:
        """Of all that a model depends on. A take's path stands for its labels, where its folders give them."""
        digest = hashlib.sha256()
        for clip in clips.values():
            if stamp := stamp_of(Path(clip.name)):
                labels, plain = _labels(clip), _labels(clip_in_folders(self._library.folder, Path(clip.name)))
                digest.update(f"{self._path(clip)} {stamp[1]}{labels if labels != plain else ''}\n".encode())
        for word in self._library.contents.typed_words():
            digest.update(f"{word.name!r} {word.spelling!r} {word.language!r}\n".encode())
        if pause_s := self._library.contents.pause_s:
            digest.update(f"{float(pause_s)} s".encode())
        return digest.hexdigest()


def _labels(clip: Clip) -> tuple[object, ...]:
    return clip.word, clip.speaker, clip.start_s, clip.end_s, clip.channel


def _take_of(note: Note, clips: dict[str, Clip]) -> str | None:
    """A note names a file, and its text says which stretch of it."""
    of_file = [key for key, clip in clips.items() if clip.name == note.clip] if note.clip else []
    exact = (key for key in of_file if len(of_file) == 1 or note.text.startswith(f"{clips[key].title} "))
    return next(exact, None)


def _plainly(note: Note) -> str:
    if note.kind == "mislabelled":
        return f"This take sounds like “{note.words[1]}”. Listen to it, and move it or delete it if it is wrong."
    if note.kind in ("split", "pauses"):
        return note.text.replace(f'"{note.clip}"', "This recording", 1)
    return _PLAINLY.get(note.kind, note.text)
