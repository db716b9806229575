"""Find the contingency after which most of one column's weight hits.

Problem
    Among the changes to some columns that miss, find the one after which the most values of a
    further column hit. It mostly lies just short of the boundary, where plain bounds are weakest.
Method
    Branch and bound over boxes of contingencies. A box's bound is the weight of the values that
    may hit anywhere in it. As a contingency must lose its margin, a value that cannot raise that
    margin is ruled out, whatever the margin is. Each box has one point tried, near the boundary.
Invariant
    The bound is never under the weight of any contingency in the box.
Cost
    A scan of the column for each box; at worst a box for each contingency.
"""

import numpy as np

from ratherthan.arrays import Bools, Floats, Ints
from ratherthan.search.bounds.branch import between, corner_of, focus, must_stop, put
from ratherthan.search.bounds.judge import cut_of, judge, last_up_to, urgency
from ratherthan.search.bounds.structures import (
    BEST,
    BOXES_LEFT,
    GAIN,
    HIT,
    LEADING,
    LEAST,
    LOOSENESS,
    MIDDLE,
    MISS,
    MOST,
    SPREAD,
    UNSURE,
    WORST,
    Context,
    Inputs,
    Network,
)
from ratherthan.search.graph.flow import box_of, lay_out, tighten
from ratherthan.search.graph.prices import limits_of, nearest_point
from ratherthan.search.graph.structures import Graph, Layout
from ratherthan.search.kernels import inlined, kernel

SAME_SHARE = 1e-12
# A box's diagonal is halved this often for a point just short of the boundary.
STEPS_TO_BOUNDARY = 14


@inlined
def _note_lost_margin(context: Context, layout: Layout, lost: Floats) -> None:
    """Note a margin that every miss in the box loses, if one is known.

    `lost` gets its gains in the changed columns, then its least value besides those, and its index.
    """
    margin, count = context.counters[LEADING], len(context.others)
    lost[-1] = margin
    for other in range(margin - margin % count, margin - margin % count + count):
        if other != margin and not context.margins[other, LEAST] > 0:
            lost[-1] = -1
    lost[-2] = context.margins[margin, MIDDLE] - context.margins[margin, SPREAD]
    for dim in range(len(layout.columns)):
        if dim < layout.size:
            lost[dim] = context.dims[margin, GAIN, dim]
        else:
            lost[-2] -= abs(context.dims[margin, GAIN, dim])


@inlined
def _excess(context: Context, layout: Layout, lost: Floats) -> float:
    """Bound the lead in the UNSURE box that was last judged, where its contingency misses."""
    margin, count, most = int(lost[-1]), len(context.others), -np.inf
    for index in range(len(context.sought)):
        highest = np.inf
        for other in range(index * count, (index + 1) * count):
            fields = context.margins[other]
            highest = min(highest, fields[MOST])
            if other == margin and fields[SPREAD] < np.inf:
                rise = fields[MIDDLE] + fields[SPREAD] - lost[-2]
                for dim in range(len(layout.columns)):
                    before = lost[dim] if dim < layout.size - 1 else 0.0
                    rise += abs(context.dims[other, GAIN, dim] - before)
                highest = min(highest, rise)
        most = max(most, highest)
    return most


