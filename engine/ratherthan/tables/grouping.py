"""Columns that were one-hot encoded before the model saw them, put back together.

A group is one categorical column, so a switch is one change and never sets two flags at once.
"""

import os
import re
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.errors import DataError

# The level of a row with no flag set, as `drop_first` leaves.
REFERENCE = "(none of these)"
SEPARATOR = re.compile(r"[_=:.\- ]+")
# Flags that are never set together, and leave some rows with none set, count as a group only if
# independent flags would have been set together in this many rows.
MIN_EXPECTED_OVERLAP = 3


@dataclass(frozen=True, slots=True)
class Group:
    """Flags, and the category for which each stands."""

    name: str
    levels: Mapping[Hashable, str]


class Grouping:
    """Translates between the model's own columns and the grouped table."""

    def __init__(self, inputs: pd.DataFrame, groups: Sequence[Group]) -> None:
        self.groups = groups
        self._dtypes = inputs.dtypes.to_dict()
        self._group_of = {flag: group for group in groups for flag in group.levels}
        owners = [self._group_of[key].name if key in self._group_of else key for key in inputs]
        self.keys: list[Hashable] = list(dict.fromkeys(owners))
        self.sources = [self.keys.index(owner) for owner in owners]
        self.categorical = {self.keys.index(group.name) for group in groups}

    def collapse(self, inputs: pd.DataFrame) -> pd.DataFrame:
        """Replace each group's flags with one column."""
        columns: dict[Hashable, Any] = {
            key: inputs[key] for key in inputs if key not in self._group_of
        }
        for group in self.groups:
            columns[group.name] = pd.Series(_levels(inputs, group), index=inputs.index)
        return pd.DataFrame({key: columns[key] for key in self.keys})

    def collapse_row(self, row: dict[Any, Any]) -> dict[Any, Any]:
        """Give a row its groups' values, whether it names them or their flags."""
        for group in self.groups:
            if group.name not in row and all(flag in row for flag in group.levels):
                flags = pd.DataFrame({flag: [row[flag]] for flag in group.levels})
                row = {**row, group.name: _levels(flags, group)[0]}
            if row.get(group.name, REFERENCE) not in (REFERENCE, *group.levels.values()):
                choices = ", ".join(map(repr, group.levels.values()))
                raise DataError(f"{group.name!r} is one of {choices}, not {row[group.name]!r}.")
        return row

    def expand(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Return rows of the grouped table in the model's own columns and types."""
        columns = {}
        for key, dtype in self._dtypes.items():
            group = self._group_of.get(key)
            is_set = frame[group.name] == group.levels[key] if group else None
            columns[key] = frame[key] if is_set is None else is_set.astype(dtype)
        return pd.DataFrame(columns, copy=False)


def group_dummies(
    inputs: pd.DataFrame, one_hot: Mapping[str, Sequence[Hashable]] | None
) -> Grouping | None:
    """Group the flags that `one_hot` names, or with None those that look one-hot encoded."""
    groups = _detect(inputs) if one_hot is None else _declared(inputs, one_hot)
    return Grouping(inputs, groups) if groups else None


def _declared(inputs: pd.DataFrame, one_hot: Mapping[str, Sequence[Hashable]]) -> list[Group]:
    if not isinstance(one_hot, Mapping):
        raise DataError("one_hot must have the form {name: [columns]}.")
    free = set(inputs.columns)
    for name, flags in one_hot.items():
        if name in inputs.columns or not flags:
            raise DataError(f"The group {name!r} needs some columns, and a name of its own.")
        for flag in flags:
            if flag not in free:
                raise DataError(f"{flag!r} is not one of the model's columns, or is grouped twice.")
            free.remove(flag)
    return [Group(name, _name_levels(flags)) for name, flags in one_hot.items()]


def _detect(inputs: pd.DataFrame) -> list[Group]:
    """Find groups of 0/1 columns that share a prefix and exclude each other."""
    by_prefix = defaultdict(list)
    for key in inputs.columns:
        if isinstance(key, str) and SEPARATOR.search(key) and _is_flag(inputs[key]):
            for match in SEPARATOR.finditer(key):
                by_prefix[key[: match.end()]].append(key)
    groups: list[Group] = []
    taken: set[Hashable] = set()
    # Shorter prefixes first, so that "job_" wins over "job_self_".
    for prefix in sorted(by_prefix, key=len):
        flags = by_prefix[prefix]
        if len(flags) < 2 or taken.intersection(flags) or not _exclude_each_other(inputs[flags]):
            continue
        name = _stem(flags).rstrip("_=:.- ") or prefix
        while name in inputs.columns or any(name == group.name for group in groups):
            name += " (one-hot)"
        groups.append(Group(name, _name_levels(flags)))
        taken.update(flags)
    return groups


def _is_flag(cells: "pd.Series[Any]") -> bool:
    if not pd.api.types.is_numeric_dtype(cells.dtype):
        return False
    values = cells.to_numpy(dtype=float, na_value=np.nan)
    return bool(((values == 0) | (values == 1)).all())


def _exclude_each_other(flags: pd.DataFrame) -> bool:
    is_set = flags.to_numpy(dtype=bool)
    per_row, counts = is_set.sum(axis=1), is_set.sum(axis=0)
    expected = (counts.sum() ** 2 - (counts**2).sum()) / 2 / len(flags)
    return bool(per_row.max() <= 1 and (per_row.min() == 1 or expected >= MIN_EXPECTED_OVERLAP))


def _stem(flags: Sequence[Hashable]) -> str:
    """Return the words with which all the names begin."""
    common = os.path.commonprefix([str(flag)[:-1] for flag in flags])  # noqa: RUF071
    ends = [match.end() for match in re.finditer(r"[_=:]+ ?", common)]
    return common[: max(ends or [match.end() for match in SEPARATOR.finditer(common)], default=0)]


def _name_levels(flags: Sequence[Hashable]) -> dict[Hashable, str]:
    return {flag: str(flag).removeprefix(_stem(flags)) for flag in flags}


def _levels(inputs: pd.DataFrame, group: Group) -> Any:
    """Return the category that each row's flags stand for."""
    flags = inputs[list(group.levels)]
    if bad := [key for key in flags if not _is_flag(flags[key])]:
        raise DataError(f"{bad[0]!r} belongs to the group {group.name!r}, so must be 0 or 1.")
    is_set = flags.to_numpy(dtype=bool)
    if is_set.sum(axis=1).max() > 1:
        both = flags.columns[is_set[is_set.sum(axis=1).argmax()]]
        raise DataError(
            f"{both[0]!r} and {both[1]!r} are both 1, but {group.name!r} has one value."
        )
    names = np.array([*group.levels.values(), REFERENCE], dtype=object)
    return names[np.where(is_set.any(axis=1), is_set.argmax(axis=1), -1)]
