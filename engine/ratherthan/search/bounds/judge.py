"""Judge a box of changes and followers by the bounds of its margins, and choose where to cut it.

A dimension whose lowest position is KEEP holds the row's own value too. So does a follower's that
holds its HOME, if that value has no position.

Where nothing varies in a box and its bounds still leave it open, rounding decides, and only the
model can say how. The box is then noted as a *doubt*, and a verdict is assumed. The caller puts the
doubts to the model, and searches again if a verdict was wrong. A *wary* search assumes none.
"""

import math

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.search.bounds.layers import MOST_BLAME, backwards, forwards, set_range
from ratherthan.search.bounds.structures import (
    BEST,
    BLAME,
    BOXES_LEFT,
    BY_SHORTCUTS,
    CENTRE,
    DOUBT,
    DOUBTS,
    ERROR,
    FIRST_EDGE,
    FIRST_RUN,
    FIRST_SOURCE,
    FIRST_TURN,
    GAIN,
    HIGH,
    HIT,
    IS_FLOAT32,
    IS_ORDERED,
    IS_WARY,
    LEADING,
    LEAST,
    LOOSENESS,
    LOW,
    MIDDLE,
    MISS,
    MOST,
    MOST_TIED,
    NODE,
    NOTING,
    OFFSET,
    OTHER_SLOPE,
    OWN_ROUNDING,
    PAST_EDGE,
    PAST_RUN,
    PAST_SOURCE,
    PAST_TURN,
    RADIUS,
    RULER,
    SLOPE,
    SPREAD,
    TIED,
    TREE_MODE,
    UNSURE,
    VARIES,
    WEIGHT,
    WORST,
    Context,
    Inputs,
    Network,
)
from ratherthan.search.graph.flow import number_at
from ratherthan.search.graph.structures import HOME, OWN, SIZE, Graph, Layout
from ratherthan.search.kernels import inlined, routine
from ratherthan.tables.columns import KEEP

# In choosing a cut, what a dimension gains counts this much against its looseness.
GAIN_SHARE = 0.2


@inlined
def last_up_to(values: Ints, first: int, past: int, sought: int) -> int:
    """Return the last index of some ascending values that holds at most `sought`, or one less."""
    first -= 1
    while past - first > 1:
        middle = (first + past) // 2
        first, past = (middle, past) if values[middle] <= sought else (first, middle)
    return first


@inlined
def _run_at(inputs: Inputs, source: int, position: int) -> int:
    fields = inputs.sources[source]
    return last_up_to(inputs.run_starts, fields[FIRST_RUN], fields[PAST_RUN], position)


@routine
def measure(inputs: Inputs, column: int, position: int) -> float:
    """Place a position on the scale on which its dimension runs evenly from -1 to 1."""
    if inputs.columns[column, RULER] >= 0:
        return float(inputs.run_values[_run_at(inputs, inputs.columns[column, RULER], position)])
    number = number_at(inputs.scales, inputs.stretches, column, position)
    return float(np.float64(np.float32(number))) if inputs.columns[column, IS_FLOAT32] else number


@inlined
def _ends(graph: Graph, layout: Layout, box: Ints, dim: int) -> tuple[int, int, bool]:
    """Return a dimension's positions, and whether it holds the row's own value besides."""
    low, high, fields = box[2 * dim], box[2 * dim + 1], graph.columns[layout.columns[dim]]
    if dim >= layout.size and fields[OWN] == KEEP and low <= fields[HOME] <= high:
        return max(low, 0), high if low < high else KEEP, True
    return max(low, 0), high, low == KEEP


@inlined
def _with(low: float, high: float, is_blank: bool, value: float) -> tuple[float, float, bool]:
    return (low, high, True) if math.isnan(value) else (min(low, value), max(high, value), is_blank)


