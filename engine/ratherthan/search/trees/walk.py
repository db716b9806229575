"""Walk the trees from a row, and gather the leaves that some changes could reach.

A *spine* is the path from a node to a leaf that the row's own values take, copied into adjacent
lines. Most splits are on columns that keep their value, and scanning past those is several times
faster than chasing their pointers. Spines are laid as they are first needed.
"""

import numpy as np

from ratherthan.arrays import Array, Bools, Ints
from ratherthan.search.bits import ALL_BITS, Masks, bit_of, bits_below, lowest_bit, lowest_run
from ratherthan.search.kernels import inlined, kernel
from ratherthan.search.trees.structures import (
    COLUMN,
    CUT,
    LEFT,
    RIGHT,
    UNIT,
    Forest,
    RowContext,
    goes_left,
    leaf_margin,
    left_cells,
)

# A spine's line has a node's COLUMN and CUT, then where its other branch leads and which way the
# row goes. A link is the line of a spine, or the complement of a node whose spine is not laid.
# A leaf's CUT is its line of `margins`.
LINK, OWN_LEFT = 2, 3

# A *trunk* is the spine from a root: its first line, its leaf's CUT, and its columns as the bits
# of one word, which every 64th column shares.
FIRST_LINE, OWN_LEAF, TESTED = range(3)

# A *piece* is a leaf as one line: its tree, its tag, its box, then its margins. A *box* is the
# lowest and highest cell of each slot in turn, a *slot* being a place in a set of columns.
TREE, TAG, BOX = range(3)

# While `restrict` walks, a column of fewer cells than this is a *mask*: the slot's first end holds
# its cells as bits. A split on one category then has two branches to walk, and not three runs.
MASKED_BELOW = 63


@inlined
def _lay_spine(forest: Forest, context: RowContext, link: int) -> int:
    node = ~link
    nodes, sides, cell_count = forest.nodes, forest.sides, forest.cell_count
    own, spines, laid = context.own, context.spines, context.laid
    first = line = int(laid[0])
    while nodes[node, COLUMN] >= 0:
        column, cut = nodes[node, COLUMN], nodes[node, CUT]
        is_odd = own[column] == cell_count[column]
        left = context.odd_left[node] if is_odd else goes_left(sides, cut, own[column])
        spines[line, COLUMN], spines[line, CUT] = column, cut
        spines[line, LINK], spines[line, OWN_LEFT] = ~nodes[node, LEFT + left], left
        node, line = nodes[node, RIGHT - left], line + 1
    spines[line, COLUMN], spines[line, CUT] = -1, laid[1]
    for margin in range(len(context.winners)):
        context.margins[laid[1], margin] = leaf_margin(forest, context, node, margin)
    laid[0], laid[1] = line + 1, laid[1] + 1
    return first


@kernel
def _lay_trunks(forest: Forest, context: RowContext) -> None:
    for tree, root in enumerate(forest.roots):
        first = line = _lay_spine(forest, context, ~root)
        tested = np.uint64(0)
        while context.spines[line, COLUMN] >= 0:
            tested, line = tested | bit_of(context.spines[line, COLUMN]), line + 1
        context.trunks[tree, FIRST_LINE], context.trunks[tree, TESTED] = first, np.int64(tested)
        context.trunks[tree, OWN_LEAF] = context.spines[line, CUT]


