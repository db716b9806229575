"""One row of a compiled model, with every change flowing along the causal graph."""

import copy
import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from typing import Self, TypeVar

import numpy as np

from ratherthan.arrays import Bools, Floats, Ints
from ratherthan.rules.row import RowRules
from ratherthan.search.additive.bisection import Sums
from ratherthan.search.additive.search import AdditiveSearch
from ratherthan.search.deadline import Deadline
from ratherthan.search.graph import branch
from ratherthan.search.graph.boxes import Trees, region_of
from ratherthan.search.graph.flow import box_of, lay_out, tighten
from ratherthan.search.graph.structures import (
    EFFECT,
    HOME,
    IS_ODD,
    NO_PRICES,
    OWN,
    Allowance,
    Graph,
    Layout,
    graph_of,
)
from ratherthan.search.interface import Box, BoxSearch, Change, TippingPoint, UnsettledError
from ratherthan.search.points import with_columns
from ratherthan.search.runs import common, run, run_around
from ratherthan.search.trees.search import TreeSearch
from ratherthan.search.trees.structures import HIT, MISS, locate
from ratherthan.tables.columns import KEEP, expand, runs_of

T = TypeVar("T")

# Up to so many sets are quicker to search than to bound together.
FEW_SETS = 16
SETS_A_CALL = 256
# The work for one batch of contingencies: while every score may yet be exact, and once one is not.
# A set may take a share of it. These are counts, so that answers repeat.
WORK_TO_SETTLE, WORK_TO_BOUND, SETS_SHARING = 50_000_000, 200_000, 6


