"""The domain of a number that a link computes: as near to every float as positions can come."""

import math
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Floats, Ints
from ratherthan.tables.columns import Column, Numbers
from ratherthan.tables.domains import EvenSteps

# Steps are a power of two and the ends are short, so that a linear model's ties stay exact.
STEP_BITS, END_BITS = 50, 20


class Computed(Numbers):
    """The numbers from `low` to `high` at about 15 significant digits."""

    domain: EvenSteps

    def __init__(self, cells: "pd.Series[Any]", low: float, high: float) -> None:
        self.stored = np.dtype(np.float32 if cells.dtype == np.float32 else float)
        cells = cells.astype(self.stored)
        Column.__init__(self, cells)
        low, high = -_rounded_up(-low), _rounded_up(high)
        step = 2.0 ** (math.frexp(max(-low, high))[1] - STEP_BITS)
        first, last = math.floor(low / step), math.ceil(high / step)
        self._adopt(EvenSteps(first, last - first + 1, STEP_BITS, step, 1.0))
        self._count(cells, self.domain.locate(cells.to_numpy(dtype=float)), None)

    def place(self, numbers: Floats) -> Ints:
        """Return the nearest position at or below each number, and any position for NaN."""
        with np.errstate(over="ignore"):
            offsets = np.floor(numbers / self.domain.factor) - self.domain.first_step
        return np.asarray(np.fmin(np.fmax(offsets, 0), self.size - 1), dtype=np.int64)


def _rounded_up(number: float) -> float:
    fraction, exponent = math.frexp(number)
    return math.ldexp(math.ceil(fraction * 2**END_BITS), exponent - END_BITS)
