"""Ask a model about the values of a table that its encoders seem to refuse.

An encoder's list is not the last word: a subclass may tidy a value first, and a step may widen a
float32 before the encoder learns it.
"""

from collections.abc import Callable, Collection, Hashable, Mapping
from typing import Any

import pandas as pd

from ratherthan.errors import DataError, RatherThanError
from ratherthan.tables.columns import plain

# A column's values are asked about together, then singly until this many have been refused.
MOST_REFUSALS = 100


def accepted_anyway(
    predict: Callable[[pd.DataFrame], Any],
    data: pd.DataFrame,
    accepted: Mapping[Hashable, Collection[Any] | None],
) -> dict[Hashable, set[Any]]:
    """Return, by column, the values of `data` outside `accepted` that `predict` takes."""
    unknown: dict[Hashable, dict[Any, int]] = {}
    usual: dict[Hashable, int] = {}
    for key, only in accepted.items():
        if only is not None:
            rows = _first_rows(data[key])
            if outside := {value: row for value, row in rows.items() if value not in only}:
                unknown[key] = outside
            usual[key] = next((row for value, row in rows.items() if value in only), 0)
    if not unknown:
        return {}
    usual = {key: int(cells.notna().argmax()) for key, cells in data.items()} | usual

    def takes(column: Hashable, rows: list[int]) -> bool:
        versions = {
            key: cells.iloc[rows if key == column else [usual[key]] * len(rows)].reset_index(
                drop=True
            )
            for key, cells in data.items()
        }
        try:
            predict(pd.DataFrame(versions))
        except RatherThanError:
            return False
        return True

    taken: dict[Hashable, set[Any]] = {}
    for key, rows in unknown.items():
        taken[key] = set(rows) if takes(key, list(rows.values())) else set()
        for asked, (value, row) in enumerate(() if taken[key] else rows.items()):
            if asked - len(taken[key]) < MOST_REFUSALS and takes(key, [row]):
                taken[key].add(value)
    return taken


def _first_rows(cells: "pd.Series[Any]") -> dict[Any, int]:
    """Return the first row that holds each value."""
    try:
        distinct = cells.reset_index(drop=True).drop_duplicates().dropna()
        return dict(zip(map(plain, distinct.array), distinct.index, strict=True))
    except TypeError:
        raise DataError(f"{cells.name!r} holds lists or other compound values.") from None
