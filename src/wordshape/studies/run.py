"""From a request to a folder with the report and its raw numbers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache

from wordshape.errors import SettingError, SetupError
from wordshape.frontend.encoder import Encoder
from wordshape.names import Frontend, Study
from wordshape.parallel import Progress, silent
from wordshape.report import Claim, Section, write_page
from wordshape.studies import discriminative, ensembles, jobs, methods
from wordshape.studies.data import Data, Request, japanese_data, own_data, vowel_data
from wordshape.studies.finding import Finding
from wordshape.studies.lab import Lab
from wordshape.tables import write_csv

_STUDIES: dict[Study, Callable[[Lab], Finding]] = {
    Study.EDGES: ensembles.edges,
    Study.ENSEMBLE: ensembles.ensemble,
    Study.GRID: ensembles.grid,
    Study.CHOICE: ensembles.choice,
    Study.METHODS: methods.methods,
    Study.SPEAKERS: methods.speakers,
    Study.WARP: discriminative.warp,
    Study.SVM: discriminative.svm,
    Study.ERRORS: discriminative.errors,
}
_INTRODUCTION = (
    "Qiao, Asakawa and Minematsu, “Random discriminant structure analysis for automatic recognition of connected "
    "vowels”; and Zhang, Ozaki, Saito, Minematsu and Hirose, “Use of invariant and structural features in "
    "discriminative models for isolated word speech recognition”. Their recordings are not available, so our figures "
    "are on other data: compare the claims, and not the levels. Where a paper says “little”, the verdict names our bar."
)


def reproduce(
    request: Request, studies: Sequence[Study], *, scheduler: str | None = None, progress: Progress = silent
) -> list[Finding]:
    """Run the studies, or what is left of them, and write `report.html` and a CSV file for each."""
    if request.corpus is None and (request.test_corpus or request.lexicon):
        raise SettingError("--test-corpus and --lexicon go with --corpus.")
    frontend = request.frontend or Frontend.WHISPER
    if frontend == Frontend.WHISPER:
        Encoder.open(request.encoder)

    @cache
    def data_for(japanese: bool) -> Data:
        return (
            own_data(request, request.corpus)
            if request.corpus
            else (japanese_data if japanese else vowel_data)(request)
        )

    findings, store = [], request.folder / "progress"
    with _backend(scheduler):
        for study in dict.fromkeys(map(Study, studies)):
            try:
                data = data_for(study in (Study.SVM, Study.ERRORS) and request.corpus is None)
            except SetupError as error:
                findings.append(
                    Finding(Section(f"The study “{study}”", claims=[Claim("It was not run.", None, str(error))]))
                )
                continue
            store.mkdir(parents=True, exist_ok=True)
            bench = jobs.Bench(data, request.seed, frontend, request.encoder)
            finding = _STUDIES[study](Lab(bench, store, request.quick, f"Study {study}", progress))
            write_csv(request.folder / f"{study}.csv", finding.columns, finding.rows)
            findings.append(replace(finding, section=replace(finding.section, data=data.about)))
    jobs.forget()
    notes = f" The hybrid has the {frontend} front end." + " This is a quick run, on little data." * request.quick
    request.folder.mkdir(parents=True, exist_ok=True)
    write_page(
        request.folder / "report.html", "Both papers, reproduced", _INTRODUCTION + notes, [f.section for f in findings]
    )
    return findings


@contextmanager
def _backend(scheduler: str | None) -> Iterator[None]:
    if scheduler is None:
        yield
        return
    from joblib import parallel_config

    try:
        from distributed import Client

        client = Client(scheduler, timeout=10)  # type: ignore[no-untyped-call,unused-ignore]
    except ModuleNotFoundError as error:
        raise SetupError("--scheduler needs Dask: pip install distributed") from error
    except (OSError, ValueError) as error:
        raise SetupError(f'No Dask scheduler answers at "{scheduler}".') from error
    with client, parallel_config("dask"):
        yield
