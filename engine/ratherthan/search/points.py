"""Changes as lines of positions, one for every column; and arrays of sets of columns."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.search.protocol import Change
from ratherthan.tables.columns import KEEP
from ratherthan.tables.table import Table


def as_points(table: Table, changes: Sequence[Change]) -> Ints:
    """Write changes as lines of positions, one for every column."""
    points = table.unchanged(len(changes))
    lines = [line for line, change in enumerate(changes) for _ in change.columns]
    columns = [column for change in changes for column in change.columns]
    points[lines, columns] = [position for change in changes for position in change.positions]
    return points


def changes_at(points: Ints) -> list[Change]:
    """Return the change that each point makes."""
    return [
        Change(tuple(np.flatnonzero(point != KEEP).tolist()), tuple(point[point != KEEP].tolist()))
        for point in points
    ]


def with_columns(sets: Ints, columns: Sequence[int]) -> Ints:
    """Append the same columns to every set."""
    added = np.broadcast_to(np.array(columns, dtype=np.int64), (len(sets), len(columns)))
    return np.ascontiguousarray(np.hstack([sets, added]), dtype=np.int64)


def by_columns_among(sets: Ints, among: Collection[int]) -> Iterator[tuple[tuple[int, ...], Ints]]:
    """Group sets by which of some columns they hold, keeping their order."""
    if not among:
        yield from [((), sets)] * bool(len(sets))
        return
    groups: dict[tuple[int, ...], list[int]] = {}
    for line, columns in enumerate(sets.tolist()):
        groups.setdefault(tuple([c for c in columns if c in among]), []).append(line)
    for held, lines in groups.items():
        yield held, sets[lines]
