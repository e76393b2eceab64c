"""How every Numba kernel is compiled."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# Reordering sums lets loops vectorise. The rules for NaN and infinity stay as they are.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "arcp", "nsz"}}


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the result on disk where anything is writable."""
    try:
        return cast(Function, njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # Numba found no writable folder for its cache
        return cast(Function, njit(**_OPTIONS)(function))


class _Announcer(event.Listener):  # type: ignore[misc]
    """Logs the first compilation, which would otherwise look like a hang."""

    announced = False

    def on_start(self, started: Any) -> None:
        if not self.announced and started.data["dispatcher"].py_func.__module__.startswith("wordshape."):
            self.announced = True
            logging.getLogger("wordshape").info("Compiling for this processor. This happens once per install.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
