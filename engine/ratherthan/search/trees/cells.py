"""A tree model, laid out for the search for the cheapest change."""

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.search.cheapest.cells import CellLayout, ModelCells, Span
from ratherthan.search.cheapest.structures import Model, Trees
from ratherthan.search.trees.search import TreeSearch


class TreeCells(ModelCells[TreeSearch]):
    """The cells are the forest's own, so every position in one gets the same label."""

    def distinct(self, index: int, span: Span) -> Ints:
        low, high = self._bounds[index].searchsorted([span.low, span.high], "right") - 1
        return np.asarray(self._nearest(index, span, np.arange(low, high + 1)))

    def _layout(self) -> CellLayout:
        forest, context = self.search.forest, self.search.context
        first, count = forest.first_cell, forest.cell_count
        model = Model(
            winners=context.winners,
            losers=context.losers,
            start=context.start,
            added=np.zeros((len(context.start), 0), np.int64),
            first=first,
            odd=count,
            trees=Trees(forest.nodes, context.spare_left),
            roots=forest.roots,
            depth=forest.depth,
            sides=forest.sides,
            values=forest.values,
            scale=forest.scale,
        )
        spans = zip(first, count, strict=True)
        bounds = [forest.cell_start[at : at + size + 1] for at, size in spans]
        return CellLayout(model, bounds, context.own, context.rivals)
