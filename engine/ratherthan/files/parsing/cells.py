"""A column of text, held as its distinct spellings so that each is parsed once."""

from collections.abc import Callable, Collection
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ratherthan.arrays import Array
from ratherthan.files.spelling import TRUE_AND_FALSE

# Text is parsed in Arrow, and handed on in the type that this version of pandas gives it.
TEXT = pd.StringDtype("pyarrow")
_USUAL_TEXT = pd.Series([""]).dtype

# What stands for "no value" among numbers and dates. Among words, these are words.
_EMPTY = (
    r"(?i:|n\.?/?a\.?|<na>|-?nan|nat|null|none|nil|missing|\\n|[-\x{2013}\x{2014}?.]|--"
    r"|#(?:n/a|div/0!|value!|ref!|num!|name\?|null!))"
)
# What `pandas.read_csv` takes for an empty cell, among words too.
EMPTY_IN_PANDAS = frozenset(
    {"", "NA", "N/A", "n/a", "#NA", "#N/A", "#N/A N/A", "<NA>", "NULL", "null", "None"}
    | {"NaN", "-NaN", "nan", "-nan", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"}
)


def is_text(column: "pd.Series[Any]") -> bool:
    return pd.api.types.infer_dtype(column) == "string"


# These call Arrow directly, as each version of pandas chooses its own dialect of patterns.
def matches(spellings: "pd.Series[str]", pattern: str) -> Array:
    """Say which texts match a whole RE2 pattern."""
    found = pc.match_substring_regex(_in_arrow(spellings), f"^(?s:{pattern})$")
    return np.asarray(found.fill_null(False), dtype=bool)


def replaced(spellings: "pd.Series[str]", pattern: str, new: str) -> "pd.Series[str]":
    changed = pc.replace_substring_regex(_in_arrow(spellings), pattern, new)
    return pd.Series(pd.array(changed, dtype=TEXT), index=spellings.index)


def stripped(spellings: "pd.Series[str]") -> "pd.Series[str]":
    changed = pc.utf8_trim_whitespace(_in_arrow(spellings))
    return pd.Series(pd.array(changed, dtype=TEXT), index=spellings.index)


def _in_arrow(spellings: "pd.Series[str]") -> "pa.Array":
    return pa.array(spellings.astype(TEXT).array)


class Cells:
    """One column's text.

    `written` holds its distinct values, and `spellings` the same without surrounding spaces.
    Methods take and return parts of these, whose index ties them to the rows. `describe_row`
    turns a row's label into, say, "line 7".
    """

    def __init__(self, cells: "pd.Series[Any]", describe_row: Callable[[Any], str]) -> None:
        self.name = str(cells.name)
        self._index = cells.index
        self._describe_row = describe_row
        self._codes, distinct = pd.factorize(cells.astype(TEXT).fillna(""))
        self.written = pd.Series(distinct, dtype=TEXT)
        spellings = replaced(stripped(self.written), "\xa0", " ")
        if matches(spellings, r".*[\x{300}-\x{36f}\x{1100}-\x{11ff}\x{3099}\x{309a}].*").any():
            spellings = spellings.str.normalize("NFC").astype(TEXT)
        self.spellings = spellings

    @cached_property
    def filled(self) -> "pd.Series[str]":
        """The spellings that would be values in a column of numbers or dates."""
        return self.spellings[~matches(self.spellings, _EMPTY)]

    def count_rows(self, spellings: "pd.Series[Any]") -> int:
        """Count the rows that hold some of the spellings."""
        return int(np.bincount(self._codes)[spellings.index].sum())

    def quote_first(self, spellings: "pd.Series[Any]") -> str:
        """Quote the first of some spellings, and say where in the file it is."""
        code = spellings.index[0]
        row = self._index[int(np.argmax(self._codes == code))]
        return f"{self.spellings[code][:60]!r} on {self._describe_row(row)}"

    def to_rows(self, values: "pd.Series[Any]") -> "pd.Series[Any]":
        """Give each row its spelling's value, or leave it empty if that has none."""
        column = values.reindex(self.spellings.index).take(self._codes)
        return column.set_axis(self._index).rename(self.name)

    def text(self) -> "pd.Series[Any]":
        """Return the column as text, without surrounding spaces."""
        return self.to_rows(self.spellings[self.spellings != ""].astype(_USUAL_TEXT))

    def verbatim(self, empty: Collection[str] = ("",)) -> "pd.Series[Any]":
        """Return the text exactly as it is written, spaces and all."""
        return self.to_rows(self.written[~self.written.isin(list(empty))].astype(_USUAL_TEXT))

    def as_booleans(self) -> "pd.Series[Any] | None":
        """Read a column of nothing but true and false, in one language."""
        if self.filled.empty or not matches(self.filled, r"\pL{4,10}").all():
            return None
        written = set(self.filled)
        words = {word.upper() for word in written}
        for true, false in TRUE_AND_FALSE:
            # Alone and in small letters, a word such as "sand" means something else.
            is_clear = true == "TRUE" or len(words) == 2 or words == written
            if is_clear and words <= {true, false}:
                values = [word.upper() == true for word in self.filled]
                return self.to_rows(pd.Series(values, index=self.filled.index))
        return None

    def notes_on_empty(self) -> list[str]:
        """Note the words that a column of numbers or dates reads as empty."""
        words = self.spellings.drop(self.filled.index)
        if (words := words[words != ""]).empty:
            return []
        listed = ", ".join(map(repr, words.iloc[:5]))
        return [f"Read {listed} in {self.name!r} as empty ({self.count_rows(words):,} cell(s))."]
