"""Advice from the trials and the models: the accuracy to expect, words that sound alike, and suspect labels."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np

from wordshape.arrays import Floats
from wordshape.parallel import spread
from wordshape.recognizer.advice import Advice, Note
from wordshape.recognizer.hybrid.model import Hybrid, weighted
from wordshape.recognizer.hybrid.parts import Parts
from wordshape.training.trials import Trial

_LEAST_TRIALS = 6
_CLEAR_LOSS = 0.08  # in mean cosine
_NO_MATCH = -4.0  # in log odds


def review(
    hybrid: Hybrid, words: tuple[str, ...], trials: list[Trial], closeness: float, by_speaker: bool, notes: list[Note]
) -> Advice:
    trials = [trial for trial in trials if trial.probe.original and trial.word is not None]
    wrong = [(trial, heard) for trial in trials if (heard := trial.heard(hybrid.weights)) != trial.word]
    confused = [(trial, heard) for trial, heard in wrong if heard < len(words) and trial.log_odds > _NO_MATCH]
    alike = _alike_pairs(hybrid, trials, confused, closeness)
    found = [
        Note(
            "alike",
            f'"{words[a]}" and "{words[b]}" sound alike: change one, or record more of both.',
            (words[a], words[b]),
        )
        for a, b in alike
    ]
    found += _mislabelled(hybrid, words, [(t, heard) for t, heard in confused if _pair(t, heard) not in alike])
    found += _odd_ones_out(trials)
    if len(words) < 2:
        return Advice(None, "With one word, there is no accuracy to estimate.", (*notes, *found))
    if len(trials) < _LEAST_TRIALS or 2 * len({trial.word for trial in trials}) < len(words):
        return Advice(
            None, "There are too few takes to estimate the accuracy. That needs three of each word.", (*notes, *found)
        )
    basis = (
        f"for a new speaker ({len(trials) - len(wrong)} of {len(trials)} recordings, with each speaker held out)"
        if by_speaker
        else f"in the voices that taught it ({len(trials) - len(wrong)} of {len(trials)} held-out takes), "
        "and less in others"
    )
    # Laplace's rule, since a few takes without an error do not show that there will be none.
    return Advice(100 * (len(trials) - len(wrong) + 1) / (len(trials) + 2), basis, (*notes, *found))


def _pair(trial: Trial, heard: int) -> tuple[int, int]:
    said = trial.word or 0
    return min(said, heard), max(said, heard)


def _alike_pairs(
    hybrid: Hybrid, trials: list[Trial], confused: list[tuple[Trial, int]], closeness: float
) -> list[tuple[int, int]]:
    """Pairs that were often taken for each other, or whose models match all the way through; the worst first."""
    tried, mistakes = Counter(trial.word for trial in trials), Counter(_pair(*case) for case in confused)
    pairs = [(a, b) for (a, b), count in mistakes.most_common() if count >= max(2, 0.15 * (tried[a] + tried[b]))]
    likeness = np.stack(
        list(spread(partial(_likeness, hybrid.parts, hybrid.n_words), range(hybrid.n_words), local=True))
    )
    mutual = np.triu(np.minimum(likeness, likeness.T), 1)
    close = np.argwhere(mutual > closeness).tolist()
    return list(dict.fromkeys(pairs + [(a, b) for a, b in sorted(close, key=lambda pair: -mutual[pair[0], pair[1]])]))[
        :200
    ]


def _likeness(parts: Parts, n_words: int, word: int) -> Floats:
    """How well a word's states, as a sound, match its nearest words at the poorest stretch, where twins differ."""
    own = parts.proposer.rows(parts.chains.states_of(word))[1:-1]
    cosines = np.repeat(parts.proposer.cosines(own) / np.vecdot(own, own)[:, None], 2, axis=0)
    likeness = np.zeros(n_words, np.float32)
    for other in np.argsort(-parts.chains.totals(cosines)[:n_words])[:4]:
        states = parts.chains.states_of(other)
        along = cosines[:, states][np.arange(len(cosines)), parts.chains.align(cosines[:, states], states)]
        likeness[other] = np.convolve(along, np.full(8, 1 / 8), "valid").min()
    return likeness


def _mislabelled(hybrid: Hybrid, words: tuple[str, ...], confused: list[tuple[Trial, int]]) -> Iterator[Note]:
    for trial, heard in confused:
        fused, clip = weighted(trial.leads, hybrid.weights), trial.probe.take.clip
        own = fused[trial.shortlist == trial.word]
        if trial.log_odds > 0 and (len(own) == 0 or fused.max() - own[0] > _CLEAR_LOSS):
            text = f'{clip.title} is labelled "{clip.word}" but sounds like "{words[heard]}".'
            yield Note("mislabelled", text, (clip.word, words[heard]), clip.name)


def _odd_ones_out(trials: list[Trial]) -> Iterator[Note]:
    """Takes that match no word, of words whose other takes mostly do."""
    unmatched = [trial for trial in trials if trial.log_odds <= _NO_MATCH]
    tried, missed = Counter(trial.word for trial in trials), Counter(trial.word for trial in unmatched)
    for trial in unmatched:
        if 2 * missed[trial.word] < tried[trial.word]:
            clip = trial.probe.take.clip
            yield Note(
                "odd", f'{clip.title} does not sound like the other takes of "{clip.word}".', (clip.word,), clip.name
            )
