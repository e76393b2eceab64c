"""Writing a file so that it is either whole or untouched."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wordshape.errors import InputError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a hidden path beside `path` to write to. It takes the place of `path` only if the block succeeds."""
    target = Path(path).resolve()
    draft = target.parent / f".{secrets.token_hex(8)}{target.suffix}"
    if os.path.lexists(target) and not target.is_file():  # such as /dev/null, which root could replace
        raise InputError(f"{path}: cannot be written: it is not an ordinary file.")
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror or error}.") from error
    finally:
        if os.path.lexists(draft):
            draft.unlink()
