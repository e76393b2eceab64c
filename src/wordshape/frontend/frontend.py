"""The hybrid's front end: stored settings that turn a clip or a stream into frames."""

import os
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from wordshape.arrays import Floats, Ints, ramp
from wordshape.errors import InputError
from wordshape.frontend import cepstral
from wordshape.frontend.cepstral import Cepstra
from wordshape.frontend.encoder import LAYERS, NAME, WIDTH, Encoder
from wordshape.frontend.excerpt import Excerpt
from wordshape.frontend.pitch import pitch_shape
from wordshape.frontend.space import Space, step_bands
from wordshape.frontend.spectrum import STEP
from wordshape.frontend.utterance import Utterance
from wordshape.names import Frontend

Folder = str | os.PathLike[str] | None

# Each is where something begins to count, and where it counts in full.
_NOISY_DB = (30, 15)  # the speech's rise over the noise
_LOUD_DB = (-24, -12)  # a step's level, against the loud steps of the speech
_TALK = (0.0, 0.15)  # the lead of a step's best state of talk over its best state of quiet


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
    reach: int = 14  # frames added to each side of the span in loud noise, which hides more of a word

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
        tight = utterance.tightened()
        return Frames(self, Excerpt.of(tight, round(self.reach * _noisiness(tight))), tight)

    def points(self, power: Floats, steps: Ints) -> Floats:
        """Some steps of a stretch of spectrum, as "shared" frames; shape (len(steps), n_dims)."""
        assert self.space
        if self.encoder:
            return self.space.project(self.encoder(power)[:, steps])
        return self.space.sketch(step_bands(power), steps)


class Frames:
    """An excerpt's frames of each kind, made when first asked for; shape (n_groups, n_views, n_steps, n_dims)."""

    def __init__(self, front: FrontEnd, excerpt: Excerpt, utterance: Utterance) -> None:
        self.front, self.excerpt, self._utterance = front, excerpt, utterance
        self.noisiness = _noisiness(utterance)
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

    @cached_property
    def pitch(self) -> Floats:
        return pitch_shape(self._utterance)

    @cached_property
    def talk(self) -> tuple[Floats, float]:
        """How surely each step is speech about as loud as the word; and the sum of that over the rest of the clip."""
        space, excerpt = self.front.space, self.excerpt
        assert space
        power = step_bands(excerpt.spectrum.power).sum(axis=1)
        level = np.quantile(power[excerpt.span[0] // STEP : excerpt.span[1] // STEP + 1], 0.8) + 1e-30

        def loudness(power: Floats) -> Floats:
            return ramp(10 * np.log10(power / level + 1e-12), *_LOUD_DB)

        def speech(points: Floats) -> Floats:
            talk, quiet = space.background(points)
            return ramp(talk.max(axis=1) - quiet.max(axis=1), *_TALK)

        beyond = 0.0
        for bands in (step_bands(part.power) for part in excerpt.rest):
            if len(steps := np.flatnonzero(loud := loudness(bands.sum(axis=1)))):
                beyond += float(loud[steps] @ speech(space.sketch(bands, steps)))
        return loudness(power[excerpt.places // STEP]) * speech(self.plain("shared")[0]), beyond

    def finish(self, *, tested: bool) -> None:
        """Measure now all that training needs, and let go of the clip, which is larger than all of that."""
        _ = [self[kind] for kind in self.front.shapes], tested and self.talk
        del self.excerpt, self._utterance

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


def _noisiness(utterance: Utterance) -> float:
    return float(ramp(utterance.rise_db, *_NOISY_DB))
