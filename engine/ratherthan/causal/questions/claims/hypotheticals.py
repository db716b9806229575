"""The hypothetical situations that CC3 ranges over, fewest interventions first."""

from collections.abc import Collection, Generator
from contextlib import closing
from dataclasses import replace
from functools import cache
from itertools import count

from ratherthan import language
from ratherthan.causal.circuits.gates import TRUE, Wire
from ratherthan.causal.questions.claims.sides import ClaimSide, Overrides, WorldCircuit
from ratherthan.causal.situation import Situation
from ratherthan.causal.structure import Structure, Variable, World


class _Cut(Structure):
    """Part of a model, with some equations cut off. The rest were checked in the whole."""

    def _check_equation(self, variable: Variable, ends_at: float) -> None:
        pass


def hypotheticals(
    half: ClaimSide, one_of: Collection[str] | None, ends_at: float
) -> Generator[tuple[World, Situation]]:
    """Each intervention after which the events and the statement hold, and could be connected.

    With `one_of`, one of those variables must change too. Interventions that differ only where the
    statement cannot feel it count as one.
    """
    model, actual = half.model, half.situation.world
    names = model.upstream(language.names(half.statement))
    if not half.events.keys() <= set(names):
        return

    @cache
    def cut(off: frozenset[str]) -> Structure:
        variables = (model.variables[name] for name in sorted(names, key=model.places.__getitem__))
        return _Cut(
            replace(each, equation=None, expression=None, parents=()) if each.name in off else each
            for each in variables
        )

    worlds, whole = WorldCircuit(ends_at), cut(frozenset())
    circuit, overrides = worlds.circuit, worlds.intervention(half, whole.variables)
    world = worlds.run(whole, {name: {actual[name]: TRUE} for name in whole.inputs}, overrides)
    felt = _felt(worlds, whole, language.names(half.statement), overrides)
    worlds.demand(worlds.truth(half.statement, world), worlds.meets(world, half.events))
    worlds.demand(*(felt[name] for name in half.events))
    for name, (is_set, given) in overrides.items():
        circuit.forbid(is_set, -felt[name])
        if name in whole.inputs:
            circuit.forbid(is_set, given[actual[name]])
    if one_of is not None:
        kept = {n: worlds.meets(world, {n: actual[n]}) for n in one_of if n in world}
        worlds.demand(circuit.any([circuit.all((felt[n], -wire)) for n, wire in kept.items()]))
    ones = [(is_set, 1) for is_set, _ in overrides.values()]
    with worlds.solver() as solver:
        for size in count():
            at_least, more = circuit.at_least(size, ones), circuit.at_least(size + 1, ones)
            if solver.first([at_least]) is None:
                return
            with closing(solver.solutions([at_least, -more])) as solutions:
                for tags in solutions:
                    (setting,) = worlds.read(tags)
                    part = cut(frozenset(setting.keys() - whole.inputs))
                    situation = Situation(part, {n: setting.get(n, actual[n]) for n in part.inputs})
                    # The clause wants something set. A first variable's own value changes nothing.
                    yield setting or half.situation.actual(names[:1]), situation


def _felt(
    worlds: WorldCircuit, model: Structure, read: Collection[str], overrides: Overrides
) -> dict[str, Wire]:
    """Whether each variable still has a path to the statement."""
    circuit, felt = worlds.circuit, dict[str, Wire]()
    for name in reversed(model.ranks):
        paths = [circuit.all((felt[child], -overrides[child][0])) for child in model.graph[name]]
        felt[name] = TRUE if name in read else circuit.any(paths)
    return felt
