"""The search protocol over the tree kernels: positions in and out, cells within."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ratherthan.arrays import Bools, Floats, Ints
from ratherthan.models.classifier import Classifier
from ratherthan.models.features import Shape
from ratherthan.models.forms import TreeEnsemble
from ratherthan.search.deadline import Deadline
from ratherthan.search.margins import margins_of
from ratherthan.search.protocol import Box, Change, Target, Tip
from ratherthan.search.sets import Options, candidate_sets
from ratherthan.search.trees.compile import compile_trees
from ratherthan.search.trees.reach import reach_next, safe_runs
from ratherthan.search.trees.sift import sift
from ratherthan.search.trees.structures import COLUMN, UNIT, Quest, in_units, locate, replay_all
from ratherthan.search.trees.tip import best_tip
from ratherthan.search.trees.walk import nearby_leaves
from ratherthan.tables.columns import KEEP
from ratherthan.tables.table import Row, Table

PROBED_EDGES = 400


class TreeSearcher:
    """A tree model, compiled once for all rows."""

    def __init__(self, trees: TreeEnsemble, classifier: Classifier, table: Table) -> None:
        self.table = table
        self.classes = classifier.classes or []
        self.decision = trees.decision
        self._trees, self._classifier = trees, classifier
        self.forest = compile_trees(
            trees,
            classifier.encoding.features(),
            table.columns,
            lambda points: classifier.encode(table.frame(points)),
        )
        used = np.unique(self.forest.nodes[:, COLUMN]).tolist()
        self.columns = [index for index in used if index >= 0 and table.columns[index].size]
        self._used = set(used)
        # In these columns a value between two positions may go where neither of them does.
        self._uneven = np.full(len(table.columns), trees.also_empty is not None)
        for feature in classifier.encoding.features():
            self._uneven[feature.column] |= feature.shape == Shape.ANY or bool(feature.markers)
        self._no_odd_values = np.zeros(0, dtype=bool)
        self._last_placed: tuple[Row, Ints, Bools] | None = None
        self._aims: dict[Target, tuple[Ints, Ints, bool, Ints, Bools]] = {}

    def label(self, row: Row) -> Any:
        own, odd_left = self._place(row)
        return self.classes[self.decision.labels(replay_all(self.forest, own[None], odd_left))[0]]

    def scores(self, points: Ints) -> Floats:
        """Return the class scores at points in which only an all-empty column is KEEP."""
        blank = Row((None,) * points.shape[1], self.table.unchanged()[0])
        is_odd = self.forest.cell_count == 0
        odd_left = self._odd_sides(blank, is_odd, points[:1])
        return replay_all(
            self.forest, locate(self.forest, points, self.forest.cell_count), odd_left
        )

    def probes(self) -> Ints:
        """Return real rows, each with one value moved to either side of a split."""
        forest, sample = self.forest, self.table.filled_sample
        edges = np.setdiff1d(
            np.arange(len(forest.cell_start)), forest.first_cell + forest.cell_count
        )
        edges = np.random.default_rng(0).permutation(edges)[:PROBED_EDGES]
        columns = np.searchsorted(forest.first_cell, edges, side="right") - 1
        positions = forest.cell_start[edges]
        lines = np.arange(2 * len(edges))
        points = sample[lines % len(sample)]
        points[lines, np.tile(columns, 2)] = np.concatenate(
            [positions, np.maximum(positions - 1, 0)]
        )
        return points

    def start(self, row: Row, target: Target, deadline: Deadline) -> "TreeSearch":
        own, odd_left = self._place(row)
        own_rank = np.full(len(own), np.nan)
        quest = Quest(
            own,
            odd_left,
            own_rank,
            *self._aim(target),
            flag=deadline.flag,
            roots=~self.forest.roots.astype(np.int32),
            spines=np.empty_like(self.forest.nodes),
            margins=np.empty((len(self.forest.values), len(self.classes) - 1), np.int64),
            laid=np.zeros(2, np.int64),
        )
        return TreeSearch(self, row, quest, deadline)

    def _aim(self, target: Target) -> tuple[Ints, Ints, bool, Ints, Bools]:
        if target not in self._aims:
            margins = margins_of(target, self.classes, self.decision)
            divisor = self.decision.divisor
            base = self.decision.base * divisor.max() / divisor
            # Unequal divisors round differently, so such a start must count as rounded.
            rounded = (2 * UNIT + 1) * (divisor.min() < divisor.max())
            pairs = zip(base[margins.winners], base[margins.losers], strict=True)
            start = np.array([in_units(*pair, self.forest.scale) for pair in pairs], np.int64)
            start += rounded * (start % UNIT == 0) - UNIT * ~margins.wins_ties
            wanted = np.array([target.includes(label) for label in self.classes])
            self._aims[target] = margins.winners, margins.losers, margins.need_all, start, wanted
        return self._aims[target]

    def _place(self, row: Row) -> tuple[Ints, Bools]:
        """Return the row's cells, and the sides that its odd values take."""
        last = self._last_placed
        if last and last[0] is row:
            return last[1:]
        forest, around = self.forest, np.array([row.positions, row.positions])
        outside = np.flatnonzero(row.positions == KEEP)
        for index in outside.tolist():
            around[:, index] = self.table.columns[index].neighbours(row.values[index])
        own, other = locate(forest, around, forest.cell_count)
        odd_left = self._no_odd_values
        if len(outside):
            # A number between two positions of one cell belongs to that cell.
            is_odd = (own != other) | (self._uneven & (row.positions == KEEP))
            own[is_odd] = forest.cell_count[is_odd]
            odd_left = self._odd_sides(row, own == forest.cell_count, self.table.unchanged())
        self._last_placed = row, own, odd_left
        return own, odd_left

    def _odd_sides(self, row: Row, is_odd: Bools, point: Ints) -> Bools:
        if not self._used.intersection(np.flatnonzero(is_odd).tolist()):
            return self._no_odd_values
        encoded = self._classifier.encode(self.table.frame(point, row))[0]
        nodes = np.flatnonzero(np.append(is_odd, False)[self.forest.nodes[:, COLUMN]])
        odd_left = np.zeros(len(self.forest.nodes), dtype=bool)
        odd_left[nodes] = self._trees.goes_left(nodes, encoded[self._trees.feature[nodes]])
        return odd_left


