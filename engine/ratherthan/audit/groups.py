"""The groups that a column makes of the rows: its values, or bands of numbers or dates."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Ints
from ratherthan.tables.columns import plain
from ratherthan.wording import actual_value_text, is_date, is_number, value_text

MOST_GROUPS = 8
QUARTILES = (0.25, 0.5, 0.75)
OTHERS, EMPTY = "others", "empty"


def is_quantity(cells: pd.Series[Any]) -> bool:
    """Say whether cells are numbers or dates, which can fall into bands."""
    types = pd.api.types
    return types.is_any_real_numeric_dtype(cells.dtype) or types.is_datetime64_any_dtype(cells)


def groups_of(
    cells: pd.Series[Any],
    new: pd.Series[Any] | None = None,
    *,
    bands: Sequence[float] | None = None,
    most: int = MOST_GROUPS,
) -> pd.Categorical[str]:
    """Name each cell's group: its value, or among many numbers its quarter, or else "others".

    With `new` cells, name theirs among the groups that the first ones make. `bands` are the numbers
    at which a band begins, in place of the quarters. `most` limits the groups of categories.
    """
    codes, distinct = pd.factorize(cells)
    spans: dict[str, list[Any]] = {}
    if is_quantity(cells):
        places = _band_numbers(cells, distinct, bands)
        ends = pd.Series(distinct).groupby(places).agg(["min", "max"])
        pairs = [[plain(low), plain(high)] for low, high in ends.itertuples(index=False)]
        names = [_band_name(*pair) for pair in pairs]
        spans = dict(zip(names, pairs, strict=True))
    else:
        commonest = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")
        kept = commonest if len(distinct) <= most else commonest[: most - 1]
        names = [value_text(plain(value)) for value in distinct[kept]]
        places = np.minimum(np.argsort(commonest), len(kept))
    names += [OTHERS, EMPTY]
    if new is not None:
        known = dict(zip(map(plain, distinct), places.tolist(), strict=True))
        codes, distinct = pd.factorize(new)
        found = [known.get(v, names.index(_span_of(v, spans))) for v in map(plain, distinct)]
        places = np.array(found, dtype=np.int64)
    # Two groups of one name are one group.
    merged, order = pd.factorize(pd.Index(names))
    groups = pd.Categorical.from_codes(merged[np.append(places, -1)][codes], order)
    return groups.remove_unused_categories()


def _band_numbers(
    cells: pd.Series[Any], distinct: pd.Index[Any], bands: Sequence[float] | None
) -> Ints:
    """Number each distinct value's band, from 0 and without gaps."""
    if bands is not None:
        found = np.searchsorted(sorted(bands), distinct.to_numpy(dtype=float), side="right")
    elif len(distinct) <= MOST_GROUPS:
        found = distinct.argsort().argsort()
    else:
        cuts = cells.quantile(list(QUARTILES), interpolation="lower")
        found = np.sum([distinct > cut for cut in cuts], axis=0)
    return np.unique(found, return_inverse=True)[1]


def _band_name(low: Any, high: Any) -> str:
    ends = (actual_value_text(end, "").removeprefix("about ") for end in (low, high))
    return value_text(low) if low == high else " to ".join(ends)


def _span_of(value: Any, spans: dict[str, list[Any]]) -> str:
    within = (
        name
        for name, (low, high) in spans.items()
        if (is_number(value) if is_number(low) else is_date(value)) and low <= value <= high
    )
    return next(within, OTHERS)
