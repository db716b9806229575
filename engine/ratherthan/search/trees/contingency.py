"""Find the contingency after which the greatest share of one column's values tips the outcome.

Problem
    A *contingency* changes some other columns and still misses the target. Its *share* is the
    weight of the tipping column's values that would then hit. Resp needs the greatest share.
Method
    Branch and bound on boxes of the contingency's cells. The tipping column is the box's last
    dimension, and is never split. In a small box, two grids stand in for one large one: the
    *baseline* margins, with the tipping column at the row's value, and the *shifts*, a coarser grid
    of only the pieces that depend on that column. They are added only where the baseline misses.
    Where the row's `terms` are merged and make small grids, the trees are not walked at all.
Invariant
    A box is dropped only if it cannot hit, hits throughout with the column unchanged, or cannot
    beat the best share so far. So the last share is the greatest, unless the deadline has passed.
Cost
    At worst the product of all the columns' cell counts, for each set of columns.

A *cell* is a run of a column's values that no split divides, and a *piece* is a leaf with the box
of cells that leads to it.
"""

import numpy as np

from ratherthan.arrays import Floats, Ints
from ratherthan.search.deadline import is_raised
from ratherthan.search.kernels import kernel
from ratherthan.search.trees.reach import cheapest_cell, verdict_at, whole_box
from ratherthan.search.trees.regions import (
    LOWEST,
    Axes,
    Region,
    axes_of,
    may_hit,
    must_hit,
    narrow,
    next_grid_row,
    segment_of,
    split,
    strides_of,
    tabulate_margins,
    with_cells,
)
from ratherthan.search.trees.structures import (
    HIT,
    MISS,
    UNIT,
    UNSURE,
    Forest,
    RowContext,
    replay_hits,
)
from ratherthan.search.trees.terms import Terms, merged_region
from ratherthan.search.trees.walk import BOX, TREE, restrict

POINTS_PER_PIECE = 96
# Shares closer than this are equal but for the order in which their weights were added.
SAME_SHARE = 1e-12


@kernel
def best_contingency(
    forest: Forest,
    context: RowContext,
    terms: Terms,
    column: int,
    before: Floats,
    contingencies: Ints,
    above: float,
) -> tuple[int, Ints, float]:
    """Return the index of the best set in `contingencies`, its cells, and its share.

    The cells end with one of `column` that tips the outcome. The index is negative if no share is
    over `above`. `before` has two rows of running totals over the column's cells: the weight of the
    values that count, and their number.
    """
    last = contingencies.shape[1]
    columns, cells = np.full(last + 1, column, np.int64), np.zeros(last + 1, np.int64)
    winner = -1
    for index in range(len(contingencies)):
        if is_raised(context.flag):
            break
        for dim in range(last):
            columns[dim] = contingencies[index, dim]
        share = _best_share(forest, context, terms, columns, before, above, cells)
        if share > above:
            winner, above = index, share
    return winner, cells, above


@kernel
def _best_share(
    forest: Forest,
    context: RowContext,
    terms: Terms,
    columns: Ints,
    before: Floats,
    best: float,
    cells: Ints,
) -> float:
    """Search one set of columns. Return the new `best` share, and if it rose, fill in `cells`."""
    last = len(columns) - 1
    own, weight_before, box = context.own[columns[last]], before[0], whole_box(forest, columns)
    box = with_cells(box, last, min(box[-2], own), max(box[-1], own))
    region = merged_region(terms, context, columns, box)
    if len(region.pieces):
        # No term holds the row's own cell, so the baseline is the others, which come first.
        dependent, at_own = _dependent_pieces(region), with_cells(box, last, own, own)
        pinned = _pinned_pieces(region, own)
        fine, fine_points = axes_of(Region(at_own, pinned, region.settled))
        coarse, coarse_points = axes_of(dependent)
        if fine_points + coarse_points <= 4 * terms.most_points:
            baseline = Region(at_own, pinned[: len(pinned) - len(dependent.pieces)], region.settled)
            scores = tabulate_margins(baseline, fine, 0)
            shifts = tabulate_margins(dependent, coarse, last)
            return _scan_grids(
                forest, context, columns, scores, fine, shifts, coarse, before, best, cells
            )
    stack = [(Region(box, restrict(forest, context, columns, box), context.start), box)]
    while stack and not is_raised(context.flag):
        parent, box = stack.pop()
        region, upper, _ = narrow(parent, box)
        if not may_hit(upper, context.rivals):
            continue
        dependent = _dependent_pieces(region)
        if _helpful_weight(dependent, own, weight_before) <= best + SAME_SHARE:
            continue
        if not _may_beat(region, weight_before, best, context.rivals):
            continue
        baseline, _, lower = narrow(region, with_cells(box, last, own, own))
        if must_hit(lower, context.rivals, len(forest.roots)):
            continue
        # The baseline scores are read along every edge that either grid has.
        fine, fine_points = axes_of(
            Region(baseline.box, _pinned_pieces(region, own), baseline.settled)
        )
        coarse, coarse_points = axes_of(dependent)
        affordable = 1 + coarse.shape[last] + POINTS_PER_PIECE * len(region.pieces)
        if fine_points + coarse_points > affordable:
            for half in split(region, upper, context.rivals, last):
                stack.append((region, half))
            continue
        scores, shifts = (
            tabulate_margins(baseline, fine, 0),
            tabulate_margins(dependent, coarse, last),
        )
        best = _scan_grids(
            forest, context, columns, scores, fine, shifts, coarse, before, best, cells
        )
    return best


