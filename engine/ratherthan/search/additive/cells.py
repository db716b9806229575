"""An additive model, laid out for the search for the cheapest change."""

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.search.additive import bisection
from ratherthan.search.additive.search import AdditiveSearch
from ratherthan.search.cheapest.cells import CellLayout, ModelCells, Span, blend
from ratherthan.search.cheapest.structures import Model
from ratherthan.tables.columns import KEEP


class AdditiveCells(ModelCells[AdditiveSearch]):
    """A cell is a stretch of one effort, on which every margin is monotone.

    The row's own values have a last cell to themselves.
    """

    def _layout(self) -> CellLayout:
        search = self.search
        sums, steps = search.sums, search.steps
        edges = np.split(steps.positions, steps.first[1:-1])
        owns = np.maximum(search.row.positions[:, None] + np.arange(2), 0)
        bounds = [
            np.union1d(each, [*corners + 1, *own])
            if column.is_numeric
            else np.arange(column.size + 1)
            for column, each, corners, own in zip(
                search.columns, edges, search.corners, owns, strict=True
            )
        ]
        counts = np.array([len(each) - 1 for each in bounds])
        first, added = np.cumsum(counts + 1) - counts - 1, np.zeros((len(sums.start), 0), np.int64)
        model = Model(sums.winners, sums.losers, sums.start, added, first, counts)
        return CellLayout(model, bounds, counts, sums.rivals)

    def _added(self, index: int, span: Span, low: int, high: int) -> Ints:
        # In a cell every margin is monotone, so its ends bound the gains.
        bounds = self._bounds[index]
        edges = bounds[low : high + 2].clip(span.low, span.high + 1)
        asked = self.search.sums, np.full(high - low + 1, index)
        at_ends = (bisection.gains(*asked, at).T for at in (edges[:-1].copy(), edges[1:] - 1))
        added = np.zeros((len(self._blends), len(bounds)), np.int64)
        added[:, low : high + 1] = np.maximum(*(blend(self._blends, each) for each in at_ends))
        return added

    def _hit_within(self, point: Ints, limits: Ints) -> Ints | None:
        if len(moved := np.flatnonzero(point != KEEP)):
            for change in self.search.within(limits).reach(moved[None], minimise_effort=False):
                point[moved] = change.positions
                return point
        return None
