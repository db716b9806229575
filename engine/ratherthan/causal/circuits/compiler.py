"""Compile expressions to logic gates.

Problem: give each value that an expression can take a wire that is true exactly when it does.
Method: compile node by node, so that no variable is tabulated over all its parents. Logic becomes
gates, sums of whole numbers become thresholds, and other arithmetic a table of its two operands.
Invariant: exactly one of a node's value wires is true.
Cost: the product of the operands' value counts at each table; past `MAX_STEPS` it is refused.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial, reduce
from itertools import pairwise
from typing import Any

from ratherthan.causal.budget import check_time
from ratherthan.causal.circuits import sums
from ratherthan.causal.circuits.gates import FALSE, TRUE, Circuit, Wire
from ratherthan.causal.circuits.sums import Sum, Term, ValueWires
from ratherthan.errors import ModelError
from ratherthan.language import Expression, Literal, Name, Operator, is_true, operate
from ratherthan.language.tree import ORDERINGS, Lookup

MAX_STEPS = 500_000
_SMALL_TABLE = 64


class Compiler:
    """Adds expressions to a circuit. A `world` has the value wires of the names that they read."""

    def __init__(self, circuit: Circuit, ends_at: float) -> None:
        self.circuit, self._ends_at = circuit, ends_at
        self._subject, self._steps = "", 0

    def free(self, values: Sequence[Any]) -> ValueWires:
        """Add a variable that may take any of these values. The first is the default."""
        wires = [self.circuit.choice() for _ in values[1:]]
        self.circuit.at_most_one(wires)
        return dict(zip(values, [-self.circuit.any(wires), *wires], strict=True))

    def equation(
        self, expression: Expression, world: Mapping[str, ValueWires], name: str
    ) -> ValueWires:
        """Add the equation of the variable `name`, and return the wires of its values."""
        return self._cases(self._compile(expression, world, f"The equation of {name!r}"))

    def truth(self, formula: Expression, world: Mapping[str, ValueWires]) -> Wire:
        """Return a wire for whether a formula holds."""
        return self._truth(self._compile(formula, world, "The question"))

    def equal(self, left: ValueWires, right: ValueWires) -> Wire:
        """Return a wire for whether two nodes have the same value."""
        if len(left) > len(right):
            left, right = right, left
        both = [self.circuit.all((left[value], right[value])) for value in left if value in right]
        return self.circuit.any(both)

    def merge(self, sources: Mapping[Any, Sequence[Wire]]) -> ValueWires:
        """Return one wire for each value, given all the wires that lead to it."""
        if len(sources) == 2:
            one, other = sources
            return _two_valued(self.circuit.any(sources[one]), one, other)
        cases = {value: self.circuit.any(wires) for value, wires in sources.items()}
        return {value: wire for value, wire in cases.items() if wire != FALSE}

    def _compile(
        self, expression: Expression, world: Mapping[str, ValueWires], subject: str
    ) -> Term:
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
                return _two_valued(circuit.all(map(self._truth, terms)))
            case "or":
                return _two_valued(circuit.any(map(self._truth, terms)))
            case "not":
                return _two_valued(-self._truth(terms[0]))
            case "==" | "in":
                return _two_valued(circuit.any([self._equal(terms[0], item) for item in terms[1:]]))
            case "!=":
                return _two_valued(-self._equal(*terms))
            case "if":
                return self._choose(terms)
            case "+" if total := sums.add([(1, term) for term in terms]):
                return total
            case "neg" if isinstance(terms[0], Sum) and (total := sums.add([(-1, terms[0])])):
                return total
            case "*" if total := sums.scale(terms):
                return total
            case _ if operator in ORDERINGS and (wire := self._order(operator, *terms)):
                return _two_valued(wire)
        cases = [*map(self._cases, terms)]
        if len(cases) == 1:
            self._count_steps(len(cases[0]))
            sources = defaultdict(list)
            for value, wire in cases[0].items():
                sources[operate(operator, value)].append(wire)
            return self.merge(sources)
        return reduce(partial(self._table, operator), cases)

    def _truth(self, term: Term) -> Wire:
        cases = self._cases(term)
        if len(cases) == 2 and True in cases and False in cases:
            return cases[True]
        self._count_steps(len(cases))
        return self.circuit.any([wire for value, wire in cases.items() if is_true(value)])

    def _equal(self, left: Term, right: Term) -> Wire:
        if isinstance(left, Sum) or isinstance(right, Sum):
            below, above = self._order("<=", left, right), self._order(">=", left, right)
            if below and above:
                return self.circuit.all((below, above))
        left, right = self._cases(left), self._cases(right)
        self._count_steps(min(len(left), len(right)))
        return self.equal(left, right)

    def _order(self, operator: Operator, left: Term, right: Term) -> Wire | None:
        """Compile an ordering as one threshold; None where a table is needed or is small."""
        sizes = [len(term.weighted if isinstance(term, Sum) else term) for term in (left, right)]
        if isinstance(left, dict) and isinstance(right, dict) and math.prod(sizes) <= _SMALL_TABLE:
            return None
        self._count_steps(sum(sizes))
        high, low = (left, right) if operator in (">", ">=") else (right, left)
        if gap := sums.difference(high, low, is_strict=operator in ("<", ">")):
            return self.circuit.at_least(-gap.least, gap.weighted)
        return None

    def _choose(self, terms: list[Term]) -> ValueWires:
        """Compile an if-else chain, whose terms are tests and values by turns."""
        sources, pending = defaultdict(list), TRUE
        tests = [*map(self._truth, terms[:-1:2]), TRUE]
        for test, term in zip(tests, [*terms[1::2], terms[-1]], strict=True):
            taken = self.circuit.all((pending, test))
            pending = self.circuit.all((pending, -test))
            cases = self._cases(term) if taken != FALSE else {}
            self._count_steps(len(cases))
            for value, wire in cases.items():
                sources[value].append(self.circuit.all((taken, wire)))
        return self.merge(sources)

    def _table(self, operator: Operator, left: ValueWires, right: ValueWires) -> ValueWires:
        """Compile an operator by applying it to every pair of values."""
        self._count_steps(len(left) * len(right))
        sources = defaultdict(list)
        for first, wire in left.items():
            check_time(self._ends_at)
            by_result = defaultdict(list)
            for second, other in right.items():
                by_result[operate(operator, first, second)].append(other)
            for result, others in by_result.items():
                partner = TRUE if len(by_result) == 1 else self.circuit.any(others)
                sources[result].append(self.circuit.all((wire, partner)))
        return self.merge(sources)

    def _cases(self, term: Term) -> ValueWires:
        """Return a term's value wires, listing the totals of a sum."""
        if isinstance(term, dict):
            return term
        totals = term.totals(MAX_STEPS // max(len(term.weighted), 1))
        self._count_steps(len(totals) * len(term.weighted))
        reached = [self.circuit.at_least(total - term.least, term.weighted) for total in totals]
        wires = (self.circuit.all((this, -above)) for this, above in pairwise([*reached, FALSE]))
        return dict(zip(totals, wires, strict=True))

    def _count_steps(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise ModelError(
                f"{self._subject} combines more than {MAX_STEPS:,} values along the way. Use fewer "
                "values, or whole numbers in long sums."
            )
        if steps > _SMALL_TABLE:
            check_time(self._ends_at)


def _two_valued(wire: Wire, when_true: Any = True, when_false: Any = False) -> ValueWires:
    if wire in (TRUE, FALSE):
        return {when_true if wire == TRUE else when_false: TRUE}
    return {when_true: wire, when_false: -wire}
