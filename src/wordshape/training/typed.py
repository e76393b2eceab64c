"""What training does about typed words: how many of their synthetic takes it uses, and what it says of them."""

from collections import Counter, defaultdict
from dataclasses import replace

from wordshape.corpus import Clip
from wordshape.recognizer.advice import Advice, Note

_LEAST_VOICES = 2


def synthetic_takes(clips: list[Clip]) -> dict[str, list[Clip]]:
    """For each word, without those that would outnumber its recordings, which are the better teachers."""
    recorded, takes = Counter(clip.word for clip in clips if not clip.typed), defaultdict[str, list[Clip]](list)
    for clip in clips:
        n_recorded = recorded[clip.word]
        if clip.typed and (not n_recorded or len(takes[clip.word]) < max(n_recorded, _LEAST_VOICES)):
            takes[clip.word].append(clip)
    return takes


def with_typed_advice(advice: Advice, takes: tuple[int, ...], phonemes: dict[str, str]) -> Advice:
    """`takes` counts each word's recordings."""
    if not phonemes:
        return advice
    notes = [Note("typed", f'"{word}" is said /{said}/.', (word,)) for word, said in phonemes.items()]
    text = "To hear the typed words, train with --hear FILE.wav. To change one, add --say-as WORD=SPELLING."
    advice = replace(advice, notes=(*advice.notes, *notes, Note("typing", text)))
    unknowable = "The accuracy of typed words cannot be estimated from synthetic voices"
    if all(takes):
        return advice
    if advice.accuracy is None or not any(takes):
        return replace(advice, accuracy=None, basis=f"{unknowable}. Try them with your own.")
    return replace(advice, basis=f"{advice.basis}. That is for the recorded words. {unknowable}")
