"""Search one row of a tree model: positions go in and out, and the kernels work on cells."""

import copy
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Self

import numpy as np

from ratherthan.arrays import Bools, Floats, Ints
from ratherthan.models.forms import Decision
from ratherthan.search.deadline import Deadline
from ratherthan.search.interface import Box, BoxSearch, Change, GreedyChange, TippingPoint
from ratherthan.search.points import as_points
from ratherthan.search.sets import Options, candidate_sets
from ratherthan.search.trees.contingency import best_contingency
from ratherthan.search.trees.greedy import greedy_change
from ratherthan.search.trees.links import write_links
from ratherthan.search.trees.many_changes.search import (
    MANY,
    MANY_WITH_RIVALS,
    ManyChanges,
    warm_up,
)
from ratherthan.search.trees.many_changes.sets import hitting_sets
from ratherthan.search.trees.reach import judge_boxes, reach_next, safe_runs
from ratherthan.search.trees.structures import (
    HIT,
    MISS,
    Forest,
    RowContext,
    empty_path_cache,
    locate,
    replay,
)
from ratherthan.search.trees.terms import Merger, merge_trees
from ratherthan.search.trees.unreachable import discard_unreachable_sets
from ratherthan.search.trees.walk import nearby_leaves
from ratherthan.tables.columns import KEEP
from ratherthan.tables.table import Row, Table


