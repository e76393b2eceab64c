"""The token that keeps the computer's other users out, and opening the page with it."""

import html
import os
import secrets
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_state_path

from wordshape.files import replacing

_TOKEN_BYTES = 24
_OPENING_S = 60  # for a browser to start


def lasting_token() -> str:
    """This user's, from a file that only they can read. It is kept apart from the recordings, which get passed on."""
    path = user_state_path("wordshape", appauthor=False, ensure_exists=True) / "studio-token"
    if not path.exists() or path.stat().st_size < 2 * _TOKEN_BYTES:
        with replacing(path) as draft:
            draft.touch(0o600)
            draft.write_text(secrets.token_hex(_TOKEN_BYTES))
        path.chmod(0o600)
    return path.read_text().strip()


@contextmanager
def opening(link: str) -> Iterator[None]:
    """Open the link through a private file, because every user can read a browser's command line.

    The file is in the home folder, and not hidden: a browser that is a snap can read nothing else.
    """
    handle, name = tempfile.mkstemp(".html", "wordshape-studio-", Path.home())
    with os.fdopen(handle, "w") as file:
        file.write(f'<!doctype html><meta http-equiv="refresh" content="0;url={html.escape(link)}">')
    threading.Thread(target=webbrowser.open, args=[Path(name).as_uri()], daemon=True).start()
    tidying = threading.Timer(_OPENING_S, Path(name).unlink, [True])
    tidying.start()
    try:
        yield
    finally:
        tidying.cancel()
        Path(name).unlink(missing_ok=True)
