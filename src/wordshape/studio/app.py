"""The studio's API and its page."""

import asyncio
import secrets
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response, WebSocket
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from wordshape.arrays import Floats
from wordshape.audio import RATE, wav_bytes
from wordshape.corpus import Clip
from wordshape.errors import InputError
from wordshape.frontend import find_utterance
from wordshape.listen import Heard, Listener, Segment, Segmenter
from wordshape.serve.guard import Guard
from wordshape.serve.transport import read_clip, read_stream, reply_to_errors, talking
from wordshape.studio import pictures
from wordshape.studio.library import Library
from wordshape.studio.trainer import Trainer

_PAUSE_S = 0.6  # longer than a listener's, since a take that is cut in two teaches the wrong thing
_REMEMBERED = 30  # sounds that were tried, and can still be filed
# Windows' registry, which Python asks, may call a script plain text. A browser then refuses to run it.
_TYPES = {".css": "text/css", ".html": "text/html", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class _Page(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        if isinstance(response, FileResponse):
            response.headers["Content-Type"] = f"{_TYPES[Path(response.path).suffix]}; charset=utf-8"
        return response


def make_app(folder: Path, frontend: str | None = None, encoder: Path | None = None) -> FastAPI:
    library = Library(folder)
    trainer = Trainer(library, frontend, encoder)
    app = FastAPI(openapi_url=None)
    reply_to_errors(app)

    @app.middleware("http")
    async def add_headers(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        response = await answer(request)
        response.headers.update(_HEADERS)
        return response

    app.add_middleware(Guard)
    _add_teaching(app, library)
    _add_training(app, library, trainer)
    _add_trying(app, library, trainer)
    app.mount("/", _Page(packages=[("wordshape.studio", "static")], html=True))
    return app


def _add_teaching(app: FastAPI, library: Library) -> None:
    @app.post("/api/words")
    def add_word(word: str) -> dict[str, str]:
        return {"word": library.add_word(word)}

    @app.patch("/api/words")
    def rename_word(word: str, to: str) -> dict[str, str]:
        return {"word": library.rename_word(word, to)}

    @app.delete("/api/words")
    def remove_word(word: str) -> dict[str, str]:
        return {"undo": library.remove_word(word)}

    @app.post("/api/takes")
    async def add_take(request: Request, word: str, speaker: str = "") -> dict[str, str]:
        samples = await read_clip(request)
        return {"id": library.id_of(await asyncio.to_thread(library.add_take, word, speaker, samples))}

    @app.get("/api/takes")
    def play_take(id: str) -> Response:
        return Response(wav_bytes(library.take(id).load()), media_type="audio/wav")

    @app.delete("/api/takes")
    def remove_take(id: str) -> dict[str, str]:
        return {"undo": library.remove_take(id)}

    @app.post("/api/undo")
    def undo(token: str) -> None:
        library.restore(token)

    @app.websocket("/api/record")
    async def record(socket: WebSocket, word: str, rate: int, speaker: str = "") -> None:
        def keep(segments: list[Segment]) -> list[Clip]:
            return [library.add_take(word, speaker, one.samples) for one in segments if find_utterance(one.samples)]

        async with talking(socket):
            library.folder_of(word)
            segmenter = Segmenter(rate, pause_s=_PAUSE_S)
            try:
                async for chunk in read_stream(socket, rate):
                    for clip in await asyncio.to_thread(keep, segmenter.feed(chunk)):
                        await socket.send_json({"id": library.id_of(clip)})
            finally:  # a word said just before the tab closed is still kept
                keep(segmenter.finish())


def _add_training(app: FastAPI, library: Library, trainer: Trainer) -> None:
    @app.get("/api/state")
    def state() -> JSONResponse:
        status, corpus = trainer.status, library.corpus()
        takes: dict[str, list[dict[str, Any]]] = {word: [] for word in library.words()}
        for clip in corpus:
            takes.setdefault(clip.word, []).append(
                {"id": library.id_of(clip), "speaker": clip.speaker, **pictures.waveform(clip)}
            )
        words = [{"word": word, "takes": its_takes} for word, its_takes in takes.items()]
        folder = str(library.folder).encode(errors="replace").decode()
        return JSONResponse({"folder": folder, "words": words, "model": trainer.describe(corpus), "training": status})

    @app.post("/api/training")
    def train(frontend: str | None = None) -> dict[str, Any]:
        trainer.start(frontend)
        return trainer.status

    @app.get("/api/training")
    async def training() -> dict[str, Any]:
        return trainer.status

    @app.get("/api/model")
    def download() -> FileResponse:
        if not trainer.model_path.is_file():
            raise InputError("Train first.")
        return FileResponse(trainer.model_path, filename="my-words.wordshape")


def _add_trying(app: FastAPI, library: Library, trainer: Trainer) -> None:
    sounds: OrderedDict[str, Floats] = OrderedDict()

    def show(heard: Heard) -> dict[str, Any]:
        sound = secrets.token_hex(8)
        sounds[sound] = heard.samples
        while len(sounds) > _REMEMBERED:
            sounds.popitem(last=False)
        takes = library.takes_of(heard.result.best) if heard.result.best else []
        return heard.result.to_json() | {"sound": sound, "shapes": pictures.shapes(heard.samples, takes)}

    @app.post("/api/try")
    async def try_file(request: Request) -> dict[str, Any]:
        samples = await read_clip(request)
        return await asyncio.to_thread(lambda: show(Heard(trainer.recognizer.recognize(samples, RATE), samples)))

    @app.websocket("/api/listen")
    async def listen(socket: WebSocket, rate: int) -> None:
        async with talking(socket):
            listener = await asyncio.to_thread(Listener, trainer.recognizer, rate, pause_s=0.4)
            async for chunk in read_stream(socket, rate):
                listener.recognizer = trainer.recognizer  # it may have been trained again
                for heard in await asyncio.to_thread(listener.hear, chunk):
                    await socket.send_json(await asyncio.to_thread(show, heard))

    @app.post("/api/corrections")
    def file_under(sound: str, word: str, speaker: str = "") -> dict[str, str]:
        if sound not in sounds:
            raise InputError("That sound is no longer in memory. Say it again.")
        return {"id": library.id_of(library.add_take(word, speaker, sounds[sound]))}
