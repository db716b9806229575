"""The two sides of a claim, and circuits that range over contexts and interventions."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from ratherthan import language
from ratherthan.causal import phrases
from ratherthan.causal.circuits.compiler import Compiler
from ratherthan.causal.circuits.gates import FALSE, Circuit, Solver, Wire
from ratherthan.causal.circuits.sums import ValueWires
from ratherthan.causal.questions.claims.result import Clause
from ratherthan.causal.structure import Situation, Structure, World
from ratherthan.language import Apply, Expression, Literal

# Decides a clause, or raises OutOfTimeError at a moment on the monotonic clock.
ClauseTest = Callable[[float], Clause]
# The value wires of each variable.
SymbolicWorld = dict[str, ValueWires]
# For each variable, whether it is set, and to what.
Overrides = Mapping[str, tuple[Wire, ValueWires]]

_OVERRIDDEN = language.parse("given if is_set else own")


@dataclass(frozen=True, slots=True)
class ClaimSide:
    """One half of a claim: `events` offered as the cause of a `statement` in a situation.

    The listener, if there is one, allows the contexts that satisfy `knows`.
    """

    situation: Situation
    statement: Expression
    events: World
    knows: Expression = field(default=Literal(True))

    @property
    def model(self) -> Structure:
        return self.situation.model

    @property
    def denial(self) -> Expression:
        return Apply("not", (self.statement,))

    @property
    def statement_text(self) -> str:
        return phrases.statement(self.statement, self.model.labels)

    def events_text(self, events: World | None = None, verb: str = "is") -> str:
        """Word the claim's events, or others."""
        return phrases.events(self.events if events is None else events, self.model.labels, verb)

    def contrast(self, actual: World, instead: World) -> str:
        return phrases.contrast(actual, instead, self.model.labels)

    def only(self, names: Collection[str]) -> Self:
        """Return the same side with only some of its events."""
        return replace(self, events={name: self.events[name] for name in names})

    def context_text(self, context: World) -> str:
        """Name a context by how it departs from the actual one."""
        actual = self.situation.world
        moved = {name: value for name, value in context.items() if value != actual[name]}
        if not moved:
            return "the actual case"
        rest = ", other inputs as they are" if len(moved) < len(context) else ""
        return f"the case where {self.events_text(moved)}{rest}"


class WorldCircuit:
    """Several worlds in one circuit. A solution gives their contexts and interventions."""

    def __init__(self, ends_at: float) -> None:
        self.circuit, self.ends_at = Circuit(), ends_at
        self._compiler = Compiler(self.circuit, ends_at)
        self.truth, self.equal = self._compiler.truth, self._compiler.equal
        self._settings = 0

    def free(self, side: ClaimSide, names: Iterable[str]) -> SymbolicWorld:
        """Add variables that take any values. The solver tries the actual ones first."""
        actual, variables = side.situation.world, side.model.variables
        return {
            name: self._compiler.free(
                sorted(variables[name].domain, key=lambda value: value != actual[name])
            )
            for name in names
        }

    def allowed(self, side: ClaimSide) -> SymbolicWorld:
        """Add the world of any context that the listener allows. Solutions report it."""
        inputs = self.free(side, side.model.inputs)
        self._report(inputs)
        world = self.run(side.model, inputs, {})
        self.demand(self.truth(side.knows, world))
        return world

    def intervention(self, side: ClaimSide, names: Iterable[str]) -> Overrides:
        """Add any setting of any of these variables. Solutions report it."""
        circuit, free = self.circuit, self.free(side, names)
        overrides = {name: (circuit.choice(), cases) for name, cases in free.items()}
        self._report(
            {
                name: {value: circuit.all((is_set, wire)) for value, wire in cases.items()}
                for name, (is_set, cases) in overrides.items()
            }
        )
        return overrides

    def run(self, model: Structure, inputs: SymbolicWorld, overrides: Overrides) -> SymbolicWorld:
        """Add the world that the model's equations give from these inputs and overrides."""
        world: SymbolicWorld = {}
        for name in model.ranks:
            expression = model.variables[name].expression
            own = self._compiler.equation(expression, world, name) if expression else inputs[name]
            if name in overrides:
                is_set, given = overrides[name]
                operands = {"is_set": {True: is_set, False: -is_set}, "given": given, "own": own}
                own = self._compiler.equation(_OVERRIDDEN, operands, name)
            world[name] = own
        return world

    def meets(self, world: SymbolicWorld, events: World) -> Wire:
        """Return a wire for whether all the events are true in a world."""
        return self.circuit.all(world[name].get(value, FALSE) for name, value in events.items())

    def demand(self, *wires: Wire) -> None:
        """Rule out the solutions in which any of these wires is false."""
        for wire in wires:
            self.circuit.forbid(-wire)

    def solver(self) -> Solver:
        return Solver(self.circuit, self.ends_at)

    def find(self, *wires: Wire) -> list[dict[str, Any]] | None:
        """Solve with these wires true, and return what `read` does; None if nothing solves it."""
        with self.solver() as solver:
            tags = solver.first(wires)
        return None if tags is None else self.read(tags)

    def read(self, tags: Iterable[tuple[int, str, Any]]) -> list[dict[str, Any]]:
        """Return a solution's contexts and interventions, in the order in which they were added."""
        settings: list[dict[str, Any]] = [{} for _ in range(self._settings)]
        for number, name, value in tags:
            settings[number][name] = value
        return settings

    def _report(self, setting: SymbolicWorld) -> None:
        for name, cases in setting.items():
            for value, wire in cases.items():
                self.circuit.tagged(wire, (self._settings, name, value))
        self._settings += 1


def difference(here: ClaimSide, there: ClaimSide) -> Clause:
    """Test CC4 and BC3: every variable differs between the two halves."""
    if same := {name: v for name, v in here.events.items() if there.events[name] == v}:
        return Clause(False, f"In both halves {here.events_text(same)}.")
    return Clause(True, "They have no value in common.")
