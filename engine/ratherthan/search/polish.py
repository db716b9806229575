"""Turn changes that hit the target into tight contrasts with ranges.

Many changes move in step, so that an opaque model is asked once a round rather than once each.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import compress
from typing import NamedTuple

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.search.deadline import OutOfTimeError
from ratherthan.search.interface import Box, Change, Search
from ratherthan.search.points import as_points
from ratherthan.search.runs import common, run, run_around
from ratherthan.tables.columns import Ordered
from ratherthan.tables.table import Row, Table


class Tight(NamedTuple):
    """A change, and for each of its columns the runs that hit while the others are held."""

    change: Change
    runs: tuple[Ints, ...]


def tighten(
    search: Search, table: Table, row: Row, changes: Sequence[Change], *, one_sided: bool = False
) -> list[Tight]:
    """Move each value as near the row's own as it can go. The changes are of one size.

    `one_sided` keeps a number on its side of the row's own: a nearer one beyond may cost more.
    """
    size = len(changes[0].columns)
    current = _shortened(search, table, row, changes)
    known_runs: list[dict[int, Ints]] = [{} for _ in changes]
    dim = 0
    while unsettled := [index for index, known in enumerate(known_runs) if len(known) < size]:
        found = search.hitting_runs([current[index] for index in unsettled], dim)
        for index, hitting in zip(unsettled, found, strict=True):
            columns, positions = current[index]
            if one_sided:
                hitting = common(hitting, _side(table, row, columns[dim], positions[dim]))
            # A search that samples may have missed the value that is known to work.
            runs = hitting if run_around(hitting, positions[dim]).size else _point(positions[dim])
            nearest = table.columns[columns[dim]].nearest(runs, row.values[columns[dim]])
            if nearest != positions[dim]:
                moved = (*positions[:dim], nearest, *positions[dim + 1 :])
                current[index], known_runs[index] = Change(columns, moved), {}
            known_runs[index][dim] = runs
        dim = (dim + 1) % size
    return [
        Tight(change, tuple(known[dim] for dim in range(size)))
        for change, known in zip(current, known_runs, strict=True)
    ]


def _side(table: Table, row: Row, index: int, position: int) -> Ints:
    """Return the runs of a column's other values that lie on the same side as `position`."""
    column, own = table.columns[index], row.positions[index]
    if not isinstance(column, Ordered):
        return np.array([[0, own - 1], [own + 1, column.size - 1]])
    offset = column.offset(row.values[index])
    if position < offset:
        return run(0, own - 1 if own >= 0 else math.floor(offset))
    return run(own + 1 if own >= 0 else math.ceil(offset), column.size - 1)


def _shortened(search: Search, table: Table, row: Row, changes: Sequence[Change]) -> list[Change]:
    """Start from values that are short to write, where those work too.

    A column's extreme is often long, and cannot give way once the other columns are tight.
    """

    def inwards(index: int, position: int) -> int:
        column = table.columns[index]
        if column.shortened(position, 1) == position:
            return position
        assert isinstance(column, Ordered)
        offset = column.offset(row.values[index])
        short = column.shortened(position, 1 if position < offset else -1)
        is_between = (short - offset) * (position - offset) > 0 and 0 <= short < column.size
        return short if is_between else position

    shorter = {}
    for at, change in enumerate(changes):
        if len(change.columns) > 1 and (short := tuple(map(inwards, *change))) != change.positions:
            shorter[at] = Change(change.columns, short)
    if not shorter:
        return list(changes)
    works = search.hits(as_points(table, [*shorter.values()]))
    kept = dict(compress(shorter.items(), works))
    return [kept.get(at, change) for at, change in enumerate(changes)]


def widen(search: Search, table: Table, tights: Sequence[Tight]) -> list[Box]:
    """Grow a box around each change, a column at a time, for as long as the budget lasts."""
    boxes = []
    for change, known_runs in tights:
        # While the others are single values, the first column's runs are already its range.
        first = known_runs[0]
        if table.columns[change.columns[0]].is_numeric:
            first = run_around(first, change.positions[0])
        boxes.append(Box(change, (first, *map(_point, change.positions[1:]))))
    with suppress(OutOfTimeError):
        for dim in range(1, len(tights[0].change.columns)):
            boxes = [
                Box(box.change, (*box.runs[:dim], runs, *box.runs[dim + 1 :]))
                for box, runs in zip(boxes, search.widen(boxes, dim), strict=True)
            ]
    return boxes


def untightened(change: Change) -> Tight:
    """Describe a change by its own values alone, when no time is left for more."""
    return Tight(change, tuple(map(_point, change.positions)))


def _point(position: int) -> Ints:
    return run(position, position)
