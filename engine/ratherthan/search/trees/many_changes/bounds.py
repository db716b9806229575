"""Bound what the trees can score in one node of the search over all columns (`descent`).

Problem
    In a node each column is *kept* at the row's value, *changed* within a range of cells, or still
    *free*. Only so many more columns may change. Can any such change win every margin?
Method
    The margins are weighted into one *value*, so that no tree can offer each margin a different
    leaf. A tree's *base* is its best leaf that needs no free column. The gain of each better leaf
    is *credited* to the free columns that it needs. The bound is the sum of the bases, plus the
    greatest credits of as many columns as may still change.

    Weak columns take greater shares of a leaf's gain as the search goes down. Tuning the shares by
    subgradient steps instead is several times slower, as tied leaves stall it.
Invariant
    A change that wins every margin has a value of 0 or more, whatever the weights. In each tree,
    the credits of a leaf's columns cover its gain, whatever the shares. So both may be tuned
    freely, and a negative bound still rules the node out.
Cost
    A few passes over the node's live leaves.
"""

from typing import NamedTuple

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.search.bits import Masks, bit_count, bit_of, lowest_bit
from ratherthan.search.kernels import inlined
from ratherthan.search.trees.many_changes.leaves import Cells, Leaves

# The fields of a *live* leaf, one that the node can still reach: its index, its value, and how many
# free columns it needs. Live leaves are grouped by tree, best first.
LEAF, VALUE, MISSING = range(3)
# The fields of `Node.counts`: where its live leaves start, their number, the trees that still vary,
# the changed columns, and the branchings left until the margins are weighted again.
START, COUNT, TREES, CHANGED, UNTIL_REWEIGHT = range(5)

# Set in MISSING to mark a leaf for removal.
DEAD = 1 << 40
# The margins' weights are integers that add up to about WHOLE_WEIGHT.
WHOLE_WEIGHT, LEAST_WEIGHT = 4096, 40
LEAST_SHARE, MOST_SHARE = 64, 6400


class Node(NamedTuple):
    """One node of the search. Its changed columns are the dimensions of a box of cells."""

    counts: Ints
    columns: Ints  # by dimension, as are the next three
    low: Ints
    high: Ints
    is_stale: Ints  # whether leaves outside those cells may still be listed
    settled: Ints  # by margin, the sum of the trees that no longer vary
    weights: Ints  # by margin
    shares: Ints  # by column, how much of a gain it takes, against the others that are needed
    sizes: Ints  # the live leaves of each tree that varies
    free: Masks
    kept: Masks


class Scratch(NamedTuple):
    """Working space, as inlined helpers may not allocate arrays."""

    bases: Ints  # by tree, the index of its base among the live leaves
    gains: Ints  # by column, its credit over all trees
    in_tree: Ints  # by column, its credit in the current tree
    ranked: Ints  # a short list of columns
    touched: Masks  # the columns with credit in the current tree
    sums: Ints  # by margin
    if_below: Ints  # by cell, the value lost if a column is at most there
    if_above: Ints  # and if it is at least there


@inlined
def mark_outside(live: Ints, count: int, lows: Cells, highs: Cells, low: int, high: int) -> None:
    """Mark as DEAD the live leaves that lie outside a column's cells from `low` to `high`."""
    for index in range(count):
        leaf = np.uint64(live[index, LEAF])
        live[index, MISSING] |= DEAD * (max(lows[leaf], low) > min(highs[leaf], high))


