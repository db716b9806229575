"""Rule out, in one search, many sets of columns that differ in just one column.

Problem
    Candidate sets arrive in *families* that share all columns but one, the *extra*. Most cannot
    hit, and searching each alone would repeat the work on the shared columns.
Method
    Branch and bound on boxes of the shared columns. Each extra is left free, so its bound is the
    box's plus the most that the extra could add in each tree.
Invariant
    A set is discarded only if its bound fails in every box. Any other set survives, and still
    needs a search of its own.
Cost
    One walk of the trees for each family. Splitting stops after `BOXES_PER_SET` boxes a set.

A *piece* is a leaf with the box that leads to it. Its *tag* says which extra it needs, if any.
"""

import numpy as np

from ratherthan.arrays import Bools, Ints
from ratherthan.search.deadline import is_raised
from ratherthan.search.kernels import kernel
from ratherthan.search.sets import FIRST_BATCH
from ratherthan.search.trees.reach import whole_box
from ratherthan.search.trees.regions import LOWEST, Region, may_hit, split
from ratherthan.search.trees.structures import Forest, RowContext
from ratherthan.search.trees.walk import BOX, TAG, TREE, restrict

SMALLEST_FAMILY = 10
BOXES_PER_SET = 4


@kernel
def discard_unreachable_sets(forest: Forest, context: RowContext, sets: Ints) -> Bools:
    """Mark the sets that may still hit. A family is noticed only if its sets are adjacent."""
    survives = np.ones(len(sets), np.bool_)
    size = sets.shape[1]
    if size < 3 or len(sets) <= FIRST_BATCH:  # these are quicker to try, and may end the search
        return survives
    columns = np.empty(size + len(sets), np.int64)
    is_shared = np.zeros(len(context.own), np.bool_)
    first = 0
    while first + SMALLEST_FAMILY <= len(sets) and not is_raised(context.flag):
        shared = 0
        is_shared.fill(False)
        for column in sets[first]:
            for other in sets[first + 1]:
                if column == other:
                    columns[shared], is_shared[column] = column, True
                    shared += 1
        family = 0
        while shared == size - 1 and first + family < len(sets):
            extras = 0
            for column in sets[first + family]:
                if not is_shared[column]:
                    columns[shared + family], extras = column, extras + 1
            if extras != 1:
                break
            family += 1
        if family >= SMALLEST_FAMILY:
            _search_family(forest, context, columns[: shared + family], survives[first:][:family])
        first += family if family >= SMALLEST_FAMILY else 1
    return survives


@kernel
def _search_family(forest: Forest, context: RowContext, columns: Ints, survives: Bools) -> None:
    """Fill in `survives`. `columns` holds the shared columns, and then each set's extra."""
    box = whole_box(forest, columns[: -len(survives)])
    survives.fill(False)
    stack = [(restrict(forest, context, columns, box), box, np.ones(len(survives), np.bool_))]
    most, least = context.start.copy(), context.start.copy()
    boxes_left = BOXES_PER_SET * len(survives)
    while stack:
        parent_pieces, box, was_open = stack.pop()
        is_open = np.zeros(len(survives), np.bool_)
        for extra in range(len(survives)):
            is_open[extra] = was_open[extra] and not survives[extra]
        if not is_open.any():
            continue
        pieces, untagged, upper, lower, gains = _bound(parent_pieces, box, is_open, context.start)
        boxes_left -= 1
        for extra in range(len(survives)):
            for margin in range(len(upper)):
                most[margin] = upper[margin] + gains[extra, margin]
                least[margin] = lower[margin] + gains[extra, margin]
            is_open[extra] &= may_hit(most, context.rivals)
            # Splitting further cannot rule out a column that would do even at the box's worst.
            if is_open[extra] and (may_hit(least, context.rivals) or boxes_left <= 0):
                survives[extra], is_open[extra] = True, False
        if is_open.any():
            for half in split(Region(box, untagged, upper), upper, context.rivals, -1):
                stack.append((pieces, half, is_open))


@kernel
def _bound(
    parent_pieces: Ints, box: Ints, is_open: Bools, start: Ints
) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    """Return the pieces in `box`, the untagged ones, their bounds, and each extra's gain."""
    ends, margins = len(box), len(start)
    pieces, untagged = (
        np.empty(parent_pieces.shape, np.int64),
        np.empty(parent_pieces.shape, np.int64),
    )
    upper, lower = start.copy(), start.copy()
    gains = np.zeros((len(is_open), margins), np.int64)
    in_tree = np.zeros(len(is_open), np.int64)
    count = untagged_count = tree_start = untagged_start = 0
    for index in range(len(parent_pieces)):
        tag = parent_pieces[index, TAG]
        inside = tag < 0 or is_open[tag]
        for end in range(0, ends, 2):
            inside &= (parent_pieces[index, BOX + end] <= box[end + 1]) & (
                parent_pieces[index, BOX + end + 1] >= box[end]
            )
        if inside:
            for field in range(parent_pieces.shape[1]):
                pieces[count, field] = parent_pieces[index, field]
            count += 1
        if inside and tag < 0:
            for field in range(parent_pieces.shape[1]):
                untagged[untagged_count, field] = parent_pieces[index, field]
            untagged_count += 1
        if (
            index + 1 < len(parent_pieces)
            and parent_pieces[index + 1, TREE] == parent_pieces[index, TREE]
        ):
            continue
        for margin in range(margins):
            field, best, worst = BOX + ends + margin, LOWEST, -LOWEST
            for piece in range(untagged_start, untagged_count):
                best, worst = max(best, untagged[piece, field]), min(worst, untagged[piece, field])
            upper[margin] += best
            lower[margin] += worst
            for piece in range(tree_start, count):
                tag, gain = pieces[piece, TAG], pieces[piece, field] - best
                if gain > 0 and gain > in_tree[tag]:
                    gains[tag, margin] += gain - in_tree[tag]
                    in_tree[tag] = gain
            for piece in range(tree_start, count):
                in_tree[pieces[piece, TAG]] = 0
        tree_start, untagged_start = count, untagged_count
    return pieces[:count], untagged[:untagged_count], upper, lower, gains
