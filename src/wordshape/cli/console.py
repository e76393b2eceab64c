"""Results go to stdout; progress and problems go to stderr."""

import json
import logging
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from wordshape.errors import WordshapeError
from wordshape.text import visible

if TYPE_CHECKING:
    from wordshape.parallel import Progress
    from wordshape.recognizer import Result


_PLAIN_EVERY_S = 10


def say(*cells: str) -> None:
    """One line, with tabs between the cells and nowhere else."""
    print("\t".join(map(visible, cells)), flush=True)


def say_json(value: Any) -> None:
    text = json.dumps(value, ensure_ascii=False)
    readable = (sys.stdout.encoding or "").lower() == "utf-8" and text.isprintable()
    print(text if readable else json.dumps(value), flush=True)


def remark(text: str) -> None:
    print(visible(text), file=sys.stderr, flush=True)


def complain(error: Exception) -> None:
    for line in error.args if isinstance(error, WordshapeError) else [str(error) or "There is not enough memory."]:
        remark(f"error: {line}")


class Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        remark(record.getMessage())
        if record.exc_info:
            traceback.print_exception(record.exc_info[1])


def describe(result: Result) -> list[str]:
    if result.best is None:
        return ["(no speech)"]
    heard = result.word or f"(unknown; closest is {result.best})"
    slots = [f"{name}={value}" for name, value in result.slots.items()]
    return [heard, f"{result.confidence:.2f}", *([result.intent or "", *slots] if result.intent or slots else [])]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def rate(percent: float | None) -> str:
    return "-" if percent is None else f"{percent:.1f}%"


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    shown = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        shown.add_row(*(Text(visible(cell)) for cell in row))
    print()
    Console().print(shown)


@contextmanager
def progress_bars(*, wanted: bool = True) -> Iterator[Progress]:
    """Bars on a terminal. Elsewhere, a plain line now and then once the work has proved long."""
    if not (wanted and sys.stderr.isatty()):
        due = time.monotonic() + _PLAIN_EVERY_S

        def line(stage: str, done: int, total: int) -> None:
            nonlocal due
            if wanted and time.monotonic() > due:
                due = time.monotonic() + _PLAIN_EVERY_S
                remark(f"{stage}: {done} of {total}")

        yield line
        return
    from rich.console import Console
    from rich.progress import Progress as Bars
    from rich.progress import TaskID

    tasks: dict[str, TaskID] = {}
    with Bars(console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()) as bars:

        def update(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage)
            bars.update(tasks[stage], completed=done, total=total)
            if done == total:
                bars.remove_task(tasks.pop(stage))

        yield update


@contextmanager
def level_meter[Item](chunks: Iterator[Item], level_db: Callable[[], float]) -> Iterator[Iterator[Item]]:
    """Pass the chunks on, and show the level on a terminal as they go by."""
    if not sys.stderr.isatty():
        yield chunks
        return
    from rich.console import Console
    from rich.live import Live

    def metered(live: Live) -> Iterator[Item]:
        due, loudest = 0.0, -99.0
        for chunk in chunks:
            yield chunk
            loudest = max(loudest, level_db())
            if time.monotonic() > due:
                bar = "#" * min(max(round((loudest + 70) * 30 / 70), 0), 30)
                live.update(f"level |{bar:.<30}| {loudest:4.0f} dB", refresh=True)
                due, loudest = time.monotonic() + 0.15, -99.0

    console = Console(stderr=True, highlight=False)
    with Live(console=console, auto_refresh=False, transient=True, redirect_stdout=sys.stdout.isatty()) as live:
        yield metered(live)
