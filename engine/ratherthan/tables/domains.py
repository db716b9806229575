"""The numbers that a change may give a column, in ascending order.

A domain holds every value of the column, exactly, and short decimals between them. It is far too
large to list, so it computes the number at a position, and the position of a number.

A column whose values are all rounded to the same decimals gets `EvenSteps`. Any other gets
`UnevenSteps`. Throughout, `places` are decimal places.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from ratherthan.arrays import Array, Bools, Floats, Ints

# Steps between unrounded values are this fine against the column's whole range...
SIGNIFICANT_DIGITS = 6
# ...and this fine against the range of the nearest values, which an outlier does not stretch.
LOCAL_DIGITS, LOCAL_SHARE = 3, 0.02
# The gap up to a far outlier is not filled in finer than this.
DIGITS_IN_A_GAP = 9
# A column is rounded if this share of its distinct values is: an imputed mean does not undo that.
ROUNDED_SHARE = 0.8
# A column of at most so many distinct values, most of which repeat, is taken to have no others.
FEW_VALUES = 200
# Few values with this many decimals were computed, and only rounded when they were saved.
MANY_DECIMALS = 4
# A value that this share of the rows hold is shown as it is, as passing it adds to the effort.
COMMON_SHARE = 0.01

_LARGEST_EXPONENT = 300
_POWERS = np.array([float(f"1e{exponent}") for exponent in range(_LARGEST_EXPONENT + 1)])


class Domain(ABC):
    """`size` numbers. A typical step between two of them has `decimals` decimal places."""

    size: int
    decimals: int

    @abstractmethod
    def numbers(self, positions: Ints) -> Floats:
        """Return the numbers at positions. A position outside the domain gives some number."""

    @abstractmethod
    def number(self, position: int) -> float:
        """Return the number at one position, many times quicker than `numbers` does."""

    @abstractmethod
    def offset(self, number: float) -> float:
        """Return a number's position, with a fraction if it lies between two; -1 to `size`."""

    @abstractmethod
    def locate(self, values: Floats) -> Ints:
        """Return the positions of the column's own values; -1 for those that a range leaves out."""

    def bends(self) -> Ints:
        """Return the positions, both ends among them, between which the steps are even."""
        return np.array([0, self.size - 1])

    def shortened(self, position: int, direction: int) -> int:
        """Return the first position from here, going up (1) or down (-1), that is short to write.

        It may lie just outside the domain.
        """
        return position


@dataclass(slots=True)
class EvenSteps(Domain):
    """Consecutive multiples of one step, which is `factor / divisor`."""

    first_step: int
    size: int
    decimals: int
    factor: float
    divisor: float

    def numbers(self, positions: Any) -> Any:
        # Dividing by a power of ten gives the very float that the printed digits parse to.
        return (self.first_step + positions) * self.factor / self.divisor

    def number(self, position: int) -> float:
        return (self.first_step + position) * self.factor / self.divisor

    def steps(self, numbers: Any) -> Any:
        """Return `offset` for arrays too, and without its limits."""
        return numbers * self.divisor / self.factor - self.first_step

    def offset(self, number: float) -> float:
        return float(min(max(self.steps(number), -1), self.size))

    def locate(self, values: Floats) -> Ints:
        positions = np.rint(self.steps(values))
        return np.where((positions >= 0) & (positions < self.size), positions, -1).astype(np.int64)


