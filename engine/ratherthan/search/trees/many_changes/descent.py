"""Branch and bound over all columns at once, with an allowance of changed columns.

A node either settles whether a column changes, or halves the cells of one that does. Trees that
want a column in different places are thus found out once, and not again for every set with it.
"""

from typing import NamedTuple

import numpy as np

from ratherthan.arrays import Array, Ints
from ratherthan.search.bits import Masks, bit_of
from ratherthan.search.deadline import is_raised
from ratherthan.search.kernels import inlined, kernel
from ratherthan.search.trees.many_changes.bounds import (
    COUNT,
    FRESH,
    LACKS,
    LEAF,
    PAID,
    START,
    TREES,
    Node,
    Scratch,
    credit,
    find_bases,
    find_losses,
    narrow,
    reweigh,
    spend,
    strike,
)
from ratherthan.search.trees.many_changes.leaves import Cells, Leaves, lay_ends

DONE, FOUND, STOPPED = range(3)
BRANCHINGS_A_WEIGHING = 3


class Stack(NamedTuple):
    """The open nodes, one a line. It lives outside the kernel, which resumes."""

    height: Ints
    visits: Ints
    numbers: Ints  # a node's fields side by side, from these `edges`
    edges: Ints
    masks: Masks  # its free columns, then its kept ones
    live: Ints


class Ends(NamedTuple):
    """Each leaf's lowest and highest cell: a line a column, or a slot if those are too many."""

    lows: Cells
    highs: Cells
    laid: Ints  # the column and cells that a line is for
    limits: Ints  # by column, the cells that a change may take


