"""Evaluation on whole columns, element for element the same as on single values."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Array, Bools, Floats
from ratherthan.language.scalars import Operations, Values, as_number, fold
from ratherthan.language.tree import Expression


def evaluate_arrays(expression: Expression, values: Values) -> Array:
    """Evaluate an expression on whole columns.

    Parameters
    ----------
    expression : Expression
        As `parse` returns it.
    values : mapping
        An array, list or single value for each name. They must broadcast together.

    Returns
    -------
    numpy.ndarray
        Empty results are NaN among numbers and None among other values.

    Examples
    --------
    >>> from ratherthan.language import parse
    >>> evaluate_arrays(parse("amount / term"), {"amount": 1200, "term": [24, 0]})
    array([50., nan])
    """
    with np.errstate(all="ignore"):
        return np.asarray(fold(expression, values, _read, _OPERATIONS))


def holds_arrays(expression: Expression, values: Values) -> Bools:
    """Say where the expression is true as a condition."""
    return np.asarray(_truth(evaluate_arrays(expression, values)))


def _read(values: Any) -> Array:
    if values is None:
        return np.asarray(np.nan)
    column = np.asarray(values, dtype=object if isinstance(values, list) else None)
    if column.dtype.kind in "biuf":
        # float32 would pull the constants that it meets down to its own precision.
        return column.astype(np.float64, copy=False) if column.dtype.kind == "f" else column
    column = column.astype(object, copy=False)
    return np.where(pd.isna(column), np.asarray(None), column)


def _numbers(column: Array) -> Floats:
    if column.dtype == object:
        return np.fromiter(map(as_number, column.flat), np.float64).reshape(column.shape)
    return column.astype(np.float64, copy=False)


def _truth(column: Array) -> Array:
    return column if column.dtype == bool else np.abs(_numbers(column)) > 0


def _equal(left: Array, right: Array) -> Array:
    same = np.asarray(left == right, dtype=bool)
    # The right side is mostly a constant, which spares looking through the left.
    empty = np.asarray(pd.isna(right))
    return same | (empty & pd.isna(left)) if empty.any() else same


def _among(value: Array, *items: Array) -> Array:
    return reduce(
        np.logical_or, (_equal(value, item) for item in items), np.zeros_like(value, bool)
    )


def _arithmetic(function: Callable[..., Any]) -> Callable[..., Array]:
    def calculate(*operands: Array) -> Array:
        result = function(*map(_numbers, operands))
        return np.where(np.isfinite(result), result, np.nan)

    return calculate


def _folded(function: np.ufunc) -> Callable[..., Array]:
    return _arithmetic(lambda *numbers: reduce(function, numbers))


def _ordering(test: np.ufunc) -> Callable[[Array, Array], Any]:
    return lambda left, right: test(_numbers(left), _numbers(right))


def _choose(*operands: Array) -> Array:
    result = operands[-1]
    for test, value in zip(operands[-3::-2], operands[-2::-2], strict=True):
        result = np.where(_truth(test), value, result)
    return _read(result)


_OPERATIONS: Operations = {
    "and": lambda *operands: reduce(np.logical_and, map(_truth, operands)),
    "or": lambda *operands: reduce(np.logical_or, map(_truth, operands)),
    "not": lambda *operands: ~_truth(*operands),
    "==": _equal,
    "!=": lambda left, right: ~_equal(left, right),
    "<": _ordering(np.less),
    "<=": _ordering(np.less_equal),
    ">": _ordering(np.greater),
    ">=": _ordering(np.greater_equal),
    "in": _among,
    "+": _folded(np.add),
    "neg": _arithmetic(np.negative),
    "*": _folded(np.multiply),
    "/": _folded(np.divide),
    "min": _folded(np.minimum),
    "max": _folded(np.maximum),
    "abs": _arithmetic(np.abs),
    "round": _arithmetic(lambda numbers, digits=0: np.round(numbers, int(digits))),
    "if": _choose,
}
