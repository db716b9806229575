"""Put any column's domain on a line, so that an equation's result can be rounded into it."""

from typing import NamedTuple

import numpy as np

from ratherthan.arrays import Floats, Ints
from ratherthan.tables.columns import Column, Ordered
from ratherthan.tables.domains import EvenSteps, UnevenSteps
from ratherthan.tables.numeric import Numbers

# The fields of a stretch. It has the number ANCHOR at the position START, and then counts steps of
# FACTOR / DIVISOR from FIRST_STEP on.
START, ANCHOR, FIRST_STEP, FACTOR, DIVISOR = range(5)


class Scale(NamedTuple):
    """A domain as stretches of even steps. Its finite numbers lie from `first` to `last`.

    Dates count days, and categories their positions. `search/graph/flow.py` repeats this
    arithmetic, operation for operation.
    """

    stretches: Floats
    first: int
    last: int

    @classmethod
    def of(cls, column: Column) -> "Scale":
        domain = column.domain if isinstance(column, Numbers) else None
        fields: tuple[Floats | Ints | float, ...] = 0, 0, 1, 1, 1
        if isinstance(domain, EvenSteps):
            fields = 0, domain.number(0), domain.first_step + 1, domain.factor, domain.divisor
        elif isinstance(domain, UnevenSteps):
            fields = domain.starts, domain.anchors, domain.first_steps, *domain.step_sizes()
        elif isinstance(column, Ordered):
            fields = np.arange(column.size), column.numbers(np.arange(column.size)), 0, 1, 1
        stretches = np.column_stack(np.broadcast_arrays(*fields)).astype(float)
        starts_infinite, ends_infinite = np.isinf(stretches[[0, -1], ANCHOR]).tolist()
        return cls(stretches, int(starts_infinite), column.size - 1 - ends_infinite)

    def numbers(self, positions: Ints) -> Floats:
        """Return the numbers at positions."""
        at = self.stretches[:, START].searchsorted(positions, "right") - 1
        start, anchor, first_step, factor, divisor = (each[at] for each in self.stretches.T)
        past = positions - start
        return np.asarray(np.where(past == 0, anchor, (first_step + past - 1) * factor / divisor))

    def nearest(self, numbers: Floats) -> Ints:
        """Return the position of the nearest finite number; of two as near, the lower."""
        at = np.maximum(self.stretches[:, ANCHOR].searchsorted(numbers, "right") - 1, 0)
        start, _, first_step, factor, divisor = (each[at] for each in self.stretches.T)
        end = np.append(self.stretches[1:, START] - 1, self.last)[at]
        with np.errstate(over="ignore"):
            stepped = start + np.floor(numbers * divisor / factor) - first_step + 1
        below = np.maximum(np.fmin(np.fmax(stepped, start), end), self.first).astype(np.int64)
        below, above = np.minimum(below, self.last), np.minimum(below + 1, self.last)
        is_nearer = self.numbers(above) - numbers < numbers - self.numbers(below)
        return np.asarray(np.where(is_nearer, above, below))
