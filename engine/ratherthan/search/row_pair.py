"""The rows that can be made by copying values from one row into another."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Bools, Ints
from ratherthan.rules.book import RuleBook
from ratherthan.rules.following import Followed
from ratherthan.rules.row import rules_for_row
from ratherthan.tables.columns import KEEP
from ratherthan.tables.table import Row, Table

# The position of the other row's value, whatever that is.
COPY = 1


class RowPair(Table):
    """A table whose columns each take two values: `row`'s at KEEP, and `other`'s at COPY.

    A *mixture* is an array's row of flags, one for every column, that says which values are copied.
    """

    def __init__(self, book: RuleBook, row: Row, other: Row) -> None:
        self.columns, self.own, self.other = book.table.columns, row, other
        self.rules = rules_for_row(book, row)
        pairs = dict(enumerate(zip(row.values, other.values, strict=True)))
        self.differing = [index for index, (own, theirs) in pairs.items() if own != theirs]
        self.copyable = [index for index in self.differing if book.permits(index, *pairs[index])]
        # The copies on which it depends whether a mixture is allowed, or what follows from it.
        self.coupled_columns = [
            c for c in self.copyable if c in book.moving_columns or book.counts_changes
        ]
        moving = (link.sources for link in book.followers if link.column is not None)
        self.has_links = any(not sources.isdisjoint(self.copyable) for sources in moving)
        self._odd_pairs: dict[int, pd.Series[Any]] = {}

    def frame(self, points: Ints, row: Row | None = None) -> pd.DataFrame:
        """Build the rows that the model is to see, their links recomputed."""
        frame = self._copies(points == COPY)
        if self.rules is None or not self.has_links:
            return frame
        followed, allowed = self._judge(points == COPY)
        possible = {link: (values, at & allowed) for link, (values, at) in followed.items()}
        return self.rules.filled(frame, possible)

    def ends(self) -> pd.DataFrame:
        """Return the two rows themselves."""
        return self._copies(self.copying([(), self.differing]))

    def allows(self, copied: Bools) -> Bools:
        """Say which mixtures of copyable columns the rules allow."""
        return self._judge(copied)[1]

    def copying(self, sets: Iterable[Sequence[int]]) -> Bools:
        """Return the mixture that copies each set of columns."""
        sets = list(sets)
        copied = np.zeros((len(sets), len(self.columns)), dtype=bool)
        rows = np.repeat(np.arange(len(sets)), [len(columns) for columns in sets])
        copied[rows, [column for columns in sets for column in columns]] = True
        return copied

    def numbered(self, columns: Sequence[int], numbers: Ints) -> Bools:
        """Return the mixtures that copy those of `columns` whose bits are set in each number."""
        copied = np.zeros((len(numbers), len(self.columns)), dtype=bool)
        copied[:, columns] = numbers[:, None] >> np.arange(len(columns)) & 1
        return copied

    def _judge(self, copied: Bools) -> tuple[Followed, Bools]:
        if self.rules is None or not self.coupled_columns:
            return {}, np.ones(len(copied), dtype=bool)
        code, own, other = self.rules.reader.code, self.own.values, self.other.values
        moved = {
            c: copied[:, c] for c in self.coupled_columns if c in self.rules.book.moving_columns
        }
        new = {c: np.where(at, code(other[c]), code(own[c])) for c, at in moved.items()}
        return self.rules.judge(new, moved, len(copied), copied.sum(axis=1))

    def _copies(self, copied: Bools) -> pd.DataFrame:
        cells = {c.key: self._cells(i, copied[:, i]) for i, c in enumerate(self.columns)}
        return pd.DataFrame(cells, copy=False)

    def _cells(self, index: int, copied: Bools) -> Any:
        column, row, other = self.columns[index], self.own, self.other
        if other.positions[index] != KEEP or index not in self.differing:
            return column.cells(np.where(copied, other.positions[index], KEEP), row.values[index])
        if row.positions[index] != KEEP:
            return column.cells(np.where(copied, KEEP, row.positions[index]), other.values[index])
        # Neither value is in the domain, so each may need a type of its own.
        if index not in self._odd_pairs:
            both = (column.cells(np.array([KEEP]), each.values[index]) for each in (row, other))
            self._odd_pairs[index] = pd.concat(map(pd.Series, both))
        pair = self._odd_pairs[index]
        cells = pair.array.take(copied.astype(np.int64))
        return pd.Series(cells, dtype=object) if pair.dtype == object else cells


def mixed_points(copied: Bools) -> Ints:
    """Write mixtures as points."""
    return np.where(copied, COPY, KEEP)


def sets_of(copied: Bools) -> list[tuple[int, ...]]:
    """Return the columns that each mixture copies."""
    columns, ends = np.nonzero(copied)[1].tolist(), np.cumsum(copied.sum(axis=1)).tolist()
    return [tuple(columns[low:high]) for low, high in zip([0, *ends], ends, strict=False)]
