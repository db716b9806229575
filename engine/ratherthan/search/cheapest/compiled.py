"""The cheapest hit of a compiled model, under the rules.

Conditions and links tangle columns into *knots*. A knot is ignored until the model's cheapest hit
breaks its rules; then its changes are cut into the parts of `search/ruled`, which are searched in
its place. Efforts are searched below a rising ceiling, so that an unfinished search has a bound.
"""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.rules.row import RowRules
from ratherthan.search.cheapest.boxes import Cells, Span
from ratherthan.search.constrained.parts import Part, Parts
from ratherthan.search.efforts import Incumbent
from ratherthan.search.interface import BoxSearch, Search
from ratherthan.tables.columns import KEEP

Knot = tuple[int, ...]
# The part to which each knot that has been cut is held.
Case = dict[Knot, Part]

# Work grows steeply with the ceiling, so the earlier rounds add little.
RISE = 1.3
FIRST_EFFORT = 0.15
# Until a round opens this many boxes, and twice those of the last, the ceiling rises faster.
FEW_BOXES = 10


class Cheapest:
    """One row and one target. `plain` searches the model alone, and `search` obeys the rules."""

    def __init__(
        self,
        plain: Cells,
        search: Search,
        rules: RowRules,
        columns: Sequence[int],
        incumbent: Incumbent,
    ) -> None:
        self._search, self._rules, self._book, self._incumbent = (
            search,
            rules,
            rules.book,
            incumbent,
        )
        self._parts = Parts(plain.search, rules, incumbent.deadline)
        free = [column for column in columns if rules.is_free[column]]
        self._spans = {column: Span(*rules.limits[column].tolist()) for column in free}
        self._knots = self._tangle(free)
        self._cells: dict[BoxSearch, Cells] = {self._parts.whole: plain}
        self._cases: list[Case] = [{}]
        for knot in self._knots:
            if not self._book.sources.isdisjoint(knot):
                self._cases = list(self._cut({}, knot))[::-1]

    def prove(self) -> None:
        """Raise the ceiling until the tally is proved."""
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
            if (knot := self._broken(cases[done])) is None:
                done += 1
            else:
                cases[done : done + 1] = list(self._cut(cases[done], knot))[::-1]
        self._incumbent.at_least = self._incumbent.ceiling

    def _broken(self, case: Case) -> Knot | None:
        """Offer a case's ever cheaper hits, until one breaks the rules of some knot."""
        spans = {c: s for c, s in self._spans.items() if not any(c in knot for knot in case)}
        model, linked = self._parts.whole, None
        for knot, part in case.items():
            spans |= {column: Span(*ends, may_stay=False) for column, ends in part.ends.items()}
            if self._book.sources.isdisjoint(part.ends):
                continue
            if part.is_unsettled:
                return knot
            exact, linked = self._parts.exact_for(tuple(part.ends)), knot
            model = exact or model
            for column, ends in {} if exact else part.links.items():
                spans[column] = Span(*ends, may_stay=False, is_free=True)
        if model not in self._cells:
            self._cells[model] = Cells(model, self._incumbent.efforts)
        for found in self._cells[model].hits(spans, self._incumbent):
            point = self._only(found, tuple(self._spans))
            if not self._search.hits(point)[0]:
                broken = (k for k in self._knots if not self._rules.allows(self._only(found, k))[0])
                return next(broken, linked)
            self._incumbent.offer(point)
        return None

    def _cut(self, case: Case, knot: Knot) -> Iterator[Case]:
        parts = self._parts.split(case[knot]) if knot in case else self._roots(knot)
        return (case | {knot: part} for part in parts)

    def _roots(self, knot: Knot) -> Iterator[Part]:
        """Yield a part for each set of the knot's columns that might change, the smallest last."""
        for size in range(len(knot), 0, -1):
            for chosen in itertools.combinations(knot, size):
                self._incumbent.deadline.check()
                yield from self._parts.roots(chosen, size)
        yield Part({}, 0, is_allowed=True, links={}, is_unsettled=False)

    def _tangle(self, free: list[int]) -> list[Knot]:
        """Group the columns so that the rules judge each group's changes apart."""
        book, knots = self._book, list[frozenset[int]]()
        for read in (book.sources, *(book.moved_by(test) for _, test in book.conditions)):
            touched = [knot for knot in knots if knot & read]
            knots = [*(knot for knot in knots if knot not in touched), read.union(*touched)]
        return [tuple(column for column in free if column in knot) for knot in knots]

    def _only(self, point: Ints, columns: Knot) -> Ints:
        kept = np.full((1, len(point)), KEEP)
        kept[0, list(columns)] = point[list(columns)]
        return kept
