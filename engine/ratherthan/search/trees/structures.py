"""The arrays that the tree kernels share, and the arithmetic of their scores.

A *margin* is one class's score less another's. A sought class must beat every rival, under the
library's own rule for ties, which is folded into each margin's starting value. A margin is then
won when its sum is 0 or more.

Margins are summed as integers, so that a sum does not depend on its order. A leaf whose value is
not a whole number of units is rounded up, and adds one to the low bits. Every sum is thus an upper
bound whose low bits count the rounded leaves in it. Where that leaves the sign in doubt, `replay`
repeats the library's own floating-point sum.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ratherthan.arrays import Array, Bools, Floats, Ints
from ratherthan.search.bits import Masks, bits_below, window
from ratherthan.search.kernels import inlined, kernel

# The fields of a node. At a leaf COLUMN is negative and CUT is its row of `values`.
COLUMN, CUT, LEFT, RIGHT = range(4)

# One unit of margin. The 20 bits below it count rounded leaves.
UNIT = 1 << 20
# A unit is 2**-36 of the greatest possible score, far above the error of summing the trees.
UNITS_IN_SCORE = 2.0**36
# In float32 a unit must be larger: this makes it eight times the error of one addition.
UNITS_IN_FLOAT32_SCORE = 2.0**22
# A rounded leaf is at most two units too high; one more covers the library's own rounding.
DOUBT = 3 * UNIT

MISS, HIT, UNSURE = range(3)


class Forest(NamedTuple):
    """Trees that split on the user's columns.

    A *cell* is a category, or a run of numbers that no split divides. A *plain* split has a CUT of
    0 or more, and sends the cells below it left. Any other split is *listed*: bit `~CUT + cell` of
    `sides` says whether a cell goes left.

    Each column has one *spare* cell after its last, numbered `cell_count[column]`. It stands for
    the row's own value when that is empty, unseen or in no cell. The per-cell arrays hold column
    after column, spare cells included.
    """

    nodes: NDArray[np.int32]
    roots: Ints
    depth: int
    sides: Masks
    values: Floats  # by leaf and class
    base: Floats  # a class's score is its base plus its leaves, over its divisor
    divisor: Floats
    ties_to_last: bool
    sums_in_float32: bool
    scale: float  # units of margin in a score of 1
    cell_count: Ints  # by column
    first_cell: Ints  # where each column starts in the per-cell arrays, which are the next four
    cell_start: Ints  # the cell's first position
    weight_before: Floats  # the weight of the column's earlier cells
    rank_low: Floats  # the ranks of its first and last position; effort is a distance in rank
    rank_high: Floats
    limits: Ints  # by column, the lowest and highest cell of a change, which may be past the last


class RowContext(NamedTuple):
    """One row and one target."""

    own: Ints  # the row's cell in each column
    spare_left: Bools  # by node, whether the row goes left, where its value is in the spare cell
    own_rank: Floats
    winners: Ints  # by margin, the class whose score is added
    losers: Ints  # and the class whose score is subtracted
    rivals: int  # the margins in a group; a hit wins all those of some group
    start: Ints  # a margin is won when this plus its leaves is 0 or more
    wanted: Bools  # by class, whether it is in the target
    flag: Array  # the deadline's
    # The row's paths through the trees, which `walk` caches here and describes.
    root_paths: Ints
    paths: NDArray[np.int32]
    margins: Ints
    used: Ints  # how many rows of `paths` and of `margins` are filled


def empty_path_cache(forest: Forest, count: int) -> tuple[Ints, NDArray[np.int32], Ints, Ints]:
    """Return the last four fields of a `RowContext`: an empty cache, for `count` margins."""
    margins = np.empty((len(forest.values), count), np.int64)
    root_paths = np.empty((len(forest.roots), 3), np.int64)
    return root_paths, np.empty_like(forest.nodes), margins, np.zeros(2, np.int64)


@inlined
def in_units(winner: float, loser: float, scale: float) -> int:
    """Return one leaf's margin as an integer."""
    high, low = winner * scale, loser * scale
    units = int(np.floor(high - low))
    exact = high == np.floor(high) and low == np.floor(low)
    return units * UNIT if exact else (units + 2) * UNIT + 1


@inlined
def leaf_margin(forest: Forest, context: RowContext, node: int, margin: int) -> int:
    """Return what the leaf at a node adds to a margin."""
    leaf, winner, loser = forest.nodes[node, CUT], context.winners[margin], context.losers[margin]
    return in_units(forest.values[leaf, winner], forest.values[leaf, loser], forest.scale)


@inlined
def judge(total: int) -> int:
    """Return HIT if a margin's sum is won, MISS if it is lost, or UNSURE if rounding may decide."""
    if total < 0:
        return MISS
    return HIT if total >= DOUBT * (total & (UNIT - 1)) else UNSURE


@inlined
def combine(so_far: int, verdict: int, decisive: int) -> int:
    """Add a verdict to those before it. MISS is `decisive` in a group, and HIT among them."""
    if so_far == decisive or verdict == decisive:
        return decisive
    return max(so_far, verdict)


