"""Fit the hybrid's confidence, and write it to `calibration.json`.

    python benchmarks/fit_confidence.py SENTENCES.csv CORPUS... [--exclude MANIFEST...]

It teaches many random vocabularies from each corpus, and from long phrases spliced from the first. It asks each about
taught and untaught words, two words in a row, half words, talk and synthetic noises, in quiet and in noisy rooms.
"""

from dataclasses import replace
from functools import cache

import numpy as np
from scenes import loudness, make_clatter, read_material, save_fitted, say, some_noise, surround
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from wordshape import Clip, Corpus, Recognizer
from wordshape.audio import RATE
from wordshape.frontend import find_utterance
from wordshape.names import Frontend
from wordshape.parallel import spread
from wordshape.synth import make_voices, vowel_corpus
from wordshape.synth.espeak import voices
from wordshape.training import TUNINGS, SoundCache
from wordshape.training.noises import make_noise

# Each kind of sound that is not the word: how much it counts, beside 1 for the right words; and the cues that its model
# may weigh. Those after a + can only speak for the word, and those after a - only against it. Free slopes fit this
# speech a little better, and other speech much worse.
KINDS = {
    "stranger": (1.0, "+match, several voices, few words, one word, few takes"),
    "(talk)": (
        0.04,
        "+match, +shared cover, +shared worst stretch, +speech, -bar, -outside, -far outside",
    ),
    "(pair)": (0.4, "+shared worst stretch, -a little outside, -outside, -slow, +noise"),
    "(half)": (0.05, "+shared last, +shared worst third, +worst cover, -fast, -cut off"),
}
# The strangers to a long phrase, most of which differ from it in one word, get a model of their own.
SWAPS = {"(swap)": (0.15, "+shared worst stretch, +shared worst third, -shared along, +brief")}
PENALTY = 1e-3  # on the squared slopes of standardised cues


class KeepingCache(SoundCache):
    def begin(self):
        pass


def pick(items, count, rng):
    return [items[i] for i in rng.permutation(len(items))[:count]]


@cache
def speech_of(clip):
    speech = find_utterance(clip.load()).speech
    return speech / speech.std() / 30


def joined(parts, rng, gaps_s=0):
    """With a faint hiss around and between them."""
    samples = np.pad(np.concatenate([np.pad(part, (0, round(gaps_s * RATE))) for part in parts]), 4000)
    return samples + 10 ** rng.uniform(-4.3, -3) * make_noise(len(samples), rng)


def disturbed(samples, rng):
    """With a knock or a breath beside it."""
    n_samples, gap = round(rng.uniform(0.1, 0.5) * RATE), np.zeros(round(rng.uniform(0, 0.8) * RATE), np.float32)
    knock = rng.random() < 0.5
    shape = np.exp(-np.arange(n_samples) / rng.uniform(150, 1200)) if knock else np.hanning(n_samples)
    sound = make_noise(n_samples, rng) * shape * loudness(samples) * 10 ** (rng.uniform(-15, 9 if knock else -6) / 20)
    return joined([samples, gap, sound][:: rng.choice([1, -1])], rng).astype(np.float32)


def in_a_room(samples, rng):
    padded = np.pad(samples, rng.integers(1000, 5000))
    return surround(padded, rng, echo_share=0.7, noise_share=0.9, snr_db=(6, 25))


def variants(clip, rng):
    """The clip as it is, in a room, and disturbed."""
    return [clip, *(replace(clip, audio=change(clip.load(), rng)) for change in (in_a_room, disturbed))]


