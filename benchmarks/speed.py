"""Time every feature beside its peer, and print the tables of docs/speed.md. Leave the machine alone meanwhile.

python benchmarks/speed.py [GROUP...] [--train MANIFEST --test MANIFEST]

With no group, it prints the first table.
"""

import argparse
import tempfile
from pathlib import Path

import headline
import interfaces
import scale
import soak
import stages
from common import Task

GROUPS = {
    group.__name__: group
    for group in (
        headline.headline,
        interfaces.word,
        interfaces.commands,
        interfaces.studio,
        stages.stages,
        stages.experiment,
        scale.corpus,
        soak.soak,
    )
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "groups", nargs="*", metavar="GROUP", help=f"all, or any of {', '.join(GROUPS)}; the first by default"
    )
    parser.add_argument("--train", type=Path, help="40 words with 9 takes each; synthetic ones by default")
    parser.add_argument("--test", type=Path)
    args = parser.parse_args()
    if unknown := set(args.groups) - {"all", *GROUPS}:
        parser.error(f"there is no group {min(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        task = Task(Path(folder), args.train, args.test)
        for name in GROUPS if "all" in args.groups else args.groups or ["headline"]:
            GROUPS[name](task)


if __name__ == "__main__":
    main()
