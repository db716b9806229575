"""Short names for content, the same in every process: they tell whether two things are one."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, fields, is_dataclass
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ratherthan.models.wrappers import is_catboost

if TYPE_CHECKING:
    from ratherthan.loaded_model import LoadedModel

SHOWN_DIGITS = 12

# Each object's hash by its id. Holding the object keeps its id from being used again.
_Seen = dict[int, tuple[object, bytes]]


@dataclass(frozen=True, slots=True)
class Fingerprints:
    """What an answer rests on. `table` covers the model's columns alone, and not the index."""

    table: str
    model: str
    rules: str

    @classmethod
    def of(cls, explainer: LoadedModel) -> Fingerprints:
        """Take an explainer's fingerprints. Its cut-off is a setting, and in none of them."""
        parts = explainer.table.data, explainer.arguments["model"], explainer.rules.to_dict()
        return cls(*(digest(part)[:SHOWN_DIGITS] for part in parts))


def digest(*parts: object) -> str:
    """Name some content by a SHA-256.

    A pickle's bytes would not do: they vary with the order of sets, with which objects happen to
    be shared, and with the padding in scikit-learn's trees.
    """
    return _hash(parts, {}).hex()


def _hash(value: object, seen: _Seen) -> bytes:
    if id(value) not in seen:
        seen[id(value)] = value, b""  # it may lead back to itself
        hashed = hashlib.sha256()
        for piece in _pieces(value, seen):
            hashed.update(b"%d:" % len(piece))
            hashed.update(piece)
        seen[id(value)] = value, hashed.digest()
    return seen[id(value)][1]


def _pieces(value: Any, seen: _Seen) -> Iterator[bytes | bytearray]:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bytes | bytearray):
        yield from (b"bytes", value)
    elif value is None or isinstance(value, str | int | float):
        yield repr(value).encode()
    elif isinstance(value, np.ndarray) and value.dtype.kind not in "OV":
        yield from (f"{value.dtype}{value.shape}".encode(), value.tobytes())
    elif isinstance(value, Set | Mapping):
        members = value.items() if isinstance(value, Mapping) else value
        yield from (b"set", *sorted(_hash(member, seen) for member in members))
    else:
        yield from (_hash(part, seen) for part in _parts(value))


def _parts(value: Any) -> list[Any]:
    """Take apart whatever is made of other things."""
    match value:
        case list() | tuple():
            return list(value)
        case np.ndarray():
            return [value[name] for name in value.dtype.names or ()] or value.ravel().tolist()
        case pd.DataFrame():
            return [(str(name), _cells(cells)) for name, cells in value.items()]
        case type() | BuiltinFunctionType() | ModuleType() | np.ufunc():
            return [value.__name__]
        case CodeType():
            return [value.co_code, value.co_consts, value.co_names]
        case FunctionType():
            return _function_parts(value)
    if is_catboost(value):
        value = value.copy()  # one that was just fitted writes itself otherwise than once reloaded
    if is_dataclass(value):
        return [
            (field.name, getattr(value, field.name)) for field in fields(value) if field.compare
        ]
    try:
        reduced = value.__reduce_ex__(4)
    except Exception:  # a lock, a file or a native handle may refuse in any way it likes
        return [type(value)]
    if isinstance(reduced, str):
        return [reduced]
    return [type(value), *reduced[1:3], *(list(items or ()) for items in reduced[3:5])]


def _cells(cells: pd.Series[Any]) -> Any:
    """Hash a column's values, whichever type stores them."""
    if pd.api.types.is_any_real_numeric_dtype(cells.dtype):
        return pd.util.hash_array(cells.to_numpy(dtype=float, na_value=np.nan))
    text = cells.astype("str").where(cells.notna())  # pandas 2 spells empty cells out
    return pd.util.hash_pandas_object(text, index=False).to_numpy()


def _function_parts(function: FunctionType) -> list[Any]:
    """A function is its code, and what that reads from around it. A library's is its name."""
    code, around = function.__code__, function.__globals__
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    if "-packages" in code.co_filename:
        return [function.__qualname__, enclosed]
    read = {name: around[name] for name in _names(code) if name in around}
    return [code, function.__defaults__, function.__kwdefaults__, enclosed, read]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
