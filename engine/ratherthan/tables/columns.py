"""A column's domain: the values that a change may give it, and what each weighs.

Searches never handle values. They handle *positions*, which count through a domain from 0.
"""

import math
import sys
from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Array, Floats, Ints
from ratherthan.errors import DataError

# The position of the row's own value, whatever that is: empty, unseen or between two steps.
KEEP = -1

SIGNIFICANT_DIGITS = 6
# Whole numbers above this are not all floats, and models compute in floats.
LARGEST_EXACT = 2.0**53


def plain(value: Any) -> Any:
    """Return a cell as a built-in value; an empty one as None."""
    if isinstance(value, np.floating) and value.itemsize < 8:
        value = float(str(value))  # 0.1, not 0.10000000149
    elif isinstance(value, np.generic):
        value = value.item()
    is_empty = math.isnan(value) if type(value) is float else pd.isna(value) is True
    return None if is_empty else value


class Column(ABC):
    """One of the model's inputs."""

    size: int
    is_numeric: bool
    weighted: Ints
    weight_before: Floats
    _rows_before: Floats

    def __init__(self, cells: "pd.Series[Any]", weights: Mapping[Any, float] | None) -> None:
        self.key: Hashable = cells.name
        self.name = str(cells.name)
        self.dtype: Any = cells.dtype
        self.positions = self._locate(cells)
        filled = self.positions[self.positions != KEEP]
        self.seen, counts = np.unique(filled, return_counts=True)
        self._rows_before = np.concatenate([[0], np.cumsum(counts)]) / max(len(filled), 1)
        self.weighted, self.weight_before = (
            (self.seen, self._rows_before) if weights is None else self._weigh(weights)
        )
        self._left_out, self._weighs_rows = cells[self.positions == KEEP], weights is None

    @abstractmethod
    def _locate(self, cells: "pd.Series[Any]") -> Ints:
        """Return each cell's nearest position, or KEEP where it has none."""

    @abstractmethod
    def read(self, value: Any) -> Any:
        """Return a user's value in this column's terms."""

    @abstractmethod
    def position(self, value: Any) -> int:
        """Return the position of exactly this value, or KEEP if the domain lacks it."""

    @abstractmethod
    def value(self, position: int) -> Any:
        """Return the built-in value at a position."""

    @abstractmethod
    def cells(self, positions: Ints, own: Any) -> Any:
        """Return the values at `positions`, in the type that the model was given."""

    @abstractmethod
    def ranks(self, positions: Ints) -> Floats:
        """Place positions on a scale on which a change's effort is a distance."""

    @abstractmethod
    def own_rank(self, own: Any) -> float:
        """Place the row's own value on the scale of `ranks`."""

    @abstractmethod
    def nearest(self, runs: Ints, own: Any) -> int:
        """Return the position within inclusive `runs` that is the smallest step from `own`."""

    def neighbours(self, own: Any) -> tuple[int, int]:
        """Return positions on either side of a value that the domain lacks, or else KEEP."""
        return KEEP, KEEP

    def weight_below(self, positions: Ints) -> Floats:
        """Return the weight of all values before each position."""
        return self.weight_before[np.searchsorted(self.weighted, positions)]

    def weigh(self, runs: Ints) -> float:
        """Return the weight of the values in inclusive `runs`."""
        edges = self.weight_below(runs + np.arange(2)).tolist()
        return float(sum(past - low for low, past in edges))

    def weigh_outside(self, value: Any) -> float:
        """Return the weight of a row's own value that a range leaves out, beside the others' 1."""
        inside = len(self.positions) - len(self._left_out)
        return int((self._left_out == value).sum()) / max(inside, 1) if self._weighs_rows else 0.0

    def _rows_below(self, positions: Ints | int) -> Floats:
        return self._rows_before[self.seen.searchsorted(positions)]

    def _weigh(self, weights: Mapping[Any, float]) -> tuple[Ints, Floats]:
        if not isinstance(weights, Mapping):
            raise DataError(f"The weights of {self.name!r} must map values to numbers.")
        by_position: dict[int, float] = {}
        for value, weight in weights.items():
            position = self.position(self.read(value))
            if position == KEEP:
                raise DataError(f"weights name {value!r}, which {self.name!r} never takes.")
            if not (isinstance(weight, Real) and 0 <= float(weight) < math.inf):
                raise DataError(f"The weight of {value!r} in {self.name!r} must be 0 or more.")
            by_position[position] = float(weight)
        positions = sorted(position for position, weight in by_position.items() if weight)
        before = np.cumsum([0.0, *(by_position[position] for position in positions)])
        return np.array(positions, dtype=np.int64), before / (before[-1] or 1.0)


