"""The model file: a tree of frozen dataclasses, with its arrays in safetensors and the rest in the JSON metadata.

Loading builds only the classes that the type annotations name, and holds every array to its annotated axes.
"""

import json
import math
import os
import zlib
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, cast, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from wordshape.arrays import Floats, Ints, Shorts
from wordshape.errors import ModelError
from wordshape.files import replacing
from wordshape.names import MAX_MODEL_BYTES

FORMAT_VERSION = 1

Root = TypeVar("Root")
Tensors = dict[str, NDArray[Any]]

_DTYPES: dict[object, type] = {Floats: np.float32, Ints: np.int64, Shorts: np.int16}


def write(root: object, path: str | os.PathLike[str]) -> None:
    tensors: Tensors = {}
    tree = _flatten(root, "model", tensors)
    # One metadata entry, since safetensors writes several in an order that changes from run to run.
    header = {"format": FORMAT_VERSION, "checksum": _checksum(tree, tensors), "tree": tree}
    data = save(tensors, {"wordshape": json.dumps(header)})
    if len(data) > MAX_MODEL_BYTES:
        raise ModelError(f"{path}: the model would be over the limit of {MAX_MODEL_BYTES >> 30} GB.")
    with replacing(path) as draft:
        draft.write_bytes(data)


def read(kind: type[Root], path: str | os.PathLike[str]) -> Root:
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
        if header["checksum"] != _checksum(header["tree"], tensors):
            raise ValueError("its checksum does not match")
        return cast(Root, _build(kind, header["tree"], "model", tensors, {}))
    except ModelError:
        raise
    except OSError as error:
        raise ModelError(f'The model "{path}" cannot be read: {error.strerror or error}.') from error
    except ValueError as error:
        raise ModelError(f'The model "{path}" is damaged: {error}. Copy or train it again.') from error
    except (SafetensorError, LookupError, TypeError, AttributeError, RecursionError, OverflowError) as error:
        raise ModelError(f'"{path}" is not a wordshape model, or is damaged. Copy or train it again.') from error


def _checksum(tree: object, tensors: Tensors) -> int:
    checksum = zlib.crc32(json.dumps(tree).encode())
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].data, checksum)
    return checksum


def _flatten(value: Any, name: str, tensors: Tensors) -> Any:
    if isinstance(value, np.ndarray):
        kind = Floats if value.dtype.kind == "f" else Shorts if value.dtype == np.int16 else Ints
        tensors[name] = np.ascontiguousarray(value, _DTYPES[kind])
        return None
    if is_dataclass(value):
        parts = {
            field.name: _flatten(getattr(value, field.name), f"{name}.{field.name}", tensors) for field in fields(value)
        }
        return {"type": type(value).__name__, **parts}
    if isinstance(value, tuple):
        return [_flatten(item, f"{name}.{index}", tensors) for index, item in enumerate(value)]
    return value.item() if isinstance(value, np.generic) else value


@cache
def _hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind, include_extras=True)


def _build(hint: Any, node: Any, name: str, tensors: Tensors, axes: dict[str, int]) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _checked_array(tensors[name], name, _DTYPES[arguments[0]], arguments[1], axes)
    if origin in (Union, UnionType):
        if node is None and NoneType in arguments:
            return None
        named = {option.__name__: option for option in arguments}
        return _build(named[node["type"]] if isinstance(node, dict) else arguments[0], node, name, tensors, axes)
    if origin is tuple and isinstance(node, list):
        return tuple(_build(arguments[0], item, f"{name}.{i}", tensors, axes) for i, item in enumerate(node))
    if isinstance(hint, type) and is_dataclass(hint):
        own: dict[str, int] = {}
        return hint(
            **{key: _build(part, node[key], f"{name}.{key}", tensors, own) for key, part in _hints(hint).items()}
        )
    if isinstance(hint, type) and issubclass(hint, Enum):
        return hint(node)
    if hint is float and type(node) in (int, float) and math.isfinite(node):
        return float(node)
    if hint is not float and type(node) is hint:
        return node
    raise ValueError(f"{name} has the wrong type")


def _checked_array(array: NDArray[Any], name: str, dtype: type, shape: str, axes: dict[str, int]) -> NDArray[Any]:
    """Axes that share a name within one dataclass must share a length."""
    if array.dtype != dtype or array.ndim != len(shape.split()) or array.size == 0:
        raise ValueError(f"{name} is not a filled {dtype.__name__} array with axes ({shape})")
    for axis, length in zip(shape.split(), array.shape, strict=True):
        if length != (int(axis) if axis.isdigit() else axes.setdefault(axis, length)):
            raise ValueError(f"{name} has shape {array.shape}, which does not fit the rest")
    if not np.isfinite([array.min(), array.max()]).all():
        raise ValueError(f"{name} holds NaN or infinity")
    return array
