"""Rule out, in one search, many sets that differ in just one column.

The shared columns are boxed and split as usual. Each set's *extra* column is left free, so its
bound is the box's plus the most that the column could add in each tree.
"""

import numpy as np

from ratherthan.arrays import Bools, Ints
from ratherthan.search.deadline import is_raised
from ratherthan.search.kernels import kernel, runtime
from ratherthan.search.sets import FIRST_BATCH
from ratherthan.search.trees.reach import whole_box
from ratherthan.search.trees.regions import LOWEST, Region, split
from ratherthan.search.trees.structures import Forest, RowContext
from ratherthan.search.trees.walk import BOX, TAG, TREE, restrict

SMALLEST_FAMILY = 10
BOXES_A_SET = 4


@kernel
def discard_unreachable_sets(forest: Forest, context: RowContext, sets: Ints) -> Bools:
    """Mark the sets that still need a search of their own. Relatives stand next to each other."""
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
            _sift_family(forest, context, columns[: shared + family], survives[first:][:family])
        first += family if family >= SMALLEST_FAMILY else 1
    return survives


@kernel
def _sift_family(forest: Forest, context: RowContext, columns: Ints, survives: Bools) -> None:
    box = whole_box(forest, columns[: -len(survives)])
    survives.fill(False)
    stack = [(restrict(forest, context, columns, box), box, np.ones(len(survives), np.bool_))]
    patience = BOXES_A_SET * len(survives)
    while stack:
        above, box, was_open = stack.pop()
        is_open = np.zeros(len(survives), np.bool_)
        for extra in range(len(survives)):
            is_open[extra] = was_open[extra] and not survives[extra]
        if not is_open.any():
            continue
        pieces, own, upper, lower, gains = _bound(above, box, is_open, context.start)
        patience -= 1
        for extra in range(len(survives)):
            possible = certain = 0
            for margin in range(len(upper)):
                possible += upper[margin] + gains[extra, margin] >= 0
                certain += lower[margin] + gains[extra, margin] >= 0
            needed = len(upper) if context.need_all else 1
            is_open[extra] &= possible >= needed
            # Splitting further cannot rule out a column that would do even at the box's worst.
            if is_open[extra] and (certain >= needed or patience <= 0):
                survives[extra], is_open[extra] = True, False
        if is_open.any():
            for half in split(Region(box, own, upper), upper, context.need_all, runtime(-1)):
                stack.append((pieces, half, is_open))


@kernel
def _bound(
    above: Ints, box: Ints, is_open: Bools, start: Ints
) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    """Return the pieces in `box`, the untagged ones, their bounds, and each extra's gain."""
    ends, margins = len(box), len(start)
    pieces, own = np.empty(above.shape, np.int64), np.empty(above.shape, np.int64)
    upper, lower = start.copy(), start.copy()
    gains = np.zeros((len(is_open), margins), np.int64)
    in_tree = np.zeros(len(is_open), np.int64)
    count = own_count = tree_start = own_start = 0
    for index in range(len(above)):
        tag = above[index, TAG]
        inside = tag < 0 or is_open[tag]
        for end in range(0, ends, 2):
            inside &= (above[index, BOX + end] <= box[end + 1]) & (
                above[index, BOX + end + 1] >= box[end]
            )
        if inside:
            for field in range(above.shape[1]):
                pieces[count, field] = above[index, field]
            count += 1
        if inside and tag < 0:
            for field in range(above.shape[1]):
                own[own_count, field] = above[index, field]
            own_count += 1
        if index + 1 < len(above) and above[index + 1, TREE] == above[index, TREE]:
            continue
        for margin in range(margins):
            field, best, worst = BOX + ends + margin, LOWEST, -LOWEST
            for piece in range(own_start, own_count):
                best, worst = max(best, own[piece, field]), min(worst, own[piece, field])
            upper[margin] += best
            lower[margin] += worst
            for piece in range(tree_start, count):
                tag, gain = pieces[piece, TAG], pieces[piece, field] - best
                if gain > 0 and gain > in_tree[tag]:
                    gains[tag, margin] += gain - in_tree[tag]
                    in_tree[tag] = gain
            for piece in range(tree_start, count):
                in_tree[pieces[piece, TAG]] = 0
        tree_start, own_start = count, own_count
    return pieces[:count], own[:own_count], upper, lower, gains