class Numbers(Column):
    """Every value from the least to the greatest in the data, at the column's own precision."""

    is_numeric = True

    def __init__(
        self,
        cells: "pd.Series[Any]",
        weights: Mapping[Any, float] | None,
        limits: Sequence[Any] | None = None,
    ) -> None:
        stored = np.dtype(getattr(cells.dtype, "numpy_dtype", cells.dtype))  # type: ignore[arg-type]
        self._float: Any = stored if stored.kind == "f" else np.dtype(float)
        self._stores_integers = stored.kind in "iu"
        values = cells.to_numpy(dtype=float, na_value=np.nan)
        values = np.unique(values[np.isfinite(values)])
        self.decimals = _decimals(values, self._float)
        ends = values[[0, -1]] if limits is None else checked_limits(cells.name, limits)
        low, high = (self._steps(float(plain(self._float.type(end)))) for end in ends)
        # Rounding inwards keeps the ends inside the data's range; the slack absorbs float noise.
        slack = 4 * math.ulp(max(abs(low), abs(high)))
        self.first_step = math.ceil(low - slack)
        self.size = max(math.floor(high + slack) - self.first_step + 1, 0 if limits else 1)
        if limits and not 0 < self.size < LARGEST_EXACT:
            many = "too many" if self.size else "none"
            raise DataError(f"The range of {cells.name!r} holds {many} of the column's values.")
        super().__init__(cells, weights)

    def _steps(self, value: Any) -> Any:
        return value * 10.0**self.decimals

    def numbers(self, positions: Any) -> Any:
        """Return the values at positions, as floats."""
        # Dividing by a power of ten gives the very float that the printed digits parse to.
        steps = self.first_step + positions
        return steps / 10.0**self.decimals if self.decimals > 0 else steps * 10.0**-self.decimals

    def offset(self, own: Any) -> float:
        """Return where a value lies among the positions. An empty cell counts as the median."""
        if own is None:
            return self._median
        return float(min(max(self._steps(own) - self.first_step, -1), self.size))

    def neighbours(self, own: Any) -> tuple[int, int]:
        below = math.floor(self.offset(own))
        if own is not None and 0 <= below < self.size - 1:
            between = self.value(below) <= own <= self.value(below + 1)
            return (below, below + 1) if between else (KEEP, KEEP)
        return KEEP, KEEP

    @cached_property
    def _median(self) -> float:
        if not len(self.seen):
            return 0.0
        return float(self.seen[np.searchsorted(self._rows_before[1:], 0.5)])

    def _locate(self, cells: "pd.Series[Any]") -> Ints:
        values = cells.to_numpy(dtype=float, na_value=np.nan)
        offsets = self._steps(values) - self.first_step
        # The ends were rounded inwards by under a step; anything further out is beyond a range.
        inside = (offsets > -1 + 1e-6) & (offsets < self.size - 1e-6)
        return np.where(inside, np.clip(np.rint(offsets), 0, self.size - 1), KEEP).astype(np.int64)

    def read(self, value: Any) -> Any:
        value = plain(value)
        if value is None or (type(value) is int and abs(value) < sys.float_info.max):
            return value
        try:
            number = float(value)
        except (OverflowError, TypeError, ValueError):
            raise DataError(f"{self.name!r} holds numbers, but got {value!r}.") from None
        if not math.isfinite(number):
            raise DataError(f"{self.name!r} holds finite numbers, but got {value!r}.")
        if (
            self._float.itemsize < 8
            and abs(number) <= float(np.finfo(self._float).max)
            and float(self._float.type(number)) == number
        ):
            number = plain(self._float.type(number))  # a Series of mixed types widens a float32
        return int(number) if self.decimals == 0 and number.is_integer() else number

    def position(self, value: Any) -> int:
        if value is None:
            return KEEP
        position = round(self.offset(value))
        return position if 0 <= position < self.size and self.value(position) == value else KEEP

    def value(self, position: int) -> Any:
        return self.first_step + position if self.decimals == 0 else float(self.numbers(position))

    def cells(self, positions: Ints, own: Any) -> Any:
        values = np.where(
            positions == KEEP, np.nan if own is None else own, self.numbers(positions)
        )
        with np.errstate(invalid="ignore"):
            if isinstance(self.dtype, np.dtype):
                typed = values.astype(self.dtype if self._stores_integers else self._float)
                # An empty, fractional or oversized value of the row's own stays a float.
                return values if self._stores_integers and (typed != values).any() else typed
        fractional = self._stores_integers and isinstance(own, float)
        return pd.array(values, dtype="Float64" if fractional else self.dtype)

    def ranks(self, positions: Ints) -> Floats:
        return (self._rows_below(positions) + self._rows_below(positions + 1)) / 2

    def own_rank(self, own: Any) -> float:
        offset = self.offset(own)
        if -1 < offset < self.size:
            offset = round(offset)
        # As `ranks`, on plain numbers: a quick search would spend a tenth of its time there.
        below, through = self.seen.searchsorted((int(offset), int(offset) + 1)).tolist()
        return float(self._rows_before.item(below) + self._rows_before.item(through)) / 2

    def nearest(self, runs: Ints, own: Any) -> int:
        offset = self.offset(own)
        whole = round(offset)
        closest = [min(max(whole, low), high) for low, high in runs.tolist()]
        return int(min(closest, key=lambda position: abs(position - offset)))


