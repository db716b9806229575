"""A model in a context, and what interventions on it would do."""

import heapq
from collections import ChainMap
from collections.abc import Iterable
from typing import Any

from ratherthan.causal.structure import Structure, World


class Situation:
    """A model, and the world that a context gives it."""

    def __init__(self, model: Structure, context: World) -> None:
        self.model = model
        self.world = model.solve(context)

    def actual(self, names: Iterable[str]) -> dict[str, Any]:
        """These variables' values, in the model's order."""
        return {name: self.world[name] for name in sorted(names, key=self.model.places.__getitem__)}

    def after(self, setting: World) -> ChainMap[str, Any]:
        """The world under an intervention. Only what it disturbs is computed again."""
        model, actual = self.model, self.world
        world: ChainMap[str, Any] = ChainMap({}, actual)
        waiting = sorted((model.ranks[name], name) for name in setting)
        seen = set(setting)
        while waiting:
            _, name = heapq.heappop(waiting)
            value = setting[name] if name in setting else model.compute(name, world)
            if value != actual[name]:
                world[name] = value
                for child in model.graph.successors(name):
                    if child not in seen:
                        seen.add(child)
                        heapq.heappush(waiting, (model.ranks[child], child))
        return world
