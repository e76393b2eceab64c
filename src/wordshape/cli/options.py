"""Arguments that several commands share."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from wordshape import names
from wordshape.errors import InputError, SettingError, SetupError

if TYPE_CHECKING:
    from wordshape.recognizer import Recognizer

Model = Annotated[Path, Argument(metavar="MODEL", help="A model file from `wordshape train`.")]
Corpus = Annotated[
    Path,
    Argument(metavar="CORPUS", help="A folder per word, a manifest, a Kaldi directory, or labelled recordings."),
]
Inputs = Annotated[list[Path], Argument(metavar="INPUT...", help="Audio files, folders or manifests.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Method = Annotated[names.Method, Option(help="The recogniser.")]
Frontend = Annotated[
    names.Frontend | None, Option(help="The default is whisper for hybrid, and mfcc, with no download, for the rest.")
]
Encoder = Annotated[
    Path | None,
    Option(metavar="FOLDER", help="Read the encoder from here, not from huggingface.co. Or set WORDSHAPE_ENCODER."),
]
Sensitivity = Annotated[float, Option(min=0, max=1, help="Higher accepts more; 1 accepts any speech.")]
Sequence = Annotated[bool, Option("--sequence", help="Hear any run of the words, with or without pauses.")]
Grammar = Annotated[
    Path | None, Option(metavar="FILE", help="Hear only these sentences: Home Assistant's YAML, or a template a line.")
]
Seed = Annotated[int, Option(min=0, help="The same seed gives the same model.")]
StreamWidth = Annotated[int, Option(min=1, max=13, help="Adjacent dimensions in each stream.")]
Events = Annotated[
    int | None, Option(min=2, max=100, help="Events in a structure. The default is 25 over MFCC, 8 over the encoder.")
]
Root = Annotated[bool, Option("--root/--plain", help="Take the square root of each distance, or leave it plain.")]
FullCovariance = Annotated[bool, Option("--full-covariance", help="Give events full covariances within a stream.")]
DeltaStreams = Annotated[bool, Option("--delta-streams", help="Add streams over the deltas.")]
Invariant = Annotated[
    bool, Option("--invariant", help="Take the events' prior from each clip alone: exact, and often less accurate.")
]
ChooseEdges = Annotated[bool, Option("--choose-edges", help="In rdsa, favour the edges that tell the words apart.")]
Mixtures = Annotated[int, Option(min=1, max=64, help="Gaussians in each word model of gm and lda-lda.")]
Pattern = Annotated[str | None, Option(help='How names hold the labels, such as "{word}_{speaker}_{take}".')]
Tier = Annotated[str | None, Option(help="The TextGrid or ELAN tier that holds the words.")]
Channel = Annotated[int | None, Option(min=1, help="Use this channel alone, counted from 1, and not the mix.")]
SkipBad = Annotated[bool, Option("--skip-bad", help="Name the bad rows and go on without them.")]
Threads = Annotated[int | None, Option(min=1, help="The most threads to work in. The default is one for each core.")]
Port = Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")]


def load_model(
    model: Path, encoder: Path | None, sensitivity: float, sequence: bool = False, grammar: Path | None = None
) -> Recognizer:
    if sequence and grammar:
        raise SettingError("--sequence hears any run of words, and --grammar only its own sentences. Give one of them.")
    from wordshape.recognizer import Recognizer

    recognizer = Recognizer.load(model, encoder=encoder, sensitivity=sensitivity)
    return recognizer.in_sequence(grammar) if sequence or grammar else recognizer


def check_output(path: Path | None, *inputs: Path | None, audio: bool = False) -> None:
    """Refuse before the work, not after it. Only `audio` may take the place of a recording."""
    from wordshape.corpus.folders import has_audio_suffix

    if path is None:
        return
    if path.is_dir():
        raise InputError(f'"{path}" is a folder. Name a file to write.')
    if path.exists() and any(other and other.exists() and path.samefile(other) for other in inputs):
        raise InputError(f'"{path}" is also an input. Name another file to write.')
    if path.exists() and has_audio_suffix(path) and not audio:
        raise InputError(f'"{path}" is a recording. Name another file to write.')
    if not path.parent.is_dir():
        raise InputError(f'"{path}" cannot be written: the folder "{path.parent}" does not exist.')
    if not os.access(path.parent, os.W_OK):
        raise InputError(f'"{path}" cannot be written: the folder "{path.parent}" is read-only.')


def check_labels(path: Path | None, n_recordings: int = 1) -> None:
    """Labels are often corrected by hand afterwards, so they never replace a file."""
    from wordshape.listen.sheets import check_format

    if path is not None:
        check_output(path)
        check_format(path, n_recordings)
        if path.exists():
            raise SettingError(f'"{path}" already exists. Move it away, or name another file.')


@contextmanager
def extra(name: str) -> Iterator[None]:
    """Around the imports that need an optional part of the install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise SetupError(f'This needs {error.name}. In wordshape\'s folder, run: pip install ".[{name}]"') from error
