"""Find the heaviest tip under rules. Forbidden values weigh nothing, so a share is a ratio."""

from __future__ import annotations

import heapq
import itertools
import math
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.search.constrained.parts import Ends, Part, Parts, is_point, spans_of
from ratherthan.search.deadline import Deadline
from ratherthan.search.interface import Change, TippingPoint, UnsettledError
from ratherthan.search.points import as_points, by_columns_among, with_columns
from ratherthan.search.runs import run_around
from ratherthan.tables.columns import KEEP

if TYPE_CHECKING:
    from ratherthan.search.constrained.search import ConstrainedSearch

SAME_SHARE = 1e-11
# The parts to search for one batch of contingencies: a count, so that answers repeat. Where the
# model cannot be told what follows from a change, boxes are opened instead, which is dearer, and
# those of few points are tried whole.
MOST_WORK, WORK_A_BOX = 2000, 5
FEW_POINTS = 4096
# Trying a box's middle costs twice as much as its bound, and seldom betters the last.
BOXES_A_TRY = 4


class ContingencySearch:
    """Searches the contingencies of one row. `_best` is the share that a tip must now beat."""

    def __init__(self, search: ConstrainedSearch, parts: Parts, deadline: Deadline) -> None:
        self._search, self._parts, self._deadline = search, parts, deadline
        self._rules, self._book = search.rules, search.rules.book
        self._table, self._own = self._book.table, self._rules.row.positions
        self._best, self._work_left = 0.0, 0

    def search(self, column: int, contingencies: Ints, above: float) -> Iterator[TippingPoint]:
        """Yield ever heavier tips.

        Raises
        ------
        UnsettledError
            If there may be a heavier one still.
        """
        self._best, self._work_left = above, MOST_WORK
        book = self._book
        for sources, sets in by_columns_among(contingencies, book.sources):
            if column in book.sources and not self._is_tied(column, sources, sets):
                for columns in sets.tolist():
                    yield from self._open_boxes(column, tuple(columns))
                continue
            if not sources and column not in book.coupled_columns:
                # Mostly the best contingency of all breaks no rule.
                tips = list(self._uncoupled(column, sets))
                yield from filter(None, tips)
                if all(tips):
                    self._deadline.check()
                    continue
            for boxed, alike in by_columns_among(sets, book.coupled_columns):
                yield from self._refine(column, alike, boxed)
        if self._work_left < 0 and self._best < 1 - SAME_SHARE:
            raise UnsettledError

    def _is_tied(self, column: int, sources: tuple[int, ...], sets: Ints) -> bool:
        # A single line is quicker to scan than a large column is to list.
        return bool(self._parts.exact_for((*sources, column), at_any_cost=sets.shape[1] > 0))

    def _uncoupled(self, column: int, sets: Ints) -> Iterator[TippingPoint | None]:
        total = self._rules.total(column)
        among = None if self._rules.is_plain[column] else self._rules.limits[[column]]
        for tip in self._parts.whole.best_contingencies(column, sets, self._needed(total), among):
            if self._book.coupled_columns.isdisjoint(tip.contingency.columns) or self._is_allowed(
                tip
            ):
                self._best = _ratio(tip.share, total)
                yield tip._replace(share=self._best)
            else:
                yield None

    def _refine(self, column: int, sets: Ints, boxed: tuple[int, ...]) -> Iterator[TippingPoint]:
        """Search sets that share their tangled columns, the most promising part first."""
        tipper, order = column if column in self._book.coupled_columns else None, itertools.count()
        heap = [(-1.0, 0, part) for part in self._parts.roots(boxed, 0)]
        while heap and self._may_go_on(-heap[0][0], 1):
            limit, _, part = heapq.heappop(heap)
            bound = min((yield from self._bound(column, sets, part)), -limit)
            for child in self._parts.split(part, tipper) if bound > self._best + SAME_SHARE else ():
                heapq.heappush(heap, (-bound, -next(order), child))

    def _bound(self, column: int, sets: Ints, part: Part) -> Generator[TippingPoint, None, float]:
        """Bound the shares in a part, and try the contingency that gives the bound."""
        must, may = self._parts.allowed(part.ends, column)
        if part.is_unsettled or not len(may):
            return 1.0 if len(may) else -math.inf
        least, bound = self._weight_with_own(column, must), -math.inf
        view, links = self._parts.view(part, (column,))
        for tip in view.best_contingencies(
            column, with_columns(sets, links), self._needed(least), may
        ):
            bound = _ratio(tip.share, least) if least else float(tip.share > 0)
            contingency = Change(*(each[: sets.shape[1]] for each in tip.contingency))
            is_sure = part.is_allowed and not links and np.array_equal(must, may)
            is_sure &= all(at != self._own[c] for c, at in zip(*contingency, strict=True))
            if is_sure and len(run_around(must, tip.position)):
                self._best = bound
                yield tip._replace(share=bound)
            else:
                yield from self._try(column, contingency)
        return bound

    def _may_go_on(self, bound: float, work: int) -> bool:
        if bound <= self._best + SAME_SHARE:
            return False
        self._work_left -= work
        return self._work_left >= 0

    def _open_boxes(self, column: int, columns: tuple[int, ...]) -> Iterator[TippingPoint]:
        """Halve boxes of one set of columns, the most promising first."""
        domain, order, opened = self._table.columns[column], itertools.count(), itertools.count()
        heap = [(-1.0, next(order), self._parts.limits_of(columns))]
        while heap and self._may_go_on(-heap[0][0], WORK_A_BOX):
            ends = heapq.heappop(heap)[2]
            if math.prod(high - low + 1 for low, high in ends.values()) * domain.size <= FEW_POINTS:
                yield from self._try_all(column, ends)
                continue
            if ends and self._parts.verdicts(spans_of([ends]), 1, 0)[0][0]:
                continue
            middle = tuple((low + high) // 2 for low, high in ends.values())
            if is_point(ends):
                yield from self._try(column, Change(columns, middle))
            elif len(may := self._parts.hitting(ends, column)[1]):
                least = self._weight_with_own(column, self._parts.allowed(ends, column)[0])
                bound = _ratio(domain.weigh(may), max(least, domain.weigh(may)))
                if bound > self._best + SAME_SHARE:
                    if next(opened) % BOXES_A_TRY == 0:
                        yield from self._try(column, Change(columns, middle))
                    for half in self._halves(ends):
                        heapq.heappush(heap, (-bound, -next(order), half))

    def _halves(self, ends: Ends) -> list[Ends]:
        def width(column: int) -> float:
            return (ends[column][1] - ends[column][0]) / self._table.columns[column].size

        column = max(ends, key=width)
        low, high = ends[column]
        middle = (low + high) // 2
        return [ends | {column: (low, middle)}, ends | {column: (middle + 1, high)}]

    def _try_all(self, column: int, ends: Ends) -> Iterator[TippingPoint]:
        domain, columns = self._table.columns[column], tuple(ends)
        axes = (set(range(low, high + 1)) - {self._own[c]} for c, (low, high) in ends.items())
        changes = [Change(columns, at) for at in itertools.product(*map(sorted, axes))]
        points = as_points(self._table, changes)
        standing = np.flatnonzero(self._rules.allows(points) & ~self._search.hits(points))
        trials = np.repeat(points[standing], domain.size, axis=0)
        trials[:, column] = np.tile(np.arange(domain.size), len(standing))
        lines = self._search.hits(trials).reshape(len(standing), domain.size)
        if lines.any():
            weights = lines @ np.diff(domain.weight_below(np.arange(domain.size + 1)))
            shares = self._rules.shares(points[standing], column, weights)
            yield from self._try(column, changes[standing[(shares + lines.any(axis=1)).argmax()]])

    def _try(self, column: int, contingency: Change) -> Iterator[TippingPoint]:
        """Yield the tip after one contingency, if it is one and the heaviest so far."""
        point = as_points(self._table, [contingency])
        is_kept = (point != KEEP) & (point == self._own)
        if is_kept.any() or not self._rules.allows(point)[0] or self._search.hits(point)[0]:
            return
        tipped = Change((*contingency.columns, column), (*contingency.positions, 0))
        (line,) = self._search.lines([tipped], len(contingency.columns))
        if len(line):
            domain = self._table.columns[column]
            ends = {c: (at, at) for c, at in zip(*contingency, strict=True)}
            total = self._weight_with_own(column, self._parts.allowed(ends, column)[0])
            if (share := _ratio(domain.weigh(line), total)) > self._best + SAME_SHARE:
                self._best, own = share, self._rules.row.values[column]
                yield TippingPoint(contingency, domain.nearest(line, own), share)

    def _is_allowed(self, tip: TippingPoint) -> bool:
        return bool(self._rules.allows(as_points(self._table, [tip.contingency]))[0])

    def _weight_with_own(self, column: int, runs: Ints) -> float:
        if column not in self._book.coupled_columns:
            return self._rules.total(column)
        return self._table.columns[column].weigh(runs) + self._rules.own_weight(column)

    def _needed(self, total: float) -> float:
        """Return the weight that a tip must exceed, when the allowed values weigh `total`."""
        return self._best if self._best < 0 else self._best * total + SAME_SHARE / 100


def _ratio(weight: float, total: float) -> float:
    return min(weight / total, 1.0) if total > 0 else 0.0
