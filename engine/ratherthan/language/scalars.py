"""Evaluation on single values. It never raises: what has no value is None."""

import math
import operator
from collections.abc import Callable, Mapping
from functools import reduce
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.language.tree import Apply, Expression, Literal, Name, Operator

Operations = Mapping[Operator, Callable[..., Any]]
# The keys are names, and Lookup nodes for the calls on them.
Values = Mapping[Any, Any]


def fold(node: Expression, values: Values, read: Callable[[Any], Any], table: Operations) -> Any:
    """Evaluate from the leaves up, with `read` for the leaves and `table` for the operators."""
    if isinstance(node, Apply):
        return table[node.operator](*[fold(each, values, read, table) for each in node.operands])
    if isinstance(node, Name):
        return read(values[node.name])
    return read(node.value if isinstance(node, Literal) else values[node])


def evaluate(expression: Expression, values: Values) -> Any:
    """Evaluate an expression on single values.

    Parameters
    ----------
    expression : Expression
        As `parse` returns it.
    values : mapping
        The value of each name.

    Returns
    -------
    bool, number, str or None
        Arithmetic gives a float, or None where it has no result.

    Examples
    --------
    >>> from ratherthan.language import parse
    >>> evaluate(parse("amount / term"), {"amount": 1200, "term": 24})
    50.0
    """
    return fold(expression, values, _read, _OPERATIONS)


def holds(expression: Expression, values: Values) -> bool:
    """Say whether the expression is true as a condition."""
    return is_true(evaluate(expression, values))


def operate(name: Operator, *operands: Any) -> Any:
    """Apply one operator to values that are None where they are empty."""
    return _OPERATIONS[name](*operands)


def is_true(value: Any) -> bool:
    """Say whether a value holds: True and every number but 0 do; text and None do not."""
    return value if isinstance(value, bool) else abs(as_number(value)) > 0


def is_number(value: Any) -> bool:
    """Say whether a value counts as a number in expressions, as True and False do."""
    return isinstance(value, (int, float, np.bool_, Real))


def as_number(value: Any) -> float:
    """Return a value for arithmetic and ordering: NaN for text and empty values."""
    return float(value) if is_number(value) else math.nan


def _read(value: Any) -> Any:
    if isinstance(value, (int, str)):
        return value
    if isinstance(value, np.generic):
        value = value.item()
    return None if pd.isna(value) else value


def _arithmetic(function: Callable[..., float]) -> Callable[..., float | None]:
    def calculate(*operands: Any) -> float | None:
        numbers = [*map(as_number, operands)]
        if any(map(math.isnan, numbers)):
            return None
        return result if math.isfinite(result := function(*numbers)) else None

    return calculate


def _ordering(test: Callable[[float, float], bool]) -> Callable[[Any, Any], bool]:
    return lambda left, right: test(as_number(left), as_number(right))


def _round(number: float, digits: float = 0) -> float:
    # As numpy rounds, which at a half differs from Python, so that arrays give the same.
    with np.errstate(all="ignore"):
        return float(np.round(number, int(digits)))


def _choose(*operands: Any) -> Any:
    cases = zip(operands[:-1:2], operands[1::2], strict=True)
    return next((value for test, value in cases if is_true(test)), operands[-1])


_OPERATIONS: Operations = {
    "and": lambda *operands: all(map(is_true, operands)),
    "or": lambda *operands: any(map(is_true, operands)),
    "not": lambda *operands: not is_true(*operands),
    "==": operator.eq,
    "!=": operator.ne,
    "<": _ordering(operator.lt),
    "<=": _ordering(operator.le),
    ">": _ordering(operator.gt),
    ">=": _ordering(operator.ge),
    "in": lambda value, *items: value in items,
    # Not `sum`, which from Python 3.12 corrects its rounding.
    "+": _arithmetic(lambda *numbers: reduce(operator.add, numbers)),
    "neg": _arithmetic(operator.neg),
    "*": _arithmetic(lambda *numbers: reduce(operator.mul, numbers)),
    "/": _arithmetic(lambda top, bottom: top / bottom if bottom else math.nan),
    "min": _arithmetic(min),
    "max": _arithmetic(max),
    "abs": _arithmetic(abs),
    "round": _arithmetic(_round),
    "if": _choose,
}
