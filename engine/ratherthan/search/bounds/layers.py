"""Bound every node of a circuit over a box, and then one margin between two of its scores.

Problem
    Given the range of each source, bound what the user's model computes, with its own rounding.
Method
    Forwards, each node gets a range, and a straight line in its inputs that it stays near. The
    lines are composed as they go, so that ranges do not grow where terms cancel. Backwards, a
    margin is written as a line in the sources, with each node's error counted once, at its weight.
Invariant
    The value that the model computes for a node lies in its range, and within its error of its
    line. An error of NaN counts as an infinite one.
Cost
    For a dense layer, a few passes over the weights of the inputs that are not zero.
"""

import math
from typing import Any

import numpy as np

from ratherthan.arrays import Floats
from ratherthan.models.parts.operations import (
    ADD,
    CHOOSE,
    CONSTANT,
    DENSE,
    IS_BLANK,
    LESS,
    RADIAL,
    RELU,
    TREES,
)
from ratherthan.search.bounds.operations import of_one, of_two
from ratherthan.search.bounds.radial import radial
from ratherthan.search.bounds.structures import (
    BLAME,
    BLANK_GOES_LEFT,
    BY_SHORTCUTS,
    CENTRE,
    COUNT,
    ERROR,
    FIRST,
    HIGH,
    IS_NARROW,
    LISTED,
    LOW,
    MAY_BE_BLANK,
    NOTING,
    NUMBERS,
    OFFSET,
    OPERATION,
    OTHER_SLOPE,
    OWN_ROUNDING,
    PAST_ROOTS,
    RADIUS,
    ROOTS,
    SLOPE,
    TIED,
    TREE_MODE,
    VARIES,
    WEIGHT,
    WIDTH,
    WIRE,
    WIRES,
    Context,
    Network,
)
from ratherthan.search.kernels import inlined

# Blame only steers the search, so an infinite amount counts as this much.
MOST_BLAME = 1e30


@inlined
def set_range(
    nodes: Floats, node: int, low: float, high: float, may_be_blank: Any, varies: Any, tied: int
) -> None:
    """Say no more of a node than its range. A plain `False` would have it compiled once more."""
    is_finite = math.isfinite(high - low) and not may_be_blank
    nodes[LOW, node], nodes[HIGH, node] = low, high
    nodes[MAY_BE_BLANK, node], nodes[VARIES, node] = may_be_blank, varies
    nodes[CENTRE, node] = nodes[OFFSET, node] = (low + high) / 2 if is_finite else 0.0
    nodes[RADIUS, node] = nodes[ERROR, node] = (high - low) / 2 if is_finite else np.inf
    nodes[SLOPE, node] = nodes[OTHER_SLOPE, node] = 0.0
    for row in range(TIED, TIED + tied):
        nodes[row, node] = 0.0


@inlined
def _size(nodes: Floats, node: int) -> float:
    return float(max(abs(nodes[LOW, node]), abs(nodes[HIGH, node])))


@inlined
def _is_fixed(nodes: Floats, node: int) -> bool:
    """Say whether a node is a number that the backward pass need not follow."""
    has_line = nodes[SLOPE, node] != 0 or nodes[OTHER_SLOPE, node] != 0
    return not (nodes[VARIES, node] or has_line)


@inlined
def _dense(network: Network, nodes: Floats, layer: int, tied: int) -> None:
    """The fixed inputs are summed into each node's offset."""
    fields, numbers = network.layers[layer], network.numbers
    first, count, at = np.uint64(fields[FIRST]), np.uint64(fields[COUNT]), fields[NUMBERS]
    share = network.errors[layer, 0] + (fields[WIDTH] + 8) * OWN_ROUNDING
    offsets, errors = nodes[OFFSET, first:], nodes[ERROR, first:]
    centres, radii, varies = nodes[CENTRE, first:], nodes[RADIUS, first:], False
    for out in range(count):
        offsets[out] = bias = numbers[np.uint64(at) + out]
        errors[out] = share * abs(bias) + network.errors[layer, 1]
        centres[out] = radii[out] = 0.0
        for row in range(TIED, TIED + tied):
            nodes[row, first + out] = 0.0
    for index in range(fields[WIDTH]):
        node = network.wires[fields[WIRES] + index]
        weights = numbers[at + (index + 1) * fields[COUNT] :]
        centre, radius = nodes[CENTRE, node], nodes[RADIUS, node]
        if _is_fixed(nodes, node):
            error = radius + share * (abs(centre) + radius)
            for out in range(count if error else np.uint64(0)):
                offsets[out] += weights[out] * centre
                errors[out] += abs(weights[out]) * error
            continue
        varies, size = varies or nodes[VARIES, node] > 0, abs(centre) + radius
        for row in range(TIED, TIED + tied):
            multiple, multiples = nodes[row, node], nodes[row, first:]
            size += abs(multiple)
            for out in range(count if multiple else np.uint64(0)):
                multiples[out] += weights[out] * multiple
        for out in range(count):
            centres[out] += weights[out] * centre
            radii[out] += abs(weights[out]) * radius
            errors[out] += abs(weights[out]) * (share * size)
    for node in range(fields[FIRST], fields[FIRST] + fields[COUNT]):
        centre = nodes[CENTRE, node] + nodes[OFFSET, node]
        reach = radius = nodes[RADIUS, node] + nodes[ERROR, node]
        for row in range(TIED, TIED + tied):
            reach += abs(nodes[row, node])
        nodes[LOW, node], nodes[HIGH, node] = centre - reach, centre + reach
        nodes[CENTRE, node], nodes[RADIUS, node], nodes[SLOPE, node] = centre, radius, 1.0
        nodes[MAY_BE_BLANK, node], nodes[VARIES, node] = 0.0, varies
        if not math.isfinite(centre + reach):
            set_range(nodes, node, -np.inf, np.inf, np.bool_(1), varies, tied)


