"""Score every change of one column in a single pass over the trees, and climb by the best.

Most rows need one or two changes, and this finds them before the search over sets has set out.
"""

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
    Quest,
    goes_left,
    in_units,
    left_cells,
    replay_hits,
)

# By column, for the tree in hand: where the point's path first tests it, and the cells around the
# point's own that are known to take the same path.
FIRST_NODE, SAME_FROM, SAME_TO = range(3)


@kernel
def climb(forest: Forest, quest: Quest, columns: Ints) -> tuple[Ints, bool]:
    """Make the best move until the target is hit, and return the moves as columns over cells.

    There are none if the climb got stuck. Also says whether no one column can hit, for certain.
    """
    point, height, needs_several = quest.own.copy(), LOWEST, False
    while not is_raised(quest.flag):
        totals = score_moves(forest, quest, point)
        column, cell, best = best_move(forest, quest, columns, totals)
        needs_several |= height == LOWEST and best < 0
        if best <= height:
            break
        point[column], height = cell, best
        if best < 0:
            continue
        changed = np.flatnonzero(point != quest.own)
        moves = np.empty((2, len(changed)), np.int64)
        for slot, moved in enumerate(changed):
            moves[0, slot], moves[1, slot] = moved, point[moved]
        reached = totals[forest.first_cell[column] + cell]
        if must_hit(reached, quest.need_all, len(forest.roots)) or replay_hits(
            forest, quest, moves[0], moves[1]
        ):
            return moves, needs_several
    return np.empty((2, 0), np.int64), needs_several


@inlined
def best_move(forest: Forest, quest: Quest, columns: Ints, totals: Ints) -> tuple[int, int, int]:
    """Return the column and cell that do most for the deciding margin, and that margin."""
    chosen, chosen_cell, best = -1, -1, LOWEST
    for column in columns:
        first = forest.first_cell[column]
        high = min(forest.limits[column, 1], forest.cell_count[column] - 1)
        for cell in range(forest.limits[column, 0], high + 1):
            at = np.uint64(first + cell)
            value = totals[at, 0]
            for margin in range(1, totals.shape[1]):
                other = totals[at, margin]
                value = min(value, other) if quest.need_all else max(value, other)
            if value > best:
                chosen, chosen_cell, best = column, cell, value
    return chosen, chosen_cell, best


@kernel
def score_moves(forest: Forest, quest: Quest, point: Ints) -> Ints:
    """Return the margins with one column of `point` moved, for each cell of each column."""
    nodes, sides, cell_count = forest.nodes, forest.sides, forest.cell_count
    # Each line starts as the difference from the one before.
    totals = np.zeros((len(forest.cell_start), len(quest.start)), np.int64)
    standing, gains = np.empty_like(quest.start), np.empty_like(quest.start)
    met, tested = np.full((len(point), 3), -1), np.empty(forest.depth, np.int64)
    totals[0] = quest.start
    for node in forest.roots:
        count = 0
        while nodes[node, COLUMN] >= 0:
            column, cut = nodes[node, COLUMN], nodes[node, CUT]
            cell = point[column]
            if met[column, FIRST_NODE] < 0:
                met[column, FIRST_NODE], tested[count], count = node, column, count + 1
                met[column, SAME_FROM], met[column, SAME_TO] = 0, cell_count[column]
            is_odd = cell == cell_count[column]
            left = quest.odd_left[node] if is_odd else goes_left(sides, cut, cell)
            low, high = (0, cut - 1) if left else (cut, cell_count[column])
            low = cell_count[column] if cut < 0 or is_odd else low
            met[column, SAME_FROM] = max(met[column, SAME_FROM], low)
            met[column, SAME_TO] = min(met[column, SAME_TO], high)
            node = nodes[node, RIGHT - left]
        _read_leaf(forest, quest, node, standing)
        for margin in range(len(standing)):
            totals[0, margin] += standing[margin]
        for column in tested[:count]:
            # `done` marks the cells, from `cell` on, that reach a leaf already counted.
            cell, done = 0, np.uint64(0)
            while cell < cell_count[column]:
                step = met[column, SAME_TO] + 1 - cell
                if cell != met[column, SAME_FROM]:
                    start = met[column, FIRST_NODE]
                    leaf, step, alike = _descend(forest, quest, point, start, column, cell)
                    _read_leaf(forest, quest, leaf, gains)
                    first = forest.first_cell[column] + cell
                    if alike == ALL_BITS and step >= 64:
                        _add(totals, first, first + step, gains, standing)
                    else:
                        alike &= bits_below(step)
                        done |= alike
                        step = lowest_bit(~done)
                        while alike:
                            low, past, alike = lowest_run(alike)
                            _add(totals, first + low, first + past, gains, standing)
                cell, done = cell + step, done >> np.uint64(step) if step < 64 else np.uint64(0)
            met[column, FIRST_NODE] = -1
    for margin in range(totals.shape[1]):
        running = 0
        for line in range(len(totals)):
            running += totals[line, margin]
            totals[line, margin] = running
    return totals


@inlined
def _descend(
    forest: Forest, quest: Quest, point: Ints, node: int, moved: int, cell: int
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
            left = quest.odd_left[at]
        else:
            left = goes_left(sides, cut, held)
        node = nodes[at, LEFT] if left else nodes[at, RIGHT]
    return node, count, alike


@inlined
def _add(totals: Ints, first: int, past: int, gains: Ints, standing: Ints) -> None:
    for margin in range(len(gains)):
        totals[np.uint64(first), margin] += gains[margin] - standing[margin]
        totals[np.uint64(past), margin] -= gains[margin] - standing[margin]


@inlined
def _read_leaf(forest: Forest, quest: Quest, node: int, margins: Ints) -> None:
    leaf, values = forest.nodes[node, CUT], forest.values
    for margin in range(len(margins)):
        winner, loser = values[leaf, quest.winners[margin]], values[leaf, quest.losers[margin]]
        margins[margin] = in_units(winner, loser, forest.scale)
