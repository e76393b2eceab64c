"""Work spread over every core, or over whichever joblib backend the caller has chosen."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeAlias, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Output = TypeVar("Output")

Progress: TypeAlias = Callable[[str, int, int], None]
"""Called with a stage's name, the steps done and the steps in all."""

_worker = threading.local()


def silent(stage: str, done: int, total: int) -> None:
    """The `Progress` that shows nothing."""


@cache
def _pools() -> Any:
    import scipy.linalg  # noqa: F401 (the controller finds only the BLAS libraries that are loaded)

    return ThreadpoolController()


class _SingleThreadedBlas(AbstractContextManager[None]):
    """BLAS's thread count belongs to the process, so overlapping users share one limit."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0

    def __enter__(self) -> None:
        with self._lock:
            if self._users == 0:
                self._limit = _pools().limit(limits=1, user_api="blas")
            self._users += 1

    def __exit__(self, *raised: object) -> None:
        with self._lock:
            self._users -= 1
            if self._users == 0:
                self._limit.restore_original_limits()


single_threaded_blas = _SingleThreadedBlas()


def _run(function: Callable[[Item], Output], items: Sequence[Item]) -> list[Output]:
    _worker.busy = True
    try:
        return [function(item) for item in items]
    finally:
        _worker.busy = False


def spread(
    function: Callable[[Item], Output],
    items: Sequence[Item],
    *,
    stage: str = "",
    progress: Progress = silent,
    batch: int = 32,
    local: bool = False,
) -> Iterator[Output]:
    """Yield `function(item)` for each item, in order, computed in batches of at most `batch`.

    The default is one thread a core, since the kernels release the GIL. `local` keeps the work in this process
    whatever the joblib backend, for functions that share memory with the caller.
    """
    outputs: Iterator[Output]
    if len(items) <= 1 or getattr(_worker, "busy", False):
        outputs = map(function, items)
    else:
        outputs = _in_batches(function, items, batch, local)
    progress(stage, 0, len(items))
    for done, output in enumerate(outputs, 1):
        progress(stage, done, len(items))
        yield output


def _in_batches(function: Callable[[Item], Output], items: Sequence[Item], batch: int, local: bool) -> Iterator[Output]:
    from joblib import Parallel, cpu_count, delayed

    cores = cpu_count()
    size = max(1, min(batch, len(items) // (4 * cores)))
    # joblib runs ahead of a slow consumer, so waves bound how many outputs wait in memory.
    wave = size * max(32, 8 * cores)
    require = "sharedmem" if local else None
    with single_threaded_blas, Parallel(-1, prefer="threads", require=require, return_as="generator") as run:
        for first in range(0, len(items), wave):
            starts = range(first, min(first + wave, len(items)), size)
            for outputs in run(delayed(_run)(function, items[start : start + size]) for start in starts):
                yield from outputs
