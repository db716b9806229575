"""Whether any real row resembles a changed one."""

from collections.abc import Sequence
from functools import reduce
from operator import and_, itemgetter
from typing import NamedTuple

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.tables.columns import KEEP, Column

# Two values that never meet are only remarkable when chance would have paired them this often.
EXPECTED_MEETINGS = 5
# Most values meet within so few rows that the rest need not be read.
SOME_ROWS = (1 << 1024) - 1

# A column, and the number of one of its bands.
Band = tuple[int, int]


class _Near(NamedTuple):
    rows: int
    some_rows: int
    size: int


class _Strangers(NamedTuple):
    """The columns in which one row's `own` positions never meet each band."""

    own: bytes
    near: dict[int, _Near]
    by_band: dict[Band, list[int]]


class Resemblance:
    """Sets of real rows near each value, held as the bits of an integer.

    Near means the same category, or the same or the next band of half a standard deviation.
    """

    def __init__(self, columns: Sequence[Column]) -> None:
        self._columns = columns
        self._row_count = len(columns[0].positions)
        self._band_widths = [_band_width(column) for column in columns]
        self._near: dict[Band, _Near] = {}
        self._last = _Strangers(b"", {}, {})

    def unmatched(self, own: Ints, columns: Sequence[int], positions: Sequence[int]) -> list[int]:
        """Return columns whose values, after a change, no real row comes near to sharing."""
        bands = list(map(self._band, columns, positions))
        if not reduce(and_, (self._rows_near(band).rows for band in bands)):
            return list(columns)
        last = self._last
        if last.own != own.tobytes():
            kept = {c: self._band(c, at) for c, at in enumerate(own.tolist()) if at != KEEP}
            near = {column: self._rows_near(band) for column, band in kept.items()}
            last = self._last = _Strangers(own.tobytes(), near, {})
        for band in bands:
            if band not in last.by_band:
                last.by_band[band] = self._never_met(self._rows_near(band), last.near)
        pairs = [(o, band[0]) for band in bands for o in last.by_band[band] if o not in columns]
        return list(min(pairs, key=itemgetter(0))[::-1]) if pairs else []

    def _never_met(self, changed: _Near, others: dict[int, _Near]) -> list[int]:
        least = EXPECTED_MEETINGS * self._row_count
        return [
            column
            for column, other in others.items()
            if changed.size * other.size >= least
            and not (changed.some_rows & other.some_rows or changed.rows & other.rows)
        ]

    def _band(self, index: int, position: int) -> Band:
        return index, position // self._band_widths[index]

    def _rows_near(self, band: Band) -> _Near:
        if band not in self._near:
            index, number = band
            positions, width = self._columns[index].positions, self._band_widths[index]
            # With few values, as in a 0/1 flag, the next one is not near.
            reach = 1 if width > 1 else 0
            low, high = max(number - reach, 0) * width, (number + reach + 1) * width
            rows = int.from_bytes(np.packbits((positions >= low) & (positions < high)).tobytes())
            self._near[band] = _Near(rows, rows & SOME_ROWS, rows.bit_count())
        return self._near[band]


def _band_width(column: Column) -> int:
    if not column.is_numeric or not len(column.seen):
        return 1
    return max(1, round(float(column.positions[column.positions != KEEP].std()) / 2))