class Categories(Column):
    """The distinct values in the data, less any that the model was not trained on.

    Where they have an `order`, which may hold more values, positions ascend in it.
    """

    is_numeric = False

    def __init__(
        self,
        cells: "pd.Series[Any]",
        weights: Mapping[Any, float] | None,
        known: Collection[Any] | None,
        order: Sequence[Any] | None = None,
    ) -> None:
        try:
            distinct = cells.drop_duplicates().dropna()
            found = {plain(value) for value in distinct.to_numpy(dtype=object)}
        except TypeError:
            raise DataError(f"{cells.name!r} holds lists or other compound values.") from None
        if known is not None:
            found &= set(known)
        if isinstance(cells.dtype, pd.CategoricalDtype):
            self.values = [plain(value) for value in cells.dtype.categories if value in found]
        else:
            self.values = sorted(found, key=lambda value: (type(value).__name__, value))
        if order is None and getattr(cells.dtype, "ordered", False):
            order = list(map(plain, cells.cat.categories))
        self.order = order
        if order is not None:
            if missing := [value for value in self.values if value not in order]:
                raise DataError(f"The order of {cells.name!r} leaves out {missing[0]!r}.")
            self.values.sort(key=order.index)
        elif all(isinstance(value, Real) for value in found):
            self.values.sort()
        self.size = len(self.values)
        self._position_of = {value: position for position, value in enumerate(self.values)}
        # Encoders tell None from NaN, so hand back the kind of blank that the data uses.
        self._blank = next(iter(cells[cells.isna()]), np.nan)
        super().__init__(cells, weights)

    def _locate(self, cells: "pd.Series[Any]") -> Ints:
        codes, distinct = pd.factorize(cells)
        positions = [self.position(plain(value)) for value in distinct]
        return np.array([*positions, KEEP], dtype=np.int64)[codes]

    def read(self, value: Any) -> Any:
        if not isinstance(value, Hashable):
            raise DataError(f"{self.name!r} takes one value, but got {value!r}.")
        # The table's own spelling: a Series of mixed types turns the code 4 into 4.0.
        position = self.position(plain(value))
        return plain(value) if position == KEEP else self.values[position]

    def position(self, value: Any) -> int:
        return self._position_of.get(value, KEEP)

    def value(self, position: int) -> Any:
        return self.values[position]

    @cached_property
    def _typed(self) -> Any:
        return pd.Series(self.values, dtype=self.dtype).array

    def cells(self, positions: Ints, own: Any) -> Any:
        kept = positions == KEEP
        if own in self._position_of or not kept.any():
            choices = self._typed.take(np.where(kept, self.position(own), positions))
        else:
            values = [*self.values, self._blank if own is None else own]
            # The column's own type may be unable to hold a new value, or would alter it.
            fits = own is None and not (
                isinstance(self.dtype, np.dtype) and self.dtype.kind in "biu"
            )
            choices = pd.Series(values, dtype=self.dtype if fits else None).array.take(positions)
        # A bare array of objects would be taken for text, and its None turned into NaN.
        return pd.Series(choices, dtype=object) if self.dtype == object else choices

    def ranks(self, positions: Ints) -> Floats:
        return 1 - (self._rows_below(positions + 1) - self._rows_below(positions))

    def own_rank(self, own: Any) -> float:
        return 0.0

    def nearest(self, runs: Ints, own: Any) -> int:
        positions = expand(runs)
        return int(positions[self.ranks(positions).argmin()])


