"""Direct search, for models so small or narrow that starting clingo would cost more.

Problem: find the minimal sets of variables whose change makes a target true, and for one such set
the fewest other variables to hold at their actual values.
Method: sets are traced back from the target. An *event* is a variable at a value. One that is not
actual comes from changing the variable, or from an *implicant* of its equation: parents' events
that together give it. An actual one can be had by holding, so it only has to agree with the rest.
Held variables are found by following a change forwards, and branching on each one it disturbs.
Invariant: both searches are breadth-first, so whatever they give is proved smallest.
Cost: exponential at worst. Each counts its steps, of about a microsecond, and raises
`TooCostlyError` once clingo would have been quicker. The caller then turns to `by_circuit`.
"""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property, partial, reduce
from itertools import product
from operator import eq
from typing import Any
from weakref import WeakKeyDictionary

from ratherthan import language
from ratherthan.causal.budget import check_time
from ratherthan.causal.structure import CachedExpression, Structure, Variable, World
from ratherthan.language import Apply, Expression

# clingo takes about this many steps to list sets, or to find held variables, plus some a variable.
TRACING_STEPS, HOLDING_STEPS, STEPS_PER_VARIABLE = 3000, 2000, 10
MOST_TRACING_STEPS = 8000
MOST_IMPLICANTS = 128
_MOST_EVENTS = 2**15
_MOST_CACHED_SUBGRAPHS = 8

Events = tuple[tuple[str, Any], ...]
# Two bit sets: some events, and those that contradict them.
Implicant = tuple[int, int]
# The expressions that a change has yet to reach, by index, with the values that they will read.
_Frontier = dict[int, tuple[Any, ...]]


class TooCostlyError(Exception):
    """Direct search would take longer than clingo does."""


class Implicants:
    """Numbers every event, and lists on demand the sets of events that bring one about.

    `variables` come with readers before their parents, so low bits are nearest the target.
    """

    def __init__(self, variables: Sequence[Variable], target: Expression) -> None:
        if sum(len(variable.domain) for variable in variables) > _MOST_EVENTS:
            raise TooCostlyError
        self.events = [(each.name, value) for each in variables for value in each.domain]
        self.indices = {event: index for index, event in enumerate(self.events)}
        self.cache: dict[int | None, list[Implicant]] = {}
        self._variables, self._target = {each.name: each for each in variables}, target

    def compute(self, index: int | None, ends_at: float) -> list[Implicant]:
        """Return and cache the implicants of an event, or with None those of the target.

        They are complete: whenever the equation gives the value, one of them is true.
        """
        if index is None:
            found = self._truth(self._target, True, ends_at)
        else:
            name, value = self.events[index]
            match self._variables[name].expression:
                case None:
                    found = []
                case Apply("and" | "or" | "not") as logic:
                    found = self._truth(logic, value, ends_at) if value in (False, True) else []
                case other:
                    found = self._tabulate(other, partial(eq, value), ends_at)
        self.cache[index] = found
        return found

    def _truth(self, node: Expression, is_true: bool, ends_at: float) -> list[Implicant]:
        match node:
            case Apply("not", (operand,)):
                return self._truth(operand, not is_true, ends_at)
            case Apply("and" | "or" as operator, operands):
                parts = [self._truth(operand, is_true, ends_at) for operand in operands]
                if (operator == "and") == is_true:
                    return reduce(_conjoin, parts)
                return [implicant for part in parts for implicant in part]
        return self._tabulate(node, lambda value: language.is_true(value) == is_true, ends_at)

    def _tabulate(
        self, node: Expression, fits: Callable[[Any], bool], ends_at: float
    ) -> list[Implicant]:
        names = language.names(node)
        domains = [self._variables[name].domain for name in names]
        if math.prod(map(len, domains)) > MOST_IMPLICANTS:
            raise TooCostlyError
        every = sum(
            1 << self.indices[n, value] for n in names for value in self._variables[n].domain
        )
        found = []
        for values in product(*domains):
            check_time(ends_at)
            case = dict(zip(names, values, strict=True))
            if fits(language.evaluate(node, case)):
                bits = sum(1 << self.indices[event] for event in case.items())
                found.append((bits, every ^ bits))
        return found


