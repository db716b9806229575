"""The steps of branch and bound on boxes of cells: bound a box, split it, or score all of it.

Problem
    `walk.restrict` reduces each tree to *pieces*: boxes of cells in a few columns, each with
    constant margins. The searches need the sum of the trees over some box.
Method
    `narrow` clips the pieces to a box, and bounds each margin by the sum of each tree's best and
    worst piece. `split` halves a box where that lowers both halves' bounds. Once a box is small,
    `axes_of` finds the grid that its pieces' edges form, and `tabulate_margins` fills that grid
    with a difference array and prefix sums.
Invariant
    Everywhere in a region's box, the margins are `settled` plus one piece of each remaining tree.
Cost
    `narrow` and `split` are about linear in the pieces. In d dimensions, `tabulate_margins` takes
    up to 2**d steps for each piece and d for each point of the grid.
"""

from typing import NamedTuple

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.search.bits import Masks, bit_count, bit_of, lowest_bit
from ratherthan.search.deciding import deciding
from ratherthan.search.kernels import inlined, kernel
from ratherthan.search.trees.structures import DOUBT, UNIT
from ratherthan.search.trees.walk import BOX, TREE

LOWEST = -(1 << 62)


class Region(NamedTuple):
    """A box, the pieces of the trees that still vary in it, and the sum of the rest."""

    box: Ints
    pieces: Ints
    settled: Ints


class Axes(NamedTuple):
    """The grid of a box. Each dimension is cut into *segments*: cells that no piece divides."""

    shape: Ints  # the segments in each dimension
    first: Ints  # by dimension and segment, its first cell; one more closes the last
    # A column may have thousands of cells but few edges here, so edges are held as bits.
    edges: Masks
    edges_before: Ints  # by dimension and word, the count of bits in earlier words


@kernel
def narrow(region: Region, box: Ints) -> tuple[Region, Ints, Ints]:
    """Cut a region down to `box`. Also return each margin's upper and lower bound there."""
    parent_pieces, ends, margins = region.pieces, len(box), len(region.settled)
    pieces = np.empty(parent_pieces.shape, np.int64)
    settled, upper, lower = region.settled.copy(), region.settled.copy(), region.settled.copy()
    count = tree_start = 0
    for index in range(len(parent_pieces)):
        count += _clip(parent_pieces, np.uint64(index), box, pieces, np.uint64(count))
        if (
            index + 1 < len(parent_pieces)
            and parent_pieces[index + 1, TREE] == parent_pieces[index, TREE]
        ):
            continue
        varies = False
        for margin in range(margins):
            best = worst = pieces[tree_start, BOX + ends + margin]
            for piece in range(tree_start + 1, count):
                best = max(best, pieces[piece, BOX + ends + margin])
                worst = min(worst, pieces[piece, BOX + ends + margin])
            upper[margin] += best
            lower[margin] += worst
            # Leaves that round to the same units may still differ enough to decide a tie.
            varies |= best != worst or (count - tree_start > 1 and best % UNIT != 0)
        if not varies:
            for margin in range(margins):
                settled[margin] += pieces[tree_start, BOX + ends + margin]
            count = tree_start
        tree_start = count
    return Region(box, pieces[:count], settled), upper, lower


@inlined
def _clip(
    parent_pieces: Ints, index: np.uint64, box: Ints, pieces: Ints, target: np.uint64
) -> bool:
    """Copy piece `index` to row `target`, clipped to `box`. Say whether any of it is left."""
    inside = True
    pieces[target, TREE] = parent_pieces[index, TREE]
    for end in range(0, len(box), 2):
        at, after = np.uint64(BOX + end), np.uint64(BOX + end + 1)
        low = max(parent_pieces[index, at], box[np.uint64(end)])
        high = min(parent_pieces[index, after], box[np.uint64(end + 1)])
        pieces[target, at], pieces[target, after] = low, high
        inside &= low <= high
    for field in range(BOX + len(box), parent_pieces.shape[1]):
        pieces[target, np.uint64(field)] = parent_pieces[index, np.uint64(field)]
    return inside


