"""Give each column of a grid its type: numbers, dates, booleans or text."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar

import pandas as pd

from ratherthan.errors import DataError
from ratherthan.files.errors import OptionError
from ratherthan.files.kinds import MANY_VALUES, kind_of, stored_kind
from ratherthan.files.parsing.cells import Cells, is_text, matches
from ratherthan.files.parsing.dates import DateParser
from ratherthan.files.parsing.grids import Grid
from ratherthan.files.parsing.numbers import MARKS, NumberParser
from ratherthan.files.results import Kind, Layout

_T = TypeVar("_T")
_WAYS: dict[Any, str] = {
    True: "with the day first",
    False: "with the month first",
    ".": "with a decimal point",
    ",": "with a decimal comma",
}


@dataclass(frozen=True, slots=True)
class ParseOptions:
    """What is known of the columns beforehand. All else is detected.

    `usual` is the layout of a like file. Its decimal mark and date order settle the cells that read
    both ways, in place of the other rows.
    """

    kinds: Mapping[str, Kind]
    decimal: str | None
    day_first: bool | None
    usual: Layout | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, *MARKS):
            raise DataError(f"The decimal mark must be '.' or ',', not {self.decimal!r}.")


@dataclass(frozen=True, slots=True, eq=False)
class ParsedTable:
    """A typed table, and what parsing found in each column."""

    data: pd.DataFrame
    layout: Layout  # with the decimal mark and the date order
    kinds: Mapping[str, Kind]
    notes: Mapping[str, list[str]]
    in_percent: list[str]  # the columns of percentages, where 39% was read as 39
    refusals: Mapping[str, DataError]  # why an optional column stayed text


def parse_columns(grid: Grid, options: ParseOptions, optional: Collection[str] = ()) -> ParsedTable:
    """Type a grid's columns. An `optional` one that is ambiguous is kept as text, not refused."""
    return _TableParser(grid, options).parse(optional)


