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


@kernel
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
    leaf = values[nodes[node, CUT]]
    for margin in range(len(quest.winners)):
        winner, loser = leaf[quest.winners[margin]], leaf[quest.losers[margin]]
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
    sides, cell_count = forest.sides, forest.cell_count
    spines, margins, roots, ends = quest.spines, quest.margins, quest.roots, len(box)
    # Shifted by one, so that a leaf's column of -1 ends a scan too.
    slot_of = np.full(len(cell_count) + 1, -1, np.int64)
    slot_of[0] = 0
    for slot, column in enumerate(columns):
        slot_of[column + 1] = slot
    # A waiting branch has either cut cells off the box or left the path at an extra column.
    stack = np.empty((forest.depth + 1 + (box[1::2] - box[::2]).sum(), BOX + ends), np.int64)
    count = 0
    for tree in range(len(roots)):
        stack[0, 0], stack[0, TAG], height, tree_start = roots[tree], -1, 1, count
        if roots[tree] < 0:
            stack[0, 0] = roots[tree] = _lay_spine(forest, quest, roots[tree])
        for end in range(ends):
            stack[0, BOX + end] = box[end]
        while height:
            if count == len(pieces):
                return -1
            height -= 1
            line = stack[height, 0]
            for field in range(TAG, BOX + ends):
                pieces[count, field] = stack[height, field]
            while True:
                while slot_of[np.uint64(spines[np.uint64(line), COLUMN] + 1)] < 0:
                    line += 1
                column, cut = spines[line, COLUMN], spines[line, CUT]
                if column < 0:
                    break
                at, own_left = BOX + 2 * slot_of[column + 1], spines[line, OWN_LEFT] == 1
                extra = (at - BOX - ends) // 2
                if extra >= 0:
                    left, last, high = own_left, 0, 0
                    forks = pieces[count, TAG] < 0 or pieces[count, TAG] == extra
                else:
                    low, high = pieces[count, at], pieces[count, at + 1]
                    left, last = _first_run(sides, cut, low, high, cell_count[column], own_left)
                    forks = last < high
                if spines[line, LINK] < 0 and (forks or left != own_left):
                    spines[line, LINK] = _lay_spine(forest, quest, spines[line, LINK])
                if forks:
                    for field in range(TAG, BOX + ends):
                        stack[height, field] = pieces[count, field]
                    if extra >= 0:
                        stack[height, 0], stack[height, TAG] = spines[line, LINK], extra
                    else:  # the other cells meet this split again
                        stack[height, 0], stack[height, at] = line, last + 1
                        pieces[count, at + 1] = last
                    height += 1
                line = line + 1 if left == own_left else spines[line, LINK]
            pieces[count, TREE] = tree
            for margin in range(margins.shape[1]):
                pieces[count, BOX + ends + margin] = margins[cut, margin]
            while count > tree_start and _merge(pieces, count, ends):
                count -= 1
            count += 1
    return count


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
def _merge(pieces: Ints, index: int, ends: int) -> bool:
    """Fold a piece into the one before, if they score exactly the same and form a box."""
    for field in range(BOX + ends, pieces.shape[1]):
        if pieces[index, field] != pieces[index - 1, field] or pieces[index, field] % UNIT:
            return False
    joint = differing = 0
    for low in range(BOX, BOX + ends, 2):
        same_low = pieces[index, low] == pieces[index - 1, low]
        if not (same_low and pieces[index, low + 1] == pieces[index - 1, low + 1]):
            joint, differing = low, differing + 1
    if pieces[index, TAG] != pieces[index - 1, TAG]:
        return False
    if differing != 1 or pieces[index, joint] != pieces[index - 1, joint + 1] + 1:
        return False
    pieces[index - 1, joint + 1] = pieces[index, joint + 1]
    return True
