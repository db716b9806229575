"""A causal model's variables and equations, checked to be acyclic and to stay in their domains."""

import heapq
import reprlib
import time
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import networkx as nx

from ratherthan import language
from ratherthan.causal.circuits.compiler import Compiler
from ratherthan.causal.circuits.gates import Circuit, Solver
from ratherthan.errors import ModelError, QuestionError
from ratherthan.language import Apply, Expression, ExpressionError
from ratherthan.language.tree import EQUALITIES
from ratherthan.search.deadline import OutOfTimeError

World = Mapping[str, Any]

CHECK_SECONDS = 20
_MOST_CACHED_FORMULAS = 8
_MOST_CACHED_NAMES = 8
_MOST_CACHED_CASES = 64
_LOGIC = ("and", "or", "not", *EQUALITIES)


class CausalModelError(ModelError):
    """A causal model is ill-formed. `variable` is the one at fault, if any is."""

    def __init__(self, message: str, variable: str | None = None) -> None:
        super().__init__(message)
        self.variable = variable


@dataclass(frozen=True, slots=True)
class Variable:
    """A variable; an input has no equation.

    `domain` maps each value to itself, so that looking up 1 gives True where the model says True.
    """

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
        """Return a value as the domain spells it.

        Raises
        ------
        QuestionError
            If the variable cannot take it.
        """
        try:
            return self.domain[value]
        except (KeyError, TypeError):
            raise QuestionError(self.unknown_value_message(value)) from None

    def unknown_value_message(self, value: Any) -> str:
        return f"{self.name!r} has no value {brief(value)}; its values are {brief([*self.domain])}."


def brief(value: Any) -> str:
    """Return a `repr` that is short enough for a message."""
    shortener = reprlib.Repr()
    shortener.maxlist, shortener.maxstring, shortener.maxlevel = 10, 60, 2
    return shortener.repr(value)


@contextmanager
def naming_variable(name: str) -> Iterator[None]:
    """Turn an error in a variable's equation into a `CausalModelError` that names it."""
    try:
        yield
    except ExpressionError as error:
        raise CausalModelError(f"The equation of {name!r}: {error}", name) from None
    except ModelError as error:
        raise CausalModelError(str(error), name) from None


class CachedExpression(dict[tuple[Any, ...], Any]):
    """An expression as a mapping from the values of its `names` to its result.

    Results pass through `convert`. The first few are cached, if the expression reads few names.
    """

    __slots__ = ("_convert", "_expression", "names")

    def __init__(
        self, expression: Expression, names: Sequence[str], convert: Callable[[Any], Any]
    ) -> None:
        self._expression, self.names, self._convert = expression, names, convert

    def __missing__(self, values: tuple[Any, ...]) -> Any:
        world = dict(zip(self.names, values, strict=True))
        outcome = self._convert(language.evaluate(self._expression, world))
        if len(values) <= _MOST_CACHED_NAMES and len(self) < _MOST_CACHED_CASES:
            self[values] = outcome
        return outcome


