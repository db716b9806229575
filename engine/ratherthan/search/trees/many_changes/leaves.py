"""List the leaves within some changes of a row, and the cells of a column that lead to each."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ratherthan.arrays import Bools, Ints
from ratherthan.search.bits import Masks, bit_of
from ratherthan.search.deadline import is_raised
from ratherthan.search.kernels import inlined, kernel
from ratherthan.search.trees.structures import (
    COLUMN,
    CUT,
    RIGHT,
    UNIT,
    UNITS_IN_FLOAT32_SCORE,
    UNITS_IN_SCORE,
    Forest,
    RowContext,
    goes_left,
    leaf_margin,
)

Cells = NDArray[np.int32]

# A *turn* is one way out of a split. It has that way, the node's CUT, the run of leaves that lie
# beyond it, and the same column's turn before it.
GOES_LEFT, FIRST, PAST, BEFORE = 0, 2, 3, 4
# A branch that waits to be walked.
SPLIT, WAY, DEPTH, CHANGES = range(4)
DAMPING = 0.03


class Leaves(NamedTuple):
    """Leaves in the order of a walk, tree after tree."""

    sizes: Ints  # by tree
    needs: Masks  # the columns that must change
    margins: Ints  # in whole units, rounded up
    turns: NDArray[np.int32]
    last_turn: Ints  # by column
    is_listed: Bools  # whether any of a column's splits is not plain
    sides: Masks
    damping: float  # a difference between margins that is too small to act on


@kernel
def gather(forest: Forest, context: RowContext, costs: Ints, allowance: int, leaves: Leaves) -> int:
    """Fill in the leaves whose changes, at each column's cost, fit the allowance; count them."""
    nodes, own, turns, needs = forest.nodes, context.own, leaves.turns, leaves.needs
    waiting = np.empty((forest.depth + 1, CHANGES + 1), np.int64)
    masks = np.empty((len(waiting), needs.shape[1]), np.uint64)
    path = np.empty(len(waiting), np.int64)
    count = turn = 0
    for tree in range(len(forest.roots)):
        node, first = forest.roots[tree], count
        height = depth = changes = 0
        for word in range(needs.shape[1]):
            needs[count, word] = 0
        while not is_raised(context.flag):
            column, cut = nodes[node, COLUMN], nodes[node, CUT]
            if column >= 0:
                is_odd = own[column] == forest.cell_count[column]
                left = (
                    context.odd_left[node] if is_odd else goes_left(forest.sides, cut, own[column])
                )
                is_new = needs[count, column >> 6] & bit_of(column) == 0
                further = changes + costs[column] * is_new
                low, high = forest.limits[column, 0], forest.limits[column, 1]
                if further <= allowance and (cut < 0 or (high >= cut if left else low < cut)):
                    waiting[height, SPLIT], waiting[height, WAY] = node, not left
                    waiting[height, DEPTH], waiting[height, CHANGES] = depth, further
                    for word in range(needs.shape[1]):
                        masks[height, word] = needs[count, word]
                    masks[height, column >> 6] |= bit_of(column) * np.uint64(costs[column])
                    height += 1
            else:
                for margin in range(len(context.start)):
                    leaves.margins[count, margin] = (
                        leaf_margin(forest, context, node, margin) // UNIT
                    )
                count, height = count + 1, height - 1
                while depth > (waiting[height, DEPTH] if height >= 0 else 0):
                    depth -= 1
                    turns[path[depth], PAST] = count
                if height < 0:
                    break
                node, changes = waiting[height, SPLIT], waiting[height, CHANGES]
                column, left = nodes[node, COLUMN], waiting[height, WAY] == 1
                for word in range(needs.shape[1]):
                    needs[count, word] = masks[height, word]
            turns[turn, CUT], turns[turn, GOES_LEFT] = nodes[node, CUT], left
            turns[turn, FIRST], turns[turn, BEFORE] = count, leaves.last_turn[column]
            leaves.last_turn[column] = path[depth] = turn
            leaves.is_listed[column] |= nodes[node, CUT] < 0
            node, depth, turn = nodes[node, RIGHT - left], depth + 1, turn + 1
        leaves.sizes[tree] = count - first
    return count


def blank_leaves(forest: Forest, margins: int) -> Leaves:
    """Make room for every leaf. Memory that `gather` does not get to is never touched."""
    count, columns = len(forest.values) + 1, len(forest.cell_count)
    return Leaves(
        sizes=np.empty(len(forest.roots), np.int64),
        needs=np.empty((count, (columns + 63) // 64), np.uint64),
        margins=np.empty((count, margins), np.int64),
        turns=np.empty((len(forest.nodes), BEFORE + 1), np.int32),
        last_turn=np.full(columns, -1),
        is_listed=np.zeros(columns, np.bool_),
        sides=forest.sides,
        damping=DAMPING * (UNITS_IN_FLOAT32_SCORE if forest.sums_in_float32 else UNITS_IN_SCORE),
    )


@inlined
def lay_ends(leaves: Leaves, column: int, low: int, high: int, lows: Cells, highs: Cells) -> None:
    """Bound, for each leaf, the cells of a column from `low` to `high` that lead to it."""
    turns, turn = leaves.turns, leaves.last_turn[column]
    for leaf in range(len(lows)):
        lows[leaf], highs[leaf] = low, high
    while turn >= 0:
        cut, left = turns[turn, CUT], turns[turn, GOES_LEFT] == 1
        least, most = low, high
        if cut >= 0:
            least, most = (low, cut - 1) if left else (cut, high)
        while cut < 0 and least <= high and goes_left(leaves.sides, cut, least) != left:
            least += 1
        while cut < 0 and most >= low and goes_left(leaves.sides, cut, most) != left:
            most -= 1
        for leaf in range(turns[turn, FIRST], turns[turn, PAST]):
            at = np.uint64(leaf)
            lows[at], highs[at] = max(lows[at], least), min(highs[at], most)
        turn = turns[turn, BEFORE]