@kernel
def nearby_leaves(
    forest: Forest, context: RowContext, allowance: int, columns: Ints, given: Ints
) -> tuple[Ints, Masks, Ints, Ints]:
    """Return the fields of `Options`: each better leaf within `allowance` changes of `columns`.

    The `given` columns change too, at no cost.
    """
    if not context.laid[0]:
        _lay_trunks(forest, context)
    costs = np.full(len(context.own), allowance + 1)
    for column in columns:
        costs[column] = 1
    for column in given:
        costs[column] = 0
    capacity = min(len(forest.values) + 1, 512 * len(forest.roots) * allowance)
    while True:
        group = np.empty(capacity, np.int64)
        masks = np.empty((capacity, (len(context.own) + 63) // 64), np.uint64)
        gains = np.empty((capacity, len(context.start)), np.int64)
        start = context.start.copy()
        count = _fill_nearby(forest, context, allowance, costs, group, masks, gains, start)
        if count >= 0:
            return group[:count], masks[:count], gains[:count], start
        capacity *= 8


@kernel
def _fill_nearby(
    forest: Forest,
    context: RowContext,
    allowance: int,
    costs: Ints,
    group: Ints,
    masks: Masks,
    gains: Ints,
    start: Ints,
) -> int:
    spines, margins, trunks, words = context.spines, context.margins, context.trunks, masks.shape[1]
    stack = np.empty((forest.depth + 2, 2), np.int64)
    stack_masks = np.empty((forest.depth + 2, words), np.uint64)
    standing, limits = np.empty(len(start), np.int64), forest.limits
    count = 0
    for tree in range(len(trunks)):
        stack[0, 0], stack[0, 1], height = trunks[tree, FIRST_LINE], 0, 1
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
                        spines[line, LINK] = _lay_spine(forest, context, spines[line, LINK])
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
def restrict(forest: Forest, context: RowContext, columns: Ints, box: Ints) -> Ints:
    """Return pieces that tile `box` in each tree, all other columns keeping the row's values.

    `columns` may go on past the box's slots. Each leaf that one such *extra* column would open
    up is returned too, tagged with that column's number among the extras. The trees that no
    column can move are summed into one, which comes first.
    """
    if not context.laid[0]:
        _lay_trunks(forest, context)
    capacity = 64 * len(forest.roots)
    while True:
        pieces = np.empty((capacity, BOX + len(box) + len(context.start)), np.int64)
        count = _fill_pieces(forest, context, columns, box, pieces)
        if count >= 0:
            return pieces[:count]
        capacity *= 8


@kernel
def _fill_pieces(
    forest: Forest, context: RowContext, columns: Ints, box: Ints, pieces: Ints
) -> int:
    # This is the hottest walk: unsigned indices spare it the checks for negative ones.
    sides, cell_count = forest.sides, forest.cell_count
    spines, margins, trunks, ends = context.spines, context.margins, context.trunks, len(box)
    # Shifted by one, so that a leaf's column of -1 ends a scan too.
    end_of = np.full(len(cell_count) + 1, -1, np.int64)
    end_of[0] = 0
    for slot, column in enumerate(columns):
        end_of[column + 1] = BOX + 2 * slot
    # A branch to walk starts as a piece does, with its line in place of the tree.
    whole, is_mask = np.full(BOX + ends, -1), np.zeros(BOX + ends, np.bool_)
    for end in range(0, ends, 2):
        low, high = box[end], box[end + 1]
        is_mask[BOX + end] = cell_count[columns[end >> 1]] < MASKED_BELOW and low <= high
        cells = np.int64(bits_below(high + 1) & ~bits_below(low))
        whole[BOX + end], whole[BOX + end + 1] = cells if is_mask[BOX + end] else low, high
    branches = np.empty((forest.depth + 2, BOX + ends), np.int64)
    count = 1
    for tree in _movable(context, columns, box, pieces[0]):
        for field in range(BOX + ends):
            branches[0, field] = whole[field]
        line, height, tree_start = trunks[tree, FIRST_LINE], 0, count
        while True:
            while end_of[np.uint64(spines[np.uint64(line), COLUMN] + 1)] < 0:
                line += 1
            node, here = np.uint64(line), np.uint64(height)
            column, cut = spines[node, COLUMN], spines[node, CUT]
            if column < 0:
                if count == len(pieces):
                    return -1
                _write(pieces, np.uint64(count), tree, branches, here, margins, np.uint64(cut))
                while count > tree_start and _merge(pieces, np.uint64(count), is_mask):
                    count -= 1
                count, height = count + 1, height - 1
                if height < 0:
                    break
                line = branches[np.uint64(height), TREE]
                continue
            end, own_left = end_of[np.uint64(column + 1)], spines[node, OWN_LEFT] == 1
            odd, is_extra = cell_count[np.uint64(column)], end >= BOX + ends
            at = np.uint64(TAG if is_extra else end)
            # A branch that divides goes `left` or right now, with `now`, and `later` waits.
            now = later = branches[here, at]
            in_two, last = True, -1
            if is_extra:
                left, later = own_left, (end - BOX - ends) >> 1
                divides = now < 0 or now == later
            elif is_mask[at]:
                lefts = left_cells(sides, cut, 0) & bits_below(odd)
                lefts_here = now & (np.int64(lefts) | np.int64(own_left) << odd)
                left, later = lefts_here != 0, now ^ lefts_here
                now, divides = lefts_here, left & (later != 0)
            else:
                high = branches[here, at + np.uint64(1)]
                left, last = _first_run(sides, cut, now, high, odd, own_left)
                later, divides, in_two = last + 1, last < high, cut >= 0 and high < odd
            link = spines[node, LINK]
            if link < 0 and (divides or left != own_left):
                link = spines[node, LINK] = _lay_spine(forest, context, link)
            taken, other = (line + 1, link) if left == own_left else (link, line + 1)
            if divides:
                above = here + np.uint64(1)
                for field in range(TAG, BOX + ends):
                    branches[above, np.uint64(field)] = branches[here, np.uint64(field)]
                # Cells that may go either way meet this split again.
                branches[here, TREE], branches[here, at] = other if in_two else line, later
                branches[above, at + np.uint64(last >= 0)] = last if last >= 0 else now
                height += 1
            line = taken
        count = _unmask(pieces, tree_start, count, is_mask)
        if count < 0:
            return -1
    return count


@kernel
def _movable(context: RowContext, columns: Ints, box: Ints, rest: Ints) -> Ints:
    """Return the trees whose trunks may test one of `columns`, and make one piece of the `rest`."""
    trunks, margins = context.trunks, context.margins
    asked, trees, count = np.int64(0), np.empty(len(trunks), np.int64), 0
    for column in columns:
        asked |= np.int64(bit_of(column))
    rest[TREE] = rest[TAG] = -1
    for end, cell in enumerate(box):
        rest[BOX + end] = cell
    for margin in range(margins.shape[1]):
        total = count = 0
        for tree in range(len(trunks)):
            moves = trunks[tree, TESTED] & asked != 0
            trees[np.uint64(count)], count = tree, count + moves
            total += margins[np.uint64(trunks[tree, OWN_LEAF]), margin] * (not moves)
        rest[BOX + len(box) + margin] = total
    return trees[:count]


@inlined
def _write(
    pieces: Ints,
    index: np.uint64,
    tree: int,
    branches: Ints,
    here: np.uint64,
    margins: Ints,
    leaf: np.uint64,
) -> None:
    pieces[index, TREE], width = tree, branches.shape[1]
    for field in range(TAG, width):
        pieces[index, np.uint64(field)] = branches[here, np.uint64(field)]
    for margin in range(margins.shape[1]):
        pieces[index, np.uint64(width + margin)] = margins[leaf, margin]


@inlined
def _first_run(
    sides: Masks, cut: int, low: int, high: int, odd: int, odd_left: bool
) -> tuple[bool, int]:
    """Say which way a split sends cell `low`, and up to which cell it sends them all that way."""
    if low == odd:
        return odd_left, low
    left, past, top = goes_left(sides, cut, low), low, min(high + 1, odd)
    if cut >= 0:
        past = cut if left else top
    step = 64
    while cut < 0 and step == 64 and past < top:
        lefts = left_cells(sides, cut, past)
        step = lowest_bit(lefts ^ ALL_BITS if left else lefts)
        past += step
    last = min(past, top) - 1
    return left, odd if last == odd - 1 and high == odd and odd_left == left else last


@inlined
def _merge(pieces: Ints, index: np.uint64, is_mask: Bools) -> bool:
    """Fold a piece into the one before, if they score exactly the same and form a box."""
    before = index - np.uint64(1)
    for field in range(len(is_mask), pieces.shape[1]):
        value = pieces[index, np.uint64(field)]
        if value != pieces[before, np.uint64(field)] or value & (UNIT - 1):
            return False
    joint = differing = 0
    for end in range(BOX, len(is_mask), 2):
        low, high = np.uint64(end), np.uint64(end + 1)
        differs = pieces[index, low] != pieces[before, low]
        differs |= pieces[index, high] != pieces[before, high]
        joint, differing = joint + end * differs, differing + differs
    if differing != 1 or pieces[index, TAG] != pieces[before, TAG]:
        return False
    low, high = np.uint64(joint), np.uint64(joint + 1)
    if is_mask[low]:
        pieces[before, low] |= pieces[index, low]
    elif pieces[index, low] == pieces[before, high] + 1:
        pieces[before, high] = pieces[index, high]
    else:
        return False
    return True


@inlined
def _unmask(pieces: Ints, first: int, count: int, is_mask: Bools) -> int:
    """Cut the pieces from the `first` on into a box for each run of their masks.

    Returns their new count, or -1 if there is no room.
    """
    for end in range(BOX, len(is_mask), 2):
        index, at = first, np.uint64(end)
        while is_mask[end] and index < count:
            piece = np.uint64(index)
            low, past, rest = lowest_run(np.uint64(pieces[piece, at]))
            if rest:
                if count == len(pieces):
                    return -1
                for field in range(pieces.shape[1]):
                    pieces[np.uint64(count), np.uint64(field)] = pieces[piece, np.uint64(field)]
                pieces[np.uint64(count), at], count = np.int64(rest), count + 1
            pieces[piece, at], pieces[piece, at + np.uint64(1)] = low, past - 1
            index += 1
    return count