class TreeSearch(BoxSearch):
    """One row and one target on a compiled tree model. Kernels take its `forest` and `context`."""

    _least_hit = math.inf  # the size of the smallest set that `reach` has found

    def __init__(
        self,
        forest: Forest,
        decision: Decision,
        table: Table,
        row: Row,
        context: RowContext,
        deadline: Deadline,
    ) -> None:
        self.forest, self._decision, self._table = forest, decision, table
        self._columns, self._row = table.columns, row
        self.context, self._deadline = context, deadline
        self._limits: Ints | None = None
        self._costs: Floats | None = None
        self._positions: dict[tuple[int, int], int] = {}
        self._merger = Merger()  # shared with the views that `within` makes

    @cached_property
    def _many_changes(self) -> ManyChanges:
        return ManyChanges(self.forest, self.context, self._deadline)

    def within(self, limits: Ints, costs: Floats | None = None) -> Self:
        view, forest = copy.copy(self), self.forest
        vars(view).pop("_many_changes", None)
        cells = locate(forest, np.ascontiguousarray(limits.T), self.context.own)
        view._limits, view.forest = limits, forest._replace(limits=np.ascontiguousarray(cells.T))
        view._positions = {}
        if costs is not None and (costs != 1).any():
            by_cell = np.ones(len(forest.cell_start))
            for first, count, cost in zip(forest.first_cell, forest.cell_count, costs, strict=True):
                by_cell[first : first + count] = cost
            low, high = forest.rank_low * by_cell, forest.rank_high * by_cell
            view.forest, view._costs = view.forest._replace(rank_low=low, rank_high=high), costs
            view.context = self.context._replace(own_rank=np.full(len(costs), np.nan))
        return view

    def with_links(self, column: int, followers: Mapping[int, Ints]) -> Self | None:
        linked = write_links(self.forest, self.context, column, self._columns[column], followers)
        if linked is None:
            return None
        forest, own, spare_left = linked
        context = RowContext._make(
            [
                own,
                spare_left,
                *self.context[2:-4],
                *empty_path_cache(forest, len(self.context.start)),
            ]
        )
        return type(self)(forest, self._decision, self._table, self._row, context, self._deadline)

    def covers_own(self, column: int) -> bool:
        (low, high), count = self.forest.limits[column], self.forest.cell_count[column]
        return bool(low <= self.context.own[column] <= min(high, count - 1))

    def judge(self, columns: Ints, boxes: Ints) -> tuple[Bools, Bools]:
        points = np.full((2 * len(boxes), len(self._columns)), KEEP, dtype=np.int64)
        points[:, columns] = boxes.transpose(0, 2, 1).reshape(len(points), len(columns))
        ends = locate(self.forest, points, self.context.own)[:, columns]
        cells = ends.reshape(len(boxes), 2, -1).transpose(0, 2, 1).reshape(len(boxes), -1)
        verdicts = judge_boxes(self.forest, self.context, columns, np.ascontiguousarray(cells))
        return verdicts == HIT, verdicts != MISS

    def hits(self, points: Ints) -> Bools:
        self._deadline.check()
        cells = locate(self.forest, points, self.context.own)
        scores = replay(self.forest, cells, self.context.spare_left)
        return self.context.wanted[self._decision.labels(scores)]

    def greedy_change(self, columns: Sequence[int]) -> GreedyChange:
        moves, needs_several = greedy_change(self.forest, self.context, np.array(columns, np.int64))
        change = self._change(*moves.tolist()) if moves.size else None
        return GreedyChange(change, ruled_out_to=min(int(needs_several), len(columns)))

    def local_search(self, columns: Sequence[int], least: int) -> list[Change]:
        changes = [self._change(*hit) for hit in self._many_changes.guesses(columns, least)]
        return (
            list(itertools.compress(changes, self.hits(as_points(self._table, changes))))
            if changes
            else []
        )

    def can_hit(self, columns: Sequence[int]) -> bool:
        # A value that lies in no cell can only be kept by leaving its column out of the set.
        given = sorted(filter(self.covers_own, columns))
        odd, visits = sorted({*columns} - {*given}), np.zeros(1, np.int64)
        asked = len(odd), odd, given, self._deadline, visits
        return any(hitting_sets(self.forest, self.context, *asked))

    def warm_up(self, column: int) -> None:
        self.greedy_change([column])
        merge_trees(self.forest, self.context, 0)
        warm_up(self.forest, self.context, column, self._deadline)

    def candidates(
        self, size: int, columns: Sequence[int], given: Sequence[int] = ()
    ) -> Iterator[Ints]:
        if MANY_WITH_RIVALS <= size <= self._least_hit and self._is_many(size, given):
            by_bound = partial(self._by_bound, size, columns, given)
            return self._many_changes.candidates(size, columns, given, by_bound)
        return self._by_bound(size, columns, given)

    def _by_bound(self, size: int, columns: Sequence[int], given: Sequence[int]) -> Iterator[Ints]:
        free, moved = np.array(columns, np.int64), np.array(given, np.int64)
        options = Options(*nearby_leaves(self.forest, self.context, size, free, moved))
        return candidate_sets(options, size, columns, self.context.rivals, self._deadline)

    def reach(self, sets: Ints, *, minimise_effort: bool) -> Iterator[Change]:
        # With one margin it costs little to search a set again, for a change of less effort.
        reuses = (
            "_many_changes" in vars(self)
            and len(sets) == 1
            and (self._has_rivals or not minimise_effort)
        )
        if reuses and (columns := tuple(sets[0].tolist())) in self._many_changes.cells:
            self._least_hit = min(self._least_hit, len(columns))
            yield self._change(columns, self._many_changes.cells[columns])
            return
        if minimise_effort:  # otherwise the first hit ends the search
            self._merger.expect(self.forest, self.context, *sets.shape)
        if sets.shape[1] > self._merger.terms.size:
            sets = sets[discard_unreachable_sets(self.forest, self.context, sets)]
        self._rank(sets)
        index = -1
        while index + 1 < len(sets):
            asked = self._merger.terms, sets, index + 1, minimise_effort
            index, cells = reach_next(self.forest, self.context, *asked)
            if index < len(sets):
                self._least_hit = min(self._least_hit, len(cells))
                yield self._change(sets[index].tolist(), cells.tolist())
            self._deadline.check()

    def best_contingencies(
        self, column: int, contingencies: Ints, above: float, among: Ints | None = None
    ) -> Iterator[TippingPoint]:
        self._rank(np.append(contingencies, column))
        count, size = contingencies.shape
        self._merger.expect(self.forest, self.context, count, size + 1)
        asked = self._merger.terms, column, self._before(column, among), contingencies, above
        index, cells, share = best_contingency(self.forest, self.context, *asked)
        if index >= 0:
            contingency = self._change(contingencies[index].tolist(), cells[:-1].tolist())
            yield TippingPoint(contingency, self._position(column, cells[-1]), share)
        self._deadline.check()

    def hitting_runs(self, changes: Sequence[Change], dim: int) -> list[Ints]:
        asked: list[int] = []
        for columns, positions in changes:
            asked += (False, len(columns), 1, *columns)
            asked += [position for position in positions for _ in range(2)]
        return self._safe_runs(asked, dim)

    def widen(self, boxes: Sequence[Box], dim: int) -> list[Ints]:
        asked: list[int] = []
        for (columns, _), runs in boxes:
            # A set of categories may be several runs, so the box may be several plain boxes.
            plain = list(itertools.product(*(each.tolist() for each in runs)))
            asked += (self._columns[columns[dim]].is_numeric, len(columns), len(plain), *columns)
            asked += [end for box in plain for run in box for end in run]
        found = zip(self._safe_runs(asked, dim), boxes, strict=True)
        return [safe if len(safe) else box.runs[dim] for safe, box in found]

    def _safe_runs(self, asked: list[int], dim: int) -> list[Ints]:
        requests = np.array(asked, np.int64)
        edges, ends = safe_runs(self.forest, self.context, self._merger.terms, requests, dim)
        self._deadline.check()
        runs = edges.reshape(-1, 2)
        return [runs[first:past] for first, past in itertools.pairwise([0, *ends.tolist()])]

    @property
    def _has_rivals(self) -> bool:
        """Whether the target must beat several classes at once."""
        return self.context.rivals > 1

    def _is_many(self, size: int, given: Sequence[int]) -> bool:
        return (size >= MANY or self._has_rivals) and all(map(self.covers_own, given))

    def _before(self, column: int, among: Ints | None) -> Floats:
        """Return the weight and the number of the positions `among`, before each cell."""
        forest, domain = self.forest, self._columns[column]
        first = forest.first_cell[column]
        cells = slice(first, first + forest.cell_count[column] + 1)
        if among is None:
            return np.array([forest.weight_before[cells], forest.cell_start[cells]])
        before = np.zeros((2, cells.stop - first))
        for low, high in among.tolist():
            least, most = domain.weight_below(np.array([low, high + 1]))
            before[0] += forest.weight_before[cells].clip(least, most) - least
            before[1] += forest.cell_start[cells].clip(low, high + 1) - low
        return before

    def _rank(self, columns: Ints) -> None:
        # Only for the columns that a search gets to: most are never needed.
        ranks = self.context.own_rank
        for index in set(columns.ravel().tolist()):
            if math.isnan(ranks[index]):
                ranks[index] = self._columns[index].own_rank(self._row.values[index])
                ranks[index] *= 1 if self._costs is None else self._costs[index]

    def _change(self, columns: Sequence[int], cells: Sequence[int]) -> Change:
        return Change(tuple(columns), tuple(map(self._position, columns, cells)))

    def _position(self, column: int, cell: int) -> int:
        if (column, cell) not in self._positions:
            self._positions[column, cell] = self._nearest_in(column, cell)
        return self._positions[column, cell]

    def _nearest_in(self, column: int, cell: int) -> int:
        first = self.forest.first_cell[column] + cell
        low, past = self.forest.cell_start[first : first + 2].tolist()
        if self._limits is not None:
            least, greatest = self._limits[column].tolist()
            low, past = max(low, least), min(past, greatest + 1)
        if past - low <= 1:
            return int(past - 1)
        return self._columns[column].nearest(np.array([[low, past - 1]]), self._row.values[column])
