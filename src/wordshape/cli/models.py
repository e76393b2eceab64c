"""Commands that use and measure a model."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from wordshape.cli import options, spotting
from wordshape.cli.console import complain, count, describe, progress_bars, rate, remark, say, say_json, table
from wordshape.errors import AudioError, SettingError
from wordshape.names import SENSITIVITY, Method

if TYPE_CHECKING:
    from wordshape.evaluate import Evaluation


def recognize(
    model: options.Model,
    inputs: options.Inputs,
    sequence: options.Sequence = False,
    grammar: options.Grammar = None,
    json: options.Json = False,
    sensitivity: options.Sensitivity = SENSITIVITY,
    encoder: options.Encoder = None,
    channel: options.Channel = None,
    threads: options.Threads = None,
) -> None:
    """Say which word, or which words, each recording holds."""
    from wordshape.corpus import read_inputs

    recognizer = options.load_model(model, encoder, sensitivity, sequence, grammar)
    clips, failed = read_inputs(inputs, channel), False
    with progress_bars(wanted=len(clips) > 50) as progress:
        for clip, result in zip(clips, recognizer.recognize_clips(clips, progress=progress), strict=True):
            if isinstance(result, AudioError):
                failed = True
                complain(result)
                if json:
                    say_json({"path": clip.name, "error": str(result)})
                continue
            if json:
                say_json(result.to_json(clip.name))
            else:
                say(clip.name, *describe(result))
            if result.best is None and (others := clip.other_channels()):
                remark(f"{clip.title} seems silent. {others}")
    raise Exit(int(failed))


def evaluate(
    corpus: options.Corpus,
    model: Annotated[Path | None, Option(help="Test this model. Without one, cross-validate a method.")] = None,
    sequence: options.Sequence = False,
    grammar: options.Grammar = None,
    json: options.Json = False,
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Also write a page, with the misheard clips.")
    ] = None,
    spot: spotting.Spot = None,
    folds: Annotated[int, Option(min=2, help="Folds of the cross-validation.")] = 5,
    method: options.Method = Method.HYBRID,
    frontend: options.Frontend = None,
    stream_width: options.StreamWidth = 1,
    seed: options.Seed = 0,
    sensitivity: options.Sensitivity = SENSITIVITY,
    encoder: options.Encoder = None,
    pattern: options.Pattern = None,
    tier: options.Tier = None,
    channel: options.Channel = None,
    skip_bad: options.SkipBad = False,
    threads: options.Threads = None,
) -> None:
    """Measure accuracy, with speakers held out."""
    options.check_output(report, corpus, model, grammar)
    if (sequence or grammar) and not model:
        raise SettingError("Words are taught one by one, so sequences cannot be cross-validated. Give --model.")
    spot = bool(spot) if sequence or grammar else spot
    spotting.check(spot, model is not None)
    from wordshape import evaluate as protocols
    from wordshape.corpus import read_corpus
    from wordshape.recognizer import Recognizer

    if report:
        with options.extra("plot"):
            from wordshape.report import write_evaluation
    clips = read_corpus(corpus, pattern=pattern, tier=tier, channel=channel)
    with progress_bars() as progress:
        if model:
            recognizer = options.load_model(model, encoder, sensitivity, sequence, grammar)
            evaluation = protocols.evaluate(recognizer, clips, skip_bad=skip_bad, progress=progress)
        else:
            recognizer = Recognizer(
                method, frontend, stream_width=stream_width, seed=seed, encoder=encoder, sensitivity=sensitivity
            )
            evaluation = protocols.cross_validate(
                recognizer, clips, n_folds=folds, skip_bad=skip_bad, progress=progress
            )
        spotted = spotting.measure(spot, recognizer, clips, evaluation, progress) if model else None
    for problem in evaluation.skipped:
        remark(f"Skipped {problem}")
    if json:
        say_json(evaluation.to_json() | ({"spotting": spotted.to_json()} if spotted else {}))
    else:
        _print_evaluation(evaluation)
        if spotted:
            spotting.show(spotted)
    if report:
        write_evaluation(evaluation, report, threshold=recognizer.threshold, spotting=spotted)


def inspect(model: options.Model, json: options.Json = False) -> None:
    """Show what a model knows and how it was made."""
    from wordshape.recognizer import Recognizer

    recognizer = Recognizer.load(model)
    facts = recognizer.describe()
    if json:
        say_json(facts)
        return
    for name, value in facts.items():
        if isinstance(value, dict):
            value = ", ".join(f"{key} {part}" for key, part in value.items())
        if name not in ("words", "takes", "typed", "expected_accuracy") and value is not None:
            say(f"{name.replace('_', ' ') + ':':16}{value}")
    if typed := facts["typed"]:
        table(["Word", "Takes", "Typed"], ((word, n, typed.get(word, "")) for word, n in facts["takes"].items()))
    else:
        table(["Word", "Takes"], facts["takes"].items())
    for line in recognizer.advice.lines():
        say(line)


def encoder(folder: Annotated[Path, Argument(metavar="FOLDER", help="It is made if it is not there.")]) -> None:
    """Put the encoder in a folder, for a computer with no network."""
    from wordshape.frontend.encoder.export import export_encoder

    say(f"Saved {export_encoder(folder)}. Copy the folder, and give it as --encoder or WORDSHAPE_ENCODER.")


def _print_evaluation(evaluation: Evaluation) -> None:
    from wordshape.evaluate.sequences import SequenceEvaluation

    say(evaluation.protocol)
    n_taught, n_others = len(evaluation.taught), len(evaluation.outcomes) - len(evaluation.taught)
    if evaluation.interval:
        interval = "95% interval {:.1f} to {:.1f}".format(*evaluation.interval)
        say(f"Right and accepted: {rate(evaluation.kept)} of {count(n_taught, 'clip')}.")
        say(f"Accuracy of the closest word: {rate(evaluation.accuracy)} ({interval}).")
    if n_taught and isinstance(evaluation, SequenceEvaluation):
        say(f"Word error rate: {rate(evaluation.word_error_rate)}.")
    if n_others:
        others = "other talk" if isinstance(evaluation, SequenceEvaluation) else "words that were not taught"
        say(f"Let in: {rate(evaluation.let_in)} of {count(n_others, 'clip')} of {others}.")
    if isinstance(evaluation, SequenceEvaluation):
        for reason, texts in (("model lacks", evaluation.lacking), ("grammar lacks", evaluation.ungrammatical)):
            if texts:
                named = ", ".join(f'"{text}"' for text in texts[:10])
                more = f" and {len(texts) - 10} more" * (len(texts) > 10)
                say(f"Some labels count as other talk, because the {reason} {named}{more}.")
    if evaluation.speakers:
        table(
            ["Speaker", "Accuracy", "Clips"],
            ((name, rate(value), n) for name, (value, n) in evaluation.speakers.items()),
        )
    if evaluation.confusions:
        table(
            ["Said", "Heard", "Times"],
            ((said, heard or "(no speech)", n) for said, heard, n in evaluation.confusions[:10]),
        )
