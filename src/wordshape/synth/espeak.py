"""The program espeak-ng: its languages, its voices and its speech. It is under the GPL, so it is run and not linked."""

import re
import signal
import subprocess
import wave
import zlib
from io import BytesIO
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordshape.errors import SetupError

# Variants that whisper, buzz or echo are left out.
_ODD = re.compile(r"whisper|robo|announc|croak|demon|fast|storm|half|serious|ricishay|marco|caleb|klatt", re.IGNORECASE)


class Accent(NamedTuple):
    code: str
    name: str
    file: str  # what to ask for: espeak-ng ignores the variant after some codes, as in "en-gb+f2"
    others: dict[str, int]  # the other codes that it answers to, each with its rank; the lowest is preferred


def accents() -> list[Accent]:
    rows = (line.split(maxsplit=5) for line in run("--voices").decode().splitlines()[1:])
    return [
        Accent(
            code.lower(),
            name.replace("_", " ").strip(),
            file,
            {other: int(rank) for other, rank in re.findall(r"\((\S+) (\d+)\)", "".join(others))},
        )
        for _, code, _, name, file, *others in rows
    ]


def voices(count: int = 60) -> list[str]:
    """Variants of the voice, which go with any language. A longer list begins with a shorter one."""
    names = {name for name in re.findall(r"!v/(\w+)", run("--voices=variant").decode()) if not _ODD.search(name)}
    if len(names) < count:
        raise SetupError(f"This espeak-ng has {len(names)} usable voices of the {count} needed. Install 1.51 or later.")
    return sorted(names, key=lambda name: zlib.crc32(name.encode()))[:count]


def read_aloud(text: str, voice: str, *options: str) -> tuple[NDArray[np.int16], int]:
    """The samples and their rate."""
    with wave.open(BytesIO(run("--stdout", "-v", voice, *options, text=text))) as file:
        return np.frombuffer(file.readframes(file.getnframes()), np.int16), file.getframerate()


def run(*options: str, text: str = "") -> bytes:
    """The text goes through a pipe, so that it can never be taken for an option."""
    try:
        done = subprocess.run(["espeak-ng", "--stdin", "-b", "1", *options], input=text.encode(), capture_output=True)
    except FileNotFoundError as error:
        raise SetupError(
            "This needs the program espeak-ng. On Debian or Ubuntu: apt install espeak-ng. On macOS: brew install "
            "espeak-ng."
        ) from error
    if done.returncode < 0:
        raise SetupError(
            f'espeak-ng crashed on "{text[:60]}" ({signal.strsignal(-done.returncode)}). Try another spelling, with '
            "any numbers in words."
        )
    if done.returncode:
        raise SetupError(f"espeak-ng failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout
