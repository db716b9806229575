"""Read a query's condition, and work out what it demands of each column by itself."""

from typing import Any

import numpy as np

from ratherthan.arrays import Bools, Ints
from ratherthan.errors import QuestionError
from ratherthan.language import Apply, Expression, Literal, Lookup, names, parse
from ratherthan.language.bounds import ANYTHING, ValueBounds, evaluate_bounds, truth
from ratherthan.rules.book import RuleBook
from ratherthan.rules.reader import N_CHANGES
from ratherthan.rules.row import RowRules
from ratherthan.rules.types import LOOKUPS
from ratherthan.search.runs import run, scan

ANY = Literal(True)
FAN = 256


def read(book: RuleBook, condition: Any) -> Expression:
    """Parse a condition.

    Raises
    ------
    RatherThanError
        If it cannot be read, or does not fit the table.
    """
    if not isinstance(condition, str):
        raise QuestionError(f"A condition is text, such as 'n_changes < 3', not {condition!r}.")
    expression = parse(condition, lookups=LOOKUPS)
    book.reader.read(expression)
    return expression


def negated(condition: Expression) -> Expression:
    return Apply("not", (condition,))


def uncounted(condition: Expression, *, weaker: bool = True) -> Expression:
    """Return a condition that holds wherever this one does, and does not count the changes."""
    match condition:
        case Apply("not", (operand,)):
            return negated(uncounted(operand, weaker=not weaker))
        case Apply("and" | "or" as operator, operands):
            return Apply(operator, tuple(uncounted(each, weaker=weaker) for each in operands))
    return Literal(weaker) if N_CHANGES in names(condition) else condition


def narrow(rules: RowRules) -> tuple[int, ...]:
    """Hold each column to the values that the conditions leave it. Return those that must change.

    Each is judged with all the others unknown, so nothing is lost. It spares every search the sets
    and values that could never do, and brings more of the opaque search's grids within proof.
    """
    book = rules.book
    unknown: dict[Any, Any] = {**rules.unchanged, N_CHANGES: ANYTHING}
    for name in rules.own:
        unknown |= {name: ANYTHING, Lookup("changed", name): ValueBounds(np.False_, np.True_)}

    def may_do(name: str, value: Any, changed: bool, count: int) -> Bools:
        values, may = (
            unknown | {name: value, Lookup("changed", name): changed},
            np.ones(count, bool),
        )
        for _, forbidden in book.conditions:
            may &= ~truth(evaluate_bounds(forbidden, values))[0]
        return may

    needed = []
    for index in sorted(book.coupled_columns):
        name = book.table.columns[index].name

        def judge(
            low: Ints, high: Ints, index: int = index, name: str = name
        ) -> tuple[Bools, Bools]:
            may = may_do(name, book.reader.between(index, low, high), True, len(low))
            return np.zeros(len(low), bool), may

        if rules.is_free[index]:
            left = scan(judge, run(*rules.limits[index]), FAN, thorough=False)[1]
            rules.is_free[index] = (left != rules.row.positions[index]).any()
            rules.limits[index] = (left[0, 0], left[-1, 1]) if rules.is_free[index] else (0, -1)
        if not may_do(name, rules.own[name], False, 1)[0]:
            needed.append(index)
    return tuple(needed)
