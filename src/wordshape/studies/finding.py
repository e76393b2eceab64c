"""What a study gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from wordshape.report import Section

HYBRID = "Hybrid (ours)"
ON_ENCODER = "on the encoder (ours)"


@dataclass(frozen=True)
class Finding:
    section: Section
    columns: Sequence[str] = ()  # of the raw numbers
    rows: Sequence[Sequence[object]] = ()

    def summary(self) -> Iterator[str]:
        yield ""
        yield self.section.title
        for claim in self.section.claims:
            yield f"  {claim.verdict + ':':10}{claim.text} {claim.evidence}"


def accuracy(right: Sequence[bool]) -> float:
    return 100 * sum(right) / len(right)