@inlined
def may_hit(upper: Ints, rivals: int) -> bool:
    """Say whether upper bounds leave the target possible."""
    return bool(upper[deciding(upper, rivals)] >= 0)


@inlined
def must_hit(lower: Ints, rivals: int, trees: int) -> bool:
    """Say whether lower bounds make the target certain, however many leaves were rounded."""
    return bool(lower[deciding(lower, rivals)] >= (DOUBT + 1) * (trees + 1) + UNIT)


@kernel
def with_cells(box: Ints, dim: int, low: int, high: int) -> Ints:
    """Return a copy of `box` with the cells of one dimension replaced."""
    changed = box.copy()
    changed[2 * dim], changed[2 * dim + 1] = low, high
    return changed


@kernel
def split(region: Region, upper: Ints, rivals: int, unsplit_dim: int) -> tuple[Ints, Ints]:
    """Halve a box, but never in `unsplit_dim`. The more promising half comes second.

    Each tree votes for the edges of its best piece, with the gap between its best and worst piece
    as the weight. Cutting at the median vote costs both halves some best leaves, so that both
    bounds fall. If there is no edge to cut at, both halves are empty arrays.
    """
    box, pieces = region.box, region.pieces
    field, dims = BOX + len(box) + deciding(upper, rivals), len(box) // 2
    cuts = np.empty((dims, 2 * len(pieces)), np.int64)
    votes, voters = np.empty(cuts.shape), np.zeros(dims, np.int64)
    total, upwards = np.zeros(dims), np.zeros(dims)
    fallback_dim = fallback_cut = -1
    best = worst = 0
    for index in range(len(pieces)):
        best = index if pieces[index, field] > pieces[best, field] else best
        worst = index if pieces[index, field] < pieces[worst, field] else worst
        if fallback_dim < 0:
            for dim in range(dims):
                if dim != unsplit_dim and pieces[index, BOX + 2 * dim] > box[2 * dim]:
                    fallback_dim, fallback_cut = dim, pieces[index, BOX + 2 * dim]
        if index + 1 < len(pieces) and pieces[index + 1, TREE] == pieces[index, TREE]:
            continue
        spread = float(pieces[best, field] - pieces[worst, field])
        for dim in range(dims):
            low, high = pieces[best, BOX + 2 * dim], pieces[best, BOX + 2 * dim + 1]
            for cut in (low, high + 1):
                if box[2 * dim] < cut <= box[2 * dim + 1]:
                    cuts[dim, voters[dim]], votes[dim, voters[dim]] = cut, spread
                    voters[dim] += 1
                    total[dim] += spread
                    upwards[dim] += spread * (cut == low)
        best = worst = index + 1

    chosen, cut, most = fallback_dim, fallback_cut, 0.0
    for dim in range(dims):
        if dim != unsplit_dim and total[dim] > most:
            chosen, most = dim, total[dim]
    if chosen < 0:
        return box[:0], box[:0]
    if most > 0:
        # Bisect for the weighted median.
        short, cut = box[2 * chosen], box[2 * chosen + 1]
        while cut - short > 1:
            middle, counted = (short + cut) // 2, 0.0
            for voter in range(voters[chosen]):
                counted += votes[chosen, voter] * (cuts[chosen, voter] <= middle)
            short, cut = (middle, cut) if counted < most / 2 else (short, middle)
    below = with_cells(box, chosen, box[2 * chosen], cut - 1)
    above = with_cells(box, chosen, cut, box[2 * chosen + 1])
    return (below, above) if 2 * upwards[chosen] >= total[chosen] else (above, below)


