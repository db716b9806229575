"""The model's columns of a table, and the translation between rows and points.

A *position* numbers a value in its column's domain. A *point* holds one for each column, where KEEP
stands for the row's own value.
"""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Array, Ints
from ratherthan.errors import DataError, QuestionError
from ratherthan.tables.categories import Categories
from ratherthan.tables.columns import KEEP, Column
from ratherthan.tables.dates import Dates, holds_dates
from ratherthan.tables.domains import EvenSteps
from ratherthan.tables.numeric import Numbers, holds_numbers

RowLike = Hashable | Mapping[Any, Any] | pd.Series | pd.DataFrame | Array

SAMPLE_ROWS = 1000
# Fewer float columns are quicker to build one by one.
MIN_FLOATS_FOR_BLOCK = 16


@dataclass(frozen=True, slots=True)
class Row:
    """One case, in the model's column order. A value outside its domain has position KEEP."""

    values: tuple[Any, ...]
    positions: Ints
    # Its number in the table, or all that it was given as: rules may read further columns.
    origin: int | Mapping[Any, Any] = field(default_factory=dict)


class Table:
    """Turns rows into positions, and positions back into frames that the model accepts.

    By place, `categorical` holds the columns that the model treats as names, each with the values
    that it accepts or None for any, and `finite` those in which it refuses infinity. `ranges`,
    `orders` and `special` come from the rules.
    """

    def __init__(
        self,
        data: pd.DataFrame,
        *,
        categorical: Mapping[int, Collection[Any] | None],
        weights: Mapping[Any, Mapping[Any, float]],
        ranges: Mapping[str, Sequence[Any]] | None = None,
        orders: Mapping[str, Sequence[Any]] | None = None,
        special: Mapping[str, Sequence[Any]] | None = None,
        finite: Collection[int] = (),
    ) -> None:
        if not isinstance(weights, Mapping):
            raise DataError("weights must have the form {column: {value: weight}}.")
        if unknown := [key for key in weights if key not in data.columns]:
            raise DataError(
                f"weights name {unknown[0]!r}, which is not one of the model's columns."
            )
        self.data, self.weights = data, weights
        self.columns = [
            column_of(
                data[key],
                categorical=index in categorical,
                known=categorical.get(index),
                weights=weights.get(key),
                limits=(ranges or {}).get(str(key)),
                order=(orders or {}).get(str(key)),
                special=(special or {}).get(str(key)),
                finite=index in finite,
            )
            for index, key in enumerate(data.columns)
        ]
        self._arrays = [data[key].array for key in data.columns]

    def row(self, row: RowLike) -> Row:
        """Find a row by its index label, or read one from a mapping or Series of values."""
        origin: int | Mapping[Any, Any]
        if isinstance(row, Mapping | pd.Series):
            if missing := [c.name for c in self.columns if c.key not in row and c.name not in row]:
                raise DataError(f"The row lacks {', '.join(map(repr, missing))}.")
            origin = given = dict(row.items())
            cells = [given[c.key if c.key in given else c.name] for c in self.columns]
        else:
            origin = number = self._row_number(row)
            cells = [array[number] for array in self._arrays]
        values = tuple(c.read(cell) for c, cell in zip(self.columns, cells, strict=True))
        positions = [c.position(value) for c, value in zip(self.columns, values, strict=True)]
        return Row(values, np.array(positions, dtype=np.int64), origin)

    def _row_number(self, label: Any) -> int:
        if not isinstance(label, Hashable):
            raise QuestionError(
                f"A row is an index label, a mapping or a Series, not a {type(label).__name__}."
            )
        if label not in self.data.index:
            raise QuestionError(f"The table has no row {label!r}.")
        number = self.data.index.get_loc(label)
        if not isinstance(number, int | np.integer):
            raise QuestionError(f"Several rows are labelled {label!r}. Pass the row's values.")
        return int(number)

    def frame(self, points: Ints, row: Row | None = None) -> pd.DataFrame:
        """Build the model's input, one row for each point. KEEP takes `row`'s value, or a blank."""
        own: Sequence[Any] = row.values if row else [None] * len(self.columns)
        columns, floats = self.columns, self._floats
        as_block = len(floats.indices) >= MIN_FLOATS_FOR_BLOCK
        apart = floats.others if as_block else range(len(columns))
        cells = {columns[at].key: columns[at].cells(points[:, at], own[at]) for at in apart}
        if as_block:
            return floats.frame(points, own, list(cells.values()))
        return pd.DataFrame(cells, copy=False)

    @cached_property
    def _floats(self) -> "_FloatBlock":
        return _FloatBlock(self.columns)

    def unchanged(self, count: int = 1) -> Ints:
        """Return points that keep all of a row's values."""
        return np.full((count, len(self.columns)), KEEP, dtype=np.int64)

    def positions(self, numbers: Ints) -> Ints:
        """Return the table's rows of these numbers as positions."""
        return np.column_stack([column.positions[numbers] for column in self.columns])

    def filled(self, points: Ints) -> Ints:
        """Put an ordinary value in place of every KEEP, so that any model accepts the points."""
        return np.where(points == KEEP, [column.ordinary for column in self.columns], points)

    def extremes(self, columns: Sequence[int]) -> Ints:
        """Return points that each take one of the columns to its first or its last value."""
        points, rows = self.unchanged(2 * len(columns)), 2 * np.arange(len(columns))
        points[rows, columns] = 0
        points[rows + 1, columns] = [self.columns[index].size - 1 for index in columns]
        return points

    @cached_property
    def sampled_rows(self) -> Ints:
        """The numbers of some rows, evenly spread over the table."""
        return np.unique(np.linspace(0, len(self.data) - 1, SAMPLE_ROWS).astype(np.int64))

    @cached_property
    def sample(self) -> Ints:
        """The sampled rows as positions."""
        return self.positions(self.sampled_rows)

    @cached_property
    def filled_sample(self) -> Ints:
        """The sample with every blank filled in, so that any model accepts it."""
        return self.filled(self.sample)


