"""How every Numba kernel is compiled."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, cast

import numpy as np
from numba import njit
from numba.core import event

# Reordering sums lets loops vectorise. The rules for NaN and infinity stay as they are.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "arcp", "nsz"}}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, and keep the result on disk where anything is writable."""
    try:
        return cast(Function, njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # Numba found no writable folder for its cache
        return cast(Function, njit(**_OPTIONS)(function))


@kernel
def log32(value: Any) -> Any:
    """The natural log of a positive float32, to its last bit or two. Loops over libm's own do not vectorise.

    Numba's cache does not see edits here from the kernels that call it: delete their `__pycache__` after one.
    """
    bits = np.float32(value).view(np.int32)
    exponent = np.int32(bits - np.int32(0x3F3504F3)) >> np.int32(23)  # leaves a factor between 1/√2 and √2
    factor = np.int32(bits - (exponent << np.int32(23))).view(np.float32)
    z = (factor - np.float32(1)) / (factor + np.float32(1))
    square = z * z
    series = np.float32(2) + square * (np.float32(2 / 3) + square * (np.float32(2 / 5) + square * np.float32(2 / 7)))
    return np.float32(np.int32(exponent)) * np.float32(0.6931472) + z * series


class _Announcer(event.Listener):  # type: ignore[misc]
    announced = False

    def on_start(self, started: Any) -> None:
        if not self.announced:
            self.announced = True
            logging.getLogger("wordshape").info("Compiling for this processor. This happens once for each feature.")

    def on_end(self, ended: Any) -> None:
        pass


def announcing_compilation() -> AbstractContextManager[None]:
    """Within this, the first compilation is logged, which would otherwise look like a hang."""
    return cast(AbstractContextManager[None], event.install_listener("numba:compile", _Announcer()))
