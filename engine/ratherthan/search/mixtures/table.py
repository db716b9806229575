"""The rows that can be made by copying values from one row into another."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Bools, Ints
from ratherthan.tables.columns import KEEP
from ratherthan.tables.table import Row, Table

# The position of the other row's value, whatever that is.
COPY = 1


class Mixtures(Table):
    """A table whose columns each take two values: `row`'s at KEEP, and `other`'s at COPY.

    A *mixture* is a line of flags, one for every column, that says which values are copied.
    """

    def __init__(self, table: Table, row: Row, other: Row) -> None:
        self.columns, self.own, self.other = table.columns, row, other
        pairs = enumerate(zip(row.values, other.values, strict=True))
        self.differing = [index for index, (own, theirs) in pairs if own != theirs]

    def frame(self, points: Ints, row: Row | None = None) -> pd.DataFrame:
        cells = {
            column.key: self._cells(index, points[:, index] == COPY)
            for index, column in enumerate(self.columns)
        }
        return pd.DataFrame(cells, copy=False)

    def copying(self, sets: Iterable[Sequence[int]]) -> Bools:
        """Return the mixture that copies each set of columns."""
        sets = list(sets)
        copied = np.zeros((len(sets), len(self.columns)), dtype=bool)
        lines = np.repeat(np.arange(len(sets)), [len(columns) for columns in sets])
        copied[lines, [column for columns in sets for column in columns]] = True
        return copied

    def numbered(self, columns: Sequence[int], numbers: Ints) -> Bools:
        """Return the mixtures that copy those of `columns` whose bits are set in each number."""
        copied = np.zeros((len(numbers), len(self.columns)), dtype=bool)
        copied[:, columns] = numbers[:, None] >> np.arange(len(columns)) & 1
        return copied

    def _cells(self, index: int, copied: Bools) -> Any:
        column, row, other = self.columns[index], self.own, self.other
        if other.positions[index] != KEEP or index not in self.differing:
            return column.cells(np.where(copied, other.positions[index], KEEP), row.values[index])
        if row.positions[index] != KEEP:
            return column.cells(np.where(copied, KEEP, row.positions[index]), other.values[index])
        # Neither value is in the domain, so each may need a type of its own.
        both = [pd.Series(column.cells(np.array([KEEP]), r.values[index])) for r in (row, other)]
        return pd.concat(both).take(copied.astype(np.int64)).reset_index(drop=True)


def mixed_points(copied: Bools) -> Ints:
    """Write mixtures as lines of positions."""
    return np.where(copied, COPY, KEEP)


def sets_of(copied: Bools) -> list[tuple[int, ...]]:
    """Return the columns that each mixture copies."""
    columns, ends = np.nonzero(copied)[1].tolist(), np.cumsum(copied.sum(axis=1)).tolist()
    return [tuple(columns[low:high]) for low, high in zip([0, *ends], ends, strict=False)]