def _conjoin(ones: list[Implicant], others: list[Implicant]) -> list[Implicant]:
    """Return the unions of one implicant from each list, less those that contradict themselves."""
    if len(ones) * len(others) > MOST_IMPLICANTS:
        raise TooCostlyError
    return [
        (bits | other_bits, clash | other_clash)
        for bits, clash in ones
        for other_bits, other_clash in others
        if not clash & other_bits
    ]


class Subgraph:
    """The variables that a target reads, with their ancestors. It is the same in every context.

    Attributes
    ----------
    names, indices
        The variables, parents first, and the index of each.
    changeable, holdable
        Those with more than one value, and those that it can ever help to hold.
    expressions
        Each equation by its variable's index, and the target after the last.
    readers
        For each variable, the index of each expression that reads it, and as which argument.
    """

    def __init__(self, model: Structure, target: Expression) -> None:
        self.variables, self.target = model.variables, target
        self.target_holds = CachedExpression(target, language.names(target), language.is_true)
        self.names = model.upstream(self.target_holds.names)
        self.indices = {name: index for index, name in enumerate(self.names)}
        self.changeable = [name for name in self.names if len(self.variables[name].domain) > 1]
        self.expressions = {
            index: model.equations[name]
            for index, name in enumerate(self.names)
            if name in model.equations
        } | {len(self.names): self.target_holds}
        self.readers: dict[str, list[tuple[int, int]]] = {name: [] for name in self.names}
        for index, expression in self.expressions.items():
            for argument, name in enumerate(expression.names):
                self.readers[name].append((index, argument))
        # Holding a variable only undoes the changes above it, unless one also has another path.
        self.holdable: set[str] = set()
        for name in self.names:
            parents = self.variables[name].parents
            if any(len(self.readers[each]) > 1 or each in self.holdable for each in parents):
                self.holdable.add(name)

    @cached_property
    def implicants(self) -> Implicants:
        return Implicants([self.variables[name] for name in reversed(self.names)], self.target)


# One statement is usually asked about in many contexts, so each model's latest are kept.
_SUBGRAPHS: WeakKeyDictionary[Structure, dict[Expression, Subgraph]] = WeakKeyDictionary()


def subgraph_for(model: Structure, target: Expression) -> Subgraph:
    """Return the part of a model that bears on a target, from the cache if it is there."""
    cache = _SUBGRAPHS.setdefault(model, {})
    if (subgraph := cache.get(target)) is None:
        if len(cache) >= _MOST_CACHED_SUBGRAPHS:
            cache.clear()
        subgraph = cache[target] = Subgraph(model, target)
    return subgraph


