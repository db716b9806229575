"""Bound what the trees can score in one node of the search over all columns.

In a node each column is *kept* at the row's value, *paid* for and confined to some cells, or still
*free*. The margins are weighted into one *worth*: a change that wins them all has a worth of 0 or
more, and no tree can offer each margin a different leaf. A tree's *base* is its best leaf that
needs no free column.
"""

from typing import NamedTuple

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.search.bits import Masks, bit_count, bit_of, lowest_bit
from ratherthan.search.kernels import inlined, runtime
from ratherthan.search.trees.many_changes.leaves import Cells, Leaves

# A line of the *live* leaves, which stand tree after tree and best first. LACKS counts the free
# columns that a leaf needs.
LEAF, WORTH, LACKS = range(3)
# What a node counts: where its live leaves start and how many they are, the trees that vary, the
# paid columns, and the branchings until its margins are weighted anew.
START, COUNT, TREES, PAID, FRESH = range(5)

DEAD = 1 << 40
WHOLE_WEIGHT, LEAST_WEIGHT = 4096, 40
LEAST_SHARE, MOST_SHARE = 64, 6400


class Node(NamedTuple):
    """One node. The paid columns take the first *slots*."""

    counts: Ints
    columns: Ints  # by slot, as are the next three
    low: Ints
    high: Ints
    is_moved: Ints  # whether leaves outside those cells may still be listed
    settled: Ints  # by margin, the sum of the trees that no longer vary
    weights: Ints
    shares: Ints  # by column, how much of a gain it takes, against the others that are needed
    sizes: Ints  # the live leaves of each tree that varies
    free: Masks
    kept: Masks


class Scratch(NamedTuple):
    """Working space, as numba's inlined helpers may not make arrays."""

    bases: Ints  # by tree
    gains: Ints  # by column, as is the next
    in_tree: Ints
    ranked: Ints
    touched: Masks
    sums: Ints  # by margin
    if_below: Ints  # by cell, the worth lost if a column is at most there
    if_above: Ints


@inlined
def strike(live: Ints, count: int, lows: Cells, highs: Cells, low: int, high: int) -> None:
    """Mark the leaves that lie outside some cells of a column."""
    for index in range(count):
        leaf = np.uint64(live[index, LEAF])
        live[index, LACKS] |= DEAD * (max(lows[leaf], low) > min(highs[leaf], high))


@inlined
def narrow(node: Node, live: Ints, leaves: Leaves, left: int, needed: Masks) -> None:
    """Drop the leaves out of reach; settle trees with one left; keep columns that none needs."""
    needs, free, kept, sizes = leaves.needs, node.free, node.kept, node.sizes
    first_free, first_kept, first_needed = free[0], kept[0], np.uint64(0)
    for word in range(len(free)):
        needed[word] = 0
    count = trees = past = 0
    for tree in range(node.counts[TREES]):
        start, first, past = count, past, past + sizes[tree]
        # This is the hottest loop: unsigned indices spare it the checks for negative ones.
        for index in range(first, past):
            at, place = np.uint64(index), np.uint64(count)
            leaf = np.uint64(live[at, LEAF])
            barred, lacks = needs[leaf, 0] & first_kept, bit_count(needs[leaf, 0] & first_free)
            for word in range(1, len(free)):
                barred |= needs[leaf, word] & kept[word]
                lacks += bit_count(needs[leaf, word] & free[word])
                needed[word] |= needs[leaf, word]
            stays = (barred == 0) & (lacks <= left) & (live[at, LACKS] < DEAD)
            first_needed |= needs[leaf, 0] * np.uint64(stays)
            live[place, LEAF], live[place, WORTH], live[place, LACKS] = leaf, live[at, WORTH], lacks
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
    """Find each tree's base, and return their worth with that of the settled trees."""
    total = first = 0
    for margin in range(len(node.settled)):
        total += node.weights[margin] * node.settled[margin]
    for tree in range(node.counts[TREES]):
        base = first
        while live[np.uint64(base), LACKS]:
            base += 1
        bases[tree], first = base, first + node.sizes[tree]
        total += live[base, WORTH]
    return total


