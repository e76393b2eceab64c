"""A take and its copies, as the front end hears them."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from wordshape.frontend import Utterance
from wordshape.frontend.excerpt import Excerpt
from wordshape.frontend.frontend import Frames, FrontEnd
from wordshape.recognizer.hybrid.parts import Sound
from wordshape.structure import Recipe
from wordshape.training.augment import Variety

N_PROBES = 2  # of a take's sounds, that may be tested on
STRUCTURE_COPIES = 2  # of each take, beside the take itself


class SoundCache:
    """Keeps the measurements of training clips, so that training again only processes the clips that are new."""

    def __init__(self) -> None:
        self._old: dict[object, Sound] = {}
        self._used: dict[object, Sound] = {}

    def __len__(self) -> int:
        return len(self._used)

    def begin(self) -> None:
        """Start a training. What the one before did not use is forgotten."""
        self._old, self._used = self._used or self._old, {}

    def get(self, key: object) -> Sound | None:
        return self._used.get(key) or self._old.get(key)

    def put(self, key: object, sound: Sound) -> None:
        self._used[key] = sound


@dataclass(frozen=True)
class Copier:
    front: FrontEnd
    recipe: Recipe
    variety: Variety
    seed: int
    n_copies: int
    cache: SoundCache | None

    def sounds(self, utterance: Utterance) -> Iterator[Sound]:
        """The take, then its copies. They depend on its samples and the seed, and not on its name or its place."""
        digest = int.from_bytes(hashlib.sha256(utterance.samples.data).digest()[:16])
        original, pitch = Excerpt.of(utterance), None
        unwarped = replace(self.front, cepstra=replace(self.front.cepstra, warps=(0.0,)))
        for number in range(self.n_copies + 1):
            key = (digest, number, self.seed, self.recipe, self.variety, self.front.encoder)
            sound = None if self.cache is None else self.cache.get(key)
            if sound is None:
                rng = np.random.default_rng([self.seed, number, digest])
                excerpt = self.variety.copy(utterance, original.places, rng) if number else original
                frames = Frames(self.front if number < N_PROBES else unwarped, excerpt, utterance)
                sound = Sound(frames, self.recipe)
                _ = number <= STRUCTURE_COPIES and sound.edges
                frames.pitch = pitch = frames.pitch if pitch is None else pitch  # a copy has its take's
                frames.finish(tested=number < N_PROBES)
            if self.cache is not None:
                self.cache.put(key, sound)
            yield sound
