"""Columns of categories: text, flags, and numbers or dates that the model treats as names."""

import datetime
from collections.abc import Collection, Hashable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Floats, Ints
from ratherthan.errors import DataError
from ratherthan.tables.columns import KEEP, Column, expand, plain
from ratherthan.tables.dates import read_date


class Categories(Column):
    """The distinct values in the data, less any that the model was not trained on.

    Where they have an `order`, which may hold more values, positions ascend in it.
    """

    is_numeric = False

    def __init__(
        self,
        cells: "pd.Series[Any]",
        weights: Mapping[Any, float] | None,
        known: Collection[Any] | None,
        order: Sequence[Any] | None = None,
    ) -> None:
        super().__init__(cells)
        try:
            distinct = cells.drop_duplicates().dropna()
            found = {plain(value) for value in distinct.array}
        except TypeError:
            raise DataError(f"{cells.name!r} holds lists or other compound values.") from None
        if known is not None:
            found &= set(known)
        if isinstance(cells.dtype, pd.CategoricalDtype):
            self.values = [plain(value) for value in cells.dtype.categories if value in found]
        else:
            self.values = sorted(found, key=lambda value: (type(value).__name__, value))
        if order is None and getattr(cells.dtype, "ordered", False):
            order = list(map(plain, cells.cat.categories))
        self.order = order
        if order is not None:
            if missing := [value for value in self.values if value not in order]:
                raise DataError(f"The order of {cells.name!r} leaves out {missing[0]!r}.")
            self.values.sort(key=order.index)
        elif all(isinstance(value, Real) for value in found):
            self.values.sort()
        self.size = len(self.values)
        self._position_of = {value: position for position, value in enumerate(self.values)}
        # Encoders tell None from NaN, so hand back the kind of blank that the data uses.
        self._blank = next(iter(cells[cells.isna()]), np.nan)
        codes, labels = pd.factorize(cells)
        positions = [self.position(plain(value)) for value in labels.array]
        self._count(cells, np.array([*positions, KEEP], dtype=np.int64)[codes], weights)

    def read(self, value: Any) -> Any:
        if not isinstance(value, Hashable):
            raise DataError(f"{self.name!r} takes one value, but got {value!r}.")
        if self.values and isinstance(self.values[0], datetime.date):
            with suppress(ValueError):
                value = read_date(plain(value), self.values[0])
        # The table's own spelling: a Series of mixed types turns the code 4 into 4.0.
        position = self.position(plain(value))
        return plain(value) if position == KEEP else self.values[position]

    def position(self, value: Any) -> int:
        return self._position_of.get(value, KEEP)

    def value(self, position: int) -> Any:
        return self.values[position]

    @cached_property
    def _typed(self) -> Any:
        return pd.Series(self.values, dtype=self.dtype).array

    def cells(self, positions: Ints, own: Any) -> Any:
        kept = positions == KEEP
        if own in self._position_of or not kept.any():
            choices = self._typed.take(np.where(kept, self.position(own), positions))
        else:
            values = [*self.values, self._blank if own is None else own]
            # The column's own type may be unable to hold a new value, or would alter it.
            fits = own is None and not (
                isinstance(self.dtype, np.dtype) and self.dtype.kind in "biu"
            )
            choices = pd.Series(values, dtype=self.dtype if fits else None).array.take(positions)
        # A bare array of objects would be taken for text, and its None turned into NaN.
        return pd.Series(choices, dtype=object) if self.dtype == object else choices

    def ranks(self, positions: Ints) -> Floats:
        """Return one less each category's share of the rows: a common one takes less effort."""
        return 1 - (self._rows_below(positions + 1) - self._rows_below(positions))

    def own_rank(self, own: Any) -> float:
        return 0.0

    def nearest(self, runs: Ints, own: Any) -> int:
        positions = expand(runs)
        return int(positions[self.ranks(positions).argmin()])
