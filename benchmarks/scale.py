"""Large vocabularies and large corpora. The clips are synthesised as they are read, which the times include."""

import sys
from functools import partial

from common import WORDSHAPE, command, duration, each, header, in_turn, one_core, row, vocabulary, voices

from wordshape import Recognizer
from wordshape.audio import RATE, wav_bytes
from wordshape.names import Method
from wordshape.synth import vowel_corpus


def words(task):
    header(
        "Recognition by the size of the vocabulary (synthetic)",
        "Words",
        "Takes of each",
        "One word, one core",
        "Right",
        "The process's peak",
    )
    rows, timings = [], []
    for n_words, n_takes in ((10, 3), (10, 60), (100, 3), (1000, 3)):
        recognizer = Recognizer().fit(vowel_corpus(voices(3), n_takes // 3, vocabulary(n_words)))
        clips = vowel_corpus(voices(100 // min(n_words, 50), skip=3), 1, vocabulary(min(n_words, 50))).clips
        samples, recognize = [clip.load() for clip in clips], partial(recognizer.recognize, rate=RATE)
        timings.append(partial(each, recognize, samples, 1))
        right = sum(recognize(one).best == clip.word for one, clip in zip(samples, clips, strict=True))
        recognizer.save(task.folder / "large")
        (task.folder / "clip.wav").write_bytes(wav_bytes(samples[0]))
        memory = command(*WORDSHAPE, "recognize", task.folder / "large", task.folder / "clip.wav")[1]
        rows.append((f"{n_words:,}", n_takes, f"{right} of {len(clips)}", f"{memory:.0f} MB"))
    with one_core():
        for cells, seconds in zip(rows, in_turn(*timings), strict=True):
            row(*cells[:2], duration(seconds), *cells[2:])


def train_rows(methods, n_takes):
    header(f"Training on {12_720 * n_takes:,} synthetic clips: 212 words, 60 speakers", "Method", "Time", "Peak memory")
    for method in methods:
        seconds, memory, _ = command(sys.executable, __file__, method, n_takes)
        row(f"`{method}`", duration(seconds), f"{memory:,.0f} MB")


def corpus(task):
    train_rows(Method, 1)


def tenfold(task):
    train_rows([Method.RDSA, Method.HMM, Method.HYBRID], 10)


if __name__ == "__main__":
    Recognizer(sys.argv[1]).fit(vowel_corpus(voices(60), int(sys.argv[2]), vocabulary(212)))
