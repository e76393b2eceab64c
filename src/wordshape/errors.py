"""One error family. A message says where, what was found and what to do."""

from collections.abc import Sequence


class WordshapeError(Exception):
    """Anything that a user can cause and mend. Each argument is one line of the message."""

    def __str__(self) -> str:
        return "\n".join(map(str, self.args))


class InputError(WordshapeError, ValueError):
    """Input that cannot be used."""


class AudioError(InputError):
    """A recording that cannot be read."""


class TooLongError(AudioError):
    """A recording past the limit for one clip."""


class CorpusError(InputError):
    """Recordings and labels that cannot be read or trained on."""

    @classmethod
    def listing(cls, problems: Sequence[str]) -> CorpusError:
        """One error with a line for each bad row."""
        count = "1 problem" if len(problems) == 1 else f"{len(problems)} problems"
        return cls(*problems, f"Mend the {count} above, or go on without those rows with --skip-bad.")


class GrammarError(InputError):
    """Sentence templates that are malformed, too large, or use a word that was not taught."""


class ModelError(InputError):
    """A model file that is damaged, too new, or not a model."""


class SettingError(InputError):
    """An option that is out of range, or does not go with another."""


class SetupError(WordshapeError):
    """Something that has to be installed or downloaded first."""
