"""Circuits of logic gates, and their solutions by clingo.

Problem: find values for a circuit's free choices under which nothing forbidden is true.
Method: each gate is one rule of a ground logic program, handed to clingo's backend as numbers, so
no user's text reaches the solver.
Invariant: a gate's number is higher than those of its inputs, so the numbering is topological.
Cost: building is linear in the gates. Solving is NP-hard, and is interrupted at a deadline.
"""

import time
from collections.abc import Collection, Generator, Hashable, Iterable, Sequence
from contextlib import closing
from typing import Any, Self

from ratherthan.causal.budget import check_time
from ratherthan.search.cancelling import Timer, check_cancelled
from ratherthan.search.deadline import OutOfTimeError

# A wire is an atom's number, or minus that number for its negation.
Wire = int
TRUE, FALSE = 1, -1
Weighted = Sequence[tuple[Wire, int]]


class Circuit:
    """Gates over free choices. Constants fold away, and equal gates are shared."""

    def __init__(self) -> None:
        self.size = 1
        # Each rule is its head, its body, and whether it is a choice. No head forbids the body.
        self.rules: list[tuple[tuple[Wire, ...], tuple[Wire, ...], bool]] = [((TRUE,), (), False)]
        self.thresholds: list[tuple[Wire, int, Weighted]] = []
        self.tags: dict[Wire, Any] = {}
        self._gates: dict[Hashable, Wire] = {}

    def choice(self, tag: Any = None) -> Wire:
        """Add a wire that the solver may set either way. Solutions list their true wires' tags."""
        wire = self._wire(tag)
        self.rules.append(((wire,), (), True))
        return wire

    def tagged(self, wire: Wire, tag: Any) -> Wire:
        """Add a copy of a wire, which solutions report as `tag` when it is true."""
        copy = self._wire(tag)
        self.rules.append(((copy,), (wire,), False))
        return copy

    def all(self, wires: Iterable[Wire]) -> Wire:
        """Return the conjunction of the wires."""
        distinct = set(wires)
        if FALSE in distinct:
            return FALSE
        distinct.discard(TRUE)
        if len(distinct) < 2:
            return distinct.pop() if distinct else TRUE
        body = tuple(sorted(distinct))
        if body not in self._gates:
            self._gates[body] = self._wire()
            self.rules.append(((self.size,), body, False))
        return self._gates[body]

    def any(self, wires: Iterable[Wire]) -> Wire:
        """Return the disjunction of the wires."""
        return -self.all([-wire for wire in wires])

    def at_least(self, bound: int, weighted: Weighted) -> Wire:
        """Return a wire for whether the true wires' weights, all positive, reach the bound."""
        if not 0 < bound <= sum(weight for _, weight in weighted):
            return TRUE if bound <= 0 else FALSE
        self.thresholds.append((self._wire(), bound, weighted))
        return self.size

    def forbid(self, *wires: Wire) -> None:
        """Rule out that all these wires are true together."""
        self.rules.append(((), wires, False))

    def at_most_one(self, wires: Sequence[Wire]) -> None:
        """Rule out that two of these wires are true together."""
        if len(wires) == 2:
            self.forbid(*wires)
        elif len(wires) > 2:
            self.forbid(self.at_least(2, [(wire, 1) for wire in wires]))

    def _wire(self, tag: Any = None) -> Wire:
        self.size += 1
        if tag is not None:
            self.tags[self.size] = tag
        return self.size


class Solver:
    """Searches a circuit, which may grow between searches. Use it in a `with` block.

    `ends_at` is a moment on the monotonic clock. With `costs`, the only solutions are those in
    which the fewest of those wires are true. Costs have one priority level, as with several clingo
    5.8 can loop for ever and ignore interrupts. Solutions that agree on all tagged wires are one.
    """

    def __init__(self, circuit: Circuit, ends_at: float, costs: Collection[Wire] = ()) -> None:
        import clingo

        check_time(ends_at)
        self._circuit, self._ends_at, self._optimises = circuit, ends_at, bool(costs)
        options = ["--models=0", "--project", "--opt-mode=optN", "--opt-strategy=usc", "--eq=0"]
        self._control = clingo.Control([*options, "--warn=none"])
        # How many wires, rules and thresholds clingo has been given so far.
        self._size, self._rules, self._thresholds = circuit.size, 0, 0
        with self._control.backend() as backend:
            # clingo numbers atoms as the circuit does, from 1 in order of creation.
            for wire in range(1, circuit.size + 1):
                backend.add_atom(clingo.Function(f"w{wire}") if wire in circuit.tags else None)
                if wire % 1000 == 0:
                    check_time(ends_at)
            if costs:
                backend.add_minimize(0, [(wire, 1) for wire in costs])
            backend.add_project([TRUE, *circuit.tags])
        self._timer: Timer | None = None

    def __enter__(self) -> Self:
        self.run_until(self._ends_at)
        return self

    def __exit__(self, *_: object) -> None:
        if self._timer:
            self._timer.cancel()

    def run_until(self, ends_at: float) -> None:
        """Move the moment at which the search is interrupted."""
        if self._timer:
            self._timer.cancel()
        self._ends_at = ends_at
        self._timer = Timer(ends_at, self._control.interrupt)

    def solutions(self, assuming: Sequence[Wire] = ()) -> Generator[list[Any]]:
        """Yield each solution in which `assuming` is true, as the tags of its true wires.

        Raises
        ------
        OutOfTimeError
            If the time ends before the search does.
        """
        self._add_new_rules()
        tags = self._circuit.tags
        with self._control.solve(assuming, yield_=True) as handle:
            for model in handle:
                if model.optimality_proven or not self._optimises:
                    wires = sorted(int(symbol.name[1:]) for symbol in model.symbols(atoms=True))
                    yield [tags[wire] for wire in wires]
                check_time(self._ends_at)
            if handle.get().interrupted:
                check_cancelled()
                raise OutOfTimeError

    def first(self, assuming: Sequence[Wire] = ()) -> list[Any] | None:
        """Return one solution, or None if there is proved to be none."""
        with closing(self.solutions(assuming)) as solutions:
            return next(solutions, None)

    def _add_new_rules(self) -> None:
        circuit, began = self._circuit, time.monotonic()
        check_time(self._ends_at)
        with self._control.backend() as backend:
            for _ in range(self._size, circuit.size):
                backend.add_atom()
            for count, rule in enumerate(circuit.rules[self._rules :], 1):
                backend.add_rule(*rule)
                if count % 1000 == 0:
                    check_time(self._ends_at)
            for head, bound, weighted in circuit.thresholds[self._thresholds :]:
                backend.add_weight_rule([head], bound, weighted)
                check_time(self._ends_at)
        self._size = circuit.size
        self._rules, self._thresholds = len(circuit.rules), len(circuit.thresholds)
        # clingo takes about as long again to prepare new rules, and cannot be interrupted then.
        check_time(self._ends_at - (time.monotonic() - began))


def ever_true(circuit: Circuit, ends_at: float) -> Generator[Any]:
    """Yield the tag of every wire that is true in some solution."""
    unseen = {tag: wire for wire, tag in circuit.tags.items()}
    with Solver(circuit, ends_at) as solver:
        while (tags := solver.first([circuit.any(unseen.values())])) is not None:
            for tag in tags:
                if tag in unseen:
                    del unseen[tag]
                    yield tag
