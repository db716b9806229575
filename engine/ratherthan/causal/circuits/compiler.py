"""Expressions to gates, node by node, so that no variable is tabulated over all its parents."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial, reduce
from itertools import pairwise
from typing import Any

from ratherthan.causal.circuits import sums
from ratherthan.causal.circuits.gates import FALSE, TRUE, Circuit, Wire, check_time
from ratherthan.causal.circuits.sums import Sum, Term, ValueWires
from ratherthan.errors import ModelError
from ratherthan.language import Expression, Literal, Name, Operator, is_true, operate
from ratherthan.language.tree import ORDERINGS, Lookup

MAX_STEPS = 500_000
_SMALL_TABLE = 64


class Compiler:
    """Adds expressions to a circuit."""

    def __init__(self, circuit: Circuit, ends_at: float) -> None:
        self.circuit, self._ends_at = circuit, ends_at
        self._subject, self._steps = "", 0

    def free(self, values: Sequence[Any]) -> ValueWires:
        """A variable that may take any of these values."""
        wires = [self.circuit.choice() for _ in values[1:]]
        self.circuit.at_most_one(wires)
        return dict(zip(values, [-self.circuit.any(wires), *wires], strict=True))

    def equation(
        self, expression: Expression, world: Mapping[str, ValueWires], name: str
    ) -> ValueWires:
        """The value of a variable's equation."""
        return self._cases(self._start(expression, world, f"The equation of {name!r}"))

    def truth(self, formula: Expression, world: Mapping[str, ValueWires]) -> Wire:
        return self._truth(self._start(formula, world, "The question"))

    def equal(self, left: ValueWires, right: ValueWires) -> Wire:
        if len(left) > len(right):
            left, right = right, left
        both = [self.circuit.all((left[value], right[value])) for value in left if value in right]
        return self.circuit.any(both)

    def merge(self, ways: Mapping[Any, Sequence[Wire]]) -> ValueWires:
        """Cases, from all the ways in which each value comes about."""
        if len(ways) == 2:
            one, other = ways
            return _either(self.circuit.any(ways[one]), one, other)
        cases = {value: self.circuit.any(wires) for value, wires in ways.items()}
        return {value: wire for value, wire in cases.items() if wire != FALSE}

    def _start(self, expression: Expression, world: Mapping[str, ValueWires], subject: str) -> Term:
        check_time(self._ends_at)
        self._subject, self._steps = subject, 0
        return self._term(expression, world)

    def _term(self, node: Expression, world: Mapping[str, ValueWires]) -> Term:
        if isinstance(node, Name | Lookup):
            return world[node.name]
        if isinstance(node, Literal):
            return {node.value: TRUE}
        operator, circuit = node.operator, self.circuit
        terms = [self._term(operand, world) for operand in node.operands]
        match operator:
            case "and":
                return _either(circuit.all(map(self._truth, terms)))
            case "or":
                return _either(circuit.any(map(self._truth, terms)))
            case "not":
                return _either(-self._truth(terms[0]))
            case "==" | "in":
                return _either(circuit.any([self._equal(terms[0], item) for item in terms[1:]]))
            case "!=":
                return _either(-self._equal(*terms))
            case "if":
                return self._choose(terms)
            case "+" if total := sums.add([(1, term) for term in terms]):
                return total
            case "neg" if isinstance(terms[0], Sum) and (total := sums.add([(-1, terms[0])])):
                return total
            case "*" if total := sums.scale(terms):
                return total
            case _ if operator in ORDERINGS and (wire := self._order(operator, *terms)):
                return _either(wire)
        cases = [*map(self._cases, terms)]
        if len(cases) == 1:
            self._spend(len(cases[0]))
            ways = defaultdict(list)
            for value, wire in cases[0].items():
                ways[operate(operator, value)].append(wire)
            return self.merge(ways)
        return reduce(partial(self._table, operator), cases)

    def _truth(self, term: Term) -> Wire:
        cases = self._cases(term)
        if len(cases) == 2 and True in cases and False in cases:
            return cases[True]
        self._spend(len(cases))
        return self.circuit.any([wire for value, wire in cases.items() if is_true(value)])

    def _equal(self, left: Term, right: Term) -> Wire:
        if isinstance(left, Sum) or isinstance(right, Sum):
            below, above = self._order("<=", left, right), self._order(">=", left, right)
            if below and above:
                return self.circuit.all((below, above))
        left, right = self._cases(left), self._cases(right)
        self._spend(min(len(left), len(right)))
        return self.equal(left, right)

    def _order(self, operator: Operator, left: Term, right: Term) -> Wire | None:
        """An ordering as one threshold, or None where a table is needed or is small."""
        sizes = [len(term.weighted if isinstance(term, Sum) else term) for term in (left, right)]
        if isinstance(left, dict) and isinstance(right, dict) and math.prod(sizes) <= _SMALL_TABLE:
            return None
        self._spend(sum(sizes))
        high, low = (left, right) if operator in (">", ">=") else (right, left)
        if gap := sums.gap(high, low, is_strict=operator in ("<", ">")):
            return self.circuit.at_least(-gap.least, gap.weighted)
        return None

    def _choose(self, terms: list[Term]) -> ValueWires:
        ways, pending = defaultdict(list), TRUE
        tests = [*map(self._truth, terms[:-1:2]), TRUE]
        for test, term in zip(tests, [*terms[1::2], terms[-1]], strict=True):
            taken = self.circuit.all((pending, test))
            pending = self.circuit.all((pending, -test))
            cases = self._cases(term) if taken != FALSE else {}
            self._spend(len(cases))
            for value, wire in cases.items():
                ways[value].append(self.circuit.all((taken, wire)))
        return self.merge(ways)

    def _table(self, operator: Operator, left: ValueWires, right: ValueWires) -> ValueWires:
        self._spend(len(left) * len(right))
        ways = defaultdict(list)
        for first, wire in left.items():
            check_time(self._ends_at)
            by_result = defaultdict(list)
            for second, other in right.items():
                by_result[operate(operator, first, second)].append(other)
            for result, others in by_result.items():
                partner = TRUE if len(by_result) == 1 else self.circuit.any(others)
                ways[result].append(self.circuit.all((wire, partner)))
        return self.merge(ways)

    def _cases(self, term: Term) -> ValueWires:
        if isinstance(term, dict):
            return term
        totals = term.totals(MAX_STEPS // max(len(term.weighted), 1))
        self._spend(len(totals) * len(term.weighted))
        reached = [self.circuit.at_least(total - term.least, term.weighted) for total in totals]
        wires = (self.circuit.all((this, -above)) for this, above in pairwise([*reached, FALSE]))
        return dict(zip(totals, wires, strict=True))

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise ModelError(
                f"{self._subject} combines more than {MAX_STEPS:,} values along the way. Use fewer "
                "values, or whole numbers in long sums."
            )
        if steps > _SMALL_TABLE:
            check_time(self._ends_at)


def _either(wire: Wire, when_true: Any = True, when_false: Any = False) -> ValueWires:
    if wire in (TRUE, FALSE):
        return {when_true if wire == TRUE else when_false: TRUE}
    return {when_true: wire, when_false: -wire}
