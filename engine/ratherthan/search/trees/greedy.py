"""Score every change of one column in a single pass over the trees, and climb by the best.

Most rows need one or two changes, and this finds them before the search over sets has set out.
"""

from typing import NamedTuple

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.search.bits import ALL_BITS, bits_below, lowest_bit, lowest_run
from ratherthan.search.deadline import is_raised
from ratherthan.search.kernels import inlined, kernel
from ratherthan.search.trees.regions import LOWEST, must_hit
from ratherthan.search.trees.structures import (
    COLUMN,
    CUT,
    LEFT,
    RIGHT,
    Forest,
    RowContext,
    goes_left,
    leaf_margin,
    left_cells,
    replay_hits,
)

# A *meeting* is where a point's path through a tree first tests a column: that node, the cells
# around the point's own that are known to take the same path, the tree, and the column's meeting
# before it.
FIRST_NODE, SAME_FROM, SAME_TO, TREE, EARLIER = range(5)


class _Paths(NamedTuple):
    """The ways that one point takes through the trees."""

    meetings: Ints
    latest: Ints  # by column, its last meeting or -1
    counts: Ints  # by column
    leaves: Ints  # by tree, the margins of its leaf
    standing: Ints


@kernel
def greedy_change(forest: Forest, context: RowContext, columns: Ints) -> tuple[Ints, bool]:
    """Make the best move until the target is hit, and return the moves as columns over cells.

    There are none if the climb got stuck. Also says whether no one column can hit, for certain.
    """
    totals = np.empty((len(forest.cell_start), len(context.start)), np.int64)
    point, height, needs_several, moved = context.own.copy(), LOWEST, False, -1
    while not is_raised(context.flag):
        paths = _follow(forest, context, point)
        waiting, chosen, chosen_cell, best = columns.copy(), -1, -1, LOWEST
        # The column that most trees test is the likeliest to hit, and then no other is needed.
        for done in range(len(waiting)):
            column = _take_busiest(waiting, done, paths.counts)
            if best >= 0 or not paths.counts[column]:
                break
            if column != moved:
                _score_column(forest, context, point, paths, column, totals)
                cell, value = _best_cell(forest, context, column, totals)
                if value > best:
                    chosen, chosen_cell, best = column, cell, value
        # A column that no tree tests leaves a near tie as it stands, and that misses.
        needs_several |= height == LOWEST and best < 0
        if best <= height:
            break
        point[chosen], height, moved = chosen_cell, best, chosen
        if best >= 0:
            moves = _moves(context.own, point)
            reached = totals[forest.first_cell[chosen] + chosen_cell]
            if must_hit(reached, context.need_all, len(forest.roots)) or replay_hits(
                forest, context, moves[0], moves[1]
            ):
                return moves, needs_several
    return np.empty((2, 0), np.int64), needs_several


@kernel
def score_moves(forest: Forest, context: RowContext, point: Ints) -> Ints:
    """Return the margins with one column of `point` moved, for each cell of each column."""
    totals = np.empty((len(forest.cell_start), len(context.start)), np.int64)
    paths = _follow(forest, context, point)
    for column in range(len(point)):
        _score_column(forest, context, point, paths, column, totals)
    return totals


@kernel
def _moves(own: Ints, point: Ints) -> Ints:
    count = 0
    for column in range(len(own)):
        count += point[column] != own[column]
    moves, slot = np.empty((2, count), np.int64), 0
    for column in range(len(own)):
        if point[column] != own[column]:
            moves[0, slot], moves[1, slot], slot = column, point[column], slot + 1
    return moves


@inlined
def _take_busiest(waiting: Ints, done: int, counts: Ints) -> int:
    busiest = done
    for place in range(done, len(waiting)):
        busiest = place if counts[waiting[place]] > counts[waiting[busiest]] else busiest
    waiting[done], waiting[busiest] = waiting[busiest], waiting[done]
    return int(waiting[done])


@inlined
def _best_cell(forest: Forest, context: RowContext, column: int, totals: Ints) -> tuple[int, int]:
    """Return the cell that does most for the deciding margin, and that margin."""
    first, chosen, best = forest.first_cell[column], -1, LOWEST
    high = min(forest.limits[column, 1], forest.cell_count[column] - 1)
    for cell in range(forest.limits[column, 0], high + 1):
        at = np.uint64(first + cell)
        value = totals[at, 0]
        for margin in range(1, totals.shape[1]):
            other = totals[at, margin]
            value = min(value, other) if context.need_all else max(value, other)
        if value > best:
            chosen, best = cell, value
    return chosen, best


