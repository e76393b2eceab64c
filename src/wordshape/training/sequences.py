"""What a model stores for hearing words in a row. `benchmarks/fit_sequences.py` fits the slopes."""

import json
from importlib.resources import files

from wordshape.names import Frontend
from wordshape.recognizer.sequences import Sequencing


def sequencing_for(frontend: Frontend) -> Sequencing:
    return Sequencing(**json.loads(files(__package__).joinpath("sequences.json").read_bytes())[frontend])
