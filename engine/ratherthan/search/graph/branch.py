"""Branch and bound over the values of some changed columns, and of all that follows them.

Problem
    Find a change that hits, or that misses; the values of one column that hit; and the contingency
    after which most of them do.
Method
    Depth-first search on boxes. Each is tightened by the equations, judged by the model, and
    halved. Halving a follower at one of the trees' splits settles that split on both sides, where
    halving the changed columns would leave ever more boxes astride it.
Invariant
    A box is dropped only if the equations rule it out, or the model decides it. `work` counts down,
    and a result is complete if it is still 0 or more and the deadline has not passed.
Cost
    At worst a box for each combination of values.
"""

import numpy as np

from ratherthan.arrays import Array, Bools, Floats, Ints
from ratherthan.search.additive.bisection import Sums
from ratherthan.search.deadline import is_raised
from ratherthan.search.graph.boxes import Trees, judge, region_of, telling_cut, where_to_cut, widest
from ratherthan.search.graph.flow import box_of, lay_out, tighten
from ratherthan.search.graph.prices import least_price, limits_of, nearest_point
from ratherthan.search.graph.regions import Region
from ratherthan.search.graph.structures import HOME, Graph, Layout, Prices
from ratherthan.search.kernels import inlined, kernel
from ratherthan.search.trees.regions import with_cells
from ratherthan.search.trees.structures import HIT, MISS, UNSURE

ENDLESS = 1 << 62
# A box counts as this much work, and each piece of a tree in it as one more.
WORK_PER_BOX = 150
# The work for showing that one stretch of a range holds no miss.
WORK_PER_STRETCH = 40_000
# A line is halved this often for a bound.
COARSE_DEPTH = 3
SAME_SHARE = 1e-12


@inlined
def _is_over(work: Ints, flag: Array) -> bool:
    return bool(work[0] < 0 or is_raised(flag))


@kernel
def find(
    graph: Graph,
    trees: Trees | None,
    sums: Sums | None,
    flag: Array,
    layout: Layout,
    root: Region,
    box: Ints,
    sought: int,
    prices: Prices,
    ceiling: float,
    work: Ints,
) -> Ints:
    """Return a point of the box whose verdict is `sought`; the cheapest, if there are prices.

    It costs under `ceiling`, and is empty if there is none.
    """
    found, stack = box[:0], [(0, box, root, UNSURE, box)][:0]
    halves, parent, known = [box], root, UNSURE
    while not _is_over(work, flag):
        height = len(stack)
        for half in halves:
            if tighten(graph, layout, half) and least_price(graph, layout, half, prices) < ceiling:
                verdict, region, bounds, promise = known, parent, box[:0], ENDLESS
                if known == UNSURE:
                    work[0] -= len(parent.kept)
                    verdict, region, upper, lower = judge(graph, layout, half, parent, trees, sums)
                    bounds = upper if sought == HIT else lower
                if verdict == UNSURE and len(bounds):
                    promise = bounds.min() if sought == HIT else -bounds.max()
                if verdict != (MISS if sought == HIT else HIT):
                    stack.append((promise, half, region, verdict, bounds))
        # The more promising half is opened first.
        if len(stack) == height + 2 and stack[-2][0] > stack[-1][0]:
            stack[-2], stack[-1] = stack[-1], stack[-2]
        if not stack:
            break
        _, box, parent, known, bounds = stack.pop()
        work[0] -= WORK_PER_BOX
        halves = halves[:0]
        if known == sought:
            point = nearest_point(graph, layout, box)
            price = least_price(graph, layout, point, prices)
            if price < ceiling and tighten(graph, layout, point):
                found, ceiling = point, price
        if least_price(graph, layout, box, prices) >= ceiling:
            continue
        dim, cut = where_to_cut(graph, layout, box, parent, bounds, known == UNSURE, trees)
        if dim >= 0:
            halves.append(with_cells(box, dim, box[2 * dim], cut - 1))
            halves.append(with_cells(box, dim, cut, box[2 * dim + 1]))
            if cut > graph.columns[layout.columns[dim], HOME]:
                halves.reverse()
    return found


