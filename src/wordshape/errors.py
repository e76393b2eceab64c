"""One error family. A message says where, what was found and what to do."""


class WordshapeError(Exception):
    """Anything that a user can cause and mend."""


class InputError(WordshapeError, ValueError):
    """Input that cannot be used."""


class AudioError(InputError):
    """A recording that cannot be read."""


class CorpusError(InputError):
    """Recordings and labels that cannot be read or trained on."""


class ModelError(InputError):
    """A model file that is damaged, too new, or not a model."""


class SettingError(InputError):
    """An option that is out of range, or does not go with another."""


class SetupError(WordshapeError):
    """Something that has to be installed or downloaded first."""