@inlined
def narrow(node: Node, live: Ints, leaves: Leaves, changes_left: int, needed: Masks) -> None:
    """Drop unreachable leaves, settle trees that have one left, and keep unneeded columns."""
    needs, free, kept, sizes = leaves.needs, node.free, node.kept, node.sizes
    first_free, first_kept, first_needed = free[0], kept[0], np.uint64(0)
    for word in range(len(free)):
        needed[word] = 0
    count = trees = past = 0
    for tree in range(node.counts[TREES]):
        start, first, past = count, past, past + sizes[tree]
        # This is the hottest loop, so it is free of branches, and treats the first word apart.
        for index in range(first, past):
            at, target = np.uint64(index), np.uint64(count)
            leaf = np.uint64(live[at, LEAF])
            forbidden, missing = needs[leaf, 0] & first_kept, bit_count(needs[leaf, 0] & first_free)
            for word in range(1, len(free)):
                forbidden |= needs[leaf, word] & kept[word]
                missing += bit_count(needs[leaf, word] & free[word])
                needed[word] |= needs[leaf, word]
            stays = (forbidden == 0) & (missing <= changes_left) & (live[at, MISSING] < DEAD)
            first_needed |= needs[leaf, 0] * np.uint64(stays)
            live[target, LEAF], live[target, VALUE], live[target, MISSING] = (
                leaf,
                live[at, VALUE],
                missing,
            )
            count += stays
        if count == start + 1:
            count = start
            for margin in range(len(node.settled)):
                node.settled[margin] += leaves.margins[live[start, LEAF], margin]
        sizes[trees] = count - start
        trees += count > start
    node.counts[COUNT], node.counts[TREES], needed[0] = count, trees, first_needed
    for word in range(len(free)):
        kept[word] |= free[word] & ~needed[word]
        free[word] &= needed[word]


@inlined
def find_bases(node: Node, live: Ints, bases: Ints) -> int:
    """Find each tree's base, and return their value with that of the settled trees."""
    total = first = 0
    for margin in range(len(node.settled)):
        total += node.weights[margin] * node.settled[margin]
    for tree in range(node.counts[TREES]):
        base = first
        while live[np.uint64(base), MISSING]:
            base += 1
        bases[tree], first = base, first + node.sizes[tree]
        total += live[base, VALUE]
    return total


@inlined
def reweight(node: Node, live: Ints, leaves: Leaves, scratch: Scratch) -> bool:
    """Shift weight to the margins that do worst, and sort anew. Say whether each may be won."""
    weights, sums, margins = node.weights, scratch.sums, leaves.margins
    find_bases(node, live, scratch.bases)
    mean = spread = whole = 0.0
    for margin in range(len(weights)):
        upper = sums[margin] = node.settled[margin]
        first = 0
        for tree in range(node.counts[TREES]):
            best = margins[live[first, LEAF], margin]
            # The bound lies somewhere between the bases and the best leaves.
            sums[margin] += (best + margins[live[scratch.bases[tree], LEAF], margin]) // 2
            for index in range(first, first + node.sizes[tree]):
                best = max(best, margins[np.uint64(live[np.uint64(index), LEAF]), margin])
            upper, first = upper + best, first + node.sizes[tree]
        if upper < 0:
            return False
        mean += weights[margin] * sums[margin] / WHOLE_WEIGHT
    for margin in range(len(weights)):
        spread += weights[margin] * abs(sums[margin] - mean) / WHOLE_WEIGHT
    for margin in range(len(weights)):
        lead = (sums[margin] - mean) / (spread + leaves.damping)
        weights[margin] = int(weights[margin] * np.exp(-min(max(lead / 2, -1.0), 1.0))) + 1
        whole += weights[margin]
    for margin in range(len(weights)):
        weights[margin] = max(int(weights[margin] * WHOLE_WEIGHT / whole), LEAST_WEIGHT)
    for index in range(node.counts[COUNT]):
        leaf, value = np.uint64(live[index, LEAF]), 0
        for margin in range(len(weights)):
            value += weights[margin] * margins[leaf, margin]
        live[index, VALUE] = value
    first = 0
    for tree in range(node.counts[TREES]):
        _sort(live, first, first + node.sizes[tree])
        first += node.sizes[tree]
    return True


