"""Find a change of some columns that hits the target, and the ranges around it."""

import numpy as np

from ratherthan.arrays import Bools, Floats, Ints
from ratherthan.search.deadline import is_raised
from ratherthan.search.kernels import inlined, kernel, runtime
from ratherthan.search.trees.regions import (
    Axes,
    Region,
    axes_of,
    may_hit,
    must_hit,
    narrow,
    paint,
    split,
    step,
    with_slot,
)
from ratherthan.search.trees.structures import (
    HIT,
    MISS,
    UNSURE,
    Forest,
    RowContext,
    cell_at,
    combine,
    judge,
    replay_hits,
)
from ratherthan.search.trees.walk import restrict

# Painting a grid of this many points a piece costs about as much as a few more splits.
POINTS_PER_PIECE = 24
# Boxes to open for a cheaper change, or a wider range. A count, so that answers repeat.
PATIENCE = 6
WIDENING_PATIENCE = 400
# Neighbouring boxes are judged on one walk of the trees.
BOXES_A_WALK = 32


@kernel
def whole_box(forest: Forest, columns: Ints) -> Ints:
    """Return the box of all the cells that changes to `columns` may take."""
    box = np.zeros(2 * len(columns), np.int64)
    for slot, column in enumerate(columns):
        box[2 * slot] = forest.limits[column, 0]
        box[2 * slot + 1] = min(forest.limits[column, 1], forest.cell_count[column] - 1)
    return box


@inlined
def cheapest(
    forest: Forest, context: RowContext, column: int, low: int, high: int
) -> tuple[float, int]:
    """Return the least effort among some cells of a column, and its cell."""
    rank_low, rank_high, own = forest.rank_low, forest.rank_high, context.own_rank[column]
    first = forest.first_cell[column]
    if own > 0 and context.own[column] < forest.cell_count[column]:
        # Only a number has a rank above 0, and its nearest cell is its cheapest.
        low = high = min(max(context.own[column], low), high)
    least, chosen = np.inf, low
    for cell in range(low, high + 1):
        effort = max(rank_low[first + cell] - own, own - rank_high[first + cell], 0.0)
        if effort < least or (effort == least and cell <= context.own[column]):
            least, chosen = effort, cell
    return least, chosen


@inlined
def verdict_at(grid: Ints, point: int, need_all: bool) -> int:
    """Judge all margins at one point of a painted grid."""
    verdict = judge(grid[0, point])
    for margin in range(1, len(grid)):
        verdict = combine(verdict, judge(grid[margin, point]), need_all)
    return verdict


@kernel
def reach_next(
    forest: Forest, context: RowContext, sets: Ints, begin: int, minimise_effort: bool
) -> tuple[int, Ints]:
    """Return the first set from `begin` on that hits, and its cells; past the last if none does."""
    cells = np.zeros(sets.shape[1], np.int64)
    for index in range(begin, len(sets)):
        if _reach(forest, context, sets[index], PATIENCE * minimise_effort, cells):
            return index, cells
    return len(sets), cells


@kernel
def _reach(forest: Forest, context: RowContext, columns: Ints, patience: int, cells: Ints) -> bool:
    if is_raised(context.flag):
        return False
    box = whole_box(forest, columns)
    stack = [(Region(box, restrict(forest, context, columns, box), context.start), box)]
    least = np.inf
    while stack and patience >= 0 and not is_raised(context.flag):
        parent, box = stack.pop()
        if least < np.inf and _least_effort(forest, context, columns, box) >= least:
            continue
        region, upper, _ = narrow(parent, box)
        if may_hit(upper, context.need_all):
            axes, points = axes_of(region)
            if points <= 1 + POINTS_PER_PIECE * len(region.pieces):
                least = _scan(forest, context, columns, region, axes, least, cells)
            else:
                for half in split(region, upper, context.need_all, runtime(-1)):
                    stack.append((region, half))
        patience -= least < np.inf
    return bool(least < np.inf)


@kernel
def _least_effort(forest: Forest, context: RowContext, columns: Ints, box: Ints) -> float:
    total = 0.0
    for slot, column in enumerate(columns):
        total += cheapest(forest, context, column, box[2 * slot], box[2 * slot + 1])[0]
    return total


@kernel
def _scan(
    forest: Forest,
    context: RowContext,
    columns: Ints,
    region: Region,
    axes: Axes,
    least: float,
    cells: Ints,
) -> float:
    """Put the region's cheapest hit in `cells`, if it costs under `least`; return the new least."""
    shape, inner = axes.shape, runtime(0)
    grid = paint(region, axes, inner)
    efforts: Floats = np.empty(axes.first.shape)
    choices = np.empty(axes.first.shape, np.int64)
    for slot, column in enumerate(columns):
        for segment in range(shape[slot]):
            low, past = axes.first[slot, segment], axes.first[slot, segment + 1]
            efforts[slot, segment], choices[slot, segment] = cheapest(
                forest, context, column, low, past - 1
            )
    place, trial = np.zeros(len(shape), np.int64), cells.copy()
    for line in range(0, grid.shape[1], shape[0]):
        outer = 0.0
        for slot in range(1, len(shape)):
            outer += efforts[slot, place[slot]]
        for segment in range(shape[0]):
            verdict = verdict_at(grid, line + segment, context.need_all)
            if verdict == MISS or outer + efforts[0, segment] >= least:
                continue
            place[0] = segment
            for slot in range(len(shape)):
                trial[slot] = choices[slot, place[slot]]
            if verdict == HIT or replay_hits(forest, context, columns, trial):
                least = outer + efforts[0, segment]
                for slot in range(len(shape)):
                    cells[slot] = trial[slot]
        step(place, shape, inner)
    return least