class Structure:
    """A model's variables and equations, without its questions.

    Attributes
    ----------
    name : str
        What the model is called; empty if it has no name.
    variables, labels : dict
        Each `Variable`, and its label, by name.
    inputs : tuple of str
        The variables that have no equation.
    graph : networkx.DiGraph
        Has an edge from each variable to those whose equations read it.
    places, ranks : dict
        Each variable's index in the model's own order, and in one that puts parents first.
    """

    def __init__(self, variables: Iterable[Variable]) -> None:
        self.name = ""
        self.variables = {variable.name: variable for variable in variables}
        self.places = {name: index for index, name in enumerate(self.variables)}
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
        self.ranks = {name: rank for rank, name in enumerate(self._topological_order())}
        self.equations = {
            name: CachedExpression(each.expression, each.parents, each.domain.__getitem__)
            for name in self.ranks
            if (each := self.variables[name]).expression is not None
        }
        # The latest statements, as one is usually asked about in many contexts.
        self._formulas: dict[str, Expression] = {}

    def variable(self, name: Any) -> Variable:
        """Return a variable, or raise `QuestionError` if there is none of that name."""
        if not isinstance(name, str) or name not in self.variables:
            raise QuestionError(f"The model has no variable {brief(name)}.")
        return self.variables[name]

    def solve(self, context: World, interventions: World | None = None) -> dict[str, Any]:
        """Compute every variable's value.

        Parameters
        ----------
        context : mapping
            The value of each input.
        interventions : mapping, optional
            Values that override the variables' equations.

        Returns
        -------
        dict
            The world: each variable's value.

        Examples
        --------
        >>> from ratherthan import CausalModel
        >>> from ratherthan_datasets.causal_models import MODELS
        >>> fire = CausalModel.from_dict(MODELS["fire"].spec)
        >>> fire.solve({"L": True, "MD": False})
        {'L': True, 'MD': False, 'FF': True}
        """
        given = self.setting(context, "context")
        if not self.equations.keys().isdisjoint(given):
            computed = next(name for name in given if name in self.equations)
            raise QuestionError(f"The context sets {computed!r}, which its equation decides.")
        if interventions:
            given |= self.setting(interventions, "intervention")
        if missing := [name for name in self.inputs if name not in given]:
            raise QuestionError(f"The context gives no value for the input {missing[0]!r}.")
        world = self.variables | given
        value_of = world.__getitem__
        for name, equation in self.equations.items():
            if name not in given:
                world[name] = equation[tuple(map(value_of, equation.names))]
        return world

    def holds(self, formula: str, context: World, interventions: World | None = None) -> bool:
        """Test a formula in the world that `solve` gives.

        Parameters
        ----------
        formula : str
            An expression over the variables.
        context, interventions : mapping
            As for `solve`.

        Returns
        -------
        bool

        Examples
        --------
        >>> from ratherthan import CausalModel
        >>> from ratherthan_datasets.causal_models import MODELS
        >>> fire = CausalModel.from_dict(MODELS["fire"].spec)
        >>> fire.holds("FF", {"L": True, "MD": False}, interventions={"L": False})
        False
        """
        return language.holds(self.formula(formula), self.solve(context, interventions))

    def compute(self, name: str, world: World) -> Any:
        """Return what a variable's equation gives for its parents' values in `world`."""
        if (equation := self.equations.get(name)) is None:
            return world[name]
        return equation[tuple(map(world.__getitem__, equation.names))]

    def formula(self, text: str, role: str = "formula") -> Expression:
        """Parse and check a statement about the variables. `role` names it in an error."""
        if isinstance(text, str) and (formula := self._formulas.get(text)):
            return formula
        try:
            formula = language.parse(text)
            language.check(formula, self._kinds, condition=True)
        except ExpressionError as error:
            raise QuestionError(f"The {role}: {error}") from None
        for name, value in language.compared_values(formula):
            self.variables[name].own(value)
        if len(self._formulas) >= _MOST_CACHED_FORMULAS:
            self._formulas.clear()
        self._formulas[text] = formula
        return formula

    def upstream(self, names: Iterable[str]) -> list[str]:
        """Return these variables and all their ancestors, parents first."""
        return self._closure(names, self.graph.predecessors)

    def downstream(self, names: Iterable[str]) -> list[str]:
        """Return these variables and all their descendants, parents first."""
        return self._closure(names, self.graph.successors)

    def _closure(
        self, names: Iterable[str], neighbours: Callable[[str], Iterable[str]]
    ) -> list[str]:
        found = set(names)
        waiting = [*found]
        while waiting:
            new = [name for name in neighbours(waiting.pop()) if name not in found]
            found.update(new)
            waiting += new
        return sorted(found, key=self.ranks.__getitem__)

    def setting(self, setting: World, role: str) -> dict[str, Any]:
        """Check values against their domains. `role` names them in an error."""
        if not isinstance(setting, Mapping):
            raise QuestionError(f"The {role} must map variables to values, not {brief(setting)}.")
        try:
            return {name: self.variables[name].domain[value] for name, value in setting.items()}
        except (KeyError, TypeError):  # go through them again, to name the one at fault
            return {name: self.variable(name).own(value) for name, value in setting.items()}

    def _topological_order(self) -> list[str]:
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
            path = " -> ".join(map(repr, names[:10]))
            if len(names) > 10:
                path += " -> ..."
            message = f"{names[0]!r} depends on itself: {path} -> {names[0]!r} is a cycle."
            raise CausalModelError(message, names[0]) from None

    def _check_equation(self, variable: Variable, ends_at: float) -> None:
        expression, subject = variable.expression, f"The equation of {variable.name!r}"
        if expression is None:
            return
        language.check(expression, self._kinds)
        for name, value in language.compared_values(expression):
            if isinstance(value, str) and value not in self.variables[name].domain:
                raise ExpressionError(self.variables[name].unknown_value_message(value))
        # Most equations of a large model are plain logic, which needs no compiling to be judged.
        is_logic = isinstance(expression, Apply) and all(
            node.operator in _LOGIC for node in language.walk(expression) if isinstance(node, Apply)
        )
        if is_logic and True in variable.domain and False in variable.domain:
            return
        try:
            parents = self._parents_leaving_domain(variable, expression, ends_at)
        except OutOfTimeError:
            message = f"{subject} was not checked in the {CHECK_SECONDS} seconds that a model gets."
            raise ModelError(message) from None
        if parents is not None:
            value = language.evaluate(expression, parents)
            value = int(value) if isinstance(value, float) and value.is_integer() else value
            when = " and ".join(f"{name} is {each!r}" for name, each in [*parents.items()][:10])
            when = f" when {when}" if when else ""
            raise ModelError(
                f"{subject} gives {'no value' if value is None else brief(value)}"
                f"{when}, but its values are {brief([*variable.domain])}."
            )

    def _parents_leaving_domain(
        self, variable: Variable, expression: Expression, ends_at: float
    ) -> World | None:
        """Find parents' values that give a value outside the domain. Interventions can set any."""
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


class Situation:
    """A model, and the world that a context gives it."""

    def __init__(self, model: Structure, context: World) -> None:
        self.model = model
        self.world = model.solve(context)

    def actual(self, names: Iterable[str]) -> dict[str, Any]:
        """Return these variables' values, in the model's order."""
        return {name: self.world[name] for name in sorted(names, key=self.model.places.__getitem__)}

    def after(self, setting: World) -> ChainMap[str, Any]:
        """Return the world under an intervention. Its first map holds the values that differ."""
        model, actual = self.model, self.world
        world: ChainMap[str, Any] = ChainMap({}, actual)
        waiting = sorted((model.ranks[name], name) for name in setting)
        seen = set(setting)
        while waiting:
            _, name = heapq.heappop(waiting)
            value = setting[name] if name in setting else model.compute(name, world)
            if value != actual[name]:
                world[name] = value
                for child in model.graph.successors(name):
                    if child not in seen:
                        seen.add(child)
                        heapq.heappush(waiting, (model.ranks[child], child))
        return world
