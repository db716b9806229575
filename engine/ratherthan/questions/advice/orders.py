"""Find orders between columns that nearly all rows obey, such as mean at most maximum."""

from collections.abc import Iterator

import numpy as np

from ratherthan.arrays import Floats
from ratherthan.tables.columns import KEEP
from ratherthan.tables.numeric import Numbers
from ratherthan.tables.table import Table

# At most this share of the rows break an order.
EXCEPTIONS = 0.02
# Unrelated columns of the same values would break it in so many rows, and so many times as often.
FEWEST_BY_CHANCE, TIMES_AS_OFTEN = 12, 15


def orders_with(table: Table, index: int) -> Iterator[tuple[int, int]]:
    """Yield each pair of a lesser and a greater column, of which this column is one."""
    if not isinstance(table.columns[index], Numbers):
        return
    own = _sampled_numbers(table, index)
    for other, column in enumerate(table.columns):
        if other != index and isinstance(column, Numbers):
            theirs = _sampled_numbers(table, other)
            known = ~np.isnan(own + theirs)
            if _stays_below(own[known], theirs[known]):
                yield index, other
            if _stays_below(theirs[known], own[known]):
                yield other, index


def _sampled_numbers(table: Table, index: int) -> Floats:
    column, positions = table.columns[index], table.sample[:, index]
    assert isinstance(column, Numbers)
    return np.where(positions == KEEP, np.nan, column.numbers(positions.clip(min=0)))


def _stays_below(lesser: Floats, greater: Floats) -> bool:
    """Say whether the order holds, and not just because the two columns' ranges lie apart."""
    broken = int((lesser > greater).sum())
    if not len(lesser) or broken > EXCEPTIONS * len(lesser):
        return False
    by_chance = np.sort(greater).searchsorted(lesser).mean()
    return bool(by_chance >= max(FEWEST_BY_CHANCE, TIMES_AS_OFTEN * broken))
