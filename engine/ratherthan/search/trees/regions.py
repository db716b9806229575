"""Branch and bound on boxes: bound a box's margins, split it, or paint all its scores at once."""

from typing import NamedTuple

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.search.bits import Masks, bit_count, bit_of, lowest_bit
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
    """A box's *segments*: stretches of cells that no piece divides."""

    shape: Ints
    first: Ints  # by slot and segment, its first cell; one more closes the last
    # A column may have thousands of cells but few edges here, so edges are held as bits.
    edges: Masks
    edges_before: Ints


@kernel
def narrow(region: Region, box: Ints) -> tuple[Region, Ints, Ints]:
    """Cut a region down to `box`. Also return each margin's upper and lower bound there."""
    above, ends, margins = region.pieces, len(box), len(region.settled)
    pieces = np.empty(above.shape, np.int64)
    settled, upper, lower = region.settled.copy(), region.settled.copy(), region.settled.copy()
    count = tree_start = 0
    for index in range(len(above)):
        count += _clip(above, np.uint64(index), box, pieces, np.uint64(count))
        if index + 1 < len(above) and above[index + 1, TREE] == above[index, TREE]:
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
def _clip(above: Ints, index: np.uint64, box: Ints, pieces: Ints, place: np.uint64) -> bool:
    """Copy a piece, cut down to `box`; say whether any of it is left.

    This is the hottest loop: unsigned indices spare it the checks for negative ones.
    """
    inside = True
    pieces[place, TREE] = above[index, TREE]
    for end in range(0, len(box), 2):
        at, after = np.uint64(BOX + end), np.uint64(BOX + end + 1)
        low = max(above[index, at], box[np.uint64(end)])
        high = min(above[index, after], box[np.uint64(end + 1)])
        pieces[place, at], pieces[place, after] = low, high
        inside &= low <= high
    for field in range(BOX + len(box), above.shape[1]):
        pieces[place, np.uint64(field)] = above[index, np.uint64(field)]
    return inside


@inlined
def may_hit(upper: Ints, need_all: bool) -> bool:
    """Say whether upper bounds leave the target possible."""
    won = 0
    for bound in upper:
        won += bound >= 0
    return won == len(upper) if need_all else won > 0


@inlined
def must_hit(lower: Ints, need_all: bool, trees: int) -> bool:
    """Say whether lower bounds make the target certain, however many leaves were rounded."""
    won = 0
    for bound in lower:
        won += bound >= (DOUBT + 1) * (trees + 1) + UNIT
    return won == len(lower) if need_all else won > 0


@kernel
def with_slot(box: Ints, slot: int, low: int, high: int) -> Ints:
    """Return a copy of `box` with one slot's cells replaced."""
    changed = box.copy()
    changed[2 * slot], changed[2 * slot + 1] = low, high
    return changed


@kernel
def split(region: Region, upper: Ints, need_all: bool, whole_slot: int) -> tuple[Ints, Ints]:
    """Halve a box, but never in `whole_slot`; the half with more of the best leaves comes second.

    Each tree votes for the edges of its best piece, with its spread. Cutting at the median vote
    costs both halves some best leaves, so that both bounds fall. Without an edge to cut, both
    halves are empty arrays.
    """
    box, pieces = region.box, region.pieces
    leading = 0
    for margin in range(len(upper)):
        if (upper[margin] < upper[leading]) == need_all:
            leading = margin
    field, slots = BOX + len(box) + leading, len(box) // 2
    cuts = np.empty((slots, 2 * len(pieces)), np.int64)
    votes, voters = np.empty(cuts.shape), np.zeros(slots, np.int64)
    total, upwards = np.zeros(slots), np.zeros(slots)
    spare_slot = spare_cut = -1
    best = worst = 0
    for index in range(len(pieces)):
        best = index if pieces[index, field] > pieces[best, field] else best
        worst = index if pieces[index, field] < pieces[worst, field] else worst
        if spare_slot < 0:
            for slot in range(slots):
                if slot != whole_slot and pieces[index, BOX + 2 * slot] > box[2 * slot]:
                    spare_slot, spare_cut = slot, pieces[index, BOX + 2 * slot]
        if index + 1 < len(pieces) and pieces[index + 1, TREE] == pieces[index, TREE]:
            continue
        spread = float(pieces[best, field] - pieces[worst, field])
        for slot in range(slots):
            low, high = pieces[best, BOX + 2 * slot], pieces[best, BOX + 2 * slot + 1]
            for cut in (low, high + 1):
                if box[2 * slot] < cut <= box[2 * slot + 1]:
                    cuts[slot, voters[slot]], votes[slot, voters[slot]] = cut, spread
                    voters[slot] += 1
                    total[slot] += spread
                    upwards[slot] += spread * (cut == low)
        best = worst = index + 1

    chosen, cut, most = spare_slot, spare_cut, 0.0
    for slot in range(slots):
        if slot != whole_slot and total[slot] > most:
            chosen, most = slot, total[slot]
    if chosen < 0:
        return box[:0], box[:0]
    if most > 0:
        short, cut = box[2 * chosen], box[2 * chosen + 1]
        while cut - short > 1:
            middle, counted = (short + cut) // 2, 0.0
            for voter in range(voters[chosen]):
                counted += votes[chosen, voter] * (cuts[chosen, voter] <= middle)
            short, cut = (middle, cut) if counted < most / 2 else (short, middle)
    below = with_slot(box, chosen, box[2 * chosen], cut - 1)
    above = with_slot(box, chosen, cut, box[2 * chosen + 1])
    return (below, above) if 2 * upwards[chosen] >= total[chosen] else (above, below)


