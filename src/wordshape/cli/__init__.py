"""The `wordshape` command. It translates arguments and prints; each command imports what it needs when it runs."""

import gc
import io
import logging
import os
import signal
import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

import typer

from wordshape.cli import live, models, research, search, teach
from wordshape.cli.console import Notices, complain
from wordshape.errors import SettingError, WordshapeError

app = typer.Typer(
    help="Teach it your words with a few recordings. It then understands other people too, offline.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _prepared(command: Callable[..., None]) -> Callable[..., None]:
    """The command, held to its `--threads`, and with a notice if it has to compile."""

    @wraps(command)
    def run(**given: Any) -> None:
        from wordshape.jit import announcing_compilation
        from wordshape.parallel import limited_to

        with announcing_compilation(), limited_to(given.get("threads")):
            command(**given)

    return run


for command in (
    research.demo,
    teach.train,
    models.recognize,
    search.find,
    models.evaluate,
    models.inspect,
    models.encoder,
    live.listen,
    live.serve,
    live.studio,
    research.structure,
    research.reproduce,
):
    app.command()(_prepared(command))


def main() -> None:
    logger = logging.getLogger("wordshape")
    logger.setLevel(logging.INFO)
    logger.handlers = [Notices()]
    # Work is spread over clips. BLAS's own threads would only spin beside ours, and take time to start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Loading Numba makes so many objects that collecting them at the usual rate takes a tenth of a second.
    gc.set_threshold(250_000)
    try:
        app(prog_name="wordshape")
    except SystemExit as leaving:
        if leaving.code == 128 + signal.SIGINT:  # without waiting for worker threads to finish their jobs
            os._exit(leaving.code)
        raise
    except (WordshapeError, OSError, MemoryError) as error:
        complain(error)
        sys.exit(2 if isinstance(error, SettingError) else 1)
    finally:
        gc.freeze()  # nor is there any point in collecting them on the way out
