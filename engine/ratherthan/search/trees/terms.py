"""Merge all the trees, as seen from one row, into terms of up to three columns.

Problem
    `why` asks about hundreds of sets of three columns. To walk the trees for each would find the
    same effects of single columns and of pairs again and again.
Method
    One walk visits every branch that up to three changes can take. A branch adds a *step* to the
    margins: the leaf at the end of the row's path from there, less the leaf that it turned away
    from. It is taken if its *moved* columns lie in certain cells, and every other column tested on
    the way stays on the row's side. "Stays" is one minus "leaves", and multiplying that out gives
    *terms*: steps, with a sign, on runs of cells in up to three columns. A hash table adds up the
    terms that have the same runs, from whichever tree, and lists them by their set of columns.
Invariant
    With up to three columns changed, the margins are exactly `context.start` plus the terms of
    those columns' subsets whose runs hold the new cells. No run holds the row's own cell.
Cost
    The branches within three changes, each times the ways to choose further tested columns.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ratherthan.arrays import Bools, Ints
from ratherthan.search.bits import bits_below, lowest_run
from ratherthan.search.deadline import is_raised
from ratherthan.search.kernels import inlined, kernel
from ratherthan.search.trees.regions import Region
from ratherthan.search.trees.structures import COLUMN, CUT, UNIT, Forest, RowContext, left_cells
from ratherthan.search.trees.walk import (
    BOX,
    FIRST_STEP,
    LINK,
    MASKED_BELOW,
    OWN_LEFT,
    cache_path,
    cache_root_paths,
)

MOST_COLUMNS = 3
# By size, the sets for which walking the trees costs about as much as merging them.
SETS_BEFORE_MERGING = {2: 16, 3: 32}
# Up to so many points for each tree, tabulating terms costs less than branch and bound on trees.
POINTS_PER_TREE, MOST_POINTS = 400, 250_000
# The walk begins again with the next of these numbers of rows, if its terms do not fit.
CAPACITIES = (1 << 15, 1 << 18)

# A run is coded as one integer: its column plus one, its first cell, and its last. 0 is no run.
CELL_BITS = 21
LAST_CELL = (1 << CELL_BITS) - 1
BOTH_CELLS = (1 << 2 * CELL_BITS) - 1

# The fields of a row of terms: three runs in ascending order, the next term of the same columns
# or 0, and the margins. Each list starts at a row whose runs have BOTH_CELLS set, and its LENGTH.
NEXT, MARGINS = 3, 4
LENGTH = MARGINS

# A branch has a *slot* for each tested column, the moved ones first, with the cells that lead to
# it: from LOW to HIGH, or as bits in LOW for a column of few cells.
LOW, HIGH = 1, 2
# A branch's counts: its first step, the leaf that it turned away from, and its slots.
STEP, FORMER_LEAF, MOVED, TESTED = range(4)


class Terms(NamedTuple):
    """A hash table of terms. Row 0 is unused, so that 0 can mean none."""

    size: int  # the most columns of a set whose terms are all here
    rows: Ints
    places: NDArray[np.int32]  # open addressing, into `rows`
    used: Ints  # one number: the rows in use
    left_out: Bools  # by column: its cells are too many for its splits to be followed
    most_points: int  # a larger grid is left to branch and bound


UNMERGED = Terms(
    -1,
    np.empty((0, 0), np.int64),
    np.empty(0, np.int32),
    np.ones(1, np.int64),
    np.empty(0, bool),
    0,
)


class Merger:
    """Merges a row's trees, once enough sets have been asked about to repay that."""

    def __init__(self) -> None:
        self.terms, self._asked = UNMERGED, dict.fromkeys(SETS_BEFORE_MERGING, 0)

    def expect(self, forest: Forest, context: RowContext, count: int, size: int) -> None:
        """Note that `count` more sets of `size` columns are about to be searched."""
        if size > self.terms.size and size in self._asked:
            self._asked[size] += count
            if self._asked[size] >= SETS_BEFORE_MERGING[size]:
                del self._asked[size]
                self.terms = merge_trees(forest, context, size) or self.terms


def merge_trees(forest: Forest, context: RowContext, size: int) -> Terms | None:
    """Return the terms of up to `size` columns, or None if they are too many or the time is up."""
    margins = len(context.start)
    most_points = min(POINTS_PER_TREE * len(forest.roots), MOST_POINTS) // margins
    for capacity in CAPACITIES:
        rows = np.empty((capacity, MARGINS + margins), np.int64)
        places, left_out = np.zeros(2 * capacity, np.int32), forest.cell_count >= LAST_CELL
        terms = Terms(size, rows, places, np.ones(1, np.int64), left_out, most_points)
        if _add_trees(forest, context, terms):
            return terms
    return None


