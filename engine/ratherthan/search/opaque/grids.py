"""Choose the values with which each set of columns is tried, and cache the outcomes.

A set's *grid* is every combination of the values on its columns' *axes*. `detail` is the most
values of a number that an axis holds. A size of set is *proved* if all versions of the row with up
to that many changes fit in `PROVED_ROWS`, and then the axes are whole domains. Larger sizes get as
much detail as fits in `COARSE_ROWS`. Under a cap on a question's rows, both shrink to fit it.
"""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from ratherthan.arrays import Bools, Floats, Ints
from ratherthan.search.interface import Change
from ratherthan.search.opaque.trials import Set, Trials
from ratherthan.tables.columns import KEEP, Column

PROVED_ROWS = 200_000
COARSE_ROWS = 20_000
# The most entries in an array from `Grids.whole`.
LARGEST_WHOLE = 16 * PROVED_ROWS
# The rows that a lesser task may cost, such as ranking the columns or weighing a tipping point.
PROBE_ROWS = 2_000


class Grids:
    """Predicts a grid for each set of columns, once. A grid leaves out the row's own values."""

    def __init__(self, trials: Trials) -> None:
        self._trials, self._row, self._columns = trials, trials.row, trials.table.columns
        self._own: list[int] = trials.row.positions.tolist()
        self.spans = [range(column.size) for column in self._columns]
        if trials.rules:
            self.spans = [range(low, high + 1) for low, high in trials.rules.limits.tolist()]
        pairs = zip(self.spans, self._own, strict=True)
        self._other_value_counts = [len(span) - (own in span) for span, own in pairs]
        self.free = [column for column, count in enumerate(self._other_value_counts) if count]
        self._rows_within = (
            np.cumsum(rows_by_size(self._other_value_counts, len(self._other_value_counts))) - 1
        )
        self._sizes = sorted((self._columns[column].size for column in self.free), reverse=True)
        left = max(trials.rows_left(), 100)
        self.proved_rows = int(min(PROVED_ROWS, left / 2))
        self.coarse_rows = int(min(COARSE_ROWS, left / 10))
        self.probe_rows = int(min(PROBE_ROWS, left / 25))
        # What an unproved grid of single columns may cost.
        self.singles_rows = self.coarse_rows
        self._details: dict[int, int] = {}
        self._axes: dict[tuple[int, int], Ints] = {}
        self._grids: dict[tuple[Set, int], Bools] = {}
        self._wholes: dict[Set, Bools] = {}

    def __getitem__(self, key: tuple[Set, int]) -> Bools:
        return self._grids[key]

    def within(self, size: int) -> float:
        """Count the versions of the row with up to `size` changes."""
        return float(self._rows_within[min(size, len(self._columns))])

    def proves(self, size: int) -> bool:
        """Say whether sets of this size are tried over their whole domain."""
        return self.within(size) <= self.proved_rows

    def has_wholes(self, size: int) -> bool:
        """Say whether `whole` can hold sets of this size. Rules may prove a sliver of a domain."""
        return self.proves(size) and math.prod(self._sizes[:size]) <= LARGEST_WHOLE

    def fill(self, sets: Iterable[Set], detail: int) -> None:
        """Predict the grids of those sets that have none yet."""
        self._grids[(), detail] = np.zeros(1, dtype=np.bool_)
        new = list(dict.fromkeys(chosen for chosen in sets if (chosen, detail) not in self._grids))
        axes = {column: self.axis(column, detail) for column in set().union(*new)}
        blocks = [(chosen, [axes[column] for column in chosen]) for chosen in new]
        for chosen, hits in zip(new, self._trials.blocks(blocks), strict=True):
            self._grids[chosen, detail] = hits

    def hitting(self, sets: list[Set], detail: int) -> Iterator[Ints]:
        """Yield, as one batch, the sets whose grids are filled and hold a hit."""
        grids = self._grids
        if found := [
            s for s in sets if (s, detail) in grids and np.count_nonzero(grids[s, detail])
        ]:
            yield np.array(found, dtype=np.int64)

    def whole(self, chosen: Set) -> Bools:
        """Return a proved set's hits by position, the row's own values put back in."""
        if chosen not in self._wholes:
            self.fill([chosen], PROVED_ROWS)
            whole = np.zeros([self._columns[column].size for column in chosen], dtype=np.bool_)
            axes = [self.axis(column, PROVED_ROWS) for column in chosen]
            grid = self._grids[chosen, PROVED_ROWS]
            whole[np.ix_(*axes)] = grid.reshape(self.shape(chosen, PROVED_ROWS))
            for dim, column in enumerate(chosen):
                if self._own[column] != KEEP:
                    face = self.whole(chosen[:dim] + chosen[dim + 1 :])
                    np.moveaxis(whole, dim, 0)[self._own[column]] = face
            self._wholes[chosen] = whole
        return self._wholes[chosen]

    def detail(self, size: int) -> int:
        """Return how many values of a number are tried in sets of this size."""
        if size not in self._details:
            low, high = (PROVED_ROWS, PROVED_ROWS) if self.proves(size) else (2, PROBE_ROWS)
            most = self.singles_rows if size == 1 else self.coarse_rows
            while low < high:
                middle = (low + high + 1) // 2
                fits = self.rows(self.free, size, middle) <= most
                low, high = (middle, high) if fits else (low, middle - 1)
            self._details[size] = low
        return self._details[size]

    def shape(self, chosen: Iterable[int], detail: int) -> list[int]:
        """Return the length of each column's axis."""
        # Categories have no extremes to stand for the rest, so more of them are tried.
        return [
            min(
                self._other_value_counts[column],
                detail if self._columns[column].is_numeric else 2 * detail,
            )
            for column in chosen
        ]

    def rows(self, columns: Sequence[int], size: int, detail: int) -> float:
        """Count the rows in the grids of all sets of `size` of the `columns`."""
        return float(rows_by_size(self.shape(columns, detail), size)[size])

    def affordable(self, sets: Ints) -> list[Set]:
        """Keep the sets whose grids are neither empty nor too large to predict."""
        detail = self.detail(sets.shape[1])
        shape = np.array(self.shape(range(len(self._columns)), detail), dtype=np.float64)
        rows = np.minimum(shape[sets], PROVED_ROWS + 1)[:, :50].prod(axis=1)
        return list(map(tuple, sets[(rows > 0) & (rows <= self.proved_rows)].tolist()))

    def axis(self, column: int, detail: int) -> Ints:
        """Return the positions at which a column is tried, ascending."""
        if (column, detail) not in self._axes:
            (count,) = self.shape([column], detail)
            ordered = _most_informative(self._columns[column], self.spans[column], count + 1)
            self._axes[column, detail] = np.sort(ordered[ordered != self._own[column]][:count])
        return self._axes[column, detail]

    def change(self, chosen: Set, detail: int, index: int) -> Change:
        """Return the change at a flat index of a set's grid."""
        digits = np.unravel_index(index, self.shape(chosen, detail))
        pairs = zip(chosen, digits, strict=True)
        return Change(chosen, tuple(int(self.axis(c, detail)[digit]) for c, digit in pairs))

    def points(self, chosen: Set, detail: int, indices: Ints) -> Ints:
        """Return the points at flat indices of a set's grid."""
        points = self._trials.table.unchanged(len(indices))
        digits = np.unravel_index(indices, self.shape(chosen, detail)) if chosen else ()
        for column, digit in zip(chosen, digits, strict=True):
            points[:, column] = self.axis(column, detail)[digit]
        return points

    def efforts(self, column: int, positions: Ints) -> Floats:
        """Return the effort of moving a column to each position."""
        domain, rules = self._columns[column], self._trials.rules
        steps = np.abs(domain.ranks(positions) - domain.own_rank(self._row.values[column]))
        return steps * rules.book.costs[column] if rules else steps