@inlined
def _set_sources(
    inputs: Inputs, context: Context, graph: Graph, layout: Layout, box: Ints, tied: int
) -> None:
    """A source's SLOPE is its multiple of its dimension, and OTHER_SLOPE its rise over that."""
    nodes, own = context.nodes, context.own
    for source in range(len(own)):
        low, high = own[source, 0], own[source, 1]
        set_range(nodes, inputs.sources[source, NODE], low, high, low > high, np.bool_(0), tied)
    for dim, column in enumerate(layout.columns):
        first, last, has_own = _ends(graph, layout, box, dim)
        context.dims[-1, GAIN, dim] = 0.0
        if last == KEEP:
            continue
        start, end = measure(inputs, column, first), measure(inputs, column, last)
        fields = inputs.columns[column]
        for source in range(fields[FIRST_SOURCE], fields[PAST_SOURCE]):
            spans, low, high, is_blank = inputs.sources[source], np.inf, -np.inf, False
            slope, intercept = inputs.lines[source, 0], inputs.lines[source, 1]
            one, other, error = slope * start + intercept, slope * end + intercept, 0.0
            is_line, varies = spans[FIRST_RUN] == spans[PAST_RUN], first < last
            if is_line:
                error = inputs.lines[source, 2]
                varies &= slope != 0
            else:
                first_run, last_run = _run_at(inputs, source, first), _run_at(inputs, source, last)
                one, other = inputs.run_values[first_run], inputs.run_values[last_run]
                is_line, varies = last - first < 2 or source == fields[RULER], first_run < last_run
                turn = last_up_to(inputs.turns, spans[FIRST_TURN], spans[PAST_TURN], first_run) + 1
                while turn < spans[PAST_TURN] and inputs.turns[turn] < last_run:
                    value = inputs.run_values[inputs.turns[turn]]
                    low, high, is_blank = _with(low, high, is_blank, value)
                    turn += 1
            low, high, is_blank = _with(low, high, is_blank, one)
            low, high, is_blank = _with(low, high, is_blank, other)
            low, high, node = low - error, high + error, spans[NODE]
            if has_own:
                varies |= own[source, 0] != low or own[source, 1] != high
                low, high = min(low, own[source, 0]), max(high, own[source, 1])
                is_blank |= own[source, 0] > own[source, 1]
            set_range(nodes, node, low, high, is_blank, varies, tied)
            context.dims[-1, GAIN, dim] += varies
            if varies and nodes[RADIUS, node] < np.inf:
                nodes[OTHER_SLOPE, node] = rise = (other - one) / 2
                if is_line and not has_own:
                    nodes[SLOPE, node], nodes[ERROR, node] = rise, error
                    if dim < tied:
                        nodes[TIED + dim, node], nodes[RADIUS, node] = rise, error


@inlined
def _by_category(
    inputs: Inputs, context: Context, column: int, first: int, last: int
) -> tuple[int, int]:
    """Put what each category adds to the margin in `totals`. Return the best and the worst."""
    totals = context.totals
    for position in range(first, last + 1):
        totals[position] = 0.0
    for source in range(inputs.columns[column, FIRST_SOURCE], inputs.columns[column, PAST_SOURCE]):
        weight, past = context.nodes[WEIGHT, inputs.sources[source, NODE]], last + 1
        for run in range(_run_at(inputs, source, last), -1, -1):
            start, value = max(inputs.run_starts[run], first), inputs.run_values[run]
            for position in range(start, past if weight and value else start):
                totals[position] += weight * value
            past = start
            if start == first:
                break
    best = worst = first
    for position in range(first, last + 1):
        best = position if totals[position] > totals[best] else best
        worst = position if totals[position] < totals[worst] else worst
    return best, worst


