"""A column's domain: the values that a change may give it, and what each weighs.

Searches never handle values. They handle *positions*, which count through a domain from 0.
"""

import datetime
import math
import sys
from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Floats, Ints
from ratherthan.errors import DataError
from ratherthan.tables import dates
from ratherthan.tables.domains import Domain, EvenSteps, as_written, domain_of, has_few_values

# The position of the row's own value, whatever that is: empty, unseen or between two steps.
KEEP = -1

# Whole numbers above this are not all floats, and models compute in floats.
LARGEST_EXACT = 2.0**53


def plain(value: Any) -> Any:
    """Return a cell as a built-in value; an empty one as None."""
    if isinstance(value, np.floating) and value.itemsize < 8:
        value = float(str(value))  # 0.1, not 0.10000000149
    elif isinstance(value, np.datetime64):
        value = pd.Timestamp(value)
    elif isinstance(value, np.timedelta64):
        value = pd.Timedelta(value)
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

    def __init__(self, cells: "pd.Series[Any]") -> None:
        self.key: Hashable = cells.name
        self.name = str(cells.name)
        self.dtype: Any = cells.dtype

    def _count(
        self, cells: "pd.Series[Any]", positions: Ints, weights: Mapping[Any, float] | None
    ) -> None:
        """Record each cell's position, or KEEP where it has none, and weigh the values."""
        self.positions = positions
        filled = self.positions[self.positions != KEEP]
        self.seen, counts = np.unique(filled, return_counts=True)
        self._rows_before = np.concatenate([[0], np.cumsum(counts)]) / max(len(filled), 1)
        self.weighted, self.weight_before = (
            (self.seen, self._rows_before) if weights is None else self._weigh(weights)
        )
        self._left_out, self._weighs_rows = cells[self.positions == KEEP], weights is None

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
        """Return the position within inclusive `runs` that is the smallest step from `own`.

        A number that is long to write gives way to the next short one, if the runs hold that.
        """

    def shortened(self, position: int, direction: int) -> int:
        """Return the first position from here, going up (1) or down (-1), that is short to write.

        It may lie just outside the domain.
        """
        return position

    def short_ends(self, low: int, high: int) -> tuple[int, int]:
        """Move the ends of a run inwards to values that are short to write, if it has any."""
        first, last = self.shortened(low, 1), self.shortened(high, -1)
        return (first, last) if first <= last else (low, high)

    def unshortened(self, position: int, runs: Ints, own: Any) -> int:
        """Return the position for which `nearest` chose this one, as it is shorter to write."""
        return position

    @property
    def ordinary(self) -> int:
        """The position of some value that any model accepts; KEEP if the column has none."""
        return 0 if self.size else KEEP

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


class Ordered(Column):
    """Values that lie on a line, so that positions ascend and a change has a length."""

    is_numeric = True
    has_even_steps = False

    @abstractmethod
    def numbers(self, positions: Ints) -> Floats:
        """Return the values at positions, as floats. Dates count days."""

    @abstractmethod
    def _offset(self, value: Any) -> float:
        """Return a value's position, with a fraction if it lies between two; -1 to `size`."""

    def offset(self, own: Any) -> float:
        """Return where a value lies among the positions. An empty cell counts as the median."""
        return self._median if own is None else self._offset(own)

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
        offset, ends = self.offset(own), runs.tolist()
        closest = [min(max(round(offset), low), high) for low, high in ends]
        best: int = min(closest, key=lambda position: abs(position - offset))
        if self.has_even_steps:
            return best
        if own is not None:
            best = self._nearest_value(closest, own, offset, best)
        if best == offset and own is not None:
            return best
        for direction in (1, -1) if best >= offset else (-1, 1):
            short = self.shortened(best, direction)
            if short == best or any(low <= short <= high for low, high in ends):
                return short
        return best

    def _nearest_value(self, positions: list[int], own: Any, offset: float, best: int) -> int:
        """Where steps are uneven, the nearest value on the other side may be nearer than `best`."""
        beyond = [at for at in positions if (at - offset) * (best - offset) < 0]
        if not beyond:
            return best
        other = min(beyond, key=lambda position: abs(position - offset))
        return other if abs(self.value(other) - own) < abs(self.value(best) - own) else best

    def unshortened(self, position: int, runs: Ints, own: Any) -> int:
        if self.has_even_steps:
            return position
        closest = min(max(round(self.offset(own)), runs.item(0)), runs.item(-1))
        is_short_for_it = self.shortened(closest, 1 if position > closest else -1) == position
        return int(closest) if is_short_for_it else position


