"""Find a change to a set of columns that hits the target, and the ranges around it that also hit.

Problem
    `reach_next` decides whether a set of columns can hit, and with which cells. `safe_runs` finds
    the values of one column that hit wherever the others lie in a box. `judge_boxes` only bounds.
Method
    Depth-first branch and bound on boxes of cells, with the steps in `regions`. A box is dropped
    when its bound decides it, scored in full when its grid is small, and otherwise halved.
    Where the row's `terms` are merged and make a small grid, the trees are not walked at all.
Invariant
    Unless the deadline has passed, a set is passed over only if none of its changes hits. Every
    reported hit is certain: near ties are replayed in the library's own arithmetic. A hit's effort
    is low, but not proved least.
Cost
    At worst the product of the columns' cell counts. Lowering effort and widening ranges each stop
    after a fixed number of boxes.

A *cell* is a run of a column's values that no split divides, and a *piece* is a leaf with the box
of cells that leads to it.
"""

import numpy as np

from ratherthan.arrays import Bools, Floats, Ints
from ratherthan.search.deadline import is_raised
from ratherthan.search.kernels import inlined, kernel
from ratherthan.search.trees.regions import (
    Axes,
    Region,
    axes_of,
    may_hit,
    must_hit,
    narrow,
    next_grid_row,
    split,
    tabulate_margins,
    with_cells,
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
from ratherthan.search.trees.terms import Terms, merged_region
from ratherthan.search.trees.walk import restrict

# Tabulating a grid with this many points for each piece costs about as much as a few more splits.
POINTS_PER_PIECE = 24
# The boxes to open for a cheaper change, or a wider range. Counts, so that answers repeat.
MAX_EFFORT_BOXES = 6
MAX_WIDENING_BOXES = 400
# Neighbouring boxes are judged on one walk of the trees.
BOXES_PER_WALK = 32


@kernel
def whole_box(forest: Forest, columns: Ints) -> Ints:
    """Return the box of all the cells that changes to `columns` may take."""
    box = np.zeros(2 * len(columns), np.int64)
    for dim, column in enumerate(columns):
        box[2 * dim] = forest.limits[column, 0]
        box[2 * dim + 1] = min(forest.limits[column, 1], forest.cell_count[column] - 1)
    return box


@inlined
def cheapest_cell(
    forest: Forest, context: RowContext, column: int, low: int, high: int
) -> tuple[float, int]:
    """Return the least effort among a column's cells from `low` to `high`, and its cell."""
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
def verdict_at(grid: Ints, point: int, rivals: int) -> int:
    """Judge all margins at one point of a tabulated grid."""
    if rivals == len(grid):  # one group, and at most points some margin is lost
        for margin in range(rivals):
            if grid[margin, np.uint64(point)] < 0:
                return MISS
    earlier, verdict, seen = MISS, judge(grid[0, point]), 1
    for margin in range(1, len(grid)):
        if seen == rivals:
            earlier, verdict, seen = combine(earlier, verdict, HIT), HIT, 0
        verdict, seen = combine(verdict, judge(grid[margin, point]), MISS), seen + 1
    return combine(earlier, verdict, HIT)


@kernel
def reach_next(
    forest: Forest, context: RowContext, terms: Terms, sets: Ints, begin: int, minimise_effort: bool
) -> tuple[int, Ints]:
    """Return the first set from `begin` on that hits, and its cells; past the last if none does."""
    cells = np.zeros(sets.shape[1], np.int64)
    boxes_left = MAX_EFFORT_BOXES if minimise_effort else 0
    for index in range(begin, len(sets)):
        if _reach(forest, context, terms, sets[index], boxes_left, cells):
            return index, cells
    return len(sets), cells


@kernel
def _reach(
    forest: Forest, context: RowContext, terms: Terms, columns: Ints, boxes_left: int, cells: Ints
) -> bool:
    """Say whether `columns` can hit, and put the hit in `cells`.

    After the first hit, `boxes_left` more boxes are opened in search of a cheaper one.
    """
    if is_raised(context.flag):
        return False
    box, least = whole_box(forest, columns), np.inf
    region = merged_region(terms, context, columns, box)
    axes, points = axes_of(region)
    if len(region.pieces) and points <= terms.most_points:
        return _cheapest_hit(forest, context, columns, region, axes, least, cells) < np.inf
    stack = [(Region(box, restrict(forest, context, columns, box), context.start), box)]
    while stack and boxes_left >= 0 and not is_raised(context.flag):
        parent, box = stack.pop()
        if least < np.inf and _least_effort(forest, context, columns, box) >= least:
            continue
        region, upper, _ = narrow(parent, box)
        if may_hit(upper, context.rivals):
            axes, points = axes_of(region)
            if points <= 1 + POINTS_PER_PIECE * len(region.pieces):
                least = _cheapest_hit(forest, context, columns, region, axes, least, cells)
            else:
                for half in split(region, upper, context.rivals, -1):
                    stack.append((region, half))
        if least < np.inf:
            boxes_left -= 1
    return bool(least < np.inf)


@kernel
def _least_effort(forest: Forest, context: RowContext, columns: Ints, box: Ints) -> float:
    """Return the effort of a box's cheapest point."""
    total = 0.0
    for dim, column in enumerate(columns):
        total += cheapest_cell(forest, context, column, box[2 * dim], box[2 * dim + 1])[0]
    return total


@kernel
def _cheapest_hit(
    forest: Forest,
    context: RowContext,
    columns: Ints,
    region: Region,
    axes: Axes,
    least: float,
    cells: Ints,
) -> float:
    """Put the region's cheapest hit in `cells` if it costs under `least`; return the new least."""
    shape, inner = axes.shape, 0
    grid = tabulate_margins(region, axes, inner)
    efforts: Floats = np.empty(axes.first.shape)
    choices = np.empty(axes.first.shape, np.int64)
    for dim, column in enumerate(columns):
        for segment in range(shape[dim]):
            low, past = axes.first[dim, segment], axes.first[dim, segment + 1]
            efforts[dim, segment], choices[dim, segment] = cheapest_cell(
                forest, context, column, low, past - 1
            )
    segments, trial = np.zeros(len(shape), np.int64), cells.copy()
    for row_start in range(0, grid.shape[1], shape[0]):
        outer = 0.0
        for dim in range(1, len(shape)):
            outer += efforts[dim, segments[dim]]
        for segment in range(shape[0]):
            if outer + efforts[0, segment] >= least:
                continue
            verdict = verdict_at(grid, row_start + segment, context.rivals)
            if verdict == MISS:
                continue
            segments[0] = segment
            for dim in range(len(shape)):
                trial[dim] = choices[dim, segments[dim]]
            if verdict == HIT or replay_hits(forest, context, columns, trial):
                least = outer + efforts[0, segment]
                for dim in range(len(shape)):
                    cells[dim] = trial[dim]
        next_grid_row(segments, shape, inner)
    return least


@kernel
def judge_boxes(forest: Forest, context: RowContext, columns: Ints, boxes: Ints) -> Ints:
    """Judge boxes of cells by their bounds alone, or by one point if no tree varies in them."""
    verdicts = np.empty(len(boxes), np.int64)
    for first in range(0, len(boxes), BOXES_PER_WALK):
        batch, hull = boxes[first : first + BOXES_PER_WALK], boxes[first].copy()
        for box in batch:
            for end in range(0, len(hull), 2):
                hull[end] = min(hull[end], box[end])
                hull[end + 1] = max(hull[end + 1], box[end + 1])
        whole = Region(hull, restrict(forest, context, columns, hull), context.start)
        for index in range(len(batch)):
            region, upper, lower = narrow(whole, batch[index].copy())
            verdict = UNSURE if may_hit(upper, context.rivals) else MISS
            if must_hit(lower, context.rivals, len(forest.roots)):
                verdict = HIT
            elif verdict == UNSURE and not len(region.pieces):
                verdict = (
                    HIT if replay_hits(forest, context, columns, region.box[::2].copy()) else MISS
                )
            verdicts[first + index] = verdict
    return verdicts


@kernel
def safe_runs(
    forest: Forest, context: RowContext, terms: Terms, requests: Ints, dim: int
) -> tuple[Ints, Ints]:
    """Return, for each change, the runs of its column `dim` that hit throughout its boxes.

    `requests` is flat, and holds for one change after another: whether to keep only the run around
    the boxes' own, the number of columns, the number of boxes, the columns, and the boxes of
    positions. The results are the two ends of every run, and the count of runs up to the end of
    each change. A change whose proof takes too long has no runs.
    """
    edges = [0][:0]  # an empty list whose type numba can infer
    ends = np.empty(len(requests), np.int64)
    at = changes = 0
    while at < len(requests) and not is_raised(context.flag):
        contiguous, size, boxes = requests[at], requests[at + 1], requests[at + 2]
        columns, at = requests[at + 3 : at + 3 + size], at + 3 + size
        positions = requests[at : at + 2 * size * boxes]
        safe = _safe_cells(forest, context, terms, columns, positions, dim, contiguous == 1)
        starts = forest.cell_start[forest.first_cell[columns[dim]] :]
        for cell in range(len(safe) + 1):
            is_safe, was_safe = cell < len(safe) and safe[cell], len(edges) % 2 == 1
            if is_safe != was_safe:
                edges.append(starts[cell] - 1 if was_safe else starts[cell])
        ends[changes], changes, at = len(edges) // 2, changes + 1, at + len(positions)
    return np.array(edges), ends[:changes]


@kernel
def _safe_cells(
    forest: Forest,
    context: RowContext,
    terms: Terms,
    columns: Ints,
    positions: Ints,
    dim: int,
    contiguous: bool,
) -> Bools:
    """Mark the cells of `dim` that hit throughout some boxes. Empty if the proof is too long."""
    cell_start, first, count = forest.cell_start, forest.first_cell, forest.cell_count
    safe = np.ones(count[columns[dim]], np.bool_)
    boxes_left = MAX_WIDENING_BOXES
    for start in range(0, len(positions), 2 * len(columns)):
        box = np.empty(2 * len(columns), np.int64)
        for end in range(len(box)):
            column = columns[end // 2]
            box[end] = cell_at(cell_start, first[column], count[column], positions[start + end])
        anchor = box[2 * dim] if contiguous else -1
        boxes_left = _search_misses(
            forest, context, terms, columns, box, dim, anchor, boxes_left, safe
        )
        if boxes_left < 0:
            return safe[:0]
    return safe


@kernel
def _search_misses(
    forest: Forest,
    context: RowContext,
    terms: Terms,
    columns: Ints,
    box: Ints,
    dim: int,
    anchor: int,
    boxes_left: int,
    safe: Bools,
) -> int:
    """Clear from `safe` the cells of `dim` that miss somewhere in `box`; return `boxes_left`.

    With an `anchor` cell of 0 or more, only the unbroken run around it is kept.
    """
    low, high = 0, len(safe) - 1
    box = with_cells(box, dim, low, high)
    region = merged_region(terms, context, columns, box)
    axes, points = axes_of(region)
    stack = [(region, box)][:0]
    if len(region.pieces) and points <= terms.most_points:
        _clear_misses(forest, context, columns, region, axes, dim, safe)
        low, high = _unbroken(safe, anchor, low, high)
    else:
        stack.append((Region(box, restrict(forest, context, columns, box), context.start), box))
    while stack and (low < high or anchor < 0) and boxes_left >= 0:
        boxes_left -= 1
        parent, box = stack.pop()
        region, _, lower = narrow(parent, with_cells(box, dim, low, high))
        if must_hit(lower, context.rivals, len(forest.roots)):
            continue
        axes, points = axes_of(region)
        if points > axes.shape[dim] + 2 * POINTS_PER_PIECE * len(region.pieces):
            likelier_to_miss, other_half = split(region, lower, context.rivals, dim)
            stack.append((region, other_half))
            stack.append((region, likelier_to_miss))
            continue
        _clear_misses(forest, context, columns, region, axes, dim, safe)
        low, high = _unbroken(safe, anchor, low, high)
    for cell in range(len(safe)):
        safe[cell] &= low <= cell <= high
    return boxes_left


@inlined
def _unbroken(safe: Bools, anchor: int, low: int, high: int) -> tuple[int, int]:
    """Narrow a run to the safe cells around an `anchor` of 0 or more."""
    for cell in range(low, high + 1):
        if not safe[cell] and anchor >= 0:
            low, high = (cell + 1, high) if cell < anchor else (low, min(high, cell - 1))
    return low, high


@kernel
def _clear_misses(
    forest: Forest,
    context: RowContext,
    columns: Ints,
    region: Region,
    axes: Axes,
    dim: int,
    safe: Bools,
) -> None:
    """Tabulate a region, and clear from `safe` the cells of `dim` that miss anywhere in it."""
    shape, first = axes.shape, axes.first
    grid = tabulate_margins(region, axes, dim)
    segments, cells = np.zeros(len(shape), np.int64), np.zeros(len(shape), np.int64)
    missed = np.zeros(shape[dim], np.bool_)
    for row_start in range(0, grid.shape[1], shape[dim]):
        for segment in range(shape[dim]):
            verdict = verdict_at(grid, row_start + segment, context.rivals)
            if verdict == HIT or missed[segment]:
                continue
            segments[dim] = segment
            for other in range(len(shape)):
                cells[other] = first[other, segments[other]]
            if verdict == MISS or not replay_hits(forest, context, columns, cells):
                missed[segment] = True
                safe[first[dim, segment] : first[dim, segment + 1]] = False
        next_grid_row(segments, shape, dim)