class UnevenSteps(Domain):
    """Some given numbers, the *anchors*, and decimal steps in the gap after each.

    `starts` holds the anchors' positions. In gap i the steps have `places[i]` decimals, and the
    first is `first_steps[i]` steps from zero.
    """

    def __init__(
        self, anchors: Floats, decimals: int, gaps: "_Gaps", is_short: Bools | bool
    ) -> None:
        self.anchors, self.decimals = anchors, decimals
        self.places, self.first_steps = gaps.places, gaps.first_steps
        self.starts = np.concatenate([[0], np.cumsum(gaps.counts[:-1] + 1)]).astype(np.int64)
        self.size = int(self.starts[-1]) + 1
        long = self.starts[~np.broadcast_to(is_short, len(anchors))]
        # Runs of consecutive positions that are long to write.
        self._long_firsts = long[np.diff(long, prepend=-2) > 1]
        self._long_lasts = long[np.diff(long, append=self.size + 1) > 1]

    def numbers(self, positions: Ints) -> Floats:
        gaps = self.starts.searchsorted(positions, "right") - 1
        past = positions - self.starts[gaps]
        stepped = _shifted(self.first_steps[gaps] + past - 1, -self.places[gaps])
        return np.where(past == 0, self.anchors[gaps], stepped)

    def number(self, position: int) -> float:
        gap = int(self.starts.searchsorted(position, "right")) - 1
        past = position - self.starts.item(gap)
        if not past:
            return float(self.anchors.item(gap))
        steps, places = self.first_steps.item(gap) + past - 1, self.places.item(gap)
        power = _POWERS.item(abs(places))
        return float(steps / power if places > 0 else steps * power)

    def offset(self, number: float) -> float:
        gap = int(self.anchors.searchsorted(number, "right")) - 1
        if gap >= 0 and self.anchors.item(gap) == number:
            return float(self.starts.item(gap))
        if not 0 <= gap < len(self.anchors) - 1:
            return float(-1 if gap < 0 else self.size)
        below, above = self.starts.item(gap), self.starts.item(gap + 1)
        while above - below > 1:
            middle = (below + above) // 2
            below, above = (middle, above) if self.number(middle) <= number else (below, middle)
        low, high = self.number(below), self.number(above)
        return float(below + ((number - low) / (high - low) if math.isfinite(high - low) else 0.5))

    def locate(self, values: Floats) -> Ints:
        found = self.anchors.searchsorted(values).clip(max=len(self.anchors) - 1)
        return np.where(self.anchors[found] == values, self.starts[found], -1)

    def step_sizes(self) -> tuple[Floats, Floats]:
        """Return each gap's step, as a factor and a divisor."""
        return _POWERS[np.maximum(-self.places, 0)], _POWERS[np.maximum(self.places, 0)]

    def bends(self) -> Ints:
        around = (self.starts[:, None] + np.arange(-1, 2)).ravel()[1:-1]
        return np.asarray(around[around > np.maximum.accumulate(np.append(-1, around[:-1]))])

    def shortened(self, position: int, direction: int) -> int:
        run = int(self._long_lasts.searchsorted(position))
        if run == len(self._long_lasts) or position < self._long_firsts.item(run):
            return position
        ends = self._long_lasts if direction > 0 else self._long_firsts
        return int(ends.item(run)) + direction


@dataclass(frozen=True, slots=True)
class _Gaps:
    """For the gap after each anchor: its steps' decimal places, the first, and how many."""

    places: Array
    first_steps: Ints
    counts: Ints


