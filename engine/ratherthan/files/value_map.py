"""What a user says a table's values mean to a model, and the file that keeps it."""

import os
import re
import tomllib
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, Self, get_args

import pandas as pd
import tomli_w

from ratherthan.errors import DataError
from ratherthan.files.spelling import tidy
from ratherthan.saving import write_whole
from ratherthan.tables.columns import plain

VERSION = 1
LARGEST_FILE = 10_000_000
# 39% is 39 in points, and 0.39 as a fraction.
Scale = Literal["points", "fraction"]
Value = str | int | float | bool


@dataclass(frozen=True, slots=True)
class ValueMap:
    """How to read a table's values for a model. Each key is a column's name.

    Parameters
    ----------
    values
        `{column: {the table's value: the model's}}`. On either side, "" or None is an empty cell.
        A value that is mapped to itself is accepted as one that the model does not know.
    keep_unknown
        The columns in which every value that the model does not know is accepted.
    percent
        `{column: scale}`. 39% is 39 in "points", and 0.39 as a "fraction".

    Examples
    --------
    >>> jobs = ValueMap({"job": {"clerk": 0, "nurse": 1}}, keep_unknown=["city"])
    >>> (jobs | ValueMap(percent={"rate": "fraction"})).columns
    ['job', 'city', 'rate']
    >>> ValueMap.from_toml(jobs.to_toml()) == jobs
    True
    """

    values: Mapping[str, Mapping[str, Value]] = field(default_factory=dict)
    keep_unknown: list[str] = field(default_factory=list)
    percent: Mapping[str, Scale] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.values, Mapping) or not all(
            isinstance(entries, Mapping) for entries in self.values.values()
        ):
            raise DataError('List values by column, as in [values.plan] and then "old" = "new".')
        if not isinstance(self.keep_unknown, list | tuple | set):
            raise DataError('keep_unknown is a list of columns, as in ["city"].')
        if not isinstance(self.percent, Mapping) or any(
            scale not in get_args(Scale) for scale in self.percent.values()
        ):
            raise DataError('percent gives each column as "points" (39) or "fraction" (0.39).')
        values = {
            str(column): {key_of(old): _checked(column, new) for old, new in entries.items()}
            for column, entries in self.values.items()
            if entries
        }
        object.__setattr__(self, "values", values)
        object.__setattr__(self, "keep_unknown", sorted(set(map(str, self.keep_unknown))))
        object.__setattr__(self, "percent", {str(k): scale for k, scale in self.percent.items()})

    @property
    def columns(self) -> list[str]:
        """The columns that the map names."""
        return [*dict.fromkeys([*self.values, *self.keep_unknown, *self.percent])]

    def accepts(self, column: str) -> bool:
        """Say whether the user has seen to a column's unknown values, in either way."""
        return column in self.keep_unknown or column in self.values

    def __or__(self, other: "ValueMap") -> "ValueMap":
        """Join two maps. Where they differ, the second holds."""
        values = {
            column: {**self.values.get(column, {}), **other.values.get(column, {})}
            for column in (*self.values, *other.values)
        }
        kept = [*self.keep_unknown, *other.keep_unknown]
        return ValueMap(values, kept, {**self.percent, **other.percent})

    def renamed(self, names: Mapping[str, Hashable]) -> "ValueMap":
        """Return what it says of the columns in `names`, under their new names."""
        return ValueMap(
            {str(names[old]): entries for old, entries in self.values.items() if old in names},
            [str(names[old]) for old in self.keep_unknown if old in names],
            {str(names[old]): scale for old, scale in self.percent.items() if old in names},
        )

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a mapping file.

        Parameters
        ----------
        path
            A TOML file, as `save` writes it.

        Returns
        -------
        ValueMap

        Examples
        --------
        >>> from tempfile import TemporaryDirectory
        >>> with TemporaryDirectory() as folder:
        ...     ValueMap(keep_unknown=["city"]).save(f"{folder}/mapping.toml")
        ...     ValueMap.load(f"{folder}/mapping.toml").keep_unknown
        ['city']
        """
        try:
            with Path(path).open("rb") as stream:
                return cls.from_toml(stream.read(LARGEST_FILE + 1))
        except OSError as error:
            raise DataError(f"Cannot read {path}: {error.strerror}.") from None

    @classmethod
    def from_toml(cls, content: str | bytes) -> Self:
        """Read the content of a TOML file."""
        if len(content) > LARGEST_FILE:
            raise DataError(f"A mapping file may have at most {LARGEST_FILE:,} bytes.")
        try:
            keys = tomllib.loads(
                content if isinstance(content, str) else content.decode("utf-8-sig")
            )
        except (ValueError, RecursionError) as error:
            raise DataError(f"The mapping file is not TOML in UTF-8: {error}.") from None
        version = keys.pop("version", VERSION)
        if version != VERSION:
            raise DataError(
                f"The mapping file has version {version!r}, and this release reads version "
                f"{VERSION}."
            )
        allowed = [each.name for each in fields(cls)]
        if unknown := [key for key in keys if key not in allowed]:
            raise DataError(
                f"A mapping file has no key {unknown[0]!r}; it takes {', '.join(allowed)}."
            )
        return cls(**keys)

    def to_toml(self) -> str:
        """Return the content of a file that `load` reads."""
        parts = {each.name: getattr(self, each.name) for each in fields(self)}
        return tomli_w.dumps({"version": VERSION} | {k: part for k, part in parts.items() if part})

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a TOML file, whole or not at all."""
        write_whole(path, lambda stream: stream.write(self.to_toml().encode()))


# A plain dict stands for a map's `values`.
MappingOption = ValueMap | Mapping[Any, Mapping[Any, Any]] | None


def as_value_map(mapping: MappingOption) -> ValueMap:
    """Return a `mapping` argument as a `ValueMap`."""
    return mapping if isinstance(mapping, ValueMap) else ValueMap(mapping or {})


def key_of(value: Any) -> str:
    """Write a table's value as the key of a map. 1 and 1.0 are one number, so have one key."""
    value = plain(value)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _checked(column: Hashable, new: Any) -> Value:
    new = plain(new)
    if new is not None and not isinstance(new, Value):
        raise DataError(
            f"In {column!r}, a value is mapped to {new!r}, which is not a word or a number. "
            'Put quotation marks around both sides, as in "1.5" = "low".'
        )
    return "" if new is None else new


def look_up(values: Iterable[Any], entries: Mapping[str, Value]) -> list[Value | None]:
    """Find each value's entry, or None. A key need not repeat spaces, or the .0 of a number."""

    def loose(key: str) -> str:
        return re.sub(r"^(-?\d+)\.0$", r"\1", tidy(key))

    loosely = {loose(key): new for key, new in entries.items()}
    return [entries.get(key, loosely.get(loose(key))) for key in map(key_of, values)]


def remap(column: "pd.Series[Any]", entries: Mapping[str, Value]) -> "pd.Series[Any]":
    """Replace a column's values. The result holds objects, with None for an empty cell."""
    codes, distinct = pd.factorize(column)
    values = [*map(plain, distinct), None]  # the code of an empty cell is -1
    found = look_up(values, entries)
    mapped = [old if new is None else new for old, new in zip(values, found, strict=True)]
    cells = pd.Series([None if value == "" else value for value in mapped], dtype=object)
    return cells.take(codes).set_axis(column.index)
