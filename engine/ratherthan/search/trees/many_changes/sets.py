"""List the sets of many columns that hit a tree model's target, each with a change that does."""

from collections.abc import Iterator, Sequence

import numpy as np

from ratherthan.arrays import Array, Ints
from ratherthan.search.bits import Masks, packed
from ratherthan.search.deadline import Deadline
from ratherthan.search.trees.many_changes.bounds import (
    COUNT,
    FRESH,
    LEAF,
    LEAST_SHARE,
    PAID,
    TREES,
    WHOLE_WEIGHT,
    Scratch,
)
from ratherthan.search.trees.many_changes.descent import DONE, FOUND, Ends, Stack, descend
from ratherthan.search.trees.many_changes.leaves import Leaves, blank_leaves, gather
from ratherthan.search.trees.structures import UNIT, Forest, RowContext, replay_hits

# The ends of leaves that may be held, before columns must take turns.
MOST_ENDS = 4_000_000
FIRST_LEVELS, FIRST_COPIES = 32, 4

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
    count = gather(forest, context, costs, size, leaves)
    deadline.check()
    ends = _blank_ends(forest, context.own, costs, size + len(given), count)
    known = np.zeros((0, leaves.needs.shape[1]), np.uint64)
    margins = np.arange(len(context.start))
    for raced in [margins] if context.need_all else margins[:, None]:
        aimed = leaves._replace(margins=leaves.margins[:count].take(raced, axis=1))
        stack = _root(
            aimed, context.start[raced] // UNIT, ends.limits, size, columns, given, visits
        )
        scratch = _blank_scratch(forest, aimed)
        while (outcome := descend(stack, aimed, ends, scratch, known, deadline.flag)) != DONE:
            if outcome != FOUND:
                deadline.check()
                stack = _grown(stack)
                continue
            counts, paid, low, high, *_ = np.split(stack.numbers[stack.height[0]], stack.edges)
            paid, low, high = paid[: counts[PAID]], low[: counts[PAID]], high[: counts[PAID]]
            cells = context.own[paid].clip(low, high)
            # Margins are rounded up, so a near tie may yet be lost.
            if replay_hits(forest, context, paid, cells):
                order = len(given) + paid[len(given) :].argsort()
                known = np.vstack([known, _mask(paid[order], known.shape[1])])
                yield tuple(paid[order].tolist()), tuple(cells[order].tolist())


def _blank_ends(forest: Forest, own: Ints, costs: Ints, slots: int, count: int) -> Ends:
    low, high = forest.limits[:, 0], np.minimum(forest.limits[:, 1], forest.cell_count - 1)
    # A column that is paid for and stays in its own cell might as well be kept.
    limits = np.column_stack([low + (low == own) * (costs > 0), high - (high == own) * (costs > 0)])
    lines = len(own) if len(own) * count <= MOST_ENDS else min(slots, len(own))
    lows, highs = np.empty((2, lines, count), np.int32)
    return Ends(lows, highs, np.full((lines, 3), -1), limits)


def _root(
    leaves: Leaves,
    start: Ints,
    limits: Ints,
    size: int,
    columns: Sequence[int],
    given: Sequence[int],
    visits: Ints,
) -> Stack:
    count, words = len(leaves.margins), leaves.needs.shape[1]
    paid = np.array([*given, *[0] * size], np.int64)
    counts = np.zeros(FRESH + 1, np.int64)
    counts[[COUNT, TREES, PAID]] = count, len(leaves.sizes), len(given)
    weights = np.full(len(start), WHOLE_WEIGHT // len(start))
    shares = np.full(len(limits), LEAST_SHARE)
    fields = counts, paid, *limits[paid].T, np.ones_like(paid), start, weights, shares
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


def _doubled(lines: Array) -> Array:
    doubled = np.empty((2 * len(lines), lines.shape[1]), lines.dtype)
    doubled[: len(lines)] = lines
    return doubled


def _mask(columns: Sequence[int] | Ints, words: int) -> Masks:
    members = np.zeros(64 * words, np.bool_)
    members[np.asarray(columns, np.int64)] = True
    return packed(members)[:words]