def domain_of(
    values: Floats, counts: Ints, stored: "np.dtype[Any]", limits: Floats | None, codes: Floats
) -> Domain | None:
    """Build the domain of a column, or return None if its `limits` leave it no value.

    `values` are its distinct values in ascending order, at least one of them finite, and
    `counts` say how many rows hold each. `stored` is the type that the model receives. The
    `codes` are not among the values, and the domain holds neither them nor the gaps they lie in.
    """
    if limits is not None:
        limits = _short_of_codes(limits, values, codes)
        if limits[0] > limits[1]:
            return None
    ends = values[[0, -1]] if limits is None else limits
    codes = codes[(ends[0] < codes) & (codes < ends[1])]
    floats = stored if stored.kind == "f" else np.dtype(float)
    finite = values[np.isfinite(values)]
    rounded_to = _decimals(finite, floats)
    is_listed = has_few_values(counts) and (rounded_to is None or _is_long(finite, rounded_to))
    if rounded_to is None:
        span = float(finite[-1] / 2 - finite[0] / 2) * 2 or abs(finite[0]) or 1.0
        decimals = int(_places(np.array(span), SIGNIFICANT_DIGITS))
    else:
        decimals = rounded_to
    decimals = decimals if stored.kind == "f" else min(decimals, 0)

    if rounded_to is not None and not is_listed:
        if limits is not None:
            ends = _rounded_inwards(limits, decimals)
        is_exact = float(np.abs(ends).max()) * 10.0**decimals <= 10.0 ** np.finfo(float).precision
        if is_exact and not len(codes) and (_rounded(finite, decimals) == finite).all():
            first, last = map(int, np.rint(_shifted(ends, decimals)))
            steps = EvenSteps(first, last - first + 1, decimals, 1.0, _POWERS.item(decimals))
            return steps if first <= last else None

    low, high = ends if limits is None else limits
    inside = (low <= values) & (values <= high)
    added = ends[(low <= ends) & (ends <= high)]
    if is_listed:
        added = added[(added < finite[0]) | (added > finite[-1])]
    anchors = np.union1d(values[inside], added) if limits is not None else values
    if not len(anchors):
        return None
    places = _gap_places(anchors, decimals, floats, refines=rounded_to is None)
    places = places if stored.kind == "f" else np.minimum(places, 0)
    gaps = _steps_between(anchors, places, floats)
    gaps.counts[anchors.searchsorted(codes) - 1] = 0
    if is_listed:
        gaps.counts[(anchors >= finite[0]) & (anchors < finite[-1])] = 0
        return UnevenSteps(anchors, decimals, gaps, is_short=True)
    common = values[counts > max(1, COMMON_SHARE * counts.sum())]
    finest = np.maximum(places, np.roll(places, 1))
    is_short = (_rounded(anchors, finest) == anchors) | np.isin(anchors, common)
    return UnevenSteps(anchors, decimals, gaps, is_short)


def _short_of_codes(limits: Floats, values: Floats, codes: Floats) -> Floats:
    """Draw the ends of a range back from each code that it takes in, to the values beside it."""
    low, high = limits
    beside = np.r_[-np.inf, values, np.inf]
    for after in values.searchsorted(codes[(low <= codes) & (codes <= high)]).tolist():
        below, above = beside[after : after + 2]
        low, high = above if low > below else low, below if high < above else high
    return np.array([low, high])


def has_few_values(counts: Array) -> bool:
    """Say whether a column's values, held by so many rows each, look like all that it can take."""
    return len(counts) <= FEW_VALUES and 2 * int((counts > 1).sum()) >= len(counts)


def as_written(values: Floats, stored: "np.dtype[Any]") -> Floats:
    """Return the shortest decimals that a narrow float type reads as these: 0.1, not 0.1000000015.

    Two values of that type stay apart and in order.
    """
    if stored.kind != "f" or stored.itemsize >= 8:
        return values
    with np.errstate(over="ignore"):
        narrow = values.astype(stored)
    written, precision = values.copy(), np.finfo(stored).precision
    pending = np.flatnonzero(np.isfinite(narrow) & (narrow != 0))
    for digits in range(precision, precision + 4):
        exact = narrow[pending].astype(float)
        short = _rounded(exact, _places(np.abs(exact), digits))
        with np.errstate(over="ignore"):
            fits = short.astype(stored) == narrow[pending]
        written[pending[fits]], pending = short[fits], pending[~fits]
    return written


def _decimals(values: Floats, floats: "np.dtype[Any]") -> int | None:
    """Count the decimals to which a column's sorted values were rounded; None if they were not."""
    sizes = np.abs(values)
    typical = np.quantile(sizes[sizes > 0], 0.5, method="lower") if sizes.any() else np.array(1.0)
    span = values[-1] / 2 - values[0] / 2 or typical
    # Past the type's own precision any value looks rounded.
    most = min(
        max(int(_places(np.array(span), SIGNIFICANT_DIGITS)), SIGNIFICANT_DIGITS),
        max(int(_places(typical, np.finfo(floats).precision + 1)), 0 if typical < 2**53 else -1),
    )
    best, best_count = None, ROUNDED_SHARE * len(values)
    for decimals in range(most + 1):
        # The last bit may be off, as in 0.1 + 0.2.
        errors = np.abs(_rounded(values, decimals) - values)
        count = int((errors <= sizes * np.finfo(float).eps).sum())
        if count == len(values):
            return decimals
        if count > best_count:
            best, best_count = decimals, count
    return best


