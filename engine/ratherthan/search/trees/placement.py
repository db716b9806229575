"""Place a row among a compiled forest's cells: the stretches of a column that no split divides."""

import copy
from typing import Any

import numpy as np

from ratherthan.arrays import Bools, Ints
from ratherthan.models.classifier import Classifier
from ratherthan.models.features import Shape
from ratherthan.models.forms import Decision, TreeEnsemble
from ratherthan.search.deadline import Deadline
from ratherthan.search.interface import Target
from ratherthan.search.margins import margins_of
from ratherthan.search.trees.compile import compile_trees, scale_of, widest_sum
from ratherthan.search.trees.search import TreeSearch
from ratherthan.search.trees.structures import (
    COLUMN,
    UNIT,
    RowContext,
    empty_path_cache,
    in_units,
    locate,
)
from ratherthan.tables.columns import KEEP
from ratherthan.tables.table import Row, Table

KEPT_SIDES = 4


class Placement:
    """Compiles a forest and starts its searches. An *odd* value, as a blank, has a spare cell."""

    def __init__(self, trees: TreeEnsemble, classifier: Classifier, table: Table) -> None:
        self.table = table
        self.classes = classifier.classes or []
        self.decision = trees.decision
        self._classifier, self._widest = classifier, widest_sum(trees)
        self.forest, self._tests = compile_trees(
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
        self._unranked = np.full(len(table.columns), np.nan)
        self._no_odd_values = np.zeros(0, dtype=bool)
        self._last_placed: tuple[Row, Ints, Bools] | None = None
        self._recent_sides: dict[str, Bools] = {}
        self._targets: dict[Target, tuple[Ints, Ints, int, Ints, Bools]] = {}

    def deciding_by(self, decision: Decision, classes: list[Any]) -> "Placement":
        """Return the same trees with another base and rule for ties."""
        other = copy.copy(self)
        other.decision, other.classes, other._targets = decision, classes, {}
        other.forest = self.forest._replace(
            base=decision.base,
            ties_to_last=decision.ties_to_last,
            scale=scale_of(self._widest, decision, self.forest.sums_in_float32),
        )
        return other

    def start(self, row: Row, target: Target, deadline: Deadline) -> TreeSearch:
        own, spare_left = self.place(row)
        own_rank = self._unranked.copy()
        margins = self._targets.get(target) or self._margins_for(target)
        memory = empty_path_cache(self.forest, len(margins[0]))
        context = RowContext(own, spare_left, own_rank, *margins, deadline.flag, *memory)
        return TreeSearch(self.forest, self.decision, self.table, row, context, deadline)

    def _margins_for(self, target: Target) -> tuple[Ints, Ints, int, Ints, Bools]:
        margins = margins_of(target, self.classes, self.decision)
        divisor = self.decision.divisor
        base = self.decision.base * divisor.max() / divisor
        pairs = zip(base[margins.winners], base[margins.losers], strict=True)
        start = np.array([in_units(*pair, self.forest.scale) for pair in pairs], np.int64)
        # Unequal divisors round differently, so such a start must count as rounded.
        if divisor.min() < divisor.max():
            start[start % UNIT == 0] += 2 * UNIT + 1
        start -= np.where(margins.wins_ties, 0, UNIT)
        wanted = np.array([target.includes(label) for label in self.classes])
        self._targets[target] = margins.winners, margins.losers, margins.rivals, start, wanted
        return self._targets[target]

    def place(self, row: Row) -> tuple[Ints, Bools]:
        """Return the row's cells, and the sides that its odd values take."""
        last = self._last_placed
        if last and last[0] is row:
            return last[1:]
        forest, spare_left = self.forest, self._no_odd_values
        if KEEP not in row.positions.tolist():
            own = locate(forest, row.positions[None], forest.cell_count)[0]
        else:
            outside, around = row.positions == KEEP, np.array([row.positions, row.positions])
            for index in np.flatnonzero(outside).tolist():
                around[:, index] = self.table.columns[index].neighbours(row.values[index])
            own, other = locate(forest, around, forest.cell_count)
            # A number between two positions of one cell belongs to that cell.
            is_odd = (own != other) | (self._uneven & outside)
            own[is_odd] = forest.cell_count[is_odd]
            spare_left = self.odd_sides(row, own == forest.cell_count, self.table.unchanged())
        self._last_placed = row, own, spare_left
        return own, spare_left

    def odd_sides(self, row: Row, is_odd: Bools, point: Ints) -> Bools:
        odd = sorted(self._used.intersection(np.flatnonzero(is_odd).tolist()))
        if not odd:
            return self._no_odd_values
        # Many rows have the same cells empty, and the pipeline takes longer than most searches.
        key = repr([(index, row.values[index]) for index in odd])
        spare_left = self._recent_sides.get(key)
        if spare_left is None:
            encoded = self._classifier.encode(self.table.frame(point, row))[0]
            nodes = np.flatnonzero(np.append(is_odd, False)[self.forest.nodes[:, COLUMN]])
            spare_left = np.zeros(len(self.forest.nodes), dtype=bool)
            spare_left[nodes] = self._tests.go_left(nodes, encoded)
            self._recent_sides = dict(
                [*self._recent_sides.items(), (key, spare_left)][-KEPT_SIDES:]
            )
        return spare_left
