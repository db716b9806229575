"""Search by circuit, for whatever direct search gives up on.

Problem: find the minimal sets of variables whose change makes a target true, and for one such set
the fewest other variables to hold at their actual values.
Method: compile the situation to a circuit whose choices change or hold variables, and whose
solutions reach the target. clingo minimises the changes, or the holds.
Invariant: every set found is forbidden from then on, with its supersets, so none comes twice.
Cost: the circuit is linear in the equations that a change can disturb. Each solve is NP-hard.
"""

from collections import defaultdict
from collections.abc import Collection, Generator, Mapping, Sequence
from contextlib import closing
from itertools import islice
from typing import Any, NamedTuple

from ratherthan import language
from ratherthan.causal.budget import check_time
from ratherthan.causal.circuits.compiler import Compiler
from ratherthan.causal.circuits.gates import TRUE, Circuit, Solver, Wire
from ratherthan.causal.circuits.sums import ValueWires
from ratherthan.causal.structure import Situation, World
from ratherthan.language import Expression

# The values that each variable may be set to.
Options = Mapping[str, Sequence[Any]]
Names = tuple[str, ...]
# Variables with their new values; a held one has None.
_Solution = list[tuple[str, Any]]

# Up to this many equally small held sets are quicker to list than to choose among by solving.
_FEW_TIES = 16


class InterventionCircuit(NamedTuple):
    """The circuit, its choices of setting a variable to a value, and those of holding one."""

    circuit: Circuit
    changes: dict[str, ValueWires]
    holds: dict[str, Wire]


def intervention_circuit(
    situation: Situation,
    target: Expression,
    options: Options,
    holdable: Collection[str],
    ends_at: float,
) -> InterventionCircuit:
    """Compile a situation. Only what the options can disturb gets gates; the rest is constant."""
    model, actual = situation.model, situation.world
    circuit = Circuit()
    compiler = Compiler(circuit, ends_at)
    world: dict[str, ValueWires] = {}
    changes, holds = {}, {}
    for name in model.upstream([*language.names(target), *options]):
        variable = model.variables[name]
        world[name] = {actual[name]: TRUE}
        overrides = []
        if variable.expression and any(len(world[each]) > 1 for each in variable.parents):
            world[name] = compiler.equation(variable.expression, world, name)
            if name in holdable and len(world[name]) > 1:
                holds[name] = circuit.choice()
                overrides.append((actual[name], holds[name]))
        if name in options:
            check_time(ends_at)
            changes[name] = {value: circuit.choice() for value in options[name]}
            overrides += changes[name].items()
        if overrides:
            world[name] = _overridden(compiler, world[name], overrides)
    circuit.forbid(-compiler.truth(target, world))
    return InterventionCircuit(circuit, changes, holds)


def _overridden(
    compiler: Compiler, cases: ValueWires, overrides: list[tuple[Any, Wire]]
) -> ValueWires:
    """Return a variable's value wires: those of its equation, unless an override is chosen."""
    circuit, wires = compiler.circuit, [wire for _, wire in overrides]
    circuit.at_most_one(wires)
    left_alone = -circuit.any(wires)
    sources = defaultdict(list)
    for value, wire in cases.items():
        sources[value].append(circuit.all((left_alone, wire)))
    for value, wire in overrides:
        sources[value].append(wire)
    return compiler.merge(sources)


def sets_by_size(
    circuit: Circuit, solver: Solver, changed: dict[str, Wire], cap: Wire
) -> Generator[Names]:
    """Yield all the smallest sets, then the smallest that contain none of those, and so on.

    `changed` has a wire for each variable's being changed. A `cap` other than TRUE limits the size.
    """
    may_have_more = True
    while may_have_more:
        may_have_more = False
        for names in solver.solutions([cap]):
            may_have_more = cap == TRUE
            circuit.forbid(*(changed[name] for name in names))
            yield tuple(names)


def sets_with_wanted_member(
    circuit: Circuit, solver: Solver, changed: dict[str, Wire], wanted: set[str], cap: Wire
) -> Generator[Names]:
    """Yield minimal sets with a `wanted` member, by finding any such set and shrinking it."""
    while smaller := solver.first([cap, circuit.any(changed[n] for n in changed if n in wanted)]):
        while smaller:
            names = dict.fromkeys(smaller)
            # Whether or not this set is minimal, none that contains it is.
            circuit.forbid(*(changed[name] for name in names))
            others = [-wire for name, wire in changed.items() if name not in names]
            smaller = solver.first(others) if cap == TRUE else None
        if not wanted.isdisjoint(names):
            yield tuple(names)


class CircuitHeldSearch:
    """Finds the fewest variables to hold, and among those the first in the alphabet."""

    def __init__(self, built: InterventionCircuit, ends_at: float) -> None:
        circuit, self._changes, self._holds = built
        self._changed = {
            name: circuit.any(
                [circuit.tagged(wire, (name, value)) for value, wire in cases.items()]
            )
            for name, cases in self._changes.items()
        }
        held = [circuit.tagged(wire, (name, None)) for name, wire in self._holds.items()]
        self._solver = Solver(circuit, ends_at, held)

    def solve(
        self, options: Options, descendants: Collection[str]
    ) -> tuple[World, list[str]] | None:
        """Return new values among `options`, and the `descendants` to hold; None if none work."""
        assumed = [wire if name in options else -wire for name, wire in self._changed.items()]
        for name, values in options.items():
            assumed += [-wire for value, wire in self._changes[name].items() if value not in values]
        assumed += [-wire for name, wire in self._holds.items() if name not in descendants]
        with self._solver as solver:
            with closing(solver.solutions(assumed)) as solutions:
                ties = [*islice(solutions, _FEW_TIES + 1)]
            if not ties:
                return None
            best = min(ties, key=_held)
            if len(ties) > _FEW_TIES:
                best = self._first_in_alphabet(
                    best, assumed, sorted(self._holds.keys() & descendants)
                )
        return {name: value for name, value in best if value is not None}, _held(best)

    def _first_in_alphabet(
        self, best: _Solution, assumed: list[Wire], names: list[str]
    ) -> _Solution:
        """Hold each name in turn, wherever that needs no more to be held in all."""
        held = _held(best)
        for name in names:
            if not held or name > held[-1]:
                break
            wire = self._holds[name]
            other = None if name in held else self._solver.first([*assumed, wire])
            if other and len(other) == len(best):
                best, held = other, _held(other)
            assumed.append(wire if name in held else -wire)
        return best


def _held(solution: _Solution) -> list[str]:
    return sorted(name for name, value in solution if value is None)
