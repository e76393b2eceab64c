"""Writing and reading the file, with its version and checksum."""

import json
import os
import zlib
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from wordshape.errors import ModelError
from wordshape.files import replacing
from wordshape.names import MAX_MODEL_BYTES
from wordshape.recognizer.modelfile.migrations import MIGRATIONS
from wordshape.recognizer.modelfile.tree import Tensors, build, flatten
from wordshape.recognizer.trained import Trained

FORMAT_VERSION = len(MIGRATIONS) + 1


def write(trained: Trained, path: str | os.PathLike[str]) -> None:
    tensors: Tensors = {}
    tree = flatten(trained, "model", tensors)
    # One metadata entry, since safetensors writes several in an order that changes from run to run.
    header = {"format": FORMAT_VERSION, "checksum": checksum(tree, tensors), "tree": tree}
    data = save(tensors, {"wordshape": json.dumps(header)})
    if len(data) > MAX_MODEL_BYTES:
        raise ModelError(f"{path}: the model would be over the limit of {MAX_MODEL_BYTES >> 30} GB.")
    with replacing(path) as draft:
        draft.write_bytes(data)


def read(path: str | os.PathLike[str]) -> tuple[Trained, int]:
    """The model, and the version of the format that it was saved in."""
    if not Path(path).is_file():
        raise ModelError(f'The model "{path}" {"is not a file" if Path(path).exists() else "does not exist"}.')
    if Path(path).stat().st_size > MAX_MODEL_BYTES:
        raise ModelError(f'"{path}" is over the limit of {MAX_MODEL_BYTES >> 30} GB for a model.')
    try:
        with safe_open(path, "np", backend="pread") as file:
            header = json.loads((file.metadata() or {})["wordshape"])
            if header["format"] > FORMAT_VERSION:
                raise ModelError(
                    f'"{path}" has format version {header["format"]}, newer than the {FORMAT_VERSION} that this '
                    "wordshape reads. Upgrade wordshape."
                )
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
        tree = header["tree"]
        if header["checksum"] != checksum(tree, tensors):
            raise ValueError("its checksum does not match")
        for version in range(header["format"], FORMAT_VERSION):
            MIGRATIONS[version](tree, tensors)
        return build(Trained, tree, "model", tensors, {}), header["format"]
    except ModelError:
        raise
    except OSError as error:
        raise ModelError(f'The model "{path}" cannot be read: {error.strerror or error}.') from error
    except ValueError as error:
        raise ModelError(f'The model "{path}" is damaged: {error}. Copy or train it again.') from error
    except (SafetensorError, LookupError, TypeError, AttributeError, RecursionError, OverflowError) as error:
        raise ModelError(f'"{path}" is not a wordshape model, or is damaged. Copy or train it again.') from error


def checksum(tree: object, tensors: Tensors) -> int:
    value = zlib.crc32(json.dumps(tree).encode())
    for name in sorted(tensors):
        value = zlib.crc32(tensors[name].data, value)
    return value
