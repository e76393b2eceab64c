"""Advice from the trials and the models: the accuracy to expect, words that sound alike, and suspect labels."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import median

import numpy as np

from wordshape.corpus import UNKNOWN, Clip
from wordshape.recognizer.advice import Advice, Note
from wordshape.recognizer.hybrid.model import Hybrid, weighted
from wordshape.training.likeness import Likeness
from wordshape.training.trials import Trial

Pair = tuple[int, int]

_LEAST_TRIALS = 6
_CLEAR_LOSS = 0.08  # in mean cosine
_OFTEN = 0.15  # of two words' takes
_MOST_PAIRS = 200
# In log odds.
_NO_MATCH = -4.0
_TYPICAL = 2.0  # how far below its word's median a take is still like the rest


def review(
    hybrid: Hybrid,
    words: tuple[str, ...],
    trials: list[Trial],
    alike: list[Pair],
    by_speaker: bool,
    notes: list[Note],
    unlike: list[Clip],
) -> Advice:
    """The takes that are `unlike` their word's others were not learnt."""
    trials = [trial for trial in trials if trial.original and trial.model < len(words)]
    confused = [
        (trial, heard)
        for trial in trials
        if trial.model != (heard := trial.heard(hybrid)) < len(words) and trial.log_odds > 0
    ]
    misfiled = [case for case in confused if _pair(*case) not in alike and _is_misfiled(hybrid, case[0])]
    # A misfiled take spoils its word, which then draws in the other word's takes too.
    spoilt, tried = {_pair(*case) for case in misfiled}, Counter(trial.model for trial in trials)
    mistakes = Counter(pair for case in confused if (pair := _pair(*case)) not in spoilt)
    often = [(a, b) for (a, b), count in mistakes.most_common() if count >= max(2, _OFTEN * (tried[a] + tried[b]))]
    found = [
        Note(
            "alike",
            f'"{words[a]}" and "{words[b]}" sound alike: change one, or record more of both.',
            (words[a], words[b]),
        )
        for a, b in list(dict.fromkeys(often + alike))[:_MOST_PAIRS]
    ]
    found += [_mislabelled(trial, words[heard]) for trial, heard in misfiled]
    named = {trial.take.clip for trial, _ in misfiled}
    odd = dict.fromkeys([*_odd_ones_out(trials), *(clip for clip in unlike if clip not in named)])
    found += [_odd(clip, learnt=clip not in unlike) for clip in odd]
    lost = sum(note.kind in ("silent", "short") for note in notes) / int(hybrid.takes.sum())
    return Advice(*_expectation(hybrid, trials, by_speaker, lost), (*notes, *found))


def alike_pairs(nearest: list[list[Likeness]], hybrid: Hybrid, likeness: float) -> list[Pair]:
    """Words whose states match all the way through, the closest first, unless their tones tell them apart."""
    tones = hybrid.parts.tones
    close = [
        (-worst, (min(word, other), max(word, other)))
        for word, own in enumerate(nearest)
        for other, _, worst in own
        if worst > likeness and not (tones and other in tones.twins[word])
    ]
    return list(dict.fromkeys(pair for _, pair in sorted(close)))


def stray_negatives(trials: list[Trial], words: tuple[str, ...]) -> dict[int, Note]:
    """The sounds to turn away that pass for a word as well as its own takes do, and are like no other such sound."""
    originals, usual = [trial for trial in trials if trial.original], defaultdict(list)
    for trial in originals:
        usual[trial.model].append(trial.log_odds)
    strays = {}
    for trial in originals:
        heard = int(trial.shortlist[0])
        if heard < len(words) <= trial.model and trial.log_odds > max(median(usual[heard] or [4]) - _TYPICAL, 0):
            strays[trial.model] = _mislabelled(trial, words[heard])
    return strays


def _expectation(hybrid: Hybrid, trials: list[Trial], by_speaker: bool, lost: float) -> tuple[float | None, str]:
    """The percentage that is right and accepted, and its basis. `lost` takes were dropped for each one used."""
    n_recorded = hybrid.n_words - (len(hybrid.parts.typed.words) if hybrid.parts.typed else 0)
    if len(trials) < _LEAST_TRIALS or 2 * len({trial.model for trial in trials}) < n_recorded:
        return None, "There are too few takes to estimate the accuracy. That needs six, and three of each word."
    kept = sum(trial.is_kept(hybrid) for trial in trials)
    total = round(len(trials) * (1 + lost))
    basis = (
        f"and accepted for a new speaker ({kept} of {total} recordings, with each speaker held out)"
        if by_speaker
        else f"and accepted in the voices that taught it ({kept} of {total} held-out takes), and less in others"
    )
    # Laplace's rule, since a few takes without an error do not show that there will be none.
    return float(100 * (kept + 1) / (total + 2)), basis


def _pair(trial: Trial, heard: int) -> Pair:
    return min(trial.model, heard), max(trial.model, heard)


def _is_misfiled(hybrid: Hybrid, trial: Trial) -> bool:
    fused = np.broadcast_to(weighted(trial.leads, hybrid.weights), trial.shortlist.shape)
    return bool((fused.max() - fused[trial.shortlist == trial.model] > _CLEAR_LOSS).all())


def _mislabelled(trial: Trial, heard: str) -> Note:
    clip = trial.take.clip
    text = f'{clip.title} is labelled "{clip.word}" but sounds like "{heard}"'
    return Note(
        "mislabelled", text + (", and was left out." if clip.word == UNKNOWN else "."), (clip.word, heard), clip.name
    )


def _odd_ones_out(trials: list[Trial]) -> Iterator[Clip]:
    """Takes that match no word, of words whose other takes mostly do."""
    unmatched = [trial for trial in trials if trial.log_odds <= _NO_MATCH]
    tried, missed = Counter(trial.model for trial in trials), Counter(trial.model for trial in unmatched)
    for trial in unmatched:
        if 2 * missed[trial.model] < tried[trial.model]:
            yield trial.take.clip


def _odd(clip: Clip, *, learnt: bool) -> Note:
    text = f'{clip.title} does not sound like the other takes of "{clip.word}"'
    text += "." if learnt else ", and was left out. If it is another way to say that, teach it as a word of its own."
    return Note("odd", text, (clip.word,), clip.name)
