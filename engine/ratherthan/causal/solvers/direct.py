"""Minimal sets of changes, traced back from the target. It needs no solver to be started.

A value other than the actual one comes from a change, or from one of its equation's ways. An
actual value can be had by holding it, so it only has to agree with the other demands.
"""

from collections.abc import Collection, Iterator
from typing import Any

from ratherthan.causal.circuits.gates import check_time
from ratherthan.causal.cone import Subgraph
from ratherthan.causal.structure import World
from ratherthan.causal.ways import TooCostlyError

Events = tuple[tuple[str, Any], ...]

# In steps of about a microsecond: what starting the solver costs, and then each of its variables.
STEPS, STEPS_A_VARIABLE, MOST_STEPS = 3000, 10, 8000


def trace_minimal_sets(
    subgraph: Subgraph, world: World, candidates: Collection[str], ends_at: float
) -> Iterator[Events]:
    """Each minimal set of `candidates`, smallest first, with new values that work.

    Raises
    ------
    TooWideError
        Once the solver would have been quicker.
    """
    ways, order = subgraph.ways, subgraph.places
    events, places, known = ways.events, ways.places, ways.known
    moving = ~sum([1 << places[name, world[name]] for name in subgraph.names])
    left = min(STEPS + STEPS_A_VARIABLE * len(order), MOST_STEPS)
    # The variables that work alone, and the larger minimal sets, as bits.
    alone, larger = 0, list[int]()
    # For each set of demands, the changes with which it has been taken up.
    met: dict[int, list[int]] = {}
    level: list[tuple[int, int, Events]] = [
        (bits, 0, ()) for bits, _ in known.get(None) or ways.learn(None, ends_at)
    ]
    while level:
        check_time(ends_at)
        waiting, level = level, []
        while waiting:
            demands, changed, setting = waiting.pop()
            if (left := left - 1 - demands.bit_length() // 256) < 0:
                raise TooCostlyError
            if changed:
                left -= len(larger) // 8
                if changed & alone or any(each & changed == each for each in larger):
                    continue
            # What is left to decide comes before this event, so the later ones are done with.
            moves = demands & moving
            bit = moves & -moves
            demands &= -bit
            if (before := met.get(demands)) is None:
                met[demands] = [changed]
            else:
                left -= len(before) // 8
                if any(each & changed == each for each in before):
                    continue
                before.append(changed)
            place, rest = bit.bit_length() - 1, demands ^ bit
            for bits, clash in known.get(place) or ways.learn(place, ends_at):
                if not clash & rest:
                    waiting.append((rest | bits, changed, setting))
            name, _ = event = events[place]
            if name not in candidates or (member := 1 << order[name]) & alone:
                continue
            more = changed | member
            if moves != bit:
                level.append((rest, more, (event, *setting)))
            elif not changed:
                alone |= member
                yield (event,)
            elif not any(each & more == each for each in larger):
                larger.append(more)
                yield (event, *setting)
