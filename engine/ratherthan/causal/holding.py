"""The fewest variables to hold, found by following a change down. It needs no solver either."""

from collections.abc import Iterable
from typing import Any

from ratherthan.causal.cone import Subgraph
from ratherthan.causal.structure import World
from ratherthan.causal.ways import TooCostlyError

# In steps of about a microsecond: what the solver would take, and then for each of its variables.
STEPS, STEPS_A_VARIABLE = 2000, 10

# The steps that a change has yet to reach, with the values that they will read.
_Front = dict[int, tuple[Any, ...]]


class DirectHeldSearch:
    """Holds more and more of the variables that a change disturbs: holding others does nothing."""

    def __init__(self, subgraph: Subgraph, world: World) -> None:
        self._subgraph, self._world = subgraph, world
        # What must be held when one variable alone takes a value.
        self._known: dict[tuple[str, Any], list[str]] = {}

    def fewest(self, settings: Iterable[World]) -> tuple[World, list[str]] | None:
        """The setting that works with the fewest held, alphabetically first on ties, if any works.

        Raises
        ------
        TooWideError
            Once the solver would have been quicker.
        """
        subgraph, world, known, settings = self._subgraph, self._world, self._known, [*settings]
        names, steps, holdable, actual = (
            subgraph.names,
            subgraph.steps,
            subgraph.holdable,
            world.__getitem__,
        )
        left, last = STEPS + STEPS_A_VARIABLE * len(names), len(names)
        found: list[tuple[int, list[str], int]] = []
        level: list[tuple[int, _Front, list[str]]] = [
            (number, {subgraph.places[name]: () for name in setting}, [])
            for number, setting in enumerate(settings)
        ]
        while level and not (found and min(found)[0] < len(level[0][2])):
            waiting, level = level, []
            for number, front, held in waiting:
                setting = settings[number]
                while front:
                    if (left := left - 1 - len(front) // 16) < 0:
                        raise TooCostlyError
                    values = front.pop(place := min(front))
                    if place == last:
                        if subgraph.target_holds[values]:
                            found.append((len(held), sorted(held), number))
                        break
                    name = names[place]
                    value = setting[name] if name in setting else steps[place][values]
                    if value == world[name]:
                        continue
                    if not front:
                        if (rest := known.get((name, value))) is not None:
                            found.append((len(held) + len(rest), sorted(held + rest), number))
                            break
                    elif name in holdable and name not in setting:
                        level.append((number, front.copy(), [*held, name]))
                    for reader, slot in subgraph.readers[name]:
                        read = [*(front.get(reader) or map(actual, steps[reader].names))]
                        read[slot] = value
                        front[reader] = tuple(read)
                        left -= len(read) // 64
        if not found:
            return None
        _, held, number = min(found)
        if len(setting := settings[number]) == 1:
            known[next(iter(setting.items()))] = held
        return setting, held