@kernel
def reach_next(
    graph: Graph,
    trees: Trees | None,
    sums: Sums | None,
    flag: Array,
    sets: Ints,
    limits: Ints,
    must_move: Bools,
    prices: Prices,
    ceiling: float,
) -> tuple[int, Ints]:
    """Return the first of the sets that hits, with its positions; past the last if none does."""
    work = np.full(1, ENDLESS, np.int64)
    for index in range(len(sets)):
        layout = lay_out(graph, sets[index], must_move)
        box = box_of(graph, layout, limits_of(limits, sets[index]))
        if tighten(graph, layout, box) and least_price(graph, layout, box, prices) < ceiling:
            root, hit = region_of(graph, layout, box, trees), HIT
            point = find(graph, trees, sums, flag, layout, root, box, hit, prices, ceiling, work)
            if len(point):
                return index, point[: 2 * layout.size : 2].copy()
        if is_raised(flag):
            break
    return len(sets), work[:0]


@kernel
def verdicts(
    graph: Graph, trees: Trees | None, sums: Sums | None, layout: Layout, boxes: Ints
) -> Ints:
    """Judge boxes of the changed columns by their bounds alone."""
    found = np.empty(len(boxes), np.int64)
    root = region_of(graph, layout, box_of(graph, layout, found[:0]), trees)
    for index in range(len(boxes)):
        box = box_of(graph, layout, boxes[index])
        tighten(graph, layout, box)
        found[index] = judge(graph, layout, box, root, trees, sums)[0]
    return found


