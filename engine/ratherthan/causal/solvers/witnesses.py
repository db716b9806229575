"""Witnesses: for a given set of variables, new values and held variables that reach a target.

Problem: among the new values of a minimal set, find those that need the fewest variables held.
Method: try a few settings by `direct` search; hand many, or a search that runs long, to clingo.
Invariant: both hold the fewest variables, and on ties those that come first in the alphabet.
Cost: one direct search for each set, or else one solve of a circuit that all sets share.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, product
from typing import Any

from ratherthan import language
from ratherthan.causal import phrases
from ratherthan.causal.budget import check_time
from ratherthan.causal.circuits.gates import Solver
from ratherthan.causal.solvers.by_circuit import (
    CircuitHeldSearch,
    InterventionCircuit,
    Options,
    intervention_circuit,
)
from ratherthan.causal.solvers.direct import DirectHeldSearch, TooCostlyError, subgraph_for
from ratherthan.causal.structure import Situation, World
from ratherthan.language import Expression

# Up to this many settings are quicker to try than to hand to the solver.
_FEW_SETTINGS = 32


@dataclass(frozen=True, slots=True)
class Flip:
    """A witness: set these variables `instead` of their `actual` values, with others `held`."""

    actual: World
    instead: World
    held: World
    situation: Situation = field(repr=False, compare=False)

    @property
    def size(self) -> int:
        """The number of variables that are changed or held."""
        return len(self.instead) + len(self.held)

    @property
    def world(self) -> dict[str, Any]:
        """Every variable's value in the hypothetical world. `situation.world` is the actual one."""
        return {**self.situation.world, **self.instead, **self.downstream}

    @property
    def downstream(self) -> dict[str, Any]:
        """The new values of the variables that change as a result."""
        changed = self.situation.after({**self.instead, **self.held}).maps[0]
        return {name: value for name, value in changed.items() if name not in self.instead}

    @property
    def labels(self) -> Mapping[str, str]:
        return self.situation.model.labels

    def to_dict(self) -> dict[str, Any]:
        return {"instead": dict(self.instead), "held": dict(self.held)}

    def __str__(self) -> str:
        """As in "if ST were false, with BH held at false"."""
        held = f", with {phrases.events(self.held, self.labels, 'held at')}" if self.held else ""
        return f"if {phrases.events(self.instead, self.labels, 'were')}{held}"


class WitnessSearch:
    """Finds interventions that make `target`, now false, true.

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
        self._variables = situation.model.variables
        self._subgraph = subgraph_for(situation.model, target)
        self.candidates = {
            name: None
            for name in self._subgraph.changeable
            if name not in fixed and (among is None or name in among)
        }.keys()
        self._holdable = self._subgraph.holdable
        self._direct_held = DirectHeldSearch(self._subgraph, situation.world)
        # The new values of the variables that are known to work alone with nothing held.
        self._alone: dict[str, Any] = {}

    def witness(self, names: Sequence[str]) -> Flip:
        """Return new values for a minimal set, with the fewest variables held."""
        situation, name = self.situation, names[0]
        if name in self._alone:
            return Flip({name: situation.world[name]}, {name: self._alone[name]}, {}, situation)
        flip = self._fewest_held(self._alternatives(names), is_known_to_work=True)
        assert flip is not None
        return flip

    def witnesses(self, names: Sequence[str]) -> Iterator[Flip]:
        """Yield every working choice of new values for a minimal set, with the fewest held."""
        options = self._alternatives(names)
        if _count(options) == 1:
            yield self.witness(names)
            return
        few = _count(options) <= _FEW_SETTINGS
        for setting in _settings(options) if few else self._working_settings(options):
            if flip := self._fewest_held({name: [value] for name, value in setting.items()}):
                yield flip

    def _fewest_held(self, options: Options, *, is_known_to_work: bool = False) -> Flip | None:
        """Return the setting among `options` that works with the fewest held, if any works."""
        check_time(self.ends_at)
        settings = [*islice(_settings(options), _FEW_SETTINGS + 1)]
        if len(settings) == 1 and is_known_to_work and not self._holdable:
            return self._flip(settings[0])
        if len(settings) <= _FEW_SETTINGS:
            with suppress(TooCostlyError):
                found = self._direct_held.fewest(settings)
                return self._flip(*found) if found else None
        for setting in settings:
            check_time(self.ends_at)
            if language.holds(self.target, self.situation.after(setting)):
                return self._flip(setting)
        if not self._holdable and len(settings) <= _FEW_SETTINGS:
            return None
        found = self._circuit_held.solve(options, set(self.situation.model.downstream(options)))
        return self._flip(*found) if found else None

    @cached_property
    def _circuit_held(self) -> CircuitHeldSearch:
        """One solver serves every set, as building a circuit costs ten times a solve."""
        options = self._alternatives(self.candidates)
        return CircuitHeldSearch(self._circuit(options), self.ends_at)

    def _working_settings(self, options: Options) -> Iterator[World]:
        circuit, changes, _ = self._circuit(options)
        for name, cases in changes.items():
            tagged = [circuit.tagged(wire, (name, value)) for value, wire in cases.items()]
            circuit.forbid(-circuit.any(tagged))
        with Solver(circuit, self.ends_at) as solver:
            yield from map(dict, solver.solutions())

    def _circuit(self, options: Options) -> InterventionCircuit:
        return intervention_circuit(
            self.situation, self.target, options, self._holdable, self.ends_at
        )

    def _alternatives(self, names: Iterable[str]) -> Options:
        """Return each variable's values other than its actual one."""
        actual = self.situation.world
        return {n: [each for each in self._variables[n].domain if each != actual[n]] for n in names}

    def _flip(self, setting: World, held: Iterable[str] = ()) -> Flip:
        actual = self.situation.actual(setting)
        instead = {name: setting[name] for name in actual}
        return Flip(actual, instead, self.situation.actual(held), self.situation)


def _count(options: Options) -> int:
    return math.prod(map(len, options.values()))


def _settings(options: Options) -> Iterator[World]:
    return (dict(zip(options, values, strict=True)) for values in product(*options.values()))