@inlined
def _sort(live: Ints, first: int, past: int) -> None:
    """Sort leaves best first. Shellsort needs no memory, and is quick when they are nearly so."""
    gap = past - first
    while gap > 1:
        gap = (gap // 5) | 1
        for index in range(first + gap, past):
            at, step = np.uint64(index), np.uint64(gap)
            leaf, value, missing = live[at, LEAF], live[at, VALUE], live[at, MISSING]
            while at >= np.uint64(first + gap) and live[at - step, VALUE] < value:
                for field in range(MISSING + 1):
                    live[at, field] = live[at - step, field]
                at -= step
            live[at, LEAF], live[at, VALUE], live[at, MISSING] = leaf, value, missing


@inlined
def credit(node: Node, live: Ints, needs: Masks, scratch: Scratch) -> None:
    """Credit the free columns, so that those that a leaf needs cover its gain over the base.

    A leaf that needs one column goes first. Any other shares out only what is still uncovered.
    """
    free, shares, gains, in_tree = node.free, node.shares, scratch.gains, scratch.in_tree
    touched, members, first = scratch.touched, scratch.ranked, 0
    for column in range(len(gains)):
        gains[column] = 0
    for tree in range(node.counts[TREES]):
        base = scratch.bases[tree]
        for is_joint in range(2):
            for index in range(first, base):
                at = np.uint64(index)
                if (live[at, MISSING] > 1) != is_joint:
                    continue
                uncovered = live[at, VALUE] - live[base, VALUE]
                count = whole = 0
                for word in range(len(free)):
                    bits = needs[np.uint64(live[at, LEAF]), word] & free[word]
                    touched[word] |= bits
                    while bits:
                        needed = np.uint64(64 * word + lowest_bit(bits))
                        bits &= bits - np.uint64(1)
                        uncovered, whole = uncovered - in_tree[needed], whole + shares[needed]
                        members[np.uint64(count)], count = needed, count + 1
                if uncovered > 0:
                    part = uncovered / whole
                    for member in range(count):
                        needed = np.uint64(members[member])
                        in_tree[needed] += int(part * shares[needed]) + 1
        for word in range(len(free)):
            bits, touched[word] = touched[word], 0
            while bits:
                needed = np.uint64(64 * word + lowest_bit(bits))
                bits &= bits - np.uint64(1)
                gains[needed], in_tree[needed] = gains[needed] + in_tree[needed], 0
        first += node.sizes[tree]


@inlined
def add_best_credits(
    node: Node, total: int, changes_left: int, scratch: Scratch
) -> tuple[int, int, int]:
    """Add the greatest credits to `total`. Return it, the least one added, and the best column.

    Columns too weak to bring the total to 0 are marked as kept. Other weak ones take greater shares
    from here on, as that costs nothing until their credits are among the greatest.
    """
    gains, ranked, count = scratch.gains, scratch.ranked, 0
    for column in range(len(gains)):
        if node.free[column >> 6] & bit_of(column):
            rank = count
            while rank and gains[ranked[rank - 1]] < gains[column]:
                ranked[rank], rank = ranked[rank - 1], rank - 1
            ranked[rank], count = column, min(count + 1, changes_left)
    for rank in range(count):
        total += gains[ranked[rank]]
    least = gains[ranked[changes_left - 1]] if count == changes_left else 0
    if not least:
        return total, least, ranked[0]
    for column in range(len(gains)):
        if gains[column] < least - total:
            node.kept[column >> 6] |= node.free[column >> 6] & bit_of(column)
            node.free[column >> 6] &= ~bit_of(column)
        share = node.shares[column] * 0.9 * least / (gains[column] + 1)
        node.shares[column] = int(min(max(share, LEAST_SHARE), MOST_SHARE))
    return total, least, ranked[0]


@inlined
def find_losses(
    node: Node, live: Ints, lows: Cells, highs: Cells, dim: int, scratch: Scratch
) -> None:
    """Find what the bases lose if a changed column is held at most, or at least, at each cell."""
    if_below, if_above = scratch.if_below, scratch.if_above
    low, high = node.low[dim], node.high[dim]
    for cell in range(low, high + 1):
        if_below[np.uint64(cell)] = if_above[np.uint64(cell)] = 0
    for tree in range(node.counts[TREES]):
        at = np.uint64(scratch.bases[tree])
        least, most = lows[np.uint64(live[at, LEAF])], highs[np.uint64(live[at, LEAF])]
        downwards = upwards = live[at, VALUE]
        # Some live leaf that needs no free column lies at either end.
        while least > low or most < high:
            at += np.uint64(1)
            if live[at, MISSING]:
                continue
            leaf, value = np.uint64(live[at, LEAF]), live[at, VALUE]
            if least > max(lows[leaf], low):
                if_below[np.uint64(least - 1)] += downwards - value
                least, downwards = lows[leaf], value
            if most < min(highs[leaf], high):
                if_above[np.uint64(most + 1)] += upwards - value
                most, upwards = highs[leaf], value
    below = above = 0
    for step in range(high - low + 1):
        down, up = np.uint64(high - step), np.uint64(low + step)
        below, above = below + if_below[down], above + if_above[up]
        if_below[down], if_above[up] = below, above
