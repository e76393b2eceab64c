"""Closing connections that have no request under way. uvicorn waits for ever for a request's header to be finished."""

import asyncio
import time
from dataclasses import dataclass, field
from typing import Any, cast

import uvicorn
from starlette.types import ASGIApp, Receive, Scope, Send

from wordshape.serve import limits


@dataclass
class _Connection:
    transport: asyncio.BaseTransport
    n_requests: int = 0  # that are under way
    idle_since: float = field(default_factory=time.monotonic)


class IdleWatch:
    """Middleware, which sees the requests, and a `protocol` for uvicorn, which sees the connections."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._connections: dict[tuple[Any, ...], _Connection] = {}  # by the addresses of both ends

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection = self._connections.get((*(scope.get("client") or ()), *(scope.get("server") or ())))
        if connection is None:
            return await self._app(scope, receive, send)
        connection.n_requests += 1
        try:
            await self._app(scope, receive, send)
        finally:
            connection.n_requests, connection.idle_since = connection.n_requests - 1, time.monotonic()

    def protocol(self) -> type[asyncio.Protocol]:
        """It notes each connection, and hands it to the protocol that uvicorn would have used."""
        connections, usual = self._connections, uvicorn.Config(self, http="h11", log_config=None)
        usual.load()

        class Noting(asyncio.Protocol):
            def __init__(self, **settings: Any) -> None:
                self._usual = cast(Any, usual.http_protocol_class)(**settings)

            def connection_made(self, transport: asyncio.BaseTransport) -> None:
                peer, own = (transport.get_extra_info(end) or () for end in ("peername", "sockname"))
                connections[(*peer[:2], *own[:2])] = _Connection(transport)
                transport.set_protocol(self._usual)
                self._usual.connection_made(transport)

        return Noting

    async def sweep(self) -> None:
        """Runs until it is cancelled."""
        while True:
            await asyncio.sleep(limits.IDLE_S / 30)
            for ends, connection in list(self._connections.items()):
                if not connection.n_requests and time.monotonic() > connection.idle_since + limits.IDLE_S:
                    connection.transport.close()
                if connection.transport.is_closing():
                    del self._connections[ends]
