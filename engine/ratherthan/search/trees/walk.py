"""Walk the trees from a row, and gather the leaves that some changes could reach.

A *spine* is the path from a node to a leaf that the row's own values take, copied into adjacent
lines. Most splits are on columns that keep their value, and scanning past those is several times
faster than chasing their pointers. Spines are laid as they are first needed.
"""

import numpy as np

from ratherthan.arrays import Array, Ints
from ratherthan.search.bits import Masks, bit_of
from ratherthan.search.kernels import inlined, kernel
from ratherthan.search.trees.structures import (
    COLUMN,
    CUT,
    LEFT,
    RIGHT,
    UNIT,
    Forest,
    Quest,
    goes_left,
    in_units,
)

# A spine's line has a node's COLUMN and CUT, then where its other branch leads and which way the
# row goes. A link is the line of a spine, or the complement of a node whose spine is not laid.
# A leaf's CUT is its line of `margins`.
LINK, OWN_LEFT = 2, 3

# A *piece* is a leaf as one line: its tree, its tag, its box, then its margins. A *box* is the
# lowest and highest cell of each slot in turn, a *slot* being a place in a set of columns.
TREE, TAG, BOX = range(3)

# A *fork* is a split with a branch still to walk: the line where that starts, the slot's place in
# the box, and its cells before the split, of which the branch takes those from FOLLOWING on.
RESUME, AT, LOW, FOLLOWING, HIGH = range(5)


@inlined
def _lay_spine(forest: Forest, quest: Quest, link: int) -> int:
    node = ~link
    nodes, sides, values, cell_count = forest.nodes, forest.sides, forest.values, forest.cell_count
    own, spines, laid = quest.own, quest.spines, quest.laid
    first = line = int(laid[0])
    while nodes[node, COLUMN] >= 0:
        column, cut = nodes[node, COLUMN], nodes[node, CUT]
        is_odd = own[column] == cell_count[column]
        left = quest.odd_left[node] if is_odd else goes_left(sides, cut, own[column])
        spines[line, COLUMN], spines[line, CUT] = column, cut
        spines[line, LINK], spines[line, OWN_LEFT] = ~nodes[node, LEFT + left], left
        node, line = nodes[node, RIGHT - left], line + 1
    spines[line, COLUMN], spines[line, CUT] = -1, laid[1]
    leaf = nodes[node, CUT]
    for margin in range(len(quest.winners)):
        winner, loser = values[leaf, quest.winners[margin]], values[leaf, quest.losers[margin]]
        quest.margins[laid[1], margin] = in_units(winner, loser, forest.scale)
    laid[0], laid[1] = line + 1, laid[1] + 1
    return first