@kernel
def merged_region(terms: Terms, context: RowContext, columns: Ints, box: Ints) -> Region:
    """Return the terms of `columns` and their subsets as pieces within `box`.

    Unlike a tree's, these pieces overlap, so they can be tabulated but not narrowed or split. If
    the terms do not cover these columns, there are no pieces. Those of the last column come last.
    """
    rows, size, total = terms.rows, len(columns), 0
    heads = np.zeros(1 << MOST_COLUMNS, np.int64)
    is_covered = size <= terms.size
    for dim in range(size):
        is_covered = is_covered and not terms.left_out[columns[dim]]
        is_covered = is_covered and box[2 * dim] <= box[2 * dim + 1]
    for subset in range(1 << size if is_covered else 0):
        a, b, c = _ascending(
            _coded(columns[0] if subset & 1 else -1, LAST_CELL, LAST_CELL),
            _coded(columns[1] if subset & 2 else -1, LAST_CELL, LAST_CELL),
            _coded(columns[2] if subset & 4 else -1, LAST_CELL, LAST_CELL),
        )
        heads[subset] = head = terms.places[_place_of(terms, a, b, c)]
        total += rows[head, LENGTH] if head else 0
    pieces, count = np.empty((total, BOX + len(box) + len(context.start)), np.int64), 0
    for head in heads:
        row = rows[head, NEXT] if head else 0
        while row:
            piece, at, inside = np.uint64(count), np.uint64(row), True
            for dim in range(size):
                low, high = box[2 * dim], box[2 * dim + 1]
                for field in range(MOST_COLUMNS):
                    run = rows[at, field]
                    if run >> 2 * CELL_BITS == columns[dim] + 1:
                        low = max(low, run >> CELL_BITS & LAST_CELL)
                        high = min(high, run & LAST_CELL)
                pieces[piece, BOX + 2 * dim], pieces[piece, BOX + 2 * dim + 1] = low, high
                inside &= low <= high
            for margin in range(len(context.start)):
                pieces[piece, BOX + len(box) + margin] = rows[at, MARGINS + margin]
            count, row = count + inside, rows[at, NEXT]
    return Region(box, pieces[:count], context.start)


@inlined
def _place_of(terms: Terms, first: int, second: int, third: int) -> np.uint64:
    """Return the place of the row with these runs, or the empty one where it belongs."""
    rows, places, mask = terms.rows, terms.places, np.uint64(len(terms.places) - 1)
    mixed = np.uint64(0)
    for run in (first, second, third):
        mixed = (mixed ^ np.uint64(run)) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(32)
    place = mixed & mask
    while places[place]:
        row = np.uint64(places[place])
        if rows[row, 0] == first and rows[row, 1] == second and rows[row, 2] == third:
            break
        place = (place + np.uint64(1)) & mask
    return place


@inlined
def _ascending(first: int, second: int, third: int) -> tuple[int, int, int]:
    """Sort three numbers."""
    least, greatest = min(first, second, third), max(first, second, third)
    return least, first ^ second ^ third ^ least ^ greatest, greatest


@inlined
def _coded(column: int, low: int, high: int) -> int:
    """Return the code of a run."""
    return (column + 1) << 2 * CELL_BITS | low << CELL_BITS | high


@kernel
def _add_trees(forest: Forest, context: RowContext, terms: Terms) -> bool:
    """Walk every tree. Say whether that was finished."""
    if not context.used[0]:
        cache_root_paths(forest, context)
    paths, margins, cell_count = context.paths, context.margins, forest.cell_count
    width = min(forest.depth, len(cell_count)) + 1
    counts = np.empty((forest.depth + 2, 4), np.int64)
    stack = np.empty((forest.depth + 2, width, 3), np.int64)
    slots, gain = np.empty((width, 3), np.int64), np.empty(margins.shape[1], np.int64)
    runs = np.empty((32 * width + 1, 2), np.int64)
    for tree in range(len(forest.roots)):
        counts[0, STEP], height = context.root_paths[tree, FIRST_STEP], 1
        counts[0, FORMER_LEAF], counts[0, MOVED], counts[0, TESTED] = -1, 0, 0
        while height:
            height -= 1
            first, former = counts[height, STEP], counts[height, FORMER_LEAF]
            moved, tested = counts[height, MOVED], counts[height, TESTED]
            for slot in range(tested):
                for field in range(3):
                    slots[slot, field] = stack[height, slot, field]
            last = first
            while paths[np.uint64(last), COLUMN] >= 0:
                last += 1
            leaf, matters = paths[last, CUT], moved == 0
            for margin in range(len(gain)):
                gain[margin] = margins[leaf, margin] - (margins[former, margin] if moved else 0)
                # Leaves that round to the same units may still differ enough to decide a tie.
                matters |= gain[margin] != 0 or margins[leaf, margin] % UNIT != 0
            if matters and not _add_step(cell_count, slots, moved, tested, gain, runs, terms):
                return False

            for step in range(first, last):
                column, cut, slot = paths[step, COLUMN], paths[step, CUT], 0
                while slot < tested and slots[slot, COLUMN] != column:
                    slot += 1
                if slot == tested and moved == terms.size:
                    continue
                cells, left = cell_count[column], paths[step, OWN_LEFT] == 1
                is_mask = cells < MASKED_BELOW
                if cut < 0 and not is_mask:
                    terms.left_out[column] = True
                    continue
                if slot == tested:
                    slots[slot, COLUMN], slots[slot, HIGH], tested = column, cells - 1, tested + 1
                    slots[slot, LOW] = np.int64(bits_below(cells)) if is_mask else 0

                # The slot keeps the cells that go the row's way. `low` and `high` get the others.
                low, high = slots[slot, LOW], slots[slot, HIGH]
                if is_mask:
                    lefts = np.int64(left_cells(forest.sides, cut, 0))
                    slots[slot, LOW] = low & (lefts if left else ~lefts)
                    low ^= slots[slot, LOW]
                elif left:
                    slots[slot, HIGH], low = min(high, cut - 1), max(low, cut)
                else:
                    slots[slot, LOW], high = max(low, cut), min(high, cut - 1)
                if low == 0 if is_mask else low > high:
                    continue
                if paths[step, LINK] < 0:
                    paths[step, LINK] = cache_path(forest, context, paths[step, LINK])
                now_moved, place = moved + (slot >= moved), min(slot, moved)
                counts[height, STEP], counts[height, FORMER_LEAF] = paths[step, LINK], leaf
                counts[height, MOVED] = now_moved
                counts[height, TESTED] = tested if now_moved < terms.size else now_moved
                for other in range(counts[height, TESTED]):
                    for field in range(3):
                        stack[height, other, field] = slots[
                            place if other == slot else other, field
                        ]
                stack[height, place, COLUMN] = column
                stack[height, place, LOW], stack[height, place, HIGH] = low, high
                height += 1
                low, high = slots[slot, LOW], slots[slot, HIGH]
                if slot < moved and (low == 0 if is_mask else low > high):
                    break  # no cell of a moved column goes further along the row's path
        if is_raised(context.flag):
            return False
    return True


