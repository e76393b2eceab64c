"""What every kind of listener offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator

from numpy.typing import ArrayLike

from wordshape.recognizer import Result


class StreamListener(ABC):
    @abstractmethod
    def feed(self, chunk: ArrayLike) -> list[Result]: ...

    @abstractmethod
    def finish(self) -> list[Result]: ...

    def listen(self, chunks: Iterable[ArrayLike]) -> Iterator[Result]:
        """Feed every chunk, then finish."""
        for chunk in chunks:
            yield from self.feed(chunk)
        yield from self.finish()
