"""A take and its copies, as the front end hears them."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np

from wordshape.frontend import Utterance
from wordshape.frontend.excerpt import Excerpt
from wordshape.frontend.frontend import Frames, FrontEnd
from wordshape.structure import Recipe
from wordshape.training.augment import Variety

N_TESTS = 2  # of a take and its copies, that may be tested on
STRUCTURE_COPIES = 2  # of each take, beside the take itself


class SoundCache:
    """Keeps the measurements of training clips, so that training again only processes the clips that are new."""

    def __init__(self) -> None:
        self._old: dict[object, Frames] = {}
        self._used: dict[object, Frames] = {}

    def __len__(self) -> int:
        return len(self._used)

    def begin(self) -> None:
        """Start a training. What the one before did not use is forgotten."""
        self._old, self._used = self._used or self._old, {}

    def get(self, key: object) -> Frames | None:
        return self._used.get(key) or self._old.get(key)

    def put(self, key: object, frames: Frames) -> None:
        self._used[key] = frames


@dataclass(frozen=True)
class Copier:
    front: FrontEnd
    recipe: Recipe
    variety: Variety
    seed: int
    n_copies: int
    kinds: tuple[str, ...]  # of frames
    cache: SoundCache | None

    def hear(self, utterance: Utterance) -> list[Frames]:
        """The take, then its copies. They depend on its samples and the seed, and not on its name or its place."""
        digest = int.from_bytes(hashlib.sha256(utterance.samples.data).digest()[:16])
        original, heard = Excerpt.of(utterance), list[Frames]()
        unwarped = replace(self.front, cepstra=replace(self.front.cepstra, warps=(0.0,)))
        for number in range(self.n_copies + 1):
            key = (digest, number, self.seed, self.recipe, self.variety, self.kinds, self.front.encoder)
            frames = None if self.cache is None else self.cache.get(key)
            if frames is None:
                rng = np.random.default_rng([self.seed, number, digest])
                excerpt = self.variety.copy(utterance, original.places, rng) if number else original
                frames = Frames(self.front if number < N_TESTS else unwarped, excerpt, utterance)
                self._measure(frames, number)
            if self.cache is not None:
                self.cache.put(key, frames)
            heard.append(frames)
        return heard

    def _measure(self, frames: Frames, number: int) -> None:
        """Make now all that training needs."""
        for kind in self.kinds:
            frames.plain(kind)
        _ = number <= STRUCTURE_COPIES and frames.edges(self.recipe), number < N_TESTS and frames.surroundings
        frames.finish()
