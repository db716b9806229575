"""Judge whole boxes of changes by the rules, with interval arithmetic.

A box gives each changed column a run of positions. It is allowed throughout, forbidden throughout,
or undecided, in which case the search splits it.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ratherthan.arrays import Bools, Ints
from ratherthan.language import Lookup
from ratherthan.language.bounds import (
    ANYTHING,
    ValueBounds,
    bounds_of,
    differs,
    evaluate_bounds,
    truth,
)
from ratherthan.rules.book import Effect
from ratherthan.rules.reader import N_CHANGES
from ratherthan.rules.row import RowRules
from ratherthan.tables.columns import KEEP

# For each changed column, the lowest and highest position in each box. The row's own position is
# no change, so nothing is said of it.
Spans = Mapping[int, tuple[Ints, Ints]]


class Assessment(NamedTuple):
    """Which boxes must be allowed throughout, which may be somewhere, and where the links lie.

    An empty linked cell that stays so spans KEEP. Where it may or may not, a box is `unsettled`.
    """

    must: Bools
    may: Bools
    links: dict[int, tuple[Ints, Ints]]
    unsettled: Bools


def assess(rules: RowRules, spans: Spans, count: int, size: int) -> Assessment:
    """Judge `count` boxes of changes to `size` columns. `spans` has all that are coupled."""
    book, columns = rules.book, rules.book.table.columns
    values = _values(rules, size)
    for index in book.coupled_columns.intersection(spans):
        name = columns[index].name
        values[name] = rules.reader.between(index, *spans[index])
        values[Lookup("changed", name)] = True
    must, may, unsettled = np.ones(count, bool), np.ones(count, bool), np.zeros(count, bool)
    links = {}
    for link in book.followers:
        if link.sources.isdisjoint(spans):
            continue
        if isinstance(link, Effect):
            _bound_effect(rules, link, spans, values)
            continue
        own = bounds_of(rules.own[link.name])
        result = values[link.name] = evaluate_bounds(link.formula, values)
        values[Lookup("changed", link.name)] = differs(result, own)
        low, high = (np.broadcast_to(end * 1.0, count) for end in result[:2])
        has_number = possible = ~np.isnan(low)
        certain = has_number & ~result.may_be_empty
        if link.column is not None and columns[link.column].is_numeric:
            ends = rules.place(link.column, low), rules.place(link.column, high)
            links[link.column] = (
                np.where(possible, ends[0], KEEP),
                np.where(possible, ends[1], KEEP),
            )
        elif link.column is not None:
            links[link.column] = rules.reader.categories_within(link.column, low, high)
            possible = links[link.column][0] != KEEP
            certain &= possible & (low == high)
        if own.may_be_empty:
            unsettled |= has_number & result.may_be_empty
            possible, certain = possible | result.may_be_empty, certain | ~has_number
        must, may = must & certain, may & possible
    for _, condition in book.conditions:
        is_forbidden, may_be_forbidden = truth(evaluate_bounds(condition, values))
        must, may = must & ~may_be_forbidden, may & ~is_forbidden
    return Assessment(must, may, links, unsettled)


def _bound_effect(rules: RowRules, effect: Effect, spans: Spans, values: dict[Any, Any]) -> None:
    """Add a caused column's bounds to `values`, if a condition or a link needs them."""
    name, start = effect.name, rules.starts[effect.name]
    is_read = effect.column in rules.book.coupled_columns
    if is_read and effect.column not in spans and start[0] != KEEP:
        values[name] = effect.equation.bounds(rules.own, values, start)
        values[Lookup("changed", name)] = differs(values[name], bounds_of(rules.own[name]))


def rules_out(rules: RowRules, size: int) -> bool:
    """Say whether the conditions forbid every change to so many columns."""
    values = _values(rules, size)
    for name in rules.own:
        values[name], values[Lookup("changed", name)] = ANYTHING, ValueBounds(np.False_, np.True_)
    return any(truth(evaluate_bounds(test, values))[0] for _, test in rules.book.conditions)


def _values(rules: RowRules, size: int) -> dict[Any, Any]:
    return rules.unchanged | ({N_CHANGES: size} if rules.book.counts_changes else {})
