"""Columns of numbers: those of the table, and those that a rule's link computes."""

import math
import sys
from collections.abc import Hashable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Floats, Ints
from ratherthan.errors import DataError
from ratherthan.tables.codes import detect_codes
from ratherthan.tables.columns import KEEP, Column, Ordered, plain
from ratherthan.tables.domains import Domain, EvenSteps, as_written, domain_of

# Whole numbers above this are not all floats, and models compute in floats.
LARGEST_EXACT = 2.0**53
# Steps are a power of two and the ends are short, so that a linear model's ties stay exact.
STEP_BITS, END_BITS = 50, 20


class Numbers(Ordered):
    """A numeric column. Its domain is its own values and short decimals between them.

    Infinity is in the domain if the column holds it, unless the model takes only `finite` values.
    `stored` is the NumPy type in which the model receives them. Its codes are the `special` ones,
    or with None those that are detected.
    """

    def __init__(
        self,
        cells: "pd.Series[Any]",
        weights: Mapping[Any, float] | None,
        limits: Sequence[Any] | None = None,
        *,
        finite: bool = False,
        special: Sequence[Any] | None = None,
    ) -> None:
        super().__init__(cells)
        self.stored: np.dtype[Any] = np.dtype(getattr(cells.dtype, "numpy_dtype", cells.dtype))  # type: ignore[arg-type]
        values = cells.to_numpy(dtype=float, na_value=np.nan)
        counted = np.isfinite(values) if finite else ~np.isnan(values)
        distinct, inverse, counts = np.unique(
            values[counted] + 0.0, return_inverse=True, return_counts=True
        )
        distinct = as_written(distinct, self.stored)
        ends = None if limits is None else as_written(checked_limits(self.key, limits), self.stored)
        if special is None:
            codes = detect_codes(distinct, counts)
            # A range that holds codes and no other value says that they are quantities.
            if ends is not None and len(codes):
                inside = distinct[(ends[0] <= distinct) & (distinct <= ends[1])]
                codes = codes[:0] if len(inside) and np.isin(inside, codes).all() else codes
        else:
            codes = as_written(np.unique(np.array(special, dtype=float)), self.stored)
        kept = ~np.isin(distinct, codes)
        if not np.isfinite(distinct[kept]).any():
            raise DataError(f"special lists every value of {cells.name!r}. Fix the column instead.")
        domain = domain_of(distinct[kept], counts[kept], self.stored, ends, codes)
        if domain is None:
            raise DataError(f"The range of {cells.name!r} holds none of the column's values.")
        self._set_domain(domain)
        self.codes = tuple(int(code) if code.is_integer() else code for code in codes.tolist())
        positions = np.full(len(values), KEEP)
        positions[counted] = np.where(kept, domain.locate(distinct), KEEP)[inverse]
        self._count(cells, positions, weights)

    @property
    def ordinary(self) -> int:
        first = int(self.seen[0]) if len(self.seen) else 0
        return first + 1 if self.value(first) == -math.inf else first

    def _set_domain(self, domain: Domain) -> None:
        self.domain, self.size, self.decimals = domain, domain.size, domain.decimals
        self._stores_integers = self.stored.kind in "iu"
        self.has_even_steps = isinstance(domain, EvenSteps)

    def numbers(self, positions: Ints) -> Floats:
        return self.domain.numbers(positions)

    def _offset(self, value: Any) -> float:
        return self.domain.offset(value)

    def shortened(self, position: int, direction: int) -> int:
        return self.domain.shortened(position, direction)

    def read(self, value: Any) -> Any:
        value = plain(value)
        if value is None or (type(value) is int and abs(value) < sys.float_info.max):
            return value
        try:
            number = float(value)
        except (OverflowError, TypeError, ValueError):
            raise DataError(f"{self.name!r} holds numbers, but got {value!r}.") from None
        if math.isnan(number):
            raise DataError(f"{self.name!r} holds numbers, but got {value!r}.")
        if self.stored.kind == "f" and self.stored.itemsize < 8:
            number = self._narrowed(number)
        return self._int_if_whole(number)

    def _narrowed(self, number: float) -> float:
        """Write a float32 value short, even where a Series of mixed types has widened it."""
        if abs(number) > float(np.finfo(self.stored).max):
            return number
        narrow = self.stored.type(number)
        return float(str(narrow)) if float(narrow) == number else number

    def _int_if_whole(self, number: float) -> Any:
        """Return a whole number as an int, if the column holds whole numbers."""
        counts_units = self.decimals == 0 and abs(number) < LARGEST_EXACT
        is_whole = number.is_integer() and (counts_units or self._stores_integers)
        return int(number) if is_whole else number

    def position(self, value: Any) -> int:
        if value is None:
            return KEEP
        domain, number = self.domain, float(value)
        position = round(domain.offset(number))
        return position if 0 <= position < self.size and domain.number(position) == number else KEEP

    def value(self, position: int) -> Any:
        return self._int_if_whole(float(self.domain.number(position)))

    def cells(self, positions: Ints, own: Any) -> Any:
        values = np.full(len(positions), np.nan if own is None else own, dtype=np.float64)
        moved = positions != KEEP
        values[moved] = self.numbers(positions[moved])
        with np.errstate(invalid="ignore", over="ignore"):
            if isinstance(self.dtype, np.dtype):
                typed = values.astype(self.dtype)
                # An empty, fractional or oversized value of the row's own stays a float.
                return values if self._stores_integers and (typed != values).any() else typed
        fractional = self._stores_integers and isinstance(own, float)
        return pd.array(values, dtype="Float64" if fractional else self.dtype)


