"""The rules applied to one row: which changed versions are allowed, and what follows in each."""

import bisect
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Bools, Floats, Ints
from ratherthan.language import Lookup, holds_arrays
from ratherthan.rules.book import Link, RuleBook
from ratherthan.rules.following import Followed, Following, differ
from ratherthan.rules.reader import N_CHANGES
from ratherthan.tables.columns import KEEP
from ratherthan.tables.table import Row

VERSIONS_PER_BATCH = 1_000_000


class RowRules(Following):
    """A `RuleBook` applied to one row.

    Attributes
    ----------
    limits
        For each column, the lowest and highest position that a change may give it.
    is_free
        Whether each column may be changed directly.
    is_plain
        Whether every value of each column is allowed, whatever else changes.
    own, unchanged
        The row's code in each column that the rules read; and those with the lookups' values.
    """

    def __init__(self, book: RuleBook, row: Row) -> None:
        self.row, self.unchanged = row, book.unchanged_values(row)
        super().__init__(book, {name: self.unchanged[name] for name in book.names})
        self.limits = np.array([[0, column.size - 1] for column in self._columns], dtype=np.int64)
        for index, upwards in book.directions:
            self._limit_direction(index, upwards)
        self.limits[list(book.held)] = 0, -1
        self._limited = sorted({*book.held, *(index for index, _ in book.directions)})
        self.is_free: Bools = self.limits[:, 0] <= self.limits[:, 1]
        self.is_plain = [True] * len(self._columns)
        for index in (*self._limited, *book.coupled_columns):
            self.is_plain[index] = False

    def confined(self, points: Ints) -> Ints:
        """Undo whatever takes a column beyond its limits."""
        return np.where((self.limits[:, 0] <= points) & (points <= self.limits[:, 1]), points, KEEP)

    def allows(self, points: Ints) -> Bools:
        """Say which points the rules allow. Each point has a position for every column."""
        return self._judge_points(points, self.book.coupled_columns)[1]

    def complete(self, points: Ints) -> tuple[Ints, Bools]:
        """Return the points with their followers recomputed, and which of them are allowed."""
        followed, allowed = self._judge_points(points, self.book.moving_columns)
        points = points.copy() if followed else points
        for follower, (values, is_recomputed) in followed.items():
            if follower.column is not None:
                otherwise = KEEP if isinstance(follower, Link) else points[:, follower.column]
                positions = self.positions(follower, values)
                points[:, follower.column] = np.where(is_recomputed, positions, otherwise)
        return points, allowed

    def frame(self, points: Ints) -> pd.DataFrame:
        """Build the rows that the model is to see at allowed points."""
        table = self.book.table
        if not self.book.links:
            return table.frame(self.complete(points)[0] if self.book.effects else points, self.row)
        followed = self._judge_points(points, self.book.moving_columns)[0]
        return self.filled(table.frame(points, self.row), followed)

    def follow(
        self, frame: pd.DataFrame, held: Mapping[str, Bools] | None = None
    ) -> tuple[pd.DataFrame, Bools]:
        """Recompute the followers in versions of the row, and say which no condition forbids."""
        new = {c: self.reader.codes(frame[self._columns[c].key]) for c in self.book.moving_columns}
        moved = {c: differ(values, self.own[self._columns[c].name]) for c, values in new.items()}
        followed, allowed = self.judge(new, moved, len(frame), held=held)
        possible = {k: (new, at & self.is_possible(k, new)) for k, (new, at) in followed.items()}
        return self.filled(frame.copy(), possible), allowed

    def linked_values(self, points: Ints) -> list[dict[str, Any]]:
        """Return, for each point, the table's columns that follow it to a new value."""
        found: list[dict[str, Any]] = [{} for _ in points]
        followed = self._judge_points(points, self.book.moving_columns)[0]
        for follower, (values, is_recomputed) in followed.items():
            if follower.column is not None:
                column, positions = self._columns[follower.column], self.positions(follower, values)
                is_exact = column.is_numeric and isinstance(follower, Link)
                for at in np.flatnonzero(is_recomputed & differ(values, self.own[follower.name])):
                    found[at][follower.name] = (
                        float(values[at]) if is_exact else column.value(int(positions[at]))
                    )
        return found

    def own_weight(self, index: int) -> float:
        """Return the weight of the row's own value."""
        column, own = self._columns[index], self.row.positions[index]
        if own != KEEP:
            return column.weigh(np.array([[own, own]]))
        is_ranged = column.name in self.book.rules.ranges
        return column.weigh_outside(self.row.values[index]) if is_ranged else 0.0

    def total(self, index: int) -> float:
        """Return the weight of the values within a column's limits, the row's own included."""
        outside = self.own_weight(index) if self.row.positions[index] == KEEP else 0.0
        return self._columns[index].weigh(self.limits[index : index + 1]) + outside

    def shares(self, points: Ints, index: int, weights: Floats) -> Floats:
        """Turn weights into shares of the column's values that are allowed after each point."""
        totals = self._totals(points, index)
        return np.asarray(np.minimum(weights / np.where(totals > 0, totals, 1), 1))

    def _totals(self, points: Ints, index: int) -> Floats:
        """Return the weight of a column's values that are allowed after each point."""
        if index not in self.book.coupled_columns:
            return np.full(len(points), self.total(index))
        column, (low, high) = self._columns[index], self.limits[index]
        inside = (low <= column.weighted) & (column.weighted <= high)
        inside &= column.weighted != self.row.positions[index]
        axis, weights = column.weighted[inside], np.diff(column.weight_before)[inside]
        coupled_columns = sorted(self.book.coupled_columns)
        distinct, inverse = np.unique(points[:, coupled_columns], axis=0, return_inverse=True)
        totals, step = np.zeros(len(distinct)), max(VERSIONS_PER_BATCH // max(len(axis), 1), 1)
        for first in range(0, len(distinct), step):
            part = distinct[first : first + step]
            positions = {c: part[:, [offset]] for offset, c in enumerate(coupled_columns)}
            positions[index] = axis
            allowed = self.judge_positions(positions, (len(part), len(axis)))[1]
            totals[first : first + step] = allowed @ weights
        return np.asarray(totals[inverse.ravel()] + self.own_weight(index))

    def judge_positions(
        self, positions: Mapping[int, Ints], shape: Any, count: Any = 0
    ) -> tuple[Followed, Bools]:
        """Do as `judge`, given positions of the coupled columns. The limits are not checked."""
        new, moved = {}, {}
        for index, at in positions.items():
            is_moved = (at != KEEP) & (at != self.row.positions[index])
            if is_moved.any():
                own = self.own[self._columns[index].name]
                moved[index], new[index] = is_moved, self.reader.at(index, at)
                new[index] = new[index] if is_moved.all() else np.where(is_moved, new[index], own)
        return self.judge(new, moved, shape, count)

    def judge(
        self,
        new: Mapping[int, Floats],
        moved: Mapping[int, Bools],
        shape: Any,
        count: Any = 0,
        held: Mapping[str, Bools] | None = None,
    ) -> tuple[Followed, Bools]:
        """Recompute the followers and test the conditions, for many versions at once.

        `new` has the codes of some columns, `moved` where they differ from the row's own, and
        `count` the number of changes. All broadcast to `shape`. Return the followers' values, and
        which versions are allowed.
        """
        values, allowed = dict(self.unchanged), np.ones(shape, dtype=bool)
        if self.book.counts_changes:
            values[N_CHANGES] = count
        for index in new:
            name = self._columns[index].name
            values[name], values[Lookup("changed", name)] = new[index], moved[index]
        followed = self.recompute(values, moved, shape, held)
        for link, (result, is_recomputed) in followed.items():
            if isinstance(link, Link):
                allowed &= ~is_recomputed | self.is_possible(link, result)
        for _, condition in self.book.conditions:
            allowed &= ~holds_arrays(condition, values)
        return followed, allowed

    def _judge_points(self, points: Ints, columns: Collection[int]) -> tuple[Followed, Bools]:
        count, own = 0, self.row.positions
        if self.book.counts_changes:
            count = ((points != KEEP) & (points != own)).sum(axis=1)
        positions = {index: points[:, index] for index in columns}
        followed, allowed = self.judge_positions(positions, len(points), count)
        if limited := self._limited:
            at, (low, high) = points[:, limited], self.limits[limited].T
            kept = (at == KEEP) | (at == own[limited])
            allowed &= (kept | ((low <= at) & (at <= high))).all(axis=1)
        return followed, allowed

    def _limit_direction(self, index: int, upwards: bool) -> None:
        """Limit a column to the values on one side of the row's own."""
        column, own = self._columns[index], self.book.rank_of(index, self.row.values[index])
        if np.isnan(own):
            return

        def rank_at(position: int) -> float:
            return self.book.rank_of(index, column.value(position))

        lowest = highest = int(self.row.positions[index])
        if lowest == KEEP:  # The row's value is not in the domain.
            lowest = bisect.bisect_left(range(column.size), own, key=rank_at)
            highest = bisect.bisect_right(range(column.size), own, key=rank_at) - 1
        if upwards:
            self.limits[index, 0] = lowest
        else:
            self.limits[index, 1] = highest


def rules_for_row(book: RuleBook, row: Row) -> RowRules | None:
    """Return the rules as they apply to one row; None if they add nothing to the domains."""
    ranged = (book.reader.index.get(name) for name in book.rules.ranges)
    outside = any(index is not None and row.positions[index] == KEEP for index in ranged)
    acts = book.conditions or book.followers or book.held or book.directions or book.rules.costs
    return RowRules(book, row) if acts or outside else None
