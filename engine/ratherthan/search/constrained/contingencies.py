"""Find the tipping point with the greatest share, under rules.

Problem
    Forbidden values weigh nothing, so a share is a ratio: the weight of the tipping column's values
    that are allowed and hit, over the weight of those allowed. Both depend on the contingency.
Method
    Best-first branch and bound over the boxes of `parts`. The model's own search gives the most
    weight that may hit in a box, and the rules give the least that is surely allowed. Where the
    tipping column's links cannot be built into the model, boxes are halved and judged directly.
Invariant
    Every tipping point yielded is allowed, and has a greater share than the one before. The last
    is the greatest, unless `UnsettledError` is raised.
Cost
    At most `MAX_WORK` parts for each batch of contingencies.
"""

import heapq
import itertools
import math
from collections.abc import Generator, Iterator

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.search.constrained.parts import Ends, Part, Parts, is_point, spans_of
from ratherthan.search.deadline import Deadline
from ratherthan.search.interface import Change, Search, TippingPoint, UnsettledError
from ratherthan.search.points import as_points, by_columns_among, with_columns
from ratherthan.search.runs import run_around
from ratherthan.tables.columns import KEEP

# Shares closer than this are equal but for rounding.
SAME_SHARE = 1e-11
# The parts to search for one batch of contingencies. It is a count, so that answers repeat.
MAX_WORK = 2000
# A box that is judged directly counts as this many parts. One of few points is tried in full.
WORK_PER_BOX = 5
FEW_POINTS = 4096
# Trying a box's middle costs twice as much as its bound, and seldom beats the best so far.
BOXES_PER_TRY = 4