def rows_by_size(counts: Sequence[int], largest: int) -> Floats:
    """Count the rows at each number of changes, up to a ceiling beyond every limit."""
    rows = np.zeros(largest + 1)
    rows[0] = 1
    for count in counts:
        rows[1:] = np.minimum(rows[1:] + rows[:-1] * count, 1e18)
    return rows


def _most_informative(column: Column, span: range, count: int) -> Ints:
    """List `count` positions or more: the commonest categories, or extremes and then quantiles."""
    if len(span) <= count and column.is_numeric:
        return np.roll(np.arange(span.start, span.stop), 1)
    if not column.is_numeric:
        ranks = column.ranks(np.arange(span.start, span.stop))
        return np.argsort(ranks, kind="stable") + span.start
    halvings = range(1, count.bit_length() + 2)
    fractions = np.concatenate([np.arange(1, 2**depth, 2) / 2**depth for depth in halvings])
    even = (fractions * len(span)).astype(np.int64) + span.start
    seen = column.seen  # none, if a range leaves out all of the data
    quantiles = seen[np.searchsorted(column.ranks(seen)[:-1], fractions)] if len(seen) else even
    quantiles = np.clip([column.shortened(at, 1) for at in quantiles.tolist()], span[0], span[-1])
    ordered = np.concatenate([[span[0], span[-1]], np.column_stack([quantiles, even]).ravel()])
    return np.asarray(pd.unique(ordered)[:count])
