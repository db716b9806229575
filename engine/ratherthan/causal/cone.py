"""The part of a model that bears on a target. It is the same in every context."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from ratherthan import language
from ratherthan.causal.outcomes import CachedExpression
from ratherthan.causal.ways import Implicants
from ratherthan.language import Expression

if TYPE_CHECKING:
    from ratherthan.causal.structure import Structure


class Subgraph:
    """The variables that a target reads, and their ancestors: `names`, parents first.

    `steps` has each one's equation, and last the target. `readers` has the steps that read each
    variable, with its place among what they read.
    """

    def __init__(self, model: Structure, target: Expression) -> None:
        self.variables, self.target = model.variables, target
        self.target_holds = CachedExpression(target, language.names(target), language.is_true)
        self.names = model.upstream(self.target_holds.names)
        self.places = {name: place for place, name in enumerate(self.names)}
        self.changeable = [name for name in self.names if len(self.variables[name].domain) > 1]
        self.steps = {
            place: model.equations[name]
            for place, name in enumerate(self.names)
            if name in model.equations
        } | {len(self.names): self.target_holds}
        self.readers: dict[str, list[tuple[int, int]]] = {name: [] for name in self.names}
        for place, step in self.steps.items():
            for slot, name in enumerate(step.names):
                self.readers[name].append((place, slot))
        # Holding a variable only undoes the changes above it, unless one has another way down.
        self.holdable: set[str] = set()
        for name in self.names:
            parents = self.variables[name].parents
            if any(len(self.readers[each]) > 1 or each in self.holdable for each in parents):
                self.holdable.add(name)

    @cached_property
    def ways(self) -> Implicants:
        return Implicants([self.variables[name] for name in reversed(self.names)], self.target)
