"""The studio's API and its page."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from fastapi import Body, FastAPI, Request, Response, WebSocket
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from wordshape.audio import wav_bytes
from wordshape.corpus.listing import OPENING_BYTES
from wordshape.errors import InputError
from wordshape.serve.guard import Guard
from wordshape.serve.transport import read_stream, reply_to_errors, talking, with_clip
from wordshape.studio import pictures
from wordshape.studio.contents import Edit, checked
from wordshape.studio.drops import Reading, documents, read_drop
from wordshape.studio.intake import Recorder, divide
from wordshape.studio.layouts import Locked
from wordshape.studio.library import Added, Library
from wordshape.studio.trainer import Trainer
from wordshape.studio.trying import Hearing, Mode, try_clip
from wordshape.synth.typed import languages, pronounce
from wordshape.text import visible

_NOTHING = np.empty(0, np.float32)
# Windows' registry, which Python asks, may call a script plain text. A browser then refuses to run it.
_TYPES = {".css": "text/css", ".html": "text/html", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; media-src blob:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class _Page(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        if isinstance(response, FileResponse):
            response.headers["Content-Type"] = f"{_TYPES[Path(response.path).suffix]}; charset=utf-8"
        return response


def make_app(folder: Path, frontend: str | None = None, encoder: Path | None = None, *, token: str) -> FastAPI:
    """Only the page's own files are given without the token."""
    library = Library(folder)
    trainer = Trainer(library, frontend, encoder)
    app = FastAPI(openapi_url=None)
    reply_to_errors(app)

    @app.middleware("http")
    async def add_headers(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        response = await answer(request)
        response.headers.update(_HEADERS)
        return response

    page = [f"/{file.name}" for file in files(__package__).joinpath("static").iterdir()]
    app.add_middleware(Guard, token=token, open_paths=("/", *page))
    app.add_middleware(Guard)
    _add_state(app, library, trainer)
    _add_teaching(app, library)
    _add_spelling(app)
    _add_recording(app, library, trainer)
    _add_trying(app, library, trainer)
    app.mount("/", _Page(packages=[("wordshape.studio", "static")], html=True))
    return app


def _add_state(app: FastAPI, library: Library, trainer: Trainer) -> None:
    @app.get("/api/pulse")
    async def pulse() -> dict[str, Any]:
        """Cheap enough to ask all the time. The revision changes with the state, and with a restart."""
        return {"training": trainer.status, "revision": f"{library.revision} {trainer.model_id}"}

    @app.get("/api/state")
    async def state(afresh: bool = True) -> Response:
        return Response(await asyncio.to_thread(describe, await pulse(), afresh), media_type="application/json")

    def describe(beat: dict[str, Any], afresh: bool) -> str:
        contents = library.read() if afresh else library.contents
        words = {key: {"id": key, **vars(word), "takes": [], "deleted": []} for key, word in contents.words.items()}
        for key, take in contents.takes.items():
            words[take.word]["deleted" if take.deleted else "takes"].append({"id": key, "speaker": take.speaker})
        warnings = [library.layout.reason] if isinstance(library.layout, Locked) else []
        return json.dumps(
            beat
            | {
                "folder": visible(library.folder),
                "warnings": list(map(visible, warnings + library.strays)),
                "pause_s": contents.pause_s,
                "words": list(words.values()),
                "model": trainer.describe(),
            }
        )

    @app.post("/api/training")
    def train(frontend: str | None = None) -> dict[str, Any]:
        trainer.start(frontend)
        return trainer.status

    @app.get("/api/model")
    def download() -> FileResponse:
        if not trainer.model_path.is_file():
            raise InputError("Train first.")
        return FileResponse(trainer.model_path, filename="my-words.wordshape")


def _add_teaching(app: FastAPI, library: Library) -> None:
    @app.post("/api/words")
    def add_word(name: str) -> Added:
        return library.add_word(name)

    @app.post("/api/edits")
    def edit(edit: Edit) -> dict[str, Edit]:
        return {"undo": library.edit(edit)}

    @app.post("/api/documents")
    def list_documents(paths: Annotated[list[str], Body()]) -> dict[str, Any]:
        return {"paths": documents(paths), "bytes": OPENING_BYTES}

    @app.post("/api/readings")
    def list_readings(files: Annotated[dict[str, str], Body()], chosen: bool = False) -> list[Reading]:
        """Each path comes with its opening, a character for each byte."""
        openings = {path: text.encode("latin-1", "replace") for path, text in files.items()}
        return read_drop(openings, library.contents, chosen)

    @app.post("/api/takes")
    async def add_takes(
        request: Request, word: str = "", name: str = "", speaker: str = "", whole: bool = False
    ) -> dict[str, Any]:
        """To the word of this id, or else of this name. A sound that is `whole` is never divided."""
        label = library.contents.word(word).name if word else checked(name, "word")
        sounds, remarks = await with_clip(request, lambda samples: ([samples], []) if whole else divide(samples, label))
        added = await asyncio.to_thread(library.add_takes, word, speaker, sounds, name=name)
        return vars(added) | {"remarks": remarks if added.takes else []}

    @app.get("/api/takes")
    def play_take(id: str) -> Response:
        return Response(wav_bytes(library.clip(id).load()), media_type="audio/wav")

    @app.post("/api/waveforms")
    def waveforms(takes: Annotated[list[str], Body()]) -> dict[str, Any]:
        contents = library.contents
        known = {key: contents.takes[key] for key in takes if key in contents.takes}
        return {key: pictures.waveform(contents.clip(library.folder, take)) for key, take in known.items()}


def _add_spelling(app: FastAPI) -> None:
    @app.get("/api/languages")
    def list_languages() -> dict[str, str]:
        return languages()

    @app.get("/api/pronunciation")
    def say(spelling: str, language: str) -> dict[str, str]:
        said = pronounce(spelling, language)
        return {"phonemes": said.phonemes, "sound": pictures.playable(said.samples)}


def _add_recording(app: FastAPI, library: Library, trainer: Trainer) -> None:
    recorders: dict[str, Recorder] = {}

    @app.websocket("/api/record")
    async def record(socket: WebSocket, word: str, rate: int, speaker: str = "", recording: str = "") -> None:
        async with talking(socket):
            recorders[recording] = recorder = Recorder(library, word, speaker, rate, trainer.pause_s)
            try:
                async for chunk in read_stream(socket, rate):
                    for news in await asyncio.to_thread(recorder.feed, chunk):
                        await socket.send_json(news)
            finally:  # a word said just before the tab closed is still kept
                recorders.pop(recording, None)
                last = recorder.feed(_NOTHING, last=True)
            for news in last:
                await socket.send_json(news)

    @app.put("/api/speaker")
    async def change_speaker(recording: str, from_s: float, speaker: str = "") -> None:
        if recording in recorders:
            recorders[recording].change_speaker(speaker, from_s)


def _add_trying(app: FastAPI, library: Library, trainer: Trainer) -> None:
    @app.post("/api/try")
    async def try_file(request: Request, mode: Mode = Mode.WORD) -> list[dict[str, Any]]:
        return await with_clip(request, lambda samples: try_clip(library, trainer, mode, samples))

    @app.websocket("/api/listen")
    async def listen(socket: WebSocket, rate: int, mode: Mode = Mode.WORD) -> None:
        async with talking(socket):
            hearing = await asyncio.to_thread(Hearing, library, trainer, mode, rate)
            async for chunk in read_stream(socket, rate):
                for answer in await asyncio.to_thread(hearing.feed, chunk):
                    await socket.send_json(answer)
            for answer in await asyncio.to_thread(hearing.feed, _NOTHING, True):
                await socket.send_json(answer)
