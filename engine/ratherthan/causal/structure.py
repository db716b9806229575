"""Variables and their equations, checked to be finite, acyclic and closed over their domains."""

import reprlib
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import networkx as nx

from ratherthan import language
from ratherthan.causal.circuits.compiler import Compiler
from ratherthan.causal.circuits.gates import Circuit, Solver
from ratherthan.causal.cone import Subgraph
from ratherthan.causal.outcomes import CachedExpression
from ratherthan.errors import ModelError, QuestionError
from ratherthan.language import Apply, Expression, ExpressionError
from ratherthan.language.tree import EQUALITIES
from ratherthan.search.deadline import OutOfTimeError

World = Mapping[str, Any]
_Kept = TypeVar("_Kept")

CHECK_SECONDS = 20
_MOST_REMEMBERED = 8
_LOGIC = ("and", "or", "not", *EQUALITIES)


class CausalModelError(ModelError):
    """A causal model is ill-formed. `variable` is the one at fault, if any is."""

    def __init__(self, message: str, variable: str | None = None) -> None:
        super().__init__(message)
        self.variable = variable


@dataclass(frozen=True, slots=True)
class Variable:
    """A variable. An input has no equation. `domain` gives each value's own spelling: 1 or True."""

    name: str
    label: str
    domain: Mapping[Any, Any]
    equation: str | None
    expression: Expression | None
    parents: tuple[str, ...]

    @property
    def values(self) -> tuple[Any, ...]:
        return tuple(self.domain)

    def own(self, value: Any) -> Any:
        """The domain's spelling of a value.

        Raises
        ------
        QuestionError
            If the variable cannot take it.
        """
        try:
            return self.domain[value]
        except (KeyError, TypeError):
            raise QuestionError(self.lacks(value)) from None

    def lacks(self, value: Any) -> str:
        return f"{self.name!r} has no value {brief(value)}; its values are {brief([*self.domain])}."


def brief(value: Any) -> str:
    shortener = reprlib.Repr()
    shortener.maxlist, shortener.maxstring, shortener.maxlevel = 10, 60, 2
    return shortener.repr(value)


@contextmanager
def naming_variable(name: str) -> Iterator[None]:
    """Name the variable in a refusal of its equation."""
    try:
        yield
    except ExpressionError as error:
        raise CausalModelError(f"The equation of {name!r}: {error}", name) from None
    except ModelError as error:
        raise CausalModelError(str(error), name) from None


def _remember(latest: dict[Any, _Kept], key: Any, value: _Kept) -> _Kept:
    if len(latest) >= _MOST_REMEMBERED:
        latest.clear()
    latest[key] = value
    return value


