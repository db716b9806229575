"""What one pass over a circuit shows about votes, and a solver would take ages to.

Clause learning shows that 30 changes cannot overturn a vote only by trying them nearly all.
"""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ratherthan.causal.circuits.gates import FALSE, TRUE, Circuit, Wire, check_time


class _Need(NamedTuple):
    """A wire is true only after this many changes, among the variables whose bits are set."""

    changes: float
    bits: int


def helpful_wires(circuit: Circuit) -> set[Wire]:
    """The wires whose being true can help to meet a demand. No minimal set makes another choice."""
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
    """No solution has fewer changes. `choices` are each variable's wires for changing it."""
    bits = {wire: 1 << at for at, wires in enumerate(choices) for wire in wires}
    needs = {TRUE: _Need(0, 0), FALSE: _Need(math.inf, 0)}
    bodies = {head[0]: body for head, body, is_choice in circuit.rules if head and not is_choice}
    thresholds = {head: (bound, weighted) for head, bound, weighted in circuit.thresholds}
    for wire in range(TRUE + 1, circuit.size + 1):
        check_time(ends_at)
        if wire in bodies:
            parts = [needs[each] for each in bodies[wire]]
            below = _union(parts)
            pair = _all(parts), min(needs[-each].changes for each in bodies[wire])
        elif wire in thresholds:
            bound, weighted = thresholds[wire]
            below = _union(needs[each] for each, _ in weighted)
            spare = sum(weight for _, weight in weighted) - bound
            negated = [(-each, weight) for each, weight in weighted]
            pair = _enough(bound, weighted, needs), _enough(spare + 1, negated, needs)
        else:
            below, pair = bits.get(wire, 0), (wire in bits, 0)
        needs[wire], needs[-wire] = _Need(pair[0], below), _Need(pair[1], below)
    demands = [body[0] for head, body, _ in circuit.rules if not head and len(body) == 1]
    return _all([needs[-wire] for wire in demands])


def _union(needs: Iterable[_Need]) -> int:
    bits = 0
    for need in needs:
        bits |= need.bits
    return bits


def _all(needs: list[_Need]) -> float:
    """Needs add up only where they share no variable."""
    total, bits = 0.0, 0
    for need in sorted(needs, reverse=True):
        if not need.bits & bits:
            total, bits = total + need.changes, bits | need.bits
    return total


def _enough(bound: int, weighted: Iterable[tuple[Wire, int]], needs: Mapping[Wire, _Need]) -> float:
    """Buy weight at the lowest price, as if a wire could be bought in part."""
    offers = [(needs[wire], weight) for wire, weight in weighted]
    priced = [need for need, _ in offers if need.changes]
    if _union(priced).bit_count() < sum(need.bits.bit_count() for need in priced):
        return 0
    total = 0.0
    for need, weight in sorted(offers, key=lambda offer: offer[0].changes / offer[1]):
        if weight >= bound:
            part = need.changes * bound / weight
            return total + (math.ceil(part - 1e-9) if math.isfinite(part) else part)
        total, bound = total + need.changes, bound - weight
    return math.inf
