"""What every kind of column offers: its domain, and each value's weight and rank.

A column's *domain* holds the values that a change may give it. Searches never handle values,
only *positions*, which are indices into a domain. A *run* is an inclusive range of positions.
A value's *weight* is its share of the table's rows, unless the user gives weights. Its *rank*
puts it on a scale from 0 to 1, on which the effort of a change is a distance.

The kinds of column are in `numeric`, `dates` and `categories`.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Floats, Ints
from ratherthan.errors import DataError

# The position of the row's own value, whatever that is: empty, a code, unseen or between two steps.
KEEP = -1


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
    """One of the model's inputs.

    Attributes
    ----------
    size
        The number of values in the domain.
    codes
        The numbers that are no quantities, ascending. Like an empty cell, they have no position.
    positions
        The position of each row's value, or KEEP where the domain lacks it.
    seen
        The positions that occur in the table, ascending.
    weighted, weight_before
        The positions that have a weight, ascending, and the running total of those weights.
    """

    size: int
    is_numeric: bool
    codes: tuple[Any, ...] = ()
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

    def is_code(self, value: Any) -> bool:
        """Say whether a value, as `read` gives it, is one of the `codes`."""
        return value in self.codes

    def is_blank(self, value: Any) -> bool:
        """Say whether a value is empty or a code, and so says nothing about an amount."""
        return value is None or value in self.codes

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

    def open_ends(self, low: int, high: int) -> tuple[bool, bool]:
        """Say whether a run may be worded "or less", and "or more": no value or code is beyond."""
        return (
            low == 0 and not (self.codes and self.codes[0] < self.value(low)),
            high == self.size - 1 and not (self.codes and self.codes[-1] > self.value(high)),
        )

    def unshortened(self, position: int, runs: Ints, own: Any) -> int:
        """Undo the shortening in `nearest`: return the position that this one replaced."""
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
        """Weigh a row's own value that a range leaves out, where the whole domain weighs 1."""
        if self.is_blank(value) or not self._weighs_rows:
            return 0.0
        inside = len(self.positions) - len(self._left_out)
        return int((self._left_out == value).sum()) / max(inside, 1)

    def _rows_below(self, positions: Ints | int) -> Floats:
        return self._rows_before[self.seen.searchsorted(positions)]

    def _weigh(self, weights: Mapping[Any, float]) -> tuple[Ints, Floats]:
        if not isinstance(weights, Mapping):
            raise DataError(f"The weights of {self.name!r} must map values to numbers.")
        by_position: dict[int, float] = {}
        for value, weight in weights.items():
            if self.is_code(self.read(value)):
                continue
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
    """A column of numbers or dates, whose positions ascend with its values."""

    is_numeric = True
    has_even_steps = False

    @abstractmethod
    def numbers(self, positions: Ints) -> Floats:
        """Return the values at positions, as floats. Dates count days."""

    @abstractmethod
    def _offset(self, value: Any) -> float:
        """Return a value's position, with a fraction if it lies between two; -1 to `size`."""

    def offset(self, own: Any) -> float:
        """Return where a value lies among the positions. A blank one counts as the median."""
        return self._median if self.is_blank(own) else self._offset(own)

    def neighbours(self, own: Any) -> tuple[int, int]:
        below = math.floor(self.offset(own))
        if not self.is_blank(own) and 0 <= below < self.size - 1:
            between = self.value(below) <= own <= self.value(below + 1)
            return (below, below + 1) if between else (KEEP, KEEP)
        return KEEP, KEEP

    @cached_property
    def _median(self) -> float:
        if not len(self.seen):
            return 0.0
        return float(self.seen[np.searchsorted(self._rows_before[1:], 0.5)])

    def ranks(self, positions: Ints) -> Floats:
        """Return the share of rows below each position, counting half of those at it."""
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
        if not self.is_blank(own):
            best = self._nearest_value(closest, own, offset, best)
            if best == offset:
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


def expand(runs: Ints) -> Ints:
    """List every position in inclusive `runs`."""
    positions = [position for low, high in runs.tolist() for position in range(low, high + 1)]
    return np.array(positions, dtype=np.int64)


def runs_of(positions: Ints) -> Ints:
    """Group ascending positions into inclusive runs."""
    gaps = np.flatnonzero(np.diff(positions) > 1)
    lows = np.concatenate([positions[:1], positions[gaps + 1]])
    return np.column_stack([lows, np.concatenate([positions[gaps], positions[-1:]])])