@kernel
def _pinned_pieces(region: Region, own: int) -> Ints:
    """Return a copy of the pieces with the last dimension narrowed to the cell `own`."""
    pieces = region.pieces.copy()
    for index in range(len(pieces)):
        pieces[index, BOX + len(region.box) - 2] = pieces[index, BOX + len(region.box) - 1] = own
    return pieces


@kernel
def _dependent_pieces(region: Region) -> Region:
    """Keep the pieces that depend on the tipping column: those that do not span its cells."""
    box, pieces = region.box, np.empty(region.pieces.shape, np.int64)
    all_pieces, low, count = region.pieces, BOX + len(region.box) - 2, 0
    for index in range(len(all_pieces)):
        if all_pieces[index, low] > box[-2] or all_pieces[index, low + 1] < box[-1]:
            for field in range(all_pieces.shape[1]):
                pieces[count, field] = all_pieces[index, field]
            count += 1
    return Region(box, pieces[:count], np.zeros(len(region.settled), np.int64))


@kernel
def _helpful_weight(dependent: Region, own: int, weight_before: Floats) -> float:
    """Bound the weight of the cells where a tree scores more than at the row's own; -1 if none."""
    pieces, low, count = dependent.pieces, BOX + len(dependent.box) - 2, len(weight_before) - 1
    # The helpful cells' span on each side of the row's own, as its first and one past its last.
    spans = np.array([[count, 0], [count, 0]])
    for index in range(len(pieces)):
        if pieces[index, low] <= own <= pieces[index, low + 1]:
            continue
        other, helps = index, False
        while other > 0 and pieces[other - 1, TREE] == pieces[index, TREE]:
            other -= 1
        while other < len(pieces) and pieces[other, TREE] == pieces[index, TREE] and not helps:
            meets = pieces[other, low] <= own <= pieces[other, low + 1]
            for end in range(BOX, low, 2):
                meets &= pieces[other, end] <= pieces[index, end + 1]
                meets &= pieces[index, end] <= pieces[other, end + 1]
            for field in range(low + 2, pieces.shape[1]):
                # A rounded leaf may be the greater of two that look equal.
                rounded = pieces[index, field] % UNIT
                helps |= meets and pieces[index, field] + rounded > pieces[other, field]
            other += 1
        if helps:
            side = int(pieces[index, low] > own)
            spans[side, 0] = min(spans[side, 0], pieces[index, low])
            spans[side, 1] = max(spans[side, 1], pieces[index, low + 1] + 1)
    weight = -1.0
    for side in range(2):
        if spans[side, 0] < spans[side, 1]:
            weight = (
                max(weight, 0.0) + weight_before[spans[side, 1]] - weight_before[spans[side, 0]]
            )
    return weight


@kernel
def _may_beat(region: Region, weight_before: Floats, best: float, rivals: int) -> bool:
    """Say whether the cells that hit may reach far enough down and up to outweigh `best`."""
    count = len(weight_before) - 1
    down = np.searchsorted(weight_before[1:count], weight_before[count] - best - SAME_SHARE)
    up = np.searchsorted(weight_before[1:count], best + SAME_SHARE)
    pieces, low = region.pieces, BOX + len(region.box) - 2
    downwards, upwards = region.settled.copy(), region.settled.copy()
    for margin in range(len(downwards)):
        best_down = best_up = LOWEST
        for index in range(len(pieces)):
            value = pieces[index, low + 2 + margin]
            best_down = max(best_down, value if pieces[index, low] <= down else LOWEST)
            best_up = max(best_up, value if pieces[index, low + 1] >= up else LOWEST)
            if index + 1 == len(pieces) or pieces[index + 1, TREE] != pieces[index, TREE]:
                downwards[margin] += best_down
                upwards[margin] += best_up
                best_down = best_up = LOWEST
    return may_hit(downwards, rivals) and may_hit(upwards, rivals)