@kernel
def scan(
    graph: Graph,
    trees: Trees | None,
    sums: Sums | None,
    flag: Array,
    layout: Layout,
    root: Region,
    box: Ints,
    dim: int,
    within: Ints,
    marks: Ints,
    deepest: int,
    work: Ints,
) -> Ints:
    """Return the ends of the runs of `dim` that may hit. Its `marks` are where weight lies.

    They do hit, if the other changed columns are single values and `deepest` is never reached.
    """
    edges = [0][:0]
    stack = [(with_cells(box, dim, low, high), root, 0) for low, high in within[::-1]]
    while stack and not is_raised(flag):
        box, parent, depth = stack.pop()
        low, high = box[2 * dim], box[2 * dim + 1]
        work[0] -= WORK_PER_BOX + len(parent.kept)
        if low > high or not tighten(graph, layout, box):
            continue
        verdict, region, _, _ = judge(graph, layout, box, parent, trees, sums)
        if verdict == UNSURE and depth < deepest and low < high:
            first, past = np.searchsorted(marks, low), np.searchsorted(marks, high + 1)
            cut = marks[(first + past) // 2] if past - first > 1 else (low + high + 1) // 2
            stack.append((with_cells(box, dim, cut, high), region, depth + 1))
            stack.append((with_cells(box, dim, low, cut - 1), region, depth + 1))
        elif verdict != MISS and edges and edges[-1] == low - 1:
            edges[-1] = high
        elif verdict != MISS:
            edges.append(low)
            edges.append(high)
    return np.array(edges)


@kernel
def safe_ends(
    graph: Graph,
    trees: Trees | None,
    sums: Sums | None,
    flag: Array,
    layout: Layout,
    ends: Ints,
    dim: int,
    stretches: Ints,
    no_prices: Prices,
) -> Ints:
    """Say how far each stretch of `dim` hits throughout a box. Doubt counts as a miss.

    A stretch goes from a position, which is not tested, up or down to another. The result is the
    last position before a miss.
    """
    whole, reached = box_of(graph, layout, ends), stretches[:, 0].copy()
    tighten(graph, layout, whole)
    root, work, miss = region_of(graph, layout, whole, trees), reached[:1].copy(), MISS
    for index in range(len(stretches)):
        good, goal = stretches[index, 0], stretches[index, 1]
        step = 1 if goal > good else -1
        bad, trials = goal + step, 0
        while abs(bad - good) > 1 and not is_raised(flag):
            # Most ranges end at once or go all the way.
            far = good + step if trials == 0 else bad - step if trials == 1 else (good + bad) // 2
            box = with_cells(whole, dim, min(good + step, far), max(good + step, far))
            work[0], trials = WORK_PER_STRETCH, trials + 1
            point = find(graph, trees, sums, flag, layout, root, box, miss, no_prices, np.inf, work)
            if len(point) or _is_over(work, flag):
                bad = point[2 * dim] if len(point) else far
            else:
                good = far
        reached[index] = good
    return reached


@kernel
def _weigh(edges: Ints, marks: Ints, weight_before: Floats) -> float:
    """Return the weight of some runs, or -1 if there are none."""
    total = 0.0 if len(edges) else -1.0
    for end in range(0, len(edges), 2):
        total += weight_before[np.searchsorted(marks, edges[end + 1] + 1)]
        total -= weight_before[np.searchsorted(marks, edges[end])]
    return total


@kernel
def best_contingency(
    graph: Graph,
    trees: Trees | None,
    sums: Sums | None,
    flag: Array,
    columns: Ints,
    limits: Ints,
    must_move: Bools,
    within: Ints,
    marks: Ints,
    weight_before: Floats,
    best: float,
    work: Ints,
) -> Ints:
    """Return the contingency after which most weight hits, if that is over `best`; else nothing.

    The last of the `columns` tips the outcome, with its runs `within`. The others change first.
    """
    size, found = len(columns) - 1, work[:0]
    before, after = lay_out(graph, columns[:size], must_move), lay_out(graph, columns, must_move)
    ends = limits_of(limits, columns[:size])
    first, second = box_of(graph, before, ends), box_of(graph, after, ends)
    if not (tighten(graph, before, first) and tighten(graph, after, second)):
        return found
    stack = [(ends, region_of(graph, before, first, trees), region_of(graph, after, second, trees))]
    while stack and not _is_over(work, flag):
        ends, baseline, tipped = stack.pop()
        first, second = box_of(graph, before, ends), box_of(graph, after, ends)
        work[0] -= 2 * WORK_PER_BOX + len(baseline.kept) + len(tipped.kept)
        if not (tighten(graph, before, first) and tighten(graph, after, second)):
            continue
        verdict, baseline, _, _ = judge(graph, before, first, baseline, trees, sums)
        if verdict == HIT:
            continue
        verdict, tipped, _, _ = judge(graph, after, second, tipped, trees, sums)
        if verdict == MISS:
            continue
        dim, cut = widest(graph, before, first, size), 0
        while dim >= 0 and not cut:
            cut = telling_cut(graph, after, second, tipped, dim, trees)
            cut = cut or telling_cut(graph, before, first, baseline, dim, trees)
            if not cut:  # one of its values stands for all
                position = nearest_point(graph, before, first)[2 * dim]
                first = with_cells(first, dim, position, position)
                second = with_cells(second, dim, position, position)
                dim = widest(graph, before, first, size)
        deepest = COARSE_DEPTH if dim >= 0 else ENDLESS
        runs = scan(
            graph, trees, sums, flag, after, tipped, second, size, within, marks, deepest, work
        )
        weight = _weigh(runs, marks, weight_before)
        if weight <= best + SAME_SHARE or is_raised(flag):
            continue
        if dim < 0:
            found, best = first[: 2 * size : 2].copy(), weight
            continue
        ends, middle = first[: 2 * size].copy(), first[: 2 * size].copy()
        stack.append((with_cells(ends, dim, ends[2 * dim], cut - 1), baseline, tipped))
        stack.append((with_cells(ends, dim, cut, ends[2 * dim + 1]), baseline, tipped))
        # A box of many values tries its middle first, for a share to beat.
        if ends[2 * dim + 1] - ends[2 * dim] > 1 << COARSE_DEPTH:
            for end in range(len(ends)):
                middle[end] = (ends[end & ~1] + ends[end | 1]) // 2
            stack.append((middle, baseline, tipped))
    return found
