"""Widen the domain of each linked number, so that it holds whatever its formula can give."""

import copy
import itertools
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from ratherthan.arrays import Floats
from ratherthan.language import Lookup, Name, walk
from ratherthan.language.bounds import LARGEST, ValueBounds, evaluate_bounds
from ratherthan.rules.book import Link, RuleBook
from ratherthan.rules.row import RowRules
from ratherthan.tables.numeric import Computed, Numbers

# A domain is this many times wider than its formula's range, for rows from outside the table. An
# unbounded formula is first cut off at the second multiple of the column's largest value.
WIDENING, WIDENING_IF_UNBOUNDED = 16.0, 4096.0
# Splitting each operand by sign makes up to 3 ** operands boxes.
MOST_SPLIT_BY_SIGN = 6


def make_room(book: RuleBook, transformed: Collection[int]) -> RuleBook:
    """Replace the domains of the table's linked numbers by wider ones; return a book on those.

    A pipeline may refuse the other sign in a `transformed` column, so that stays on its side of 0.
    """
    columns, reader = book.table.columns, book.reader
    for link, (low, high) in _extents(book, {}).items():
        if link.column is not None and columns[link.column].is_numeric:
            ends = reader.extremes(link.name)
            widest = WIDENING_IF_UNBOUNDED * max(np.abs(ends).max(initial=0), 1)
            ends = np.append(ends, [-widest if low == -LARGEST else low])
            ends = np.append(ends, [widest if high == LARGEST else high])
            factors = [WIDENING, 1 / WIDENING if link.column in transformed else -WIDENING]
            ends = np.outer(ends.clip(-1e290, 1e290), factors)
            cells = reader.cells(link.name)
            columns[link.column] = Computed(cells, np.nanmin(ends), np.nanmax(ends))
    # Equations read their causes by position, and are kept for each reader. A copy has them fitted
    # anew, but still knows the columns' extremes from before they were widened.
    return RuleBook(book.rules, copy.copy(reader))


def has_room(rules: RowRules) -> bool:
    """Say whether the domains hold every value that a change to this row can give a link."""
    columns = rules.book.table.columns
    for link, (low, high) in _extents(rules.book, rules.own).items():
        column = None if link.column is None else columns[link.column]
        if isinstance(column, Numbers):
            least, greatest = column.numbers(np.array([0, column.size - 1]))
            if low < least or high > greatest:
                return False
    return True


def _extents(book: RuleBook, own: Mapping[str, float]) -> dict[Link, tuple[float, float]]:
    """Bound each link's formula, over the table's values and a row's `own`."""
    extremes = {
        name: np.append(book.reader.extremes(name), own.get(name, [])) for name in book.names
    }
    extents = {}
    for link in book.links:
        read = [*dict.fromkeys(n for n in walk(link.formula) if isinstance(n, Name | Lookup))]
        # A divisor that may be zero has no bounds, but its parts on either side have.
        parts = [_by_sign(extremes[node.name], len(read) <= MOST_SPLIT_BY_SIGN) for node in read]
        boxes = np.array(list(itertools.product(*parts))).reshape(-1 if read else 1, len(read), 2)
        values: dict[Any, ValueBounds] = {}
        for node, (low, high) in zip(read, boxes.transpose(1, 2, 0), strict=True):
            key = node if isinstance(node, Lookup) else node.name
            is_flag = key == Lookup("changed", node.name)
            values[key] = (
                ValueBounds(np.False_, np.True_) if is_flag else ValueBounds(low, high, np.True_)
            )
        result = evaluate_bounds(link.formula, values)
        least = np.fmin.reduce(np.ravel(result.low) * 1.0)
        most = np.fmax.reduce(np.ravel(result.high) * 1.0)
        limits = book.rules.ranges.get(link.name)
        if limits and link.column is not None and book.table.columns[link.column].is_numeric:
            least, most = np.clip([least, most], *limits)
        extents[link] = float(least), float(most)
        # A computed value may come as near to zero as it likes.
        beside_zero = [tiny for tiny in (-5e-324, 0.0, 5e-324) if least <= tiny <= most]
        extremes[link.name] = np.append(extremes[link.name], [least, most, *beside_zero])
    return extents


def _by_sign(extremes: Floats, apart: bool) -> list[tuple[float, float]]:
    """Return the intervals that cover the values: one for each sign if `apart`, or else one."""
    extremes = extremes[~np.isnan(extremes)]
    parts = [extremes[np.sign(extremes) == sign] for sign in (-1, 0, 1)] if apart else [extremes]
    return [(part.min(), part.max()) for part in parts if len(part)] or [(np.nan, np.nan)]
