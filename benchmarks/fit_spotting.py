"""Fit the score that a word must reach to be spotted, and write it to `calibration.json`.

    python benchmarks/fit_spotting.py SENTENCES.csv CORPUS... [--exclude MANIFEST...]

It teaches many single words and spliced pairs of words, looks for each in talk that does not hold it, and learns from
a word's states how high chance matches will score.
"""

import numpy as np
from scenes import read_material, save_fitted

from wordshape import Clip, Corpus, Recognizer
from wordshape.audio import RATE
from wordshape.frontend import find_utterance, power_spectrum
from wordshape.frontend.frontend import FrontEnd
from wordshape.frontend.spectrum import STEP
from wordshape.names import Frontend
from wordshape.parallel import spread
from wordshape.training import TUNINGS
from wordshape.training.patterns import traits

FALSE_AN_HOUR = 0.03  # in this talk. The space was fitted on it, so other talk gives several times as many.
N_HIGHEST = 5


def draw(corpus, spoken, rng):
    """One to eight takes of a word, or of two words in a row."""
    words = rng.permutation([word for word in corpus.words if word not in spoken and not word.isdigit()])
    pools = [[clip for clip in corpus if clip.word == word] for word in words[: rng.choice([1, 1, 2])]]

    def take():
        speech = [find_utterance(pool[rng.integers(len(pool))].load()).speech for pool in pools]
        return Clip(np.pad(np.concatenate([part / part.std() for part in speech]), 4000) / 30, "word", start_s=0)

    return Corpus(take() for _ in range(rng.choice([1, 2, 3, 5, 8])))


def chance_scores(recognizer, points, background):
    """The highest scores of matches that do not overlap."""
    patterns = recognizer.running()[2]
    trellis, scores = patterns.trellis(np.arange(1)), []
    cosines = points @ patterns.states.astype(np.float32).T
    means = trellis.advance(cosines - patterns.spotting.background * background[:, None])[0][:, -1]
    for _ in range(8 * N_HIGHEST):
        match = trellis.match(0, int(means.argmax()) + 1)
        means[match.first : 2 * match.stop - match.first] = -1
        scores.append(patterns.judge(0, match).score)
    return np.sort(scores)[-N_HIGHEST:]


def needed_bars(frontend, talk, draws, false_an_hour):
    """The traits of each draw's word, and the bar that chance matches would pass so often."""
    front, spotting = FrontEnd.named(frontend), TUNINGS[frontend].spotting
    speech = [power_spectrum(found.speech).power for samples in talk if (found := find_utterance(samples))]
    points = np.concatenate(list(spread(lambda power: front.points(power, np.arange(len(power) // STEP)), speech)))
    background = np.hstack(front.space.background(points)).max(axis=1)
    # In an exponential tail, the mean of the n highest lies one spread over the level that n of them pass.
    rate = N_HIGHEST / np.e / (sum(map(len, talk)) / RATE / 3600)

    def observe(corpus):
        recognizer = Recognizer(frontend=frontend).fit(corpus)
        states = recognizer.running()[2].states.astype(np.float32)
        return traits(front.space, states), chance_scores(recognizer, points, background).mean()

    rows, levels = zip(*spread(observe, draws), strict=True)
    return rows, levels + spotting.spread * np.log(rate / false_an_hour)


def fit(frontend, talk, draws):
    rows, bars = needed_bars(frontend, talk, draws, FALSE_AN_HOUR)
    table = np.array([list(row.values()) for row in rows])
    slopes = np.linalg.lstsq(table, bars)[0]
    print(f"{frontend}: the bars vary by {bars.std():.3f}, and by {(table @ slopes - bars).std():.3f} around the fit")
    save_fitted(frontend, "bars", dict(zip(rows[0], slopes.round(3).tolist(), strict=True)))


def main():
    (sentences, corpora, n_draws), rng = read_material(__doc__, 200), np.random.default_rng(0)
    spoken = {word for _, text in sentences for word in text.split()}
    draws = [draw(corpora[i % len(corpora)], spoken, rng) for i in range(n_draws)]
    for frontend in Frontend:
        fit(frontend, [samples for samples, _ in sentences], draws)


if __name__ == "__main__":
    main()
