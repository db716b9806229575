"""The hypothetical situations that clause CC3 ranges over, fewest interventions first."""

from collections.abc import Collection, Generator
from contextlib import closing
from dataclasses import replace
from functools import cache
from itertools import count

from ratherthan import language
from ratherthan.causal.circuits.gates import TRUE, Wire
from ratherthan.causal.questions.claims.sides import ClaimSide, Overrides, WorldCircuit
from ratherthan.causal.structure import Situation, Structure, Variable, World


class _Submodel(Structure):
    """Part of a model, with some equations removed. The rest need no second check."""

    def _check_equation(self, variable: Variable, ends_at: float) -> None:
        pass


def hypotheticals(
    side: ClaimSide, one_of: Collection[str] | None, ends_at: float
) -> Generator[tuple[World, Situation]]:
    """Yield each intervention, with its situation, after which the events and statement hold.

    Every event must keep a path to the statement. With `one_of`, one of those variables must change
    too. Interventions that differ only where no path leads to the statement count as one.
    """
    model, actual = side.model, side.situation.world
    names = model.upstream(language.names(side.statement))
    if not side.events.keys() <= set(names):
        return

    @cache
    def submodel(overridden: frozenset[str]) -> Structure:
        variables = (model.variables[name] for name in sorted(names, key=model.places.__getitem__))
        return _Submodel(
            replace(each, equation=None, expression=None, parents=())
            if each.name in overridden
            else each
            for each in variables
        )

    worlds, whole = WorldCircuit(ends_at), submodel(frozenset())
    circuit, overrides = worlds.circuit, worlds.intervention(side, whole.variables)
    world = worlds.run(whole, {name: {actual[name]: TRUE} for name in whole.inputs}, overrides)
    connected = _connected(worlds, whole, language.names(side.statement), overrides)
    worlds.demand(worlds.truth(side.statement, world), worlds.meets(world, side.events))
    worlds.demand(*(connected[name] for name in side.events))
    for name, (is_set, given) in overrides.items():
        circuit.forbid(is_set, -connected[name])
        if name in whole.inputs:
            circuit.forbid(is_set, given[actual[name]])
    if one_of is not None:
        kept = {n: worlds.meets(world, {n: actual[n]}) for n in one_of if n in world}
        worlds.demand(circuit.any([circuit.all((connected[n], -wire)) for n, wire in kept.items()]))
    counts = [(is_set, 1) for is_set, _ in overrides.values()]
    with worlds.solver() as solver:
        for size in count():
            at_least, more = circuit.at_least(size, counts), circuit.at_least(size + 1, counts)
            if solver.first([at_least]) is None:
                return
            with closing(solver.solutions([at_least, -more])) as solutions:
                for tags in solutions:
                    (setting,) = worlds.read(tags)
                    part = submodel(frozenset(setting.keys() - whole.inputs))
                    situation = Situation(part, {n: setting.get(n, actual[n]) for n in part.inputs})
                    # The clause wants something set. A first variable's own value changes nothing.
                    yield setting or side.situation.actual(names[:1]), situation


def _connected(
    worlds: WorldCircuit, model: Structure, read: Collection[str], overrides: Overrides
) -> dict[str, Wire]:
    """Return wires for whether each variable has a path to `read` that no override cuts."""
    circuit, connected = worlds.circuit, dict[str, Wire]()
    for name in reversed(model.ranks):
        paths = [
            circuit.all((connected[child], -overrides[child][0])) for child in model.graph[name]
        ]
        connected[name] = TRUE if name in read else circuit.any(paths)
    return connected
