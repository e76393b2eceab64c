"""Which takes make each model, which are held out together, and how many copies there is time for."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import chain, zip_longest
from statistics import median

from wordshape.corpus import UNKNOWN, Clip, Corpus
from wordshape.frontend import Utterance
from wordshape.frontend.spectrum import STEP
from wordshape.hmm.chains import MAX_STATES
from wordshape.training.alignment import LEAST_STATES
from wordshape.training.copies import N_TESTS
from wordshape.training.statistics import Take
from wordshape.training.takes import Takes
from wordshape.training.tuning import Tuning
from wordshape.training.typed import synthetic_takes

N_FOLDS = 4
MAX_NEGATIVES = 300

_FRAME_BUDGET = 300_000  # of all copies together: a large corpus has variety of its own
_STRUCTURE_BUDGET = 3000
_KEPT_FRAMES = 50_000  # 80 MB


@dataclass(frozen=True)
class Plan:
    jobs: list[tuple[int, list[Take]]]  # the number of states and the takes, for each word and then each negative
    n_copies: int
    by_speaker: bool  # whether the folds hold out speakers, and not takes
    typed: tuple[int, ...]  # the words that have only synthetic takes


def make_plan(read: Takes[Utterance], tuning: Tuning) -> Plan:
    """This reads the takes. Those of a small corpus are kept, and any others will be read again."""
    length, kept, n_heard = dict[Clip, int](), dict[Clip, Utterance](), 0
    for speech in read:
        length[read.clips[-1]], n_heard = speech.stop - speech.first, n_heard + len(speech.spectrum)
        if n_heard <= _KEPT_FRAMES:
            kept[read.clips[-1]] = speech
    clips, words = read.clips, read.words
    groups: dict[str, list[Clip]] = defaultdict(list)
    for clip in clips:
        if not clip.typed:
            groups[clip.word].append(clip)
    spoken = Corpus(clip for clip in clips if clip.word != UNKNOWN and not clip.typed)
    n_shared = sum(len({clip.speaker for clip in groups[word]}) > 1 for word in words)
    by_speaker = 2 * n_shared >= len(spoken.words) and all(clip.speaker for clip in spoken)
    speaker_folds = {name: 1 + number % N_FOLDS for number, name in enumerate(spoken.speakers)} if by_speaker else {}
    n_tested, n_structures = -(-tuning.n_trials // len(words)), max(2 * N_FOLDS, _STRUCTURE_BUDGET // len(words))
    n_tests = N_TESTS if N_TESTS * len(spoken) <= tuning.n_trials else 1
    models, synthetic = [], synthetic_takes(clips)
    for word in words:
        folds = {clip: speaker_folds.get(clip.speaker or "", 1 + i % N_FOLDS) for i, clip in enumerate(groups[word])}
        can_spare = len(set(folds.values())) > 1
        models.append(
            [
                Take(
                    clip,
                    folds[clip] * can_spare,
                    n_tests * (can_spare and i < n_tested),
                    i < n_structures,
                    kept.get(clip),
                )
                for i, clip in enumerate(_interleave(groups[word], folds))
            ]
            + [
                Take(clip, 0, 0, i < n_structures, kept.get(clip)) for i, clip in enumerate(synthetic[word])
            ]  # no test of anything
        )
    negatives = groups[UNKNOWN][:: len(groups[UNKNOWN]) // (MAX_NEGATIVES + 1) + 1]
    models += [[Take(clip, 1 + i % N_FOLDS, 1, True, kept.get(clip))] for i, clip in enumerate(negatives)]
    sizes = [
        round(median(length[take.clip] for take in takes) / STEP / tuning.search.steps_per_state) for takes in models
    ]
    n_frames = sum(length[take.clip] + 40 for takes in models for take in takes)
    jobs = [(min(max(size, LEAST_STATES), MAX_STATES - 2), takes) for size, takes in zip(sizes, models, strict=True)]
    typed = tuple(index for index, word in enumerate(words) if not groups[word])
    return Plan(jobs, min(max(_FRAME_BUDGET // n_frames, 1), tuning.n_copies), by_speaker, typed)


def _interleave(clips: list[Clip], folds: dict[Clip, int]) -> list[Clip]:
    """In an order whose every beginning is spread over the folds and speakers."""

    def alternate(groups: list[list[Clip]]) -> list[Clip]:
        return [clip for clip in chain.from_iterable(zip_longest(*groups)) if clip]

    nested: dict[int, dict[str | None, list[Clip]]] = defaultdict(lambda: defaultdict(list))
    for clip in clips:
        nested[folds[clip]][clip.speaker].append(clip)
    return alternate([alternate(list(speakers.values())) for speakers in nested.values()])
