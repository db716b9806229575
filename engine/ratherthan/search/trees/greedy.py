"""Find a change that hits by making the best one-column move, again and again.

Problem
    Most rows need only one or two changes. Find those before any search over sets of columns.
Method
    One pass follows the current point through every tree. For each column, only the subtrees
    below a test of that column are then walked again, and a difference array gives the margins at
    all of its cells. The best move is made, until the target is hit or no move helps.
Invariant
    A returned change is a certain hit. The first round's scores are upper bounds for every
    one-column change, so if none reaches 0, no single column can hit. That proves most smallest
    changes of one or two columns.
Cost
    For each move, one descent for each tree, column on its path, and leaf that the column reaches.

A *cell* is a run of a column's values that no split divides. A *point* has one for each column.
"""

from typing import NamedTuple

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.search.bits import ALL_BITS, bits_below, lowest_bit, lowest_run
from ratherthan.search.deadline import is_raised
from ratherthan.search.deciding import deciding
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

# The fields of a *test*, the first split on some column along a point's path through a tree: its
# node, the cells that are known to follow the same path, the tree, and the column's previous test.
FIRST_NODE, SAME_FROM, SAME_TO, TREE, PREVIOUS = range(5)


class _Paths(NamedTuple):
    """The paths that one point takes through the trees."""

    tests: Ints
    last_test: Ints  # by column, the head of its linked list of tests, or -1
    counts: Ints  # by column, how many trees test it
    leaves: Ints  # by tree, the margins of its leaf
    margins: Ints  # the point's own


@kernel
def greedy_change(forest: Forest, context: RowContext, columns: Ints) -> tuple[Ints, bool]:
    """Make the best move until the target is hit. Return the changed columns and their cells.

    They form the two rows of an array, which is empty if no move helped. The second result says
    whether it is proved that no single column can hit.
    """
    totals = np.empty((len(forest.cell_start), len(context.start)), np.int64)
    point, current, needs_several, moved = context.own.copy(), LOWEST, False, -1
    while not is_raised(context.flag):
        paths = _trace_paths(forest, context, point)
        waiting, chosen, chosen_cell, best = columns.copy(), -1, -1, LOWEST
        # The column that most trees test is the likeliest to hit, and then no other is needed.
        for done in range(len(waiting)):
            column = _take_most_tested(waiting, done, paths.counts)
            if best >= 0 or not paths.counts[column]:
                break
            if column != moved:
                _score_column(forest, context, point, paths, column, totals)
                cell, value = _best_cell(forest, context, column, totals)
                if value > best:
                    chosen, chosen_cell, best = column, cell, value
        # Only the first round proves this. An untested column cannot help: the row itself misses.
        needs_several |= current == LOWEST and best < 0
        if best <= current:
            break
        point[chosen], current, moved = chosen_cell, best, chosen
        if best >= 0:
            moves = _moves(context.own, point)
            reached = totals[forest.first_cell[chosen] + chosen_cell]
            if must_hit(reached, context.rivals, len(forest.roots)) or replay_hits(
                forest, context, moves[0], moves[1]
            ):
                return moves, needs_several
    return np.empty((2, 0), np.int64), needs_several


@kernel
def score_moves(forest: Forest, context: RowContext, point: Ints) -> Ints:
    """Return the margins with one column of `point` moved, for each cell of each column."""
    totals = np.empty((len(forest.cell_start), len(context.start)), np.int64)
    paths = _trace_paths(forest, context, point)
    for column in range(len(point)):
        _score_column(forest, context, point, paths, column, totals)
    return totals


@kernel
def _moves(own: Ints, point: Ints) -> Ints:
    """Return the columns in which a point differs from the row, and their cells, as two rows."""
    count = 0
    for column in range(len(own)):
        count += point[column] != own[column]
    moves, dim = np.empty((2, count), np.int64), 0
    for column in range(len(own)):
        if point[column] != own[column]:
            moves[0, dim], moves[1, dim], dim = column, point[column], dim + 1
    return moves


@inlined
def _take_most_tested(waiting: Ints, done: int, counts: Ints) -> int:
    """Swap the most tested column of `waiting[done:]` to index `done`, and return it."""
    most_tested = done
    for index in range(done, len(waiting)):
        most_tested = (
            index if counts[waiting[index]] > counts[waiting[most_tested]] else most_tested
        )
    waiting[done], waiting[most_tested] = waiting[most_tested], waiting[done]
    return int(waiting[done])


@inlined
def _best_cell(forest: Forest, context: RowContext, column: int, totals: Ints) -> tuple[int, int]:
    """Return the cell that does most for the deciding margin, and that margin."""
    first, chosen, best = forest.first_cell[column], -1, LOWEST
    high = min(forest.limits[column, 1], forest.cell_count[column] - 1)
    for cell in range(forest.limits[column, 0], high + 1):
        at = np.uint64(first + cell)
        value = totals[at, deciding(totals[at], context.rivals) if totals.shape[1] > 1 else 0]
        if value > best:
            chosen, best = cell, value
    return chosen, best