def column_of(
    cells: "pd.Series[Any]",
    *,
    categorical: bool = False,
    known: Collection[Any] | None = None,
    weights: Mapping[Any, float] | None = None,
    limits: Sequence[Any] | None = None,
    order: Sequence[Any] | None = None,
    special: Sequence[Any] | None = None,
    finite: bool = False,
) -> Column:
    """Return the kind of column that suits these cells: numbers, dates or categories.

    `categorical` says that the model treats its numbers or dates as names, `known` which of them
    it accepts, and `finite` that it refuses infinity. `limits`, `order` and `special` come from the
    rules.
    """
    numeric = not categorical and holds_numbers(cells)
    if numeric and cells.dtype == object:
        cells = pd.to_numeric(cells)
    if numeric and np.isfinite(cells.to_numpy(dtype=float, na_value=np.nan)).any():
        if order:
            raise DataError(f"{cells.name!r} holds numbers, so it takes no order.")
        return Numbers(cells, weights, limits, finite=finite, special=special)
    is_named = categorical or order or (limits is not None and len(limits) != 2)
    if not is_named and holds_dates(cells) and cells.notna().any():
        return Dates(cells, weights, limits)
    column = Categories(cells, None if limits else weights, known, order)
    if limits is None:
        return column
    if unknown := [value for value in limits if column.position(column.read(value)) == KEEP]:
        raise DataError(f"The range of {cells.name!r} lists {unknown[0]!r}, which it never takes.")
    return Categories(cells, weights, [*map(column.read, limits)], order)


class _FloatBlock:
    """Builds all float64 columns as one array, as pandas and most models pay for each array."""

    def __init__(self, columns: Sequence[Column]) -> None:
        floats = {
            index: column
            for index, column in enumerate(columns)
            if type(column) is Numbers and column.dtype == np.float64
        }
        self.indices = list(floats)
        self.others = [index for index in range(len(columns)) if index not in floats]
        self._keys = pd.Series(dict.fromkeys(column.key for column in columns)).index
        self._order = np.argsort(self.indices + self.others)
        domains = [column.domain for column in floats.values()]
        self._uneven = {at: d for at, d in enumerate(domains) if not isinstance(d, EvenSteps)}
        self._first_steps = np.array([getattr(d, "first_step", 0) for d in domains], np.int64)
        self._divisors = np.array([getattr(d, "divisor", 1.0) for d in domains])

    def frame(self, points: Ints, own: Sequence[Any], others: list[Any]) -> pd.DataFrame:
        """Build whole rows, given the cells of the `others`. KEEP takes the `own` value."""
        positions = points[:, self.indices]
        values = (positions + self._first_steps) / self._divisors
        moved = positions != KEEP
        for at in self._uneven.keys() & np.flatnonzero(moved.any(axis=0)).tolist():
            values[moved[:, at], at] = self._uneven[at].numbers(positions[moved[:, at], at])
        kept = np.array([own[index] for index in self.indices], dtype=np.float64)
        np.copyto(values, kept, where=~moved)
        frame = pd.DataFrame(values, copy=False)
        if others:
            rest = pd.DataFrame(dict(enumerate(others)), copy=False)
            frame = pd.concat([frame, rest], axis=1, ignore_index=True).take(self._order, axis=1)
        frame.columns = self._keys.copy()
        return frame
