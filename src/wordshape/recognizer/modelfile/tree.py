"""Records to a JSON tree and tensors, and back. An array is null in the tree, and its tensor is named by its place.

Loading builds only the schema's classes, and holds every value to its annotated type and axes.
"""

import math
from enum import Enum
from functools import cache
from types import NoneType
from typing import Annotated, Any, TypeAliasType, Union, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from wordshape.arrays import Floats, Halves, Ints, Shorts
from wordshape.recognizer.modelfile.schema import RECORDS

Tensors = dict[str, NDArray[Any]]

_DTYPES: dict[object, type] = {Floats: np.float32, Halves: np.float16, Ints: np.int64, Shorts: np.int16}
_NAMES = {kind: name for name, (kind, _) in RECORDS.items()}


def flatten(value: Any, place: str, tensors: Tensors) -> Any:
    if isinstance(value, np.ndarray):
        wide = np.float32 if value.dtype.kind == "f" else np.int64
        tensors[place] = np.ascontiguousarray(value, value.dtype if value.itemsize == 2 else wide)
        return None
    if name := _NAMES.get(type(value)):
        return {"type": name} | flatten({key: getattr(value, key) for key in _entries(name)}, place, tensors)
    if isinstance(value, dict):
        return {key: flatten(item, f"{place}.{key}", tensors) for key, item in value.items()}
    if isinstance(value, tuple):
        return [flatten(item, f"{place}.{index}", tensors) for index, item in enumerate(value)]
    return value.item() if isinstance(value, np.generic) else value


def build(hint: Any, node: Any, place: str, tensors: Tensors, axes: dict[str, int]) -> Any:
    hint = hint.__value__ if isinstance(hint, TypeAliasType) else hint
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _checked_array(tensors[place], place, _DTYPES[arguments[0]], arguments[1], axes)
    if origin is Union:
        if node is None and NoneType in arguments:
            return None
        chosen = RECORDS[node["type"]][0] if isinstance(node, dict) else arguments[0]
        return build(arguments[arguments.index(chosen)], node, place, tensors, axes)
    if origin is tuple and isinstance(node, list):
        return tuple(build(arguments[0], item, f"{place}.{i}", tensors, axes) for i, item in enumerate(node))
    if origin is dict:
        return {key: build(arguments[1], item, f"{place}.{key}", tensors, axes) for key, item in node.items()}
    if hint in _NAMES:
        own: dict[str, int] = {}
        entries = _entries(_NAMES[hint]).items()
        return hint(**{key: build(part, node[key], f"{place}.{key}", tensors, own) for key, part in entries})
    if isinstance(hint, type) and issubclass(hint, Enum):
        return hint(node)
    if hint is float and type(node) in (int, float) and math.isfinite(node):
        return float(node)
    if hint is not float and type(node) is hint:
        return node
    raise ValueError(f"{place} has the wrong type")


@cache
def _entries(name: str) -> dict[str, Any]:
    kind, keys = RECORDS[name]
    hints = get_type_hints(kind, include_extras=True)
    return {key: hints[key] for key in keys.split()}


def _checked_array(array: NDArray[Any], place: str, dtype: type, shape: str, axes: dict[str, int]) -> NDArray[Any]:
    """Axes that share a name within one record must share a length."""
    if array.dtype != dtype or array.ndim != len(shape.split()) or array.size == 0:
        raise ValueError(f"{place} is not a filled {dtype.__name__} array with axes ({shape})")
    for axis, length in zip(shape.split(), array.shape, strict=True):
        if length != (int(axis) if axis.isdigit() else axes.setdefault(axis, length)):
            raise ValueError(f"{place} has shape {array.shape}, which does not fit the rest")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise ValueError(f"{place} holds NaN or infinity")
    return array
