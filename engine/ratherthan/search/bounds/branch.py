"""Branch and bound over the values of some changed columns, and of all that follows them.

Problem
    Find a change in a box that hits, or the cheapest that does, or one that does not; and list the
    values of one column that hit.
Method
    Depth-first search. A box that its bounds leave open has its most promising corner tried, and
    is cut in the dimension that loosens its bounds most.
Invariant
    A box is dropped only if the equations rule it out, its bounds decide it, or it costs too much.
    A search that runs out of boxes or of time says so.
Cost
    At worst a box for each combination of values.
"""

import numpy as np

from ratherthan.arrays import Bools, Floats, Ints
from ratherthan.search.bounds.judge import cut_of, judge, measure, urgency
from ratherthan.search.bounds.structures import (
    BEST,
    BOXES_LEFT,
    DOUBTS,
    GAIN,
    HIT,
    IS_ORDERED,
    LEADING,
    LEAST,
    MIDDLE,
    MOST,
    NOTING,
    SPREAD,
    TREE_MODE,
    UNSURE,
    WHOLE,
    WORST,
    Context,
    Inputs,
    Network,
)
from ratherthan.search.deadline import is_raised
from ratherthan.search.graph.flow import box_of, lay_out, tighten
from ratherthan.search.graph.prices import least_price, nearest_point
from ratherthan.search.graph.structures import HOME, OWN, Graph, Layout, Prices
from ratherthan.search.kernels import inlined, kernel
from ratherthan.tables.columns import KEEP

# What became of a box: the verdict on the whole of it, or else one of these.
FOUND, NONE, UNFINISHED = range(4, 7)
# What is sought: the box's own verdict, a hit, a hit of little effort, or a point that is no hit.
VERDICT, ANY_HIT, NEAR_HIT, NO_HIT = range(4)
# The line from the row to a hit is halved this often for a nearer one.
STEPS_BACK = 7
# A corner is tried if it may fall short by only this share of the bound's looseness.
NEARLY = 0.2


@inlined
def must_stop(context: Context) -> bool:
    """Say whether the time is up, or there is no room for more doubts."""
    return bool(is_raised(context.flag) or context.counters[DOUBTS] >= len(context.doubts))


@kernel
def focus(context: Context, graph: Graph, layout: Layout) -> Ints:
    """Return the box of all values. To judge it next notes shortcuts for those inside it."""
    box = box_of(graph, layout, layout.columns[:0])
    for dim, column in enumerate(layout.columns):
        box[2 * dim] = KEEP if graph.columns[column, OWN] == KEEP else 0
    context.counters[TREE_MODE] = NOTING
    return box


@inlined
def put(box: Ints, dim: int, low: int, high: int) -> None:
    box[2 * dim], box[2 * dim + 1] = low, high


@kernel
def corner_of(context: Context, graph: Graph, layout: Layout, box: Ints, field: int) -> Ints:
    """Return the BEST or WORST corner of the box that was last judged, with its followers."""
    corner = box_of(graph, layout, box[:0])
    for dim in range(layout.size):
        column = layout.columns[dim]
        position = int(context.dims[context.counters[LEADING], field, dim])
        if layout.must_move[column] and position == graph.columns[column, OWN]:
            position += 1 if position < box[2 * dim + 1] else -1
        put(corner, dim, position, position)
    tighten(graph, layout, corner)
    return corner


@kernel
def between(
    inputs: Inputs, graph: Graph, layout: Layout, start: Ints, end: Ints, share: float
) -> Ints:
    """Return a point some of the way from one to another, with the second's categories."""
    point = box_of(graph, layout, start[:0])
    for dim in range(layout.size):
        column, position = layout.columns[dim], end[2 * dim]
        if inputs.columns[column, IS_ORDERED] and min(start[2 * dim], position) != KEEP:
            moved = start[2 * dim] + int(np.rint(share * (position - start[2 * dim])))
            position = position if moved == graph.columns[column, OWN] else moved
        put(point, dim, position, position)
    tighten(graph, layout, point)
    return point


@inlined
def _most_urgent(context: Context, graph: Graph, layout: Layout, box: Ints, is_open: bool) -> int:
    """Choose the dimension to cut; any of several values, if the bounds have nothing to say."""
    chosen, most = -1, -1.0
    for dim in range(layout.size):
        if box[2 * dim] < box[2 * dim + 1]:
            amount = urgency(context, graph, layout, box, dim) if is_open else 0.0
            if amount > most:
                chosen, most = dim, amount
    return chosen


@inlined
def _is_likely(context: Context, sought: int) -> bool:
    """Say whether the leading margin's line puts a corner on the side that is sought, or nearly."""
    fields = context.margins[context.counters[LEADING]]
    reach = -fields[LEAST] if sought == NO_HIT else fields[MOST]
    return bool(reach > (1 - NEARLY) * fields[SPREAD])


