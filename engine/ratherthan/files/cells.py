"""A column of text, held as its distinct spellings so that each is parsed once."""

import unicodedata
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Array

TEXT = pd.StringDtype("pyarrow", na_value=np.nan)

# What stands for "no value" among numbers and dates. Among words, these are words.
_EMPTY = (
    r"(?i:|n\.?/?a\.?|<na>|-?nan|nat|null|none|nil|missing|\\n|[-\x{2013}\x{2014}?.]|--"
    r"|#(?:n/a|div/0!|value!|ref!|num!|name\?|null!))"
)
_TRUTHS = {"true": True, "false": False}


def tidy(text: str) -> str:
    """Remove differences that cannot be seen."""
    return unicodedata.normalize("NFC", text.strip().replace("\xa0", " "))


def fold_text(text: str) -> str:
    """Remove differences in case, spacing, width and the shape of apostrophes."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).replace("\u2019", "'")


def matches(spellings: "pd.Series[str]", pattern: str) -> Array:
    return np.asarray(spellings.str.fullmatch(f"(?:{pattern})"), dtype=bool)


class Cells:
    """One column's text. `place` words where a row, given by its label, is in the file."""

    def __init__(self, cells: "pd.Series[Any]", place: Callable[[Any], str]) -> None:
        self.name = str(cells.name)
        self._index = cells.index
        self._place = place
        self._codes, distinct = pd.factorize(cells.astype(TEXT).fillna(""))
        spellings = pd.Series(distinct, dtype=TEXT).str.strip().str.replace("\xa0", " ")
        if spellings.str.contains(r"[\x{300}-\x{36f}\x{1100}-\x{11ff}\x{3099}\x{309a}]").any():
            spellings = spellings.str.normalize("NFC").astype(TEXT)
        self.spellings = spellings

    @cached_property
    def filled(self) -> "pd.Series[str]":
        """The spellings that would be values in a column of numbers or dates."""
        return self.spellings[~matches(self.spellings, _EMPTY)]

    def rows(self, spellings: "pd.Series[Any]") -> int:
        """Count the rows that hold some of the spellings."""
        return int(np.bincount(self._codes)[spellings.index].sum())

    def first(self, spellings: "pd.Series[Any]") -> str:
        """Quote the first of some spellings, with its place in the file."""
        code = spellings.index[0]
        row = self._index[int(np.argmax(self._codes == code))]
        return f"{self.spellings[code][:60]!r} on {self._place(row)}"

    def spread(self, values: "pd.Series[Any]") -> "pd.Series[Any]":
        """Give each row its spelling's value, or leave it empty if that has none."""
        column = values.reindex(self.spellings.index).take(self._codes)
        return column.set_axis(self._index).rename(self.name)

    def text(self) -> "pd.Series[Any]":
        return self.spread(self.spellings[self.spellings != ""])

    def truths(self) -> "pd.Series[Any] | None":
        """Read a column of nothing but true and false."""
        if self.filled.empty or not matches(self.filled, "(?i:true|false)").all():
            return None
        return self.spread(self.filled.str.lower().map(_TRUTHS).astype(bool))

    def emptied(self) -> list[str]:
        """Note the words that a column of numbers or dates reads as empty."""
        words = self.spellings.drop(self.filled.index)
        if (words := words[words != ""]).empty:
            return []
        listed = ", ".join(map(repr, words.iloc[:5]))
        return [f"Read {listed} in {self.name!r} as empty ({self.rows(words):,} cell(s))."]
