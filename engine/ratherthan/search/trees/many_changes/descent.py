"""Branch and bound over all columns at once, with a limit on how many may change.

Problem
    Find the changes to at most k columns that hit, where the sets of k columns are too many to try
    one by one.
Method
    Depth-first search. A node either decides whether a column changes, or halves the cells of one
    that does, whichever should leave less work. Trees that want different values of a column are
    thus found out once, and not again for every set with that column. `bounds` prunes the nodes.
Invariant
    Every change that hits, and whose columns contain no set already found, lies in a node on the
    stack or is matched there by a hit on fewer columns. A box is reported only when no tree varies
    in it. Margins are rounded up, so the caller must confirm it.
Cost
    Exponential in k at worst. Each open node holds its own copy of the live leaves.
"""

from typing import NamedTuple

import numpy as np

from ratherthan.arrays import Array, Ints
from ratherthan.search.bits import Masks, bit_of
from ratherthan.search.deadline import is_raised
from ratherthan.search.kernels import inlined, kernel
from ratherthan.search.trees.many_changes.bounds import (
    CHANGED,
    COUNT,
    LEAF,
    MISSING,
    START,
    TREES,
    UNTIL_REWEIGHT,
    Node,
    Scratch,
    add_best_credits,
    credit,
    find_bases,
    find_losses,
    mark_outside,
    narrow,
    reweight,
)
from ratherthan.search.trees.many_changes.leaves import Cells, Leaves, find_cell_ranges

DONE, FOUND, STOPPED = range(3)
BRANCHINGS_PER_REWEIGHT = 3


class Stack(NamedTuple):
    """The open nodes, one in each row. The kernel resumes from it after a hit or a pause."""

    height: Ints  # one number
    visits: Ints  # one number: the nodes searched
    numbers: Ints  # a `Node`'s integer fields, side by side
    edges: Ints  # where each of those fields ends
    masks: Masks  # its free columns, then its kept ones
    live: Ints  # the live leaves of all nodes


class CellRanges(NamedTuple):
    """Each leaf's lowest and highest cell in the changed columns, cached.

    There is a row for each column or, if that would take too much memory, for each dimension.
    """

    lows: Cells
    highs: Cells
    cached_for: Ints  # by row, the column and the range of cells that it was worked out for
    limits: Ints  # by column, the cells that a change may take


