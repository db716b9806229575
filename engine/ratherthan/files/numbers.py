"""Numbers as people write them."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ratherthan.errors import DataError
from ratherthan.files.cells import TEXT, Cells, matches

MARKS = (".", ",")
_PLAIN = r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_CURRENCY = r"[$€£¥₹]"
_GROUPED = r"-?[1-9]\d{0,2}[.,]\d{3}"


def _pattern(mark: str) -> str:
    group = "," if mark == "." else r"\."
    whole = (
        rf"\d+|[1-9]\d{{0,2}}(?:(?:{group}\d{{3}})+|(?:[ ']\d{{3}})+)"
        rf"|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}"  # lakhs and crores
    )
    return (
        rf"[-+]?(?:(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?|(?i:inf(?:inity)?))"
    )


class Numerals:
    """A column's spellings, and which of them are numbers under each decimal mark."""

    def __init__(self, cells: Cells, *, with_units: bool = False) -> None:
        self.cells = cells
        self.unit = ""
        self._spellings = cells.filled
        self._is_plain = bool(matches(self._spellings, _PLAIN).all())
        if self._is_plain:
            self._fits = {".": np.ones(len(self._spellings), dtype=bool)}
            self._fits[","] = matches(self._spellings, rf"{_GROUPED}|[^.]*")
        else:
            self._spellings = self._without_unit(_standard(self._spellings), with_units)
            self._fits = {mark: matches(self._spellings, _pattern(mark)) for mark in MARKS}
        self.marks = [mark for mark in MARKS if self._fits[mark].all()]
        self.words = self._spellings[~(self._fits["."] | self._fits[","])]

    def _without_unit(self, spellings: "pd.Series[str]", any_unit: bool) -> "pd.Series[str]":
        """Remove a currency sign, or a unit, if the column has only one."""
        unit = rf"{_CURRENCY}|(?<=[\d ])[^\W\d]{{1,12}}$" if any_unit else _CURRENCY
        marked = spellings[matches(spellings, rf".*(?:{_CURRENCY}.*|\d ?\pL+)")]
        units = marked.str.extract(f"({unit})", expand=False).dropna().unique()
        if len(units) != 1 or (len(marked) < len(spellings) / 2):
            return spellings
        self.unit = units[0]
        return spellings.str.replace(self.unit, "", regex=False).str.strip().str.replace("- ", "-")

    @property
    def is_code(self) -> bool:
        """Whether reading the digits as a number would lose leading zeros or last digits."""
        spellings = self._spellings
        return bool(matches(spellings, r"0\d+|\d{16,}").any() and matches(spellings, r"\d+").all())

    def read(self, mark: str | None, *, point_is_usual: bool = False) -> "pd.Series[Any]":
        """Parse the column. `mark` is needed only where the column reads both ways."""
        name = self.cells.name
        if not self.words.empty:
            percent = self.words.iloc[0].endswith("%")
            cause = "a percentage, which may be meant as a fraction" if percent else "not a number"
            raise DataError(
                f"{name!r} should hold numbers, but {self.cells.first(self.words)} is {cause}. "
                "Write a plain number, empty the cell, or set the column's kind to category."
            )
        if mark is None and not self.marks:
            point, comma = (self.cells.first(self._unfit(mark)) for mark in MARKS[::-1])
            raise DataError(f"{name!r} mixes decimal marks: {point}, but {comma}. Use only one.")
        if mark is None:
            mark = self.marks[0] if len(self.marks) == 1 else self._settle(point_is_usual)
        elif mark not in self.marks:
            raise DataError(
                f"In {name!r}, {self.cells.first(self._unfit(mark))} is not a number with the "
                f"decimal mark {mark!r}. Correct the cell, or set the other decimal mark."
            )
        return self.cells.spread(self._parse(mark))

    def _unfit(self, mark: str) -> "pd.Series[str]":
        return self._spellings[~self._fits[mark]]

    def _settle(self, point_is_usual: bool) -> str:
        marked = self._spellings[matches(self._spellings, _GROUPED)]
        if marked.empty:
            return "."
        # Fixed decimals give every value a point. Thousands leave the small ones without.
        if point_is_usual and self._is_plain and len(marked) == len(self._spellings):
            return "."
        digits = marked.iloc[0].replace(",", ".")
        raise DataError(
            f"In {self.cells.name!r}, {self.cells.first(marked)} may be about "
            f"{round(float(digits))} or may be {digits.replace('.', '')}. "
            "Set the decimal mark to '.' or ','."
        )

    def _parse(self, mark: str) -> "pd.Series[Any]":
        spellings = self._spellings
        if mark == "," or not self._is_plain:
            noise = r"^\+|[ ',]" if mark == "." else r"^\+|[ '.]"
            spellings = spellings.str.replace(noise, "", regex=True).str.replace(",", ".")
        whole = len(spellings) and matches(spellings, r"-?\d{1,18}").all()
        # Arrow rounds correctly, so a value on a tree's threshold stays on it.
        numbers = pa.array(spellings).cast(pa.int64() if whole else pa.float64())
        return pd.Series(np.asarray(numbers), index=spellings.index)


def _standard(spellings: "pd.Series[str]") -> "pd.Series[str]":
    """Rewrite other spaces, digits and ways of marking a negative."""
    if spellings.str.contains(r"[\x{2009}\x{202f}\x{ff0b}-\x{ff19}]").any():
        spellings = spellings.str.normalize("NFKC").astype(TEXT)
    spellings = spellings.str.replace(r"^[\x{2212}\x{2013}]", "-", regex=True)
    spellings = spellings.str.replace("\u2019", "'")
    for negative in (r"^\((.*\d.*)\)$", r"^(.*\d)-$"):
        if spellings.str.match(negative).any():
            spellings = spellings.str.replace(negative, r"-\1", regex=True)
    return spellings
