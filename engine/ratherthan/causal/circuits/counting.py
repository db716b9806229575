"""Shortcuts that one pass over a circuit gives, for votes and other wide sums.

Problem: clause learning proves that 30 changes cannot overturn a vote only by trying nearly all.
Method: propagate, from the choices upwards, a least number of changes that makes each wire true.
Invariant: every bound is a true lower bound, as bounds add only over disjoint sets of variables.
Cost: one pass over the gates, with one bit for each variable on every wire.
"""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ratherthan.causal.budget import check_time
from ratherthan.causal.circuits.gates import FALSE, TRUE, Circuit, Wire


class _Bound(NamedTuple):
    """A wire is true only after this many `changes` among `variables`, a bit set."""

    changes: float
    variables: int


def helpful_wires(circuit: Circuit) -> set[Wire]:
    """Return the wires whose truth can help meet a constraint. Minimal sets use no others."""
    parts = {head[0]: body for head, body, _ in circuit.rules if head}
    parts |= {head: tuple(w for w, _ in weighted) for head, _, weighted in circuit.thresholds}
    found = {-wire for head, body, _ in circuit.rules if not head for wire in body}
    for wire in range(circuit.size, TRUE, -1):
        if wire in found:
            found.update(parts[wire])
        if -wire in found:
            found.update(-part for part in parts[wire])
    return found


def fewest_changes(circuit: Circuit, choices: Iterable[Iterable[Wire]], ends_at: float) -> float:
    """Bound a solution's changes from below. `choices` has each variable's change wires."""
    bit_of = {wire: 1 << index for index, wires in enumerate(choices) for wire in wires}
    bounds = {TRUE: _Bound(0, 0), FALSE: _Bound(math.inf, 0)}
    bodies = {head[0]: body for head, body, is_choice in circuit.rules if head and not is_choice}
    thresholds = {head: (threshold, weighted) for head, threshold, weighted in circuit.thresholds}
    for wire in range(TRUE + 1, circuit.size + 1):
        check_time(ends_at)
        if wire in bodies:
            parts = [bounds[each] for each in bodies[wire]]
            below = _union(parts)
            if_true = _for_all(parts)
            if_false = min(bounds[-each].changes for each in bodies[wire])
        elif wire in thresholds:
            threshold, weighted = thresholds[wire]
            below = _union(bounds[each] for each, _ in weighted)
            spare = sum(weight for _, weight in weighted) - threshold
            negated = [(-each, weight) for each, weight in weighted]
            if_true = _for_threshold(threshold, weighted, bounds)
            if_false = _for_threshold(spare + 1, negated, bounds)
        else:
            below = bit_of.get(wire, 0)
            if_true, if_false = (1 if wire in bit_of else 0), 0
        bounds[wire], bounds[-wire] = _Bound(if_true, below), _Bound(if_false, below)
    demands = [body[0] for head, body, _ in circuit.rules if not head and len(body) == 1]
    return _for_all([bounds[-wire] for wire in demands])


def _union(bounds: Iterable[_Bound]) -> int:
    variables = 0
    for least in bounds:
        variables |= least.variables
    return variables


def _for_all(bounds: list[_Bound]) -> float:
    """Bound a conjunction. Bounds add up only where they share no variable."""
    total, variables = 0.0, 0
    for least in sorted(bounds, reverse=True):
        if not least.variables & variables:
            total, variables = total + least.changes, variables | least.variables
    return total


def _for_threshold(
    threshold: int, weighted: Iterable[tuple[Wire, int]], bounds: Mapping[Wire, _Bound]
) -> float:
    """Bound a threshold as a fractional knapsack: fewest changes per unit of weight first."""
    inputs = [(bounds[wire], weight) for wire, weight in weighted]
    costly = [least for least, _ in inputs if least.changes]
    if _union(costly).bit_count() < sum(least.variables.bit_count() for least in costly):
        return 0
    total = 0.0
    for least, weight in sorted(inputs, key=lambda pair: pair[0].changes / pair[1]):
        if weight >= threshold:
            part = least.changes * threshold / weight
            return total + (math.ceil(part - 1e-9) if math.isfinite(part) else part)
        total, threshold = total + least.changes, threshold - weight
    return math.inf
