"""Work spread over every core, or over whichever joblib backend the caller has chosen."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache, partial
from typing import Any, TypeAlias, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Output = TypeVar("Output")

Progress: TypeAlias = Callable[[str, int, int], None]
"""Called with a stage's name, the steps done and the steps in all."""

MANY_CLIPS = 500
"""From about here, forking costs less than threads lose in handing the GIL back and forth."""

N_CORES = os.cpu_count() or 1
_PID = os.getpid()  # a forked child has none of its parent's threads
_worker = threading.local()


def silent(stage: str, done: int, total: int) -> None:
    """The `Progress` that shows nothing."""


def free_cores() -> int:
    """How many cores one call may use: all, unless it is part of work that is already spread over them."""
    return 1 if getattr(_worker, "busy", False) or os.getpid() != _PID else N_CORES


@cache
def _pools() -> Any:
    import scipy.linalg  # noqa: F401 (the controller finds only the BLAS libraries that are loaded)

    return ThreadpoolController().select(user_api="blas")


@cache
def _passing_control() -> Any:
    """A limit on nothing. threadpoolctl ignores all threads but the one that last set a limit, until it leaves one."""
    return _pools().select(user_api=[]).limit()


def _set_threads(counts: list[int]) -> None:
    with _passing_control():
        for pool, count in zip(_pools().lib_controllers, counts, strict=True):
            pool.set_num_threads(count)


class _SingleThreadedBlas(AbstractContextManager[None]):
    """BLAS's threads are slower on a word's small matrices, and go on spinning afterwards.

    The thread count belongs to the process, so overlapping users share one limit.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0

    def __enter__(self) -> None:
        with self._lock:
            if self._users == 0:
                self._usual = [pool.num_threads for pool in _pools().lib_controllers]
                _set_threads([1] * len(self._usual))
            self._users += 1

    def __exit__(self, *raised: object) -> None:
        with self._lock:
            self._users -= 1
            if self._users == 0:
                _set_threads(self._usual)


single_threaded_blas = _SingleThreadedBlas()


def spread(
    function: Callable[[Item], Output],
    items: Sequence[Item],
    *,
    stage: str = "",
    progress: Progress = silent,
    batch: int = 64,
    local: bool = False,
    fork: bool = False,
) -> Iterator[Output]:
    """Yield `function(item)` for each item, in order, computed in batches of at most `batch`.

    The default is one thread a core, since the kernels release the GIL. `local` keeps the work on this machine whatever
    the joblib backend, for functions that are costly to send. `fork` prefers processes where that is safe, for many
    short calls whose outputs can be pickled.
    """
    outputs: Iterator[Output]
    if len(items) <= 1 or getattr(_worker, "busy", False):
        outputs = map(function, items)
    else:
        outputs = (output for part in _in_batches(function, items, batch, local, fork) for output in part)
    progress(stage, 0, len(items))
    for done, output in enumerate(outputs, 1):
        progress(stage, done, len(items))
        yield output


def spread_stream(function: Callable[[Item], Output], items: Iterable[Item]) -> Iterator[Output]:
    """As `spread` in this machine's threads, for items that are made as they are needed, in the caller's thread."""
    from joblib import cpu_count
    from joblib.parallel import ThreadingBackend, get_active_backend

    backend, n_jobs = get_active_backend(prefer="threads", require="sharedmem")
    n_workers = n_jobs if n_jobs and n_jobs > 1 else cpu_count()
    with single_threaded_blas:
        if getattr(_worker, "busy", False) or not isinstance(backend, ThreadingBackend):
            yield from map(function, items)
        else:
            yield from _in_order(ThreadPoolExecutor(n_workers), lambda one: _run(function, [one])[0], items, n_workers)


def has_workers() -> bool:
    """Whether the caller has chosen a joblib backend that works outside this process, such as a Dask cluster."""
    from joblib.parallel import get_active_backend

    return not getattr(get_active_backend(prefer="threads")[0], "supports_sharedmem", False)


def _run(function: Callable[[Item], Output], items: Sequence[Item]) -> list[Output]:
    _worker.busy = True
    try:
        return [function(item) for item in items]
    finally:
        _worker.busy = False


def _in_batches(
    function: Callable[[Item], Output], items: Sequence[Item], batch: int, local: bool, fork: bool
) -> Iterator[list[Output]]:
    from joblib import Parallel, cpu_count, delayed
    from joblib.parallel import ThreadingBackend, get_active_backend

    require = "sharedmem" if local else None
    backend, n_jobs = get_active_backend(prefer="threads", require=require)
    n_workers = n_jobs if n_jobs and n_jobs > 1 else cpu_count()
    size = max(1, min(batch, len(items) // (4 * n_workers)))
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    with single_threaded_blas:
        if not isinstance(backend, ThreadingBackend):
            yield from Parallel(-1, require=require, return_as="generator")(
                delayed(_run)(function, part) for part in batches
            )
        elif fork and n_workers > 1 and _can_fork():
            yield _run(function, batches[0][:1])  # so that kernels are compiled or loaded once, and inherited
            batches[0] = batches[0][1:]
            pool = ProcessPoolExecutor(n_workers, multiprocessing.get_context("fork"), _inherit, (function, batches))
            yield from _in_order(pool, _run_inherited, range(len(batches)), n_workers)
        else:  # joblib's own threads poll for results, which takes longer than most of our batches
            yield from _in_order(ThreadPoolExecutor(n_workers), partial(_run, function), batches, n_workers)


def _in_order(pool: Executor, run: Callable[[Item], Output], items: Iterable[Item], n_workers: int) -> Iterator[Output]:
    waiting, finished = deque[Future[Output]](), False
    try:
        for item in items:
            waiting.append(pool.submit(run, item))
            if len(waiting) > 8 * n_workers:  # which bounds the outputs that wait in memory
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
        finished = True
    finally:
        pool.shutdown(wait=finished, cancel_futures=True)


def _can_fork() -> bool:
    """Another thread could be holding a lock, which a forked child would wait on for ever."""
    return sys.platform == "linux" and threading.active_count() == 1 and multiprocessing.parent_process() is None


def _inherit(function: Callable[[Item], Output], batches: list[Sequence[Item]]) -> None:
    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    _worker.function, _worker.batches = function, batches
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to deal with
    threading.Thread(target=leave_with_parent, daemon=True).start()


def _run_inherited(index: int) -> list[Any]:
    return _run(_worker.function, _worker.batches[index])