@inlined
def _as_line(
    network: Network,
    inputs: Inputs,
    context: Context,
    graph: Graph,
    layout: Layout,
    box: Ints,
    margin: int,
) -> None:
    """Write a margin as a line in the dimensions, and narrow its bounds by that."""
    nodes, fields, dims = context.nodes, context.margins[margin], context.dims[margin]
    count = len(context.others)
    winner, loser = context.sought[margin // count], context.others[margin % count]
    middle, spread, size = backwards(network, context, winner, loser)
    reach = 0.0
    for column in range(len(inputs.columns)):
        dim, gain, rise, blame, total, error = layout.dims[column], 0.0, 0.0, 0.0, 0.0, 0.0
        spans = inputs.columns[column]
        for source in range(spans[FIRST_SOURCE], spans[PAST_SOURCE]):
            node = inputs.sources[source, NODE]
            weight = nodes[WEIGHT, node]
            blame += nodes[BLAME, node]
            if weight:
                total += weight * nodes[OFFSET, node]
                error += abs(weight) * nodes[ERROR, node]
                gain += weight * nodes[SLOPE, node]
                rise += weight * nodes[OTHER_SLOPE, node]
                size += abs(weight) * max(abs(nodes[LOW, node]), abs(nodes[HIGH, node]))
        if dim >= 0:
            first, last, has_own = _ends(graph, layout, box, dim)
            best = worst = min(max(graph.columns[column, HOME], box[2 * dim]), box[2 * dim + 1])
            if rise:
                best, worst = (last, first) if rise > 0 else (first, last)
            if last - first > 1 and 0 < error < np.inf and not (spans[IS_ORDERED] or has_own):
                best, worst = _by_category(inputs, context, column, first, last)
                total = (context.totals[best] + context.totals[worst]) / 2
                error = context.totals[best] - total
            dims[GAIN, dim], dims[LOOSENESS, dim] = gain, min(blame + error, MOST_BLAME)
            dims[BEST, dim], dims[WORST, dim] = best, worst
        middle, spread, reach = middle + total, spread + error, reach + abs(gain)
    spread += (size + spread) * nodes.shape[1] * OWN_ROUNDING
    if math.isfinite(middle + spread + reach):
        fields[MIDDLE], fields[SPREAD] = middle, spread
        fields[LEAST] = max(fields[LEAST], middle - spread - reach)
        fields[MOST] = min(fields[MOST], middle + spread + reach)


@inlined
def _ruled(context: Context, graph: Graph, layout: Layout, box: Ints, assumed: int) -> int:
    """Return the model's own verdict on a box's lowest point, or else note it as a doubt."""
    noted, key = context.doubts[min(context.counters[DOUBTS], len(context.doubts) - 1)], 0
    for column in range(len(layout.dims)):
        position = KEEP
        if layout.dims[column] >= 0:
            first, last, _ = _ends(graph, layout, box, layout.dims[column])
            position = min(first, last)
        noted[2 + column] = position
        key = (key ^ (key >> 29) ^ position) * 0x2545F4914F6CDD1D + column
    at = last_up_to(context.rulings[0], 0, context.rulings.shape[1], key)
    if at >= 0 and context.rulings[0, at] == key:
        return int(context.rulings[1, at])
    noted[0], noted[1] = key, assumed
    context.counters[DOUBTS] += 1
    return assumed


@routine
def judge(
    network: Network, inputs: Inputs, context: Context, graph: Graph, layout: Layout, box: Ints
) -> int:
    """Return HIT, MISS, UNSURE or DOUBT. If UNSURE, the LEADING margin has its `dims`."""
    nodes, margins, count = context.nodes, context.margins, len(context.others)
    is_point = True
    for dim in range(len(layout.columns)):
        is_point &= box[2 * dim] == box[2 * dim + 1]
    tied = 0 if is_point else min(len(layout.columns), MOST_TIED)
    context.counters[BOXES_LEFT] -= 1
    _set_sources(inputs, context, graph, layout, box, tied)
    forwards(network, context, tied)
    if context.counters[TREE_MODE] == NOTING:
        context.counters[TREE_MODE] = BY_SHORTCUTS
        return UNSURE
    least, most, varies = -np.inf, -np.inf, False
    for index, winner in enumerate(context.sought):
        lowest, highest, weakest = np.inf, np.inf, index * count
        for margin in range(index * count, (index + 1) * count):
            loser, fields = context.others[margin % count], margins[margin]
            centre = nodes[CENTRE, winner] - nodes[CENTRE, loser]
            reach = nodes[RADIUS, winner] + nodes[RADIUS, loser]
            for row in range(TIED, TIED + tied):
                reach += abs(nodes[row, winner] - nodes[row, loser])
            fields[LEAST], fields[MOST] = centre - reach, centre + reach
            fields[MIDDLE], fields[SPREAD] = centre, np.inf
            if highest >= 0 and fields[LEAST] <= 0 <= fields[MOST]:
                _as_line(network, inputs, context, graph, layout, box, margin)
                is_open = fields[LEAST] <= 0 <= fields[MOST]
                varies |= is_open and nodes[VARIES, winner] + nodes[VARIES, loser] > 0
            weakest = margin if fields[LEAST] < lowest else weakest
            lowest, highest = min(lowest, fields[LEAST]), min(highest, fields[MOST])
        if highest > most or index == 0:
            context.counters[LEADING] = weakest
        least, most = max(least, lowest), max(most, highest)
    margins[-1, LEAST], margins[-1, MOST] = least, most
    if least > 0 or most < 0:
        return HIT if least > 0 else MISS
    if varies:
        return UNSURE
    if context.counters[IS_WARY]:
        return DOUBT
    return _ruled(context, graph, layout, box, HIT if least + most > 0 else MISS)


@routine
def urgency(context: Context, graph: Graph, layout: Layout, box: Ints, dim: int) -> float:
    """Say how much a cut of a changed column would help an UNSURE box; 0 if none can."""
    dims, column = context.dims[context.counters[LEADING]], layout.columns[dim]
    width = (box[2 * dim + 1] - box[2 * dim]) / graph.columns[column, SIZE]
    total, followed, widths = 0.0, 0.0, 0.0
    for other in range(len(layout.columns)):
        is_follower = other >= layout.size and context.is_cause[column]
        if context.dims[-1, GAIN, other] and (other == dim or is_follower):
            # NaN comes from an infinite bound.
            amount = dims[LOOSENESS, other] + abs(dims[GAIN, other]) * (GAIN_SHARE + is_follower)
            amount = (amount if amount >= 0 else MOST_BLAME) + width / MOST_BLAME
            total, followed = total + amount * (other == dim), followed + amount * is_follower
        if other < layout.size and context.is_cause[layout.columns[other]]:
            span = box[2 * other + 1] - box[2 * other]
            widths += span / graph.columns[layout.columns[other], SIZE]
    return float(total + (followed * width / widths if followed and width else 0.0))


@routine
def cut_of(inputs: Inputs, column: int, low: int, high: int) -> int:
    """Return the first position of a range's upper half: at an edge, if it holds any."""
    if low == KEEP:
        return 0
    fields = inputs.columns[column]
    first = last_up_to(inputs.edges, fields[FIRST_EDGE], fields[PAST_EDGE], low) + 1
    last = last_up_to(inputs.edges, fields[FIRST_EDGE], fields[PAST_EDGE], high)
    return int(inputs.edges[(first + last) // 2]) if first <= last else (low + high + 1) // 2