def column_of(
    cells: "pd.Series[Any]",
    *,
    categorical: bool = False,
    known: Collection[Any] | None = None,
    weights: Mapping[Any, float] | None = None,
    limits: Sequence[Any] | None = None,
    order: Sequence[Any] | None = None,
) -> Column:
    """Describe a column. `categorical` says that the model treats its numbers as names."""
    if cells.dtype == object and pd.api.types.infer_dtype(cells) in _NUMBER_KINDS:
        cells = cells if categorical else pd.to_numeric(cells)
    numeric = pd.api.types.is_any_real_numeric_dtype(cells.dtype) and not categorical
    if numeric and np.isfinite(cells.to_numpy(dtype=float, na_value=np.nan)).any():
        if order:
            raise DataError(f"{cells.name!r} holds numbers, so it takes no order.")
        return Numbers(cells, weights, limits)
    column = Categories(cells, None if limits else weights, known, order)
    if limits is None:
        return column
    if unknown := [value for value in limits if column.position(column.read(value)) == KEEP]:
        raise DataError(f"The range of {cells.name!r} lists {unknown[0]!r}, which it never takes.")
    return Categories(cells, weights, limits, order)


def checked_limits(name: Hashable, limits: Sequence[Any]) -> Floats:
    """Refuse what is not a number's range."""
    numbers = all(isinstance(end, Real) and math.isfinite(end) for end in limits)
    if len(limits) != 2 or not numbers or limits[0] > limits[1]:
        raise DataError(f"The range of {name!r} must be [least, greatest], not {list(limits)}.")
    return np.array(limits, dtype=np.float64)


_NUMBER_KINDS = ("integer", "floating", "mixed-integer-float", "decimal")


def expand(runs: Ints) -> Ints:
    """List every position in inclusive `runs`."""
    positions = [position for low, high in runs.tolist() for position in range(low, high + 1)]
    return np.array(positions, dtype=np.int64)


def runs_of(positions: Ints) -> Ints:
    """Group ascending positions into inclusive runs."""
    gaps = np.flatnonzero(np.diff(positions) > 1)
    lows = np.concatenate([positions[:1], positions[gaps + 1]])
    return np.column_stack([lows, np.concatenate([positions[gaps], positions[-1:]])])


def _decimals(values: Array, stored: "np.dtype[Any]") -> int:
    """Count the decimals that sorted `values` are written with; negative means tens and up."""
    largest = float(np.abs(values).max())
    span = float(values[-1] - values[0]) or largest or 1.0
    significant = SIGNIFICANT_DIGITS - 1 - math.floor(math.log10(span))
    if largest < LARGEST_EXACT and (values == np.rint(values)).all():
        return 0
    # Past the type's own precision any value looks rounded.
    finest = np.finfo(stored).precision - 1 - math.floor(math.log10(largest))
    for decimals in range(1, min(max(significant, SIGNIFICANT_DIGITS), finest + 1) + 1):
        error = np.abs(np.round(values, decimals) - values)
        if (error <= np.abs(values) * np.finfo(stored).eps).all():
            return decimals
    return int(min(significant, finest))
