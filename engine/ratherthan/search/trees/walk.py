"""Walk the trees from a row, and gather the leaves that some changes could reach."""

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.search.kernels import kernel
from ratherthan.search.sets import Masks
from ratherthan.search.trees.structures import (
    COLUMN,
    CUT,
    LEFT,
    RIGHT,
    Forest,
    Quest,
    goes_left,
    in_units,
)

# A *piece* is a leaf as one line: its tree, its box, then its margins. A *box* is the lowest and
# highest cell of each slot in turn, a *slot* being a place in the set of columns under study.
TREE, BOX = 0, 1


@kernel
def nearby_leaves(forest: Forest, quest: Quest, allowance: int) -> tuple[Ints, Masks, Ints, Ints]:
    """Return the fields of `Options`: each better leaf that is at most `allowance` changes away."""
    capacity = 32 * len(forest.roots)
    while True:
        group = np.empty(capacity, np.int64)
        masks = np.empty((capacity, (len(quest.own) + 63) // 64), np.uint64)
        gains = np.empty((capacity, len(quest.start)), np.int64)
        start = quest.start.copy()
        count = _fill_nearby(forest, quest, allowance, group, masks, gains, start)
        if count >= 0:
            return group[:count], masks[:count], gains[:count], start
        capacity *= 8


@kernel
def _fill_nearby(
    forest: Forest,
    quest: Quest,
    allowance: int,
    group: Ints,
    masks: Masks,
    gains: Ints,
    start: Ints,
) -> int:
    nodes, sides, values, cell_count = forest.nodes, forest.sides, forest.values, forest.cell_count
    own, odd_left, winners, losers = quest.own, quest.odd_left, quest.winners, quest.losers
    words, margins = masks.shape[1], len(start)
    stack = np.empty((forest.depth + 2, 2), np.int64)
    stack_masks = np.empty((forest.depth + 2, words), np.uint64)
    mask = np.empty(words, np.uint64)
    standing = np.empty(margins, np.int64)
    count = 0
    for tree, root in enumerate(forest.roots):
        stack[0, 0], stack[0, 1], height = root, 0, 1
        for word in range(words):
            stack_masks[0, word] = 0
        while height:
            height -= 1
            node, changes = stack[height, 0], stack[height, 1]
            for word in range(words):
                mask[word] = stack_masks[height, word]
            while nodes[node, COLUMN] >= 0:
                column = nodes[node, COLUMN]
                if own[column] == cell_count[column]:
                    left = odd_left[node]
                else:
                    left = goes_left(sides, nodes[node, CUT], own[column])
                bit = np.uint64(1) << np.uint64(column & 63)
                further = changes + (mask[column >> 6] & bit == 0)
                if further <= allowance:
                    stack[height, 0], stack[height, 1] = nodes[node, LEFT + left], further
                    for word in range(words):
                        stack_masks[height, word] = mask[word]
                    stack_masks[height, column >> 6] |= bit
                    height += 1
                node = nodes[node, RIGHT - left]
            if count == len(group):
                return -1
            leaf, better = nodes[node, CUT], False
            for margin in range(margins):
                value = in_units(
                    values[leaf, winners[margin]], values[leaf, losers[margin]], forest.scale
                )
                if changes == 0:  # the row's own leaf, which always comes first
                    standing[margin] = value
                    start[margin] += value
                gains[count, margin] = value - standing[margin]
                better |= value > standing[margin]
            group[count] = tree
            for word in range(words):
                masks[count, word] = mask[word]
            count += better
    return count


@kernel
def restrict(forest: Forest, quest: Quest, columns: Ints, box: Ints) -> Ints:
    """Return the pieces that tile `box` in each tree, all other columns keeping the row's values."""
    capacity = 16 * len(forest.roots)
    while True:
        pieces = np.empty((capacity, BOX + len(box) + len(quest.start)), np.int64)
        count = _fill_pieces(forest, quest, columns, box, pieces)
        if count >= 0:
            return pieces[:count]
        capacity *= 8


@kernel
def _fill_pieces(forest: Forest, quest: Quest, columns: Ints, box: Ints, pieces: Ints) -> int:
    nodes, sides, values, cell_count = forest.nodes, forest.sides, forest.values, forest.cell_count
    own, odd_left, winners, losers = quest.own, quest.odd_left, quest.winners, quest.losers
    slot_of = np.full(len(own), -1, np.int64)
    cells = 1
    for slot, column in enumerate(columns):
        slot_of[column] = slot
        cells += box[2 * slot + 1] - box[2 * slot]
    # Each waiting branch has cut at least one cell off the box, which bounds the stack.
    stack = np.empty((cells, 1 + len(box)), np.int64)
    current = np.empty(len(box), np.int64)
    count = 0
    for tree, root in enumerate(forest.roots):
        stack[0, 0], height = root, 1
        for end in range(len(box)):
            stack[0, 1 + end] = box[end]
        while height:
            height -= 1
            node = stack[height, 0]
            for end in range(len(box)):
                current[end] = stack[height, 1 + end]
            while nodes[node, COLUMN] >= 0:
                column, cut = nodes[node, COLUMN], nodes[node, CUT]
                slot, odd = slot_of[column], cell_count[column]
                low = own[column] if slot < 0 else current[2 * slot]
                left = odd_left[node] if low == odd else goes_left(sides, cut, low)
                if slot >= 0:
                    # Follow the first run of cells that go one way; the rest meet this node again.
                    high, last = current[2 * slot + 1], low
                    top = min(high, odd - 1)
                    if cut < 0:
                        while last < top and sides[~cut + last + 1] == left:
                            last += 1
                    elif low < odd:
                        last = min(cut - 1, top) if left else top
                    if last == odd - 1 and high == odd and odd_left[node] == left:
                        last = odd
                    if last < high:
                        stack[height, 0] = node
                        for end in range(len(box)):
                            stack[height, 1 + end] = current[end]
                        stack[height, 1 + 2 * slot] = last + 1
                        height += 1
                        current[2 * slot + 1] = last
                node = nodes[node, RIGHT - left]
            if count == len(pieces):
                return -1
            pieces[count, TREE] = tree
            for end in range(len(box)):
                pieces[count, BOX + end] = current[end]
            leaf = nodes[node, CUT]
            for margin in range(len(winners)):
                pieces[count, BOX + len(box) + margin] = in_units(
                    values[leaf, winners[margin]], values[leaf, losers[margin]], forest.scale
                )
            count += 1
    return count
