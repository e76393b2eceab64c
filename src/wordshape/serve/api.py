"""The HTTP and WebSocket API."""

import asyncio
from copy import copy
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from importlib.resources import files
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request, WebSocket
from fastapi.responses import HTMLResponse, JSONResponse

from wordshape.audio import RATE
from wordshape.listen import Listener, Spotter
from wordshape.names import MAX_CLIP_S
from wordshape.recognizer import Recognizer
from wordshape.serve import limits
from wordshape.serve.guard import Guard
from wordshape.serve.transport import read_stream, reply_to_errors, talking, with_clip

_STREAMS = (
    "For a stream, open a WebSocket to /stream?rate=16000 and send 16-bit little-endian samples in binary messages. "
    "It also takes channels, pause and sensitivity. Each sound's result comes back as JSON. With spot=true, each "
    "word is heard in the middle of talk. A text message ends the stream."
)
_AUDIO_BODY = {
    "requestBody": {"required": True, "content": {"audio/*": {"schema": {"type": "string", "format": "binary"}}}}
}

Sensitivity = Annotated[float | None, Query(ge=0, le=1, description="Higher accepts more.")]
Channel = Annotated[int | None, Query(ge=1, description="Use this channel alone, counted from 1.")]


@dataclass
class RunnerUp:
    word: str
    confidence: float


@dataclass
class TimedWord:
    word: str
    confidence: float
    start: float
    end: float


@dataclass
class Recognition:
    """The word is null when the sound is turned away, and the best word is null when there is no speech."""

    path: None
    word: str | None
    best: str | None
    confidence: float
    alternatives: list[RunnerUp]
    start: float | None
    end: float | None


@dataclass
class Sentence(Recognition):
    """Words in a row. The intent and the slots are those of a grammar's sentence that was accepted."""

    words: list[TimedWord]
    intent: str | None
    slots: dict[str, Any]


@dataclass
class Refusal:
    error: str


_REFUSALS = {
    400: "The body is not audio.",
    401: "The token is missing or wrong.",
    408: "The body came too slowly.",
    413: f"The file is over {limits.MAX_BODY_BYTES >> 20} MB or {MAX_CLIP_S} s.",
    422: "A parameter is out of range.",
    503: "The server is stopping, or has too many connections.",
}


def _replies(result: type[Recognition]) -> dict[int | str, dict[str, Any]]:
    return {
        200: {"model": result, "description": "The result."},
        **{status: {"model": Refusal, "description": text} for status, text in _REFUSALS.items()},
    }


def make_app(recognizer: Recognizer, token: str | None = None) -> FastAPI:
    """With no token, the app answers only to loopback names."""
    # FastAPI's own pages load their scripts from the internet.
    app = FastAPI(title="wordshape", version=version("wordshape"), description=_STREAMS, docs_url=None, redoc_url=None)
    app.add_middleware(Guard, token=token, open_paths=("/health", "/docs", "/openapi.json"))
    reply_to_errors(app)

    def tuned(sensitivity: float | None) -> Recognizer:
        if sensitivity is None:
            return recognizer
        other = copy(recognizer)
        other.sensitivity = sensitivity
        return other

    @app.post(
        "/recognize", responses=_replies(Sentence if recognizer.sentences else Recognition), openapi_extra=_AUDIO_BODY
    )
    async def recognize(request: Request, sensitivity: Sensitivity = None, channel: Channel = None) -> JSONResponse:
        """Say which word an audio file is. The body is the file, in any common format."""
        result = await with_clip(request, partial(tuned(sensitivity).recognize, rate=RATE), channel)
        return JSONResponse(result.to_json())

    @app.websocket("/stream")
    async def stream(
        socket: WebSocket,
        rate: int = 16000,
        channels: int = 1,
        pause: float | None = None,
        sensitivity: float | None = None,
        spot: bool = False,
    ) -> None:
        async with talking(socket):
            chosen = tuned(sensitivity)
            listener = await asyncio.to_thread(
                lambda: Spotter(chosen, rate) if spot else Listener(chosen, rate, pause_s=pause)
            )
            async for chunk in read_stream(socket, rate, channels):
                for result in await asyncio.to_thread(listener.feed, chunk):
                    await socket.send_json(result.to_json())
            for result in await asyncio.to_thread(listener.finish):
                await socket.send_json(result.to_json())

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answer once the model is ready. Needs no token."""
        return {"status": "ok"}

    @app.get("/model")
    async def model() -> dict[str, Any]:
        """Describe the model, as `wordshape inspect --json` does."""
        return recognizer.describe()

    @app.get("/docs", include_in_schema=False)
    async def docs() -> HTMLResponse:
        return HTMLResponse(files(__package__).joinpath("docs.html").read_bytes())

    return app
