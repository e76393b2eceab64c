"""Fit the space that all vocabularies share, and write `space.safetensors`. It takes about ten minutes and 8 GB.

    python benchmarks/fit_space.py SENTENCES.csv

The table lists English sentences by many speakers, with the columns path, start, end and text. espeak-ng says them too.

1. Every sentence is aligned to its text, from a flat start. Each half of each phone of each word is then a class.
2. The projection starts as those classes' discriminants, and learns to bring a class's frames together, whatever their
   speaker, surroundings and neighbouring words.
3. The sketcher learns to guess the projected frames from the spectrum, also of numbers in espeak-ng's other languages.
4. The background states are the k-means centres of the talk, and of the pauses in it.
"""

import argparse
import re
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from scenes import espeak, noises, read_sentences, say, surround
from scipy.linalg import eigh
from scipy.special import softmax

from wordshape.arrays import unit
from wordshape.classify.centres import cosine_centres
from wordshape.classify.rows import sum_by_label
from wordshape.frontend import power_spectrum, space
from wordshape.frontend.encoder import Encoder
from wordshape.frontend.spectrum import HOP, STEP
from wordshape.hmm.chains import NEVER, Chains
from wordshape.parallel import spread
from wordshape.synth.espeak import voices
from wordshape.training.augment import Variety

N_DIMS, N_HIDDEN, N_TALK, N_QUIET = 192, 416, 448, 64
N_ENCODED, N_SKETCHED = 4, 10  # copies of a sentence, the first of which is the sentence as it is
LANGUAGES = "am bg bn cs cy da de el es et eu fa fi fr ga hi hu hy id is it ja ka ko lt nl pl pt ro ru sv sw ta tr vi"
SAMPLES = STEP * HOP
f32 = np.float32


@dataclass
class Sentence:
    samples: np.ndarray
    text: str  # empty in other languages
    real: bool
    encoded: list = field(default_factory=list)
    bands: list = field(default_factory=list)
    phones: np.ndarray | None = None  # of each step; 0 is a pause
    classes: np.ndarray | None = None
    words: np.ndarray | None = None  # the place in the text


