"""Testing a trained model, and cross-validating a method."""

from collections import Counter
from collections.abc import Sequence
from copy import copy

from wordshape.corpus import UNKNOWN, Clip, Corpus, CorpusLike, read_corpus
from wordshape.errors import AudioError, CorpusError, SettingError
from wordshape.evaluate.metrics import Evaluation, Outcome
from wordshape.evaluate.sequences import SequenceEvaluation, sequence_outcome
from wordshape.parallel import Progress, limited_to, silent, spread
from wordshape.recognizer import Recognizer

_UNTESTED, _UNUSED = -1, -2  # in place of a fold


def evaluate(
    recognizer: Recognizer, corpus: CorpusLike, *, skip_bad: bool = False, progress: Progress = silent
) -> Evaluation:
    """Recognise every clip. Those whose word was not taught count only toward `let_in`."""
    clips, words = read_corpus(corpus).clips, set(recognizer.words)
    outcomes, problems = [], []
    for clip, result in zip(clips, recognizer.recognize_clips(clips, progress=progress), strict=True):
        if isinstance(result, AudioError) or not clip.word:
            problems.append(str(result) if isinstance(result, AudioError) else f"{clip.title} has no word.")
        elif recognizer.sentences:
            outcomes.append(sequence_outcome(recognizer.sentences, clip, result))
        else:
            outcomes.append(Outcome(clip, result, clip.word in words))
    if problems and not skip_bad:
        raise CorpusError.listing(problems)
    protocol = "A trained model. The figures are fair only if it was not trained on these recordings."
    if recognizer.sentences:
        return SequenceEvaluation.of(recognizer.sentences, outcomes, protocol, problems)
    return Evaluation(tuple(outcomes), protocol, tuple(problems))


def cross_validate(
    recognizer: Recognizer, corpus: CorpusLike, *, n_folds: int = 5, skip_bad: bool = False, progress: Progress = silent
) -> Evaluation:
    """Train copies of `recognizer` with each fold of the speakers held out, or of the takes if none are named."""
    if recognizer.sentences:
        raise SettingError("Words are taught one by one, so sequences cannot be cross-validated. Use `evaluate`.")
    clips = read_corpus(corpus).clips
    with limited_to(recognizer.threads):
        problems = problems_of(clips, progress)
    skipped = tuple(filter(None, problems))
    if skipped and not skip_bad:
        raise CorpusError.listing(skipped)
    clips = tuple(clip for clip, problem in zip(clips, problems, strict=True) if not problem)
    folds, protocol = _folds(clips, n_folds)
    outcomes: list[Outcome] = []
    held = sorted(set(folds) - {_UNTESTED, _UNUSED})
    for done, fold in enumerate(held):
        progress("Folds", done, len(held))
        train = Corpus(clip for clip, own in zip(clips, folds, strict=True) if own not in (fold, _UNUSED))
        test = Corpus(clip for clip, own in zip(clips, folds, strict=True) if own == fold)
        trained = copy(recognizer).fit(train, skip_bad=True, progress=progress)
        outcomes += evaluate(trained, test, progress=progress).outcomes
    progress("Folds", len(held), len(held))
    return Evaluation(tuple(outcomes), protocol, skipped)


def problems_of(clips: Sequence[Clip], progress: Progress = silent) -> list[str]:
    """Why each clip cannot be used, or an empty string if it can."""
    return list(spread(_problem, clips, stage="Checking", progress=progress))


def _problem(clip: Clip) -> str:
    try:
        clip.load()
    except AudioError as error:
        return str(error)
    return "" if clip.word else f"{clip.title} has no word."


def _folds(clips: tuple[Clip, ...], n_folds: int) -> tuple[list[int], str]:
    """Each clip's fold, and a sentence on the protocol."""
    speakers = {name: i % n_folds for i, name in enumerate(Corpus(clips).speakers)}
    if len(speakers) > 1:
        protocol = f"{min(n_folds, len(speakers))}-fold cross-validation, with each fold's speakers held out."
        if unnamed := sum(clip.speaker is None and clip.word != UNKNOWN for clip in clips):
            protocol += f" {unnamed} clips with no speaker were left out: they could be anyone's."
        others = [i % min(n_folds, len(speakers)) if clip.word == UNKNOWN else _UNUSED for i, clip in enumerate(clips)]
        return [speakers.get(clip.speaker or "", other) for clip, other in zip(clips, others, strict=True)], protocol
    totals, seen, folds = Counter(clip.word for clip in clips), Counter[str](), []
    for clip in clips:
        folds.append(seen[clip.word] % n_folds if totals[clip.word] > 1 else _UNTESTED)
        seen[clip.word] += 1
    if max(folds, default=_UNTESTED) < 0:
        raise CorpusError(
            "With one take a word and no speakers, nothing can be held out. Record more, or give --model."
        )
    return folds, (
        f"There are no speakers to hold out, so this is {max(folds) + 1}-fold cross-validation over takes. "
        "Expect less for new voices."
    )
