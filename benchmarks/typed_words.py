"""Typed words on real speech: alone, beside recordings of the same words, and among other words that are recorded.

python benchmarks/typed_words.py TRAIN.csv TEST.csv [--language CODE] [--say-file FILE] [--frontend mfcc]
"""

import argparse
from pathlib import Path

import numpy as np

from wordshape import Corpus, Recognizer, read_corpus, typed_corpus
from wordshape.synth.wordlist import gather_words
from wordshape.training import SoundCache


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("train", type=read_corpus)
    parser.add_argument("test", type=read_corpus)
    parser.add_argument("--language", default="en")
    parser.add_argument("--say-file", type=Path, help="the spellings, if the labels are not")
    parser.add_argument("--frontend")
    parser.add_argument("--every", type=int, default=1, help="test on one clip in so many")
    args = parser.parse_args()
    words, test, cache = args.train.words, args.test.clips[:: args.every], SoundCache()
    typed = typed_corpus(gather_words(words, (), args.say_file), args.language)
    half, in_half = words[::2], np.array([clip.word in words[::2] for clip in test])
    typed_half = Corpus(clip for clip in typed if clip.word in half)

    def outcomes(corpus):
        """For each clip: whether the closest word is right, whether it is also accepted, and whether any word is."""
        results = Recognizer(frontend=args.frontend).fit(corpus, cache=cache).recognize_clips(test)
        pairs = zip(test, results, strict=True)
        return 100 * np.array([(one.best == c.word, one.word == c.word, bool(one.word)) for c, one in pairs])

    def show(name, rows):
        print(f"{name:28}{len(rows):5} clips: {rows[:, 0].mean():5.1f} closest, {rows[:, 1].mean():5.1f} accepted")

    show("Typed", outcomes(typed))
    print(f"Half typed, half untaught: {outcomes(typed_half)[~in_half, 2].mean():.1f}% of the untaught let in")
    mixed = outcomes(typed_half + Corpus(clip for clip in args.train if clip.word not in half))
    show("Mixed, the typed half", mixed[in_half])
    show("Mixed, the recorded half", mixed[~in_half])
    show("Recorded and typed", outcomes(args.train + typed))
    show("Recorded", outcomes(args.train))


if __name__ == "__main__":
    main()