class TreeSearch:
    """One row and one target on a compiled tree model."""

    def __init__(self, searcher: TreeSearcher, row: Row, quest: Quest, deadline: Deadline) -> None:
        self._forest, self._decision = searcher.forest, searcher.decision
        self._columns = searcher.table.columns
        self._row, self._quest, self._deadline = row, quest, deadline

    def proves(self, size: int) -> bool:
        return True

    def hits(self, points: Ints) -> Bools:
        self._deadline.check()
        cells = locate(self._forest, points, self._quest.own)
        scores = replay_all(self._forest, cells, self._quest.odd_left)
        return self._quest.wanted[self._decision.labels(scores)]

    def candidates(self, size: int, columns: Sequence[int]) -> Iterator[Ints]:
        options = Options(*nearby_leaves(self._forest, self._quest, size))
        return candidate_sets(options, size, columns, self._quest.need_all, self._deadline)

    def reach(self, sets: Ints, *, thrifty: bool) -> Iterator[Change]:
        sets = sets[sift(self._forest, self._quest, sets)]
        self._rank(sets)
        index = -1
        while index + 1 < len(sets):
            index, cells = reach_next(self._forest, self._quest, sets, index + 1, thrifty)
            if index < len(sets):
                yield self._change(sets[index].tolist(), cells.tolist())
            self._deadline.check()

    def tips(self, column: int, contingencies: Ints, above: float) -> Iterator[Tip]:
        self._rank(np.append(contingencies, column))
        index, cells, share = best_tip(self._forest, self._quest, column, contingencies, above)
        if index >= 0:
            contingency = self._change(contingencies[index].tolist(), cells[:-1].tolist())
            yield Tip(contingency, self._position(column, cells[-1]), share)
        self._deadline.check()

    def lines(self, changes: Sequence[Change], slot: int) -> list[Ints]:
        return [
            self._safe_runs(change, _as_box(change), slot, contiguous=False) for change in changes
        ]

    def widen(self, boxes: Sequence[Box], slot: int) -> list[Ints]:
        widened = []
        for change, runs in boxes:
            # A set of categories may be several runs, so the box may be several plain boxes.
            plain = np.array(list(itertools.product(*(each.tolist() for each in runs))))
            is_numeric = self._columns[change.columns[slot]].is_numeric
            safe = self._safe_runs(change, plain.reshape(len(plain), -1), slot, is_numeric)
            widened.append(safe if len(safe) else runs[slot])
        return widened

    def _safe_runs(self, change: Change, boxes: Ints, slot: int, contiguous: bool) -> Ints:
        self._deadline.check()
        columns = np.array(change.columns)
        return safe_runs(self._forest, self._quest, columns, boxes, slot, contiguous)

    def _rank(self, columns: Ints) -> None:
        # Only for the columns that a search gets to: most are never needed.
        ranks = self._quest.own_rank
        for index in set(columns.ravel().tolist()):
            if math.isnan(ranks[index]):
                ranks[index] = self._columns[index].own_rank(self._row.values[index])

    def _change(self, columns: list[int], cells: list[int]) -> Change:
        return Change(tuple(columns), tuple(map(self._position, columns, cells)))

    def _position(self, column: int, cell: int) -> int:
        first = self._forest.first_cell[column] + cell
        low, past = self._forest.cell_start[first : first + 2].tolist()
        if past - low == 1:
            return int(low)
        return self._columns[column].nearest(np.array([[low, past - 1]]), self._row.values[column])


def _as_box(change: Change) -> Ints:
    return np.array([[position for position in change.positions for _ in range(2)]])
