"""Numbers as people write them."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ratherthan.errors import DataError
from ratherthan.files.errors import OptionError, UnknownValuesError
from ratherthan.files.parsing.cells import EMPTY_IN_PANDAS, TEXT, Cells, matches, replaced, stripped

_FEW = 20
MARKS = (".", ",")
_PLAIN = r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|-?(?i:inf)"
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


class NumberParser:
    """Parses a column as numbers.

    `marks` are the decimal marks under which every spelling is a number, and `words` the spellings
    that are numbers under neither. `unit` is the sign or word that was taken off them all.
    """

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
        """Remove a percent sign, a currency sign or a unit, if the column has only one."""
        is_percent = matches(spellings, r".*\d ?%|-?% ?\d.*")
        # A bare number among percentages could be on either scale.
        if is_percent.any() and not matches(spellings[~is_percent], r".*[1-9].*").any():
            self.unit = "%"
            return replaced(spellings, r" ?% ?", "")
        unit = rf"{_CURRENCY}|(?<=[\d ])[^\W\d]{{1,12}}$" if any_unit else _CURRENCY
        marked = spellings[matches(spellings, rf".*(?:{_CURRENCY}.*|\d ?\pL+)")]
        units = {found[0] for found in map(re.compile(unit).search, marked) if found}
        if len(units) != 1 or (len(marked) < len(spellings) / 2):
            return spellings
        self.unit = units.pop()
        return replaced(stripped(replaced(spellings, re.escape(self.unit), "")), "- ", "-")

    @property
    def unclear(self) -> "pd.Series[str]":
        """The spellings that are one number with a decimal point, and another with a comma."""
        return self._spellings[matches(self._spellings, _GROUPED)]

    @property
    def is_code(self) -> bool:
        """Whether reading numbers would lose leading zeros or last digits, or join two codes."""
        spellings = self._spellings
        if matches(spellings, r"\d+").all():
            return bool(matches(spellings, r"0\d+|\d{16,}").any())
        if self.unit or not matches(spellings, r"\d+(?:\.\d+)?").all():
            return False
        # Versions and sections run 1.1 to 1.10. Amounts of uneven width would have 1.05 too.
        if len(spellings) > _FEW and matches(spellings, r".*\.0\d+").any():
            return False
        padded = spellings[matches(spellings, r".*\.\d*[1-9]0+")]
        return bool(len(padded) and not set(replaced(padded, "0+$", "")).isdisjoint(spellings))

    def read(self, mark: str | None, *, point_is_usual: bool = False) -> "pd.Series[Any]":
        """Parse the column. `mark` is needed only where the column reads both ways."""
        name = self.cells.name
        if not self.words.empty:
            self._refuse_words()
        if mark is None and not self.marks:
            point = self.cells.quote_first(self._unfit(","))
            comma = self.cells.quote_first(self._unfit("."))
            raise DataError(f"{name!r} mixes decimal marks: {point}, but {comma}. Use only one.")
        if mark is None:
            mark = self.marks[0] if len(self.marks) == 1 else self._infer_mark(point_is_usual)
        elif mark not in self.marks:
            raise OptionError(
                f"In {name!r}, {self.cells.quote_first(self._unfit(mark))} is not a number with "
                f"the decimal mark {mark!r}. Correct the cell, or set the other decimal mark.",
                options=["decimal"],
            )
        return self.cells.to_rows(self._parse(mark))

    def _refuse_words(self) -> None:
        cells, first = self.cells, self.cells.quote_first(self.words)
        if matches(self.words, r".*\d ?%").all():
            raise DataError(
                f"{cells.name!r} mixes plain numbers with percentages such as {first}. "
                "Write them all in one way."
            )
        finding = f"{cells.name!r} should hold numbers, but {first} is not a number."
        if 2 * cells.count_rows(self.words) <= cells.count_rows(cells.filled):
            raise OptionError(
                f"{finding} Write a plain number, empty the cell, or set the column's kind to "
                "category.",
                options=["kinds"],
            )
        words = sorted(set(cells.spellings) - EMPTY_IN_PANDAS)
        raise UnknownValuesError(
            f"{finding} If a separate label encoder turned the words into codes for training, "
            "give that encoder beside the model, or map each word to its code.",
            column=cells.name,
            cause="words for codes",
            unknown=[*words, *sorted(EMPTY_IN_PANDAS.intersection(cells.spellings))],
            suggested={word: code for code, word in enumerate(words)},  # as LabelEncoder counts
        )

    def _unfit(self, mark: str) -> "pd.Series[str]":
        return self._spellings[~self._fits[mark]]

    def _infer_mark(self, point_is_usual: bool) -> str:
        """Choose the decimal mark of a column that reads both ways, or refuse to guess."""
        if (marked := self.unclear).empty:
            return "."
        # Fixed decimals give every value a point. Thousands leave the small ones without.
        if (
            point_is_usual
            and self._is_plain
            and len(marked) == matches(self._spellings, r".*\d.*").sum()
        ):
            return "."
        digits = marked.iloc[0].replace(",", ".")
        raise OptionError(
            f"In {self.cells.name!r}, {self.cells.quote_first(marked)} may be about "
            f"{round(float(digits))} or may be {digits.replace('.', '')}. "
            "Set the decimal mark to '.' or ','.",
            options=["decimal"],
        )

    def _parse(self, mark: str) -> "pd.Series[Any]":
        spellings = self._spellings
        if mark == "," or not self._is_plain:
            noise = r"^\+|[ ',]" if mark == "." else r"^\+|[ '.]"
            spellings = replaced(replaced(spellings, noise, ""), ",", ".")
        whole = not spellings.empty and matches(spellings, r"-?\d{1,18}").all()
        # Arrow rounds correctly, so a value on a tree's threshold stays on it.
        numbers = pa.array(spellings.array).cast(pa.int64() if whole else pa.float64())
        return pd.Series(np.asarray(numbers), index=spellings.index)


def _standard(spellings: "pd.Series[str]") -> "pd.Series[str]":
    """Rewrite other spaces, digits and ways of marking a negative."""
    if matches(spellings, r".*[\x{2009}\x{202f}\x{ff05}-\x{ff19}].*").any():
        spellings = spellings.str.normalize("NFKC").astype(TEXT)
    spellings = replaced(spellings, r"^[\x{2212}\x{2013}]", "-")
    spellings = replaced(replaced(spellings, "\u2019", "'"), "∞", "inf")
    for negative in (r"^\((.*\d.*)\)$", r"^(.*\d)-$"):
        spellings = replaced(spellings, negative, r"-\1")
    return spellings
