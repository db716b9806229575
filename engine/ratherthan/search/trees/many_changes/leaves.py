"""List the leaves within k changes of a row, and the cells of a column that lead to each.

Problem
    The search over all columns (`descent`) needs every leaf within reach, the columns that it
    needs changed, and the range of cells that it allows in any one column.
Method
    One depth-first walk lists the leaves, so those below any branch are adjacent. Each branch is
    recorded with that range of leaves, and a column's ranges of cells are worked out from its
    branches on demand. `trees.walk.nearby_leaves` reaches the same leaves, but is kept apart for
    speed: it lists only those that beat the row's own, and records no branches.
Invariant
    Each tree's first leaf is the row's own. A leaf's range holds every cell that leads to it, and
    under listed splits possibly more.
Cost
    Linear in the nodes within reach.
"""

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
    may_switch_branch,
    row_goes_left,
)

Cells = NDArray[np.int32]

# The fields of a recorded branch: its side, its node's CUT (field 1), the range of leaves below it,
# and the previous branch on the same column.
GOES_LEFT, FIRST, PAST, PREVIOUS = 0, 2, 3, 4
# The fields of a branch on the stack: its node, its side, its depth, and the changes that it needs.
SPLIT, SIDE, DEPTH, CHANGES = range(4)
# `Leaves.damping`, as a share of the greatest possible score.
DAMPING = 0.03


class Leaves(NamedTuple):
    """Leaves in the order of a walk, tree after tree."""

    sizes: Ints  # by tree
    needs: Masks  # the columns that must change
    margins: Ints  # in whole units, rounded up
    branches: NDArray[np.int32]
    last_branch: Ints  # by column
    is_listed: Bools  # whether any of a column's splits is not plain
    sides: Masks
    damping: float  # a difference between margins that is too small to act on


@kernel
def list_leaves(
    forest: Forest, context: RowContext, costs: Ints, allowance: int, leaves: Leaves
) -> int:
    """Fill in the leaves whose changes, at each column's cost, fit the allowance; count them."""
    nodes, branches, needs = forest.nodes, leaves.branches, leaves.needs
    stack = np.empty((forest.depth + 1, CHANGES + 1), np.int64)
    masks = np.empty((len(stack), needs.shape[1]), np.uint64)
    path = np.empty(len(stack), np.int64)
    count = branch = 0
    for tree in range(len(forest.roots)):
        node, first = forest.roots[tree], count
        height = depth = changes = 0
        for word in range(needs.shape[1]):
            needs[count, word] = 0
        while not is_raised(context.flag):
            column, cut = nodes[node, COLUMN], nodes[node, CUT]
            if column >= 0:
                left = row_goes_left(forest, context, node)
                is_new = needs[count, column >> 6] & bit_of(column) == 0
                new_changes = changes + costs[column] * is_new
                if new_changes <= allowance and may_switch_branch(forest.limits, column, cut, left):
                    stack[height, SPLIT], stack[height, SIDE] = node, not left
                    stack[height, DEPTH], stack[height, CHANGES] = depth, new_changes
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
                # Close the range of each branch that the walk now leaves.
                while depth > (stack[height, DEPTH] if height >= 0 else 0):
                    depth -= 1
                    branches[path[depth], PAST] = count
                if height < 0:
                    break
                node, changes = stack[height, SPLIT], stack[height, CHANGES]
                column, left = nodes[node, COLUMN], stack[height, SIDE] == 1
                for word in range(needs.shape[1]):
                    needs[count, word] = masks[height, word]
            branches[branch, CUT], branches[branch, GOES_LEFT] = nodes[node, CUT], left
            branches[branch, FIRST], branches[branch, PREVIOUS] = count, leaves.last_branch[column]
            leaves.last_branch[column] = path[depth] = branch
            leaves.is_listed[column] |= nodes[node, CUT] < 0
            node, depth, branch = nodes[node, RIGHT - left], depth + 1, branch + 1
        leaves.sizes[tree] = count - first
    return count


def blank_leaves(forest: Forest, margins: int) -> Leaves:
    """Make room for every leaf. Memory that stays unused is never touched."""
    count, columns = len(forest.values) + 1, len(forest.cell_count)
    return Leaves(
        sizes=np.empty(len(forest.roots), np.int64),
        needs=np.empty((count, (columns + 63) // 64), np.uint64),
        margins=np.empty((count, margins), np.int64),
        branches=np.empty((len(forest.nodes), PREVIOUS + 1), np.int32),
        last_branch=np.full(columns, -1),
        is_listed=np.zeros(columns, np.bool_),
        sides=forest.sides,
        damping=DAMPING * (UNITS_IN_FLOAT32_SCORE if forest.sums_in_float32 else UNITS_IN_SCORE),
    )


@inlined
def find_cell_ranges(
    leaves: Leaves, column: int, low: int, high: int, lows: Cells, highs: Cells
) -> None:
    """Put in `lows` and `highs` each leaf's range of a column's cells, within `low` to `high`."""
    branches, branch = leaves.branches, leaves.last_branch[column]
    for leaf in range(len(lows)):
        lows[leaf], highs[leaf] = low, high
    while branch >= 0:
        cut, left = branches[branch, CUT], branches[branch, GOES_LEFT] == 1
        least, most = low, high
        if cut >= 0:
            least, most = (low, cut - 1) if left else (cut, high)
        while cut < 0 and least <= high and goes_left(leaves.sides, cut, least) != left:
            least += 1
        while cut < 0 and most >= low and goes_left(leaves.sides, cut, most) != left:
            most -= 1
        for leaf in range(branches[branch, FIRST], branches[branch, PAST]):
            at = np.uint64(leaf)
            lows[at], highs[at] = max(lows[at], least), min(highs[at], most)
        branch = branches[branch, PREVIOUS]
