"""Walk the trees from one row, and collect the leaves that changes to it could reach.

Problem
    `nearby_leaves` lists the leaves within k changes of the row, for the bound on sets of columns.
    `restrict` reduces the trees to functions of one set of columns, the others keeping the row's
    values.
Method
    Depth-first search that follows the row's own branch at each split, and takes the other too
    only if the split's column may change. Leaves out of reach are never visited. The row's own
    *path* from a node to a leaf is copied into adjacent array rows when first needed: most splits
    are on unchanged columns, and scanning past those is several times faster than following
    pointers.
Invariant
    `restrict` returns *pieces*: leaves with the box of cells that leads to each. They are grouped
    by tree, and each tree's untagged pieces cover the given box exactly once.
Cost
    Proportional to the leaves reached, times their depth.
"""

import numpy as np

from ratherthan.arrays import Bools, Ints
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
    may_switch_branch,
    row_goes_left,
)

# The fields of a step in `context.paths`: a node's COLUMN and CUT, then where its other branch
# leads, and whether the row goes left. LINK is the first step of another path, or `~node` until
# that path is cached. A path's last step is a leaf, whose CUT is its row of `context.margins`.
LINK, OWN_LEFT = 2, 3

# The fields of `context.root_paths`, by tree: the first step of the row's path from the root, the
# CUT of its leaf, and the columns that it tests, as bits modulo 64.
FIRST_STEP, OWN_LEAF, TESTED = range(3)

# The fields of a piece: its tree, its tag (see `restrict`), its box, and then its margins. A *box*
# has a dimension for each column of a set, and holds the lowest and highest cell of each in turn.
TREE, TAG, BOX = range(3)

# While `restrict` walks, a column with fewer cells than this is held as a bit mask, in the field
# of its lowest cell. A split on one category then gives two branches to walk, and not three runs.
MASKED_BELOW = 63


@inlined
def cache_path(forest: Forest, context: RowContext, link: int) -> int:
    """Copy the row's path from node `~link` into `context.paths`, and return its first step."""
    node, nodes, paths, used = ~link, forest.nodes, context.paths, context.used
    first = step = int(used[0])
    while nodes[node, COLUMN] >= 0:
        left = row_goes_left(forest, context, node)
        paths[step, COLUMN], paths[step, CUT] = nodes[node, COLUMN], nodes[node, CUT]
        # RIGHT is LEFT + 1, so these pick a child without a branch.
        paths[step, LINK], paths[step, OWN_LEFT] = ~nodes[node, LEFT + left], left
        node, step = nodes[node, RIGHT - left], step + 1
    paths[step, COLUMN], paths[step, CUT] = -1, used[1]
    for margin in range(len(context.winners)):
        context.margins[used[1], margin] = leaf_margin(forest, context, node, margin)
    used[0], used[1] = step + 1, used[1] + 1
    return first


@kernel
def cache_root_paths(forest: Forest, context: RowContext) -> None:
    """Cache the row's own path through each tree."""
    for tree, root in enumerate(forest.roots):
        first = step = cache_path(forest, context, ~root)
        tested = np.uint64(0)
        while context.paths[step, COLUMN] >= 0:
            tested, step = tested | bit_of(context.paths[step, COLUMN]), step + 1
        context.root_paths[tree, FIRST_STEP], context.root_paths[tree, TESTED] = (
            first,
            np.int64(tested),
        )
        context.root_paths[tree, OWN_LEAF] = context.paths[step, CUT]


