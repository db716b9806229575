"""The domain of a number that a link computes: as near to every float as positions can come."""

import math
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Floats, Ints
from ratherthan.tables.columns import Column, Numbers

# Steps are a power of two and the ends are short, so that a linear model's ties stay exact.
STEP_BITS, END_BITS = 50, 20


class Computed(Numbers):
    """The numbers from `low` to `high` at about 15 significant digits."""

    def __init__(self, cells: "pd.Series[Any]", low: float, high: float) -> None:
        is_short = cells.dtype == np.float32
        self._float = np.dtype(np.float32 if is_short else float)
        self._stores_integers, self.decimals = False, STEP_BITS
        low, high = -_rounded_up(-low), _rounded_up(high)
        self._step = 2.0 ** (math.frexp(max(-low, high))[1] - STEP_BITS)
        self.first_step = math.floor(low / self._step)
        self.size = math.ceil(high / self._step) - self.first_step + 1
        Column.__init__(self, cells.astype(self._float), None)

    def _steps(self, value: Any) -> Any:
        return value / self._step

    def numbers(self, positions: Any) -> Any:
        return (self.first_step + positions) * self._step

    def place(self, numbers: Floats) -> Ints:
        """Return the nearest position at or below each number, and any position for NaN."""
        with np.errstate(over="ignore"):
            offsets = np.floor(self._steps(numbers)) - self.first_step
        return np.asarray(np.fmin(np.fmax(offsets, 0), self.size - 1), dtype=np.int64)


def _rounded_up(number: float) -> float:
    fraction, exponent = math.frexp(number)
    return math.ldexp(math.ceil(fraction * 2**END_BITS), exponent - END_BITS)