class Computed(Numbers):
    """A column that a link computes, whose value may be any float from `low` to `high`.

    Its domain is as close to that as integer positions allow: about 15 significant digits.
    """

    domain: EvenSteps

    def __init__(self, cells: "pd.Series[Any]", low: float, high: float) -> None:
        self.stored = np.dtype(np.float32 if cells.dtype == np.float32 else float)
        cells = cells.astype(self.stored)
        Column.__init__(self, cells)
        low, high = -_rounded_up(-low), _rounded_up(high)
        step = 2.0 ** (math.frexp(max(-low, high))[1] - STEP_BITS)
        first, last = math.floor(low / step), math.ceil(high / step)
        self._set_domain(EvenSteps(first, last - first + 1, STEP_BITS, step, 1.0))
        self._count(cells, self.domain.locate(cells.to_numpy(dtype=float)), None)

    def place(self, numbers: Floats) -> Ints:
        """Return the nearest position at or below each number, and any position for NaN."""
        with np.errstate(over="ignore"):
            offsets = np.floor(numbers / self.domain.factor) - self.domain.first_step
        return np.asarray(np.fmin(np.fmax(offsets, 0), self.size - 1), dtype=np.int64)


def _rounded_up(number: float) -> float:
    fraction, exponent = math.frexp(number)
    return math.ldexp(math.ceil(fraction * 2**END_BITS), exponent - END_BITS)


def holds_numbers(cells: "pd.Series[Any]") -> bool:
    """Say whether a column holds numbers, even as Python objects. Booleans are not numbers."""
    if cells.dtype == object:
        kind = pd.api.types.infer_dtype(cells)
        return kind in ("integer", "floating", "mixed-integer-float", "decimal")
    return pd.api.types.is_any_real_numeric_dtype(cells.dtype)


def checked_limits(name: Hashable, limits: Sequence[Any]) -> Floats:
    """Return a column's range as floats, or raise `DataError` if it is not [least, greatest]."""
    numbers = all(isinstance(end, Real) and math.isfinite(end) for end in limits)
    if len(limits) != 2 or not numbers or limits[0] > limits[1]:
        raise DataError(f"The range of {name!r} must be [least, greatest], not {list(limits)}.")
    return np.array(limits, dtype=np.float64)
