"""The search under every question: which variables must change to make a target true?

Problem: list the sets of variables for which some new values, with some other variables held at
their actual values, make the target true, and of which no proper subset does.
Method: `direct` search goes first. If it gives up, single variables are tried by recomputing the
model, and the rest goes to clingo, smallest first. If no smallest set comes in half the time, any
working set is shrunk to a minimal one.
Invariant: each set yielded is minimal, and none of up to `proved_to` variables is missing.
Cost: there can be exponentially many sets, so they are yielded as they are found.
"""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from typing import Any

from ratherthan import language
from ratherthan.causal.budget import check_time, partial_deadline
from ratherthan.causal.circuits.counting import fewest_changes, helpful_wires
from ratherthan.causal.circuits.gates import TRUE, Circuit, Solver, Wire
from ratherthan.causal.solvers.by_circuit import Names, sets_by_size, sets_with_wanted_member
from ratherthan.causal.solvers.direct import TooCostlyError, trace_minimal_sets
from ratherthan.causal.solvers.witnesses import WitnessSearch
from ratherthan.search.deadline import OutOfTimeError

# Trying single variables may cost as much as solving the model this many times.
_TRIAL_PASSES = 20
# After this share of the time without a smallest set, any minimal set will do.
_SMALLEST_FIRST_SHARE = 0.5
# Counting pays for a sum of this many parts. Its memory limits the number of variables.
_WIDE_SUM = 12
_MOST_COUNTED = 10_000


class MinimalSetSearch(WitnessSearch):
    """Finds the minimal sets of variables whose change makes the target true.

    `sets` runs once, and leaves its progress here: `complete` when nothing is left, `proved_to`
    for the size up to which nothing is left, and `in_order` while no smaller set was passed over.
    """

    complete = False
    proved_to = 0
    in_order = True

    def sets(self, wanted: set[str] | None = None, *, in_order: bool = True) -> Generator[Names]:
        """Yield each minimal set, smallest first while `in_order`.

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
            with closing(self._beyond_direct_search(wanted, in_order)) as sets:
                yield from (names for names in sets if frozenset(names) not in listed)
        self.complete = True

    def _beyond_direct_search(self, wanted: set[str] | None, in_order: bool) -> Generator[Names]:
        """Yield the single variables that work, and then the sets that clingo finds."""
        tried_all = yield from self._singles()
        rest = [name for name in self.candidates if name not in self._alone]
        self.proved_to = 1 if tried_all and not self._holdable else 0
        if len(rest) > self.proved_to and (wanted is None or wanted.intersection(rest)):
            self.in_order = in_order
            yield from self._by_circuit(rest, wanted)

    def _singles(self) -> Generator[Names, None, bool]:
        """Find the variables that work alone with nothing held. Return whether all were tried."""
        model, actual, subgraph = self.situation.model, self.situation.world, self._subgraph
        steps_left = _TRIAL_PASSES * sum(1 + len(each) for each in subgraph.readers.values())
        works: dict[tuple[str, Any], bool] = {}
        for name in reversed(subgraph.names):
            # A variable with one reader does only what that reader's new value does.
            (first, _), *others = subgraph.readers[name]
            reader = None if others or first == len(subgraph.names) else subgraph.names[first]
            for value in self._variables[name].domain:
                if value == actual[name]:
                    works[name, value] = False
                    continue
                if steps_left < 0:
                    return False
                check_time(self.ends_at)
                if reader is None:
                    world = self.situation.after({name: value})
                    works[name, value] = language.holds(self.target, world)
                    steps_left -= len(subgraph.target_holds.names) + sum(
                        map(self._recompute_cost, world.maps[0])
                    )
                else:
                    parents = {each: actual[each] for each in self._variables[reader].parents}
                    works[name, value] = works[
                        reader, model.compute(reader, parents | {name: value})
                    ]
                    steps_left -= len(parents)
                if works[name, value] and name in self.candidates and name not in self._alone:
                    self._alone[name] = value
                    yield (name,)
        return True

    def _recompute_cost(self, name: str) -> int:
        children = self.situation.model.graph.successors(name)
        return sum(len(self._variables[child].parents) for child in children)

    def _by_circuit(self, names: Sequence[str], wanted: set[str] | None) -> Iterator[Names]:
        """Yield the minimal sets among `names`: by ascending size while that is quick enough."""
        circuit, changes, _ = self._circuit(self._alternatives(names))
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
            yield from sets_with_wanted_member(circuit, solver, changed, everything, TRUE)

    def _smallest(
        self, circuit: Circuit, changed: dict[str, Wire], wanted: set[str] | None, cap: Wire = TRUE
    ) -> Iterator[Names]:
        """Yield sets by ascending size. A `cap` at the least possible size spares minimising."""
        costs = [*changed.values()] if cap == TRUE else []
        with Solver(
            circuit, partial_deadline(self.ends_at, _SMALLEST_FIRST_SHARE), costs
        ) as solver:
            if wanted is None:
                sets = sets_by_size(circuit, solver, changed, cap)
            else:
                sets = sets_with_wanted_member(circuit, solver, changed, wanted, cap)
            with closing(sets):
                for count, names in enumerate(sets):
                    if not count:
                        solver.run_until(self.ends_at)
                    self.proved_to = len(names) - 1
                    yield names
