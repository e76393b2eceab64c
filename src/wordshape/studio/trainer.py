"""Training in the background, and keeping the model and its advice in the studio's folder."""

import hashlib
import json
import logging
import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from wordshape.corpus import Corpus
from wordshape.errors import InputError, ModelError, SetupError, WordshapeError
from wordshape.files import replacing
from wordshape.recognizer import Note, Recognizer
from wordshape.studio.library import Library
from wordshape.training import SoundCache

FORMAT_VERSION = 1

# How far along the whole each stage begins and ends.
_STAGES = {"Reading": (0.02, 0.1), "Learning words": (0.1, 0.8), "Testing": (0.8, 1.0)}
_PLAINLY = {
    "odd": "This take does not sound like the others. Listen to it, and delete it if it is wrong.",
    "silent": "This take seems silent, so it was left out.",
    "clipped": "This take is too loud and distorted. Record it again, further from the microphone.",
}


class Trainer:
    def __init__(self, library: Library, frontend: str | None, encoder: Path | None) -> None:
        self._library, self._frontend, self._encoder = library, frontend, encoder
        self._cache, self._starting = SoundCache(), threading.Lock()
        self.model_path, self._report_path = library.private / "model.wordshape", library.private / "training.json"
        self.status: dict[str, Any] = {"state": "idle"}
        self._recognizer: Recognizer | None = None
        self._report: dict[str, Any] = {}
        if self.model_path.exists():
            try:
                self._recognizer = Recognizer.load(self.model_path, encoder=encoder)
            except ModelError as error:
                self.status = {"state": "failed", "error": str(error)}
        with suppress(OSError, ValueError, LookupError, TypeError):  # without it, the model only counts as out of date
            report = json.loads(self._report_path.read_bytes())
            self._report = report if report["format"] == FORMAT_VERSION else {}

    @property
    def recognizer(self) -> Recognizer:
        if self._recognizer is None:
            raise InputError("Train first.")
        return self._recognizer

    def describe(self, corpus: Corpus) -> dict[str, Any] | None:
        """The model, if there is one, and whether the takes have changed since it was trained."""
        if self._recognizer is None:
            return None
        return {
            "words": self._recognizer.words,
            "frontend": self._recognizer.settings.frontend,
            "summary": next(replace(self._recognizer.advice, notes=()).lines(), ""),
            "notes": self._report.get("notes", []),
            "current": self._report.get("takes") == self._fingerprint(corpus),
        }

    def start(self, frontend: str | None) -> None:
        recognizer = Recognizer(frontend=frontend or self._frontend, encoder=self._encoder)
        with self._starting:
            if self.status["state"] != "running":
                self.status = {"state": "running", "stage": "Getting ready (slower the first time)", "share": 0.0}
                threading.Thread(target=self._train, args=[recognizer], daemon=True).start()

    def _train(self, recognizer: Recognizer) -> None:
        try:
            corpus = self._library.corpus()
            fingerprint = self._fingerprint(corpus)
            recognizer.fit(corpus, skip_bad=True, progress=self._progress, cache=self._cache)
            ids = {clip.name: self._library.id_of(clip) for clip in corpus}
            notes = [
                {"text": _plainly(n), "words": n.words, "take": ids.get(n.clip or "")}
                for n in recognizer.advice.notes
                if n.kind != "spotting"
            ]
            report = {"format": FORMAT_VERSION, "takes": fingerprint, "notes": notes}
            self._library.private.mkdir(exist_ok=True)
            recognizer.save(self.model_path)
            with replacing(self._report_path) as draft:
                draft.write_text(json.dumps(report))
            self._recognizer, self._report, self.status = recognizer, report, {"state": "idle"}
        except Exception as error:  # the page must never be left waiting
            if not isinstance(error, WordshapeError | OSError):
                logging.getLogger("wordshape").exception("Training failed.")
            self.status = {"state": "failed", "error": str(error), "download": isinstance(error, SetupError)}

    def _progress(self, stage: str, done: int, total: int) -> None:
        start, end = _STAGES.get(stage, (0, 0))
        self.status = {"state": "running", "stage": stage, "share": start + (end - start) * done / max(total, 1)}

    def _fingerprint(self, corpus: Corpus) -> str:
        digest = hashlib.sha256()
        for clip in corpus:
            with suppress(OSError):
                digest.update(f"{self._library.id_of(clip)} {Path(clip.name).stat().st_size}\n".encode())
        return digest.hexdigest()


def _plainly(note: Note) -> str:
    if note.kind == "mislabelled":
        return f"This take sounds like “{note.words[1]}”. Listen to it, and delete it if it is wrong."
    if note.kind in ("split", "pauses"):
        return note.text.replace(f'"{note.clip}"', "This recording", 1)
    return _PLAINLY.get(note.kind, note.text)
