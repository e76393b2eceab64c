"""Large corpora. The clips are synthesised as they are read, which the times include.

python benchmarks/scale.py METHOD TAKES trains on 12,720 clips for each take.
"""

import sys

from common import command, duration, header, row, vocabulary, voices

from wordshape import Recognizer
from wordshape.names import Method
from wordshape.synth import vowel_corpus


def corpus(task):
    header("Training on 12,720 synthetic clips: 212 words, 60 speakers", "Method", "Time", "Peak memory")
    for method in (Method.HYBRID, Method.RDSA, Method.SVM, Method.HMM):
        seconds, memory, _ = command(sys.executable, __file__, method, 1)
        row(f"`{method}`", duration(seconds), f"{memory:,.0f} MB")


if __name__ == "__main__":
    Recognizer(sys.argv[1]).fit(vowel_corpus(voices(60), int(sys.argv[2]), vocabulary(212)))