@kernel
def _scan_grids(
    forest: Forest,
    context: RowContext,
    columns: Ints,
    scores: Ints,
    fine: Axes,
    shifts: Ints,
    coarse: Axes,
    before: Floats,
    best: float,
    cells: Ints,
) -> float:
    """Try every point of the baseline grid. Return the new `best` share, and fill in `cells`."""
    last, rivals, margins = len(columns) - 1, context.rivals, len(scores)
    own, count = context.own[columns[last]], before.shape[1] - 1
    shape, first, segments = fine.shape, fine.first, coarse.shape[last]
    coarse_first = coarse.first
    strides, _ = strides_of(coarse.shape, last)
    own_segment = segment_of(coarse.edges, coarse.edges_before, last, own)
    weights, counts = np.empty(segments), np.empty(segments, np.bool_)
    for segment in range(segments):
        low, past = coarse_first[last, segment], min(coarse_first[last, segment + 1], count)
        weights[segment] = before[0, past] - before[0, low]
        counts[segment] = segment != own_segment and before[1, past] > before[1, low]
    # With one margin, a row of shifts need not be tried again from a lower baseline score.
    tried = np.full(shifts.shape[1] // segments, LOWEST, np.int64)
    most_shift = _greatest_shifts(shifts, segments, own_segment)
    shift_rows = np.zeros(first.shape, np.int64)
    for dim in range(last):
        for segment in range(shape[dim]):
            along = segment_of(coarse.edges, coarse.edges_before, dim, first[dim, segment])
            shift_rows[dim, segment] = along * strides[dim] // segments

    index, trial = np.zeros(len(shape), np.int64), cells.copy()
    verdicts, tipped = np.empty(segments, np.int64), np.empty((margins, 1), np.int64)
    for row_start in range(0, scores.shape[1], shape[0]):
        outer = 0
        for dim in range(1, last):
            outer += shift_rows[dim, index[dim]]
        for inner in range(shape[0]):
            point, shift_row = row_start + inner, outer + shift_rows[0, inner]
            if scores[0, point] <= tried[shift_row]:
                continue
            for margin in range(margins):
                tipped[margin, 0] = scores[margin, point] + most_shift[margin, shift_row]
            if verdict_at(tipped, 0, rivals) == MISS:
                continue
            baseline = verdict_at(scores, point, rivals)
            if baseline == HIT:
                continue
            at, share, can_tip = shift_row * segments, 0.0, False
            for segment in range(segments):
                for margin in range(margins):
                    shift = shifts[margin, at + segment] - shifts[margin, at + own_segment]
                    tipped[margin, 0] = scores[margin, point] + shift
                verdicts[segment] = verdict_at(tipped, 0, rivals) if counts[segment] else MISS
                share += weights[segment] * (verdicts[segment] != MISS)
                can_tip |= verdicts[segment] != MISS
            if can_tip and share > best + SAME_SHARE:
                index[0] = inner
                for dim in range(last):
                    low, past = first[dim, index[dim]], first[dim, index[dim] + 1]
                    trial[dim] = cheapest_cell(forest, context, columns[dim], low, past - 1)[1]
                trial[last] = own
                if baseline == UNSURE and replay_hits(forest, context, columns, trial):
                    continue
                found = _confirm(forest, context, columns, coarse, verdicts, weights, trial)
                if found >= 0 and found > best + SAME_SHARE:
                    best = found
                    for dim in range(len(cells)):
                        cells[dim] = trial[dim]
                if found < share:  # a near tie was lost, which an equal score might win
                    continue
            if margins == 1:
                tried[shift_row] = scores[0, point]
        next_grid_row(index, shape, 0)
    return best


@kernel
def _greatest_shifts(shifts: Ints, segments: int, own_segment: int) -> Ints:
    """Return, by margin and row of `shifts`, the most that the tipping column can add."""
    greatest = np.empty((len(shifts), shifts.shape[1] // segments), np.int64)
    for margin in range(len(shifts)):
        for row in range(greatest.shape[1]):
            most = LOWEST
            for at in range(row * segments, (row + 1) * segments):
                most = max(most, shifts[margin, np.uint64(at)])
            greatest[margin, row] = most - shifts[margin, row * segments + own_segment]
    return greatest


@kernel
def _confirm(
    forest: Forest,
    context: RowContext,
    columns: Ints,
    coarse: Axes,
    verdicts: Ints,
    weights: Floats,
    trial: Ints,
) -> float:
    """Settle near ties. Return the true share, or -1; put the cheapest tipping cell in `trial`."""
    last = len(columns) - 1
    share, least, chosen = 0.0, np.inf, -1
    for segment in range(len(verdicts)):
        low = coarse.first[last, segment]
        past = min(coarse.first[last, segment + 1], forest.cell_count[columns[last]])
        if verdicts[segment] == MISS:
            continue
        effort, trial[last] = cheapest_cell(forest, context, columns[last], low, past - 1)
        if verdicts[segment] == HIT or replay_hits(forest, context, columns, trial):
            share += weights[segment]
            if effort < least:
                least, chosen = effort, trial[last]
    trial[last] = chosen
    return share if chosen >= 0 else -1.0
