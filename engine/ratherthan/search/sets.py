"""List the sets of columns whose change could hit the target, most promising first.

Problem
    The model is a sum over *groups*, such as trees, each of which contributes one of its
    *options*, such as leaves. An option needs some columns to change. List every set of k columns
    that might win the target's margins. An additive model has one group and one option a column.
Method
    Depth-first search, choosing one column at each level. A branch's bound is each group's best
    option within the columns chosen so far, plus the largest gains of as many columns as are
    still to choose. An option's gain is shared equally among the columns that it still needs.
Invariant
    The bound never underestimates, so no set that can hit is left out. A listed set may still
    miss, as the bound ignores which values each option needs.
Cost
    At worst all C(columns, k) sets, with one pass over the remaining options for each branch.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ratherthan.arrays import Array, Bools, Ints
from ratherthan.search.bits import Masks, bit_count, bit_of, lowest_bit
from ratherthan.search.deadline import Deadline, is_raised
from ratherthan.search.deciding import deciding
from ratherthan.search.kernels import kernel

FIRST_BATCH = 8
LARGEST_BATCH = 2048
# Covers the rounding of a gain, which is below 2**60, when it is shared in floating point.
SHARING_SLACK = 512


class Options(NamedTuple):
    """A margin is won when `start` plus at most one gain from each group is 0 or more."""

    group: Ints  # ascending
    masks: Masks  # the columns that each option needs
    gains: Ints
    start: Ints


class _State(NamedTuple):
    """The current branch, with a row for each level. The kernel resumes from it after a batch."""

    depth: Ints  # one number, which is -1 when the search is over
    chosen: Ints  # the column chosen at this level
    remaining: Ints  # the options that further columns could still unlock
    remaining_count: Ints
    best: Ints  # each group's best gain with the columns chosen so far
    order: Ints  # the columns still free, best first
    viable: Bools  # whether each of those passes the bound
    width: Ints  # how many columns are free
    cursor: Ints  # the next of them to try


def candidate_sets(
    options: Options, size: int, columns: Sequence[int], rivals: int, deadline: Deadline
) -> Iterator[Ints]:
    """Yield batches of all sets of `size` of the `columns` that the bound cannot rule out."""
    count, margins = options.gains.shape
    groups = int(options.group[-1]) + 1 if count else 0
    levels = size + 1
    state = _State(
        depth=np.zeros(1, np.int64),
        chosen=np.empty(levels, np.int64),
        remaining=np.empty((levels, count), np.int64),
        remaining_count=np.empty(levels, np.int64),
        best=np.empty((levels, groups, margins), np.int64),
        order=np.empty((levels, len(columns)), np.int64),
        viable=np.empty((levels, len(columns)), np.bool_),
        width=np.empty(levels, np.int64),
        cursor=np.empty(levels, np.int64),
    )
    state.order[0] = columns
    batch = FIRST_BATCH
    while state.depth[0] >= 0:
        sets = _advance(options, state, rivals, batch, deadline.flag)
        if len(sets):
            yield sets
        if state.depth[0] >= 0:
            deadline.check()
        batch = min(4 * batch, LARGEST_BATCH)


@kernel
def _advance(options: Options, state: _State, rivals: int, batch: int, flag: Array) -> Ints:
    """Resume the search until it has `batch` sets, ends, or runs out of time; return the sets."""
    size = len(state.chosen) - 1
    sets = np.empty((batch, size), np.int64)
    found = 0
    depth = state.depth[0]
    if depth == 0:
        # Level 0 stands for the whole problem, before any bound.
        for option in range(len(options.group)):
            state.remaining[0, option] = option
        state.remaining_count[0] = len(options.group)
        state.width[0], state.cursor[0] = state.order.shape[1], 0
        state.best[0].fill(0)
        depth += 1
        _expand(options, state, depth, rivals)
    while depth > 0 and found < batch and not is_raised(flag):
        branch = state.cursor[depth]
        if branch == state.width[depth]:
            depth -= 1
            continue
        state.cursor[depth] += 1
        if not state.viable[depth, branch]:
            continue
        state.chosen[depth] = state.order[depth, branch]
        if depth < size:
            depth += 1
            _expand(options, state, depth, rivals)
            continue
        # Write the set in ascending order.
        for level in range(1, size + 1):
            rank = 0
            for other in range(1, size + 1):
                rank += state.chosen[other] < state.chosen[level]
            sets[found, rank] = state.chosen[level]
        found += 1
    state.depth[0] = depth if depth > 0 else -1
    return sets[:found]


@kernel
def _expand(options: Options, state: _State, depth: int, rivals: int) -> None:
    """Rank and bound the columns for the choice at `depth`, leaving out those already tried."""
    to_choose = len(state.chosen) - depth
    free = state.order[depth - 1, state.cursor[depth - 1] : state.width[depth - 1]]
    total, gain = _gains(options, state, depth, free)
    margins = len(total)

    leading, order = deciding(total, rivals), state.order[depth]
    for count, column in enumerate(free):
        at = count
        while at > 0 and gain[order[at - 1], leading] < gain[column, leading]:
            order[at] = order[at - 1]
            at -= 1
        order[at] = column
    state.width[depth], state.cursor[depth] = len(free), 0

    # A column is completed only by those after it, so go backwards and track their largest gains.
    largest, bounds = np.zeros((margins, to_choose), np.int64), np.empty(margins, np.int64)
    for branch in range(len(free) - 1, -1, -1):
        for margin in range(margins):
            carried = gain[order[branch], margin]
            bound = total[margin] + carried
            for rank in range(to_choose - 1):
                bound += largest[margin, rank]
                if carried > largest[margin, rank]:
                    carried, largest[margin, rank] = largest[margin, rank], carried
            bounds[margin] = bound
        enough = bounds[deciding(bounds, rivals)] >= 0
        state.viable[depth, branch] = enough and len(free) - branch >= to_choose


@kernel
def _gains(options: Options, state: _State, depth: int, free: Ints) -> tuple[Ints, Ints]:
    """Keep the options still in reach; return the bound so far and each column's gain."""
    group, masks, gains = options.group, options.masks, options.gains
    words, margins = masks.shape[1], gains.shape[1]
    to_choose = len(state.chosen) - depth
    is_free, allowed = np.zeros(words, np.uint64), np.zeros(words, np.uint64)
    for column in free:
        is_free[column >> 6] |= bit_of(column)
        allowed[column >> 6] = is_free[column >> 6]
    for column in state.chosen[1:depth]:
        allowed[column >> 6] |= bit_of(column)

    parent_options, remaining, best = (
        state.remaining[depth - 1],
        state.remaining[depth],
        state.best[depth],
    )
    parent_best = state.best[depth - 1]
    for group_index in range(len(best)):
        for margin in range(margins):
            best[group_index, margin] = parent_best[group_index, margin]
    missing_counts = np.empty(state.remaining_count[depth - 1], np.int64)
    count = 0
    for index in range(state.remaining_count[depth - 1]):
        option = parent_options[index]
        forbidden, missing = np.uint64(0), 0
        for word in range(words):
            forbidden |= masks[option, word] & ~allowed[word]
            missing += bit_count(masks[option, word] & is_free[word])
        if forbidden == 0 and missing == 0:
            for margin in range(margins):
                best[group[option], margin] = max(
                    best[group[option], margin], gains[option, margin]
                )
        remaining[count], missing_counts[count] = option, missing
        count += (forbidden == 0) & (missing > 0) & (missing <= to_choose)

    # A column's gain is the sum, over the groups, of its greatest share in any one option.
    gain = np.zeros((64 * words, margins), np.int64)
    in_group = np.zeros((64 * words, margins), np.int64)
    last_group = np.full((64 * words, margins), -1, np.int64)
    kept = 0
    for index in range(count):
        option, useful = remaining[index], False
        group_index = group[option]
        for margin in range(margins):
            share = gains[option, margin] - best[group_index, margin]
            if share <= 0:
                continue
            useful = True
            if missing_counts[index] > 1:
                share = int(share / missing_counts[index]) + SHARING_SLACK
            for word in range(words):
                bits = masks[option, word] & is_free[word]
                while bits:
                    column = 64 * word + lowest_bit(bits)
                    bits &= bits - np.uint64(1)
                    before = in_group[column, margin] * (last_group[column, margin] == group_index)
                    after = max(before, share)
                    gain[column, margin] += after - before
                    in_group[column, margin], last_group[column, margin] = after, group_index
        remaining[kept] = option
        kept += useful
    state.remaining_count[depth] = kept

    total = options.start.copy()
    for group_index in range(len(best)):
        for margin in range(margins):
            total[margin] += best[group_index, margin]
    return total, gain
