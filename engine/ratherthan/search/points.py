"""Convert between changes and points, and handle arrays of sets of columns.

A *point* holds a position for every column, with KEEP where the row's value stays. Sets of columns
of one size are the rows of an integer array.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np

from ratherthan.arrays import Bools, Ints
from ratherthan.search.interface import Change
from ratherthan.tables.columns import KEEP
from ratherthan.tables.table import Table


def as_points(table: Table, changes: Sequence[Change]) -> Ints:
    """Return the point that each change makes."""
    points = table.unchanged(len(changes))
    rows = [row for row, change in enumerate(changes) for _ in change.columns]
    columns = [column for change in changes for column in change.columns]
    points[rows, columns] = [position for change in changes for position in change.positions]
    return points


def side_by_side(axes: Sequence[Ints]) -> Ints:
    """Return points that go through every column's positions at once, repeating short ones."""
    count = max(1, *map(len, axes))
    return np.column_stack([np.resize(axis if len(axis) else [KEEP], count) for axis in axes])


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
        if len(sets):
            yield (), sets
        return
    groups: dict[tuple[int, ...], list[int]] = {}
    for row, columns in enumerate(sets.tolist()):
        groups.setdefault(tuple([c for c in columns if c in among]), []).append(row)
    for held, rows in groups.items():
        yield held, sets[rows]


def without_supersets(
    batches: Iterable[Ints], smaller: Collection[tuple[int, ...]]
) -> Iterator[Ints]:
    """Leave out the sets that contain one of the `smaller`, and any batch that is then empty."""
    by_size: dict[int, list[tuple[int, ...]]] = {}
    for columns in smaller:
        by_size.setdefault(len(columns), []).append(columns)
    blocks = [np.array(group, dtype=np.int64) for group in by_size.values()]
    for sets in batches:
        if len(kept := sets[~_contain_any(sets, blocks)] if blocks else sets):
            yield kept


def _contain_any(sets: Ints, blocks: Sequence[Ints]) -> Bools:
    width = 1 + max(int(each.max(initial=0)) for each in (sets, *blocks))
    has = np.zeros((width, len(sets)), dtype=bool)
    has[sets, np.arange(len(sets))[:, None]] = True
    bits = np.packbits(has, axis=1)
    covered = np.zeros(bits.shape[1], dtype=np.uint8)
    for block in blocks:
        covered |= np.bitwise_or.reduce(np.bitwise_and.reduce(bits[block], axis=1))
    return np.unpackbits(covered, count=len(sets)).astype(bool)