@inlined
def _sides(network: Network, nodes: Floats, split: int, is_narrow: bool) -> tuple[bool, bool]:
    """Say whether a tree's node may send a row left, and whether right."""
    node, at = network.wires[network.splits[split, WIRE]], network.splits[split, LISTED]
    low, high, may_be_blank = nodes[LOW, node], nodes[HIGH, node], nodes[MAY_BE_BLANK, node] > 0
    if is_narrow:
        low, high = np.float64(np.float32(low)), np.float64(np.float32(high))
    threshold, marker = network.thresholds[split, 0], network.thresholds[split, 1]
    left, right = low <= threshold, high > threshold
    if at >= 0:
        count = network.numbers[at]
        goes_left = network.numbers[at + 1 + int(low if 0 <= low < count else count - 1)] > 0
        left, right = goes_left or low < high, not goes_left or low < high
    if low > high or low == marker == high:
        left = right = False
    if may_be_blank or low <= marker <= high:
        goes_left = network.splits[split, BLANK_GOES_LEFT] > 0
        left, right = left or goes_left, right or not goes_left
    return left, right


@inlined
def _trees(network: Network, context: Context, layer: int, tied: int) -> None:
    """Sum each tree's least and greatest leaf within reach. Two rows of `nodes` hold those."""
    fields, nodes, waiting = network.layers[layer], context.nodes, context.waiting
    first, count, mode = fields[FIRST], fields[COUNT], context.counters[TREE_MODE]
    links, varies = context.shortcuts if mode == BY_SHORTCUTS else network.links, False
    for wire in range(fields[WIRES], fields[WIRES] + fields[WIDTH]):
        context.tallies[wire] = 0.0
    for node in range(first, first + count):
        nodes[LOW, node] = nodes[HIGH, node] = 0.0
    for root in range(fields[ROOTS], fields[PAST_ROOTS]):
        waiting[0], height, open_wire, leaves = root, 1, -1, 0
        while height:
            height -= 1
            link = waiting[height]
            split = np.int64(links[link])
            while network.splits[split, WIRE] >= 0:
                left, right = _sides(network, nodes, int(split), fields[IS_NARROW] > 0)
                if left and right:
                    break
                split = np.int64(links[2 * split + right])
            if mode == NOTING:
                context.shortcuts[link] = split
            wire = network.splits[split, WIRE]
            if wire >= 0:
                waiting[height], waiting[height + 1] = 2 * split, 2 * split + 1
                height += 2
                if open_wire < 0 and nodes[VARIES, network.wires[wire]]:
                    open_wire = wire
                continue
            for node in range(first, first + count):
                value = network.numbers[network.splits[split, LISTED] + node - first]
                nodes[CENTRE, node] = min(nodes[CENTRE, node], value) if leaves else value
                nodes[RADIUS, node] = max(nodes[RADIUS, node], value) if leaves else value
            leaves += 1
        for node in range(first, first + count):
            nodes[LOW, node] += nodes[CENTRE, node]
            nodes[HIGH, node] += nodes[RADIUS, node]
            if open_wire >= 0 and nodes[CENTRE, node] < nodes[RADIUS, node]:
                context.tallies[open_wire] += nodes[RADIUS, node] - nodes[CENTRE, node]
                varies = True
    error = network.errors[layer, 1]
    for node in range(first, first + count):
        set_range(
            nodes,
            node,
            nodes[LOW, node] - error,
            nodes[HIGH, node] + error,
            np.bool_(0),
            varies,
            tied,
        )