class ContingencySearch:
    """Searches the contingencies of one row. `_best` is the share to beat."""

    def __init__(self, search: Search, parts: Parts, deadline: Deadline) -> None:
        assert search.rules is not None
        self._search, self._parts, self._deadline = search, parts, deadline
        self._rules, self._book = search.rules, search.rules.book
        self._table, self._own = self._book.table, self._rules.row.positions
        self._best, self._work_left = 0.0, 0

    def search(self, column: int, contingencies: Ints, above: float) -> Iterator[TippingPoint]:
        """Yield tipping points of `column` with ever greater shares, all over `above`.

        Raises
        ------
        UnsettledError
            If the work ran out while a greater share was still possible.
        """
        self._best, self._work_left = above, MAX_WORK
        book = self._book
        for sources, sets in by_columns_among(contingencies, book.sources):
            if column in book.sources and not self._has_exact_links(column, sources, sets):
                for columns in sets.tolist():
                    yield from self._open_boxes(column, tuple(columns))
                continue
            if not sources and column not in book.coupled_columns:
                # Mostly the best contingency of all breaks no rule.
                found = list(self._uncoupled(column, sets))
                yield from filter(None, found)
                if all(found):
                    self._deadline.check()
                    continue
            for coupled, alike in by_columns_among(sets, book.coupled_columns):
                yield from self._refine(column, alike, coupled)
        if self._work_left < 0 and self._best < 1 - SAME_SHARE:
            raise UnsettledError

    def _has_exact_links(self, column: int, sources: tuple[int, ...], sets: Ints) -> bool:
        """Say whether the links that these changes trigger can be built into the model."""
        # With an empty contingency, scanning the column once is quicker than listing a large one.
        return bool(self._parts.exact_for((*sources, column), at_any_cost=sets.shape[1] > 0))

    def _uncoupled(self, column: int, sets: Ints) -> Iterator[TippingPoint | None]:
        """Search as if no rule coupled the columns. Yield None for a result that breaks one."""
        total = self._rules.total(column)
        among = None if self._rules.is_plain[column] else self._rules.limits[[column]]
        found = self._parts.whole.best_contingencies(column, sets, self._needed(total), among)
        for tipping in self._as_far_as_settled(found):
            is_uncoupled = self._book.coupled_columns.isdisjoint(tipping.contingency.columns)
            if is_uncoupled or self._is_allowed(tipping):
                self._best = _ratio(tipping.share, total)
                yield tipping._replace(share=self._best)
            else:
                yield None

    def _refine(self, column: int, sets: Ints, coupled: tuple[int, ...]) -> Iterator[TippingPoint]:
        """Search sets that share their `coupled` columns, the most promising part first."""
        tipping_column = column if column in self._book.coupled_columns else None
        order = itertools.count()
        heap = [(-1.0, 0, part) for part in self._parts.roots(coupled, 0)]
        while heap and self._may_go_on(-heap[0][0], 1):
            limit, _, part = heapq.heappop(heap)
            bound = min((yield from self._bound(column, sets, part)), -limit)
            if bound > self._best + SAME_SHARE:
                for child in self._parts.split(part, tipping_column):
                    heapq.heappush(heap, (-bound, -next(order), child))

    def _bound(self, column: int, sets: Ints, part: Part) -> Generator[TippingPoint, None, float]:
        """Bound the shares in a part, and try the contingency that gives the bound."""
        must, may = self._parts.allowed(part.ends, column)
        if part.is_unsettled or not len(may):
            return 1.0 if len(may) else -math.inf
        least, bound = self._weight_with_own(column, must), -math.inf
        view, links = self._parts.view(part, (column,))
        found = view.best_contingencies(column, with_columns(sets, links), self._needed(least), may)
        for tipping in self._as_far_as_settled(found):
            bound = _ratio(tipping.share, least) if least else float(tipping.share > 0)
            contingency = Change(*(each[: sets.shape[1]] for each in tipping.contingency))
            is_sure = part.is_allowed and not links and np.array_equal(must, may)
            is_sure &= all(at != self._own[c] for c, at in zip(*contingency, strict=True))
            if is_sure and len(run_around(must, tipping.position)):
                self._best = bound
                yield tipping._replace(share=bound)
            else:
                yield from self._try(column, contingency)
        return bound

    def _as_far_as_settled(self, found: Iterator[TippingPoint]) -> Iterator[TippingPoint]:
        """Under a causal graph the model's own search may give up, which ends this one too."""
        try:
            yield from found
        except UnsettledError:
            self._work_left = -1

    def _may_go_on(self, bound: float, work: int) -> bool:
        """Say whether a box with this bound is worth searching, and charge its work if so."""
        if bound <= self._best + SAME_SHARE:
            return False
        self._work_left -= work
        return self._work_left >= 0

    def _open_boxes(self, column: int, columns: tuple[int, ...]) -> Iterator[TippingPoint]:
        """Halve boxes of one set of columns, the most promising first."""
        domain, order, opened = self._table.columns[column], itertools.count(), itertools.count()
        heap = [(-1.0, next(order), self._parts.limits_of(columns))]
        while heap and self._may_go_on(-heap[0][0], WORK_PER_BOX):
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
                    if next(opened) % BOXES_PER_TRY == 0:
                        yield from self._try(column, Change(columns, middle))
                    for half in self._halves(ends):
                        heapq.heappush(heap, (-bound, -next(order), half))

    def _halves(self, ends: Ends) -> list[Ends]:
        """Halve a box in the column that spans the greatest share of its domain."""

        def width(column: int) -> float:
            return (ends[column][1] - ends[column][0]) / self._table.columns[column].size

        column = max(ends, key=width)
        low, high = ends[column]
        middle = (low + high) // 2
        return [ends | {column: (low, middle)}, ends | {column: (middle + 1, high)}]

    def _try_all(self, column: int, ends: Ends) -> Iterator[TippingPoint]:
        """Try every contingency in a small box, with every value of the column."""
        domain, columns = self._table.columns[column], tuple(ends)
        axes = (set(range(low, high + 1)) - {self._own[c]} for c, (low, high) in ends.items())
        changes = [Change(columns, at) for at in itertools.product(*map(sorted, axes))]
        points = as_points(self._table, changes)
        misses = np.flatnonzero(self._rules.allows(points) & ~self._search.hits(points))
        trials = np.repeat(points[misses], domain.size, axis=0)
        trials[:, column] = np.tile(np.arange(domain.size), len(misses))
        hits = self._search.hits(trials).reshape(len(misses), domain.size)
        if hits.any():
            weights = hits @ np.diff(domain.weight_below(np.arange(domain.size + 1)))
            shares = self._rules.shares(points[misses], column, weights)
            yield from self._try(column, changes[misses[(shares + hits.any(axis=1)).argmax()]])

    def _try(self, column: int, contingency: Change) -> Iterator[TippingPoint]:
        """Yield the tipping point after one contingency, if it has one with the best share yet."""
        point = as_points(self._table, [contingency])
        is_kept = (point != KEEP) & (point == self._own)
        if is_kept.any() or not self._rules.allows(point)[0] or self._search.hits(point)[0]:
            return
        tipped = Change((*contingency.columns, column), (*contingency.positions, 0))
        (runs,) = self._search.hitting_runs([tipped], len(contingency.columns))
        if len(runs):
            domain = self._table.columns[column]
            ends = {c: (at, at) for c, at in zip(*contingency, strict=True)}
            total = self._weight_with_own(column, self._parts.allowed(ends, column)[0])
            if (share := _ratio(domain.weigh(runs), total)) > self._best + SAME_SHARE:
                self._best, own = share, self._rules.row.values[column]
                yield TippingPoint(contingency, domain.nearest(runs, own), share)

    def _is_allowed(self, tipping: TippingPoint) -> bool:
        return bool(self._rules.allows(as_points(self._table, [tipping.contingency]))[0])

    def _weight_with_own(self, column: int, runs: Ints) -> float:
        """Return the denominator of a share: the weight of allowed `runs` and the row's value."""
        if column not in self._book.coupled_columns:
            return self._rules.total(column)
        return self._table.columns[column].weigh(runs) + self._rules.own_weight(column)

    def _needed(self, total: float) -> float:
        """Return the weight that must hit to beat the best, when allowed values weigh `total`."""
        return self._best if self._best < 0 else self._best * total + SAME_SHARE / 100


def _ratio(weight: float, total: float) -> float:
    return min(weight / total, 1.0) if total > 0 else 0.0
