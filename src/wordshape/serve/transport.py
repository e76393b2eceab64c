"""Reading bodies and streams within the limits, and turning errors into replies."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from fastapi import FastAPI, Request, WebSocket, WebSocketDisconnect
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from wordshape.arrays import Floats
from wordshape.audio import Pcm, load_audio
from wordshape.errors import InputError, TooLongError, WordshapeError
from wordshape.serve import limits


def reply_to_errors(app: FastAPI) -> None:
    """Every refusal is `{"error": ...}`."""

    async def reply(request: Request, error: Exception) -> JSONResponse:
        if isinstance(error, HTTPException):
            return JSONResponse({"error": error.detail}, error.status_code, error.headers)
        if isinstance(error, RequestValidationError):
            return JSONResponse(
                {"error": " ".join(f"{part['loc'][-1]}: {part['msg']}." for part in error.errors())}, 422
            )
        if isinstance(error, OSError):
            return JSONResponse({"error": f"The disk refused: {error.strerror}."}, 507)
        return JSONResponse({"error": str(error)}, 413 if isinstance(error, TooLongError) else 400)

    for kind in (HTTPException, RequestValidationError, WordshapeError, ClientDisconnect, OSError):
        app.add_exception_handler(kind, reply)


async def with_clip[Output](request: Request, work: Callable[[Floats], Output], channel: int | None = None) -> Output:
    """Decode the audio file that is the body, and do some work on its samples, both in one turn of a thread."""
    body, stop = await _read_body(request), threading.Event()

    def decode_and_work() -> Output:
        samples = load_audio(body, channel=channel, stop=stop)
        if stop.is_set():
            raise ClientDisconnect
        return work(samples)

    try:
        return await _while_wanted(request, decode_and_work)
    finally:
        stop.set()


async def _while_wanted[Output](request: Request, work: Callable[[], Output]) -> Output:
    """Do the work in a thread, unless the client, whose body has been read, goes before its turn comes."""
    working, leaving = asyncio.ensure_future(asyncio.to_thread(work)), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        return working.result()
    finally:
        working.cancel()
        leaving.cancel()


async def _read_body(request: Request) -> bytes:
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise HTTPException(415, "Send the audio file itself as the body, as `curl --data-binary @FILE` does.")
    too_large = TooLongError(f"The limit for a file is {limits.MAX_BODY_BYTES >> 20} MB.")
    if int(request.headers.get("content-length", 0)) > limits.MAX_BODY_BYTES:
        raise too_large
    body, clock = bytearray(), asyncio.get_running_loop().time
    deadline = clock() + limits.UPLOAD_S
    try:
        async with asyncio.timeout(limits.IDLE_S) as patience:
            async for chunk in request.stream():
                body += chunk
                if len(body) > limits.MAX_BODY_BYTES:
                    raise too_large
                patience.reschedule(min(deadline, clock() + limits.IDLE_S))
    except TimeoutError:
        raise HTTPException(408, "The body came too slowly.", {"Connection": "close"}) from None
    return bytes(body)


@asynccontextmanager
async def talking(socket: WebSocket) -> AsyncIterator[None]:
    """Accept a WebSocket, and close it afterwards, with `{"error": ...}` first if there was one."""
    await socket.accept()
    with suppress(WebSocketDisconnect, RuntimeError):  # Starlette's word for writing to a socket that has closed
        try:
            yield
        except (WordshapeError, OSError) as error:
            await socket.send_json({"error": str(error)})
            await socket.close(1008)
        else:
            await socket.close()


async def read_stream(socket: WebSocket, rate: int, channels: int = 1) -> AsyncIterator[Floats]:
    """Binary messages of 16-bit samples, until a text message or an empty one ends them."""
    pcm, n_samples = Pcm(2, channels), 0
    while True:
        try:
            async with asyncio.timeout(limits.IDLE_S):
                message = await socket.receive()
        except TimeoutError:
            raise InputError(f"No audio came for {limits.IDLE_S:g} s.") from None
        if message["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        if not message.get("bytes"):
            return
        chunk = pcm.unpack(message["bytes"])
        n_samples += len(chunk)
        if n_samples > limits.MAX_STREAM_S * rate:
            raise TooLongError(f"The limit for a stream is {limits.MAX_STREAM_S / 3600:g} hours. Connect again.")
        yield chunk