@inlined
def _operands(network: Network, layer: int, index: int) -> tuple[int, int, int]:
    """Return a node's three inputs. The last is repeated where it has fewer."""
    fields = network.layers[layer]
    at, count = fields[WIRES] + index, fields[COUNT]
    second = at + count * (fields[WIDTH] > count)
    third = second + count * (fields[WIDTH] > 2 * count)
    return network.wires[at], network.wires[second], network.wires[third]


@inlined
def _node_by_node(network: Network, nodes: Floats, layer: int, tied: int) -> None:
    fields = network.layers[layer]
    relative, absolute = network.errors[layer, 0], network.errors[layer, 1]
    operation = fields[OPERATION]
    for index in range(fields[COUNT]):
        node, (x, y, test) = fields[FIRST] + index, _operands(network, layer, index)
        x_low, x_high, y_low, y_high = nodes[LOW, x], nodes[HIGH, x], nodes[LOW, y], nodes[HIGH, y]
        gets_blank = nodes[MAY_BE_BLANK, x] + nodes[MAY_BE_BLANK, y] > 0
        varies = nodes[VARIES, x] + nodes[VARIES, y] > 0
        low, high, may_be_blank = np.inf, -np.inf, gets_blank
        offset, slope, other, error = 0.0, 0.0, 0.0, np.inf
        if operation == RELU and not gets_blank and (x_low >= 0 or x_high <= 0):
            low, high, slope, error = max(x_low, 0.0), max(x_high, 0.0), 1.0 * (x_high > 0), 0.0
        elif operation == IS_BLANK:
            low, high, may_be_blank = 1.0 * (x_low > x_high), 1.0 * gets_blank, False
        elif operation == CHOOSE and nodes[LOW, test] < nodes[HIGH, test]:
            low, high = min(x_low, y_low), max(x_high, y_high)
            varies |= nodes[VARIES, test] > 0
        elif operation == CHOOSE:
            x = y = x if nodes[LOW, test] else y
            low, high, may_be_blank = nodes[LOW, x], nodes[HIGH, x], nodes[MAY_BE_BLANK, x] > 0
            slope, other = nodes[LOW, test], 1 - nodes[LOW, test]
            varies, error = nodes[VARIES, x] > 0, 0.0
        else:
            if x_low <= x_high and y_low <= y_high:
                low, high, may_be_blank, offset, slope, other, error = (
                    of_one(operation, x_low, x_high, network.numbers, fields[NUMBERS])
                    if operation < ADD
                    else of_two(operation, x_low, x_high, y_low, y_high)
                )
                may_be_blank |= gets_blank
            if operation >= LESS and gets_blank:  # a blank fails every comparison
                low, high, may_be_blank = 0.0, max(high, 0.0), False
        varies &= low < high or (may_be_blank and low == high)
        if relative and low <= high:
            low = min(low * (1 - relative), low * (1 + relative)) - absolute
            high = max(high * (1 - relative), high * (1 + relative)) + absolute
        set_range(nodes, node, low, high, may_be_blank, varies, tied)
        radius = nodes[RADIUS, node]
        if not error < radius < np.inf:
            continue
        size = _size(nodes, node)
        terms = size + abs(offset) + abs(slope) * _size(nodes, x) + abs(other) * _size(nodes, y)
        error += relative * size + absolute + 2 * OWN_ROUNDING * terms
        if not error < radius:
            continue
        nodes[OFFSET, node], nodes[ERROR, node] = offset, error
        nodes[SLOPE, node], nodes[OTHER_SLOPE, node] = slope, other
        error += abs(slope) * nodes[RADIUS, x] + abs(other) * nodes[RADIUS, y]
        if error < radius:
            nodes[CENTRE, node] = offset + slope * nodes[CENTRE, x] + other * nodes[CENTRE, y]
            nodes[RADIUS, node] = error
            for row in range(TIED, TIED + tied):
                nodes[row, node] = slope * nodes[row, x] + other * nodes[row, y]


@inlined
def forwards(network: Network, context: Context, tied: int) -> None:
    """Bound every node but the sources, which must have their bounds."""
    for layer in range(len(network.layers)):
        fields = network.layers[layer]
        if fields[OPERATION] == DENSE:
            _dense(network, context.nodes, layer, tied)
        elif fields[OPERATION] == TREES:
            _trees(network, context, layer, tied)
        elif fields[OPERATION] == RADIAL:
            radial(network, context, layer, tied)
        elif fields[OPERATION] == CONSTANT:
            for index in range(fields[COUNT]):
                low = high = network.numbers[fields[NUMBERS] + index]
                if math.isnan(low):
                    low, high = np.inf, -np.inf
                elif math.isfinite(low):
                    error = abs(low) * network.errors[layer, 0]
                    low, high = low - error, high + error
                set_range(
                    context.nodes, fields[FIRST] + index, low, high, low > high, np.bool_(0), tied
                )
        else:
            _node_by_node(network, context.nodes, layer, tied)


