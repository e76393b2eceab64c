"""Pin what a release saves: a model of each kind, a studio folder, and what they recognise.

    python tests/released/pin.py tests/released/format-N

Run it with that release installed. All the speech is synthetic.
"""

import json
import sys
import time
from pathlib import Path

from wordshape import Clip, Corpus, Recognizer
from wordshape.names import Method
from wordshape.studio.library import Library
from wordshape.studio.trainer import Trainer
from wordshape.synth import make_voices, speak, vowel_corpus

WORDS = ("aiueo", "aiuoe", "iauoe")
TEACHERS = [*make_voices("man", 2), *make_voices("woman", 1)]
PROBES = [(word, kind) for word in (*WORDS, "aiuea", "oaieu") for kind in ("woman", "child")]


def hear(recognizer):
    return [recognizer.recognize(speak(word, make_voices(kind, 3)[2]), 16000).to_json() for word, kind in PROBES]


def pin_models(folder):
    corpus = Corpus([*vowel_corpus(TEACHERS, 2, WORDS), Clip(speak("aiuea", TEACHERS[0]), "_unknown")])
    kinds = {"hybrid-whisper": ("hybrid", "whisper")} | {method: (method, "mfcc") for method in Method}
    for name, (method, frontend) in kinds.items():
        recognizer = Recognizer(method, frontend, n_events=6).fit(corpus)
        recognizer.save(folder / f"{name}.wordshape")
        yield f"{name}.wordshape", recognizer


def pin_studio(folder):
    library = Library(folder / "studio")
    for word, sound in (("a/b", WORDS[0]), ("lights on", WORDS[2]), ("_unknown", "aiuea")):
        added = [library.add_takes("", voice.name, [speak(sound, voice)], name=word) for voice in TEACHERS[:2]]
    library.edit(added[-1].undo)
    trainer = Trainer(library, "mfcc", None)
    trainer.start(None)
    while trainer.status["state"] == "running":
        time.sleep(0.1)
    return "studio/.studio/model.wordshape", trainer.model.recognizer


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    pinned = [*pin_models(folder), pin_studio(folder)]
    expected = {name: {"facts": recognizer.describe(), "results": hear(recognizer)} for name, recognizer in pinned}
    lines = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in expected.items())
    (folder / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
