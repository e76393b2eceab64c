"""The command that searches recordings."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from wordshape.cli import options
from wordshape.cli.console import complain, describe, progress_bars, remark, say, say_json
from wordshape.errors import AudioError, SettingError
from wordshape.names import SENSITIVITY

if TYPE_CHECKING:
    from wordshape.search import Found, Searched


def find(
    model: options.Model,
    inputs: options.Inputs,
    top: Annotated[
        int | None, Option(min=1, metavar="N", help="Give each word's N best candidates, accepted or not.")
    ] = None,
    json: options.Json = False,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Also write .csv, .txt (Audacity), .TextGrid or .eaf (ELAN).")
    ] = None,
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Also write a page that plays each find, best first.")
    ] = None,
    sensitivity: options.Sensitivity = SENSITIVITY,
    encoder: options.Encoder = None,
    channel: options.Channel = None,
    threads: options.Threads = None,
) -> None:
    """Find every occurrence of the words in recordings of any length."""
    from wordshape.listen.labels import claim
    from wordshape.recognizer import Recognizer
    from wordshape.search import Found, best_of, recordings_of, search, write_finds

    recordings = recordings_of(inputs, channel)
    options.check_labels(output, len(recordings))
    options.check_output(report, model, *inputs, *(Path(one.name) for one in recordings))
    if report and output and report.resolve() == output.resolve():
        raise SettingError("-o and --report name the same file.")
    if report:
        with options.extra("plot"):
            from wordshape.report import write_finds_page
    recognizer = Recognizer.load(model, encoder=encoder, sensitivity=sensitivity)
    done: list[Searched] = []

    def noted(searched: Iterator[Searched]) -> Iterator[Searched]:
        for one in searched:
            done.append(replace(one, results=()))
            if one.problem:
                complain(AudioError(one.problem))
                if json:
                    say_json({"path": one.recording.name, "error": one.problem})
            yield one

    finds: list[Found] = []
    with progress_bars() as progress:
        searched = noted(search(recognizer, recordings, top=top, progress=progress))
        in_order = (Found(one.recording, result) for one in searched for result in one.results)
        for found in best_of(searched, top) if top else in_order:
            finds.append(found)
            _show(found, json)
    if seconds := {one.recording: one.seconds for one in done if one.seconds}:
        if output:
            write_finds(finds, claim(output), seconds)
        if report:
            write_finds_page(finds, recognizer.words, report)
        if not finds:
            others = recordings[0].other_channels() if len(recordings) == 1 else ""
            remark(f"Nothing was found.{' --top 10 shows the closest matches.' * (not top)} {others}".rstrip())
    raise Exit(int(any(one.problem for one in done)))


def _show(found: Found, json: bool) -> None:
    recording, result = found
    if json:
        say_json(result.to_json(recording.name))
    else:
        say(
            recording.name, f"{result.start:.2f}", f"{result.end:.2f}", describe(result)[0], f"{result.confidence:#.2g}"
        )
