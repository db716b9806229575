"""Check rules' expressions against a table, and code its values as floats.

With every value a float, conditions can be evaluated on arrays and on intervals alike. A number is
its own code, a date counts days, an empty cell is NaN, and a text is a multiple of `TEXT_UNIT`.
"""

import itertools
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Floats, Ints
from ratherthan.language import (
    Apply,
    Expression,
    ExpressionError,
    Kind,
    Literal,
    Lookup,
    Name,
    check,
    compared_values,
    kind_of,
    names,
)
from ratherthan.language.bounds import ValueBounds
from ratherthan.language.scalars import is_number
from ratherthan.language.tree import ORDERINGS
from ratherthan.rules.types import RulesError, near
from ratherthan.tables import dates
from ratherthan.tables.categories import Categories
from ratherthan.tables.columns import KEEP, Column, Ordered, plain
from ratherthan.tables.numeric import Numbers
from ratherthan.tables.table import Row, Table
from ratherthan.wording import is_date

N_CHANGES = "n_changes"
# Texts are coded as multiples of this, beyond any number that a table holds.
TEXT_UNIT = 2.0**200


class Reader:
    """Reads the model's columns in `table`, and `others` of the same rows, which never change."""

    def __init__(self, table: Table, others: pd.DataFrame) -> None:
        self.table, self.others = table, others
        self.index = {column.name: index for index, column in enumerate(table.columns)}
        self._other_keys = {str(key): key for key in others.columns}
        self._texts: dict[Any, float] = {}
        self._next_text = itertools.count(1)
        self._extremes: dict[str, Floats] = {}
        self._categories: dict[int, Floats] = {}
        self._distinct: dict[str, list[Any] | None] = {}

    def has(self, name: str) -> bool:
        """Say whether there is a column of this name."""
        return name in self.index or name in self._other_keys

    def cells(self, name: str) -> "pd.Series[Any]":
        """Return a column of the table."""
        if name in self.index:
            return self.table.data[self.table.columns[self.index[name]].key]
        return self.others[self._other_keys[name]]

    def own(self, row: Row, name: str) -> Any:
        """Return a row's value in any column."""
        if name in self.index:
            return row.values[self.index[name]]
        if isinstance(row.origin, int):
            return plain(self.cells(name).iloc[row.origin])
        for key in (self._other_keys[name], name):
            if key in row.origin:
                return plain(row.origin[key])
        raise RulesError(f"The row lacks {name!r}, which the rules read.")

    def read(self, expression: Expression, target: str | None = None) -> Expression:
        """Check a condition, or the formula for `target`, and code its texts.

        Raises
        ------
        ExpressionError
            For an unknown name or category, or text where a number belongs.
        """
        known, read = [*self._other_keys, *self.index], names(expression)
        kinds: dict[str, Kind] = {N_CHANGES: "number"}
        kinds |= {name: self.kind(name) if name in read else "mixed" for name in known}
        whole = Apply("==", (Name(target), expression)) if target else expression
        results = [(target, value) for value in _results(expression)] if target else []
        expression = self._with_ranks(self._with_dates(expression))
        kind = check(expression, kinds, condition=target is None)
        if target and kind not in ("mixed", self.kind(target)):
            raise ExpressionError(f"{target!r} holds {self.kind(target)} values, not {kind} ones.")
        for name, value in [*compared_values(whole), *results]:
            self._check_category(name, value)
        return self._with_codes(expression)

    def kind(self, name: str) -> Kind:
        """Say whether a column holds numbers or text."""
        return "number" if self._values(name) is None else "text"

    def code(self, value: Any) -> float:
        """Return the number that stands for a value. An empty one is NaN; a date counts days."""
        if is_date(value):
            return dates.day_number(value)
        if value is None or is_number(value):
            return np.nan if value is None else float(value)
        if value not in self._texts:
            # A checksum tells an unforeseen text from the others without any shared state.
            return -TEXT_UNIT * (1 + zlib.crc32(repr(value).encode()))
        return self._texts[value]

    def codes(self, cells: "pd.Series[Any]") -> Floats:
        """Code a whole column."""
        if cells.dtype == np.float64 or pd.api.types.is_integer_dtype(cells):
            return cells.to_numpy(dtype=float, na_value=np.nan)
        indices, distinct = pd.factorize(cells)
        return np.array([*(self.code(plain(value)) for value in distinct), np.nan])[indices]

    def at(self, index: int, positions: Ints) -> Floats:
        """Code the values at positions. The code for KEEP is arbitrary."""
        column = self.table.columns[index]
        if isinstance(column, Ordered):
            return np.asarray(column.numbers(positions), dtype=np.float64)
        return self._category_codes(index)[positions]

    def between(self, index: int, low: Ints, high: Ints) -> ValueBounds:
        """Bound the codes from each `low` to its `high` position."""
        if self.table.columns[index].is_numeric:
            return ValueBounds(self.at(index, low), self.at(index, high))
        codes, edges = self._category_codes(index), np.column_stack([low, high + 1]).ravel()
        return ValueBounds(*(end.reduceat(codes, edges)[::2] for end in (np.minimum, np.maximum)))

    def categories_within(self, index: int, low: Floats, high: Floats) -> tuple[Ints, Ints]:
        """Return the first and last category whose code is within bounds, or KEEP for none."""
        codes = self._category_codes(index)
        inside = (low[:, None] <= codes) & (codes <= high[:, None])
        first, last = inside.argmax(axis=1), len(codes) - 1 - inside[:, ::-1].argmax(axis=1)
        found = inside.any(axis=1)
        return np.where(found, first, KEEP), np.where(found, last, KEEP)

    def extremes(self, name: str) -> Floats:
        """Return a column's least and greatest code of each sign, over its data and its domain.

        The result is cached, so it stays that of the domain before a link widened it.
        """
        if name not in self._extremes:
            codes = self.codes(self.cells(name))
            column = self.table.columns[self.index[name]] if name in self.index else None
            if isinstance(column, Ordered):
                zero = round(column.domain.offset(0)) if isinstance(column, Numbers) else 0
                positions = np.clip([0, zero - 1, zero, zero + 1, column.size - 1], 0, None)
                codes = np.append(codes, column.numbers(positions.clip(max=column.size - 1)))
            parts = (codes[np.isfinite(codes) & (np.sign(codes) == sign)] for sign in (-1, 0, 1))
            ends = [end for part in parts if len(part) for end in (part.min(), part.max())]
            self._extremes[name] = np.array(ends)
        return self._extremes[name]

    def order(self, name: str) -> Sequence[Any] | None:
        """Return a category's stated order."""
        column = self.table.columns[self.index[name]] if name in self.index else None
        return column.order if isinstance(column, Categories) else None

    def _category_codes(self, index: int) -> Floats:
        if index not in self._categories:
            column: Column = self.table.columns[index]
            self._values(column.name)
            values = map(column.value, range(column.size))
            self._categories[index] = np.array([*map(self.code, values), np.nan])
        return self._categories[index]

    def _values(self, name: str) -> list[Any] | None:
        """List the values of a column of text, and give each a code; None for numbers or dates."""
        if name not in self._distinct:
            cells, values = self.cells(name), []
            if not (pd.api.types.is_numeric_dtype(cells) or dates.holds_dates(cells)):
                listed = getattr(cells.dtype, "categories", cells.dropna().unique())
                values = [*(self.order(name) or ()), *sorted(map(plain, listed), key=str)]
            for value in values:
                self._texts.setdefault(value, TEXT_UNIT * next(self._next_text))
            self._distinct[name] = values if values and kind_of(values) != "number" else None
        return self._distinct[name]

    def _check_category(self, name: str, value: Any) -> None:
        column = self.table.columns[self.index[name]] if name in self.index else None
        if isinstance(column, Categories) and self._values(name) is None and is_number(value):
            codes = column.order or self.cells(name).dropna().unique().tolist()
            if value not in codes and not dates.holds_dates(self.cells(name)):
                raise ExpressionError(f"{name!r} holds codes, and is never {value!r}.")
        values = self._values(name) if isinstance(value, str) else None
        if values is not None and value not in values:
            raise ExpressionError(f"{name!r} is never {value!r}.{near(value, map(str, values))}")

    def _day_number(self, name: str, date: Any) -> float:
        """Code a date, or its text, that a rule sets beside a column of dates."""
        try:
            return dates.day_number(dates.read_date(date, self.cells(name).dropna().iloc[0]))
        except (IndexError, ValueError):
            raise ExpressionError(
                f"{name!r} holds dates, such as '2024-01-31', so it is never {date!r}."
            ) from None

    def _with_dates(self, node: Expression) -> Expression:
        """Read the constants that are compared with a column of dates as dates."""
        if not isinstance(node, Apply):
            return node
        operands = tuple(map(self._with_dates, node.operands))
        named = (name for name in map(_column_of, operands) if name and self.has(name))
        dated = next((name for name in named if dates.holds_dates(self.cells(name))), None)
        if dated and node.operator in (*ORDERINGS, "==", "!=", "in"):
            operands = tuple(
                Literal(self._day_number(dated, each.value))
                if isinstance(each, Literal) and each.value is not None
                else each
                for each in operands
            )
        return Apply(node.operator, operands)

    def _with_ranks(self, node: Expression) -> Expression:
        """Rewrite comparisons of ordered categories as comparisons of their ranks."""
        if not isinstance(node, Apply):
            return node
        operands = tuple(map(self._with_ranks, node.operands))
        orders = [self.order(name) for each in operands if (name := _column_of(each))]
        order = orders[0] if orders and node.operator in ORDERINGS else None
        if order and all(other == order for other in orders):
            operands = tuple(_as_rank(each, order) for each in operands)
        return Apply(node.operator, operands)

    def _with_codes(self, node: Expression) -> Expression:
        if isinstance(node, Apply):
            return Apply(node.operator, tuple(map(self._with_codes, node.operands)))
        if isinstance(node, Literal) and isinstance(node.value, str):
            return Literal(self.code(node.value))
        return node


def _column_of(node: Expression) -> str | None:
    match node:
        case Name(name) | Lookup("actual", name):
            return name
    return None


def _as_rank(node: Expression, order: Sequence[Any]) -> Expression:
    """Return an expression for the rank of a node's value in an order."""
    if isinstance(node, Literal):
        if node.value not in order:
            raise ExpressionError(f"{node.value!r} is not in the order {list(order)}.")
        return Literal(order.index(node.value))
    tests = (Apply("==", (node, Literal(value))) for value in order)
    cases = (part for rank, test in enumerate(tests) for part in (test, Literal(rank)))
    return Apply("if", (*cases, Literal(None)))


def _results(node: Expression) -> list[Any]:
    """List the constants that a formula may give."""
    if isinstance(node, Apply) and node.operator == "if":
        branches = (*node.operands[1::2], node.operands[-1])
        return [value for branch in branches for value in _results(branch)]
    return [node.value] if isinstance(node, Literal) else []