@inlined
def _add_step(
    cell_count: Ints, slots: Ints, moved: int, tested: int, gain: Ints, runs: Ints, terms: Terms
) -> bool:
    """Add the terms of one branch. Say whether there was room for them."""
    # List the runs that the moved columns take, and then those by which the others leave. Each
    # has beside it where the next column's begin. The last is no run, and leads to itself.
    count = first_other = 0
    for slot in range(tested):
        column, low, high = slots[slot, COLUMN], slots[slot, LOW], slots[slot, HIGH]
        cells, first = cell_count[column], count
        if cells < MASKED_BELOW:
            bits = np.uint64(low) if slot < moved else ~np.uint64(low) & bits_below(cells)
            while bits:
                low, past, bits = lowest_run(bits)
                runs[count, 0], count = _coded(column, low, past - 1), count + 1
        elif slot < moved:
            runs[count, 0], count = _coded(column, low, high), count + 1
        else:
            runs[count, 0], count = _coded(column, 0, low - 1), count + (low > 0)
            low = max(low, high + 1)
            runs[count, 0], count = _coded(column, low, cells - 1), count + (low < cells)
        for run in range(first, count):
            runs[run, 1] = count
        first_other = count if slot < moved else first_other
    runs[count, 0], runs[count, 1] = 0, count

    rows, places = terms.rows, terms.places
    for one in range(runs[0, 1] if moved > 0 else count + 1):
        begin = runs[one, 1]
        for two in range(begin, runs[begin, 1] if moved > 1 else count + 1):
            third = runs[two, 1] if terms.size > 2 else count
            for three in range(third, first_other if moved > 2 else count + 1):
                a, b, c = _ascending(runs[one, 0], runs[two, 0], runs[three, 0])
                place = _place_of(terms, a, b, c)
                if not places[place]:
                    if terms.used[0] + 2 > len(rows):
                        return False
                    _start_term(terms, place, a, b, c)
                is_negative = (first_other <= two < count) != (first_other <= three < count)
                row = np.uint64(places[place])
                for margin in range(len(gain)):
                    rows[row, MARGINS + margin] += -gain[margin] if is_negative else gain[margin]
    return True


@inlined
def _start_term(terms: Terms, place: np.uint64, first: int, second: int, third: int) -> None:
    """Add a term of 0 at an empty place, and list it with the others of its columns."""
    row = _new_row(terms, place, first, second, third)
    first, second, third = first | BOTH_CELLS, second | BOTH_CELLS, third | BOTH_CELLS
    place = _place_of(terms, first, second, third)
    head = terms.places[place] or _new_row(terms, place, first, second, third)
    terms.rows[row, NEXT], terms.rows[head, NEXT] = terms.rows[head, NEXT], row
    terms.rows[head, LENGTH] += 1


@inlined
def _new_row(terms: Terms, place: np.uint64, first: int, second: int, third: int) -> int:
    rows, row = terms.rows, int(terms.used[0])
    terms.places[place], terms.used[0] = row, row + 1
    rows[row, 0], rows[row, 1], rows[row, 2] = first, second, third
    for field in range(NEXT, rows.shape[1]):
        rows[row, field] = 0
    return row
