"""Judge a box of changes and followers by the model, and choose where to halve it.

The model is either `trees` or `sums`, and the other is None. A *region* holds what is left of the
trees in a box, and for sums it is empty.
"""

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.search.additive.bisection import Sums, margin_bounds
from ratherthan.search.graph.regions import Region, mean_edge, narrow, split
from ratherthan.search.graph.structures import (
    CAUSE,
    FIRST_ARROW,
    HOME,
    IS_ODD,
    PAST_ARROW,
    SIZE,
    Graph,
    Layout,
)
from ratherthan.search.kernels import inlined, kernel
from ratherthan.search.trees.regions import may_hit, must_hit
from ratherthan.search.trees.structures import (
    HIT,
    MISS,
    UNSURE,
    Forest,
    RowContext,
    cell_at,
    replay_hits,
)
from ratherthan.search.trees.walk import restrict
from ratherthan.tables.columns import KEEP

Trees = tuple[Forest, RowContext]


@inlined
def _may_be_odd(graph: Graph, layout: Layout, box: Ints, dim: int) -> bool:
    """Say whether a follower may keep an own value for which no position stands."""
    column = layout.columns[dim]
    is_odd = dim >= layout.size and graph.columns[column, IS_ODD]
    return bool(is_odd and box[2 * dim] <= graph.columns[column, HOME] <= box[2 * dim + 1])


@inlined
def _mixed_dim(graph: Graph, layout: Layout, box: Ints) -> int:
    """Return a dimension that holds both an odd value and others, or -1. No bound covers both."""
    for dim in range(layout.size, len(layout.columns)):
        if box[2 * dim] < box[2 * dim + 1] and _may_be_odd(graph, layout, box, dim):
            return dim
    return -1


@kernel
def _cells(graph: Graph, layout: Layout, box: Ints, trees: Trees) -> Ints:
    cells, (forest, context) = np.empty(len(box), np.int64), trees
    for dim, column in enumerate(layout.columns):
        first, count = forest.first_cell[column], forest.cell_count[column]
        for end in range(2 * dim, 2 * dim + 2):
            cells[end] = cell_at(forest.cell_start, first, count, box[end])
        if _may_be_odd(graph, layout, box, dim):
            cells[2 * dim + 1] = context.own[column]
            if box[2 * dim] == box[2 * dim + 1]:
                cells[2 * dim] = context.own[column]
    return cells


@kernel
def region_of(graph: Graph, layout: Layout, box: Ints, trees: Trees | None) -> Region:
    """Return a region that covers a box."""
    if trees is not None:
        cells = _cells(graph, layout, box, trees)
        pieces = restrict(trees[0], trees[1], layout.columns, cells)
        return Region(cells, np.arange(len(pieces)), trees[1].start, pieces)
    return Region(box, box[:0], box, np.zeros((0, 0), np.int64))


@kernel
def judge(
    graph: Graph, layout: Layout, box: Ints, parent: Region, trees: Trees | None, sums: Sums | None
) -> tuple[int, Region, Ints, Ints]:
    """Return HIT, MISS or UNSURE for a box; its region; and its margins' upper and lower bounds."""
    verdict, region, upper, lower = UNSURE, parent, box[:0], box[:0]
    if _mixed_dim(graph, layout, box) >= 0:
        return verdict, region, upper, lower
    if trees is not None:
        rivals = trees[1].rivals
        region, upper, lower = narrow(parent, _cells(graph, layout, box, trees))
        if not may_hit(upper, rivals):
            verdict = MISS
        elif must_hit(lower, rivals, len(trees[0].roots)):
            verdict = HIT
        elif not len(region.kept):
            is_hit = replay_hits(trees[0], trees[1], layout.columns, region.cells[::2].copy())
            verdict = HIT if is_hit else MISS
    if sums is not None:
        ends = box.copy()
        for dim in range(len(layout.columns)):
            if _may_be_odd(graph, layout, box, dim):
                ends[2 * dim] = KEEP
        bounds = margin_bounds(sums, layout.columns, ends.reshape(1, len(layout.columns), 2))
        lower, upper = bounds[0, 0], bounds[1, 0]
        if may_hit(lower, sums.rivals):
            verdict = HIT
        elif not may_hit(upper, sums.rivals):
            verdict = MISS
    return verdict, region, upper, lower


@inlined
def widest(graph: Graph, layout: Layout, box: Ints, count: int) -> int:
    """Return which of the first dimensions spans most of its domain; -1 if all are one value."""
    chosen, most = -1, 0.0
    for dim in range(count):
        width = (box[2 * dim + 1] - box[2 * dim]) / graph.columns[layout.columns[dim], SIZE]
        if width > most:
            chosen, most = dim, width
    return chosen


@kernel
def where_to_cut(
    graph: Graph,
    layout: Layout,
    box: Ints,
    region: Region,
    bounds: Ints,
    is_unsure: bool,
    trees: Trees | None,
) -> tuple[int, int]:
    """Return a dimension and the first position of its upper half: at a split, if one is left."""
    dim = _mixed_dim(graph, layout, box)
    if dim >= 0:
        home = graph.columns[layout.columns[dim], HOME]
        return dim, home if box[2 * dim] < home else home + 1
    if trees is not None:  # noqa: SIM102 (numba drops the branch only if the test stands alone)
        if is_unsure:
            dim, cell = split(region, bounds, trees[1].rivals)
            return dim, trees[0].cell_start[trees[0].first_cell[layout.columns[dim]] + cell]
    dim = widest(graph, layout, box, layout.size)
    return dim, (box[2 * dim] + box[2 * dim + 1] + 1) // 2


@kernel
def telling_cut(
    graph: Graph, layout: Layout, box: Ints, region: Region, dim: int, trees: Trees | None
) -> int:
    """Return where to halve a changed column; 0 if the model treats all its values alike."""
    column, middle = layout.columns[dim], (box[2 * dim] + box[2 * dim + 1] + 1) // 2
    for follower in range(layout.size, len(layout.columns)):
        index = layout.equations[follower]
        for arrow in range(graph.equations[index, FIRST_ARROW], graph.equations[index, PAST_ARROW]):
            if graph.arrows[arrow, CAUSE] == column and box[2 * follower] < box[2 * follower + 1]:
                return int(middle)
    if trees is not None:  # noqa: SIM102 (as above)
        if _mixed_dim(graph, layout, box) < 0:
            cell = mean_edge(region, dim)
            return int(trees[0].cell_start[trees[0].first_cell[column] + cell])
    return int(middle)