@inlined
def goes_left(sides: Masks, cut: int, cell: int) -> bool:
    """Say whether a split sends a cell left. The cell may not be the spare one."""
    if cut >= 0:
        return cell < cut
    bit = np.uint64(~cut + cell)
    return bool(sides[bit >> np.uint64(6)] >> (bit & np.uint64(63)) & np.uint64(1))


@inlined
def row_goes_left(forest: Forest, context: RowContext, node: int) -> bool:
    """Say whether the unchanged row goes left at a node."""
    column = forest.nodes[node, COLUMN]
    if context.own[column] == forest.cell_count[column]:
        return bool(context.spare_left[node])
    return goes_left(forest.sides, forest.nodes[node, CUT], context.own[column])


@inlined
def may_switch_branch(limits: Ints, column: int, cut: int, left: bool) -> bool:
    """Say whether a change within a column's limits may leave the branch that the row takes."""
    return bool(cut < 0 or (limits[column, 1] >= cut if left else limits[column, 0] < cut))


@inlined
def left_cells(sides: Masks, cut: int, first: int) -> np.uint64:
    """Say, in bits, which of 64 cells from the `first` go left. Ignore those past the last."""
    return bits_below(max(cut - first, 0)) if cut >= 0 else window(sides, ~cut + first)


def all_go_left(forest: Forest, cuts: Ints | int, cells: Ints) -> Bools:
    """Apply `goes_left` to arrays. The result for a spare cell is arbitrary."""
    listed = np.asarray(cuts < 0)
    indices = np.where(listed, np.invert(cuts) + cells, 0)
    bits = forest.sides[indices >> 6] >> (indices & 63).astype(np.uint64) & np.uint64(1)
    return np.where(listed, bits == 1, cells < cuts)


@kernel
def replay(forest: Forest, cells: Ints, spare_left: Bools) -> Floats:
    """Return the class scores at each point of cells, summed exactly as the library sums them.

    All points go down a tree together, a level at a time, so that none waits for another's memory.
    """
    nodes, sides, values, cell_count = forest.nodes, forest.sides, forest.values, forest.cell_count
    scores = np.empty((len(cells), len(forest.base)))
    at, moving = np.empty(len(cells), np.uint64), np.empty(len(cells), np.uint64)
    for point in range(len(cells)):
        for label in range(len(forest.base)):
            scores[point, label] = forest.base[label]
    for root in forest.roots:
        for point in range(len(cells)):
            at[point], moving[point] = root, point
        count = len(cells) if nodes[root, COLUMN] >= 0 else 0
        while count:
            kept = 0
            for index in range(count):
                its = moving[np.uint64(index)]
                node = at[its]
                column = np.uint64(nodes[node, COLUMN])
                if cells[its, column] == cell_count[column]:
                    left = spare_left[node]
                else:
                    left = goes_left(sides, nodes[node, CUT], cells[its, column])
                node = at[its] = np.uint64(nodes[node, np.uint64(RIGHT - left)])
                moving[np.uint64(kept)] = its
                kept += nodes[node, COLUMN] >= 0
            count = kept
        for point in range(len(cells)):
            leaf = np.uint64(nodes[at[point], CUT])
            for label in range(len(forest.base)):
                total = scores[point, label] + values[leaf, label]
                scores[point, label] = np.float32(total) if forest.sums_in_float32 else total
    for point in range(len(cells)):
        for label in range(len(forest.base)):
            scores[point, label] /= forest.divisor[label]
    return scores


@kernel
def replay_hits(forest: Forest, context: RowContext, columns: Ints, cells: Ints) -> bool:
    """Say whether the row hits the target once `columns` are moved to `cells`."""
    point = context.own.copy()
    for dim in range(len(columns)):
        point[columns[dim]] = cells[dim]
    scores = replay(forest, point.reshape(1, -1), context.spare_left)[0]
    winner = 0
    for label in range(1, len(scores)):
        if scores[label] > scores[winner] or (
            forest.ties_to_last and scores[label] == scores[winner]
        ):
            winner = label
    return bool(context.wanted[winner])


@inlined
def cell_at(cell_start: Ints, first: int, count: int, position: int) -> int:
    """Return the cell that holds a position."""
    low, high = 0, count
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if cell_start[first + middle] <= position else (low, middle)
    return low


def locate(forest: Forest, points: Ints, own: Ints) -> Ints:
    """Turn points of positions into points of cells. KEEP becomes the `own` cell."""
    # To hand a kernel the whole forest takes longer than to locate a row.
    return _locate(forest.cell_start, forest.first_cell, forest.cell_count, points, own)


@kernel
def _locate(cell_start: Ints, first_cell: Ints, cell_count: Ints, points: Ints, own: Ints) -> Ints:
    cells = np.empty(points.shape, np.int64)
    for index in range(len(points)):
        for column in range(len(own)):
            position = points[index, column]
            cell = cell_at(cell_start, first_cell[column], cell_count[column], position)
            cells[index, column] = own[column] if position < 0 else cell
    return cells
