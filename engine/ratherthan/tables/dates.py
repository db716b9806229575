"""Dates, in whichever type a table holds them, as numbers of days."""

import datetime
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Floats

MICROSECONDS_A_DAY = 86_400e6
# The days up to a sentinel such as 9999-12-31 are not filled in.
LONGEST_GAP = pd.Timedelta(days=36_500)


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
    if _has_moments(dates):
        return np.asarray(_days(dates.to_numpy(dtype="datetime64[us]")))
    return np.array([day_number(date) for date in dates], dtype=np.float64)


def with_days_between(dates: "pd.Series[Any]") -> "pd.Series[Any]":
    """Add the midnights between some ascending, distinct dates."""
    if not _has_moments(dates):
        return dates
    moments = pd.DatetimeIndex(dates)
    days = moments.tz_localize(None).as_unit("s").normalize()
    breaks = np.flatnonzero(np.diff(days) > LONGEST_GAP.as_unit("s").asm8)
    for first, last in zip([0, *breaks + 1], [*breaks, len(days) - 1], strict=True):
        between = pd.date_range(days[first], days[last], unit="s")[1:].as_unit(moments.unit)
        between = between.tz_localize(moments.tz, ambiguous="NaT", nonexistent="NaT")
        moments = moments.union(between.dropna())
    return pd.Series(moments)


def _has_moments(dates: "pd.Series[Any]") -> bool:
    return isinstance(dates.array, pd.arrays.DatetimeArray)


def _days(moments: Any) -> Any:
    return moments.astype("datetime64[us]").astype(np.int64) / MICROSECONDS_A_DAY
