"""The hybrid's front end: stored settings that turn a clip or a stream into frames."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from wordshape.arrays import Floats, Ints, ramp
from wordshape.errors import InputError
from wordshape.frontend import cepstral
from wordshape.frontend.cepstral import Cepstra
from wordshape.frontend.cleaning import cleaned, steady_noise
from wordshape.frontend.encoder import LAYERS, NAME, WIDTH, Encoder
from wordshape.frontend.excerpt import Excerpt
from wordshape.frontend.pitch import pitch_shape, voiced_part
from wordshape.frontend.space import Space, step_bands
from wordshape.frontend.spectrum import STEP
from wordshape.frontend.talk import TalkMeter, talkiness
from wordshape.frontend.utterance import Utterance
from wordshape.names import Frontend
from wordshape.structure import Recipe

Folder = str | os.PathLike[str] | None

# Each is where something begins to count, and where it counts in full.
_NOISY_DB = (30, 15)  # the speech's rise over the noise
_CLEANED = (0.15, 0.5)  # that noisiness


@dataclass(frozen=True, eq=False)
class FrontEnd:
    """It gives frames of these kinds, as far as it has the parts for them:

    - "encoder": the layers of Whisper's encoder, side by side;
    - "mfcc": cepstra, with one view for each warp;
    - "sketch": points of the shared space, guessed from the spectrum;
    - "shared": points of that space, from the encoder where there is one, and else as sketched.
    """

    cepstra: Cepstra
    encoder: Encoder | None
    space: Space | None
    reach: int = 20  # frames added to each side of the span in loud noise, which hides more of a word
    cleaning: float = 0.5  # the share of the frames that comes from a cleaned spectrum, in such noise

    def __post_init__(self) -> None:
        if self.space and len(self.space.projection.weights) != len(LAYERS) * WIDTH:
            raise InputError("the space does not fit the encoder")

    @classmethod
    def named(cls, name: Frontend, folder: Folder = None) -> FrontEnd:
        """Today's settings, ready for use. `folder` holds the encoder, which is otherwise downloaded."""
        return cls(Cepstra(), Encoder.open(folder) if name is Frontend.WHISPER else None, Space.shipped())

    def opened(self, folder: Folder = None) -> FrontEnd:
        """Stored settings, ready for use."""
        return replace(self, encoder=self.encoder and Encoder.open(folder, needed=self.encoder.sha256))

    def describe(self) -> dict[str, str] | None:
        """The weights that it needs."""
        return {"name": NAME, "sha256": self.encoder.sha256} if self.encoder else None

    @property
    def widths(self) -> dict[str, int]:
        """Of a frame of each kind."""
        widths = {"encoder": len(LAYERS) * WIDTH} if self.encoder else {}
        widths |= dict.fromkeys(("shared", "sketch"), self.space.n_dims) if self.space else {}
        return widths | {"mfcc": cepstral.WIDTH}

    def hear(self, utterance: Utterance) -> Frames:
        tight = utterance.tightened()
        noisiness = _noisiness(tight)
        noise = steady_noise(tight) if self.cleaning and noisiness > _CLEANED[0] else None
        return Frames(self, Excerpt.of(tight, round(self.reach * noisiness)), tight, noise)

    def points(self, power: Floats, steps: Ints) -> Floats:
        """Some steps of a stretch of spectrum, as "shared" frames; shape (len(steps), n_dims)."""
        assert self.space
        if self.encoder:
            return self.space.project(np.hstack(list(self.encoder(power)[:, steps])))
        return self.space.sketch(step_bands(power), steps)


class Frames:
    """An excerpt's frames of each kind, shape (n_views, n_steps, n_dims), and what is measured of it.

    Each is made when first asked for.
    """

    def __init__(self, front: FrontEnd, excerpt: Excerpt, utterance: Utterance, noise: Floats | None = None) -> None:
        self.front, self._excerpt, self._voiced = front, excerpt, voiced_part(utterance)
        self.noisiness, self._noise = _noisiness(utterance), noise
        self._made: dict[object, Any] = {}

    def __getitem__(self, kind: str) -> Floats:
        return self._once(kind, lambda: self._make(kind))

    def plain(self, kind: str) -> Floats:
        """The unwarped view, shape (n_steps, n_dims)."""
        view: Floats = self[kind][self.front.cepstra.warps.index(0) if kind == "mfcc" else 0]
        return view

    def warps(self, kind: str) -> Floats:
        """The warp of each view."""
        return np.array(self.front.cepstra.warps if kind == "mfcc" else [0], np.float32)

    def edges(self, recipe: Recipe) -> Floats:
        """The structure over the papers' MFCC, shape (n_edges,)."""
        return self._once(recipe, lambda: recipe.edges(self._excerpt.speech.frames(0, recipe.delta_streams)).ravel())

    @property
    def pitch(self) -> Floats:
        return self._once("pitch", lambda: pitch_shape(self._voiced))

    @property
    def surroundings(self) -> Surroundings:
        return self._once("surroundings", self._surroundings)

    def finish(self) -> None:
        """Keep what has been made, and let go of the spectrum, which is larger than all of that."""
        del self._excerpt

    def _once[Made](self, key: object, make: Callable[[], Made]) -> Made:
        if key not in self._made:
            self._made[key] = make()
        made: Made = self._made[key]
        return made

    def _make(self, kind: str) -> Floats:
        encoder, space, excerpt = self.front.encoder, self.front.space, self._excerpt
        power, steps = excerpt.spectrum.power, excerpt.places // STEP
        if kind == "mfcc":
            return self.front.cepstra(excerpt)
        if kind == "encoder" and encoder:
            return self._both_ways(lambda power: np.hstack(list(encoder(power)[:, steps])))[None]
        if kind == "sketch" and space:
            return space.sketch(step_bands(power), steps)[None]
        if kind == "shared" and space:
            return space.project(self["encoder"]) if encoder else self["sketch"]
        raise KeyError(kind)

    def _both_ways(self, make: Callable[[Floats], Floats]) -> Floats:
        """Frames of the spectrum as it is, mixed in noise with those of the cleaned one."""
        frames = make(power := self._excerpt.spectrum.power)
        if self._noise is not None:
            share = self.front.cleaning * float(ramp(self.noisiness, *_CLEANED))
            frames += share * (make(cleaned(power, self._noise)) - frames)
        return frames

    def _surroundings(self) -> Surroundings:
        space, excerpt = self.front.space, self._excerpt
        assert space
        bands = step_bands(excerpt.spectrum.power)
        talk, quiet = space.closest(self.plain("shared"))
        meter = TalkMeter.of(space, bands[excerpt.span[0] // STEP : excerpt.span[1] // STEP + 1])
        speech = meter.loudness(bands[excerpt.places // STEP]) * talkiness(talk, quiet)
        beyond = sum(float(meter(step_bands(part.power)).sum()) for part in excerpt.rest if len(part) >= STEP)
        return Surroundings(np.maximum(talk, quiet), speech, beyond, excerpt.last_fall_db)


class Surroundings(NamedTuple):
    """How an excerpt stands against talk, noise and silence."""

    closest: Floats  # (n_steps,): each step's best cosine with any of them
    speech: Floats  # (n_steps,): how surely each step is speech about as loud as the word
    beyond: float  # the sum of that over the rest of the clip
    fall_db: float  # how abruptly the speech ends


def _noisiness(utterance: Utterance) -> float:
    return float(ramp(utterance.rise_db, *_NOISY_DB))
