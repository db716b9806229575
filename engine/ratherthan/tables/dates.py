"""Columns of dates, in whichever type a table holds them, and dates as numbers of days."""

import datetime
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Floats, Ints
from ratherthan.errors import DataError
from ratherthan.tables.columns import KEEP, Ordered, plain
from ratherthan.tables.domains import has_few_values

MICROSECONDS_A_DAY = 86_400e6
# The days up to a sentinel such as 9999-12-31 are not filled in.
LONGEST_GAP = pd.Timedelta(days=36_500)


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
        self._example, self._blank = listed.iloc[0], next(iter(cells[cells.isna()]), None)
        if limits is not None:
            first, last = map(self.read, limits)
            if first > last:
                raise DataError(f"The range of {self.name!r} must be [earliest, latest].")
            ends = pd.Series([first, last], dtype=cells.dtype)
            beyond = ends[(ends < listed.iloc[0]) | (ends > listed.iloc[-1])]
            listed = pd.concat([listed, beyond]).drop_duplicates().sort_values()
        if not has_few_values(counts.to_numpy()):
            listed = with_days_between(listed)
        if limits is not None and (listed := listed[listed.between(first, last)]).empty:
            raise DataError(f"The range of {self.name!r} holds none of the column's values.")
        self._dates, self._index = listed.array, pd.Index(listed, dtype=cells.dtype)
        self.size, self._days = len(listed), day_numbers(listed)
        self._count(cells, self._index.get_indexer(pd.Index(cells, dtype=cells.dtype)), weights)

    def numbers(self, positions: Ints) -> Floats:
        return np.asarray(self._days.take(positions, mode="clip"))

    def _offset(self, value: Any) -> float:
        after = int(self._index.searchsorted(value))
        if after < self.size and self._dates[after] == value:
            return float(after)
        if after in (0, self.size):
            return -1.0 if after == 0 else float(self.size)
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
            date = read_date(value, self._example)
            return (
                date.as_unit(self._example.unit)
                if isinstance(self._example, pd.Timestamp)
                else date
            )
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


def holds_dates(cells: "pd.Series[Any]") -> bool:
    """Say whether a column holds dates, with or without a time."""
    if cells.dtype == object:
        return pd.api.types.infer_dtype(cells) in ("date", "datetime")
    return bool(cells.dtype.kind == "M")


def read_date(value: Any, like: Any) -> Any:
    """Return a date, or its text as in 2024-01-31, in the type and time zone of `like`.

    Raises
    ------
    ValueError
        If it is neither.
    """
    if isinstance(value, str):
        value = datetime.datetime.fromisoformat(value.strip())
    if not isinstance(value, datetime.date):
        raise ValueError(value)
    moment = pd.Timestamp(value)
    if not isinstance(like, datetime.datetime):
        return moment.date()
    if moment.tz is None:
        return moment.tz_localize(like.tzinfo, ambiguous=True, nonexistent="shift_forward")
    return moment.tz_convert(like.tzinfo)


def day_number(date: datetime.date) -> float:
    """Count the days from the start of 1970."""
    return float(_days(pd.Timestamp(date).asm8))


def day_numbers(dates: "pd.Series[Any]") -> Floats:
    """Return the `day_number` of each date. None may be empty."""
    if _holds_timestamps(dates):
        return np.asarray(_days(dates.to_numpy(dtype="datetime64[us]")))
    return np.array([day_number(date) for date in dates], dtype=np.float64)


def with_days_between(dates: "pd.Series[Any]") -> "pd.Series[Any]":
    """Add the midnights between some ascending, distinct dates."""
    if not _holds_timestamps(dates):
        return dates
    moments = pd.DatetimeIndex(dates)
    days = moments.tz_localize(None).as_unit("s").normalize()
    breaks = np.flatnonzero(np.diff(days) > LONGEST_GAP.as_unit("s").asm8)
    for first, last in zip([0, *breaks + 1], [*breaks, len(days) - 1], strict=True):
        between = pd.date_range(days[first], days[last], unit="s")[1:].as_unit(moments.unit)
        between = between.tz_localize(moments.tz, ambiguous="NaT", nonexistent="NaT")
        moments = moments.union(between.dropna())
    return pd.Series(moments)


def _holds_timestamps(dates: "pd.Series[Any]") -> bool:
    return isinstance(dates.array, pd.arrays.DatetimeArray)


def _days(moments: Any) -> Any:
    return moments.astype("datetime64[us]").astype(np.int64) / MICROSECONDS_A_DAY