@kernel
def axes_of(region: Region) -> tuple[Axes, float]:
    """Find a region's segments, and count the points of their grid."""
    box, pieces = region.box, region.pieces
    dims, words = len(box) // 2, (box.max() + 1) // 64 + 1
    edges, before = np.zeros((dims, words), np.uint64), np.empty((dims, words), np.int64)
    first = np.empty((dims, min(2 * len(pieces), box.max()) + 2), np.int64)
    shape = np.empty(dims, np.int64)
    points = 1.0
    for dim in range(dims):
        for cell in (box[2 * dim], box[2 * dim + 1] + 1):
            edges[dim, cell >> 6] |= bit_of(cell)
        for index in range(len(pieces)):
            for cell in (pieces[index, BOX + 2 * dim], pieces[index, BOX + 2 * dim + 1] + 1):
                edges[dim, cell >> 6] |= bit_of(cell)
        count = 0
        for word in range(words):
            before[dim, word], bits = count, edges[dim, word]
            while bits:
                first[dim, count] = 64 * word + lowest_bit(bits)
                bits &= bits - np.uint64(1)
                count += 1
        shape[dim] = count - 1
        points *= count - 1
    return Axes(shape, first, edges, before), points


@inlined
def segment_of(edges: Masks, edges_before: Ints, dim: int, cell: int) -> int:
    """Return the segment that holds a cell."""
    through = edges[dim, cell >> 6] << np.uint64(63 - (cell & 63))
    return int(edges_before[dim, cell >> 6] + bit_count(through) - 1)


@kernel
def strides_of(shape: Ints, innermost: int) -> tuple[Ints, int]:
    """Return the strides and length of a flat grid whose `innermost` dimension is contiguous."""
    strides = np.ones(len(shape), np.int64)
    length = shape[innermost]
    for dim in range(len(shape)):
        if dim != innermost:
            strides[dim] = length
            length *= shape[dim]
    return strides, length


@kernel
def tabulate_margins(region: Region, axes: Axes, innermost: int) -> Ints:
    """Tabulate the margins: return a flat grid for each, laid out by `strides_of`."""
    box, pieces, shape = region.box, region.pieces, axes.shape
    edges, before = axes.edges, axes.edges_before
    strides, length = strides_of(shape, innermost)
    grid = np.zeros((len(region.settled), length), np.int64)
    steps = np.empty(len(shape), np.int64)
    for index in range(len(pieces)):
        corner, closed, sign = 0, 0, 1
        for dim in range(len(shape)):
            low = segment_of(edges, before, dim, pieces[index, BOX + 2 * dim])
            past = segment_of(edges, before, dim, pieces[index, BOX + 2 * dim + 1] + 1)
            corner += low * strides[dim]
            steps[closed] = (past - low) * strides[dim]
            closed += past < shape[dim]
        # Visit the corners in Gray-code order: one step and one change of sign each.
        for visit in range(1 << closed):
            if visit:
                bit = lowest_bit(np.uint64(visit))
                corner += steps[bit]
                steps[bit], sign = -steps[bit], -sign
            for margin in range(len(grid)):
                value = pieces[np.uint64(index), np.uint64(BOX + len(box) + margin)]
                grid[margin, np.uint64(corner)] += sign * value
    for margin in range(len(grid)):
        grid[margin, 0] += region.settled[margin]
        for dim in range(len(shape)):
            if shape[dim] > 1:
                _accumulate(grid[margin], strides[dim], shape[dim])
    return grid


@kernel
def _accumulate(scores: Ints, stride: int, count: int) -> None:
    """Take prefix sums in place, along the dimension that has this stride and `count` segments."""
    # Unsigned indices let these loops vectorise.
    for block in range(0, len(scores), stride * count):
        if stride == 1:
            running = 0
            for point in range(block, block + count):
                running += scores[np.uint64(point)]
                scores[np.uint64(point)] = running
            continue
        for start in range(block + stride, block + stride * count, stride):
            for point in range(start, start + stride):
                scores[np.uint64(point)] += scores[np.uint64(point - stride)]


@inlined
def next_grid_row(segments: Ints, shape: Ints, innermost: int) -> None:
    """Advance `segments`, an index into a flat grid, in all but the innermost dimension."""
    for dim in range(len(shape)):
        if dim != innermost:
            segments[dim] += 1
            if segments[dim] < shape[dim]:
                return
            segments[dim] = 0