class Numbers(Ordered):
    """The column's own values, and those between them at its precision. See `domains`.

    Infinity is one of them if the column holds it, unless the model takes only `finite` ones.
    """

    def __init__(
        self,
        cells: "pd.Series[Any]",
        weights: Mapping[Any, float] | None,
        limits: Sequence[Any] | None = None,
        *,
        finite: bool = False,
    ) -> None:
        super().__init__(cells)
        self.stored: np.dtype[Any] = np.dtype(getattr(cells.dtype, "numpy_dtype", cells.dtype))  # type: ignore[arg-type]
        values = cells.to_numpy(dtype=float, na_value=np.nan)
        counted = np.isfinite(values) if finite else ~np.isnan(values)
        distinct, places, counts = np.unique(
            values[counted] + 0.0, return_inverse=True, return_counts=True
        )
        distinct = as_written(distinct, self.stored)
        ends = None if limits is None else as_written(checked_limits(self.key, limits), self.stored)
        domain = domain_of(distinct, counts, self.stored, ends)
        if domain is None:
            raise DataError(f"The range of {cells.name!r} holds none of the column's values.")
        self._adopt(domain)
        positions = np.full(len(values), KEEP)
        positions[counted] = domain.locate(distinct)[places]
        self._count(cells, positions, weights)

    @property
    def ordinary(self) -> int:
        first = int(self.seen[0]) if len(self.seen) else 0
        return first + 1 if self.value(first) == -math.inf else first

    def _adopt(self, domain: Domain) -> None:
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
        return self._whole_if_due(number)

    def _narrowed(self, number: float) -> float:
        """Write a float32 value short, even where a Series of mixed types has widened it."""
        if abs(number) > float(np.finfo(self.stored).max):
            return number
        narrow = self.stored.type(number)
        return float(str(narrow)) if float(narrow) == number else number

    def _whole_if_due(self, number: float) -> Any:
        counts_units = self.decimals == 0 and abs(number) < LARGEST_EXACT
        is_due = number.is_integer() and (counts_units or self._stores_integers)
        return int(number) if is_due else number

    def position(self, value: Any) -> int:
        if value is None:
            return KEEP
        domain, number = self.domain, float(value)
        position = round(domain.offset(number))
        return position if 0 <= position < self.size and domain.number(position) == number else KEEP

    def value(self, position: int) -> Any:
        return self._whole_if_due(float(self.domain.number(position)))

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


