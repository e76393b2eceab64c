"""The hybrid's front end: stored settings that turn a clip or a stream into frames."""

import os
from dataclasses import dataclass, replace

import numpy as np

from wordshape.arrays import Floats, Ints
from wordshape.errors import InputError
from wordshape.frontend import cepstral
from wordshape.frontend.cepstral import Cepstra
from wordshape.frontend.encoder import LAYERS, NAME, WIDTH, Encoder
from wordshape.frontend.excerpt import Excerpt
from wordshape.frontend.space import Space, step_bands
from wordshape.frontend.spectrum import STEP
from wordshape.frontend.utterance import Utterance
from wordshape.names import Frontend

Folder = str | os.PathLike[str] | None


@dataclass(frozen=True, eq=False)
class FrontEnd:
    """It gives frames of these kinds, as far as it has the parts for them:

    - "encoder": the layers of Whisper's encoder;
    - "mfcc": cepstra, with one view for each warp;
    - "sketch": points of the shared space, guessed from the spectrum;
    - "shared": points of that space, from the encoder where there is one, and else as sketched.
    """

    cepstra: Cepstra
    encoder: Encoder | None
    space: Space | None

    def __post_init__(self) -> None:
        if self.space and len(self.space.projection.weights) != len(LAYERS) * WIDTH:
            raise InputError("the space does not fit the encoder")

    @classmethod
    def named(cls, name: Frontend, folder: Folder = None) -> "FrontEnd":
        """Today's settings, ready for use. `folder` holds the encoder, which is otherwise downloaded."""
        return cls(Cepstra(), Encoder.open(folder) if name is Frontend.WHISPER else None, Space.shipped())

    def opened(self, folder: Folder = None) -> "FrontEnd":
        """Stored settings, ready for use."""
        return replace(self, encoder=self.encoder and Encoder.open(folder, needed=self.encoder.sha256))

    def warm_up(self) -> None:
        if self.encoder:
            self.encoder.session()

    def describe(self) -> dict[str, str] | None:
        """The weights that it needs."""
        return {"name": NAME, "sha256": self.encoder.sha256} if self.encoder else None

    @property
    def shapes(self) -> dict[str, tuple[int, int]]:
        """The number of groups in a frame of each kind, and their width."""
        shapes = {"encoder": (len(LAYERS), WIDTH)} if self.encoder else {}
        shapes |= dict.fromkeys(("shared", "sketch"), (1, self.space.n_dims)) if self.space else {}
        return shapes | {"mfcc": (1, cepstral.WIDTH)}

    def hear(self, utterance: Utterance) -> "Frames":
        return Frames(self, Excerpt.of(utterance.tightened()))

    def points(self, power: Floats, steps: Ints) -> Floats:
        """Some steps of a stretch of spectrum, as "shared" frames; shape (len(steps), n_dims)."""
        assert self.space
        if self.encoder:
            return self.space.project(self.encoder(power)[:, steps])
        return self.space.sketch(step_bands(power), steps)


class Frames:
    """An excerpt's frames of each kind, made when first asked for; shape (n_groups, n_views, n_steps, n_dims)."""

    def __init__(self, front: FrontEnd, excerpt: Excerpt) -> None:
        self.front, self.excerpt = front, excerpt
        self._made: dict[str, Floats] = {}

    def __getitem__(self, kind: str) -> Floats:
        if kind not in self._made:
            self._made[kind] = self._make(kind)
        return self._made[kind]

    def plain(self, kind: str) -> Floats:
        """The unwarped view, shape (n_groups, n_steps, n_dims)."""
        return self[kind][:, self.front.cepstra.warps.index(0) if kind == "mfcc" else 0]

    def warps(self, kind: str) -> Floats:
        """The warp of each view."""
        return np.array(self.front.cepstra.warps if kind == "mfcc" else [0], np.float32)

    def finish(self) -> None:
        """Make every kind now, and let go of the spectrum, which is larger than all of them."""
        for kind in self.front.shapes:
            _ = self[kind]
        del self.excerpt

    def _make(self, kind: str) -> Floats:
        encoder, space, excerpt = self.front.encoder, self.front.space, self.excerpt
        power, steps = excerpt.spectrum.power, excerpt.places // STEP
        if kind == "mfcc":
            return self.front.cepstra(excerpt)[None]
        if kind == "encoder" and encoder:
            return encoder(power)[:, None, steps]
        if kind == "sketch" and space:
            return space.sketch(step_bands(power), steps)[None, None]
        if kind == "shared" and space:
            return space.project(self.plain("encoder"))[None, None] if encoder else self["sketch"]
        raise KeyError(kind)