@kernel
def judge_boxes(forest: Forest, context: RowContext, columns: Ints, boxes: Ints) -> Ints:
    """Judge boxes of cells by their bounds alone, or by one point if no tree varies in them."""
    verdicts = np.empty(len(boxes), np.int64)
    for first in range(0, len(boxes), BOXES_A_WALK):
        batch, hull = boxes[first : first + BOXES_A_WALK], boxes[first].copy()
        for box in batch:
            for end in range(0, len(hull), 2):
                hull[end] = min(hull[end], box[end])
                hull[end + 1] = max(hull[end + 1], box[end + 1])
        whole = Region(hull, restrict(forest, context, columns, hull), context.start)
        for index in range(len(batch)):
            region, upper, lower = narrow(whole, batch[index].copy())
            verdict = UNSURE if may_hit(upper, context.need_all) else MISS
            if must_hit(lower, context.need_all, len(forest.roots)):
                verdict = HIT
            elif verdict == UNSURE and not len(region.pieces):
                verdict = (
                    HIT if replay_hits(forest, context, columns, region.box[::2].copy()) else MISS
                )
            verdicts[first + index] = verdict
    return verdicts


@kernel
def safe_runs(forest: Forest, context: RowContext, asked: Ints, slot: int) -> tuple[Ints, Ints]:
    """Return, for each change, the runs of one slot's positions that hit throughout its boxes.

    `asked` holds change after change: whether to keep only the run around the boxes' own, the
    numbers of its columns and boxes, the columns, and the boxes of positions. The runs come with
    the end of each change's. A change whose proof takes too long has none.
    """
    edges, ends = [0][:0], np.empty(len(asked), np.int64)
    at = changes = 0
    while at < len(asked) and not is_raised(context.flag):
        contiguous, size, boxes = asked[at], asked[at + 1], asked[at + 2]
        columns, at = asked[at + 3 : at + 3 + size], at + 3 + size
        positions = asked[at : at + 2 * size * boxes]
        safe = _safe_cells(forest, context, columns, positions, slot, contiguous == 1)
        starts = forest.cell_start[forest.first_cell[columns[slot]] :]
        for cell in range(len(safe) + 1):
            is_safe, was_safe = cell < len(safe) and safe[cell], len(edges) % 2 == 1
            if is_safe != was_safe:
                edges.append(starts[cell] - was_safe)
        ends[changes], changes, at = len(edges) // 2, changes + 1, at + len(positions)
    return np.array(edges), ends[:changes]


@kernel
def _safe_cells(
    forest: Forest, context: RowContext, columns: Ints, positions: Ints, slot: int, contiguous: bool
) -> Bools:
    cell_start, first, count = forest.cell_start, forest.first_cell, forest.cell_count
    safe = np.ones(count[columns[slot]], np.bool_)
    patience = WIDENING_PATIENCE
    for start in range(0, len(positions), 2 * len(columns)):
        box = np.empty(2 * len(columns), np.int64)
        for end in range(len(box)):
            column = columns[end // 2]
            box[end] = cell_at(cell_start, first[column], count[column], positions[start + end])
        anchor = box[2 * slot] if contiguous else -1
        patience = _keep_safe(forest, context, columns, box, slot, anchor, patience, safe)
        if patience < 0:
            return safe[:0]
    return safe


@kernel
def _keep_safe(
    forest: Forest,
    context: RowContext,
    columns: Ints,
    box: Ints,
    slot: int,
    anchor: int,
    patience: int,
    safe: Bools,
) -> int:
    """Strike from `safe` the cells that miss somewhere in `box`; return the patience left."""
    low, high = 0, len(safe) - 1
    box = with_slot(box, slot, low, high)
    stack = [(Region(box, restrict(forest, context, columns, box), context.start), box)]
    while stack and (low < high or anchor < 0) and patience >= 0:
        patience -= 1
        parent, box = stack.pop()
        region, _, lower = narrow(parent, with_slot(box, slot, low, high))
        if must_hit(lower, context.need_all, len(forest.roots)):
            continue
        axes, points = axes_of(region)
        if points > axes.shape[slot] + 2 * POINTS_PER_PIECE * len(region.pieces):
            likelier_to_miss, other_half = split(region, lower, context.need_all, slot)
            stack.append((region, other_half))
            stack.append((region, likelier_to_miss))
            continue
        _strike_misses(forest, context, columns, region, axes, slot, safe)
        for cell in range(low, high + 1):
            if not safe[cell] and anchor >= 0:
                low, high = (cell + 1, high) if cell < anchor else (low, min(high, cell - 1))
    for cell in range(len(safe)):
        safe[cell] &= low <= cell <= high
    return patience


@kernel
def _strike_misses(
    forest: Forest,
    context: RowContext,
    columns: Ints,
    region: Region,
    axes: Axes,
    slot: int,
    safe: Bools,
) -> None:
    shape, first = axes.shape, axes.first
    grid = paint(region, axes, slot)
    place, cells = np.zeros(len(shape), np.int64), np.zeros(len(shape), np.int64)
    missed = np.zeros(shape[slot], np.bool_)
    for line in range(0, grid.shape[1], shape[slot]):
        for segment in range(shape[slot]):
            verdict = verdict_at(grid, line + segment, context.need_all)
            if verdict == HIT or missed[segment]:
                continue
            place[slot] = segment
            for other in range(len(shape)):
                cells[other] = first[other, place[other]]
            if verdict == MISS or not replay_hits(forest, context, columns, cells):
                missed[segment] = True
                safe[first[slot, segment] : first[slot, segment + 1]] = False
        step(place, shape, slot)
