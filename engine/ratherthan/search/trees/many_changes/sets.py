"""List the sets of many columns that hit a tree model's target, each with a change that does.

This drives the kernel in `descent`: it allocates the arrays, grows the stack when it is full, and
confirms each box that the kernel finds in the library's own arithmetic. Where winning any one
margin would do, each margin gets a search of its own.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ratherthan.arrays import Array, Ints
from ratherthan.search.bits import Masks, packed
from ratherthan.search.deadline import Deadline
from ratherthan.search.trees.many_changes.bounds import (
    CHANGED,
    COUNT,
    LEAF,
    LEAST_SHARE,
    TREES,
    UNTIL_REWEIGHT,
    WHOLE_WEIGHT,
    Scratch,
)
from ratherthan.search.trees.many_changes.descent import DONE, FOUND, CellRanges, Stack, descend
from ratherthan.search.trees.many_changes.leaves import Leaves, blank_leaves, list_leaves
from ratherthan.search.trees.structures import UNIT, Forest, RowContext, replay_hits

# The leaves' ranges of cells are cached for every column, up to this many ranges in all.
MAX_CACHED_RANGES = 4_000_000
# The stack starts with room for this many nodes, and this many copies of all the leaves.
FIRST_LEVELS, FIRST_COPIES = 32, 4

# The changed columns, ascending, and their cells.
Hit = tuple[tuple[int, ...], tuple[int, ...]]


def hitting_sets(
    forest: Forest,
    context: RowContext,
    size: int,
    columns: Sequence[int],
    given: Sequence[int],
    deadline: Deadline,
    visits: Ints,
) -> Iterator[Hit]:
    """Yield sets of up to `size` columns that hit, with their cells. No smallest one is left out.

    The `given` columns change too, uncounted and unlisted. Their limits must cover their own cell.
    `visits` counts the nodes searched.
    """
    costs = np.full(len(context.own), size + 1)
    costs[list(columns)], costs[list(given)] = 1, 0
    leaves = blank_leaves(forest, len(context.start))
    count = list_leaves(forest, context, costs, size, leaves)
    deadline.check()
    ranges = _blank_ranges(forest, context.own, costs, size + len(given), count)
    known = np.zeros((0, leaves.needs.shape[1]), np.uint64)
    for group in np.arange(len(context.start)).reshape(-1, context.rivals):
        group_leaves = leaves._replace(margins=leaves.margins[:count].take(group, axis=1))
        stack = _root(
            group_leaves, context.start[group] // UNIT, ranges.limits, size, columns, given, visits
        )
        scratch = _blank_scratch(forest, group_leaves)
        while (
            outcome := descend(stack, group_leaves, ranges, scratch, known, deadline.flag)
        ) != DONE:
            if outcome != FOUND:
                deadline.check()
                stack = _grown(stack)
                continue
            counts, changed, low, high, *_ = np.split(stack.numbers[stack.height[0]], stack.edges)
            changed, low, high = (
                changed[: counts[CHANGED]],
                low[: counts[CHANGED]],
                high[: counts[CHANGED]],
            )
            cells = context.own[changed].clip(low, high)
            # Margins are rounded up, so a near tie may yet be lost.
            if replay_hits(forest, context, changed, cells):
                order = len(given) + changed[len(given) :].argsort()
                known = np.vstack([known, _mask(changed[order], known.shape[1])])
                yield tuple(changed[order].tolist()), tuple(cells[order].tolist())


def _blank_ranges(forest: Forest, own: Ints, costs: Ints, dims: int, count: int) -> CellRanges:
    low, high = forest.limits[:, 0], np.minimum(forest.limits[:, 1], forest.cell_count - 1)
    # A counted column that stays in its own cell might as well be kept, so trim that cell.
    is_counted = costs > 0
    low = np.where(is_counted & (low == own), low + 1, low)
    high = np.where(is_counted & (high == own), high - 1, high)
    limits = np.column_stack([low, high])
    rows = len(own) if len(own) * count <= MAX_CACHED_RANGES else min(dims, len(own))
    lows, highs = np.empty((2, rows, count), np.int32)
    return CellRanges(lows, highs, np.full((rows, 3), -1), limits)


def _root(
    leaves: Leaves,
    start: Ints,
    limits: Ints,
    size: int,
    columns: Sequence[int],
    given: Sequence[int],
    visits: Ints,
) -> Stack:
    """Return a stack that holds the root node, in which only the `given` columns are changed."""
    count, words = len(leaves.margins), leaves.needs.shape[1]
    changed = np.array([*given, *[0] * size], np.int64)
    counts = np.zeros(UNTIL_REWEIGHT + 1, np.int64)
    counts[[COUNT, TREES, CHANGED]] = count, len(leaves.sizes), len(given)
    weights = np.full(len(start), WHOLE_WEIGHT // len(start))
    shares = np.full(len(limits), LEAST_SHARE)
    fields = (
        counts,
        changed,
        limits[changed, 0],
        limits[changed, 1],
        np.ones_like(changed),
        start,
        weights,
        shares,
    )
    numbers = np.tile(np.concatenate([*fields, leaves.sizes]), (FIRST_LEVELS, 1))
    masks = np.zeros((FIRST_LEVELS, 2 * words), np.uint64)
    masks[0, :words] = _mask(columns, words)
    live = np.zeros((FIRST_COPIES * count, 3), np.int64)
    live[:count, LEAF] = np.arange(count)
    return Stack(np.ones(1, np.int64), visits, numbers, np.cumsum([*map(len, fields)]), masks, live)


def _blank_scratch(forest: Forest, leaves: Leaves) -> Scratch:
    columns, cells = len(forest.cell_count), forest.cell_count.max() + 1
    return Scratch(
        bases=np.empty(len(forest.roots), np.int64),
        gains=np.empty(columns, np.int64),
        in_tree=np.zeros(columns, np.int64),
        ranked=np.empty(columns + 1, np.int64),
        touched=np.zeros(leaves.needs.shape[1], np.uint64),
        sums=np.empty(leaves.margins.shape[1], np.int64),
        if_below=np.empty(cells, np.int64),
        if_above=np.empty(cells, np.int64),
    )


def _grown(stack: Stack) -> Stack:
    """Double whichever part of the stack is full."""
    if stack.height[0] == len(stack.numbers):
        return stack._replace(numbers=_doubled(stack.numbers), masks=_doubled(stack.masks))
    return stack._replace(live=_doubled(stack.live))


def _doubled(rows: Array) -> Array:
    doubled = np.empty((2 * len(rows), rows.shape[1]), rows.dtype)
    doubled[: len(rows)] = rows
    return doubled


def _mask(columns: Sequence[int] | Ints, words: int) -> Masks:
    members = np.zeros(64 * words, np.bool_)
    members[np.asarray(columns, np.int64)] = True
    return packed(members)[:words]