@kernel
def _trace_paths(forest: Forest, context: RowContext, point: Ints) -> _Paths:
    """Follow a point through every tree, and record where each column is first tested."""
    nodes, sides, cell_count, trees = forest.nodes, forest.sides, forest.cell_count, forest.roots
    tests = np.empty((len(trees) * min(forest.depth, len(point)), PREVIOUS + 1), np.int64)
    last_test, counts = np.full(len(point), -1), np.zeros(len(point), np.int64)
    leaves, margins = np.empty((len(trees), len(context.start)), np.int64), context.start.copy()
    count = 0
    for tree in range(len(trees)):
        node, before = trees[tree], count
        while nodes[np.uint64(node), COLUMN] >= 0:
            at = np.uint64(node)
            column, cut = np.uint64(nodes[at, COLUMN]), nodes[at, CUT]
            cell, spare = point[column], cell_count[column]
            if last_test[column] < before:
                new = np.uint64(count)
                tests[new, FIRST_NODE], tests[new, TREE] = node, tree
                tests[new, SAME_FROM], tests[new, SAME_TO] = 0, spare
                tests[new, PREVIOUS], last_test[column], count = last_test[column], count, count + 1
                counts[column] += 1
            left = context.spare_left[at] if cell == spare else goes_left(sides, cut, cell)
            low, high = (0, cut - 1) if left else (cut, spare)
            test, low = np.uint64(last_test[column]), spare if cut < 0 or cell == spare else low
            tests[test, SAME_FROM] = max(tests[test, SAME_FROM], low)
            tests[test, SAME_TO] = min(tests[test, SAME_TO], high)
            node = nodes[at, LEFT] if left else nodes[at, RIGHT]
        for margin in range(len(margins)):
            leaves[tree, margin] = leaf_margin(forest, context, node, margin)
            margins[margin] += leaves[tree, margin]
    return _Paths(tests, last_test, counts, leaves, margins)


@kernel
def _score_column(
    forest: Forest, context: RowContext, point: Ints, paths: _Paths, column: int, totals: Ints
) -> None:
    """Fill in one column's rows of `totals`. Its spare cell gets the point's own margins."""
    first, count, tests = forest.first_cell[column], forest.cell_count[column], paths.tests
    # A difference array, until the running sum at the end.
    scores = totals[first : first + count + 1]
    scores.fill(0)
    test = paths.last_test[column]
    while test >= 0:
        # `done` marks the cells, from `cell` on, that reach a leaf already counted.
        cell, done, own_leaf = 0, np.uint64(0), paths.leaves[tests[test, TREE]]
        while cell < count:
            step = tests[test, SAME_TO] + 1 - cell
            if cell != tests[test, SAME_FROM]:
                start = tests[test, FIRST_NODE]
                leaf, step, alike = _descend(forest, context, point, start, column, cell)
                if alike == ALL_BITS and step >= 64:
                    _add_leaf(forest, context, leaf, own_leaf, scores, cell, cell + step)
                else:
                    alike &= bits_below(step)
                    done |= alike
                    step = lowest_bit(~done)
                    while alike:
                        low, past, alike = lowest_run(alike)
                        _add_leaf(forest, context, leaf, own_leaf, scores, cell + low, cell + past)
            cell, done = cell + step, done >> np.uint64(step) if step < 64 else np.uint64(0)
        test = tests[test, PREVIOUS]
    for margin in range(len(paths.margins)):
        running = paths.margins[margin]
        for at in range(len(scores)):
            running += scores[np.uint64(at), margin]
            scores[np.uint64(at), margin] = running


@inlined
def _descend(
    forest: Forest, context: RowContext, point: Ints, node: int, moved: int, cell: int
) -> tuple[int, int, np.uint64]:
    """Find the leaf with column `moved` at `cell`, and which cells from there on also reach it.

    Returns the leaf, a count and a mask. The cells are among the next `count`; within the first
    64 of those, they are the ones whose bits are set.
    """
    nodes, sides, cell_count = forest.nodes, forest.sides, forest.cell_count
    count, alike = cell_count[moved] - cell, ALL_BITS
    while nodes[np.uint64(node), COLUMN] >= 0:
        at = np.uint64(node)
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
            left = context.spare_left[at]
        else:
            left = goes_left(sides, cut, held)
        node = nodes[at, LEFT] if left else nodes[at, RIGHT]
    return node, count, alike


@inlined
def _add_leaf(
    forest: Forest,
    context: RowContext,
    leaf: int,
    own_leaf: Ints,
    scores: Ints,
    first: int,
    past: int,
) -> None:
    """Add a leaf's gain to the cells from `first` to before `past`, in a difference array."""
    for margin in range(len(own_leaf)):
        gain = leaf_margin(forest, context, leaf, margin) - own_leaf[margin]
        scores[np.uint64(first), margin] += gain
        scores[np.uint64(past), margin] -= gain
