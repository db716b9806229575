"""The ways in which an equation gives a value, as sets of its parents' values."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import product
from operator import eq
from typing import TYPE_CHECKING, Any

from ratherthan import language
from ratherthan.causal.circuits.gates import check_time
from ratherthan.language import Apply, Expression

if TYPE_CHECKING:
    from ratherthan.causal.structure import Variable

MOST_IMPLICANTS = 128
_MOST_EVENTS = 2**15

# The bits of some events, and those of the same variables' other values.
Implicant = tuple[int, int]


class TooCostlyError(Exception):
    """A direct search would take longer than the solver does."""


class Implicants:
    """Gives each *event*, a variable at a value, a bit. The variables come readers first.

    Raises
    ------
    TooWideError
        If there are too many events, or too many ways for one.
    """

    def __init__(self, variables: Sequence[Variable], target: Expression) -> None:
        if sum(len(variable.domain) for variable in variables) > _MOST_EVENTS:
            raise TooCostlyError
        self.events = [(each.name, value) for each in variables for value in each.domain]
        self.places = {event: place for place, event in enumerate(self.events)}
        self.known: dict[int | None, list[Implicant]] = {}
        self._variables, self._target = {each.name: each for each in variables}, target

    def learn(self, place: int | None, ends_at: float) -> list[Implicant]:
        """The ways to an event, or with None to the target. Every case falls under one of them."""
        if place is None:
            ways = self._truth(self._target, True, ends_at)
        else:
            name, value = self.events[place]
            match self._variables[name].expression:
                case None:
                    ways = []
                case Apply("and" | "or" | "not") as logic:
                    ways = self._truth(logic, value, ends_at) if value in (False, True) else []
                case other:
                    ways = self._cases(other, partial(eq, value), ends_at)
        self.known[place] = ways
        return ways

    def _truth(self, node: Expression, is_true: bool, ends_at: float) -> list[Implicant]:
        match node:
            case Apply("not", (operand,)):
                return self._truth(operand, not is_true, ends_at)
            case Apply("and" | "or" as operator, operands):
                parts = [self._truth(operand, is_true, ends_at) for operand in operands]
                if (operator == "and") == is_true:
                    return reduce(_both, parts)
                return [way for part in parts for way in part]
        return self._cases(node, lambda value: language.is_true(value) == is_true, ends_at)

    def _cases(
        self, node: Expression, fits: Callable[[Any], bool], ends_at: float
    ) -> list[Implicant]:
        names = language.names(node)
        domains = [self._variables[name].domain for name in names]
        if math.prod(map(len, domains)) > MOST_IMPLICANTS:
            raise TooCostlyError
        every = sum(
            1 << self.places[n, value] for n in names for value in self._variables[n].domain
        )
        ways = []
        for values in product(*domains):
            check_time(ends_at)
            case = dict(zip(names, values, strict=True))
            if fits(language.evaluate(node, case)):
                bits = sum(1 << self.places[event] for event in case.items())
                ways.append((bits, every ^ bits))
        return ways


def _both(ways: list[Implicant], others: list[Implicant]) -> list[Implicant]:
    if len(ways) * len(others) > MOST_IMPLICANTS:
        raise TooCostlyError
    return [
        (bits | more, clash | further)
        for bits, clash in ways
        for more, further in others
        if not clash & more
    ]
