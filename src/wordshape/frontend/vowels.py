"""Whether a sound is speech at all, with no model to ask."""

import numpy as np

from wordshape.arrays import Floats, running_means
from wordshape.frontend.pitch import has_voice, voicing
from wordshape.frontend.utterance import find_utterance

_HELD = (6, 0.25)  # a vowel keeps this share of the sound's greatest power for so many frames


def has_vowel(samples: Floats) -> bool:
    """Whether it has a pitch, and holds its level. A breath has no pitch, and a knock dies away at once."""
    if (sound := find_utterance(samples)) is None:
        return False
    energy, (length, share) = sound.spectrum.energy[sound.first : sound.stop], _HELD
    held = running_means((energy >= share * energy.max()).astype(np.float32), length).max() == 1
    return bool(held) and has_voice(voicing(sound))