@kernel
def axes_of(region: Region) -> tuple[Axes, float]:
    """Find a region's segments, and count the points of their grid."""
    box, pieces = region.box, region.pieces
    slots, words = len(box) // 2, (box.max() + 1) // 64 + 1
    edges, before = np.zeros((slots, words), np.uint64), np.empty((slots, words), np.int64)
    first = np.empty((slots, min(2 * len(pieces), box.max()) + 2), np.int64)
    shape = np.empty(slots, np.int64)
    points = 1.0
    for slot in range(slots):
        for cell in (box[2 * slot], box[2 * slot + 1] + 1):
            edges[slot, cell >> 6] |= bit_of(cell)
        for index in range(len(pieces)):
            for cell in (pieces[index, BOX + 2 * slot], pieces[index, BOX + 2 * slot + 1] + 1):
                edges[slot, cell >> 6] |= bit_of(cell)
        count = 0
        for word in range(words):
            before[slot, word], bits = count, edges[slot, word]
            while bits:
                first[slot, count] = 64 * word + lowest_bit(bits)
                bits &= bits - np.uint64(1)
                count += 1
        shape[slot] = count - 1
        points *= count - 1
    return Axes(shape, first, edges, before), points


@inlined
def segment_of(edges: Masks, edges_before: Ints, slot: int, cell: int) -> int:
    """Return the segment that holds a cell."""
    through = edges[slot, cell >> 6] << np.uint64(63 - (cell & 63))
    return int(edges_before[slot, cell >> 6] + bit_count(through) - 1)


@kernel
def strides_of(shape: Ints, innermost: int) -> tuple[Ints, int]:
    """Lay a grid out flat, with one slot's segments side by side. Also return its length."""
    strides = np.ones(len(shape), np.int64)
    length = shape[innermost]
    for slot in range(len(shape)):
        if slot != innermost:
            strides[slot] = length
            length *= shape[slot]
    return strides, length


@kernel
def paint(region: Region, axes: Axes, innermost: int) -> Ints:
    """Return every margin at every point of the grid, by a difference array and prefix sums."""
    box, pieces, shape = region.box, region.pieces, axes.shape
    edges, before = axes.edges, axes.edges_before
    strides, length = strides_of(shape, innermost)
    grid = np.zeros((len(region.settled), length), np.int64)
    steps = np.empty(len(shape), np.int64)
    for margin in range(len(grid)):
        scores = grid[margin]
        scores[0] = region.settled[margin]
        for index in range(len(pieces)):
            corner = closed = 0
            for slot in range(len(shape)):
                low = segment_of(edges, before, slot, pieces[index, BOX + 2 * slot])
                past = segment_of(edges, before, slot, pieces[index, BOX + 2 * slot + 1] + 1)
                corner += low * strides[slot]
                steps[closed] = (past - low) * strides[slot]
                closed += past < shape[slot]
            value = pieces[index, BOX + len(box) + margin]
            scores[corner] += value
            # Visit the other corners in Gray-code order: one step and one change of sign each.
            for visit in range(1, 1 << closed):
                bit = lowest_bit(np.uint64(visit))
                corner += steps[bit]
                steps[bit], value = -steps[bit], -value
                scores[corner] += value
        for slot in range(len(shape)):
            if shape[slot] > 1:
                _accumulate(scores, strides[slot], shape[slot])
    return grid


@kernel
def _accumulate(scores: Ints, stride: int, count: int) -> None:
    # Unsigned indices spare the checks for negative ones, which lets the loops vectorise.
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
def step(place: Ints, shape: Ints, innermost: int) -> None:
    """Move `place` to the next line of a grid laid out by `strides_of`."""
    for slot in range(len(shape)):
        if slot != innermost:
            place[slot] += 1
            if place[slot] < shape[slot]:
                return
            place[slot] = 0
