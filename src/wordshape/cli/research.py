"""Commands that show the method at work."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from wordshape.cli import options
from wordshape.cli.console import complain, progress_bars, rate, say, table
from wordshape.errors import AudioError
from wordshape.names import Study


def demo(threads: options.Threads = None) -> None:
    """Compare structure with a word HMM on synthetic voices. Needs no data and no download."""
    from wordshape.demo import ABOUT, compare

    say(ABOUT)
    with progress_bars() as progress:
        rows = [(name, rate(adults), rate(children)) for name, adults, children in compare(progress)]
    table(["Method", "Unseen adults", "Children"], rows)
    say()
    say("Next: `wordshape studio` to teach it your own words, or `wordshape train --help`.")


def structure(
    inputs: options.Inputs,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE.npz", help="Write the arrays.")] = None,
    plot: Annotated[Path | None, Option(metavar="FILE.png", help="Draw the first six clips, and overlay them.")] = None,
    stream_width: options.StreamWidth = 1,
    events: options.Events = None,
    root: options.Root = True,
    full_covariance: options.FullCovariance = False,
    delta_streams: options.DeltaStreams = False,
    invariant: options.Invariant = False,
    channel: options.Channel = None,
    threads: options.Threads = None,
) -> None:
    """Compute the structure of recordings."""
    options.check_output(output, *inputs)
    options.check_output(plot, *inputs)
    from wordshape.corpus import read_inputs
    from wordshape.shapes import save_shapes, shapes_of
    from wordshape.structure import Recipe, structure_distance

    if plot:
        with options.extra("plot"):
            from wordshape.report import write_structure_plot
    recipe = Recipe().shaped(events, stream_width, root, full_covariance, delta_streams, invariant)
    clips, shapes = read_inputs(inputs, channel), []
    with progress_bars() as progress:
        for shape in shapes_of(clips, recipe, progress):
            if isinstance(shape, AudioError):
                complain(shape)
                continue
            shapes.append(shape)
            cells = [shape.clip.name, f"{shape.start_s:.2f} to {shape.end_s:.2f} s", f"{recipe.n_edges} edges"]
            if len(shapes) > 1:
                distance = structure_distance(shapes[0].edges, shape.edges, recipe.n_events)
                cells.append(f"distance from the first {distance:.2f}")
            say(*cells)
    if output and shapes:
        save_shapes(shapes, output)
    if plot and shapes:
        write_structure_plot(shapes, plot)
    raise Exit(int(len(shapes) < len(clips)))


def reproduce(
    output: Annotated[Path, Option("--output", "-o", metavar="FOLDER", help="For the report, and to resume from.")],
    studies: Annotated[
        list[Study] | None, Argument(metavar="[STUDY]...", help=f"Any of {', '.join(Study)}. All by default.")
    ] = None,
    quick: Annotated[bool, Option("--quick", help="Every study on less data, in a minute or two.")] = False,
    corpus: Annotated[Path | None, Option(help="Use these recordings, with half the speakers held out.")] = None,
    test_corpus: Annotated[Path | None, Option(help="Test on these, and train on all of --corpus.")] = None,
    lexicon: Annotated[Path | None, Option(help="Lines of: word, a tab, its morae or vowels.")] = None,
    frontend: options.Frontend = None,
    encoder: options.Encoder = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
) -> None:
    """Run the experiments of both papers, and write a report."""
    with options.extra("plot"):
        from wordshape.studies import Request, reproduce

    request = Request(output, quick, corpus, test_corpus, lexicon, frontend, encoder, seed)
    with progress_bars() as progress:
        findings = reproduce(request, studies or list(Study), scheduler=scheduler, progress=progress)
    for finding in findings:
        for line in finding.summary():
            say(line)
    say()
    say(f"The report is {output / 'report.html'}.")
