"""Fit the axes along which the encoder's frames tell sounds apart, and write `axes.safetensors`.

    python benchmarks/fit_axes.py SENTENCES.csv

It takes the table of `fit_space.py`, and a few minutes. A class is a part of a word, as many voices say it in many
rooms. Along each axis, frames vary by about 1 within a class.
"""

import argparse
from pathlib import Path

import numpy as np
from fit_space import Sentence, align, encode, hear_words_alone
from safetensors.numpy import save_file
from scenes import noises, read_sentences, surround
from scipy.linalg import eigh

from wordshape import training
from wordshape.classify.rows import sum_by_label
from wordshape.frontend import power_spectrum
from wordshape.frontend.space import step_bands
from wordshape.parallel import spread
from wordshape.training.augment import Variety

N_AXES = 384
LEAST_FRAMES = 30  # of a class
SHRINKAGE = 0.3


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sentences", type=Path)
    sentences, _ = [Sentence(*row, True) for row in read_sentences(parser.parse_args().sentences)], noises()
    talk = [one.samples for one in sentences]
    jobs = list(zip(sentences, np.random.default_rng(0).spawn(len(sentences)), strict=True))

    def hear_clean(job):
        power = power_spectrum(job[0].samples).power
        job[0].bands, job[0].encoded = [step_bands(power)], [encode(power, job[1])]

    def hear_in_rooms(job):
        one, rng = job
        frames = encode(Variety().recolour(power_spectrum(surround(one.samples, rng, talk)).power, rng), rng)
        return [(frames[one.classes > 0], one.classes[one.classes > 0]), *hear_words_alone(one, talk, rng)]

    list(spread(hear_clean, jobs))
    align(sentences)
    frames, classes = map(
        np.concatenate, zip(*(pair for own in spread(hear_in_rooms, jobs) for pair in own), strict=True)
    )
    common = np.bincount(classes)[classes] >= LEAST_FRAMES
    frames, classes = frames[common].astype(np.float32), np.unique(classes[common], return_inverse=True)[1]
    means = sum_by_label(frames, classes, classes.max() + 1) / np.bincount(classes)[:, None].astype(np.float32)
    frames -= means[classes]
    within, between = frames.T @ frames / len(frames), np.cov(means.T)
    # Where classes hardly differ, the axes that vary most are the likeliest to matter in another language.
    axes = eigh(between + SHRINKAGE * within, (1 - SHRINKAGE) * within + SHRINKAGE * np.diag(within.diagonal()))[1]
    axes = axes[:, : -N_AXES - 1 : -1]
    axes /= np.sqrt(np.vecdot(axes.T, axes.T @ within).mean())
    arrays = {"axes": axes, "between": np.vecdot(axes.T, axes.T @ between)}
    halves = {name: np.ascontiguousarray(array, np.float16) for name, array in arrays.items()}
    save_file(halves, Path(training.__file__).with_name("axes.safetensors"))


if __name__ == "__main__":
    main()
