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
    """Return, by column, the values of `data` outside `accepted` that `predict` takes.

    `accepted` holds each column's values as its encoder lists them, or None if it takes any.
    """
    unknown: dict[Hashable, dict[Any, int]] = {}  # a row for each value outside `accepted`
    usual: dict[Hashable, int] = {}  # a row whose value the model takes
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
        """Try one column's cells of these rows, beside an ordinary value in every other column."""
        trial = {}
        for key, cells in data.items():
            chosen = rows if key == column else [usual[key]] * len(rows)
            trial[key] = cells.iloc[chosen].reset_index(drop=True)
        try:
            predict(pd.DataFrame(trial))
        except RatherThanError:
            return False
        return True

    taken: dict[Hashable, set[Any]] = {}
    for key, rows in unknown.items():
        if takes(key, list(rows.values())):
            taken[key] = set(rows)
            continue
        taken[key], refusals = set(), 0
        for value, row in rows.items():
            if takes(key, [row]):
                taken[key].add(value)
            else:
                refusals += 1
            if refusals == MOST_REFUSALS:
                break
    return taken


def _first_rows(cells: "pd.Series[Any]") -> dict[Any, int]:
    """Return the first row that holds each value."""
    try:
        distinct = cells.reset_index(drop=True).drop_duplicates().dropna()
        return dict(zip(map(plain, distinct.array), distinct.index, strict=True))
    except TypeError:
        raise DataError(f"{cells.name!r} holds lists or other compound values.") from None
