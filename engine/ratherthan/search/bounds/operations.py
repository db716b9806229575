"""Bound one operation of one or two numbers: its range, and a straight line that it stays near.

Each function returns the least and the greatest value, whether the result may be blank, and
`offset, slope, other_slope, error` such that it is within `error` of `offset + slope * x +
other_slope * y`. An infinite error says that there is no such line. Rounding is added later.
"""

import math

import numpy as np

from ratherthan.arrays import Floats
from ratherthan.models.parts.operations import (
    ABS,
    ADD,
    CURVE,
    DIVIDE,
    EXP,
    LESS,
    LOG,
    LOGISTIC,
    MAXIMUM,
    MULTIPLY,
    POWER,
    RELU,
    SQRT,
    TANH,
)
from ratherthan.search.kernels import inlined, routine

Bound = tuple[float, float, bool, float, float, float, float]


@inlined
def _along(numbers: Floats, at: int, x: float) -> float:
    """Follow a curve: its count of points, their ascending places, and their values."""
    count = int(numbers[at])
    first, last = at + 1, at + count
    x = min(max(x, numbers[first]), numbers[last])
    while last - first > 1:
        middle = (first + last) // 2
        first, last = (middle, last) if numbers[middle] <= x else (first, middle)
    share = (x - numbers[first]) / (numbers[last] - numbers[first]) if last > first else 0.0
    return float(numbers[first + count] + share * (numbers[last + count] - numbers[first + count]))


@routine
def _value(operation: int, x: float, power: int) -> float:
    if operation == TANH:
        return math.tanh(x)
    if operation == LOGISTIC:
        return 1 / (1 + math.exp(-x))
    if operation == EXP:
        return math.exp(x)
    if operation == LOG:
        return float(np.log(x))
    if operation == SQRT:
        return math.sqrt(x)
    if operation == POWER:
        result = x
        for _ in range(power - 1):
            result *= x
        return result
    return max(x, 0.0) if operation == RELU else abs(x)


@inlined
def _tangent_at(operation: int, slope: float, power: int) -> float:
    """Return where a function has this slope, or its kink. The negative may be such a place too."""
    if operation == TANH:
        return math.acosh(1 / math.sqrt(min(slope, 1.0)))
    if operation == LOGISTIC:
        return 2 * math.acosh(1 / math.sqrt(min(4 * slope, 1.0)))
    if operation == EXP:
        return float(np.log(slope))
    if operation == LOG:
        return 1 / slope
    if operation == SQRT:
        return 0.25 / slope / slope
    if operation == POWER:
        return slope / 2 if power == 2 else float(abs(slope / power) ** (1 / (power - 1)))
    return 0.0


@inlined
def of_one(operation: int, low: float, high: float, numbers: Floats, at: int) -> Bound:
    """The line is the chord. A function is furthest from that where it has the chord's slope."""
    may_be_blank = operation in (LOG, SQRT) and low < 0
    if may_be_blank:
        low = 0.0
        if high < 0:
            return np.inf, -np.inf, True, 0.0, 0.0, 0.0, np.inf
    power = int(numbers[at]) if operation == POWER else 0
    if operation == CURVE:
        first, last = _along(numbers, at, low), _along(numbers, at, high)
    else:
        first, last = _value(operation, low, power), _value(operation, high, power)
    least, most, under, over = min(first, last), max(first, last), 0.0, 0.0
    if low < 0 < high and (operation == ABS or (operation == POWER and power % 2 == 0)):
        least = 0.0
    slope = (last - first) / (high - low) if low < high else 0.0
    count = int(numbers[at]) if operation == CURVE else 2
    tangent = _tangent_at(operation, slope, power)
    for index in range(count):
        x = numbers[at + 1 + index] if operation == CURVE else tangent * (1 - 2 * index)
        if low < x < high:
            y = (
                numbers[at + 1 + count + index]
                if operation == CURVE
                else _value(operation, x, power)
            )
            gap = y - first - slope * (x - low)
            least, most, under, over = min(least, y), max(most, y), min(under, gap), max(over, gap)
    offset = first - slope * low + (under + over) / 2
    return least, most, may_be_blank, offset, slope, 0.0, (over - under) / 2


@inlined
def of_two(operation: int, x_low: float, x_high: float, y_low: float, y_high: float) -> Bound:
    """Rounding is monotone, so the corners give the very range of the model's own arithmetic."""
    if operation == MAXIMUM:
        least, most = max(x_low, y_low), max(x_high, y_high)
        if x_low >= y_high or y_low >= x_high:
            return least, most, False, 0.0, 1.0 * (x_low >= y_high), 1.0 * (x_low < y_high), 0.0
        # It is y plus the positive part of x - y.
        slope = (x_high - y_low) / (x_high - y_low + y_high - x_low)
        error = slope * (y_high - x_low) / 2
        return least, most, False, error, slope, 1 - slope, error
    if operation > MAXIMUM:
        must = x_high < y_low if operation == LESS else x_high <= y_low
        may = x_low < y_high if operation == LESS else x_low <= y_high
        return 1.0 * must, 1.0 * may, False, 0.0, 0.0, 0.0, np.inf
    least, most, may_be_blank = np.inf, -np.inf, False
    for corner in range(4):
        x, y = x_high if corner & 1 else x_low, y_high if corner & 2 else y_low
        value = x + y if operation == ADD else x * y if operation == MULTIPLY else x / y
        if math.isnan(value):
            may_be_blank = True
        else:
            least, most = min(least, value), max(most, value)
    x, x_radius = (x_low + x_high) / 2, (x_high - x_low) / 2
    y, y_radius = (y_low + y_high) / 2, (y_high - y_low) / 2
    has_zero, is_endless = y_low <= 0 <= y_high, not math.isfinite(x + y)
    if operation != ADD and (is_endless or (operation == DIVIDE and has_zero)):
        # Zero times infinity, or zero over zero, may lie between the corners.
        has_both = has_zero and x_low <= 0 <= x_high
        may_be_blank |= has_both or (operation == MULTIPLY and (has_zero or x_low <= 0 <= x_high))
        is_spread = x_low < x_high or y_low < y_high
        if (operation == DIVIDE and has_zero and y_low < y_high) or (is_endless and is_spread):
            least, most = -np.inf, np.inf
        return least, most, may_be_blank, 0.0, 0.0, 0.0, np.inf
    if operation == ADD:
        return least, most, may_be_blank, 0.0, 1.0, 1.0, 0.0
    if operation == MULTIPLY:
        return least, most, may_be_blank, -x * y, y, x, x_radius * y_radius
    error = y_radius / min(abs(y_low), abs(y_high)) * (x_radius + abs(x / y) * y_radius) / abs(y)
    return least, most, may_be_blank, x / y, 1 / y, -x / y / y, error
