"""The studio: teach, try and see words in the browser."""

import asyncio
import logging
from contextlib import nullcontext
from pathlib import Path

from wordshape.serve.runner import address_of, bind, serve_http
from wordshape.studio.access import lasting_token, opening
from wordshape.studio.app import make_app

__all__ = ["make_app", "run_studio"]


def run_studio(folder: Path, port: int, frontend: str | None, encoder: Path | None, *, open_browser: bool) -> None:
    """Serve the page on loopback until SIGTERM or Ctrl-C."""
    listening, token = bind("127.0.0.1", port), lasting_token()
    app, link = make_app(folder, frontend, encoder, token=token), f"http://{address_of(listening)}/?token={token}"
    logging.getLogger("wordshape").info(
        f'The studio is at {link} and keeps its recordings in "{folder}". Ctrl-C stops it.'
    )
    with opening(link) if open_browser else nullcontext():
        asyncio.run(serve_http(app, listening))
