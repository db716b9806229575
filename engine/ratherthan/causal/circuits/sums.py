"""Sums of whole numbers as weighted wires, so that a vote needs no list of its possible totals."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ratherthan.causal.circuits.gates import Wire
from ratherthan.language.scalars import is_number

# The wire that says when a node takes each of its values. Exactly one is true.
ValueWires = dict[Any, Wire]
# One part of a sum: whole amounts, each with its wire. Exactly one wire is true.
_Part = list[tuple[int, Wire]]

# clingo adds weights in 32 bits. This also keeps sums exact in floating point.
_MAX_WEIGHT = 2**30


@dataclass(frozen=True, slots=True)
class Sum:
    """The sum of `parts`, which is `least` plus the positive weights of the true wires."""

    parts: list[_Part]
    least: int
    weighted: list[tuple[Wire, int]]

    def totals(self, most: int) -> list[int]:
        """Return the values that the parts can add up to, stopping once there are over `most`."""
        totals = {0}
        for part in self.parts:
            before, totals = totals, set()
            for amount, _ in part:
                totals.update(total + amount for total in before)
                if len(totals) > most:
                    return [*totals]
        return sorted(totals)


Term = ValueWires | Sum


def add(terms: Sequence[tuple[int, Term]]) -> Sum | None:
    """Sum each term times its factor; None if a value is not a small whole number."""
    found = [_parts(term) for _, term in terms]
    if not all(found):
        return None
    return _sum(
        [
            [(factor * amount, wire) for amount, wire in part]
            for (factor, _), parts in zip(terms, found, strict=True)
            for part in parts
        ]
    )


def scale(terms: Sequence[Term]) -> Sum | None:
    """Multiply a sum by a whole constant; None for any other product."""
    if len(terms) == 2:
        for total, factor in (terms, terms[::-1]):
            is_constant = isinstance(factor, dict) and len(factor) == 1
            if isinstance(total, Sum) and is_constant and (parts := _parts(factor)):
                return add([(parts[0][0][0], total)])
    return None


def difference(high: Term, low: Term, *, is_strict: bool) -> Sum | None:
    """Return a sum that is 0 or more exactly when `high` >= `low`, or, if strict, > `low`."""
    above, below = _parts(high), _parts(low)
    # Against a whole number, the other side can be rounded without changing the result.
    if above and not below:
        below = _parts(low, math.floor if is_strict else math.ceil)
    elif below and not above:
        above = _parts(high, math.ceil if is_strict else math.floor)
    if not above or not below:
        return None
    taken = [[(-amount, wire) for amount, wire in part] for part in below]
    total = _sum([*above, *taken])
    if total is None or not is_strict:
        return total
    return Sum(total.parts, total.least - 1, total.weighted)


def _parts(term: Term, rounding: Callable[[Any], int] | None = None) -> list[_Part]:
    """Return a term as the parts of a sum; none if it has text, or fractions and no `rounding`."""
    if isinstance(term, Sum):
        return term.parts
    if not all(map(is_number, term)):
        return []
    if rounding is None:
        if any(value != int(value) for value in term):
            return []
        rounding = int
    return [[(rounding(value), wire) for value, wire in term.items()]]


def _sum(parts: list[_Part]) -> Sum | None:
    floors = [min(part)[0] for part in parts]
    weighted = [
        (wire, amount - floor)
        for floor, part in zip(floors, parts, strict=True)
        for amount, wire in part
        if amount > floor
    ]
    if sum(map(abs, floors)) + sum(weight for _, weight in weighted) > _MAX_WEIGHT:
        return None
    return Sum(parts, sum(floors), weighted)
