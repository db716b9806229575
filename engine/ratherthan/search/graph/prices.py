"""The ends of a box of changes, its point nearest to the row, and its least price."""

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.search.graph.structures import HOME, OWN, Graph, Layout, Prices
from ratherthan.search.kernels import kernel
from ratherthan.search.trees.structures import cell_at
from ratherthan.tables.columns import KEEP


@kernel
def least_price(graph: Graph, layout: Layout, box: Ints, prices: Prices) -> float:
    """Return the least that any change in a box costs."""
    total = 0.0
    for dim in range(layout.size if len(prices.edges) else 0):
        column, low, high = layout.columns[dim], box[2 * dim], box[2 * dim + 1]
        centre, first, least = prices.centres[column], prices.first[column], np.inf
        if centre != KEEP:
            low, high = min(max(centre - 1, low), high), max(min(centre + 1, high), low)
        for position in range(low, high + 1):
            if position != graph.columns[column, OWN] or not layout.must_move[column]:
                at = cell_at(prices.edges, first, prices.first[column + 1] - first, position)
                least = min(least, prices.values[first + at])
        total += least
    return total


@kernel
def nearest_point(graph: Graph, layout: Layout, box: Ints) -> Ints:
    """Return the part of a box in which the changed columns lie nearest to the row's values."""
    point = box.copy()
    for dim in range(layout.size):
        column, low, high = layout.columns[dim], box[2 * dim], box[2 * dim + 1]
        position = min(max(graph.columns[column, HOME], low), high)
        is_barred = layout.must_move[column] and position == graph.columns[column, OWN]
        point[2 * dim] = point[2 * dim + 1] = min(position + is_barred, high)
    return point


@kernel
def limits_of(limits: Ints, columns: Ints) -> Ints:
    """Return the ends of the box that holds every change to some columns."""
    ends = np.empty(2 * len(columns), np.int64)
    for end in range(len(ends)):
        ends[end] = limits[columns[end // 2], end % 2]
    return ends
