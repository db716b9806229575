"""Valid changes without proof, for when a search cannot finish."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ratherthan.arrays import Bools, Ints
from ratherthan.search.interface import Change, Search
from ratherthan.search.points import as_points, changes_at
from ratherthan.tables.columns import KEEP
from ratherthan.tables.table import Row, Table

STARTS = 12
RANDOM_ROWS = 2000


def guess(search: Search, table: Table, row: Row) -> list[Change]:
    """Copy the nearest rows that hit the target, and undo all that is not needed."""
    points = np.where(table.sample == row.positions, KEEP, table.sample)
    hitting = _hitting(search, points)
    if not len(hitting):
        sizes = np.array([column.size for column in table.columns])
        shape = (RANDOM_ROWS, len(sizes))
        points = np.random.default_rng(0).integers(0, np.maximum(sizes, 1), shape)
        points[(points == row.positions) | (sizes == 0)] = KEEP
        hitting = _hitting(search, points)
    nearest = np.argsort((hitting != KEEP).sum(axis=1), kind="stable")[:STARTS]
    return drop_needless_positions(partial(_hits, search), hitting[nearest])


def _hitting(search: Search, points: Ints) -> Ints:
    points = search.rules.confined(points) if search.rules else points
    return points[_hits(search, points)]


def _hits(search: Search, points: Ints) -> Bools:
    parts = np.array_split(points, len(points) // search.points_a_call + 1)
    return np.concatenate([search.hits(part) for part in parts])


def drop_needless_changes(
    search: Search, table: Table, row: Row, changes: Sequence[Change]
) -> list[Change]:
    """Undo parts of each change until no single column can be restored."""
    points = as_points(table, changes)
    return drop_needless_positions(search.hits, np.where(points == row.positions, KEEP, points))


def drop_needless_positions(hitting: Callable[[Ints], Bools], points: Ints) -> list[Change]:
    """Restore the row's own values in points, in place, for as long as they are `hitting`."""
    shuffle = np.random.default_rng(0)
    while len(points):
        rows, columns = np.nonzero(points != KEEP)
        trials = points[rows]
        trials[np.arange(len(rows)), columns] = KEEP
        spare = shuffle.permutation(np.flatnonzero(hitting(trials)))
        if not len(spare):
            break
        # Restore ever more of the columns that are spare one by one, and keep the last that hits.
        trials, remaining = trials[spare], points.copy()
        for trial, at, column in zip(trials, rows[spare], columns[spare], strict=True):
            remaining[at, column] = KEEP
            trial[:] = remaining[at]
        hits = hitting(trials)
        if not hits.any():
            break  # only a model that contradicts itself gets here
        for trial, at in zip(trials[hits], rows[spare][hits], strict=True):
            points[at] = trial
    changes = {change for change in changes_at(points) if change.columns}
    return sorted(changes, key=lambda change: (len(change.columns), change))