@inlined
def _width(nodes: Floats, node: int) -> float:
    """Return how far a node varies. One that does has some width, if only by a blank."""
    width = min(max(nodes[HIGH, node] - nodes[LOW, node], 1 / MOST_BLAME), MOST_BLAME)
    return float(width * nodes[VARIES, node])


@inlined
def _back_through_dense(network: Network, nodes: Floats, layer: int) -> None:
    fields = network.layers[layer]
    first, count = fields[FIRST], fields[COUNT]
    for node in range(first, first + count):
        nodes[BLAME, node] /= max(_width(nodes, node), 1 / MOST_BLAME)
    outer, blames = nodes[WEIGHT, first:], nodes[BLAME, first:]
    for index in range(fields[WIDTH]):
        node = network.wires[fields[WIRES] + index]
        if not _is_fixed(nodes, node):
            weights = network.numbers[fields[NUMBERS] + (index + 1) * count :]
            weight = blame = 0.0
            for out in range(np.uint64(count)):
                weight += weights[out] * outer[out]
                blame += abs(weights[out]) * blames[out]
            nodes[WEIGHT, node] += weight
            nodes[BLAME, node] += blame * _width(nodes, node)


@inlined
def _back_through_radial(network: Network, context: Context, layer: int, blame: float) -> None:
    fields, nodes, widths = network.layers[layer], context.nodes, 1 / MOST_BLAME
    for wire in range(fields[WIRES], fields[WIRES] + fields[WIDTH]):
        widths += _width(nodes, network.wires[wire])
    for index in range(fields[WIDTH]):
        wire, out = fields[WIRES] + index, fields[FIRST] + index * fields[COUNT] // fields[WIDTH]
        node = network.wires[wire]
        nodes[WEIGHT, node] += nodes[WEIGHT, out] * context.tallies[wire]
        nodes[BLAME, node] += blame * _width(nodes, node) / widths


@inlined
def backwards(network: Network, context: Context, winner: int, loser: int) -> tuple[float, ...]:
    """Give each source its weight and its blame in a margin.

    Returns the rest of the margin, its error, and the size of the terms that were summed.
    """
    nodes, total, error, size = context.nodes, 0.0, 0.0, 0.0
    for node in range(nodes.shape[1]):
        nodes[WEIGHT, node] = nodes[BLAME, node] = 0.0
    nodes[WEIGHT, winner] += 1.0
    nodes[WEIGHT, loser] -= 1.0
    for layer in range(len(network.layers) - 1, -1, -1):
        fields, blames = network.layers[layer], 0.0
        for index in range(fields[COUNT]):
            node = fields[FIRST] + index
            weight = nodes[WEIGHT, node]
            if weight:
                total += weight * nodes[OFFSET, node]
                size += abs(weight * nodes[OFFSET, node])
                error += abs(weight) * nodes[ERROR, node]
                nodes[BLAME, node] += min(abs(weight) * nodes[ERROR, node], MOST_BLAME)
            blame = nodes[BLAME, node]
            blames += blame
            if fields[OPERATION] >= RELU and (weight or blame):
                x, y, test = _operands(network, layer, index)
                slope, other = nodes[SLOPE, node], nodes[OTHER_SLOPE, node]
                nodes[WEIGHT, x] += weight * slope
                nodes[WEIGHT, y] += weight * other
                by_x, by_y = abs(slope) * _width(nodes, x), abs(other) * _width(nodes, y)
                if fields[OPERATION] == CHOOSE and nodes[VARIES, test]:
                    nodes[BLAME, test] += blame
                elif nodes[VARIES, node]:
                    if not by_x + by_y:
                        by_x, by_y = nodes[VARIES, x], nodes[VARIES, y]
                    nodes[BLAME, x] += blame * by_x / (by_x + by_y)
                    nodes[BLAME, y] += blame * by_y / (by_x + by_y)
        if fields[OPERATION] == DENSE:
            _back_through_dense(network, nodes, layer)
        elif fields[OPERATION] == RADIAL:
            _back_through_radial(network, context, layer, blames)
        elif fields[OPERATION] == TREES and nodes[VARIES, fields[FIRST]]:
            tallied = 0.0
            for wire in range(fields[WIRES], fields[WIRES] + fields[WIDTH]):
                tallied += context.tallies[wire]
            for wire in range(fields[WIRES], fields[WIRES] + fields[WIDTH]):
                nodes[BLAME, network.wires[wire]] += blames * context.tallies[wire] / tallied
    return total, error, size