class GraphSearch(BoxSearch):
    """A change names only the columns that are set directly. `plain` searches the model alone.

    A set of columns from which nothing follows is left to `plain`.
    """

    def __init__(self, plain: BoxSearch, rules: RowRules, deadline: Deadline) -> None:
        self._plain = self._alone = self._relaxed = plain
        self._deadline, self._columns, self._row = deadline, rules.book.table.columns, rules.row
        self._graph = graph = graph_of(rules)
        self._limits = self._domains = np.array([[0, each.size - 1] for each in self._columns])
        self.allowance = Allowance(WORK_TO_SETTLE)
        own, home = graph.columns[:, OWN], graph.columns[:, HOME]
        self._model: tuple[Graph, Trees | None, Sums | None]
        if isinstance(plain, TreeSearch):
            cells = plain.context.own
            graph.columns[:, IS_ODD] = locate(plain.forest, home[None].copy(), cells)[0] != cells
            self._model = graph, (plain.forest, plain.context), None
        else:
            assert isinstance(plain, AdditiveSearch)
            graph.columns[:, IS_ODD] = own == KEEP
            self._model = graph, None, plain.sums

        # To give a caused column its own value is no change, and so does not hold it there.
        self._is_caused, self._is_cause = np.zeros((2, len(own)), bool)
        self._is_caused[graph.equations[:, EFFECT]] = self._is_cause[graph.arrows[:, 0]] = True
        self._is_unlinked = np.array([c.name not in rules.book.rules.links for c in self._columns])

    def within(self, limits: Ints, costs: Floats | None = None) -> Self:
        view = copy.copy(self)
        view._limits, view._alone = limits, self._alone.within(limits, costs)
        view._relaxed = self._plain.within(
            np.where(self._is_caused[:, None], self._domains, limits)
        )
        return view

    def with_links(self, column: int, followers: Mapping[int, Ints]) -> None:
        return None

    def covers_own(self, column: int) -> bool:
        low, high = self._limits[column]
        if self._is_cause[column] or self._is_caused[column]:
            return bool(not self._is_caused[column] and low <= self._row.positions[column] <= high)
        return self._alone.covers_own(column)

    def hits(self, points: Ints) -> Bools:
        """The points must have their followers, as `RowRules.complete` gives them."""
        return self._plain.hits(points)

    def can_hit(self, columns: Sequence[int]) -> bool | None:
        return None if self._relaxed.can_hit(self._layout(columns).columns.tolist()) else False

    def judge(self, columns: Ints, boxes: Ints) -> tuple[Bools, Bools]:
        verdicts, is_set = np.empty(len(boxes), np.int64), boxes[:, :, 0] != KEEP
        for chosen in np.unique(is_set, axis=0):
            alike = (is_set == chosen).all(axis=1)
            ends = np.ascontiguousarray(boxes[alike][:, chosen].reshape(alike.sum(), -1))
            verdicts[alike] = branch.verdicts(*self._model, self._layout(columns[chosen]), ends)
        return verdicts == HIT, verdicts != MISS

    def candidates(
        self, size: int, columns: Sequence[int], given: Sequence[int] = ()
    ) -> Iterator[Ints]:
        """Choose the graph's columns first, and bound the others as if the followers were free."""
        in_graph = [c for c in columns if self._is_cause[c] or self._is_caused[c]]
        others = [column for column in columns if column not in in_graph]
        for count in range(max(size - len(others), 0), min(size, len(in_graph)) + 1):
            choices, rest = itertools.combinations(in_graph, count), size - count
            if math.comb(len(others), rest) <= FEW_SETS:
                pairs = itertools.product(itertools.combinations(others, rest), choices)
                while batch := [sorted(a + b) for a, b in itertools.islice(pairs, SETS_A_CALL)]:
                    self._deadline.check()
                    yield np.array(batch, dtype=np.int64)
                continue
            for chosen in choices:
                moving = self._layout((*chosen, *given)).columns.tolist()
                for sets in self._relaxed.candidates(rest, others, moving):
                    yield np.sort(with_columns(sets, chosen))
                self._deadline.check()

    def reach(self, sets: Ints, *, minimise_effort: bool) -> Iterator[Change]:
        ceiling, must_move = self.allowance, self._is_unlinked
        if ceiling.prices is NO_PRICES:
            flows, must_move = self._is_cause[sets].any(axis=1), self._is_caused
            if not flows.all():
                yield from self._alone.reach(sets[~flows], minimise_effort=minimise_effort)
            sets = sets[flows]
        while len(sets):
            asked = sets, self._limits, must_move, ceiling.prices, ceiling.price
            index, positions = self._call(branch.reach_next, *asked)
            if index < len(sets):
                yield Change(tuple(sets[index].tolist()), tuple(positions.tolist()))
            self._deadline.check()
            sets = sets[index + 1 :]

    def best_contingencies(
        self, column: int, contingencies: Ints, above: float, among: Ints | None = None
    ) -> Iterator[TippingPoint]:
        flows = self._is_cause[contingencies].any(axis=1) | self._is_cause[column]
        if not flows.all():
            for point in self._alone.best_contingencies(
                column, contingencies[~flows], above, among
            ):
                above = point.share
                yield point
        domain, allowance, spent = self._columns[column], self.allowance, 0
        within = common(self._others(column), self._limits[[column]] if among is None else among)
        weights, most = (domain.weighted, domain.weight_before), domain.weigh(within)
        is_settled = True
        for columns in with_columns(contingencies[flows], [column]):
            if above >= most - branch.SAME_SHARE or not len(within):
                break
            if spent > allowance.work:
                is_settled, allowance.work = False, WORK_TO_BOUND
                break
            asked = columns, self._limits, self._is_unlinked, within, *weights, float(above)
            width = len(self._layout(columns).columns)  # each dimension adds to a box's work
            allowed = (
                allowance.work // SETS_SHARING // width if len(columns) > 1 else branch.ENDLESS
            )
            work = np.array([allowed])
            found = self._call(branch.best_contingency, *asked, work)
            spent += (allowed - int(work[0])) * width
            if work[0] < 0:
                is_settled, allowance.work = False, WORK_TO_BOUND
            self._deadline.check()
            if len(found) == len(columns) - 1:
                contingency = Change(tuple(columns[:-1].tolist()), tuple(found.tolist()))
                if (best := self._tipping(contingency, column, within)) and best.share > above:
                    above = best.share
                    yield best
        if not is_settled and above < most - branch.SAME_SHARE:
            raise UnsettledError

    def hitting_runs(self, changes: Sequence[Change], dim: int) -> list[Ints]:
        return self._apart(
            changes,
            lambda places: self._alone.hitting_runs([changes[at] for at in places], dim),
            lambda at: self._line(changes[at], dim, self._others(changes[at].columns[dim])),
        )

    def widen(self, boxes: Sequence[Box], dim: int) -> list[Ints]:
        return self._apart(
            [box.change for box in boxes],
            lambda places: self._alone.widen([boxes[at] for at in places], dim),
            lambda at: self._widened(boxes[at], dim),
        )

    def warm_up(self, column: int) -> None:
        """Run every kernel once, on a column that has effects."""
        # The row's own position would be no change, and so reach no kernel.
        position = int(self._others(column)[:, 0].min(initial=self._domains[column, 1]))
        change, point = Change((column,), (position,)), run(position, position)
        view = self.within(np.zeros_like(self._limits))
        list(view.reach(np.array([[column]]), minimise_effort=False))
        list(
            view.best_contingencies(column, np.zeros((1, 0), np.int64), -1.0, self._others(column))
        )
        view.hitting_runs([change], 0)
        view.widen([Box(change, (point,))], 0)
        if not self._is_unlinked.all():
            view.judge(np.array([column]), point[None])

    def _call(self, kernel: Callable[..., T], *arguments: object) -> T:
        return kernel(*self._model, self._deadline.flag, *arguments)

    def _apart(
        self,
        changes: Sequence[Change],
        alone: Callable[[list[int]], list[Ints]],
        flowing: Callable[[int], Ints],
    ) -> list[Ints]:
        """Answer for the changes from which nothing follows together, and for the rest in turn."""
        places = [
            at for at, each in enumerate(changes) if not self._is_cause[[*each.columns]].any()
        ]
        found = dict(zip(places, alone(places), strict=True)) if places else {}
        return [found[at] if at in found else flowing(at) for at in range(len(changes))]

    def _layout(self, columns: Sequence[int] | Ints) -> Layout:
        return lay_out(self._graph, np.array(columns, np.int64), np.zeros_like(self._is_caused))

    def _others(self, column: int) -> Ints:
        """Return the runs of a column's positions but the row's own."""
        own, last = int(self._row.positions[column]), self._columns[column].size - 1
        runs = [each for each in ((0, own - 1), (own + 1, last)) if each[0] <= each[1]]
        return np.array(runs, np.int64).reshape(-1, 2)

    def _line(self, change: Change, dim: int, within: Ints) -> Ints:
        ends = np.repeat(np.array(change.positions, np.int64), 2)
        ends[2 * dim : 2 * dim + 2] = self._domains[change.columns[dim]]
        (graph, trees, _), layout = self._model, self._layout(change.columns)
        box = box_of(graph, layout, ends)
        tighten(graph, layout, box)
        asked = layout, region_of(graph, layout, box, trees), box, dim, within
        edges = self._call(branch.scan, *asked, ends[:0], branch.ENDLESS, np.zeros(1, np.int64))
        self._deadline.check()
        return edges.reshape(-1, 2)

    def _tipping(self, contingency: Change, column: int, within: Ints) -> TippingPoint | None:
        tipped = Change((*contingency.columns, column), (*contingency.positions, 0))
        runs, domain = self._line(tipped, len(contingency.columns), within), self._columns[column]
        if not len(runs):
            return None
        position = domain.nearest(runs, self._row.values[column])
        return TippingPoint(contingency, position, domain.weigh(runs))

    def _widened(self, box: Box, dim: int) -> Ints:
        """A number grows both ways from its position, and each category is a stretch of one."""
        column, position = box.change.columns[dim], box.change.positions[dim]
        is_numeric, others = self._columns[column].is_numeric, self._others(column)
        if not len(around := run_around(others, position)):
            return box.runs[dim]
        if is_numeric:
            stretches = np.column_stack([[position, position], around[0]])
        else:
            stretches = expand(others)[:, None] + np.array([-1, 0])
        runs = [*box.runs[:dim], self._domains[[column]], *box.runs[dim + 1 :]]
        layout, safe = self._layout(box.change.columns), []
        for ends in itertools.product(*runs):
            asked = layout, np.concatenate(ends), dim, stretches, NO_PRICES
            reached = self._call(branch.safe_ends, *asked)
            self._deadline.check()
            whole = stretches[(reached == stretches[:, 1]) | (stretches[:, 1] == position), 1]
            safe.append(reached[None] if is_numeric else runs_of(whole))
        return reduce(common, safe)
