"""From a file or a microphone to takes, divided and checked as training does it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wordshape.arrays import Floats
from wordshape.audio import RATE
from wordshape.corpus import UNKNOWN, Clip, Corpus
from wordshape.errors import AudioError
from wordshape.frontend import HOP, find_utterance
from wordshape.frontend.repeats import find_repeats
from wordshape.listen import Segmenter
from wordshape.names import MAX_CLIP_S
from wordshape.parallel import silent
from wordshape.studio.library import Library
from wordshape.studio.tape import Tape
from wordshape.training.takes import Takes

_LEAST_PAUSE_S = 0.6  # longer than a listener's, since a take that is cut in two teaches the wrong thing
_ANY_PAUSE_S = MAX_CLIP_S
_LONGEST_GAP = 90  # frames; training takes sounds more than a second apart for a word and a stray


def divide(samples: Floats, word: str) -> tuple[list[Floats], list[str]]:
    """The takes in a file, and what there is to say about it."""
    if find_utterance(samples) is None:
        raise AudioError("It seems silent.")
    if word == UNKNOWN:
        return [samples], []
    clip = Clip(samples, word)
    takes = Takes(Corpus([clip]), lambda utterance: utterance.samples, False, silent)
    sounds = list(takes)
    return sounds, [note.text.replace(clip.title, "It", 1).replace("learnt", "added") for note in takes.notes]


def _closed_up(samples: Floats) -> Floats:
    """With any pause that training would not reach across made shorter."""
    speech = find_utterance(samples, _ANY_PAUSE_S)
    if speech is None or speech.loud is None:
        return samples
    loud = speech.first + np.flatnonzero(speech.loud[speech.first : speech.stop])
    gaps = np.flatnonzero(np.diff(loud) > _LONGEST_GAP)
    cuts = np.stack([loud[gaps] + _LONGEST_GAP // 2, loud[gaps + 1] - _LONGEST_GAP // 2], axis=1)
    return np.concatenate(np.split(samples, cuts.ravel() * HOP)[::2])


@dataclass
class _Said:
    start_s: float  # of the speech
    end_s: float
    from_s: float  # of the cut around it
    to_s: float
    take: str | None = None

    def overlaps(self, other: _Said) -> bool:
        return self.start_s < other.end_s and other.start_s < self.end_s


class Recorder:
    """Saves each sound as a take at once, and cuts the latest again when they turn out to repeat in another way.

    So the halves of a halting word are joined once it has been said twice.
    """

    def __init__(self, library: Library, word: str, speaker: str, rate: float, pause_s: float) -> None:
        library.contents.word(word)
        self._turns = {0.0: speaker}
        self._library, self._word = library, word
        self._tape, self._segmenter = Tape(rate), Segmenter(pause_s=max(pause_s, _LEAST_PAUSE_S))
        self._recent: list[_Said] = []

    def change_speaker(self, speaker: str, from_s: float) -> None:
        """For the sounds that begin after this time in the stream, whenever they are saved."""
        self._turns = self._turns | {from_s: speaker}

    def _speaker_of(self, said: _Said) -> str:
        return self._turns[max(from_s for from_s in self._turns if from_s <= said.start_s)]

    def feed(self, chunk: Floats, last: bool = False) -> list[dict[str, Any]]:
        """For each sound that ends, the takes that were added and the ones that they replace."""
        sounds = self._segmenter.feed(self._tape.add(chunk, last)) + (self._segmenter.finish() if last else [])
        heard = (self._said(own_s, start_s + len(samples) / RATE) for samples, start_s, own_s in sounds)
        return [self._keep(said) for said in heard if said]

    def _said(self, from_s: float, to_s: float) -> _Said | None:
        speech = find_utterance(self._tape.cut(from_s, to_s), _ANY_PAUSE_S)
        return _Said(from_s + speech.start_s, from_s + speech.end_s, from_s, to_s) if speech else None

    def _keep(self, latest: _Said) -> dict[str, Any]:
        before = [*self._untouched(latest), latest]
        self._recent = after = self._regrouped(before)
        added, replaced = [], []
        for said in after:
            if said.take is None:
                parts = [one.take for one in before if one.take and one not in after and one.overlaps(said)]
                parts = [take for take in parts if take not in replaced]
                speaker = self._library.contents.take(parts[0]).speaker if parts else self._speaker_of(said)
                sound = _closed_up(self._tape.cut(said.from_s, said.to_s))
                if takes := self._library.add_takes(self._word, speaker, [sound], instead=parts).takes:
                    said.take = takes[0]
                    added += takes
                    replaced += parts
        self._recent = [said for said in after if said.take]
        return {"added": added, "replaced": replaced}

    def _untouched(self, latest: _Said) -> list[_Said]:
        """The takes just before this one, back to one that was deleted or moved, or that someone else said."""
        kept, found = self._library.contents.kept_takes(), list[_Said]()
        for said in reversed(self._recent):
            take = kept.get(said.take or "")
            if not take or take.word != self._word or latest.to_s - said.from_s > MAX_CLIP_S:
                break
            if self._speaker_of(said) != self._speaker_of(latest):
                break
            found.insert(0, said)
        return found

    def _regrouped(self, sounds: list[_Said]) -> list[_Said]:
        from_s, name = sounds[0].from_s, self._library.contents.word(self._word).name
        whole = name != UNKNOWN and find_utterance(self._tape.cut(from_s, sounds[-1].to_s), _ANY_PAUSE_S)
        spans = find_repeats(whole, name).takes if whole else ()
        repeats = [said for start_s, end_s in spans if (said := self._said(from_s + start_s, from_s + end_s))]

        def is_as_it_was(repeat: _Said) -> bool:
            parts = [one for one in sounds if one.overlaps(repeat)]
            return len(parts) == 1 and sum(map(parts[0].overlaps, repeats)) == 1

        new = [repeat for repeat in repeats if not is_as_it_was(repeat)]
        return sorted([*new, *(one for one in sounds if not any(map(one.overlaps, new)))], key=lambda one: one.start_s)
