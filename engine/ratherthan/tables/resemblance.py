"""Whether any real row resembles a changed one."""

from collections.abc import Sequence
from functools import reduce
from operator import and_

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.tables.columns import KEEP, Column

# Two values that never meet are only remarkable when chance would have paired them this often.
EXPECTED_MEETINGS = 5


class Resemblance:
    """Sets of real rows near each value, held as the bits of an integer.

    Near means the same category, or the same or the next band of half a standard deviation.
    """

    def __init__(self, columns: Sequence[Column]) -> None:
        self._columns = columns
        self._row_count = len(columns[0].positions)
        self._band_widths = [_band_width(column) for column in columns]
        self._near: dict[tuple[int, int], tuple[int, int]] = {}

    def unmatched(self, own: Ints, columns: Sequence[int], positions: Sequence[int]) -> list[int]:
        """Return columns whose values, after a change, no real row comes near to sharing."""
        changed = [self._rows_near(c, p) for c, p in zip(columns, positions, strict=True)]
        if not reduce(and_, (rows for rows, _ in changed)):
            return list(columns)
        for other, position in enumerate(own.tolist()):
            if position == KEEP or other in columns:
                continue
            others, other_count = self._rows_near(other, position)
            for column, (rows, count) in zip(columns, changed, strict=True):
                if count * other_count >= EXPECTED_MEETINGS * self._row_count and not rows & others:
                    return [column, other]
        return []

    def _rows_near(self, index: int, position: int) -> tuple[int, int]:
        width = self._band_widths[index]
        key = (index, position // width)
        if key not in self._near:
            column = self._columns[index]
            # With few values, as in a 0/1 flag, the next one is not near.
            reach = 1 if width > 1 else 0
            low, high = max(key[1] - reach, 0) * width, (key[1] + reach + 1) * width
            near = (column.positions >= low) & (column.positions < high)
            self._near[key] = int.from_bytes(np.packbits(near).tobytes()), int(near.sum())
        return self._near[key]


def _band_width(column: Column) -> int:
    if not column.is_numeric or not len(column.seen):
        return 1
    return max(1, round(float(column.positions[column.positions != KEEP].std()) / 2))
