"""Check whether any real row resembles a changed one, so that unlikely changes can be flagged."""

from collections.abc import Sequence
from functools import reduce
from operator import and_, itemgetter
from typing import NamedTuple

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.tables.columns import KEEP, Column

# Two values that share no row are remarkable only if by chance they would share this many.
MIN_EXPECTED_OVERLAP = 5
# Most pairs of values occur together within 1,024 rows, and then the rest need not be read.
SAMPLE_MASK = (1 << 1024) - 1

# A column's index, and the index of one of the equal bands into which its positions are divided.
Band = tuple[int, int]


class _RowSet(NamedTuple):
    """Rows of the table as the bits of an integer, those within `SAMPLE_MASK`, and their count."""

    rows: int
    sampled_rows: int
    size: int


class _RowCache(NamedTuple):
    """What is known for the row last asked about, whose positions are `own`.

    `near` has the real rows near each of its values. `by_band` lists, for a band, the columns in
    which the row's value never occurs together with that band.
    """

    own: bytes
    near: dict[int, _RowSet]
    by_band: dict[Band, list[int]]


class Resemblance:
    """Sets of real rows near each value, held as the bits of an integer.

    Near means the same category, or the same or the next band of half a standard deviation.
    """

    def __init__(self, columns: Sequence[Column]) -> None:
        self._columns = columns
        self._row_count = len(columns[0].positions)
        self._band_widths = [_band_width(column) for column in columns]
        self._near: dict[Band, _RowSet] = {}
        self._last = _RowCache(b"", {}, {})

    def unmatched(self, own: Ints, columns: Sequence[int], positions: Sequence[int]) -> list[int]:
        """Return columns whose values, after a change, no real row comes near to sharing."""
        bands = list(map(self._band, columns, positions))
        if not reduce(and_, (self._rows_near(band).rows for band in bands)):
            return list(columns)
        last = self._last
        if last.own != own.tobytes():
            kept = {c: self._band(c, at) for c, at in enumerate(own.tolist()) if at != KEEP}
            near = {column: self._rows_near(band) for column, band in kept.items()}
            last = self._last = _RowCache(own.tobytes(), near, {})
        for band in bands:
            if band not in last.by_band:
                last.by_band[band] = self._disjoint_columns(self._rows_near(band), last.near)
        pairs = [
            (changed, kept_column)
            for changed, number in bands
            for kept_column in last.by_band[changed, number]
            if kept_column not in columns
        ]
        if not pairs:
            return []
        changed, kept_column = min(pairs, key=itemgetter(1))
        return [changed, kept_column]

    def _disjoint_columns(self, changed: _RowSet, others: dict[int, _RowSet]) -> list[int]:
        """List the columns whose rows never overlap with `changed`, though by chance they would."""
        least = MIN_EXPECTED_OVERLAP * self._row_count
        return [
            column
            for column, other in others.items()
            if changed.size * other.size >= least
            and not (changed.sampled_rows & other.sampled_rows or changed.rows & other.rows)
        ]

    def _band(self, index: int, position: int) -> Band:
        return index, position // self._band_widths[index]

    def _rows_near(self, band: Band) -> _RowSet:
        if band not in self._near:
            index, number = band
            positions, width = self._columns[index].positions, self._band_widths[index]
            # With few values, as in a 0/1 flag, the next one is not near.
            reach = 1 if width > 1 else 0
            low, high = max(number - reach, 0) * width, (number + reach + 1) * width
            rows = int.from_bytes(np.packbits((positions >= low) & (positions < high)).tobytes())
            self._near[band] = _RowSet(rows, rows & SAMPLE_MASK, rows.bit_count())
        return self._near[band]


def _band_width(column: Column) -> int:
    if not column.is_numeric or not len(column.seen):
        return 1
    return max(1, round(float(column.positions[column.positions != KEEP].std()) / 2))
