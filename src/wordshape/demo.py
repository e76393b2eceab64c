"""Structure against a word HMM, on synthetic voices."""

from collections.abc import Iterator

from wordshape.evaluate import evaluate
from wordshape.parallel import Progress, silent
from wordshape.recognizer import Recognizer
from wordshape.synth import make_voices, vowel_corpus

METHODS = {"rdsa": "Structure (RDSA)", "hmm": "Word HMM"}
ABOUT = (
    "120 words, each the five vowels a, i, u, e and o in some order. Taught by 8 adults; tested on 4 other adults and "
    "4 children. The voices are synthetic."
)


def compare(progress: Progress = silent) -> Iterator[tuple[str, float | None, float | None]]:
    """Each method's name, and its accuracy in percent on unseen adults and on children."""
    men, women = make_voices("man", 6), make_voices("woman", 6)
    tests = vowel_corpus(men[4:] + women[4:]), vowel_corpus(make_voices("child", 4))
    for method, name in METHODS.items():
        recognizer = Recognizer(method).fit(vowel_corpus(men[:4] + women[:4], takes=2), progress=progress)
        adults, children = (evaluate(recognizer, test, progress=progress).accuracy for test in tests)
        yield name, adults, children
