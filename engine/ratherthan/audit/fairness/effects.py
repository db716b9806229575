"""Swaps whose effects follow along the causal graph, and their routes to the label."""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ratherthan.arrays import Bools
from ratherthan.audit.fairness.rates import Rates
from ratherthan.audit.fairness.swaps import Swap, SwapTable, following, moved_by
from ratherthan.tables.columns import plain
from ratherthan.wording import actual_value_text, listed

MOST_TOLD = 3


class Route(NamedTuple):
    """How many of a swap's changed decisions take one route. A `mediator` of None is direct.

    A change is direct if it happens with every mediator held at its actual value. It goes through a
    mediator if holding that one undoes it. So one change may take several routes, or no single one.
    """

    mediator: str | None
    label: str
    helped: int
    hurt: int


class Effects(SwapTable):
    """`leading` is the swap that the sentences split: the review's own, or else the strongest."""

    def __init__(self, rates: Rates) -> None:
        subject = rates.subject
        self.mediators = moved_by(subject, subject.model.rulebook.effects)
        is_felt = subject.column in subject.model.columns
        super().__init__(rates, following(subject, ()) if is_felt else None)
        pairs = self.pairs_to_tell()
        self.leading = self.by_groups.get(self.oriented(*pairs[0])) if pairs else None
        self._routes = cache(self._find_routes)

    def routes(self, start: str, end: str) -> list[Route]:
        """Split one swap: the direct route, then the mediators that some change needs."""
        subject = self.subject
        is_hurt = subject.is_favoured[self.changes(start, end)[0]]
        direct, *through = (
            Route(
                name,
                subject.decisions.label(subject.column if name is None else name),
                int((takes & ~is_hurt).sum()),
                int((takes & is_hurt).sum()),
            )
            for name, takes in self._routes(start, end).items()
        )
        needed = [route for route in through if route.helped or route.hurt]
        return [direct, *sorted(needed, key=lambda route: -route.helped - route.hurt)]

    def witnesses(self, start: str, end: str) -> pd.DataFrame:
        """As for any swap. `route` names the mediators it needs, and `follows` what moves."""
        decisions, model = self.subject.decisions, self.subject.model
        before = decisions.whole().iloc[self.changes(start, end)[0]]
        after = model.intervened(before, {self.subject.column: self.by_groups[start, end].value})
        takes = self._routes(start, end)
        follows, routes = [list[str]() for _ in before.index], [list[str]() for _ in before.index]
        for name in self.mediators:
            key, label = model.columns[name].key, decisions.label(name)
            pairs = zip(map(plain, before[key]), map(plain, after[key]), strict=True)
            for at, pair in enumerate(pairs):
                if pair[0] != pair[1]:
                    old, new = (actual_value_text(value, model.labels[name]) for value in pair)
                    follows[at].append(f"{label}: {old} -> {new}")
            for at in np.flatnonzero(takes[name]).tolist():
                routes[at].append(label)
        named = [
            "direct" if is_direct else listed(needed) or "any of several"
            for is_direct, needed in zip(takes[None], routes, strict=True)
        ]
        return (
            super().witnesses(start, end).assign(route=named, follows=[*map(" + ".join, follows)])
        )

    def described(self, swap: Swap) -> dict[str, Any]:
        """Describe a swap with its routes, and the index labels of the rows that it changes."""
        direct, *through = self.routes(swap.start, swap.end)
        places = self.changes(swap.start, swap.end)[0]
        rows, is_hurt = self.subject.decisions.index[places], self.subject.is_favoured[places]
        return swap.to_dict() | {
            "direct": {"helped": direct.helped, "hurt": direct.hurt},
            "through": {r.mediator: {"helped": r.helped, "hurt": r.hurt} for r in through},
            "helped_rows": rows[~is_hurt].tolist(),
            "hurt_rows": rows[is_hurt].tolist(),
        }

    def sentences(self) -> list[str]:
        """Tell the leading swap, and by which routes it acts."""
        label = self.subject.decisions.label(self.subject.column)
        if not self.mediators:
            return [f"The causal graph gives {label} no effect on another column."]
        if (swap := self.leading) is None:
            return ["Given the graph, no swap between large groups alters a decision."]
        told = [self.about(swap.start, swap.end, "Given the graph, with its effects following")]
        if total := swap.helped + swap.hurt:
            direct, *through = self.routes(swap.start, swap.end)
            alone = direct.helped + direct.hurt
            counts = ["all directly" if alone == total else f"{alone:,} directly"]
            counts += [f"{r.helped + r.hurt:,} through {r.label}" for r in through[:MOST_TOLD]]
            told.append(f"It alters {total:,} in “{swap.start}”: {listed(counts)}.")
        return told

    def limits(self) -> str:
        """Say what the figures do not show."""
        if not self.mediators:
            return ""
        equations = self.subject.model.equations
        poor = [self.subject.decisions.label(n) for n in self.mediators if equations[n].is_poor]
        return (
            "Effects are only as true as the arrows, which are your assumption, and their fitted "
            f"equations{f', poor for {listed(poor)}' if poor else ''}. One change may need several "
            "routes, or none alone."
        )

    def _find_routes(self, start: str, end: str) -> dict[str | None, Bools]:
        subject, places = self.subject, self.changes(start, end)[0]

        def still_changes(held: list[str]) -> Bools:
            if not (len(places) and held):
                return np.ones(len(places), dtype=bool)
            labels = following(subject, held)(places, self.typical[end])
            return np.asarray((labels == subject.favourable.label) != subject.is_favoured[places])

        direct = still_changes(self.mediators)
        return {None: direct} | {name: ~direct & ~still_changes([name]) for name in self.mediators}
