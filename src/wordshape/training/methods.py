"""Training any method."""

from collections import Counter
from dataclasses import replace
from typing import Any

from wordshape.corpus import UNKNOWN, Corpus
from wordshape.errors import SettingError
from wordshape.frontend.frontend import Folder, FrontEnd
from wordshape.names import Method
from wordshape.parallel import Progress
from wordshape.recognizer.advice import Advice
from wordshape.recognizer.hybrid import Hybrid
from wordshape.recognizer.papers import PaperModel
from wordshape.recognizer.settings import Settings
from wordshape.recognizer.trained import Trained
from wordshape.training.copies import SoundCache
from wordshape.training.hybrid import fit_hybrid
from wordshape.training.papers import fit_paper_model
from wordshape.training.sequences import sequencing_for
from wordshape.training.takes import Takes
from wordshape.training.tuning import TUNINGS, Tuning
from wordshape.training.typed import with_typed_advice


def train(
    corpus: Corpus,
    settings: Settings,
    encoder: Folder,
    skip_bad: bool,
    progress: Progress,
    cache: SoundCache | None,
    tuning: Tuning | None,
) -> tuple[Trained, Advice]:
    """The model, and all of the advice. The model keeps only the notes that name no recording."""
    model: Hybrid | PaperModel
    read: Takes[Any]
    if settings.method is Method.HYBRID:
        front, tuning = FrontEnd.named(settings.frontend, encoder), tuning or TUNINGS[settings.frontend]
        model, read, advice = fit_hybrid(corpus, settings, front, tuning, skip_bad, progress, cache)
    elif any(clip.typed for clip in corpus):
        raise SettingError(f'The method "{settings.method}" learns only from recordings. Typed words need "hybrid".')
    else:
        model, read, advice = fit_paper_model(corpus, settings, encoder, skip_bad, progress)
    used = Corpus(clip for clip in read.clips if clip.word != UNKNOWN)
    counts = Counter(clip.word for clip in used if not clip.typed)
    takes = tuple(counts[word] for word in used.words)
    typed = dict(sorted({clip.word: clip.phonemes for clip in used if clip.typed}.items()))
    advice = with_typed_advice(advice, takes, typed)
    public = replace(advice, notes=tuple(note for note in advice.notes if note.kind in ("alike", "spotting")))
    sequencing = sequencing_for(settings.frontend) if isinstance(model, Hybrid) else None
    trained = Trained(settings, used.words, takes, len(used.speakers), public, model, typed, sequencing, read.pause_s)
    return trained, advice
