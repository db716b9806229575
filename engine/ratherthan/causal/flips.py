"""The one search: which variables must change, and which be held, to make a target true?"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Generator, Iterator, Mapping, Sequence
from itertools import islice, product
from typing import Any

from ratherthan import language
from ratherthan.answers.causal_parts import Flip
from ratherthan.causal.circuit import TRUE, Circuit, Solver, Wire, check_time, part_of
from ratherthan.causal.compiler import Compiler
from ratherthan.causal.situation import Situation
from ratherthan.causal.structure import World
from ratherthan.causal.sums import Cases
from ratherthan.language import Expression
from ratherthan.search.deadline import OutOfTimeError

Names = tuple[str, ...]
# The values that each variable may be set to. Its actual value stands for holding it.
Options = Mapping[str, Sequence[Any]]

# Up to this many settings are quicker to try than to hand to the solver.
_FEW_SETTINGS = 32
# Trying single variables may cost as much as solving the model this many times.
_TRIAL_PASSES = 20
# After this share of the time without a smallest set, any minimal set will do.
_PATIENCE = 0.6


class Search:
    """Finds the minimal sets of variables whose change makes `target`, now false, true.

    Variables in `fixed` may be held but never changed; with `among`, only those may change. The
    methods raise `OutOfTimeError` at `ends_at`, a moment on the monotonic clock. `sets` runs once,
    and leaves its progress here: `complete` when nothing is left, `proved_to` for the size up to
    which nothing is left, and `in_order` while no smaller set has been passed over.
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
        self.complete, self.proved_to, self.in_order = False, 0, True
        self._variables = variables = situation.model.variables
        self._read = set(language.names(target))
        self._relevant = situation.model.upstream(self._read)
        self.candidates = [
            name
            for name in self._relevant
            if name not in fixed and len(variables[name].domain) > 1
            if among is None or name in among
        ]
        self._readers = Counter(each for name in self._relevant for each in variables[name].parents)
        self._readers.update(self._read)
        # Holding a variable only undoes the changes above it, unless one has another way down.
        self._holdable: set[str] = set()
        for name in self._relevant:
            if any(self._readers[p] > 1 or p in self._holdable for p in variables[name].parents):
                self._holdable.add(name)
        self._alone: dict[str, Any] = {}

    def sets(self, wanted: set[str] | None = None, *, in_order: bool = True) -> Generator[Names]:
        """Each minimal set, smallest first while `in_order`.

        With `wanted`, which may shrink meanwhile, sets that have none of its members can be left
        out, and the progress speaks only of the others.
        """
        tried_all = yield from self._singles()
        rest = [name for name in self.candidates if name not in self._alone]
        self.proved_to = int(tried_all and not self._holdable)
        if len(rest) > self.proved_to and (wanted is None or wanted.intersection(rest)):
            self.in_order = in_order
            yield from self._solved(rest, wanted)
        self.complete = True

    def witness(self, names: Names) -> Flip:
        """New values for a minimal set, with the fewest variables held."""
        options = self._alternatives(names)
        if names[0] in self._alone:
            return self._flip({names[0]: self._alone[names[0]]})
        if not self._holdable and _count(options) == 1:
            return self._flip({name: value for name, (value,) in options.items()})
        flip = self.cheapest(options)
        assert flip is not None
        return flip

    def witnesses(self, names: Names) -> Iterator[Flip]:
        """Every working choice of new values for a minimal set, each with the fewest held."""
        options = self._alternatives(names)
        if _count(options) == 1:
            yield self.witness(names)
            return
        few = _count(options) <= _FEW_SETTINGS
        for setting in _settings(options) if few else self._working(options):
            if flip := self.cheapest({name: [value] for name, value in setting.items()}):
                yield flip

    def cheapest(self, options: Options, holdable: Collection[str] | None = None) -> Flip | None:
        """Set each variable to one of its options, holding the fewest, alphabetical on ties.

        The default `holdable` is enough for a minimal set. For any other, pass every variable.
        """
        for setting in islice(_settings(options), _FEW_SETTINGS):
            if self._works(setting):
                return self._flip(setting)
        holdable = self._holdable if holdable is None else holdable
        if not holdable and _count(options) <= _FEW_SETTINGS:
            return None
        circuit, holds = self._forced(options, holdable)
        held = [circuit.tagged(holds[name], (name, None)) for name in sorted(holds)]
        with Solver(circuit, self.ends_at, [held, *([-wire] for wire in held)]) as solver:
            found = solver.first()
        if found is None:
            return None
        setting = {name: value for name, value in found if value is not None}
        return self._flip(setting, [name for name, value in found if value is None])

    def _singles(self) -> Generator[Names, None, bool]:
        """Find the variables that work alone with nothing held. Return whether all were tried."""
        model, actual = self.situation.model, self.situation.world
        candidates = set(self.candidates)
        allowance = _TRIAL_PASSES * (len(self._relevant) + self._readers.total())
        reader = {each: name for name in self._relevant for each in self._variables[name].parents}
        works: dict[tuple[str, Any], bool] = {}
        for name in reversed(self._relevant):
            # A variable with one reader does only what that reader's new value does.
            below = reader[name] if self._readers[name] == 1 and name not in self._read else None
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
                    allowance -= len(self._read) + sum(map(self._cost_below, world.maps[0]))
                else:
                    parents = {each: actual[each] for each in self._variables[below].parents}
                    works[name, value] = works[below, model.compute(below, parents | {name: value})]
                    allowance -= len(parents)
                if works[name, value] and name in candidates and name not in self._alone:
                    self._alone[name] = value
                    yield (name,)
        return True

    def _cost_below(self, name: str) -> int:
        children = self.situation.model.graph.successors(name)
        return sum(len(self._variables[child].parents) for child in children)

    def _solved(self, names: Sequence[str], wanted: set[str] | None) -> Iterator[Names]:
        circuit, options = Circuit(), self._alternatives(names)
        changes, _ = self._wire(circuit, options, self._holdable)
        changed = {
            name: circuit.tagged(circuit.any(changes[name].values()), name) for name in names
        }
        if self.in_order:
            try:
                ends_at = part_of(self.ends_at, _PATIENCE)
                with Solver(circuit, ends_at, [[*changed.values()]]) as solver:
                    if wanted is None:
                        yield from self._by_size(circuit, solver, changed)
                    else:
                        yield from self._one_by_one(circuit, solver, changed, wanted)
                return
            except OutOfTimeError:
                self.in_order = False
        with Solver(circuit, self.ends_at) as solver:
            everything = set(names) if wanted is None else wanted
            yield from self._one_by_one(circuit, solver, changed, everything)

    def _by_size(
        self, circuit: Circuit, solver: Solver, changed: dict[str, Wire]
    ) -> Iterator[Names]:
        size, is_first = -1, True
        while size:
            size = 0
            for names in solver.solutions():
                if is_first:
                    solver.run_until(self.ends_at)
                size, is_first = len(names), False
                self.proved_to = size - 1
                circuit.forbid(*(changed[name] for name in names))
                yield tuple(names)
            self.proved_to = max(self.proved_to, size)

    def _one_by_one(
        self, circuit: Circuit, solver: Solver, changed: dict[str, Wire], wanted: set[str]
    ) -> Iterator[Names]:
        while smaller := solver.first([circuit.any(changed[n] for n in changed if n in wanted)]):
            if self.in_order:
                self.proved_to = len(smaller) - 1
            while smaller:
                names = set(smaller)
                # Whether or not this set is minimal, none that contains it is.
                circuit.forbid(*(changed[name] for name in smaller))
                smaller = solver.first([-changed[name] for name in changed if name not in names])
            if names & wanted:
                yield tuple(name for name in changed if name in names)

    def _working(self, options: Options) -> Iterator[World]:
        circuit, _ = self._forced(options, self._holdable)
        with Solver(circuit, self.ends_at) as solver:
            yield from map(dict, solver.solutions())

    def _forced(
        self, options: Options, holdable: Collection[str]
    ) -> tuple[Circuit, dict[str, Wire]]:
        """A circuit in which all these variables are set, and its wires for holding others."""
        circuit = Circuit()
        changes, holds = self._wire(circuit, options, holdable)
        for name, values in options.items():
            if name not in changes:
                circuit.tagged(TRUE, (name, values[0]))
                continue
            tagged = [circuit.tagged(wire, (name, value)) for value, wire in changes[name].items()]
            circuit.forbid(-circuit.any(tagged))
        return circuit, {name: wire for name, wire in holds.items() if name not in options}

    def _wire(
        self, circuit: Circuit, options: Options, holdable: Collection[str]
    ) -> tuple[dict[str, Cases], dict[str, Wire]]:
        """Wire up all that the options can disturb, and demand the target.

        Return the choices of setting a variable to a value, and of holding one.
        """
        compiler, actual = Compiler(circuit, self.ends_at), self.situation.world
        world: dict[str, Cases] = {}
        changes, holds = {}, {}
        for name in self._relevant:
            variable = self._variables[name]
            world[name] = {actual[name]: TRUE}
            overrides = []
            if variable.expression and any(len(world[each]) > 1 for each in variable.parents):
                world[name] = compiler.equation(variable.expression, world, name)
                if name in holdable and len(world[name]) > 1:
                    holds[name] = circuit.choice()
                    overrides.append((actual[name], holds[name]))
            if name in options:
                check_time(self.ends_at)
                changes[name] = {value: circuit.choice() for value in options[name]}
                overrides += changes[name].items()
            if overrides:
                world[name] = _overridden(compiler, world[name], overrides)
        circuit.forbid(-compiler.truth(self.target, world))
        return changes, holds

    def _alternatives(self, names: Sequence[str]) -> Options:
        actual = self.situation.world
        return {n: [each for each in self._variables[n].domain if each != actual[n]] for n in names}

    def _works(self, setting: World) -> bool:
        check_time(self.ends_at)
        return language.holds(self.target, self.situation.after(setting))

    def _flip(self, setting: World, held: Sequence[str] = ()) -> Flip:
        actual = self.situation.actual(setting)
        instead = {name: setting[name] for name in actual}
        return Flip(actual, instead, self.situation.actual(held), self.situation)


def _overridden(compiler: Compiler, cases: Cases, overrides: list[tuple[Any, Wire]]) -> Cases:
    circuit, wires = compiler.circuit, [wire for _, wire in overrides]
    circuit.at_most_one(wires)
    left_alone = -circuit.any(wires)
    ways = defaultdict(list)
    for value, wire in cases.items():
        ways[value].append(circuit.all((left_alone, wire)))
    for value, wire in overrides:
        ways[value].append(wire)
    return compiler.merge(ways)


def _count(options: Options) -> int:
    return math.prod(map(len, options.values()))


def _settings(options: Options) -> Iterator[World]:
    return (dict(zip(options, values, strict=True)) for values in product(*options.values()))
