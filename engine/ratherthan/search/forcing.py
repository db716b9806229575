"""Ask a search whether any values of some columns hit, the row's own values among them."""

import math
from collections.abc import Sequence

import numpy as np

from ratherthan.search.deadline import Deadline
from ratherthan.search.opaque import OpaqueSearch
from ratherthan.search.opaque.grids import PROVED_ROWS
from ratherthan.search.protocol import Search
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
    return _by_halving(search, columns, deadline)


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


def _by_halving(search: Search, columns: Sequence[int], deadline: Deadline) -> bool:
    from ratherthan.search.trees.reach import whole_box
    from ratherthan.search.trees.regions import Region, may_hit, narrow, split
    from ratherthan.search.trees.search import TreeSearch
    from ratherthan.search.trees.structures import replay_hits
    from ratherthan.search.trees.walk import restrict

    assert isinstance(search, TreeSearch)
    forest, quest, chosen = search.forest, search.quest, np.array(sorted(columns))
    if (quest.own[chosen] < forest.cell_count[chosen]).all():
        return any(search.reach(chosen[None], thrifty=False))
    # The box must take in the spare cells, which stand for the row's odd values.
    box = whole_box(forest, chosen)
    box[1::2] = np.maximum(box[1::2], quest.own[chosen])
    stack = [(Region(box, restrict(forest, quest, chosen, box), quest.start), box)]
    while stack:
        deadline.check()
        region, upper, _ = narrow(*stack.pop())
        if may_hit(upper, quest.need_all):
            halves = split(region, upper, quest.need_all, -1)
            if len(halves[0]):
                stack += [(region, half) for half in halves]
            elif replay_hits(forest, quest, chosen, region.box[::2].copy()):
                return True
    return False
