"""Bound the trees over boxes of many dimensions, as `trees/regions.py` does over few.

Followers make a box a dozen columns wide. So a region lists its pieces rather than copies them,
and narrowing it tests only the ends that moved.
"""

from typing import NamedTuple

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.search.deciding import deciding
from ratherthan.search.kernels import inlined, kernel
from ratherthan.search.trees.structures import UNIT
from ratherthan.search.trees.walk import BOX, TREE


class Region(NamedTuple):
    """A box of cells, which of the `pieces` still vary in it, and the sum of the rest."""

    cells: Ints
    kept: Ints
    settled: Ints
    pieces: Ints


@kernel
def narrow(region: Region, cells: Ints) -> tuple[Region, Ints, Ints]:
    """Cut a region down to `cells`. Also return each margin's upper and lower bound there."""
    pieces, kept, count = region.pieces, region.kept.copy(), len(region.kept)
    for end in range(len(cells)):
        if cells[end] != region.cells[end]:
            # A piece stays if its high end reaches the box's low one, and the other way round.
            field, sign, before = np.uint64(BOX + (end ^ 1)), 1 - 2 * (end & 1), count
            limit, count = sign * cells[end], 0
            for index in range(before):
                kept[np.uint64(count)] = piece = kept[np.uint64(index)]
                count += sign * pieces[np.uint64(piece), field] >= limit
    settled, upper, lower = region.settled.copy(), region.settled.copy(), region.settled.copy()
    first = varying = 0
    while first < count:
        past, varies = _past_tree(pieces, kept, first, count), False
        for margin in range(len(settled)):
            field = np.uint64(BOX + len(cells) + margin)
            best = worst = pieces[kept[first], field]
            for index in range(first + 1, past):
                value = pieces[np.uint64(kept[np.uint64(index)]), field]
                best, worst = max(best, value), min(worst, value)
            upper[margin] += best
            lower[margin] += worst
            # Leaves that round to the same units may still differ enough to decide a tie.
            varies |= best != worst or (past - first > 1 and best % UNIT != 0)
        for margin in range(0 if varies else len(settled)):
            settled[margin] += pieces[kept[first], BOX + len(cells) + margin]
        for index in range(first, past if varies else first):
            kept[np.uint64(varying)] = kept[np.uint64(index)]
            varying += 1
        first = past
    return Region(cells, kept[:varying], settled, pieces), upper, lower


@inlined
def _past_tree(pieces: Ints, kept: Ints, first: int, count: int) -> int:
    past, tree = first + 1, pieces[kept[first], TREE]
    while past < count and pieces[np.uint64(kept[np.uint64(past)]), TREE] == tree:
        past += 1
    return past


@kernel
def split(region: Region, bounds: Ints, rivals: int) -> tuple[int, int]:
    """Return a dimension, and the first cell of its upper half.

    Each tree votes for the edges of its best piece, with the gap to its worst as the weight. The
    cut is the mean vote in the dimension that has the most.
    """
    pieces, kept, cells = region.pieces, region.kept, region.cells
    field, first = np.uint64(BOX + len(cells) + deciding(bounds, rivals)), 0
    votes, sums = np.zeros(len(cells) // 2), np.zeros(len(cells) // 2)
    while first < len(kept):
        past, best = _past_tree(pieces, kept, first, len(kept)), kept[first]
        most = least = pieces[best, field]
        for index in range(first + 1, past):
            value = pieces[np.uint64(kept[np.uint64(index)]), field]
            best = kept[np.uint64(index)] if value > most else best
            most, least = max(most, value), min(least, value)
        for dim in range(len(votes)):
            for cut in (pieces[best, BOX + 2 * dim], pieces[best, BOX + 2 * dim + 1] + 1):
                vote = (most - least + 1.0) * (cells[2 * dim] < cut <= cells[2 * dim + 1])
                votes[dim] += vote
                sums[dim] += vote * cut
        first = past
    chosen = 0
    for dim in range(len(votes)):
        chosen = dim if votes[dim] > votes[chosen] else chosen
    return chosen, int(sums[chosen] / votes[chosen] + 0.5)


@kernel
def mean_edge(region: Region, dim: int) -> int:
    """Return a cell amid those at which pieces start in a dimension; 0 if none does."""
    low, total, count = region.cells[2 * dim], 0, 0
    for piece in region.kept:
        edge = region.pieces[piece, BOX + 2 * dim]
        total += edge * (edge > low)
        count += edge > low
    return total // max(count, 1)
