"""Dates as people write them."""

from typing import Any

import pandas as pd

from ratherthan.files.errors import OptionError
from ratherthan.files.parsing.cells import Cells, matches

_TIME = (
    r"(?:,?[ T]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?i: ?[ap]m)?(?: ?(?:Z|UTC|[-+]\d\d:?(?:\d\d)?))?)?"
)
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_YEAR_FIRST = rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?{_TIME}"
_YEAR_LAST = rf"(?:\d\d?[-/.]\d\d?[-/.]\d{{4}}|\d\d?/\d\d?/\d\d|\d\d[-.]\d\d[-.]\d\d){_TIME}"
_NAMED = rf"(?:{_DAY}[- ]{_MONTH}|{_MONTH}[- ]{_DAY}),?[- ]\d\d(?:\d\d)?{_TIME}"


class DateParser:
    """Parses a column as dates.

    `words` are the spellings that are not dates. `orders` lists the values of `day_first` that some
    spelling needs.
    """

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        spellings = cells.filled
        self.words = spellings[~matches(spellings, f"{_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED}")]
        self._year_last = spellings[matches(spellings, _YEAR_LAST)]
        # The spellings that can be read in only one order, by whether that is day first.
        over_12 = r"(?:1[3-9]|[23]\d)"
        self._one_way = {
            True: self._year_last[matches(self._year_last, rf"{over_12}\D.*")],
            False: self._year_last[matches(self._year_last, rf"\d+\D{over_12}\D.*")],
        }
        self.orders = [order for order, dates in self._one_way.items() if not dates.empty]

    @property
    def unclear(self) -> "pd.Series[str]":
        """The spellings that are one date with the day first, and another with the month."""
        parts = self._year_last.str.extract(r"(\d+)\D(\d+)").astype(int)
        return self._year_last[(parts[0] != parts[1]) & (parts.max(axis=1) <= 12)]

    def read(self, day_first: bool | None) -> "pd.Series[Any]":
        """Parse the column. `day_first` is needed only where the column reads both ways."""
        filled = self.cells.filled
        if len(filled) and matches(filled, r"\d{5}(?:\.\d+)?").all():  # Excel's count of days
            days = pd.to_datetime(filled.astype(float), unit="D", origin="1899-12-30")
            return self.cells.to_rows(days.dt.round("s"))
        self._refuse(self.words, "is not a date")
        day_first = self._infer_day_first() if day_first is None else day_first
        order = "day" if day_first else "month"
        self._refuse(self._one_way[not day_first], f"is not a date with the {order} first")
        others = filled.drop(self._year_last.index)
        dates = pd.concat([_parse(others, False), _parse(self._year_last, day_first)]).sort_index()
        self._refuse(dates[dates.isna()], "is not a date")
        return self.cells.to_rows(dates)

    def _infer_day_first(self) -> bool:
        if self.orders:
            return self.orders[0]
        if (unclear := self.unclear).empty:
            return True
        raise OptionError(
            f"In {self.cells.name!r}, {self.cells.quote_first(unclear)} may have the day or the "
            "month first. Set the date order (day_first), or write dates as 2024-12-31.",
            options=["day_first"],
        )

    def _refuse(self, spellings: "pd.Series[Any]", cause: str) -> None:
        if not spellings.empty:
            raise OptionError(
                f"In {self.cells.name!r}, {self.cells.quote_first(spellings)} {cause}. "
                "Correct or empty the cell, or set the column's kind to text.",
                options=["kinds"],
            )


def _parse(spellings: "pd.Series[str]", day_first: bool) -> "pd.Series[Any]":
    """Times with an offset are moved to UTC; the others stay as written."""
    is_iso = matches(spellings, r"\d{4}-\d\d-\d\d(?:[ T][\d:.]+(?:Z|[-+][\d:]+)?)?").all()
    dates = pd.to_datetime(
        spellings,
        format="ISO8601" if is_iso else "mixed",
        dayfirst=day_first,
        errors="coerce",
        utc=True,
    )
    return dates.dt.tz_localize(None).dt.as_unit("us")