@inlined
def reweigh(node: Node, live: Ints, leaves: Leaves, scratch: Scratch) -> bool:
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
        leaf, worth = np.uint64(live[index, LEAF]), 0
        for margin in range(len(weights)):
            worth += weights[margin] * margins[leaf, margin]
        live[index, WORTH] = worth
    first = runtime(0)
    for tree in range(node.counts[TREES]):
        _sort(live, first, first + node.sizes[tree])
        first += node.sizes[tree]
    return True


@inlined
def _sort(live: Ints, first: int, past: int) -> None:
    """Shell's sort, which needs no memory and is quick on lines that are nearly in order."""
    gap = past - first
    while gap > 1:
        gap = (gap // 5) | 1
        for index in range(first + gap, past):
            at, step = np.uint64(index), np.uint64(gap)
            leaf, worth, lacks = live[at, LEAF], live[at, WORTH], live[at, LACKS]
            while at >= np.uint64(first + gap) and live[at - step, WORTH] < worth:
                for field in range(LACKS + 1):
                    live[at, field] = live[at - step, field]
                at -= step
            live[at, LEAF], live[at, WORTH], live[at, LACKS] = leaf, worth, lacks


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
                if (live[at, LACKS] > 1) != is_joint:
                    continue
                uncovered = live[at, WORTH] - live[base, WORTH]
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
def spend(node: Node, total: int, left: int, scratch: Scratch) -> tuple[int, int, int]:
    """Add the `left` greatest gains to a total; return it, the least of them, and the best column.

    Columns too weak to make up the total are kept. Others take greater shares from here on, as
    that costs nothing until they are among the greatest.
    """
    gains, ranked, count = scratch.gains, scratch.ranked, 0
    for column in range(len(gains)):
        if node.free[column >> 6] & bit_of(column):
            place = count
            while place and gains[ranked[place - 1]] < gains[column]:
                ranked[place], place = ranked[place - 1], place - 1
            ranked[place], count = column, min(count + 1, left)
    for place in range(count):
        total += gains[ranked[place]]
    least = gains[ranked[left - 1]] if count == left else 0
    for column in range(len(gains) if least else 0):
        if gains[column] < least - total:
            node.kept[column >> 6] |= node.free[column >> 6] & bit_of(column)
            node.free[column >> 6] &= ~bit_of(column)
        share = node.shares[column] * 0.9 * least / (gains[column] + 1)
        node.shares[column] = int(min(max(share, LEAST_SHARE), MOST_SHARE))
    return total, least, ranked[0]


@inlined
def find_losses(
    node: Node, live: Ints, lows: Cells, highs: Cells, slot: int, scratch: Scratch
) -> None:
    """Find what the bases lose if a paid column is held at most, or at least, at each cell."""
    if_below, if_above, low, high = (
        scratch.if_below,
        scratch.if_above,
        node.low[slot],
        node.high[slot],
    )
    for cell in range(low, high + 1):
        if_below[np.uint64(cell)] = if_above[np.uint64(cell)] = 0
    for tree in range(node.counts[TREES]):
        at = np.uint64(scratch.bases[tree])
        least, most = lows[np.uint64(live[at, LEAF])], highs[np.uint64(live[at, LEAF])]
        downwards = upwards = live[at, WORTH]
        # Some live leaf that lacks nothing lies at either end.
        while least > low or most < high:
            at += np.uint64(1)
            if live[at, LACKS]:
                continue
            leaf, worth = np.uint64(live[at, LEAF]), live[at, WORTH]
            if least > max(lows[leaf], low):
                if_below[np.uint64(least - 1)] += downwards - worth
                least, downwards = lows[leaf], worth
            if most < min(highs[leaf], high):
                if_above[np.uint64(most + 1)] += upwards - worth
                most, upwards = highs[leaf], worth
    below = above = 0
    for step in range(high - low + 1):
        down, up = np.uint64(high - step), np.uint64(low + step)
        below, above = below + if_below[down], above + if_above[up]
        if_below[down], if_above[up] = below, above