class Dates(Ordered):
    """The column's own dates and, unless those are few and repeat, the days between them."""

    def __init__(
        self,
        cells: "pd.Series[Any]",
        weights: Mapping[Any, float] | None,
        limits: Sequence[Any] | None = None,
    ) -> None:
        super().__init__(cells)
        counts = cells.value_counts(sort=False)
        listed = pd.Series(counts.index, dtype=cells.dtype).sort_values()
        self._like, self._blank = listed.iloc[0], next(iter(cells[cells.isna()]), None)
        if limits is not None:
            first, last = map(self.read, limits)
            if first > last:
                raise DataError(f"The range of {self.name!r} must be [earliest, latest].")
            ends = pd.Series([first, last], dtype=cells.dtype)
            beyond = ends[(ends < listed.iloc[0]) | (ends > listed.iloc[-1])]
            listed = pd.concat([listed, beyond]).drop_duplicates().sort_values()
        if not has_few_values(counts.to_numpy()):
            listed = dates.with_days_between(listed)
        if limits is not None and (listed := listed[listed.between(first, last)]).empty:
            raise DataError(f"The range of {self.name!r} holds none of the column's values.")
        self._dates, self._index = listed.array, pd.Index(listed, dtype=cells.dtype)
        self.size, self._days = len(listed), dates.day_numbers(listed)
        self._count(cells, self._index.get_indexer(pd.Index(cells, dtype=cells.dtype)), weights)

    def numbers(self, positions: Ints) -> Floats:
        return np.asarray(self._days.take(positions, mode="clip"))

    def _offset(self, value: Any) -> float:
        after = int(self._index.searchsorted(value))
        if after < self.size and self._dates[after] == value:
            return float(after)
        if after in (0, self.size):
            return float(after or -1)
        low, high = self._dates[after - 1], self._dates[after]
        return float(after - 1 + (value - low) / (high - low))

    def shortened(self, position: int, direction: int) -> int:
        """A whole day is short, where the domain has one within a day."""
        date = self._dates[position]
        if not isinstance(date, pd.Timestamp) or date == date.normalize():
            return position
        midnight = date.tz_localize(None).normalize() + pd.Timedelta(days=int(direction > 0))
        found = self.position(self.read(midnight))
        return position if found == KEEP else found

    def read(self, value: Any) -> Any:
        if (value := plain(value)) is None:
            return None
        try:
            date = dates.read_date(value, self._like)
            return date.as_unit(self._like.unit) if isinstance(self._like, pd.Timestamp) else date
        except ValueError:
            raise DataError(
                f"{self.name!r} holds dates, such as 2024-01-31, but got {value!r}."
            ) from None

    def position(self, value: Any) -> int:
        offset = -1.0 if value is None else self._offset(value)
        return int(offset) if offset < self.size and self._dates[int(offset)] == value else KEEP

    def value(self, position: int) -> Any:
        return self._dates[position]

    def cells(self, positions: Ints, own: Any) -> Any:
        chosen = self._dates.take(np.maximum(positions, 0))
        chosen[positions == KEEP] = self._blank if own is None else own
        return pd.Series(chosen, dtype=self.dtype)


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
        super().__init__(cells)
        try:
            distinct = cells.drop_duplicates().dropna()
            found = {plain(value) for value in distinct.array}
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
        codes, labels = pd.factorize(cells)
        positions = [self.position(plain(value)) for value in labels.array]
        self._count(cells, np.array([*positions, KEEP], dtype=np.int64)[codes], weights)

    def read(self, value: Any) -> Any:
        if not isinstance(value, Hashable):
            raise DataError(f"{self.name!r} takes one value, but got {value!r}.")
        if self.values and isinstance(self.values[0], datetime.date):
            with suppress(ValueError):
                value = dates.read_date(plain(value), self.values[0])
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
    finite: bool = False,
) -> Column:
    """Describe a column.

    `categorical` says that the model treats its numbers or dates as names, `known` which of them
    it accepts, and `finite` that it refuses infinity.
    """
    if cells.dtype == object and pd.api.types.infer_dtype(cells) in _NUMBER_KINDS:
        cells = cells if categorical else pd.to_numeric(cells)
    numeric = pd.api.types.is_any_real_numeric_dtype(cells.dtype) and not categorical
    if numeric and np.isfinite(cells.to_numpy(dtype=float, na_value=np.nan)).any():
        if order:
            raise DataError(f"{cells.name!r} holds numbers, so it takes no order.")
        return Numbers(cells, weights, limits, finite=finite)
    is_named = categorical or order or (limits is not None and len(limits) != 2)
    if not is_named and dates.holds_dates(cells) and cells.notna().any():
        return Dates(cells, weights, limits)
    column = Categories(cells, None if limits else weights, known, order)
    if limits is None:
        return column
    if unknown := [value for value in limits if column.position(column.read(value)) == KEEP]:
        raise DataError(f"The range of {cells.name!r} lists {unknown[0]!r}, which it never takes.")
    return Categories(cells, weights, [*map(column.read, limits)], order)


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
