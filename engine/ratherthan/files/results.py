"""What reading a table gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

import pandas as pd

from ratherthan.files.value_map import Scale
from ratherthan.wording import value_text

Kind = Literal["number", "category", "date", "id", "text"]
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True, slots=True)
class Layout:
    """How the file was read. None marks what does not apply, or was never needed."""

    format: Literal["text", "excel", "parquet"]
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None  # from 1, as an editor counts; 0 if there is no header
    decimal: str | None = None
    day_first: bool | None = None


@dataclass(frozen=True, slots=True)
class ColumnSummary:
    """A column's kind and domain."""

    name: str
    kind: Kind
    empty: int
    distinct: int
    low: Any  # the range of numbers and dates; otherwise None
    high: Any
    common: tuple[Any, ...]  # the most frequent values of the other kinds

    @property
    def domain(self) -> str:
        """The domain in a few words, as plain text."""
        if self.low is not None:
            ends = self.low, self.high
            low, high = (value_text(end).removesuffix(" 00:00:00") for end in ends)
            return f"{low} to {high}"
        more = self.distinct - len(self.common)
        listed = ", ".join(map(str, self.common))
        return f"{listed} and {more:,} more" if more else listed or "empty"


@dataclass(frozen=True, slots=True, eq=False)
class TableFile:
    """A typed table, with all that was detected or left out on the way."""

    name: str
    data: pd.DataFrame
    layout: Layout
    columns: tuple[ColumnSummary, ...]
    target: str | None  # a suggestion, as is id_column
    id_column: str | None
    features: tuple[str, ...] | None  # the model's columns in its order, if a model was given
    renamed: Mapping[str, str]  # the file's name -> the model's, which `data` uses
    notes: tuple[str, ...]  # plain text, not Markdown
    digest: str  # changes with the file's bytes and with any choice that changes `data`
    percent: Mapping[str, Scale] = field(default_factory=dict)  # how each column's % were read