class Structure:
    """The variables, the graph of what each equation reads, and the worlds that follow."""

    def __init__(self, variables: Iterable[Variable]) -> None:
        self.variables = {variable.name: variable for variable in variables}
        self.places = {name: place for place, name in enumerate(self.variables)}
        self.labels = {name: variable.label for name, variable in self.variables.items()}
        self.inputs = tuple(name for name, each in self.variables.items() if not each.equation)
        self._kinds = {name: language.kind_of(each.domain) for name, each in self.variables.items()}
        self.graph: nx.DiGraph[str] = nx.DiGraph()
        self.graph.add_nodes_from(self.variables)
        self.graph.add_edges_from(
            (parent, name) for name, each in self.variables.items() for parent in each.parents
        )
        ends_at = time.monotonic() + CHECK_SECONDS
        for name, variable in self.variables.items():
            with naming_variable(name):
                self._check_equation(variable, ends_at)
        # A variable's rank is above its parents'.
        self.ranks = {name: rank for rank, name in enumerate(self._sorted())}
        self.equations = {
            name: CachedExpression(each.expression, each.parents, each.domain.__getitem__)
            for name in self.ranks
            if (each := self.variables[name]).expression is not None
        }
        # The latest statements, as one is usually asked about in many contexts.
        self._formulas: dict[str, Expression] = {}
        self._cones: dict[Expression, Subgraph] = {}

    def variable(self, name: Any) -> Variable:
        if not isinstance(name, str) or name not in self.variables:
            raise QuestionError(f"The model has no variable {brief(name)}.")
        return self.variables[name]

    def solve(self, context: World, interventions: World | None = None) -> dict[str, Any]:
        """Every variable's value, given each input's, with `interventions` overriding equations."""
        given = self.setting(context, "context")
        if not self.equations.keys().isdisjoint(given):
            computed = next(name for name in given if name in self.equations)
            raise QuestionError(f"The context sets {computed!r}, which its equation decides.")
        if interventions:
            given |= self.setting(interventions, "intervention")
        if missing := [name for name in self.inputs if name not in given]:
            raise QuestionError(f"The context gives no value for the input {missing[0]!r}.")
        world = self.variables | given
        variable_value_text = world.__getitem__
        for name, equations in self.equations.items():
            if name not in given:
                world[name] = equations[tuple(map(variable_value_text, equations.names))]
        return world

    def holds(self, formula: str, context: World, interventions: World | None = None) -> bool:
        """Whether a causal formula, [interventions] formula, is true in the context."""
        return language.holds(self.formula(formula), self.solve(context, interventions))

    def compute(self, name: str, world: World) -> Any:
        """What the variable's equation gives for these values of its parents."""
        if (equations := self.equations.get(name)) is None:
            return world[name]
        return equations[tuple(map(world.__getitem__, equations.names))]

    def formula(self, text: str, role: str = "formula") -> Expression:
        """Read a statement about the variables. `role` names it in a refusal."""
        if isinstance(text, str) and (formula := self._formulas.get(text)):
            return formula
        try:
            formula = language.parse(text)
            language.check(formula, self._kinds, condition=True)
        except ExpressionError as error:
            raise QuestionError(f"The {role}: {error}") from None
        for name, value in language.compared_values(formula):
            self.variables[name].own(value)
        return _remember(self._formulas, text, formula)

    def subgraph(self, target: Expression) -> Subgraph:
        """What bears on a statement."""
        return self._cones.get(target) or _remember(self._cones, target, Subgraph(self, target))

    def upstream(self, names: Iterable[str]) -> list[str]:
        """These variables and all their ancestors, parents first."""
        return self._closure(names, self.graph.predecessors)

    def downstream(self, names: Iterable[str]) -> list[str]:
        """These variables and all their descendants, parents first."""
        return self._closure(names, self.graph.successors)

    def _closure(self, names: Iterable[str], neighbours: Any) -> list[str]:
        found = set(names)
        waiting = [*found]
        while waiting:
            new = [name for name in neighbours(waiting.pop()) if name not in found]
            found.update(new)
            waiting += new
        return sorted(found, key=self.ranks.__getitem__)

    def setting(self, setting: World, role: str) -> dict[str, Any]:
        """Check values against their domains. `role` names them in a refusal."""
        if not isinstance(setting, Mapping):
            raise QuestionError(f"The {role} must map variables to values, not {brief(setting)}.")
        try:
            return {name: self.variables[name].domain[value] for name, value in setting.items()}
        except (KeyError, TypeError):  # go through them again, to name the one at fault
            return {name: self.variable(name).own(value) for name, value in setting.items()}

    def _sorted(self) -> list[str]:
        try:
            return list(nx.topological_sort(self.graph))
        except nx.NetworkXUnfeasible:
            loops = (
                part
                for part in nx.strongly_connected_components(self.graph)
                if len(part) > 1 or self.graph.has_edge(*part, *part)
            )
            # Searching the whole graph for a cycle can take quadratic time.
            loop = next(loops)
            start = next(name for name in self.variables if name in loop)
            names = [edge[0] for edge in nx.find_cycle(self.graph.subgraph(loop), start)]
            path = " -> ".join([*map(repr, names[:10]), *["..."] * (len(names) > 10)])
            message = f"{names[0]!r} depends on itself: {path} -> {names[0]!r} is a cycle."
            raise CausalModelError(message, names[0]) from None

    def _check_equation(self, variable: Variable, ends_at: float) -> None:
        expression, subject = variable.expression, f"The equation of {variable.name!r}"
        if expression is None:
            return
        language.check(expression, self._kinds)
        for name, value in language.compared_values(expression):
            if isinstance(value, str) and value not in self.variables[name].domain:
                raise ExpressionError(self.variables[name].lacks(value))
        # Most equations of a large model are plain logic, which needs no compiling to be judged.
        is_logic = isinstance(expression, Apply) and all(
            node.operator in _LOGIC for node in language.walk(expression) if isinstance(node, Apply)
        )
        if is_logic and True in variable.domain and False in variable.domain:
            return
        try:
            stray = self._stray(variable, expression, ends_at)
        except OutOfTimeError:
            message = f"{subject} was not checked in the {CHECK_SECONDS} seconds that a model gets."
            raise ModelError(message) from None
        if stray is not None:
            value = language.evaluate(expression, stray)
            value = int(value) if isinstance(value, float) and value.is_integer() else value
            when = " and ".join(f"{name} is {each!r}" for name, each in [*stray.items()][:10])
            raise ModelError(
                f"{subject} gives {'no value' if value is None else brief(value)}"
                f"{when and f' when {when}'}, but its values are {brief([*variable.domain])}."
            )

    def _stray(self, variable: Variable, expression: Expression, ends_at: float) -> World | None:
        """Parents' values that lead out of the domain. An intervention can set any of them."""
        circuit = Circuit()
        compiler = Compiler(circuit, ends_at)
        world = {name: compiler.free(self.variables[name].values) for name in variable.parents}
        cases = compiler.equation(expression, world, variable.name)
        outside = [wire for value, wire in cases.items() if value not in variable.domain]
        if not outside:
            return None
        for name, parent in world.items():
            for value, wire in parent.items():
                circuit.tagged(wire, (name, value))
        circuit.forbid(-circuit.any(outside))
        with Solver(circuit, ends_at) as solver:
            found = solver.first()
        return None if found is None else dict(found)
