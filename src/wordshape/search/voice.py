"""What a session shows of its own voices, language and room, with no labels."""

from dataclasses import dataclass

import numpy as np

from wordshape.arrays import Floats, Ints, unit
from wordshape.classify.centres import cosine_centres
from wordshape.frontend.space import Space
from wordshape.parallel import spread
from wordshape.search.tuning import SearchTuning

_SAMPLE = 30_000  # steps that the statistics come from, at most
_STEPS_A_SOUND = 50  # at least, so that no sound of the background is one occurrence of a word
_ROUNDS = 4
_BLOCK = 2048
_BARRIER = 1e3  # the background between two recordings, which no match can cross


@dataclass(frozen=True)
class Voice:
    """The space centred and whitened on a session's speech, and each step's background in it.

    All of it fades to the shared space and its background as the session gets shorter.
    """

    points: Floats  # (n_steps, n_dims), in the shared space
    trust: float  # from 0 to 1
    centre: Floats
    whitening: Floats
    scales: Floats  # (n_steps,), which give whitened points length 1
    background: Floats  # (n_steps,), what every state loses

    @classmethod
    def fit(cls, space: Space, points: Floats, tuning: SearchTuning) -> Voice:
        stride = len(points) // _SAMPLE + 1
        sample = points[::stride]
        speech = np.concatenate([_speech(space, block) for block in _blocks(sample)])
        trust = len(speech) * stride / (len(speech) * stride + tuning.half_trust)
        centre = np.float32(trust / max(len(speech), 1)) * speech.sum(axis=0)
        covariance = (speech - centre).T @ (speech - centre)
        variances, axes = np.linalg.eigh(covariance * (trust * space.n_dims / (np.trace(covariance) + 1e-9)))
        whitening = ((axes / np.sqrt(variances + (1 - trust) + tuning.shrinkage)) @ axes.T).astype(np.float32)
        known = unit((np.concatenate([space.talk, space.quiet]).astype(np.float32) - centre) @ whitening)
        n_sounds = min(len(sample) * stride // _STEPS_A_SOUND, tuning.n_sounds)
        own = _centres(unit((sample - centre) @ whitening), n_sounds) if n_sounds else known[:0]
        sounds = np.concatenate([own, known[: 0 if n_sounds == tuning.n_sounds else None]])

        def measure(block: Floats) -> tuple[Floats, Floats]:
            whitened = (block - centre) @ whitening
            scales = (np.vecdot(whitened, whitened) + np.float32(1e-12)) ** -0.5
            best = (whitened @ sounds.T).max(axis=1) * scales
            return scales, np.where(block.any(axis=1), np.float32(tuning.background) * best, np.float32(_BARRIER))

        scales, background = zip(*spread(measure, _blocks(points), local=True), strict=True)
        return cls(points, trust, centre, whitening, np.concatenate(scales), np.concatenate(background))

    def place(self, vectors: Floats) -> Floats:
        """Points or states of the shared space, in this one."""
        return unit((vectors - self.centre) @ self.whitening)

    def scorer(self, states: Floats) -> Scorer:
        axes = self.whitening @ states.T
        return Scorer(self, axes, self.centre @ axes)


@dataclass(frozen=True)
class Scorer:
    """Scores steps against states of a voice's space, without whitening every step."""

    voice: Voice
    axes: Floats
    offsets: Floats

    def __call__(self, steps: slice | Ints) -> Floats:
        scores: Floats = self.voice.points[steps] @ self.axes
        scores -= self.offsets
        scores *= self.voice.scales[steps, None]
        scores -= self.voice.background[steps, None]
        return scores


def _blocks(points: Floats) -> list[Floats]:
    return np.split(points, range(_BLOCK, len(points), _BLOCK))


def _speech(space: Space, points: Floats) -> Floats:
    talk, quiet = space.background(points)
    speech: Floats = points[talk.max(axis=1) > quiet.max(axis=1)]
    return speech


def _centres(points: Floats, count: int) -> Floats:
    """From points evenly spread in time."""
    return cosine_centres(points, points[np.linspace(0, len(points) - 1, count).astype(int)], _ROUNDS)
