"""Work spread over this process's cores, or over whichever joblib backend the caller has chosen."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache, partial
from itertools import chain, islice
from typing import Any

from threadpoolctl import ThreadpoolController

type Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the steps done and the steps in all."""

_AHEAD = 8  # jobs for each thread, which bounds the outputs that wait in memory

_most_threads = ContextVar[int | None]("most_threads", default=None)
_in_worker = ContextVar("in_worker", default=False)


def silent(stage: str, done: int, total: int) -> None:
    """The `Progress` that shows nothing."""


@contextmanager
def limited_to(threads: int | None) -> Iterator[None]:
    """What is begun within this uses no more than so many threads. None leaves the limit as it is."""
    token = _most_threads.set(min(filter(None, (threads, _most_threads.get())), default=None))
    try:
        yield
    finally:
        _most_threads.reset(token)


def n_threads() -> int:
    """How many threads a call may use: the least of the cores, our own limit and joblib's `n_jobs`."""
    if (most := _most_threads.get()) == 1:  # which spares the import
        return 1
    from joblib.parallel import SequentialBackend, get_active_backend

    backend, n_jobs = get_active_backend()
    if isinstance(backend, SequentialBackend):
        return 1
    cores, n_jobs = _cores(), n_jobs or -1
    return max(min(cores, most or cores, n_jobs if n_jobs > 0 else cores + 1 + n_jobs), 1)


@cache
def _cores() -> int:
    """joblib's count allows for the process's affinity, and for a container's quota."""
    from joblib import cpu_count

    return int(cpu_count())


def has_workers() -> bool:
    """Whether the caller has chosen a joblib backend that works outside this process, such as a Dask cluster."""
    from joblib.parallel import get_active_backend

    return not _in_worker.get() and not getattr(get_active_backend(prefer="threads")[0], "supports_sharedmem", False)


@cache
def _pools() -> Any:
    import scipy.linalg  # noqa: F401 (Numba loads its BLAS later, and the controller finds only those that are loaded)

    return ThreadpoolController().select(user_api="blas")


@cache
def _passing_control() -> Any:
    """A limit on nothing. threadpoolctl ignores all threads but the one that last set a limit, until it leaves one."""
    return _pools().select(user_api=[]).limit()


class _SingleThreadedBlas(AbstractContextManager[bool]):
    """BLAS's threads are slower on a word's small matrices, go on spinning afterwards, and change a sum's rounding.

    The thread count belongs to the process, so overlapping users share one limit. Entering tells whether the limit
    changes anything. Never hold it across a `yield`, and call the user's code only through `unlimited`.
    """

    def __init__(self) -> None:
        self._lock, self._users, self._usual = threading.Lock(), 0, list[int]()
        self._own = threading.local()

    def __enter__(self) -> bool:
        self._hold(1)
        return self._matters()

    def __exit__(self, *raised: object) -> None:
        self._hold(-1)

    @contextmanager
    def lifted(self) -> Iterator[None]:
        """Let go for a while of all that this thread holds."""
        self._hold(-(depth := getattr(self._own, "depth", 0)))
        try:
            yield
        finally:
            self._hold(depth)

    def _hold(self, change: int) -> None:
        with self._lock:
            if change and self._users == 0:
                self._usual = [pool.num_threads for pool in _pools().lib_controllers]
                self._set([1] * len(self._usual))
            self._users += change
            self._own.depth = getattr(self._own, "depth", 0) + change
            if change and self._users == 0:
                self._set(self._usual)

    def _matters(self) -> bool:
        return any(count != 1 for count in self._usual)

    def _set(self, counts: list[int]) -> None:
        if self._matters():
            with _passing_control():
                for pool, count in zip(_pools().lib_controllers, counts, strict=True):
                    pool.set_num_threads(count)


single_threaded_blas = _SingleThreadedBlas()


def unlimited(progress: Progress) -> Progress:
    """The same, but with BLAS as its caller had it, from wherever it is called."""

    def report(stage: str, done: int, total: int) -> None:
        with single_threaded_blas.lifted():
            progress(stage, done, total)

    return silent if progress is silent else report


def spread[Item, Output](
    function: Callable[[Item], Output],
    items: Sequence[Item],
    *,
    stage: str = "",
    progress: Progress = silent,
    batch: int = 64,
    local: bool = False,
) -> Iterator[Output]:
    """Give `function(item)` for each item, in order, computed in batches of at most `batch`.

    The default is one thread a core, since the kernels release the GIL. `local` keeps the work on this machine whatever
    the joblib backend, for functions that are costly to send.
    """
    parts: Iterable[list[Output]]
    if len(items) <= 1:
        parts = map(partial(_run, function, threads=_most_threads.get()), [items])
    else:
        size = max(1, min(batch, len(items) // (4 * n_threads())))
        batches = [items[start : start + size] for start in range(0, len(items), size)]
        if not local and has_workers():
            parts = _on_workers(partial(_run, function), batches)
        else:
            parts = _in_threads(partial(_run, function), batches, n_threads())
    return _counted(chain.from_iterable(parts), stage, len(items), unlimited(progress))


def spread_lazily[Item, Output](function: Callable[[Item], Output], items: Iterable[Item]) -> Iterator[Output]:
    """As `spread` in this machine's threads, for items that are made as they are needed, in the caller's thread."""
    return chain.from_iterable(_in_threads(partial(_run, function), ([item] for item in items), n_threads()))


def _counted[Output](outputs: Iterator[Output], stage: str, total: int, progress: Progress) -> Iterator[Output]:
    progress(stage, 0, total)
    for done, output in enumerate(outputs, 1):
        progress(stage, done, total)
        yield output


def _run[Item, Output](
    function: Callable[[Item], Output], items: Sequence[Item], threads: int | None = 1
) -> list[Output]:
    token = _in_worker.set(True)
    try:
        with limited_to(threads), single_threaded_blas:
            return [function(item) for item in items]
    finally:
        _in_worker.reset(token)


def _on_workers[Item, Output](run: Callable[[Item], Output], jobs: Iterable[Item]) -> Iterator[Output]:
    from joblib import Parallel, delayed
    from joblib.parallel import get_active_backend

    yield from Parallel(get_active_backend()[1] or -1, return_as="generator")(map(delayed(run), jobs))


def _in_threads[Item, Output](run: Callable[[Item], Output], jobs: Iterable[Item], count: int) -> Iterator[Output]:
    """joblib's own threads poll for results, which takes longer than most jobs, and run ahead without a bound."""
    if count == 1:
        yield from map(run, jobs)
        return
    pool, jobs, waiting = ThreadPoolExecutor(count), iter(jobs), deque[Future[Output]]()
    try:
        while True:
            with single_threaded_blas as limiting:
                waiting.extend(pool.submit(run, job) for job in islice(jobs, _AHEAD * count - len(waiting)))
                # A job holds the limit for the whole process, so none may run while the caller's code does.
                wait(waiting if limiting else islice(waiting, 1))
            if not waiting:
                return
            while waiting and waiting[0].done():
                yield waiting.popleft().result()
    finally:
        pool.shutdown(wait=not waiting, cancel_futures=True)
