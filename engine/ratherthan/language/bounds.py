"""Interval arithmetic: what an expression may give while each name ranges over an interval.

Only numbers and empty values are known here, so text must be coded as numbers first. On a single
point the bounds are the value itself. A condition gives 0 to 1: its low end says that it must
hold, and its high end that it may.
"""

import sys
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from ratherthan.language.scalars import Operations, Values, fold
from ratherthan.language.tree import Expression

LARGEST = sys.float_info.max


class ValueBounds(NamedTuple):
    """Arrays that broadcast together. Where no number is possible, both ends are NaN."""

    low: Any
    high: Any
    may_be_empty: Any = np.False_


ANYTHING = ValueBounds(np.float64(-LARGEST), np.float64(LARGEST), np.True_)


def evaluate_bounds(expression: Expression, values: Values) -> ValueBounds:
    """Bound the expression. Each value is `ValueBounds`, a number or None."""
    with np.errstate(all="ignore"):
        bounds: ValueBounds = fold(expression, values, bounds_of, _OPERATIONS)
    return bounds


def bounds_of(value: Any) -> ValueBounds:
    """Return the bounds of a single value; bounds stay as they are."""
    if isinstance(value, ValueBounds):
        return value
    number = np.float64(np.nan if value is None else value)
    return ValueBounds(number, number, np.isnan(number))


def truth(bounds: ValueBounds) -> tuple[Any, Any]:
    """Say where a value must hold as a condition, and where it may."""
    low, high, may_be_empty = bounds
    if low.dtype == bool:
        return low, high
    return ((low > 0) | (high < 0)) & ~may_be_empty, (low < 0) | (high > 0)


def differs(left: ValueBounds, right: ValueBounds) -> ValueBounds:
    """Bound `left != right`."""
    return _not(_equal(left, right))


def _either(must: Any, may: Any, value: ValueBounds, otherwise: ValueBounds) -> ValueBounds:
    """Bound a choice of `value` by a condition that `must` or `may` hold."""
    low, high = (
        pick(np.where(may, first, np.nan), np.where(must, np.nan, second))
        for pick, first, second in zip((np.fmin, np.fmax), value, otherwise, strict=False)
    )
    return ValueBounds(low, high, (may & value.may_be_empty) | (~must & otherwise.may_be_empty))


def _logic(join: np.ufunc) -> Callable[..., ValueBounds]:
    def combine(*operands: ValueBounds) -> ValueBounds:
        must, may = zip(*map(truth, operands), strict=True)
        return ValueBounds(reduce(join, must), reduce(join, may))

    return combine


def _not(operand: ValueBounds) -> ValueBounds:
    must, may = truth(operand)
    return ValueBounds(~may, ~must)


def _equal(left: ValueBounds, right: ValueBounds) -> ValueBounds:
    same = (left.low == right.high) & (left.high == right.low)
    same = same & ~(left.may_be_empty | right.may_be_empty)
    overlap = (left.low <= right.high) & (right.low <= left.high)
    return ValueBounds(
        same | (np.isnan(left.low) & np.isnan(right.low)),
        overlap | (left.may_be_empty & right.may_be_empty),
    )


def _among(value: ValueBounds, *items: ValueBounds) -> ValueBounds:
    return _logic(np.logical_or)(bounds_of(0), *(_equal(value, item) for item in items))


def _below(test: np.ufunc, left: ValueBounds, right: ValueBounds) -> ValueBounds:
    filled = ~(left.may_be_empty | right.may_be_empty)
    return ValueBounds(test(left.high, right.low) & filled, test(left.low, right.high))


def _arithmetic(ends: Callable[..., tuple[Any, Any]]) -> Callable[..., ValueBounds]:
    """Rounding is monotone, so a result's ends come from its operands' ends in floats too."""

    def calculate(*operands: ValueBounds) -> ValueBounds:
        low, high = ends(*(ValueBounds(each.low * 1.0, each.high * 1.0) for each in operands))
        is_finite = np.isfinite(low) & np.isfinite(high)
        empty = reduce(np.logical_or, (each.may_be_empty for each in operands), ~is_finite)
        if not is_finite.all():
            has_numbers = (low < np.inf) & (high > -np.inf)
            low, high = (
                np.where(has_numbers, np.clip(end, -LARGEST, LARGEST), np.nan)
                for end in (low, high)
            )
        return ValueBounds(low, high, empty)

    return calculate


def _folded(
    ends: Callable[[ValueBounds, ValueBounds], tuple[Any, Any]],
) -> Callable[..., ValueBounds]:
    return lambda *operands: reduce(_arithmetic(ends), operands)


def _monotone(function: np.ufunc) -> Callable[..., ValueBounds]:
    return _folded(lambda a, b: (function(a.low, b.low), function(a.high, b.high)))


def _corners(function: np.ufunc, left: ValueBounds, right: ValueBounds) -> tuple[Any, Any]:
    """Bound a product or quotient by its values at the operands' ends."""
    corners = [function(first, second) for first in left[:2] for second in right[:2]]
    low, high = reduce(np.minimum, corners), reduce(np.maximum, corners)
    # A corner such as 0 times infinity has no value, and so bounds nothing.
    has_numbers = ~np.isnan(left.low) & ~np.isnan(right.low)
    unbounded = np.isnan(low) & has_numbers & ((left.low < left.high) | (right.low < right.high))
    return np.where(unbounded, -np.inf, low), np.where(unbounded, np.inf, high)


def _divide(top: ValueBounds, bottom: ValueBounds) -> tuple[Any, Any]:
    low, high = _corners(np.divide, top, bottom)
    by_zero = (bottom.low <= 0) & (bottom.high >= 0)
    if not by_zero.any():
        return low, high
    limit = np.where((bottom.low == bottom.high) | np.isnan(top.low), np.nan, np.inf)
    return np.where(by_zero, -limit, low), np.where(by_zero, limit, high)


def _abs(operand: ValueBounds) -> tuple[Any, Any]:
    low, high, _ = operand
    return np.maximum(np.maximum(low, -high), 0.0), np.maximum(-low, high)


def _round(operand: ValueBounds, digits: ValueBounds | None = None) -> tuple[Any, Any]:
    places = int(digits.low) if digits else 0
    return np.round(operand.low, places), np.round(operand.high, places)


def _choose(*operands: ValueBounds) -> ValueBounds:
    result = operands[-1]
    for test, value in zip(operands[-3::-2], operands[-2::-2], strict=True):
        result = _either(*truth(test), value, result)
    return result


_OPERATIONS: Operations = {
    "and": _logic(np.logical_and),
    "or": _logic(np.logical_or),
    "not": _not,
    "==": _equal,
    "!=": differs,
    "<": lambda left, right: _below(np.less, left, right),
    "<=": lambda left, right: _below(np.less_equal, left, right),
    ">": lambda left, right: _below(np.less, right, left),
    ">=": lambda left, right: _below(np.less_equal, right, left),
    "in": _among,
    "+": _monotone(np.add),
    "neg": _arithmetic(lambda operand: (-operand.high, -operand.low)),
    "*": _folded(lambda left, right: _corners(np.multiply, left, right)),
    "/": _arithmetic(_divide),
    "min": _monotone(np.minimum),
    "max": _monotone(np.maximum),
    "abs": _arithmetic(_abs),
    "round": _arithmetic(_round),
    "if": _choose,
}
