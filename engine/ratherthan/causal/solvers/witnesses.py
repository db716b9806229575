"""For given variables: which new values make a target true, and with which others held?"""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import cached_property
from itertools import islice, product
from typing import Any

from ratherthan import language
from ratherthan.causal.answers.parts import Flip
from ratherthan.causal.circuits.gates import Solver, Wire, check_time
from ratherthan.causal.holding import DirectHeldSearch
from ratherthan.causal.situation import Situation
from ratherthan.causal.solvers.by_circuit import InterventionCircuit, Options, intervention_circuit
from ratherthan.causal.structure import World
from ratherthan.causal.ways import TooCostlyError
from ratherthan.language import Expression

# Up to this many settings are quicker to try than to hand to the solver.
_FEW_SETTINGS = 32
_FEW_TIES = 16

# Variables with their new values; a held one has None.
_Solution = list[tuple[str, Any]]


class WitnessSearch:
    """Interventions that make `target`, now false, true.

    Variables in `fixed` may be held but never changed; with `among`, only those may change. The
    methods raise `OutOfTimeError` at `ends_at`, a moment on the monotonic clock.
    """

    def __init__(
        self,
        situation: Situation,
        target: Expression,
        fixed: Collection[str],
        ends_at: float,
        among: Collection[str] | None = None,
    ) -> None:
        self.situation, self.target, self.ends_at = situation, target, ends_at
        self._variables, self._subgraph = (
            situation.model.variables,
            situation.model.subgraph(target),
        )
        self.candidates = {
            name: None
            for name in self._subgraph.changeable
            if name not in fixed and (among is None or name in among)
        }.keys()
        self._holdable, self._holding = (
            self._subgraph.holdable,
            DirectHeldSearch(self._subgraph, situation.world),
        )
        # The new values of the variables that are known to work alone with nothing held.
        self._alone: dict[str, Any] = {}

    def witness(self, names: Sequence[str]) -> Flip:
        """New values for a minimal set, with the fewest variables held."""
        situation, name = self.situation, names[0]
        if name in self._alone:
            return Flip({name: situation.world[name]}, {name: self._alone[name]}, {}, situation)
        flip = self._cheapest(self._alternatives(names), is_known_to_work=True)
        assert flip is not None
        return flip

    def witnesses(self, names: Sequence[str]) -> Iterator[Flip]:
        """Every working choice of new values for a minimal set, each with the fewest held."""
        options = self._alternatives(names)
        if _count(options) == 1:
            yield self.witness(names)
            return
        few = _count(options) <= _FEW_SETTINGS
        for setting in _settings(options) if few else self._working(options):
            if flip := self._cheapest({name: [value] for name, value in setting.items()}):
                yield flip

    def _cheapest(self, options: Options, *, is_known_to_work: bool = False) -> Flip | None:
        """Set a minimal set to some of its options, holding the fewest, alphabetical on ties."""
        check_time(self.ends_at)
        settings = [*islice(_settings(options), _FEW_SETTINGS + 1)]
        if len(settings) == 1 and is_known_to_work and not self._holdable:
            return self._flip(settings[0])
        if len(settings) <= _FEW_SETTINGS:
            with suppress(TooCostlyError):
                found = self._holding.fewest(settings)
                return found and self._flip(*found)
        for setting in settings:
            check_time(self.ends_at)
            if language.holds(self.target, self.situation.after(setting)):
                return self._flip(setting)
        if not self._holdable and len(settings) <= _FEW_SETTINGS:
            return None
        found = self._holder.solve(options, set(self.situation.model.downstream(options)))
        return found and self._flip(*found)

    @cached_property
    def _holder(self) -> "_Holder":
        """One solver serves every set: wiring up costs ten times what solving does."""
        options = self._alternatives(self.candidates)
        return CircuitHeldSearch(self._wiring(options), self.ends_at)

    def _working(self, options: Options) -> Iterator[World]:
        circuit, changes, _ = self._wiring(options)
        for name, cases in changes.items():
            tagged = [circuit.tagged(wire, (name, value)) for value, wire in cases.items()]
            circuit.forbid(-circuit.any(tagged))
        with Solver(circuit, self.ends_at) as solver:
            yield from map(dict, solver.solutions())

    def _wiring(self, options: Options) -> InterventionCircuit:
        return intervention_circuit(
            self.situation, self.target, options, self._holdable, self.ends_at
        )

    def _alternatives(self, names: Iterable[str]) -> Options:
        actual = self.situation.world
        return {n: [each for each in self._variables[n].domain if each != actual[n]] for n in names}

    def _flip(self, setting: World, held: Iterable[str] = ()) -> Flip:
        actual = self.situation.actual(setting)
        instead = {name: setting[name] for name in actual}
        return Flip(actual, instead, self.situation.actual(held), self.situation)


class CircuitHeldSearch:
    """A solver for the fewest variables to hold, and among those the first in the alphabet."""

    def __init__(self, wiring: InterventionCircuit, ends_at: float) -> None:
        circuit, self._changes, self._holds = wiring
        self._changed = {
            name: circuit.any(
                [circuit.tagged(wire, (name, value)) for value, wire in cases.items()]
            )
            for name, cases in self._changes.items()
        }
        held = [circuit.tagged(wire, (name, None)) for name, wire in self._holds.items()]
        self._solver = Solver(circuit, ends_at, held)

    def solve(self, options: Options, below: Collection[str]) -> tuple[World, list[str]] | None:
        """The new values and the held variables, which are all `below` the changed ones."""
        assumed = [wire if name in options else -wire for name, wire in self._changed.items()]
        for name, values in options.items():
            assumed += [-wire for value, wire in self._changes[name].items() if value not in values]
        assumed += [-wire for name, wire in self._holds.items() if name not in below]
        with self._solver as solver:
            with closing(solver.solutions(assumed)) as solutions:
                ties = [*islice(solutions, _FEW_TIES + 1)]
            if not ties:
                return None
            best = min(ties, key=_held)
            if len(ties) > _FEW_TIES:
                best = self._earliest(best, assumed, sorted(self._holds.keys() & below))
        return {name: value for name, value in best if value is not None}, _held(best)

    def _earliest(self, best: _Solution, assumed: list[Wire], names: list[str]) -> _Solution:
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


def _count(options: Options) -> int:
    return math.prod(map(len, options.values()))


def _settings(options: Options) -> Iterator[World]:
    return (dict(zip(options, values, strict=True)) for values in product(*options.values()))
