"""Everything that the hybrid measures in one clip, or in one copy of it."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wordshape.arrays import Floats
from wordshape.frontend import Utterance
from wordshape.frontend.augment import make_copy
from wordshape.frontend.encoder import Encoder
from wordshape.frontend.excerpt import Excerpt
from wordshape.recognizer.papers import structure_of
from wordshape.structure import Recipe

WARPS = (-0.18, -0.12, -0.06, 0.0, 0.06, 0.12, 0.18)
STRUCTURE_COPIES = 2  # of each take, beside the take itself


class Sound:
    """Each measurement is made when it is first needed."""

    def __init__(
        self, excerpt: Excerpt, encoder: Encoder | None, recipe: Recipe, warps: tuple[float, ...] = WARPS
    ) -> None:
        self._excerpt, self._encoder, self._recipe, self._warps = excerpt, encoder, recipe, warps
        self._made: dict[str, Floats] = {}

    @property
    def encoded(self) -> Floats:
        if "encoded" not in self._made and self._encoder:
            self._made["encoded"] = self._excerpt.encode(self._encoder)
        return self._made["encoded"]

    @property
    def cepstra(self) -> Floats:
        if "cepstra" not in self._made:
            self._made["cepstra"] = self._excerpt.cepstra(self._warps)
        return self._made["cepstra"]

    @property
    def edges(self) -> Floats:
        if "edges" not in self._made:
            self._made["edges"] = structure_of(self._recipe, self._excerpt.speech)
        return self._made["edges"]

    @property
    def streams(self) -> list[Floats]:
        """Unwarped frames of shape (n_groups, n_steps, n_dims) for each kind of word model, the proposing one first."""
        cepstra = self.cepstra[:, self._warps.index(0)]
        return [self.encoded[:, 0], cepstra] if self._encoder else [cepstra]

    def finish(self, *, with_edges: bool) -> "Sound":
        """Measure now, and let go of the spectrum, which is larger than all the rest."""
        _ = self.streams, with_edges and self.edges
        del self._excerpt
        return self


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
    encoder: Encoder | None
    recipe: Recipe
    seed: int
    n_copies: int
    cache: SoundCache | None

    def sounds(self, utterance: Utterance) -> Iterator[Sound]:
        """The take, then its copies. They depend on its samples and the seed, and not on its name or its place."""
        digest = int.from_bytes(hashlib.sha256(utterance.samples.data).digest()[:16])
        original = Excerpt.of(utterance)
        for number in range(self.n_copies + 1):
            key = (digest, number, self.seed, self.recipe, self.encoder)
            sound = None if self.cache is None else self.cache.get(key)
            if sound is None:
                rng = np.random.default_rng([self.seed, number, digest])
                excerpt = make_copy(utterance, original.places, rng) if number else original
                # Only the take and its first copy are ever tested on, and need every warp.
                sound = Sound(excerpt, self.encoder, self.recipe, WARPS if number < 2 else (0.0,))
                sound.finish(with_edges=number <= STRUCTURE_COPIES)
            if self.cache is not None:
                self.cache.put(key, sound)
            yield sound