@kernel
def nearby_leaves(
    forest: Forest, context: RowContext, allowance: int, columns: Ints, given: Ints
) -> tuple[Ints, Masks, Ints, Ints]:
    """List the leaves that beat the row's own, within `allowance` changes among `columns`.

    The `given` columns change too, at no cost. Returns the fields of `sets.Options`.
    """
    if not context.used[0]:
        cache_root_paths(forest, context)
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
    """Fill in the arrays of `nearby_leaves`. Return the count, or -1 if they are too short."""
    paths, margins, root_paths, words = (
        context.paths,
        context.margins,
        context.root_paths,
        masks.shape[1],
    )
    stack = np.empty((forest.depth + 2, 2), np.int64)
    stack_masks = np.empty((forest.depth + 2, words), np.uint64)
    own_margins, limits = np.empty(len(start), np.int64), forest.limits
    count = 0
    for tree in range(len(root_paths)):
        stack[0, 0], stack[0, 1], height = root_paths[tree, FIRST_STEP], 0, 1
        is_own = True  # the row's own leaf always comes first
        for word in range(words):
            stack_masks[0, word] = 0
        while height:
            if count == len(group):
                return -1
            height -= 1
            step, changes = stack[height, 0], stack[height, 1]
            for word in range(words):
                masks[count, word] = stack_masks[height, word]
            while paths[step, COLUMN] >= 0:
                column = paths[step, COLUMN]
                bit = bit_of(column)
                new_changes = changes + costs[column] * (masks[count, column >> 6] & bit == 0)
                if new_changes <= allowance and may_switch_branch(
                    limits, column, paths[step, CUT], paths[step, OWN_LEFT] == 1
                ):
                    if paths[step, LINK] < 0:
                        paths[step, LINK] = cache_path(forest, context, paths[step, LINK])
                    stack[height, 0], stack[height, 1] = paths[step, LINK], new_changes
                    for word in range(words):
                        stack_masks[height, word] = masks[count, word]
                    stack_masks[height, column >> 6] |= bit * np.uint64(costs[column])
                    height += 1
                step += 1
            better = False
            for margin in range(len(start)):
                value = margins[paths[step, CUT], margin]
                if is_own:
                    own_margins[margin] = value
                    start[margin] += value
                gains[count, margin] = value - own_margins[margin]
                better |= value > own_margins[margin]
            group[count], is_own = tree, False
            count += better
    return count


@kernel
def restrict(forest: Forest, context: RowContext, columns: Ints, box: Ints) -> Ints:
    """Return pieces that cover `box` in each tree, all other columns keeping the row's values.

    `columns` may go on past the box's dimensions. Each leaf that one such *extra* column would open
    up is returned too, tagged with that column's index among the extras; other tags are -1. The
    trees that none of the columns affects are summed into one piece, which comes first.
    """
    if not context.used[0]:
        cache_root_paths(forest, context)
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
    """Fill in the pieces of `restrict`. Return their count, or -1 if there is no room."""
    sides, cell_count = forest.sides, forest.cell_count
    paths, margins, root_paths, ends = context.paths, context.margins, context.root_paths, len(box)
    # Each column's field in a piece, or -1 if it keeps its value. The index is the column plus one,
    # so that a leaf's column of -1 ends a scan too.
    field_of = np.full(len(cell_count) + 1, -1, np.int64)
    field_of[0] = 0
    for dim, column in enumerate(columns):
        field_of[column + 1] = BOX + 2 * dim
    # A branch on the stack is laid out as a piece, with its next step in the TREE field.
    root_branch, is_mask = np.full(BOX + ends, -1), np.zeros(BOX + ends, np.bool_)
    for end in range(0, ends, 2):
        low, high = box[end], box[end + 1]
        is_mask[BOX + end] = cell_count[columns[end >> 1]] < MASKED_BELOW and low <= high
        cells = np.int64(bits_below(high + 1) & ~bits_below(low))
        root_branch[BOX + end] = cells if is_mask[BOX + end] else low
        root_branch[BOX + end + 1] = high
    branches = np.empty((forest.depth + 2, BOX + ends), np.int64)
    count = 1
    for tree in _affected_trees(context, columns, box, pieces[0]):
        for field in range(BOX + ends):
            branches[0, field] = root_branch[field]
        step, height, tree_start = root_paths[tree, FIRST_STEP], 0, count
        while True:
            # Skip the splits on columns that keep their value.
            while field_of[np.uint64(paths[np.uint64(step), COLUMN] + 1)] < 0:
                step += 1
            node, here = np.uint64(step), np.uint64(height)
            column, cut = paths[node, COLUMN], paths[node, CUT]
            if column < 0:
                if count == len(pieces):
                    return -1
                _write_piece(
                    pieces, np.uint64(count), tree, branches, here, margins, np.uint64(cut)
                )
                while count > tree_start and _merge(pieces, np.uint64(count), is_mask):
                    count -= 1
                count, height = count + 1, height - 1
                if height < 0:
                    break
                step = branches[np.uint64(height), TREE]
                continue
            end, own_left = field_of[np.uint64(column + 1)], paths[node, OWN_LEFT] == 1
            spare, is_extra = cell_count[np.uint64(column)], end >= BOX + ends
            at = np.uint64(TAG if is_extra else end)
            # If the split divides the branch, one part is walked now and the rest is stacked.
            cells_now = cells_later = branches[here, at]
            is_two_way, last = True, -1
            if is_extra:
                # The other side needs this extra column, and a branch may be tagged with only one.
                left, cells_later = own_left, (end - BOX - ends) >> 1
                divides = cells_now < 0 or cells_now == cells_later
            elif is_mask[at]:
                lefts = left_cells(sides, cut, 0) & bits_below(spare)
                lefts_here = cells_now & (np.int64(lefts) | np.int64(own_left) << spare)
                left, cells_later = lefts_here != 0, cells_now ^ lefts_here
                cells_now, divides = lefts_here, left & (cells_later != 0)
            else:
                # A range of cells: walk its first run that goes one way, which ends at `last`.
                high = branches[here, at + np.uint64(1)]
                left, last = _first_run(sides, cut, cells_now, high, spare, own_left)
                cells_later, divides, is_two_way = last + 1, last < high, cut >= 0 and high < spare
            link = paths[node, LINK]
            if link < 0 and (divides or left != own_left):
                link = paths[node, LINK] = cache_path(forest, context, link)
            taken, other = (step + 1, link) if left == own_left else (link, step + 1)
            if divides:
                above = here + np.uint64(1)
                for field in range(TAG, BOX + ends):
                    branches[above, np.uint64(field)] = branches[here, np.uint64(field)]
                # Unless all the remaining cells go the other way, they meet this split again.
                branches[here, TREE], branches[here, at] = (
                    other if is_two_way else step,
                    cells_later,
                )
                branches[above, at + np.uint64(last >= 0)] = last if last >= 0 else cells_now
                height += 1
            step = taken
        count = _unmask(pieces, tree_start, count, is_mask)
        if count < 0:
            return -1
    return count


