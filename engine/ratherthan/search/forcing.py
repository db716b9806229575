"""Ask a search whether any values of some columns hit, the row's own values among them."""

import math
from collections.abc import Sequence

import numpy as np

from ratherthan.search.deadline import Deadline
from ratherthan.search.interface import Search
from ratherthan.search.opaque import OpaqueSearch
from ratherthan.search.opaque.grids import PROVED_ROWS
from ratherthan.tables.columns import KEEP
from ratherthan.tables.table import Row, Table

SAMPLED_ROWS = 500


def can_hit(
    search: Search, table: Table, row: Row, columns: Sequence[int], deadline: Deadline
) -> bool | None:
    """Say whether moving `columns` can hit the target; None if there is too much to try.

    Unlike `Search.reach`, this leaves each column free to keep a value that its domain lacks.
    """
    if isinstance(search, OpaqueSearch):
        return _by_trial(search, table, row, columns)
    # Imported here, so that a model loads only the kernels of its own search.
    from ratherthan.search.additive.search import AdditiveSearch

    if isinstance(search, AdditiveSearch):
        # The row misses unless any one margin is won, and each has its own best values.
        return bool(np.any(search.most()[list(columns)].sum(axis=0) + search.sums.start >= 0))
    return _in_trees(search, columns, deadline)


def _by_trial(search: Search, table: Table, row: Row, columns: Sequence[int]) -> bool | None:
    # KEEP is one below the first position.
    lows = np.where(row.positions[columns] == KEEP, KEEP, 0)
    sizes = np.array([table.columns[column].size for column in columns]) - lows
    volume = math.prod(sizes.tolist())
    if volume > SAMPLED_ROWS:
        random, shape = np.random.default_rng(0), (SAMPLED_ROWS, len(columns))
        # A number's ends are the likeliest to hit.
        drawn = np.clip(random.integers(-sizes, 2 * sizes, shape), 0, sizes - 1)
        points = table.unchanged(SAMPLED_ROWS)
        points[:, columns] = drawn + lows
        if search.hits(points).any():
            return True
    if volume > PROVED_ROWS:
        return None
    points = table.unchanged(volume)
    points[:, columns] = np.column_stack(np.unravel_index(np.arange(volume), sizes)) + lows
    return bool(search.hits(points).any())


def _in_trees(search: Search, columns: Sequence[int], deadline: Deadline) -> bool:
    from ratherthan.search.trees.many_changes.sets import hitting_sets
    from ratherthan.search.trees.search import TreeSearch

    assert isinstance(search, TreeSearch)
    # A value that lies in no cell can only be kept by leaving its column out of the set.
    given = sorted(filter(search.covers_own, columns))
    odd = sorted({*columns} - {*given})
    visits = np.zeros(1, np.int64)
    return any(hitting_sets(search.forest, search.context, len(odd), odd, given, deadline, visits))