@kernel
def nearby_leaves(
    forest: Forest, quest: Quest, allowance: int, columns: Ints, given: Ints
) -> tuple[Ints, Masks, Ints, Ints]:
    """Return the fields of `Options`: each better leaf within `allowance` changes of `columns`.

    The `given` columns change too, at no cost.
    """
    costs = np.full(len(quest.own), allowance + 1)
    for column in columns:
        costs[column] = 1
    for column in given:
        costs[column] = 0
    capacity = 32 * len(forest.roots) * allowance
    while True:
        group = np.empty(capacity, np.int64)
        masks = np.empty((capacity, (len(quest.own) + 63) // 64), np.uint64)
        gains = np.empty((capacity, len(quest.start)), np.int64)
        start = quest.start.copy()
        count = _fill_nearby(forest, quest, allowance, costs, group, masks, gains, start)
        if count >= 0:
            return group[:count], masks[:count], gains[:count], start
        capacity *= 8


@kernel
def _fill_nearby(
    forest: Forest,
    quest: Quest,
    allowance: int,
    costs: Ints,
    group: Ints,
    masks: Masks,
    gains: Ints,
    start: Ints,
) -> int:
    spines, margins, roots, words = quest.spines, quest.margins, quest.roots, masks.shape[1]
    stack = np.empty((forest.depth + 2, 2), np.int64)
    stack_masks = np.empty((forest.depth + 2, words), np.uint64)
    standing, limits = np.empty(len(start), np.int64), forest.limits
    count = 0
    for tree in range(len(roots)):
        if roots[tree] < 0:
            roots[tree] = _lay_spine(forest, quest, roots[tree])
        stack[0, 0], stack[0, 1], height = roots[tree], 0, 1
        is_own = True  # the row's own leaf always comes first
        for word in range(words):
            stack_masks[0, word] = 0
        while height:
            if count == len(group):
                return -1
            height -= 1
            line, changes = stack[height, 0], stack[height, 1]
            for word in range(words):
                masks[count, word] = stack_masks[height, word]
            while spines[line, COLUMN] >= 0:
                column = spines[line, COLUMN]
                bit = bit_of(column)
                further = changes + costs[column] * (masks[count, column >> 6] & bit == 0)
                if further <= allowance and _may_turn(limits, spines, line):
                    if spines[line, LINK] < 0:
                        spines[line, LINK] = _lay_spine(forest, quest, spines[line, LINK])
                    stack[height, 0], stack[height, 1] = spines[line, LINK], further
                    for word in range(words):
                        stack_masks[height, word] = masks[count, word]
                    stack_masks[height, column >> 6] |= bit * np.uint64(costs[column])
                    height += 1
                line += 1
            better = False
            for margin in range(len(start)):
                value = margins[spines[line, CUT], margin]
                if is_own:
                    standing[margin] = value
                    start[margin] += value
                gains[count, margin] = value - standing[margin]
                better |= value > standing[margin]
            group[count], is_own = tree, False
            count += better
    return count


@inlined
def _may_turn(limits: Ints, spines: Array, line: int) -> bool:
    """Say whether a change within its column's limits may take a split's other branch."""
    column, cut = spines[line, COLUMN], spines[line, CUT]
    return bool(
        cut < 0 or (limits[column, 1] >= cut if spines[line, OWN_LEFT] else limits[column, 0] < cut)
    )


@kernel
def restrict(forest: Forest, quest: Quest, columns: Ints, box: Ints) -> Ints:
    """Return pieces that tile `box` in each tree, all other columns keeping the row's values.

    `columns` may go on past the box's slots. Each leaf that one such *extra* column would open
    up is returned too, tagged with that column's number among the extras.
    """
    capacity = 64 * len(forest.roots)
    while True:
        pieces = np.empty((capacity, BOX + len(box) + len(quest.start)), np.int64)
        count = _fill_pieces(forest, quest, columns, box, pieces)
        if count >= 0:
            return pieces[:count]
        capacity *= 8


@kernel
def _fill_pieces(forest: Forest, quest: Quest, columns: Ints, box: Ints, pieces: Ints) -> int:
    # This is the hottest walk: unsigned indices spare it the checks for negative ones.
    sides, cell_count = forest.sides, forest.cell_count
    spines, margins, roots, ends = quest.spines, quest.margins, quest.roots, len(box)
    # Shifted by one, so that a leaf's column of -1 ends a scan too.
    end_of = np.full(len(cell_count) + 1, -1, np.int64)
    end_of[0] = 0
    for slot, column in enumerate(columns):
        end_of[column + 1] = 2 * slot
    # The box so far, then the tag, which forks as one more slot would.
    here = np.append(box, np.full(2, -1))
    forks = np.empty((forest.depth + 1 + (box[1::2] - box[::2]).sum(), HIGH + 1), np.int64)
    count = 0
    for tree in range(len(roots)):
        if roots[tree] < 0:
            roots[tree] = _lay_spine(forest, quest, roots[tree])
        line, height, tree_start = int(roots[tree]), 0, count
        while line >= 0:
            while end_of[np.uint64(spines[np.uint64(line), COLUMN] + 1)] < 0:
                line += 1
            node = np.uint64(line)
            column, cut = spines[node, COLUMN], spines[node, CUT]
            if column < 0:
                if count == len(pieces):
                    return -1
                _write(pieces, np.uint64(count), tree, here, margins, np.uint64(cut))
                while count > tree_start and _merge(pieces, np.uint64(count), ends):
                    count -= 1
                count += 1
                line, height = _turn_back(forks, height, here)
                continue
            end, own_left = end_of[np.uint64(column + 1)], spines[node, OWN_LEFT] == 1
            at = min(end, ends)
            low, high = here[np.uint64(at)], here[np.uint64(at + 1)]
            if end >= ends:
                left, last, following = own_left, high, (end - ends) >> 1
                divides, in_two = low < 0 or low == following, True
            else:
                odd = cell_count[np.uint64(column)]
                left, last = _first_run(sides, cut, low, high, odd, own_left)
                following, divides, in_two = last + 1, last < high, cut >= 0 and high < odd
            link = spines[node, LINK]
            if link < 0 and (divides or left != own_left):
                link = spines[node, LINK] = _lay_spine(forest, quest, link)
            taken, other = (line + 1, link) if left == own_left else (link, line + 1)
            if divides:
                fork = np.uint64(height)
                # Cells that may go either way meet this split again.
                forks[fork, RESUME], forks[fork, AT] = other if in_two else line, at
                forks[fork, LOW], forks[fork, FOLLOWING], forks[fork, HIGH] = low, following, high
                here[np.uint64(at + 1)], height = last, height + 1
            line = taken
    return count


@inlined
def _write(
    pieces: Ints, index: np.uint64, tree: int, here: Ints, margins: Ints, leaf: np.uint64
) -> None:
    ends = len(here) - 2
    pieces[index, TREE], pieces[index, TAG] = tree, here[np.uint64(ends)]
    for end in range(0, ends, 2):
        pieces[index, np.uint64(BOX + end)] = here[np.uint64(end)]
        pieces[index, np.uint64(BOX + end + 1)] = here[np.uint64(end + 1)]
    for margin in range(margins.shape[1]):
        pieces[index, np.uint64(BOX + ends + margin)] = margins[leaf, margin]


@inlined
def _turn_back(forks: Ints, height: int, here: Ints) -> tuple[int, int]:
    """Undo finished forks and enter the last open one. Return its line, or -1, and the height."""
    line = -1
    while height and line < 0:
        fork = np.uint64(height - 1)
        line, at, forks[fork, RESUME] = forks[fork, RESUME], forks[fork, AT], -1
        here[np.uint64(at)] = forks[fork, FOLLOWING] if line >= 0 else forks[fork, LOW]
        here[np.uint64(at + 1)] = forks[fork, HIGH]
        height -= line < 0
    return line, height


@inlined
def _first_run(
    sides: Array, cut: int, low: int, high: int, odd: int, odd_left: bool
) -> tuple[bool, int]:
    """Say which way a split sends cell `low`, and up to which cell it sends them all that way."""
    if low == odd:
        return odd_left, low
    left, last, top = goes_left(sides, cut, low), low, min(high, odd - 1)
    if cut >= 0:
        last = min(cut - 1, top) if left else top
    while cut < 0 and last < top and sides[~cut + last + 1] == left:
        last += 1
    return left, odd if last == odd - 1 and high == odd and odd_left == left else last


@inlined
def _merge(pieces: Ints, index: np.uint64, ends: int) -> bool:
    """Fold a piece into the one before, if they score exactly the same and form a box."""
    before = index - np.uint64(1)
    for field in range(BOX + ends, pieces.shape[1]):
        value = pieces[index, np.uint64(field)]
        if value != pieces[before, np.uint64(field)] or value & (UNIT - 1):
            return False
    joint = differing = 0
    for end in range(BOX, BOX + ends, 2):
        low, high = np.uint64(end), np.uint64(end + 1)
        differs = pieces[index, low] != pieces[before, low]
        differs |= pieces[index, high] != pieces[before, high]
        joint, differing = joint + end * differs, differing + differs
    if differing != 1 or pieces[index, TAG] != pieces[before, TAG]:
        return False
    low, high = np.uint64(joint), np.uint64(joint + 1)
    if pieces[index, low] != pieces[before, high] + 1:
        return False
    pieces[before, high] = pieces[index, high]
    return True