@kernel
def _affected_trees(context: RowContext, columns: Ints, box: Ints, constant: Ints) -> Ints:
    """Return the trees whose root path may test `columns`; sum the others into `constant`."""
    root_paths, margins = context.root_paths, context.margins
    changed, trees, count = np.int64(0), np.empty(len(root_paths), np.int64), 0
    for column in columns:
        changed |= np.int64(bit_of(column))
    constant[TREE] = constant[TAG] = -1
    for end, cell in enumerate(box):
        constant[BOX + end] = cell
    for margin in range(margins.shape[1]):
        total = count = 0
        for tree in range(len(root_paths)):
            is_affected = root_paths[tree, TESTED] & changed != 0
            trees[np.uint64(count)], count = tree, count + is_affected
            total += margins[np.uint64(root_paths[tree, OWN_LEAF]), margin] * (not is_affected)
        constant[BOX + len(box) + margin] = total
    return trees[:count]


@inlined
def _write_piece(
    pieces: Ints,
    index: np.uint64,
    tree: int,
    branches: Ints,
    here: np.uint64,
    margins: Ints,
    leaf: np.uint64,
) -> None:
    """Write branch `here`, which has reached a leaf, as piece `index`."""
    pieces[index, TREE], width = tree, branches.shape[1]
    for field in range(TAG, width):
        pieces[index, np.uint64(field)] = branches[here, np.uint64(field)]
    for margin in range(margins.shape[1]):
        pieces[index, np.uint64(width + margin)] = margins[leaf, margin]


@inlined
def _first_run(
    sides: Masks, cut: int, low: int, high: int, spare: int, spare_left: bool
) -> tuple[bool, int]:
    """Say which way a split sends cell `low`, and up to which cell it sends them all that way."""
    if low == spare:
        return spare_left, low
    left, past, top = goes_left(sides, cut, low), low, min(high + 1, spare)
    if cut >= 0:
        past = cut if left else top
    step = 64
    while cut < 0 and step == 64 and past < top:
        lefts = left_cells(sides, cut, past)
        step = lowest_bit(lefts ^ ALL_BITS if left else lefts)
        past += step
    last = min(past, top) - 1
    return left, spare if last == spare - 1 and high == spare and spare_left == left else last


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
