"""Decide each column's kind, and give its cells the type to match."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeVar

import pandas as pd
from pandas.api import types

from ratherthan.errors import DataError
from ratherthan.files.parsing.cells import Cells, fold_text, is_text, matches
from ratherthan.files.parsing.dates import Dates
from ratherthan.files.parsing.grids import Grid
from ratherthan.files.parsing.numbers import Numerals
from ratherthan.files.results import ColumnSummary, Kind

_T = TypeVar("_T")

_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|guid)|id[\W_].*|index|key|row|unnamed: 0|.*[\W_](no|nr)\.?)"
    r"|.*[a-z](Id|ID)"
)
_MANY = 20
_LISTED = 8
_COMPARED = 1_000


class Typing:
    """Types a grid's columns. One column can show the decimal mark or date order for all."""

    def __init__(
        self, grid: Grid, kinds: Mapping[str, Kind], decimal: str | None, day_first: bool | None
    ) -> None:
        self._grid = grid
        self._kinds = kinds
        self._stated = decimal, day_first
        self.notes: dict[str, list[str]] = defaultdict(list)  # by column
        self.in_percent: list[str] = []  # the columns of percentages, which are read as points
        self.refusals: dict[str, DataError] = {}  # why an optional column stayed text
        self._readers = {name: self._reader(name) for name in grid.cells.columns}
        readers = self._readers.values()
        self.decimal = decimal or _agreed(
            reader.marks[0]
            for reader in readers
            if isinstance(reader, Numerals) and len(reader.marks) == 1
        )
        orders = (
            order for reader in readers if isinstance(reader, Dates) for order in reader.orders
        )
        self.day_first = _agreed(orders) if day_first is None else day_first

    def read(self, optional: Collection[str]) -> tuple[pd.DataFrame, dict[str, Kind]]:
        """Return the typed table and its kinds. An unclear `optional` column is kept as text."""
        columns, kinds = {}, {}
        for name in self._grid.cells.columns:
            reader = self._readers.pop(name)
            try:
                columns[name] = self._column(name, reader)
            except DataError as error:
                if name not in optional or not isinstance(reader, Numerals | Dates):
                    raise
                columns[name] = reader.cells.text()
                self.refusals[name] = error
            kinds[name] = self._kinds.get(name) or kind_of(columns[name])
        return pd.DataFrame(columns, copy=False).reset_index(drop=True), kinds

    def _reader(self, name: str) -> Cells | Numerals | Dates | None:
        """Choose how to parse a column; None if the file has typed it suitably."""
        column, kind = self._grid.cells[name], self._kinds.get(name)
        if not is_text(column) and (kind in (None, "category") or kind == _stored_kind(column)):
            return None
        cells = Cells(column, self._grid.place)
        if kind == "number":
            return cells if cells.truths() is not None else Numerals(cells, with_units=True)
        if kind == "date":
            return Dates(cells)
        if kind is not None or not matches(cells.filled, r".*[0-9\x{ff10}-\x{ff19}].*").any():
            return cells
        numerals = Numerals(cells)
        if numerals.words.empty and numerals.is_code:
            return cells
        if self._mostly(cells, numerals.words, "numbers"):
            return numerals
        dates = Dates(cells)
        return dates if self._mostly(cells, dates.words, "dates") else cells

    def _mostly(self, cells: Cells, others: "pd.Series[str]", what: str) -> bool:
        """Tell stray words, which are mistakes, from categories such as 1, 2, 3+."""
        if others.empty:
            return True
        strays = cells.rows(others)
        share = strays / cells.rows(cells.filled)
        if (strays == 1 and share <= 0.25) or (
            share <= 0.1 and len(cells.filled) - len(others) > _MANY
        ):
            return True
        if share <= 0.5:
            self.notes[cells.name].append(
                f"{cells.name!r} is not read as {what}: it has {cells.first(others)}."
            )
        return False

    def _column(self, name: str, reader: Cells | Numerals | Dates | None) -> "pd.Series[Any]":
        if reader is None:
            return self._grid.cells[name]
        if isinstance(reader, Cells):
            truths = reader.truths() if self._kinds.get(name) in (None, "number") else None
            if truths is None:
                return reader.text()
            self.notes[name] += reader.emptied()
            return truths
        decimal, day_first = self._stated
        if isinstance(reader, Dates):
            column = reader.read(day_first if reader.orders else self.day_first)
        else:
            layout = self._grid.layout
            # A workbook's stored numbers say nothing about those that were typed as text.
            if len(reader.marks) == 2 and layout.format == "text":
                decimal = self.decimal
            elif reader.marks == ["."] and layout.format != "text":
                decimal = "."
            column = reader.read(decimal, point_is_usual=layout.separator == ",")
            if reader.unit == "%":
                self.in_percent.append(name)
            elif reader.unit:
                self.notes[name].append(f"Read {name!r} as numbers, without the {reader.unit!r}.")
        self.notes[name] += reader.cells.emptied()
        return column


def _agreed(findings: Iterable[_T]) -> _T | None:
    distinct = set(findings)
    return distinct.pop() if len(distinct) == 1 else None


def _stored_kind(column: "pd.Series[Any]") -> Kind:
    if types.is_datetime64_any_dtype(column):
        return "date"
    return "number" if types.is_any_real_numeric_dtype(column) else "category"


def kind_of(column: "pd.Series[Any]") -> Kind:
    """Name the kind of a typed column."""
    kind = _stored_kind(column)
    is_named_id = _ID_NAME.fullmatch(str(column.name)) is not None
    if kind == "number" and is_named_id and column.is_unique and (column % 1 == 0).all():
        return "id"
    if kind != "category":
        return kind
    distinct = column.nunique()
    if distinct == len(column) and is_named_id:
        return "id"
    if distinct == len(column) > 2 and is_text(column):
        code = r"\S*\d\S*" if distinct > _MANY else r"\d+"
        if matches(column, code).all():
            return "id"
    return "text" if distinct > max(_MANY, column.count() / 2) else "category"


def summarise(column: "pd.Series[Any]", kind: Kind) -> ColumnSummary:
    name, empty = str(column.name), int(column.isna().sum())
    if _stored_kind(column) == kind != "category" and empty < len(column):
        low, high = pd.Series([column.min(), column.max()]).tolist()
        return ColumnSummary(name, kind, empty, column.nunique(), low, high, ())
    counts = column.value_counts()
    counts = counts[counts > 0]
    common = tuple(counts.index[:_LISTED].tolist())
    return ColumnSummary(name, kind, empty, len(counts), None, None, common)


def lookalikes(data: pd.DataFrame, columns: Iterable[ColumnSummary]) -> list[str]:
    """Point out categories that may be one. Only a model can say that they are."""
    notes = []
    for name, column in zip(data.columns, columns, strict=True):
        if column.kind == "category" and column.distinct <= _COMPARED:
            seen: dict[str, Any] = {}
            for value in data[name].dropna().unique():
                first = seen.setdefault(fold_text(str(value)).removesuffix("."), value)
                if first != value:
                    notes.append(f"{name!r} has both {first!r} and {value!r}, which stay apart.")
                    break
    return notes
