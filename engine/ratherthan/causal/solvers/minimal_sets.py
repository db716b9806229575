"""The one search: which variables must change, and which be held, to make a target true?"""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from typing import Any

from ratherthan import language
from ratherthan.causal.circuits.counting import fewest_changes, helpful_wires
from ratherthan.causal.circuits.gates import (
    TRUE,
    Circuit,
    Solver,
    Wire,
    check_time,
    partial_deadline,
)
from ratherthan.causal.solvers.direct import trace_minimal_sets
from ratherthan.causal.solvers.witnesses import WitnessSearch
from ratherthan.causal.ways import TooCostlyError
from ratherthan.search.deadline import OutOfTimeError

Names = tuple[str, ...]

# Trying single variables may cost as much as solving the model this many times.
_TRIAL_PASSES = 20
# After this share of the time without a smallest set, any minimal set will do.
_SMALLEST_FIRST_SHARE = 0.5
# Counting pays for a sum of this many parts. It takes a bit a variable on every wire.
_WIDE_SUM = 12
_MOST_COUNTED = 10_000


class MinimalSetSearch(WitnessSearch):
    """Finds the minimal sets of variables whose change makes the target true.

    `sets` runs once, and leaves its progress here: `complete` when nothing is left, `proved_to`
    for the size up to which nothing is left, and `in_order` while no smaller set was passed over.
    """

    complete, proved_to, in_order = False, 0, True

    def sets(self, wanted: set[str] | None = None, *, in_order: bool = True) -> Generator[Names]:
        """Each minimal set, smallest first while `in_order`.

        With `wanted`, which may shrink meanwhile, sets that have none of its members can be left
        out, and the progress speaks only of the others.
        """
        traced = []
        try:
            for events in trace_minimal_sets(
                self._subgraph, self.situation.world, self.candidates, self.ends_at
            ):
                name, value = events[0]
                if len(events) > 1:
                    names, self.proved_to = tuple(dict(events)), len(events) - 1
                else:
                    names = (name,)
                    if not self._holdable and len(self._variables[name].domain) == 2:
                        self._alone[name] = value
                traced.append(names)
                if wanted is None or not wanted.isdisjoint(names):
                    yield names
        except TooCostlyError:
            listed = {*map(frozenset, traced)}
            with closing(self._untraced(wanted, in_order)) as sets:
                yield from (names for names in sets if frozenset(names) not in listed)
        self.complete = True

    def _untraced(self, wanted: set[str] | None, in_order: bool) -> Generator[Names]:
        tried_all = yield from self._singles()
        rest = [name for name in self.candidates if name not in self._alone]
        self.proved_to = int(tried_all and not self._holdable)
        if len(rest) > self.proved_to and (wanted is None or wanted.intersection(rest)):
            self.in_order = in_order
            yield from self._solved(rest, wanted)

    def _singles(self) -> Generator[Names, None, bool]:
        """Find the variables that work alone with nothing held. Return whether all were tried."""
        model, actual, subgraph = self.situation.model, self.situation.world, self._subgraph
        allowance = _TRIAL_PASSES * sum(1 + len(each) for each in subgraph.readers.values())
        works: dict[tuple[str, Any], bool] = {}
        for name in reversed(subgraph.names):
            # A variable with one reader does only what that reader's new value does.
            (first, _), *others = subgraph.readers[name]
            below = None if others or first == len(subgraph.names) else subgraph.names[first]
            for value in self._variables[name].domain:
                if value == actual[name]:
                    works[name, value] = False
                    continue
                if allowance < 0:
                    return False
                check_time(self.ends_at)
                if below is None:
                    world = self.situation.after({name: value})
                    works[name, value] = language.holds(self.target, world)
                    allowance -= len(subgraph.target_holds.names) + sum(
                        map(self._cost, world.maps[0])
                    )
                else:
                    parents = {each: actual[each] for each in self._variables[below].parents}
                    works[name, value] = works[below, model.compute(below, parents | {name: value})]
                    allowance -= len(parents)
                if works[name, value] and name in self.candidates and name not in self._alone:
                    self._alone[name] = value
                    yield (name,)
        return True

    def _cost(self, name: str) -> int:
        children = self.situation.model.graph.successors(name)
        return sum(len(self._variables[child].parents) for child in children)

    def _solved(self, names: Sequence[str], wanted: set[str] | None) -> Iterator[Names]:
        circuit, changes, _ = self._wiring(self._alternatives(names))
        useful, changed = helpful_wires(circuit), {}
        for name in names:
            wire = circuit.any(changes[name].values())
            if useful.isdisjoint(changes[name].values()):
                circuit.forbid(wire)
            else:
                changed[name] = circuit.tagged(wire, name)
        if not changed:
            return
        if self.in_order:
            is_wide = any(len(weighted) >= _WIDE_SUM for _, _, weighted in circuit.thresholds)
            if is_wide and len(names) <= _MOST_COUNTED:
                choices = (cases.values() for cases in changes.values())
                floor = int(min(fewest_changes(circuit, choices, self.ends_at), len(names)))
                self.proved_to = max(self.proved_to, floor - 1)
                cap = -circuit.at_least(floor + 1, [(wire, 1) for wire in changed.values()])
                with suppress(OutOfTimeError):
                    yield from self._smallest(circuit, changed, wanted, cap)
            with suppress(OutOfTimeError):
                yield from self._smallest(circuit, changed, wanted)
                return
        check_time(self.ends_at)
        self.in_order = False
        with Solver(circuit, self.ends_at) as solver:
            everything = set(names) if wanted is None else wanted
            yield from _one_by_one(circuit, solver, changed, everything, TRUE)

    def _smallest(
        self, circuit: Circuit, changed: dict[str, Wire], wanted: set[str] | None, cap: Wire = TRUE
    ) -> Iterator[Names]:
        """Sets by ascending size. Under a `cap` at the least possible size, no costs are needed."""
        costs = [*changed.values()] if cap == TRUE else []
        with Solver(
            circuit, partial_deadline(self.ends_at, _SMALLEST_FIRST_SHARE), costs
        ) as solver:
            if wanted is None:
                sets = _level_by_level(circuit, solver, changed, cap)
            else:
                sets = _one_by_one(circuit, solver, changed, wanted, cap)
            with closing(sets):
                for count, names in enumerate(sets):
                    if not count:
                        solver.run_until(self.ends_at)
                    self.proved_to = len(names) - 1
                    yield names


def _level_by_level(
    circuit: Circuit, solver: Solver, changed: dict[str, Wire], cap: Wire
) -> Generator[Names]:
    """All the solver's best sets, then the best that contain none of those, and so on."""
    is_left = True
    while is_left:
        is_left = False
        for names in solver.solutions([cap]):
            is_left = cap == TRUE
            circuit.forbid(*(changed[name] for name in names))
            yield tuple(names)


def _one_by_one(
    circuit: Circuit, solver: Solver, changed: dict[str, Wire], wanted: set[str], cap: Wire
) -> Generator[Names]:
    """Any set with a wanted member, pared down until it is minimal, and so on."""
    while smaller := solver.first([cap, circuit.any(changed[n] for n in changed if n in wanted)]):
        while smaller:
            names = dict.fromkeys(smaller)
            # Whether or not this set is minimal, none that contains it is.
            circuit.forbid(*(changed[name] for name in names))
            others = [-wire for name, wire in changed.items() if name not in names]
            smaller = solver.first(others) if cap == TRUE else None
        if not wanted.isdisjoint(names):
            yield tuple(names)