@kernel
def _follow(forest: Forest, context: RowContext, point: Ints) -> _Paths:
    nodes, sides, cell_count, trees = forest.nodes, forest.sides, forest.cell_count, forest.roots
    meetings = np.empty((len(trees) * min(forest.depth, len(point)), EARLIER + 1), np.int64)
    latest, counts = np.full(len(point), -1), np.zeros(len(point), np.int64)
    leaves, standing = np.empty((len(trees), len(context.start)), np.int64), context.start.copy()
    count = 0
    for tree in range(len(trees)):
        node, before = trees[tree], count
        while nodes[np.uint64(node), COLUMN] >= 0:
            at = np.uint64(node)
            column, cut = np.uint64(nodes[at, COLUMN]), nodes[at, CUT]
            cell, odd = point[column], cell_count[column]
            if latest[column] < before:
                new = np.uint64(count)
                meetings[new, FIRST_NODE], meetings[new, TREE] = node, tree
                meetings[new, SAME_FROM], meetings[new, SAME_TO] = 0, odd
                meetings[new, EARLIER], latest[column], count = latest[column], count, count + 1
                counts[column] += 1
            left = context.odd_left[at] if cell == odd else goes_left(sides, cut, cell)
            low, high = (0, cut - 1) if left else (cut, odd)
            met, low = np.uint64(latest[column]), odd if cut < 0 or cell == odd else low
            meetings[met, SAME_FROM] = max(meetings[met, SAME_FROM], low)
            meetings[met, SAME_TO] = min(meetings[met, SAME_TO], high)
            node = nodes[at, LEFT] if left else nodes[at, RIGHT]
        for margin in range(len(standing)):
            leaves[tree, margin] = leaf_margin(forest, context, node, margin)
            standing[margin] += leaves[tree, margin]
    return _Paths(meetings, latest, counts, leaves, standing)


@kernel
def _score_column(
    forest: Forest, context: RowContext, point: Ints, paths: _Paths, column: int, totals: Ints
) -> None:
    """Fill in one column's lines of `totals`. Its spare cell gets the point's own margins."""
    first, count, meetings = forest.first_cell[column], forest.cell_count[column], paths.meetings
    # Each line starts as the difference from the one before.
    lines = totals[first : first + count + 1]
    lines.fill(0)
    met = paths.latest[column]
    while met >= 0:
        # `done` marks the cells, from `cell` on, that reach a leaf already counted.
        cell, done, own = 0, np.uint64(0), paths.leaves[meetings[met, TREE]]
        while cell < count:
            step = meetings[met, SAME_TO] + 1 - cell
            if cell != meetings[met, SAME_FROM]:
                start = meetings[met, FIRST_NODE]
                leaf, step, alike = _descend(forest, context, point, start, column, cell)
                if alike == ALL_BITS and step >= 64:
                    _add(forest, context, leaf, own, lines, cell, cell + step)
                else:
                    alike &= bits_below(step)
                    done |= alike
                    step = lowest_bit(~done)
                    while alike:
                        low, past, alike = lowest_run(alike)
                        _add(forest, context, leaf, own, lines, cell + low, cell + past)
            cell, done = cell + step, done >> np.uint64(step) if step < 64 else np.uint64(0)
        met = meetings[met, EARLIER]
    for margin in range(len(paths.standing)):
        running = paths.standing[margin]
        for line in range(len(lines)):
            running += lines[np.uint64(line), margin]
            lines[np.uint64(line), margin] = running


@inlined
def _descend(
    forest: Forest, context: RowContext, point: Ints, node: int, moved: int, cell: int
) -> tuple[int, int, np.uint64]:
    """Return the leaf with one column moved to `cell`, and the cells from there on that reach it.

    They lie within some count of cells. Of the first 64, they are those whose bits are set.
    """
    nodes, sides, cell_count = forest.nodes, forest.sides, forest.cell_count
    count, alike = cell_count[moved] - cell, ALL_BITS
    while nodes[np.uint64(node), COLUMN] >= 0:
        at = np.uint64(node)  # unsigned indices spare the checks for negative ones
        column, cut = nodes[at, COLUMN], nodes[at, CUT]
        held = point[np.uint64(column)]
        if column == moved and cut >= 0:
            left = cell < cut
            count = min(count, cut - cell) if left else count
        elif column == moved:
            lefts = left_cells(sides, cut, cell)
            left = lefts & np.uint64(1) == 1
            count, alike = min(count, 64), alike & (lefts if left else ~lefts)
        elif held == cell_count[np.uint64(column)]:
            left = context.odd_left[at]
        else:
            left = goes_left(sides, cut, held)
        node = nodes[at, LEFT] if left else nodes[at, RIGHT]
    return node, count, alike


@inlined
def _add(
    forest: Forest, context: RowContext, leaf: int, own: Ints, lines: Ints, first: int, past: int
) -> None:
    for margin in range(len(own)):
        gain = leaf_margin(forest, context, leaf, margin) - own[margin]
        lines[np.uint64(first), margin] += gain
        lines[np.uint64(past), margin] -= gain
