"""The cheapest hit of a compiled model, under the rules.

Conditions and links couple columns into *groups*. A group is ignored until the model's cheapest hit
breaks its rules; then its changes are cut into the parts of `search/constrained`, which are
searched in its place. The ceiling on effort rises, so that an unfinished search has a bound.
"""

import itertools
import math
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.rules.row import RowRules
from ratherthan.search.cheapest.cells import ModelCells, Span
from ratherthan.search.cheapest.search import CheapestSearch
from ratherthan.search.constrained.parts import Part, Parts
from ratherthan.search.constrained.search import constrained
from ratherthan.search.deadline import Deadline
from ratherthan.search.efforts import Efforts, Incumbent, NodeLimitError
from ratherthan.search.interface import BoxSearch, Search
from ratherthan.tables.columns import KEEP
from ratherthan.tables.table import Table

Group = tuple[int, ...]
# The part to which each group that has been cut is held.
Case = dict[Group, Part]

# Work grows steeply with the ceiling, so the earlier rounds add little.
RISE = 1.3
FIRST_EFFORT = 0.15
# Until a round opens this many boxes, and twice those of the last, the ceiling rises faster.
FEW_BOXES = 10
# The boxes opened before and after a guess. A count rather than a time, so that answers repeat.
BOXES_A_TRY = 1000


class CompiledCheapestSearch(CheapestSearch):
    """Proves the cheapest change by branch and bound over a model's cells."""

    def __init__(
        self, cells: ModelCells[Any], table: Table, efforts: Efforts, deadline: Deadline
    ) -> None:
        super().__init__(partial(constrained, cells.search, deadline), table, efforts)
        self._cells = cells
        cells.warm_up(deadline)

    def solve(
        self, search: Search, rules: RowRules, columns: Sequence[int], incumbent: Incumbent
    ) -> None:
        """Where the proof is slow, first find a good change to fall back on."""
        rounds = _Rounds(self._cells, search, rules, columns, incumbent)
        incumbent.boxes_left = BOXES_A_TRY
        with suppress(NodeLimitError):
            rounds.prove()
        if not incumbent.is_proved:
            self.offer_guesses(search, incumbent)
            incumbent.boxes_left = BOXES_A_TRY
            with suppress(NodeLimitError):
                rounds.sweep(math.inf)
            if incumbent.needs_proof:
                incumbent.boxes_left = sys.maxsize
                rounds.prove()

    def search_below(
        self,
        search: Search,
        rules: RowRules,
        columns: Sequence[int],
        incumbent: Incumbent,
        ceiling: float,
    ) -> bool:
        _Rounds(self._cells, search, rules, columns, incumbent).sweep(ceiling)
        return True

    def distinct_positions(self, index: int, low: int, high: int) -> Sequence[int] | Ints:
        return self._cells.distinct(index, Span(low, high))


class _Rounds:
    """Searches below one ceiling after another. Unlike `plain`, `search` obeys the rules."""

    def __init__(
        self,
        plain: ModelCells[Any],
        search: Search,
        rules: RowRules,
        columns: Sequence[int],
        incumbent: Incumbent,
    ) -> None:
        self._plain, self._search, self._incumbent = plain, search, incumbent
        self._rules, self._book = rules, rules.book
        self._parts = Parts(plain.search, rules, incumbent.deadline)
        free = [column for column in columns if rules.is_free[column]]
        self._spans = {column: Span(*rules.limits[column].tolist()) for column in free}
        self._groups = self._couple(free)
        self._cells: dict[BoxSearch, ModelCells[Any]] = {self._parts.whole: plain}
        self._cases: list[Case] = [{}]
        for group in self._groups:
            if not self._book.sources.isdisjoint(group):
                self._cases = list(self._cut({}, group))[::-1]

    def prove(self) -> None:
        """Raise the ceiling until the incumbent is proved."""
        incumbent, costs = self._incumbent, self._book.costs[list(self._spans)]
        ceiling = max(FIRST_EFFORT * min(costs[costs > 0], default=0.0), RISE * incumbent.at_least)
        work = 0
        while not incumbent.is_proved:
            before, boxes = work, incumbent.boxes_left
            self.sweep(ceiling if 0 < ceiling <= costs.sum() else math.inf)
            work = boxes - incumbent.boxes_left
            ceiling *= RISE if work > max(2 * before, FEW_BOXES) else RISE**2

    def sweep(self, ceiling: float) -> None:
        """Search every case below a ceiling. The cuts are kept for later rounds."""
        self._incumbent.look_below(ceiling)
        cases, done = self._cases, 0
        while done < len(cases):
            if (group := self._broken(cases[done])) is None:
                done += 1
            else:
                cases[done : done + 1] = list(self._cut(cases[done], group))[::-1]
        self._incumbent.at_least = self._incumbent.ceiling

    def _broken(self, case: Case) -> Group | None:
        """Offer a case's ever cheaper hits, until one breaks the rules of some group."""
        spans = {c: s for c, s in self._spans.items() if not any(c in group for group in case)}
        model, linked = self._parts.whole, None
        for group, part in case.items():
            spans |= {column: Span(*ends, may_stay=False) for column, ends in part.ends.items()}
            if self._book.sources.isdisjoint(part.ends):
                continue
            if part.is_unsettled:
                return group
            exact, linked = self._parts.exact_for(tuple(part.ends)), group
            model = exact or model
            for column, ends in {} if exact else part.links.items():
                spans[column] = Span(*ends, may_stay=False, is_free=True)
        if model not in self._cells:
            self._cells[model] = type(self._plain)(model, self._incumbent.efforts)
        for found in self._cells[model].hits(spans, self._incumbent):
            point = self._only(found, tuple(self._spans))
            if not self._search.hits(point)[0]:
                broken = (
                    k for k in self._groups if not self._rules.allows(self._only(found, k))[0]
                )
                return next(broken, linked)
            self._incumbent.offer(point)
        return None

    def _cut(self, case: Case, group: Group) -> Iterator[Case]:
        parts = self._parts.split(case[group]) if group in case else self._roots(group)
        return (case | {group: part} for part in parts)

    def _roots(self, group: Group) -> Iterator[Part]:
        """Yield a part for each set of the group's columns that might change, the smallest last."""
        for size in range(len(group), 0, -1):
            for chosen in itertools.combinations(group, size):
                self._incumbent.deadline.check()
                yield from self._parts.roots(chosen, size)
        yield Part({}, 0, is_allowed=True, links={}, is_unsettled=False)

    def _couple(self, free: list[int]) -> list[Group]:
        """Group the columns so that the rules judge each group's changes apart."""
        book, groups = self._book, list[frozenset[int]]()
        for read in (book.sources, *(book.moved_by(test) for _, test in book.conditions)):
            touched = [group for group in groups if group & read]
            groups = [*(group for group in groups if group not in touched), read.union(*touched)]
        return [tuple(column for column in free if column in group) for group in groups]

    def _only(self, point: Ints, columns: Group) -> Ints:
        kept = np.full((1, len(point)), KEEP)
        kept[0, list(columns)] = point[list(columns)]
        return kept
