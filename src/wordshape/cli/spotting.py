"""What `wordshape evaluate` adds for long recordings."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from wordshape.cli.console import rate, remark, say, table
from wordshape.errors import CorpusError, ModelError, SettingError

if TYPE_CHECKING:
    from wordshape.corpus import Corpus
    from wordshape.evaluate import Evaluation
    from wordshape.evaluate.spotting import SpottingEvaluation
    from wordshape.parallel import Progress
    from wordshape.recognizer import Recognizer

Spot = Annotated[
    bool | None,
    Option(
        "--spot/--no-spot",
        help="Also count misses and false alarms in the whole recordings. The default for labelled long ones.",
    ),
]


def check(spot: bool | None, has_model: bool) -> None:
    if spot and not has_model:
        raise SettingError("--spot tests a trained model. Give one with --model.")


def measure(
    spot: bool | None, recognizer: Recognizer, corpus: Corpus, clips: Evaluation, progress: Progress
) -> SpottingEvaluation | None:
    """`clips` is the corpus's evaluation clip by clip, which has already refused or named the bad rows."""
    from wordshape.corpus import Corpus
    from wordshape.evaluate.spotting import evaluate_spotting, is_running_speech

    if not (is_running_speech(corpus) if spot is None else spot):
        return None
    usable = Corpus(outcome.clip for outcome in clips.outcomes)
    try:
        evaluation = evaluate_spotting(recognizer, usable, skip_bad=True, progress=progress)
    except (CorpusError, ModelError) as error:
        if spot:
            raise
        remark(f"Misses and false alarms were not counted. {error}")
        return None
    for problem in evaluation.skipped:
        remark(f"Not counted in the middle of talk: {problem}")
    return evaluation


def show(evaluation: SpottingEvaluation) -> None:
    tally = evaluation.tally()
    say("")
    say(f"In the middle of talk, over {evaluation.seconds / 60:,.1f} minutes:")
    say(f"Missed: {rate(tally.missed)} ({len(evaluation.misses):,} of {tally.occurrences:,}).")
    say(f"False alarms an hour: {tally.false_alarms_an_hour:.1f} ({tally.false_alarms:,} in all).")
    if len(evaluation.words) > 1:
        tallies = {word: evaluation.tally(word) for word in evaluation.words}
        table(
            ["Word", "Occurrences", "Missed", "False alarms an hour"],
            ((word, n, rate(missed), f"{hourly:.1f}") for word, (n, missed, _, hourly) in tallies.items()),
        )
