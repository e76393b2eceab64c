"""The studio: teach, try and see words in the browser."""

import asyncio
import logging
import threading
import webbrowser
from pathlib import Path

from wordshape.serve.runner import address_of, bind, serve_http
from wordshape.studio.app import make_app

__all__ = ["make_app", "run_studio"]


def run_studio(folder: Path, port: int, frontend: str | None, encoder: Path | None, *, open_browser: bool) -> None:
    """Serve the page on loopback until SIGTERM or Ctrl-C."""
    listening = bind("127.0.0.1", port)
    app, address = make_app(folder, frontend, encoder), f"http://{address_of(listening)}"
    logging.getLogger("wordshape").info(
        f'The studio is at {address} and keeps its recordings in "{folder}". Ctrl-C stops it.'
    )
    if open_browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    asyncio.run(serve_http(app, listening))
