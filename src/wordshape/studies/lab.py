"""Running jobs through joblib, and keeping each result on disk as it comes, so that an interrupted run resumes."""

import hashlib
import json
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from wordshape.files import replacing
from wordshape.parallel import Progress, spread
from wordshape.studies.jobs import Bench

Job = tuple[Callable[..., Any], *tuple[Any, ...]]
"""A function of `jobs`, and its arguments after the bench."""


@dataclass(frozen=True)
class Lab:
    bench: Bench
    folder: Path
    quick: bool
    stage: str
    progress: Progress

    def run(self, jobs: Sequence[Job]) -> list[Any]:
        paths = [self._path(job) for job in jobs]
        results = {}
        for path in paths:
            with suppress(FileNotFoundError, ValueError):
                results[path] = json.loads(path.read_bytes())
        missing = {path: job for path, job in zip(paths, jobs, strict=True) if path not in results}
        done = spread(
            partial(_run, self.bench), list(missing.values()), stage=self.stage, progress=self.progress, batch=1
        )
        for path, result in zip(missing, done, strict=True):
            results[path] = result
            with replacing(path) as draft:
                draft.write_text(json.dumps(result))
        return [results[path] for path in paths]

    def _path(self, job: Job) -> Path:
        bench = self.bench
        key = (
            _code(),
            bench.data.fingerprint,
            bench.seed,
            bench.frontend,
            str(bench.encoder),
            job[0].__name__,
            *job[1:],
        )
        return self.folder / f"{hashlib.sha256(json.dumps(key).encode()).hexdigest()[:24]}.json"


def _run(bench: Bench, job: Job) -> Any:
    return job[0](bench, *job[1:])


@cache
def _code() -> int:
    """Changes with the code that measures, so that a result from other code is never taken up."""
    package = Path(__file__).parents[1]
    parts = ("audio", "classify", "frontend", "hmm", "recognizer", "structure", "synth", "training")
    kinds = (".py", ".json", ".safetensors")
    files = [file for part in parts for file in sorted((package / part).rglob("*")) if file.suffix in kinds]
    return zlib.crc32(b"".join(file.read_bytes() for file in [*files, package / "studies" / "jobs.py"]))