def _is_long(values: Floats, decimals: int) -> bool:
    """Say whether rounded values have so many digits that they were computed, not recorded."""
    digits = float(np.abs(values).max()) * 10.0**decimals
    return decimals >= MANY_DECIMALS and digits >= 10**MANY_DECIMALS


def _gap_places(anchors: Floats, decimals: int, floats: "np.dtype[Any]", *, refines: bool) -> Array:
    """Choose the decimal places of the steps after each anchor."""
    following = np.append(anchors[1:], anchors[-1])
    places = np.full(len(anchors), decimals)
    with np.errstate(invalid="ignore", over="ignore"):
        if refines:
            # Of the windows that end with a gap and that start with it, the narrower counts.
            reach = math.ceil(LOCAL_SHARE * len(anchors))
            widths, beyond = anchors[reach:] - anchors[:-reach], np.full(reach, np.inf)
            before, after = np.r_[beyond[1:], widths, np.inf], np.r_[widths, beyond]
            places = np.maximum(places, _places(np.fmin(before, after), LOCAL_DIGITS))
        places = np.minimum(places, _places(following - anchors, DIGITS_IN_A_GAP))
    sizes = np.maximum(np.abs(anchors), np.abs(following))
    places = np.minimum(places, _places(sizes, np.finfo(floats).precision))
    places[-1] = places[max(len(places) - 2, 0)]  # no gap follows the last anchor
    return np.asarray(places, np.int16)


def _steps_between(anchors: Floats, places: Array, floats: "np.dtype[Any]") -> _Gaps:
    """Find the steps that lie strictly between each anchor and the next, in the model's type."""
    low, high = anchors, np.append(anchors[1:], np.inf)
    is_finite = np.isfinite(low) & np.isfinite(high)
    low, high = np.where(is_finite, low, 0.0), np.where(is_finite, high, 0.0)
    first, last = np.rint(_shifted(low, places)), np.rint(_shifted(high, places))
    with np.errstate(over="ignore"):
        first += _shifted(first, -places).astype(floats) <= low.astype(floats)
        last -= _shifted(last, -places).astype(floats) >= high.astype(floats)
    return _Gaps(places, first.astype(np.int64), np.maximum(last - first + 1, 0).astype(np.int64))


def _places(sizes: Any, digits: int) -> Any:
    """Return the decimal places at which numbers of these sizes have so many significant digits."""
    tiny, huge = 1 / _POWERS[_LARGEST_EXPONENT - 20], _POWERS[_LARGEST_EXPONENT]
    exponents = np.floor(np.log10(np.nan_to_num(sizes, nan=huge).clip(tiny, huge)))
    return digits - 1 - exponents.astype(np.int64)


def _shifted(numbers: Any, places: Any) -> Any:
    """Multiply by powers of ten. A negative power is a division, which rounds only once."""
    with np.errstate(over="ignore"):
        return numbers * _POWERS[np.maximum(places, 0)] / _POWERS[np.maximum(-places, 0)]


def _rounded(numbers: Floats, places: Any) -> Floats:
    return np.asarray(_shifted(np.rint(_shifted(numbers, places)), -places))


def _rounded_inwards(limits: Floats, decimals: int) -> Floats:
    """Round the lower limit up and the upper one down."""
    steps = np.rint(_shifted(limits, decimals))
    low, high = _shifted(steps, -decimals)
    steps += int(low < limits[0]), -int(high > limits[1])
    return np.asarray(_shifted(steps, -decimals))