@inlined
def node_at(stack: Stack, level: int) -> Node:
    """Return views of one node's fields."""
    line, at, masks = stack.numbers[level], stack.edges, stack.masks[level]
    return Node(
        line[: at[0]],
        line[at[0] : at[1]],
        line[at[1] : at[2]],
        line[at[2] : at[3]],
        line[at[3] : at[4]],
        line[at[4] : at[5]],
        line[at[5] : at[6]],
        line[at[6] : at[7]],
        line[at[7] :],
        masks[: len(masks) // 2],
        masks[len(masks) // 2 :],
    )


@kernel
def descend(
    stack: Stack, leaves: Leaves, ends: Ends, scratch: Scratch, known: Masks, flag: Array
) -> int:
    """Search on for a box in which all margins may be won, outside the `known` sets of columns.

    It is left just above the stack. The search also stops for the flag, and when it needs room.
    """
    while stack.height[0]:
        level = stack.height[0] - 1
        past = stack.numbers[level, START] + 2 * stack.numbers[level, COUNT]
        if is_raised(flag) or level + 1 == len(stack.numbers) or past > len(stack.live):
            return STOPPED
        stack.visits[0] += 1
        if _visit(stack, leaves, ends, scratch, known):
            return FOUND
    return DONE


@inlined
def _visit(stack: Stack, leaves: Leaves, ends: Ends, scratch: Scratch, known: Masks) -> bool:
    """Replace the top node by its children, if it has any. Say whether it is a box that hits."""
    stack.height[0] -= 1
    node = node_at(stack, stack.height[0])
    counts, live = node.counts, stack.live[node.counts[START] :]
    left = len(node.columns) - counts[PAID]
    if not left and _is_known(node, known):
        return False
    _confine(node, live, leaves, ends)
    narrow(node, live, leaves, left, scratch.touched)
    is_free, wins = False, True
    for word in range(len(node.free)):
        is_free, scratch.touched[word] = is_free or (left > 0 and node.free[word] != 0), 0
    if not counts[TREES]:
        for total in node.settled:
            wins &= total >= 0
        return wins
    if counts[FRESH] == 0:
        if not reweigh(node, live, leaves, scratch):
            return False
        counts[FRESH] = BRANCHINGS_A_WEIGHING if len(node.weights) > 1 else -1
    counts[FRESH] -= 1
    slack, least, column = find_bases(node, live, scratch.bases), 0, -1
    if is_free:
        credit(node, live, leaves.needs, scratch)
        slack, least, column = spend(node, slack, left, scratch)
    if slack < 0:
        return False
    # The sets to try grow about e-fold with each such `scale` of slack.
    scale = 0.6 * (least if is_free else slack) + 1
    slot, cut, below, above = _best_cut(node, live, ends, scratch, scale, -1 if is_free else slack)
    if slot >= 0 and node.low[slot] > node.high[slot]:
        return False
    stack.height[0] += 1
    if is_free and (slot < 0 or np.exp(-below / scale) + np.exp(-above / scale) > 1):
        _pay(stack, node, ends.limits, column)
    elif slot >= 0:
        halves = (_push(stack), node) if below < above else (node, _push(stack))
        halves[0].high[slot], halves[1].low[slot] = cut - 1, cut
        halves[0].is_moved[slot] = halves[1].is_moved[slot] = True
    return False


@inlined
def _is_known(node: Node, known: Masks) -> bool:
    for line in range(len(known)):
        unpaid = np.uint64(0)
        for word in range(len(node.free)):
            unpaid |= known[line, word] & (node.free[word] | node.kept[word])
        if not unpaid:
            return True
    return False


@inlined
def _line(ends: Ends, node: Node, slot: int) -> int:
    return int(node.columns[slot] if len(ends.laid) == len(ends.limits) else slot)


@inlined
def _confine(node: Node, live: Ints, leaves: Leaves, ends: Ends) -> None:
    """Mark the leaves outside the paid columns' cells."""
    for slot in range(node.counts[PAID]):
        column, line = node.columns[slot], _line(ends, node, slot)
        low, high, laid = ends.limits[column, 0], ends.limits[column, 1], ends.laid[line]
        if leaves.is_listed[column]:  # two ends say little of scattered cells, unless they are few
            low, high = node.low[slot], node.high[slot]
        if laid[0] != column or laid[1] != low or laid[2] != high:
            lay_ends(leaves, column, low, high, ends.lows[line], ends.highs[line])
            laid[0], laid[1], laid[2] = column, low, high
        if node.is_moved[slot]:
            lows, highs = ends.lows[line], ends.highs[line]
            strike(live, node.counts[COUNT], lows, highs, node.low[slot], node.high[slot])
            node.is_moved[slot] = False


@inlined
def _best_cut(
    node: Node, live: Ints, ends: Ends, scratch: Scratch, scale: float, slack: int
) -> tuple[int, int, int, int]:
    """Return the slot and cut that cost both halves most, or -1, and what each half loses.

    With a `slack`, first trim the cells that lose more. A slot with none left is returned at once.
    """
    if_below, if_above = scratch.if_below, scratch.if_above
    best, most, is_trimmed = (-1, 0, 0, 0), 0.0, False
    for slot in range(node.counts[PAID]):
        low, high, line = node.low[slot], node.high[slot], _line(ends, node, slot)
        if low == high:
            continue
        find_losses(node, live, ends.lows[line], ends.highs[line], slot, scratch)
        while low <= high and if_below[low] + if_above[low] > slack >= 0:
            low += 1
        while low <= high and if_below[high] + if_above[high] > slack >= 0:
            high -= 1
        node.is_moved[slot] = low > node.low[slot] or high < node.high[slot]
        node.low[slot], node.high[slot], is_trimmed = (
            low,
            high,
            is_trimmed or node.is_moved[slot] > 0,
        )
        if low > high:
            return slot, 0, 0, 0
        for cut in range(low + 1, high + 1):
            below, above = if_below[np.uint64(cut - 1)], if_above[np.uint64(cut)]
            cost = (min(below, 3 * scale) + scale / 10) * (min(above, 3 * scale) + scale / 10)
            if cost > most and below + above:
                best, most = (slot, cut, below, above), cost
    if most or is_trimmed or slack < 0:
        return best
    # No cut costs anything, so any edge will do.
    for index in range(node.counts[COUNT]):
        for slot in range(node.counts[PAID]):
            cut = ends.lows[_line(ends, node, slot), live[index, LEAF]]
            if cut > node.low[slot]:
                return slot, cut, 0, 0
    return best


@inlined
def _pay(stack: Stack, node: Node, limits: Ints, column: int) -> None:
    """Keep a column in the node, and push a copy in which it changes."""
    node.free[column >> 6] &= ~bit_of(column)
    if limits[column, 0] <= limits[column, 1]:
        paid, slot = _push(stack), node.counts[PAID]
        paid.low[slot], paid.high[slot] = limits[column, 0], limits[column, 1]
        paid.columns[slot], paid.is_moved[slot], paid.counts[PAID] = column, True, slot + 1
    node.kept[column >> 6] |= bit_of(column)


@inlined
def _push(stack: Stack) -> Node:
    """Copy the top node."""
    level, numbers, live = stack.height[0], stack.numbers, stack.live
    for field in range(numbers.shape[1]):
        numbers[level, field] = numbers[level - 1, field]
    for word in range(stack.masks.shape[1]):
        stack.masks[level, word] = stack.masks[level - 1, word]
    start, count = numbers[level, START], numbers[level, COUNT]
    for index in range(start, start + count):
        for field in range(LACKS + 1):
            live[np.uint64(index + count), field] = live[np.uint64(index), field]
    numbers[level, START], stack.height[0] = start + count, level + 1
    return node_at(stack, level)
