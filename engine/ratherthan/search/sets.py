"""List the sets of columns that could win a target's margins, most promising first.

A model is seen as *groups* whose scores add up, such as trees. Each group has *options*, such as
leaves, and an option needs some columns to change. The bound takes each group's best option
within the columns chosen so far, plus the largest gains of the columns still to choose, an
option's gain being shared equally among the columns that it still needs.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ratherthan.arrays import Array, Bools, Ints
from ratherthan.search.bits import Masks, bit_count, bit_of, lowest_bit
from ratherthan.search.deadline import Deadline, is_raised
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


class _Path(NamedTuple):
    """The branch being explored, one line a level. It lives outside the kernel, which resumes."""

    depth: Ints
    chosen: Ints
    live: Ints
    live_count: Ints
    best: Ints  # each group's best gain with the columns chosen so far
    order: Ints  # the columns still free, best first
    viable: Bools
    width: Ints
    cursor: Ints


def candidate_sets(
    options: Options, size: int, columns: Sequence[int], need_all: bool, deadline: Deadline
) -> Iterator[Ints]:
    """Yield batches of all sets of `size` of the `columns` that the bound cannot rule out."""
    count, margins = options.gains.shape
    groups = int(options.group[-1]) + 1 if count else 0
    levels = size + 1
    path = _Path(
        depth=np.zeros(1, np.int64),
        chosen=np.empty(levels, np.int64),
        live=np.empty((levels, count), np.int64),
        live_count=np.empty(levels, np.int64),
        best=np.empty((levels, groups, margins), np.int64),
        order=np.empty((levels, len(columns)), np.int64),
        viable=np.empty((levels, len(columns)), np.bool_),
        width=np.empty(levels, np.int64),
        cursor=np.empty(levels, np.int64),
    )
    path.order[0] = columns
    batch = FIRST_BATCH
    while path.depth[0] >= 0:
        sets = _advance(options, path, need_all, batch, deadline.flag)
        if len(sets):
            yield sets
        if path.depth[0] >= 0:
            deadline.check()
        batch = min(4 * batch, LARGEST_BATCH)


@kernel
def _advance(options: Options, path: _Path, need_all: bool, batch: int, flag: Array) -> Ints:
    size = len(path.chosen) - 1
    sets = np.empty((batch, size), np.int64)
    found = 0
    depth = path.depth[0]
    if depth == 0:
        # Level 0 stands for the whole problem, before any bound.
        for option in range(len(options.group)):
            path.live[0, option] = option
        path.live_count[0], path.width[0], path.cursor[0] = (
            len(options.group),
            path.order.shape[1],
            0,
        )
        path.best[0].fill(0)
        depth += 1
        _expand(options, path, depth, need_all)
    while depth > 0 and found < batch and not is_raised(flag):
        branch = path.cursor[depth]
        if branch == path.width[depth]:
            depth -= 1
            continue
        path.cursor[depth] += 1
        if not path.viable[depth, branch]:
            continue
        path.chosen[depth] = path.order[depth, branch]
        if depth < size:
            depth += 1
            _expand(options, path, depth, need_all)
            continue
        for level in range(1, size + 1):
            place = 0
            for other in range(1, size + 1):
                place += path.chosen[other] < path.chosen[level]
            sets[found, place] = path.chosen[level]
        found += 1
    path.depth[0] = depth if depth > 0 else -1
    return sets[:found]


@kernel
def _expand(options: Options, path: _Path, depth: int, need_all: bool) -> None:
    """Rank the columns for the choice at `depth`. Those passed over above stay out."""
    left = len(path.chosen) - depth
    free = path.order[depth - 1, path.cursor[depth - 1] : path.width[depth - 1]]
    total, gain = _gains(options, path, depth, free)
    margins = len(total)

    # Branch on the margin that is hardest to win, or for "any" on the easiest.
    leading = 0
    for margin in range(margins):
        if (total[margin] < total[leading]) == need_all:
            leading = margin
    order = path.order[depth]
    for count, column in enumerate(free):
        place = count
        while place > 0 and gain[order[place - 1], leading] < gain[column, leading]:
            order[place] = order[place - 1]
            place -= 1
        order[place] = column
    path.width[depth], path.cursor[depth] = len(free), 0

    largest = np.zeros((margins, left), np.int64)
    for branch in range(len(free) - 1, -1, -1):
        won = 0
        for margin in range(margins):
            carried = gain[order[branch], margin]
            bound = total[margin] + carried
            for rank in range(left - 1):
                bound += largest[margin, rank]
                if carried > largest[margin, rank]:
                    carried, largest[margin, rank] = largest[margin, rank], carried
            won += bound >= 0
        enough = won == margins if need_all else won > 0
        path.viable[depth, branch] = enough and len(free) - branch >= left


@kernel
def _gains(options: Options, path: _Path, depth: int, free: Ints) -> tuple[Ints, Ints]:
    """Keep the options still in reach; return the bound so far and each column's gain."""
    group, masks, gains = options.group, options.masks, options.gains
    words, margins = masks.shape[1], gains.shape[1]
    left = len(path.chosen) - depth
    is_free, allowed = np.zeros(words, np.uint64), np.zeros(words, np.uint64)
    for column in free:
        is_free[column >> 6] |= bit_of(column)
        allowed[column >> 6] = is_free[column >> 6]
    for column in path.chosen[1:depth]:
        allowed[column >> 6] |= bit_of(column)

    above, live, best = path.live[depth - 1], path.live[depth], path.best[depth]
    best_above = path.best[depth - 1]
    for member in range(len(best)):
        for margin in range(margins):
            best[member, margin] = best_above[member, margin]
    lacking = np.empty(path.live_count[depth - 1], np.int64)
    count = 0
    for index in range(path.live_count[depth - 1]):
        option = above[index]
        barred, lacks = np.uint64(0), 0
        for word in range(words):
            barred |= masks[option, word] & ~allowed[word]
            lacks += bit_count(masks[option, word] & is_free[word])
        if barred == 0 and lacks == 0:
            for margin in range(margins):
                best[group[option], margin] = max(
                    best[group[option], margin], gains[option, margin]
                )
        live[count], lacking[count] = option, lacks
        count += (barred == 0) & (lacks > 0) & (lacks <= left)

    gain = np.zeros((64 * words, margins), np.int64)
    in_group = np.zeros((64 * words, margins), np.int64)
    last_group = np.full((64 * words, margins), -1, np.int64)
    kept = 0
    for index in range(count):
        option, useful = live[index], False
        member = group[option]
        for margin in range(margins):
            share = gains[option, margin] - best[member, margin]
            if share <= 0:
                continue
            useful = True
            if lacking[index] > 1:
                share = int(share / lacking[index]) + SHARING_SLACK
            for word in range(words):
                bits = masks[option, word] & is_free[word]
                while bits:
                    column = 64 * word + lowest_bit(bits)
                    bits &= bits - np.uint64(1)
                    before = in_group[column, margin] * (last_group[column, margin] == member)
                    after = max(before, share)
                    gain[column, margin] += after - before
                    in_group[column, margin], last_group[column, margin] = after, member
        live[kept] = option
        kept += useful
    path.live_count[depth] = kept

    total = options.start.copy()
    for member in range(len(best)):
        for margin in range(margins):
            total[margin] += best[member, margin]
    return total, gain