def faulty(corpus, rng, count=200):
    """Pairs and halves of words, each under the words that it was made from."""
    for clip in pick(corpus.clips, count, rng):
        other = pick([one for one in corpus if one.speaker == clip.speaker and one.word != clip.word] or [clip], 1, rng)
        pair = joined(
            [speech_of(clip), speech_of(other[0])][:: rng.choice([1, -1])], rng, rng.choice([0, 0.15, 0.5, 1.3])
        )
        length = round(len(speech_of(clip)) * rng.uniform(0.35, 0.5))
        way = 1 if rng.random() < 0.6 else -1
        fade = np.minimum(np.arange(length)[::-1] / rng.choice([1, 1, 100, 300, 900]), 1, dtype=np.float32)
        half = joined([(speech_of(clip)[::way][:length] * fade)[::way]], rng)
        for kind, samples in (("(pair)", pair), ("(half)", half)):
            yield clip.word, Clip(in_a_room(samples, rng) if rng.random() < 0.15 else samples, kind)


def others(sentences, rng):
    """Sentences, whole and in scraps; and noises, which the same model turns away."""
    for samples, _ in pick(sentences, 900, rng):
        speech = found.speech if (found := find_utterance(samples)) else samples
        scrap = speech[rng.integers(max(len(speech) - RATE // 2, 1)) :][: round(rng.uniform(0.4, 2) * RATE)]
        talk = samples if rng.random() < 0.3 else joined([scrap], rng)
        yield Clip(in_a_room(talk, rng) if rng.random() < 0.3 else talk, "(talk)")
    for length in rng.integers(RATE * 0.6, RATE * 2.5, 600):
        noise = make_clatter(length, rng) if rng.random() < 0.6 else some_noise(length, rng)
        yield Clip(0.05 * (noise if rng.random() < 0.5 else joined([noise * np.hanning(length)], rng)), "(talk)")


def phrases(corpus, rng):
    """Families of long phrases that differ in one word."""
    for _ in range(3):
        words = pick(corpus.words, rng.integers(9, 11), rng)
        stem, place = words[6:], rng.integers(len(words) - 5)
        for speaker in corpus.speakers:
            takes = {w: [c for c in corpus if (c.word, c.speaker) == (w, speaker)] for w in words}
            for odd in words[:6] * 2 if all(takes.values()) else []:
                phrase = [*stem[:place], odd, *stem[place:]]
                samples = joined([speech_of(pick(takes[word], 1, rng)[0]) for word in phrase], rng)
                yield Clip(samples, " ".join(phrase), speaker, start_s=0)


def synthetic(sentences, rng):
    """Short phrases by espeak-ng, and vowel words by our own synthesiser."""
    texts = {" ".join(text.split()[-rng.integers(1, 4) :]) for _, text in pick(sentences, 30, rng)}
    said = [
        Clip(say(text, f"en-us+{name}", rng), text, name, start_s=0) for name in voices(8) for text in sorted(texts)
    ]
    speakers = [voice for kind in ("man", "woman", "child") for voice in make_voices(kind, 3, seed=7)]
    words = ["".join(rng.permutation(list("aiueo"))) for _ in range(24)]
    return Corpus(said), vowel_corpus(speakers, 2, sorted(set(words)))


def draw(corpus, versions, faults, common, rng):
    """A training set, and test clips: taught and untaught words alike, a quarter of them in the teachers' voices."""
    words = pick(corpus.words, min(rng.choice([1, 2, 3, 5, 8, 12, 20, 30]), len(corpus.words) * 3 // 4), rng)
    sparse = len(corpus) < len(corpus.speakers) * len(corpus.words) / 2  # most speakers said only a few of the words
    speakers = pick(corpus.speakers, rng.integers(8, 30) if sparse else rng.choice([1, 1, 2, 3, 4]), rng)
    n_takes, named = rng.choice([1, 2, 3, 5]), rng.random() < 0.8
    takes = [
        clip
        for word in words
        for speaker in speakers
        for clip in [clip for clip in corpus if (clip.word, clip.speaker) == (word, speaker)][:n_takes]
    ]
    test, used, taught = pick(common, 40, rng), set(takes), {clip.word for clip in takes}
    test += pick([clip for word, clip in faults if word in taught], 24, rng)
    for kind, count in (((True, True), 10), ((True, False), 10), ((False, True), 45), ((False, False), 45)):
        pool = [c for c in corpus if c not in used and (c.speaker in speakers, c.word in taught) == kind]
        test += [versions[clip][rng.choice(3, p=[0.57, 0.33, 0.1])] for clip in pick(pool, count, rng)]
    return Corpus(clip if named else replace(clip, speaker=None) for clip in takes), test


def make_draws(sentences, corpora, n_draws, rng):
    corpora = [*corpora, Corpus(phrases(corpora[0], rng)), *synthetic(sentences, rng)]
    versions = {clip: variants(clip, rng) for corpus in dict.fromkeys(corpora) for clip in corpus}
    faults, common = (
        {corpus: list(faulty(corpus, rng)) for corpus in dict.fromkeys(corpora)},
        list(others(sentences, rng)),
    )
    draws = [draw(corpus, versions, faults[corpus], common, rng) for corpus in (corpora * n_draws)[:n_draws]]
    return [pair for pair in draws if len(pair[0])]


def observe(frontend, draws):
    """For each test clip: its kind, and the cues of the closest word."""
    tuning, copies, sounds = replace(TUNINGS[frontend], n_trials=0), KeepingCache(), {}

    def rows_of(pair):
        recognizer, rows = Recognizer(frontend=frontend).fit(pair[0], skip_bad=True, cache=copies, tuning=tuning), []
        hybrid = recognizer._model
        for clip in pair[1]:
            if clip not in sounds:
                utterance = find_utterance(clip.load())
                sounds[clip] = utterance and hybrid.front.hear(utterance)
            if sounds[clip]:
                evidence = hybrid.parts.weigh(sounds[clip], hybrid.recipe)
                best = int(hybrid.fuse(evidence).argmax())
                known = "right" if clip.word == recognizer.words[best] else "wrong"
                kind = clip.word if clip.word in KINDS else known if clip.word in recognizer.words else "stranger"
                rows.append(
                    (
                        kind,
                        hybrid.cues(evidence, best) | {"typed": hybrid.calibration_of(best) is not hybrid.calibration},
                    )
                )
        return rows

    return [row for rows in spread(rows_of, draws, batch=1) for row in rows]


def logistic(rows, kind, weight, wanted):
    """The slopes of the right words' log odds against one kind of sound."""
    rows, wanted = [row for row in rows if row[0] in ("right", kind)], ["constant", *wanted.split(", ")]
    names, right = [cue.lstrip("+-") for cue in wanted], np.array([row[0] == "right" for row in rows])
    cues = np.array([[row[1][name] for name in names] for row in rows], float)
    centre, scale = np.r_[0, cues.mean(axis=0)[1:]], np.r_[1, cues.std(axis=0)[1:]]
    cues, weights = (cues - centre) / scale, np.where(right, 1 / right.sum(), weight / (~right).sum())

    def loss(slopes):
        odds, penalty = cues @ slopes, PENALTY * weight * np.r_[0, slopes[1:]]
        value = penalty @ slopes / 2 - weights @ log_expit(np.where(right, odds, -odds))
        return value, (weights * (expit(odds) - right)) @ cues + penalty

    bounds = [{"+": (0, None), "-": (None, 0)}.get(cue[0], (None, None)) for cue in wanted]
    slopes = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=bounds).x / scale
    slopes[0] -= slopes @ centre
    return dict(zip(names, slopes.round(3).tolist(), strict=True))


def fit(rows, kinds=KINDS | SWAPS):
    rows = rows + [("(swap)", cues) for kind, cues in rows if kind == "stranger" and not cues["brief"]]
    models = [logistic(rows, kind, *terms) for kind, terms in kinds.items()]
    return {name: [model.get(name, 0) for model in models] for own in models for name, slope in own.items() if slope}


def main():
    draws = make_draws(*read_material(__doc__, 300), np.random.default_rng(0))
    for frontend in Frontend:
        save_fitted(frontend, "confidence", fit(observe(frontend, draws)))


if __name__ == "__main__":
    main()