@inlined
def node_at(stack: Stack, level: int) -> Node:
    """Return views of one node's fields."""
    fields, at, masks = stack.numbers[level], stack.edges, stack.masks[level]
    return Node(
        fields[: at[0]],
        fields[at[0] : at[1]],
        fields[at[1] : at[2]],
        fields[at[2] : at[3]],
        fields[at[3] : at[4]],
        fields[at[4] : at[5]],
        fields[at[5] : at[6]],
        fields[at[6] : at[7]],
        fields[at[7] :],
        masks[: len(masks) // 2],
        masks[len(masks) // 2 :],
    )


@kernel
def descend(
    stack: Stack, leaves: Leaves, ranges: CellRanges, scratch: Scratch, known: Masks, flag: Array
) -> int:
    """Resume the search, skipping sets of columns that contain a `known` one.

    Returns FOUND with a box that may hit in the row just above the stack's top, DONE when no node
    is left, or STOPPED when the deadline has passed or the stack needs more room.
    """
    while stack.height[0]:
        level = stack.height[0] - 1
        past = stack.numbers[level, START] + 2 * stack.numbers[level, COUNT]
        if is_raised(flag) or level + 1 == len(stack.numbers) or past > len(stack.live):
            return STOPPED
        stack.visits[0] += 1
        if _visit(stack, leaves, ranges, scratch, known):
            return FOUND
    return DONE


@inlined
def _visit(
    stack: Stack, leaves: Leaves, ranges: CellRanges, scratch: Scratch, known: Masks
) -> bool:
    """Replace the top node by its children, if it has any. Say whether it is a box that hits."""
    stack.height[0] -= 1
    node = node_at(stack, stack.height[0])
    counts, live = node.counts, stack.live[node.counts[START] :]
    changes_left = len(node.columns) - counts[CHANGED]
    if not changes_left and _is_known(node, known):
        return False
    _confine(node, live, leaves, ranges)
    narrow(node, live, leaves, changes_left, scratch.touched)
    may_add_column = False
    for word in range(len(node.free)):
        may_add_column = may_add_column or (changes_left > 0 and node.free[word] != 0)
        scratch.touched[word] = 0
    if not counts[TREES]:
        wins = True
        for total in node.settled:
            wins &= total >= 0
        return wins
    if counts[UNTIL_REWEIGHT] == 0:
        if not reweight(node, live, leaves, scratch):
            return False
        counts[UNTIL_REWEIGHT] = BRANCHINGS_PER_REWEIGHT if len(node.weights) > 1 else -1
    counts[UNTIL_REWEIGHT] -= 1
    # `slack` is the node's bound. `column` is the free one with the greatest credit.
    slack, least, column = find_bases(node, live, scratch.bases), 0, -1
    if may_add_column:
        credit(node, live, leaves.needs, scratch)
        slack, least, column = add_best_credits(node, slack, changes_left, scratch)
    if slack < 0:
        return False
    # The work below a node grows about e-fold with each `scale` of slack.
    scale = 0.6 * (least if may_add_column else slack) + 1
    dim, cut, below, above = _best_cut(
        node, live, ranges, scratch, scale, -1 if may_add_column else slack
    )
    if dim >= 0 and node.low[dim] > node.high[dim]:
        return False
    stack.height[0] += 1
    # Cut only if the two halves together should leave less work than the node does.
    if may_add_column and (dim < 0 or np.exp(-below / scale) + np.exp(-above / scale) > 1):
        _branch_on_column(stack, node, ranges.limits, column)
    elif dim >= 0:
        halves = (_push(stack), node) if below < above else (node, _push(stack))
        halves[0].high[dim], halves[1].low[dim] = cut - 1, cut
        halves[0].is_stale[dim] = halves[1].is_stale[dim] = True
    return False


@inlined
def _is_known(node: Node, known: Masks) -> bool:
    """Say whether the node's changed columns contain a set that is known to hit."""
    for index in range(len(known)):
        unchanged = np.uint64(0)
        for word in range(len(node.free)):
            unchanged |= known[index, word] & (node.free[word] | node.kept[word])
        if not unchanged:
            return True
    return False


@inlined
def _range_row(ranges: CellRanges, node: Node, dim: int) -> int:
    """Return the row of `ranges` for one of the node's changed columns."""
    return int(node.columns[dim] if len(ranges.cached_for) == len(ranges.limits) else dim)


@inlined
def _confine(node: Node, live: Ints, leaves: Leaves, ranges: CellRanges) -> None:
    """Mark the leaves that lie outside the changed columns' cells."""
    for dim in range(node.counts[CHANGED]):
        column, row = node.columns[dim], _range_row(ranges, node, dim)
        low, high, cached_for = (
            ranges.limits[column, 0],
            ranges.limits[column, 1],
            ranges.cached_for[row],
        )
        # Under listed splits a leaf's cells are scattered, so find their range within the node's.
        if leaves.is_listed[column]:
            low, high = node.low[dim], node.high[dim]
        if cached_for[0] != column or cached_for[1] != low or cached_for[2] != high:
            find_cell_ranges(leaves, column, low, high, ranges.lows[row], ranges.highs[row])
            cached_for[0], cached_for[1], cached_for[2] = column, low, high
        if node.is_stale[dim]:
            lows, highs = ranges.lows[row], ranges.highs[row]
            mark_outside(live, node.counts[COUNT], lows, highs, node.low[dim], node.high[dim])
            node.is_stale[dim] = False


@inlined
def _best_cut(
    node: Node, live: Ints, ranges: CellRanges, scratch: Scratch, scale: float, slack: int
) -> tuple[int, int, int, int]:
    """Return the dimension and cut that cost both halves most, and what each half loses.

    The dimension is -1 if there is no cut. With a `slack` of 0 or more, cells that would lose more
    than that are trimmed first, and a dimension that has none left is returned at once.
    """
    if_below, if_above = scratch.if_below, scratch.if_above
    best, most, is_trimmed = (-1, 0, 0, 0), 0.0, False
    for dim in range(node.counts[CHANGED]):
        low, high, row = node.low[dim], node.high[dim], _range_row(ranges, node, dim)
        if low == high:
            continue
        find_losses(node, live, ranges.lows[row], ranges.highs[row], dim, scratch)
        while low <= high and if_below[low] + if_above[low] > slack >= 0:
            low += 1
        while low <= high and if_below[high] + if_above[high] > slack >= 0:
            high -= 1
        node.is_stale[dim] = low > node.low[dim] or high < node.high[dim]
        node.low[dim], node.high[dim] = low, high
        is_trimmed = is_trimmed or node.is_stale[dim] > 0
        if low > high:
            return dim, 0, 0, 0
        for cut in range(low + 1, high + 1):
            below, above = if_below[np.uint64(cut - 1)], if_above[np.uint64(cut)]
            cost = (min(below, 3 * scale) + scale / 10) * (min(above, 3 * scale) + scale / 10)
            if cost > most and below + above:
                best, most = (dim, cut, below, above), cost
    if most or is_trimmed or slack < 0:
        return best
    # No cut costs anything, so any edge will do.
    for index in range(node.counts[COUNT]):
        for dim in range(node.counts[CHANGED]):
            cut = ranges.lows[_range_row(ranges, node, dim), live[index, LEAF]]
            if cut > node.low[dim]:
                return dim, cut, 0, 0
    return best


@inlined
def _branch_on_column(stack: Stack, node: Node, limits: Ints, column: int) -> None:
    """Keep a column in the node, and push a copy in which it changes."""
    node.free[column >> 6] &= ~bit_of(column)
    if limits[column, 0] <= limits[column, 1]:
        child, dim = _push(stack), node.counts[CHANGED]
        child.low[dim], child.high[dim] = limits[column, 0], limits[column, 1]
        child.columns[dim], child.is_stale[dim], child.counts[CHANGED] = column, True, dim + 1
    node.kept[column >> 6] |= bit_of(column)


@inlined
def _push(stack: Stack) -> Node:
    """Push a copy of the top node, and return it."""
    level, numbers, live = stack.height[0], stack.numbers, stack.live
    for field in range(numbers.shape[1]):
        numbers[level, field] = numbers[level - 1, field]
    for word in range(stack.masks.shape[1]):
        stack.masks[level, word] = stack.masks[level - 1, word]
    start, count = numbers[level, START], numbers[level, COUNT]
    for index in range(start, start + count):
        for field in range(MISSING + 1):
            live[np.uint64(index + count), field] = live[np.uint64(index), field]
    numbers[level, START], stack.height[0] = start + count, level + 1
    return node_at(stack, level)