@kernel
def find(
    network: Network,
    inputs: Inputs,
    context: Context,
    graph: Graph,
    sets: Ints,
    boxes: Ints,
    must_move: Bools,
    sought: int,
    most_boxes: int,
    prices: Prices,
    ceiling: float,
    most_found: int,
) -> tuple[Ints, Ints, Floats]:
    """Search a box of each set. Return their outcomes, what was found, and the bounds of leads.

    With prices, what is found is the cheapest under the ceiling, which falls with each. A box that
    is UNFINISHED may have a point too; without one its positions are below KEEP.
    """
    size, counters = sets.shape[1], context.counters
    outcomes, leads = np.full(len(sets), UNFINISHED, np.int64), np.zeros((len(sets), 2))
    points, is_priced = np.full(sets.shape, KEEP - 1, np.int64), len(prices.edges) > 0
    counters[TREE_MODE] = WHOLE
    for index in range(len(sets)):
        if must_stop(context) or not most_found:
            break
        layout = lay_out(graph, sets[index], must_move)
        stack, found = [box_of(graph, layout, boxes[index])], sets[index, :0]
        counters[BOXES_LEFT], outcomes[index], is_focused = most_boxes, NONE, sought == VERDICT
        is_first = True
        while stack and counters[BOXES_LEFT] > 0 and not must_stop(context):
            box = stack.pop()
            if (
                not tighten(graph, layout, box)
                or least_price(graph, layout, box, prices) >= ceiling
            ):
                continue
            if len(network.links) and not is_focused:
                is_focused = True
                judge(network, inputs, context, graph, layout, focus(context, graph, layout))
            verdict = judge(network, inputs, context, graph, layout, box)
            if sought == VERDICT:
                outcomes[index] = verdict
                leads[index, 0] = context.margins[-1, LEAST]
                leads[index, 1] = context.margins[-1, MOST]
                break
            if verdict != UNSURE and (verdict == HIT) == (sought == NO_HIT):
                continue
            dim = _most_urgent(context, graph, layout, box, verdict == UNSURE)
            if verdict == UNSURE:
                point = corner_of(context, graph, layout, box, WORST if sought == NO_HIT else BEST)
            else:
                point = nearest_point(graph, layout, box)
                tighten(graph, layout, point)
            price = least_price(graph, layout, point, prices)
            if verdict == UNSURE and price < ceiling and (is_first or _is_likely(context, sought)):
                verdict = judge(network, inputs, context, graph, layout, point)
            is_first = False
            if verdict != UNSURE and price < ceiling and (verdict == HIT) != (sought == NO_HIT):
                found = point
                if not is_priced:
                    stack = stack[:0]
                    break
                ceiling = price
            if dim >= 0:
                low, high, other = box[2 * dim], box[2 * dim + 1], box.copy()
                cut = cut_of(inputs, layout.columns[dim], low, high)
                put(box, dim, low, cut - 1)
                put(other, dim, cut, high)
                goal = graph.columns[layout.columns[dim], HOME] if is_priced else point[2 * dim]
                stack.append(other if goal < cut else box)
                stack.append(box if goal < cut else other)
        if len(found) and sought == NEAR_HIT:
            home, far, short, long = found.copy(), found, 0.0, 1.0
            for dim in range(size):
                low, high = boxes[index, 2 * dim], boxes[index, 2 * dim + 1]
                home[2 * dim] = min(max(graph.columns[layout.columns[dim], HOME], low), high)
            for _ in range(STEPS_BACK):
                share = (short + long) / 2
                point = between(inputs, graph, layout, home, far, share)
                if judge(network, inputs, context, graph, layout, point) == HIT:
                    found, long = point, share
                else:
                    short = share
        if len(found):
            outcomes[index], most_found = FOUND, most_found - 1
            for dim in range(size):
                points[index, dim] = found[2 * dim]
        if stack:
            outcomes[index] = UNFINISHED
    return outcomes, points, leads


@inlined
def _last_before(inputs: Inputs, column: int, low: int, high: int, place: float) -> int:
    """Return the last position of a range that lies at or before a place from -1 to 1."""
    start, first, past = measure(inputs, column, low), low - 1, high + 1
    length = measure(inputs, column, high) - start
    while past - first > 1:
        middle = (first + past) // 2
        is_before = 2 * (measure(inputs, column, middle) - start) / length - 1 <= place
        first, past = (middle, past) if is_before else (first, middle)
    return first


@inlined
def _cuts_around_turn(
    inputs: Inputs, context: Context, column: int, dim: int, low: int, high: int
) -> tuple[int, int]:
    """Cut a line on either side of where its margin may be 0, if that is narrow; else in half."""
    margin = context.counters[LEADING]
    gain, fields = context.dims[margin, GAIN, dim], context.margins[margin]
    if high - low > 2 and fields[SPREAD] < abs(gain) / 2:
        turn, doubt = -fields[MIDDLE] / gain, fields[SPREAD] / abs(gain)
        first = _last_before(inputs, column, low, high, turn - doubt) + 1
        past = _last_before(inputs, column, low, high, turn + doubt) + 1
        if low < first <= high or low < past <= high:
            return first, past
    cut = cut_of(inputs, column, low, high)
    return cut, cut


@kernel
def scan(
    network: Network,
    inputs: Inputs,
    context: Context,
    graph: Graph,
    sets: Ints,
    lines: Ints,
    must_move: Bools,
    dim: int,
) -> Ints:
    """Return the runs that hit on lines along `dim`, each as its line's index and its two ends."""
    runs = [0][:0]
    for index in range(len(sets)):
        layout, column = lay_out(graph, sets[index], must_move), sets[index, dim]
        if len(network.links):
            judge(network, inputs, context, graph, layout, focus(context, graph, layout))
        stack = [(lines[index, 2 * dim], lines[index, 2 * dim + 1])]
        while stack and not must_stop(context):
            low, high = stack.pop()
            box = box_of(graph, layout, lines[index])
            put(box, dim, low, high)
            if not tighten(graph, layout, box):
                continue
            verdict = judge(network, inputs, context, graph, layout, box)
            if verdict == UNSURE:
                first, past = _cuts_around_turn(inputs, context, column, dim, low, high)
                for ends in ((past, high), (first, past - 1), (low, first - 1)):
                    stack.append(ends)
            elif verdict == HIT and runs and runs[-3] == index and runs[-1] == low - 1:
                runs[-1] = high
            elif verdict == HIT:
                for number in (index, low, high):
                    runs.append(number)
    found = np.empty(len(runs), np.int64)
    for index, number in enumerate(runs):
        found[index] = number
    return found
