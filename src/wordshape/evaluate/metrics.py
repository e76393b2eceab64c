"""Figures from outcomes. Every rate is in percent."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from typing import Any

from wordshape.corpus import Clip
from wordshape.recognizer import Result

_Z = 1.959964


@dataclass(frozen=True, slots=True)
class Outcome:
    clip: Clip
    result: Result
    taught: bool  # whether the model knew the clip's word

    @property
    def right(self) -> bool:
        return self.result.best == self.clip.word

    @property
    def kept(self) -> bool:
        return self.result.word == self.clip.word


def percent(flags: Iterable[bool]) -> float | None:
    values = list(flags)
    return 100 * sum(values) / len(values) if values else None


@dataclass(frozen=True)
class Evaluation:
    outcomes: tuple[Outcome, ...]
    protocol: str  # a sentence on what was held out
    skipped: tuple[str, ...] = ()

    @cached_property
    def taught(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.taught]

    @property
    def accuracy(self) -> float | None:
        """How often the closest word is right, on words that were taught."""
        return percent(outcome.right for outcome in self.taught)

    @property
    def kept(self) -> float | None:
        """How often a taught word is both right and accepted."""
        return percent(outcome.kept for outcome in self.taught)

    @property
    def let_in(self) -> float | None:
        """How often anything else is accepted."""
        return percent(outcome.result.word is not None for outcome in self.outcomes if not outcome.taught)

    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's 95% interval of the accuracy, widened as far as errors cluster within speakers."""
        if self.accuracy is None:
            return None
        share, size = self.accuracy / 100, float(len(self.taught))
        groups = self._by_speaker.values()
        if len(groups) > 1:
            scatter = sum((sum(group) - share * len(group)) ** 2 for group in groups)
            variance = len(groups) / (len(groups) - 1) * scatter / size**2
            size = min(size, share * (1 - share) / variance) if variance else size
        centre, reach = share + _Z**2 / (2 * size), _Z * sqrt(share * (1 - share) / size + _Z**2 / (4 * size**2))
        return max(0, 100 * (centre - reach) / (1 + _Z**2 / size)), min(
            100, 100 * (centre + reach) / (1 + _Z**2 / size)
        )

    @cached_property
    def _by_speaker(self) -> dict[str, list[bool]]:
        groups = defaultdict(list)
        for outcome in self.taught:
            groups[outcome.clip.speaker or ""].append(outcome.right)
        return dict(sorted(groups.items()))

    @property
    def speakers(self) -> dict[str, tuple[float, int]]:
        """Each named speaker's accuracy and number of clips."""
        return {name: (100 * sum(group) / len(group), len(group)) for name, group in self._by_speaker.items() if name}

    @property
    def confusions(self) -> list[tuple[str, str | None, int]]:
        """What was said, what was heard (None for no speech) and how often, commonest first."""
        counts = Counter((outcome.clip.word, outcome.result.best) for outcome in self.taught if not outcome.right)
        return [(said, heard, count) for (said, heard), count in counts.most_common()]

    def to_json(self) -> dict[str, Any]:
        return {
            "protocol": self.protocol,
            "clips": len(self.outcomes),
            "accuracy": self.accuracy,
            "interval": self.interval,
            "kept": self.kept,
            "let_in": self.let_in,
            "speakers": {name: {"accuracy": rate, "clips": count} for name, (rate, count) in self.speakers.items()},
            "confusions": [{"said": said, "heard": heard, "count": count} for said, heard, count in self.confusions],
            "skipped": self.skipped,
        }