class _TableParser:
    """Types a grid's columns. One column can show the decimal mark or date order for all."""

    def __init__(self, grid: Grid, options: ParseOptions) -> None:
        self._grid = grid
        self._options = options
        self._kinds = options.kinds
        self.notes: dict[str, list[str]] = defaultdict(list)  # by column
        self.in_percent: list[str] = []
        self._parsers = {name: self._parser(name) for name in grid.cells.columns}
        parsers = self._parsers.values()
        self.decimal = options.decimal or _agreed(
            parser.marks[0]
            for parser in parsers
            if isinstance(parser, NumberParser) and len(parser.marks) == 1
        )
        orders = (
            order for parser in parsers if isinstance(parser, DateParser) for order in parser.orders
        )
        self.day_first = _agreed(orders) if options.day_first is None else options.day_first

    def parse(self, optional: Collection[str]) -> ParsedTable:
        columns, kinds, refusals = {}, {}, {}
        for name in self._grid.cells.columns:
            parser = self._parsers.pop(name)
            try:
                columns[name] = self._column(name, parser)
            except DataError as error:
                if name not in optional or not isinstance(parser, NumberParser | DateParser):
                    raise
                columns[name] = parser.cells.text()
                refusals[name] = error
            kinds[name] = self._kinds.get(name) or kind_of(columns[name])
        data = pd.DataFrame(columns, copy=False).reset_index(drop=True)
        layout = replace(self._grid.layout, decimal=self.decimal, day_first=self.day_first)
        return ParsedTable(data, layout, kinds, self.notes, self.in_percent, refusals)

    def _parser(self, name: str) -> Cells | NumberParser | DateParser | None:
        """Choose how to parse a column; None if the file has typed it suitably."""
        column, kind = self._grid.cells[name], self._kinds.get(name)
        if not is_text(column) and (kind in (None, "category") or kind == stored_kind(column)):
            return None
        cells = Cells(column, self._grid.describe_row)
        if kind == "number":
            return (
                cells if cells.as_booleans() is not None else NumberParser(cells, with_units=True)
            )
        if kind == "date":
            return DateParser(cells)
        if kind is not None or not matches(cells.filled, r".*[0-9\x{ff10}-\x{ff19}].*").any():
            return cells
        numerals = NumberParser(cells)
        if numerals.words.empty and numerals.is_code:
            return cells
        if self._is_mostly(cells, numerals.words, "numbers"):
            return numerals
        dates = DateParser(cells)
        return dates if self._is_mostly(cells, dates.words, "dates") else cells

    def _is_mostly(self, cells: Cells, others: "pd.Series[str]", what: str) -> bool:
        """Say whether `others` are few enough to be mistakes, and not categories such as 3+."""
        if others.empty:
            return True
        strays = cells.count_rows(others)
        share = strays / cells.count_rows(cells.filled)
        if (strays == 1 and share <= 0.25) or (
            share <= 0.1 and len(cells.filled) - len(others) > MANY_VALUES
        ):
            return True
        if share <= 0.5:
            self.notes[cells.name].append(
                f"{cells.name!r} is not read as {what}: it has {cells.quote_first(others)}."
            )
        return False

    def _column(
        self, name: str, parser: Cells | NumberParser | DateParser | None
    ) -> "pd.Series[Any]":
        if parser is None:
            return self._grid.cells[name]
        if isinstance(parser, Cells):
            booleans = parser.as_booleans() if self._kinds.get(name) in (None, "number") else None
            if booleans is None:
                return parser.text()
            self.notes[name] += parser.notes_on_empty()
            return booleans
        decimal, day_first = self._options.decimal, self._options.day_first
        if isinstance(parser, DateParser):
            day_first = day_first if parser.orders else self.day_first
            shown = [*parser.orders, self.day_first]
            column = parser.read(self._as_usual(parser, "day_first", day_first, shown))
        else:
            layout = self._grid.layout
            # A workbook's stored numbers say nothing about those that were typed as text.
            if len(parser.marks) == 2 and layout.format == "text":
                decimal = self.decimal
            elif parser.marks == ["."] and layout.format != "text":
                decimal = "."
            shown_marks = parser.marks if len(parser.marks) == 1 else [self.decimal]
            decimal = self._as_usual(parser, "decimal", decimal, shown_marks)
            column = parser.read(decimal, point_is_usual=layout.separator == ",")
            if parser.unit == "%":
                self.in_percent.append(name)
            elif parser.unit:
                self.notes[name].append(f"Read {name!r} as numbers, without the {parser.unit!r}.")
        self.notes[name] += parser.cells.notes_on_empty()
        return column

    def _as_usual(
        self,
        parser: NumberParser | DateParser,
        option: Literal["decimal", "day_first"],
        detected: _T | None,
        shown: Sequence[_T | None],
    ) -> _T | None:
        """Choose how to read a column's unclear cells. `shown` is what other cells say of that.

        Alone in a file, such a cell would be read the usual way. So where the others show another
        way, to follow them would give one row two readings.
        """
        usual: _T | None = getattr(self._options.usual, option, None)
        if usual is None or getattr(self._options, option) is not None or parser.unclear.empty:
            return detected
        name, first = parser.cells.name, parser.cells.quote_first(parser.unclear)
        if set(shown) - {None, usual}:
            raise OptionError(
                f"In {name!r}, {first} reads two ways. Other rows are not written {_WAYS[usual]}, "
                "as the reference is. Say which way holds.",
                options=[option],
            )
        if usual not in shown:
            self.notes[name].append(
                f"In {name!r}, read {first} {_WAYS[usual]}, as in the reference."
            )
        return usual


def _agreed(findings: Iterable[_T]) -> _T | None:
    """Return the value that all findings have, if there is just one."""
    distinct = set(findings)
    return distinct.pop() if len(distinct) == 1 else None