def encode(power, rng, kept=50):
    """As a stream is heard: in windows that keep their middles."""
    encoder, parts = Encoder.open(), []
    for start in range(-rng.integers(kept), len(power) // STEP, kept):
        first = max(start - 20, 0)
        layers = encoder(power[STEP * first : STEP * (start + kept + 10)])
        parts.append(np.hstack(layers)[max(start, 0) - first : start + kept - first])
    return np.concatenate(parts).astype(np.float16)


def hear(sentence, talk, rng):
    for copy in range(N_SKETCHED if sentence.real else 3):
        power = power_spectrum(surround(sentence.samples, rng, talk) if copy else sentence.samples).power
        power = Variety().recolour(power, rng) if copy else power
        sentence.bands.append(space.step_bands(power))
        if copy < (N_ENCODED if sentence.real else 2 if sentence.text else 1):
            sentence.encoded.append(encode(power, rng))


def hear_words_alone(sentence, talk, rng):
    """The frames and classes of its longer words, each cut out, as a take would be."""
    for word in set(sentence.words[sentence.classes > 0].tolist()):
        steps = np.flatnonzero((sentence.words == word) & (sentence.classes > 0))
        if 12 <= len(steps) < 100:
            cut = sentence.samples[steps[0] * SAMPLES : (steps[-1] + 1) * SAMPLES]
            fade = np.minimum(1, np.minimum(np.arange(len(cut)), np.arange(len(cut))[::-1]) / HOP).astype(f32)
            power = power_spectrum(surround(np.pad(cut * fade, 12 * SAMPLES), rng, talk)).power
            frames = np.hstack(Encoder.open()(Variety().recolour(power, rng)))[12 : 12 + len(steps)]
            yield frames.astype(np.float16), sentence.classes[steps]


def discriminants(frames, labels, shrinkage):
    """The axes that best part the labels of centred frames, best first; their worth; the labels' means and scatter."""
    counts = np.bincount(labels).astype(f32) + 1e-3
    means, total = sum_by_label(frames, labels, len(counts)) / counts[:, None], frames.T @ frames / len(frames)
    within = total - (means.T * counts) @ means / len(frames)
    worth, axes = eigh(total, within + shrinkage * np.diag(within.diagonal()))
    return axes[:, ::-1].astype(f32), worth[::-1].astype(f32), means, within


def align(sentences):
    words = sorted({word for sentence in sentences for word in sentence.text.split()})
    said = espeak("".join(f"{word}.\n" for word in words), "-q", "-x", "--sep=_", "-v", "en-us").decode().splitlines()
    spelling = {w: re.findall("[^_ ]+", re.sub(r"[',%=!:#;\d]", "", s)) for w, s in zip(words, said, strict=True)}
    phones, classes, plans = {None: 0}, {None: 0}, []
    for sentence in sentences:
        states = [(0, 0, -1)]
        for place, word in enumerate(sentence.text.split()):
            for i, phone in enumerate(np.repeat(spelling[word], 2)):
                ids = phones.setdefault((phone, i % 2), len(phones)), classes.setdefault((word, i), len(classes))
                states.append((*ids, place))
            states.append((0, 0, -1))
        states = np.array(states)
        moves, entry = np.zeros((3, len(states)), f32), np.full(len(states), NEVER)
        moves[2, 1:][states[:-1, 0] > 0] = moves[2, :2] = moves[1, 0] = NEVER  # only a pause may be skipped
        entry[:2] = 0
        plans.append((states, Chains(np.array([len(states)]), moves, entry, entry[::-1].copy())))
        power, spoken = sentence.bands[0].sum(axis=1), states[states[:, 0] > 0, 0]
        loud = power > np.quantile(power, 0.95) / 150
        sentence.phones = np.zeros(len(power), int)
        sentence.phones[loud] = spoken[np.arange(loud.sum()) * len(spoken) // loud.sum()]
    frames = np.concatenate([sentence.encoded[0] for sentence in sentences], dtype=f32)
    frames -= frames.mean(axis=0)
    cuts = np.cumsum([len(sentence.phones) for sentence in sentences])[:-1]
    for turn in range(12):  # sharp axes would learn the first, wrong alignment by heart
        labels = np.concatenate([sentence.phones for sentence in sentences])
        axes, _, means, within = discriminants(frames, labels, max(0.05, 100 * 0.4**turn))
        axes = axes[:, :64] / np.sqrt(np.vecdot(axes.T[:64], axes.T[:64] @ within))
        means = means @ axes
        scores = np.split(frames @ axes @ means.T - np.vecdot(means, means) / 2, cuts)
        for sentence, (states, chain), own in zip(sentences, plans, scores, strict=True):
            sentence.phones, sentence.classes, sentence.words = states[chain.align(own[:, states[:, 0]])].T


def descend(parameters, gradients, n_steps, rate, decay=0.0):
    """Adam, in place, at a rate that rises and then falls. `gradients()` gives a loss and one gradient for each."""
    moments = [(np.zeros_like(one), np.zeros_like(one)) for one in parameters]
    for step in range(1, n_steps + 1):
        loss, slopes = gradients()
        pace = f32(rate * min(10 * step / n_steps, 1) * (1 + np.cos(np.pi * step / n_steps)) / 2)
        for one, slope, (mean, square) in zip(parameters, slopes, moments, strict=True):
            mean += f32(0.1) * (slope - mean)
            square += f32(max(0.002, 1 / step)) * (slope * slope - square)
            one -= pace * (mean / (np.sqrt(square) + f32(1e-8)) + f32(decay) * one)
        if step % (n_steps // 5) == 0:
            print(f"step {step} of {n_steps}: loss {loss:.3f}", flush=True)


def through_unit(slope, vectors):
    """A gradient at `unit(vectors)`, taken back to the vectors."""
    length = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return (slope - vectors * np.vecdot(slope, vectors)[..., None] / length**2) / length


def fit_projection(frames, classes, rng, sharpness=12.0):
    """One frame of each of many classes must pick out, by cosine, the sum of two others of its class."""
    centre = frames[::7].mean(axis=0, dtype=f32)
    axes, worth, _, _ = discriminants(frames[::3] - centre, classes[::3], 0.5)
    order, counts = np.argsort(classes, kind="stable"), np.bincount(classes)
    firsts, chances = np.cumsum(counts) - counts, np.sqrt(counts) / np.sqrt(counts).sum()
    weights = np.eye(len(axes), N_DIMS, dtype=f32) * worth[:N_DIMS] ** 0.25

    def gradients():
        chosen = np.unique(rng.choice(len(counts), 1024, p=chances))
        picks = order[firsts[chosen] + (rng.random((3, len(chosen))) * counts[chosen]).astype(int)].ravel()
        inputs = (frames[picks] - centre) @ axes + f32(0.3) * rng.standard_normal((len(picks), len(axes)), f32)
        raw = (inputs @ weights).reshape(3, len(chosen), N_DIMS)
        asking, *others = unit(raw)
        pairs = sum(others)
        shares = softmax(f32(sharpness) * asking @ unit(pairs).T, axis=1)
        errors = shares - np.eye(len(chosen), dtype=f32)
        at_pairs = through_unit(errors.T @ asking, pairs)
        slope = through_unit(np.stack([errors @ unit(pairs), at_pairs, at_pairs]), raw)
        return -np.log(shares.diagonal()).mean(), [inputs.T @ slope.reshape(-1, N_DIMS)]

    descend([weights], gradients, 700, 4e-4)
    return axes @ weights, -centre @ axes @ weights


def fit_sketcher(bands, targets, places, rng):
    """`places` pairs rows of the bands with rows of the targets. Each patch is drawn at another tempo."""
    sizes = [len(space.PATCH) * space.N_BANDS, N_HIDDEN, N_HIDDEN, N_DIMS]
    layers = [(rng.normal(0, 0.6 * a**-0.5, (a, b)).astype(f32), np.zeros(b, f32)) for a, b in pairwise(sizes)]

    def gradients():
        steps, wanted = places[rng.integers(len(places), size=1024)].T
        offsets = np.round(space.PATCH * np.exp(rng.uniform(-0.25, 0.35, (len(steps), 1)))).astype(int)
        rows, slopes = [space.patches(bands, steps[:, None] + offsets)], []
        for weights, bias in layers[:-1]:
            rows.append(np.maximum(rows[-1] @ weights + bias, 0))
        slope = rows[-1] @ layers[-1][0] + layers[-1][1] - targets[wanted]
        loss = np.vecdot(slope, slope).mean()
        for depth in reversed(range(len(layers))):
            slopes[:0] = rows[depth].T @ slope, slope.sum(axis=0)
            slope = slope @ layers[depth][0].T * (rows[depth] > 0) if depth else None
        return loss, slopes

    descend([part for layer in layers for part in layer], gradients, 15_000, 2e-3, decay=0.05)
    return layers


def centres(points, count, rng):
    return cosine_centres(points, points[rng.choice(len(points), count, replace=False)], 12)


def gather(manifest, rng):
    real, names = read_sentences(manifest), voices()
    texts = [(text, f"{rng.choice(['en-us', 'en-us', 'en'])}+{rng.choice(names)}", text) for _, text in real[::2]]
    numbers = [(" ".join(map(str, rng.integers(200, size=5))), language) for language in LANGUAGES.split() * 10]
    texts += [(text, f"{language}+{rng.choice(names)}", "") for text, language in numbers]
    spoken = [Sentence(say(text, voice, rng), known, False) for text, voice, known in texts]
    return [Sentence(samples, text, True) for samples, text in real] + spoken


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sentences", type=Path)
    rng = np.random.default_rng(0)
    sentences, _ = gather(parser.parse_args().sentences, rng), noises()
    talk, english = [one.samples for one in sentences if one.real], [one for one in sentences if one.text]
    list(spread(lambda job: hear(job[0], talk, job[1]), list(zip(sentences, rng.spawn(len(sentences)), strict=True))))
    align(english)

    jobs = list(zip(english, rng.spawn(len(english)), strict=True))
    pairs = [pair for own in spread(lambda job: list(hear_words_alone(job[0], talk, job[1])), jobs) for pair in own]
    pairs += [(copy[one.classes > 0], one.classes[one.classes > 0]) for one in english for copy in one.encoded]
    said = np.bincount(np.concatenate([np.unique(one.classes) for one in english if one.real]), minlength=10**5)
    frames, classes = (np.concatenate([pair[side][said[pair[1]] > 1] for pair in pairs]) for side in (0, 1))
    weights, bias = fit_projection(frames, classes, rng)
    del frames, pairs

    points = [[unit(copy @ weights + bias) for copy in one.encoded] for one in sentences]
    real = [(own, one.phones > 0) for own, one in zip(points, sentences, strict=True) if one.real]
    arrays = {
        name: centres(np.concatenate([copy[loud == side][::4] for own, loud in real for copy in own]), count, rng)
        for name, side, count in (("talk", True, N_TALK), ("quiet", False, N_QUIET))
    }
    targets, places, n_bands, n_targets = [unit(own[0] + sum(own)) for own in points], [], 0, 0
    for one, target in zip(sentences, targets, strict=True):
        for _ in one.bands:
            steps = np.flatnonzero((one.phones > 0 if one.text else True) | (rng.random(len(target)) < 0.25))
            steps = steps[(steps > 8) & (steps < len(target) - 6)]
            places.append(np.stack([n_bands + steps, n_targets + steps], axis=1))
            n_bands += len(target)
        n_targets += len(target)
    bands = np.concatenate([copy for one in sentences for copy in one.bands])
    layers = fit_sketcher(bands, np.concatenate(targets), np.concatenate(places), rng)
    for number, layer in enumerate([(weights, bias), *layers]):
        arrays[f"weights.{number}"], arrays[f"bias.{number}"] = layer
    halves = {name: np.ascontiguousarray(array, np.float16) for name, array in arrays.items()}
    save_file(halves, Path(space.__file__).with_name("space.safetensors"))


if __name__ == "__main__":
    main()
