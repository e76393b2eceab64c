"""Runs of words whose text is known, for fitting and tuning: spliced from real takes, or said by espeak-ng."""

from typing import NamedTuple

import numpy as np
import soxr
from scenes import say, surround

from wordshape import Clip, Corpus
from wordshape.audio import RATE
from wordshape.frontend import find_utterance
from wordshape.synth.espeak import voices

LANGUAGES = ("en-us", "de", "es", "it", "pl", "tr", "fi", "id")
N_STRINGS = 24


class Draw(NamedTuple):
    takes: Corpus
    strings: list  # of samples, and the words in them. Some hold a word that is not taught.


def splice(parts, rng):
    """Without pauses, the words overlap and lose their ends. The whole is played faster or slower."""
    joined, fluent = np.zeros(4000, np.float32), rng.random() < 0.7
    for part in parts:
        part = part / part.std() * 10 ** rng.normal(-1.5, 0.1)
        if fluent and rng.random() < 0.85:
            loud = np.flatnonzero(np.abs(part) > 0.08 * np.abs(part).max())
            part = part[max(loud[0] - rng.integers(1000), 0) : loud[-1] + rng.integers(600)]
            fade = np.linspace(0, 1, min(rng.integers(100, 700), len(part)), dtype=np.float32)
            joined[-len(fade) :] = joined[-len(fade) :] * fade[::-1] + part[: len(fade)] * fade
            joined = np.concatenate([joined, part[len(fade) :]])
        else:
            joined = np.concatenate([joined, np.zeros(rng.integers(5000), np.float32), part])
    joined = hurry(np.pad(joined, (0, 4000)), rng.uniform(1, 1.9) if fluent else 1)
    return soxr.resample(joined, RATE * rng.uniform(0.93, 1.15), RATE)


def hurry(samples, pace, size=400, reach=100):
    """Faster at the same pitch, by overlapping each window where it best continues the last (WSOLA)."""
    hop, window, at = size // 2, np.hanning(size).astype(np.float32), 0
    hurried = np.zeros(int((len(samples) - 2 * size - reach) / pace) + size, np.float32)
    for place in range(hop, len(hurried) - size, hop):
        first = int(place * pace) - reach
        at = first + np.correlate(samples[first : first + size + 2 * reach], samples[at + hop :][:size]).argmax()
        hurried[place : place + size] += window * samples[at : at + size]
    return hurried


def texts(taught, others, rng):
    for _ in range(N_STRINGS):
        words = list(rng.choice(taught, rng.integers(1, 8)))
        for place in np.flatnonzero(rng.random(len(words) - 1) < 0.1):
            words[place + 1] = words[place]
        if rng.random() < 0.25:
            words[rng.integers(len(words))] = rng.choice(others)
        yield words


def somewhere(samples, rng):
    samples = samples + 2e-4 * rng.standard_normal(len(samples), np.float32)
    return surround(samples, rng, echo_share=0.2, noise_share=0.5, snr_db=(10, 30))


def spliced_draw(corpus, rng):
    """Some speakers teach some of the words, and the others say the strings."""
    words, speakers = rng.permutation(corpus.words), list(rng.permutation(corpus.speakers))
    n_taught = min(rng.choice([4, 8, 10, 20]), len(words) - 2)
    teachers = speakers[: len(speakers) // 2 if len(speakers) > 50 else rng.integers(1, 4)]
    clips, n_takes = [corpus.clips[i] for i in rng.permutation(len(corpus))], rng.choice([3, 5])
    takes = [c for w in words[:n_taught] for c in [c for c in clips if c.word == w and c.speaker in teachers][:n_takes]]
    clips, strings = [clip for clip in clips if clip.speaker not in teachers], []
    for text in texts(words[:n_taught], words[n_taught:], rng):
        speaker, parts = clips[rng.integers(len(clips))].speaker, []
        for word in text:
            pool = [clip for clip in clips if clip.word == word]
            pool = [clip for clip in pool if clip.speaker == speaker] or pool
            parts.append(find_utterance(pool[rng.integers(len(pool))].load()))
        if all(parts):
            strings.append((somewhere(splice([part.speech for part in parts], rng), rng), text))
    return Draw(Corpus(takes), strings)


def synthetic_draw(rng):
    """espeak-ng teaches numbers one by one, and other voices run them together."""
    language, names, numbers = rng.choice(LANGUAGES), rng.permutation(voices()), rng.permutation(13).astype(str)
    takes = [Clip(say(word, f"{language}+{name}", rng), word) for word in numbers[:10] for name in names[:3]]
    strings = [
        (
            somewhere(
                hurry(say("  ".join(text), f"{language}+{rng.choice(names[3:])}", rng), rng.uniform(1, 1.7)), rng
            ),
            text,
        )
        for text in texts(numbers[:10], numbers[10:], rng)
    ]
    return Draw(Corpus(takes), strings)