def trace_minimal_sets(
    subgraph: Subgraph, world: World, candidates: Collection[str], ends_at: float
) -> Iterator[Events]:
    """Yield each minimal set of `candidates`, smallest first, with new values that work.

    A state has the events still `needed`, the variables `changed` so far, both as bit sets, and
    the changes themselves. Each level of the search has one more change than the last.
    """
    implicants, order = subgraph.implicants, subgraph.indices
    events, indices, cache = implicants.events, implicants.indices, implicants.cache
    not_actual = ~sum([1 << indices[name, world[name]] for name in subgraph.names])
    steps_left = min(TRACING_STEPS + STEPS_PER_VARIABLE * len(order), MOST_TRACING_STEPS)
    # The minimal sets found: the variables that work alone, and the larger sets.
    alone = 0
    larger: list[int] = []
    # For each set of needed events, the sets of changes with which it has been expanded.
    visited: dict[int, list[int]] = {}
    level: list[tuple[int, int, Events]] = [
        (bits, 0, ()) for bits, _ in cache.get(None) or implicants.compute(None, ends_at)
    ]
    while level:
        check_time(ends_at)
        waiting, level = level, []
        while waiting:
            needed, changed, setting = waiting.pop()
            steps_left -= 1 + needed.bit_length() // 256
            if steps_left < 0:
                raise TooCostlyError
            if changed:
                steps_left -= len(larger) // 8
                if changed & alone or any(each & changed == each for each in larger):
                    continue
            # Take the lowest bit, which is the unmet event nearest the target. Only ancestors are
            # left to decide, so the needed events on still lower bits can be forgotten.
            unmet = needed & not_actual
            bit = unmet & -unmet
            needed &= -bit
            if (before := visited.get(needed)) is None:
                visited[needed] = [changed]
            else:
                steps_left -= len(before) // 8
                if any(each & changed == each for each in before):
                    continue
                before.append(changed)
            index, rest = bit.bit_length() - 1, needed ^ bit
            # Either the variable's equation gives the event...
            for bits, clash in cache.get(index) or implicants.compute(index, ends_at):
                if not clash & rest:
                    waiting.append((rest | bits, changed, setting))
            # ... or the variable is changed.
            event = events[index]
            name = event[0]
            if name not in candidates or (member := 1 << order[name]) & alone:
                continue
            extended = changed | member
            if unmet != bit:
                level.append((rest, extended, (event, *setting)))
            elif not changed:
                alone |= member
                yield (event,)
            elif not any(each & extended == each for each in larger):
                larger.append(extended)
                yield (event, *setting)


class DirectHeldSearch:
    """Finds the fewest variables to hold. Only those that a change disturbs are tried."""

    def __init__(self, subgraph: Subgraph, world: World) -> None:
        self._subgraph, self._world = subgraph, world
        # What must be held when one variable alone takes a value.
        self._known: dict[tuple[str, Any], list[str]] = {}

    def fewest(self, settings: Sequence[World]) -> tuple[World, list[str]] | None:
        """Return the setting that works with the fewest held, and those; None if none works.

        Ties go to the held variables that come first in the alphabet.
        """
        subgraph, world, known = self._subgraph, self._world, self._known
        names, expressions, holdable = subgraph.names, subgraph.expressions, subgraph.holdable
        actual, target_index = world.__getitem__, len(names)
        steps_left = HOLDING_STEPS + STEPS_PER_VARIABLE * len(names)
        # Each solution is its count of held variables, those, and the number of its setting.
        found: list[tuple[int, list[str], int]] = []
        level: list[tuple[int, _Frontier, list[str]]] = [
            (number, {subgraph.indices[name]: () for name in setting}, [])
            for number, setting in enumerate(settings)
        ]
        held_count = 0
        while level and not (found and min(found)[0] < held_count):
            waiting, level, held_count = level, [], held_count + 1
            for number, frontier, held in waiting:
                setting = settings[number]
                while frontier:
                    steps_left -= 1 + len(frontier) // 16
                    if steps_left < 0:
                        raise TooCostlyError
                    index = min(frontier)
                    values = frontier.pop(index)
                    if index == target_index:
                        if subgraph.target_holds[values]:
                            found.append((len(held), sorted(held), number))
                        break
                    name = names[index]
                    value = setting[name] if name in setting else expressions[index][values]
                    if value == world[name]:
                        continue
                    if not frontier:
                        if (rest := known.get((name, value))) is not None:
                            found.append((len(held) + len(rest), sorted(held + rest), number))
                            break
                    elif name in holdable and name not in setting:
                        level.append((number, frontier.copy(), [*held, name]))
                    for reader, argument in subgraph.readers[name]:
                        read = [*(frontier.get(reader) or map(actual, expressions[reader].names))]
                        read[argument] = value
                        frontier[reader] = tuple(read)
                        steps_left -= len(read) // 64
        if not found:
            return None
        _, held, number = min(found)
        if len(setting := settings[number]) == 1:
            known[next(iter(setting.items()))] = held
        return setting, held
