"""Read a query's condition, and work out what it demands of each column by itself."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ratherthan.arrays import Bools, Ints
from ratherthan.errors import QuestionError
from ratherthan.language import (
    Apply,
    Expression,
    ExpressionError,
    Literal,
    Lookup,
    Name,
    names,
    parse,
    to_text,
)
from ratherthan.language.bounds import ANYTHING, ValueBounds, evaluate_bounds, truth
from ratherthan.language.tree import EQUALITIES, ORDERINGS
from ratherthan.questions.query.labels import with_names
from ratherthan.rules.book import RuleBook
from ratherthan.rules.reader import N_CHANGES, Reader
from ratherthan.rules.row import RowRules
from ratherthan.rules.types import LOOKUPS
from ratherthan.search.runs import run, scan

ANY = Literal(True)
FAN = 256


def read(book: RuleBook, condition: Any, labels: Mapping[str, str]) -> Expression:
    """Parse a condition. If it makes no sense as written, labels in it stand for their columns.

    Raises
    ------
    RatherThanError
        If it cannot be read, does not fit the table, or is a number rather than a test.
    """
    if not isinstance(condition, str):
        raise QuestionError(f"A condition is text, such as 'n_changes < 3', not {condition!r}.")
    try:
        return _checked(book.reader, condition)
    except ExpressionError:
        named = with_names(condition, labels, book.reader.has)
    return _checked(book.reader, named)


def _checked(reader: Reader, condition: str) -> Expression:
    expression = parse(condition, lookups=LOOKUPS)
    reader.read(expression)
    if number := _bare_number(reader, expression):
        example = "n_changes < 3" if isinstance(number, Literal) else f"{to_text(number)} > 1"
        raise ExpressionError(
            f"{to_text(number)} is a number, not a condition. Compare it, as in {example}."
        )
    return expression


def _bare_number(reader: Reader, node: Expression) -> Expression | None:
    """Return a number that stands where a test belongs. A column of 0 and 1 is a test."""
    match node:
        case Apply("and" | "or" | "not", tests):
            return next(filter(None, (_bare_number(reader, test) for test in tests)), None)
        case Apply(operator):
            return None if operator in (*ORDERINGS, *EQUALITIES, "if") else node
        case Name(name) | Lookup("actual", name):
            is_flag = reader.has(name) and set(reader.cells(name).dropna().unique()) <= {0, 1}
            return None if is_flag else node
        case Literal(value) if not isinstance(value, bool | None):
            return node
    return None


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
        # A caused column may follow, rather than change.
        if name not in book.rules.causes and not may_do(name, rules.own[name], False, 1)[0]:
            needed.append(index)
    return tuple(needed)