@kernel
def _weight(
    network: Network,
    inputs: Inputs,
    context: Context,
    graph: Graph,
    layout: Layout,
    ends: Ints,
    within: Ints,
    marks: Ints,
    weight_before: Floats,
    best: float,
    lost: Floats,
    urgencies: Floats,
) -> float:
    """Bound the weight that hits after a box of contingencies; -1 if no value does.

    For a point it is exact, if it is over `best`. For a box it is only known to be over `best`, or
    not. The `marks` are where weight lies. `urgencies` gathers which cuts would lower the bound.
    """
    dim, column, is_point = layout.size - 1, layout.columns[layout.size - 1], True
    for other in range(dim):
        is_point &= ends[2 * other] == ends[2 * other + 1]
    stack, counted, left = [(0, 0)][:0], -1.0, weight_before[-1]
    for index in range(len(within)):
        stack.append((within[index, 0], within[index, 1]))
    past = len(marks)
    while stack and not must_stop(context):
        low, high = stack.pop()
        # The stack descends, so that all the weight that is left lies up to `high`.
        past = last_up_to(marks, 0, past, high) + 1
        first, left = last_up_to(marks, 0, past, low - 1) + 1, weight_before[past]
        if (
            max(counted, 0.0) + left <= best + SAME_SHARE
            or (counted > best + SAME_SHARE) > is_point
        ):
            break
        if max(best, counted) >= 0:  # values without weight no longer matter
            if first == past:
                continue
            low, high = marks[first], marks[past - 1]
        box = box_of(graph, layout, ends)
        put(box, dim, low, high)
        if not tighten(graph, layout, box):
            continue
        verdict = judge(network, inputs, context, graph, layout, box)
        if verdict == UNSURE:
            excess, dims = _excess(context, layout, lost), context.dims[context.counters[LEADING]]
            if excess < 0:
                continue
            # Cutting the run cannot rule it out, if the contingencies' doubt is the greater.
            own_part = 2 * (abs(dims[GAIN, dim]) + dims[LOOSENESS, dim])
            if low < high and (is_point or context.is_cause[column] or not excess > own_part):
                cut = (low + high + 1) // 2
                cut = marks[(first + past) // 2] if past - first > 1 else cut
                stack.append((low, cut - 1))
                stack.append((cut, high))
                continue
            for other in range(dim):
                urgencies[other] += urgency(context, graph, layout, box, other)
        if verdict in (HIT, UNSURE):
            counted = max(counted, 0.0) + left - weight_before[first]
    return counted


@kernel
def best_contingency(
    network: Network,
    inputs: Inputs,
    context: Context,
    graph: Graph,
    sets: Ints,
    limits: Ints,
    must_move: Bools,
    within: Ints,
    marks: Ints,
    weight_before: Floats,
    best: float,
    most_boxes: int,
    most_in_all: int,
) -> tuple[int, Ints, Bools, int]:
    """Search sets whose last column tips the outcome, with its runs `within`.

    Returns the index of a set that beats `best`, or -1; its contingency; which sets are settled;
    and the boxes that were opened.
    """
    size, counters, winner, found = sets.shape[1] - 1, context.counters, -1, marks[:0]
    is_settled, opened = np.zeros(len(sets), np.bool_), 0
    lost, unknown = np.empty(size + 2), np.full(size + 2, -1.0)
    for index in range(len(sets)):
        if must_stop(context) or opened > most_in_all:
            break
        before = lay_out(graph, sets[index, :size], must_move)
        after = lay_out(graph, sets[index], must_move)
        if len(network.links):
            judge(network, inputs, context, graph, after, focus(context, graph, after))
        stack, counters[BOXES_LEFT] = [limits_of(limits, sets[index, :size])], most_boxes
        while stack and counters[BOXES_LEFT] > 0 and not must_stop(context):
            box = box_of(graph, before, stack.pop())
            if not tighten(graph, before, box):
                continue
            verdict, urgencies = judge(network, inputs, context, graph, before, box), np.zeros(size)
            if verdict not in (MISS, UNSURE):
                continue
            near = far = nearest_point(graph, before, box)
            lost[-1] = -1
            if verdict == UNSURE:
                _note_lost_margin(context, before, lost)
                near = corner_of(context, graph, before, box, WORST)
                far = corner_of(context, graph, before, box, BEST)
                for dim in range(size):
                    urgencies[dim] = urgency(context, graph, before, box, dim)
            ends = box[: 2 * size].copy()
            line = ends, within, marks, weight_before, best
            weight = _weight(network, inputs, context, graph, after, *line, lost, urgencies)
            if weight <= best + SAME_SHARE:
                continue

            # Of the points that miss, the one that does best by the margin is the likeliest.
            point, misses, short, long = near, verdict == MISS, 0.0, 1.0
            if misses:
                point = between(inputs, graph, before, box, _highest(box), 0.5)
            for step in range(STEPS_TO_BOUNDARY if verdict == UNSURE else 0):
                share = (short + long) / 2 if step else 1.0
                trial = between(inputs, graph, before, near, far, share)
                if judge(network, inputs, context, graph, before, trial) != MISS:
                    long = share
                    continue
                point, misses, short = trial, True, share
                if not step:
                    break
            if misses:
                line = point[: 2 * size].copy(), within, marks, weight_before, best
                weight = _weight(network, inputs, context, graph, after, *line, unknown, urgencies)
                if weight > best + SAME_SHARE and not must_stop(context):
                    winner, found, best = index, line[0], weight

            chosen, most = -1, -1.0
            for dim in range(size):
                if ends[2 * dim] < ends[2 * dim + 1] and urgencies[dim] > most:
                    chosen, most = dim, urgencies[dim]
            if chosen >= 0:
                low, high, other = ends[2 * chosen], ends[2 * chosen + 1], ends.copy()
                cut = cut_of(inputs, sets[index, chosen], low, high)
                put(ends, chosen, low, cut - 1)
                put(other, chosen, cut, high)
                is_lower_first = point[2 * chosen] < cut
                stack.append(other if is_lower_first else ends)
                stack.append(ends if is_lower_first else other)
        is_settled[index] = len(stack) == 0 and not must_stop(context)
        opened += most_boxes - counters[BOXES_LEFT]
    return winner, found, is_settled, opened


@kernel
def _highest(box: Ints) -> Ints:
    corner = box.copy()
    for end in range(0, len(box), 2):
        corner[end] = box[end + 1]
    return corner
