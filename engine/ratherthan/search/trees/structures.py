"""The arrays that the tree kernels share, and the arithmetic of their scores.

Margins are summed as integers, so that a sum does not depend on its order. A leaf whose value
is not a whole number of units is rounded up, and adds one to the low bits. Every sum is thus an
upper bound whose low bits count the rounded leaves in it. Where that leaves the sign in doubt,
the library's own floating-point sum is replayed.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ratherthan.arrays import Array, Bools, Floats, Ints
from ratherthan.search.bits import Masks, bits_below, window
from ratherthan.search.kernels import inlined, kernel

# The fields of a node. At a leaf COLUMN is negative and CUT is its line of `values`.
COLUMN, CUT, LEFT, RIGHT = range(4)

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

    A *cell* is a category, or a stretch of numbers that no split divides. A plain split sends
    the cells below CUT left. For any other split, bit `~CUT + cell` of `sides` says whether a
    cell goes left. The per-cell arrays hold column after column from `first_cell`, each with one
    spare cell at its end for an *odd* own value: one that is empty, unseen or in no cell.
    """

    nodes: NDArray[np.int32]
    roots: Ints
    depth: int
    sides: Masks
    values: Floats
    base: Floats
    divisor: Floats
    ties_to_last: bool
    sums_in_float32: bool
    scale: float
    cell_count: Ints
    first_cell: Ints
    cell_start: Ints  # each cell's first position
    weight_before: Floats
    rank_low: Floats
    rank_high: Floats
    limits: Ints  # by column, the lowest and highest cell of a change, which may be past the last


class RowContext(NamedTuple):
    """One row and one target."""

    own: Ints  # the row's cell in each column
    odd_left: Bools  # for each node on a column with an odd value, whether that goes left
    own_rank: Floats
    winners: Ints
    losers: Ints
    need_all: bool
    start: Ints  # a margin is won when this plus its leaves is 0 or more
    wanted: Bools  # by class
    flag: Array
    # The walks' memory of this row: see `walk`.
    trunks: Ints
    spines: NDArray[np.int32]
    margins: Ints
    laid: Ints  # the lines in use of `spines` and of `margins`


def blank_memory(forest: Forest) -> tuple[Ints, NDArray[np.int32], Ints, Ints]:
    """Return a quest's last four fields, before any walk."""
    margins = np.empty((len(forest.values), len(forest.base) - 1), np.int64)
    trunks = np.empty((len(forest.roots), 3), np.int64)
    return trunks, np.empty_like(forest.nodes), margins, np.zeros(2, np.int64)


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
    """Say whether one margin's sum is won."""
    if total < 0:
        return MISS
    return HIT if total >= DOUBT * (total & (UNIT - 1)) else UNSURE


@inlined
def combine(so_far: int, verdict: int, need_all: bool) -> int:
    """Add one more margin's verdict to those before it."""
    decisive = MISS if need_all else HIT
    if so_far == decisive or verdict == decisive:
        return decisive
    return max(so_far, verdict)


@inlined
def goes_left(sides: Masks, cut: int, cell: int) -> bool:
    """Say which way a split sends a cell that is not the odd one."""
    if cut >= 0:
        return cell < cut
    place = np.uint64(~cut + cell)
    return bool(sides[place >> np.uint64(6)] >> (place & np.uint64(63)) & np.uint64(1))


@inlined
def left_cells(sides: Masks, cut: int, first: int) -> np.uint64:
    """Say, in bits, which of 64 cells from the `first` go left. Ignore those past the last."""
    return bits_below(max(cut - first, 0)) if cut >= 0 else window(sides, ~cut + first)


def all_go_left(forest: Forest, cuts: Ints | int, cells: Ints) -> Bools:
    """Say which way splits send cells, as `goes_left` does for one. An odd cell may go any way."""
    listed = np.asarray(cuts < 0)
    places = (np.invert(cuts) + cells) * listed
    bits = forest.sides[places >> 6] >> (places & 63).astype(np.uint64) & np.uint64(1)
    return np.where(listed, bits == 1, cells < cuts)


@kernel
def replay(forest: Forest, cells: Ints, odd_left: Bools) -> Floats:
    """Return the class scores at one point, summed exactly as the library sums them."""
    nodes, sides, values, cell_count = forest.nodes, forest.sides, forest.values, forest.cell_count
    scores = forest.base.copy()
    for node in forest.roots:
        while nodes[node, COLUMN] >= 0:
            column = nodes[node, COLUMN]
            if cells[column] == cell_count[column]:
                left = odd_left[node]
            else:
                left = goes_left(sides, nodes[node, CUT], cells[column])
            node = nodes[node, LEFT if left else RIGHT]
        for label in range(len(scores)):
            total = scores[label] + values[nodes[node, CUT], label]
            scores[label] = np.float32(total) if forest.sums_in_float32 else total
    for label in range(len(scores)):
        scores[label] /= forest.divisor[label]
    return scores


@kernel
def replay_hits(forest: Forest, context: RowContext, columns: Ints, cells: Ints) -> bool:
    """Say whether the row hits the target once `columns` are moved to `cells`."""
    point = context.own.copy()
    for slot in range(len(columns)):
        point[columns[slot]] = cells[slot]
    scores = replay(forest, point, context.odd_left)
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


@kernel
def locate(forest: Forest, points: Ints, own: Ints) -> Ints:
    """Turn lines of positions into lines of cells. KEEP becomes the `own` cell."""
    cell_start, first_cell, cell_count = forest.cell_start, forest.first_cell, forest.cell_count
    cells = np.empty(points.shape, np.int64)
    for line in range(len(points)):
        for column in range(len(own)):
            position = points[line, column]
            cell = cell_at(cell_start, first_cell[column], cell_count[column], position)
            cells[line, column] = own[column] if position < 0 else cell
    return cells


@kernel
def replay_all(forest: Forest, cells: Ints, odd_left: Bools) -> Floats:
    """Return the class scores at each line of cells."""
    scores = np.empty((len(cells), len(forest.base)))
    for line in range(len(cells)):
        for label, score in enumerate(replay(forest, cells[line], odd_left)):
            scores[line, label] = score
    return scores
