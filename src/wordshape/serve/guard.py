"""Who may talk to a server: the holder of its token or, with no token, programs and its own pages on this computer."""

import ipaddress
import secrets
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


class Guard:
    def __init__(self, app: ASGIApp, token: str | None = None, open_paths: tuple[str, ...] = ()) -> None:
        self._app, self._token, self._open_paths = app, token, open_paths

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else self._refusal(HTTPConnection(scope))
        if refusal is None:
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await refusal(scope, receive, send)

    def _refusal(self, client: HTTPConnection) -> JSONResponse | None:
        if self._token:
            scheme, _, given = client.headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer":  # a browser cannot put a header on a WebSocket
                given = client.query_params.get("token", "") if client.scope["type"] == "websocket" else ""
            if client.scope["path"] in self._open_paths or secrets.compare_digest(given.encode(), self._token.encode()):
                return None
            return JSONResponse({"error": 'Send "Authorization: Bearer TOKEN".'}, 401, {"WWW-Authenticate": "Bearer"})
        # Any site can make a browser call loopback, under that site's own name or with that site as the origin.
        host = client.headers.get("host", "")
        try:
            local = is_loopback(urlsplit(f"//{host}").hostname)
        except ValueError:
            local = False
        embedded = client.headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and (
            client.headers.get("sec-fetch-dest") != "document"
        )
        if local and not embedded and client.headers.get("origin", f"http://{host}") == f"http://{host}":
            return None
        return JSONResponse({"error": "This server answers only its own pages, at localhost or 127.0.0.1."}, 403)
