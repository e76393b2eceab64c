"""Running an ASGI app on uvicorn, with limits on connections."""

import asyncio
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import uvicorn
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wordshape.errors import SetupError
from wordshape.parallel import n_threads
from wordshape.serve import limits
from wordshape.serve.idle import IdleWatch


def bind(host: str, port: int) -> socket.socket:
    try:
        listening = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=512
        )
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise SetupError(f"Cannot listen on {host}, port {port}: {reason}. Choose another port.") from error
    # Connections inherit this. Without it, a reply's body waits 40 ms for its header to be acknowledged.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening


def address_of(listening: socket.socket) -> str:
    host, port = listening.getsockname()[:2]
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


class _Closing:
    """uvicorn answers a request that outlasts its shutdown with a 500 and a traceback. This gets there first."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._waits: set[asyncio.Timeout] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        answered = False

        async def noting(message: Message) -> None:
            nonlocal answered
            answered = True
            await send(message)

        self._waits.add(wait := asyncio.timeout(None))
        try:
            async with wait:
                await self._app(scope, receive, noting)
        except TimeoutError:
            if not wait.expired():
                raise
            if not answered:
                refusal = JSONResponse({"error": "The server is stopping."}, 503, {"Connection": "close"})
                await refusal(scope, receive, send)
        finally:
            self._waits.discard(wait)

    async def follow(self, server: uvicorn.Server) -> None:
        while not server.should_exit:
            await asyncio.sleep(0.1)
        await asyncio.sleep(limits.GRACE_S)
        for wait in self._waits:
            wait.reschedule(0)


async def serve_http(app: ASGIApp, listening: socket.socket) -> None:
    """Serve until SIGTERM or Ctrl-C, give requests in progress a few seconds to finish, and return."""
    # Recognition runs in these threads. There are spare ones, so that a long clip does not hold up short ones.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(n_threads() + 2))
    closing = _Closing(app)
    idle = IdleWatch(closing)
    config = uvicorn.Config(
        idle,
        http=idle.protocol(),
        log_level="error",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        limit_concurrency=limits.MAX_CONNECTIONS,
        timeout_keep_alive=round(limits.IDLE_S),
        timeout_graceful_shutdown=round(limits.GRACE_S) + 3,
        ws_max_size=limits.MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,
    )
    server = uvicorn.Server(config)
    # uvicorn raises the signal again when it has stopped.
    usual = {number: signal.signal(number, server.handle_exit) for number in (signal.SIGINT, signal.SIGTERM)}
    tasks = [asyncio.create_task(closing.follow(server)), asyncio.create_task(idle.sweep())]
    try:
        await server.serve([listening])
    finally:
        for task in tasks:
            task.cancel()
        for number, handler in usual.items():
            signal.signal(number, handler)
