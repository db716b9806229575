"""A situation as a circuit whose choices are interventions, and whose solutions reach a target."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from ratherthan import language
from ratherthan.causal.circuits.compiler import Compiler
from ratherthan.causal.circuits.gates import TRUE, Circuit, Wire, check_time
from ratherthan.causal.circuits.sums import ValueWires
from ratherthan.causal.situation import Situation
from ratherthan.language import Expression

# The values that each variable may be set to.
Options = Mapping[str, Sequence[Any]]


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
    """Only what the options can disturb gets gates. The rest is constant."""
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
    circuit, wires = compiler.circuit, [wire for _, wire in overrides]
    circuit.at_most_one(wires)
    left_alone = -circuit.any(wires)
    ways = defaultdict(list)
    for value, wire in cases.items():
        ways[value].append(circuit.all((left_alone, wire)))
    for value, wire in overrides:
        ways[value].append(wire)
    return compiler.merge(ways)
