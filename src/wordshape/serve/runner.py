"""Running an ASGI app on uvicorn, with limits on connections."""

import asyncio
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from wordshape.errors import SetupError
from wordshape.parallel import N_CORES
from wordshape.serve import limits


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


class _Impatient(H11Protocol):
    """uvicorn waits for ever for a request's header to be finished. This closes such a connection."""

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._watch()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def on_response_complete(self) -> None:
        self._timer.cancel()
        self._watch()
        super().on_response_complete()  # type: ignore[no-untyped-call,unused-ignore]

    def _watch(self) -> None:
        self._timer = self.loop.call_later(limits.IDLE_S, self._close_if_waiting)

    def _close_if_waiting(self) -> None:
        if self.transport.get_protocol() is self and (self.cycle is None or self.cycle.response_complete):
            self.transport.close()


async def serve_http(app: ASGIApp, listening: socket.socket) -> None:
    """Serve until SIGTERM or Ctrl-C, let requests in progress finish, and return."""
    # Recognition runs in these threads. There are spare ones, so that a long clip does not hold up short ones.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(N_CORES + 2))
    config = uvicorn.Config(
        app,
        http=_Impatient,
        log_level="error",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        limit_concurrency=limits.MAX_CONNECTIONS,
        timeout_keep_alive=round(limits.IDLE_S),
        timeout_graceful_shutdown=5,
        ws_max_size=limits.MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,
    )
    server = uvicorn.Server(config)
    for number in (signal.SIGINT, signal.SIGTERM):  # uvicorn raises the signal again when it has stopped
        signal.signal(number, server.handle_exit)
    await server.serve([listening])
