"""A tree model, compiled once for all rows."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any

import numpy as np

from ratherthan.arrays import Bools, Floats, Ints
from ratherthan.models.classifier import Classifier
from ratherthan.models.forms import Decision, TreeEnsemble
from ratherthan.search.compiled import CompiledSearcher
from ratherthan.search.deadline import Deadline
from ratherthan.search.efforts import Efforts
from ratherthan.search.interface import ScorePart, Target
from ratherthan.search.kernels import dispatchers
from ratherthan.search.margins import leads_of
from ratherthan.search.opaque.row_pairs import RowPairSearch
from ratherthan.search.points import side_by_side
from ratherthan.search.row_pair import RowPair
from ratherthan.search.searcher import ScoreParts
from ratherthan.search.trees.placement import Placement
from ratherthan.search.trees.regions import tabulate_margins
from ratherthan.search.trees.row_pairs import TreeRowPairSearch
from ratherthan.search.trees.search import TreeSearch
from ratherthan.search.trees.structures import (
    all_go_left,
    locate,
    replay,
)
from ratherthan.tables.columns import KEEP
from ratherthan.tables.table import Row, Table

if TYPE_CHECKING:
    from ratherthan.search.trees.cells import TreeCells

PROBED_EDGES = 200


class TreeSearcher(CompiledSearcher):
    """Searches trees, forests and boosted trees through their own splits."""

    name = "trees"

    def __init__(self, trees: TreeEnsemble, classifier: Classifier, table: Table) -> None:
        super().__init__(trees, classifier, table)
        self._placement = Placement(trees, classifier, table)
        self.forest, self.columns = self._placement.forest, self._placement.columns
        self.is_boosted = len(trees.roots) > 1 and bool((trees.decision.divisor == 1).all())

    def decide_by(self, decision: Decision, classifier: Classifier) -> None:
        super().decide_by(decision, classifier)
        self._placement = self._placement.deciding_by(decision, self.classes)
        self.forest = self._placement.forest

    def label(self, row: Row) -> Any:
        own, spare_left = self._placement.place(row)
        return self.classes[self.decision.labels(replay(self.forest, own[None], spare_left))[0]]

    def labels_without_model(self, rows: Iterable[Row]) -> list[Any]:
        return list(map(self.label, rows))

    def scores(self, points: Ints) -> Floats:
        """Return the class scores of points. KEEP is an empty cell."""
        blank = Row((None,) * points.shape[1], self.table.unchanged()[0])
        is_blank = (points == KEEP).any(axis=0)
        spare_left = self._placement.odd_sides(
            blank, is_blank, np.where(is_blank, KEEP, points[:1])
        )
        return replay(self.forest, locate(self.forest, points, self.forest.cell_count), spare_left)

    def leads(self, points: Ints, row: Row, target: Target) -> Floats:
        own, spare_left = self._placement.place(row)
        scores = replay(self.forest, locate(self.forest, points, own), spare_left)
        return leads_of(scores, target, self.classes)

    def probes(self) -> Ints:
        """Return points whose values lie on either side of splits: the nearest, and real ones."""
        forest, random, axes = self.forest, np.random.default_rng(0), []
        for index, column in enumerate(self.table.columns):
            starts = forest.cell_start[forest.first_cell[index] :][: forest.cell_count[index] + 1]
            edges = random.permutation(starts)[:PROBED_EDGES]
            after = column.seen.searchsorted(edges)
            real = column.seen.take([after - 1, after], mode="clip") if len(column.seen) else edges
            axis = np.unique([*edges, *(edges - 1), *np.ravel(real)]).astype(np.int64)
            axes.append(random.permutation(axis[(axis >= 0) & (axis < column.size)]))
        return side_by_side(axes)

    def start_box_search(self, row: Row, target: Target, deadline: Deadline) -> TreeSearch:
        return self._placement.start(row, target, deadline)

    def start_row_pair(self, pair: RowPair, target: Target, deadline: Deadline) -> RowPairSearch:
        if pair.has_links:  # a linked column takes more than two values
            return super().start_row_pair(pair, target, deadline)
        return TreeRowPairSearch(self._placement, self.classifier, pair, target, deadline)

    def warm_up_row_pair(self, pair: RowPair, target: Target) -> None:
        if pair.has_links or tabulate_margins in dispatchers:
            return
        with closing(Deadline(math.inf)) as deadline:
            search = self.start_row_pair(pair, target, deadline)
            if search.columns:
                search.tabulate(search.columns[:1])

    def cells(self, search: TreeSearch, efforts: Efforts) -> "TreeCells":
        from ratherthan.search.trees.cells import TreeCells

        return TreeCells(search, efforts)

    def cell_starts(self, index: int) -> Ints:
        forest = self.forest
        return forest.cell_start[forest.first_cell[index] :][: forest.cell_count[index]]

    def score_parts(self, row: Row, positions: Sequence[Ints], most: int) -> ScoreParts | None:
        if len(self.forest.values) > most:
            return None
        trees = enumerate(self._leaves(row, positions), 1)
        return {f"Tree {number}": leaves for number, leaves in trees}, self.decision

    def _leaves(self, row: Row, positions: Sequence[Ints]) -> Iterator[list[ScorePart]]:
        """Yield each tree's leaves that some of the `positions` reach."""
        forest, (own, spare_left) = self.forest, self._placement.place(row)
        cells = []
        for index, offered in enumerate(positions):
            points = self.table.unchanged(len(offered))
            points[:, index] = offered
            cells.append(locate(forest, points, own)[:, index])
        for root in forest.roots.tolist():
            leaves, waiting = [], [(root, dict[int, Bools]())]
            while waiting:
                node, chosen = waiting.pop()
                column, cut, left, right = forest.nodes[node].tolist()
                if column < 0:
                    leaves.append(ScorePart(chosen, forest.values[cut]))
                    continue
                is_odd = cells[column] == forest.cell_count[column]
                goes_left = all_go_left(forest, cut, cells[column])
                goes_left[is_odd] = is_odd.any() and spare_left[node]
                for child, side in ((right, ~goes_left), (left, goes_left)):
                    if (reached := side & chosen.get(column, True)).any():
                        waiting.append((child, chosen | {column: reached}))
            yield leaves
