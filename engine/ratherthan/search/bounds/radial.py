"""Bound weighted sums of Gaussian kernels, as a support vector machine has them.

Problem
    The terms are many and mostly cancel, so a bound for each alone is far too loose for their sum.
Method
    A step h from the box's centre multiplies a kernel by exp(u) * exp(-gamma * |h|^2), where u is
    linear in h. The first factor is expanded to second order, so that slopes and curvatures are
    summed with their signs; the second is common to all. A *far* kernel, whose u has too wide a
    range for that, is only known to lie between 0 and its greatest value in the box.
Invariant
    As in `layers`. Each output's slope in each input is left in `tallies`.
Cost
    A pass over the support vectors for each input, and for each pair of those that vary.
"""

import math

import numpy as np

from ratherthan.search.bounds.structures import (
    CENTRE,
    COUNT,
    ERROR,
    FIRST,
    HIGH,
    LOW,
    MAY_BE_BLANK,
    NUMBERS,
    OFFSET,
    OWN_ROUNDING,
    RADIUS,
    SLOPE,
    TIED,
    VARIES,
    WIDTH,
    WIRES,
    Context,
    Network,
)
from ratherthan.search.kernels import routine

# Up to this, exp(u) is under 1 + u + u**2. With more inputs than that, every kernel counts as far.
WIDEST_NEAR, MOST_EXPANDED = 1.7, 10


@routine
def radial(network: Network, context: Context, layer: int, tied: int) -> None:
    """The layer's numbers are gamma, a count of vectors, the biases, weights and vectors."""
    fields, numbers, nodes = network.layers[layer], network.numbers, context.nodes
    count, at, wires = fields[COUNT], fields[NUMBERS], network.wires[fields[WIRES] :]
    width, gamma, size = fields[WIDTH] // count, numbers[at], int(numbers[at + 1])
    vectors, each = numbers[at + 2 + count * (1 + size) :], range(np.uint64(size))
    # By kernel: its squared distance from the centre and from the box, u's reach, and its doubt.
    totals = context.totals
    values, gaps, reaches, doubts = totals, totals[size:], totals[2 * size :], totals[3 * size :]
    for index in range(4 * size):
        totals[index] = 0.0
    varying, shrink, blanks = 0, 0.0, 0.0
    for index in range(width):
        node, vector = wires[index], vectors[index * size :]
        low, high = nodes[LOW, node], nodes[HIGH, node]
        centre, radius = (low + high) / 2, (high - low) / 2 + abs(low) * OWN_ROUNDING
        blanks += nodes[MAY_BE_BLANK, node] + (not math.isfinite(radius))
        moves = 2 * gamma * nodes[VARIES, node]
        varying, shrink = varying + (moves > 0), shrink + moves * radius * radius / 2
        for j in each:
            apart = abs(vector[j] - centre)
            values[j] += apart * apart
            gaps[j] += max(apart - radius, 0.0) ** 2
            reaches[j] += moves * apart * radius
            doubts[j] += (2 * gamma - moves) * (apart + radius) * radius
    share = (width + size + 32) * OWN_ROUNDING
    may_expand = varying <= MOST_EXPANDED and shrink <= 1
    for j in each:
        reach, doubt = reaches[j], doubts[j] + share * (1 + gamma * values[j])
        if may_expand and reach <= WIDEST_NEAR and doubt < 1:
            values[j] = math.exp(-gamma * values[j])
            growth = 1 + reach + reach * reach
            doubts[j] = values[j] * (reach**3 * (1 + reach * growth) / 24 + 2 * doubt * growth)
            gaps[j] = 0.0
        else:
            values[j], gaps[j] = 0.0, math.exp(-gamma * gaps[j] * (1 - share)) / 2
            doubts[j] = gaps[j] * (1 + 4 * share)

    for out in range(count):
        weights, result = numbers[at + 2 + count + out * size :], fields[FIRST] + out
        near = far = error = 0.0
        for j in each:
            near += weights[j] * values[j]
            far += weights[j] * gaps[j]
            error += abs(weights[j]) * doubts[j]
        offset, centres, radii = numbers[at + 2 + out] + near + far, 0.0, 0.0
        least = most = change = 0.0
        for row in range(TIED, TIED + tied):
            nodes[row, result] = 0.0
        for index in range(width):
            node, vector, slope = wires[index], vectors[index * size :], 0.0
            x, radius = (nodes[LOW, node] + nodes[HIGH, node]) / 2, nodes[HIGH, node] / 2
            radius += abs(nodes[LOW, node]) * OWN_ROUNDING - nodes[LOW, node] / 2
            for other in range(index + 1 if may_expand and nodes[VARIES, node] else 0):
                second, across, curve = wires[other], vectors[other * size :], 0.0
                if not nodes[VARIES, second]:
                    continue
                y = (nodes[LOW, second] + nodes[HIGH, second]) / 2
                slope = 0.0
                for j in each:
                    term = weights[j] * values[j] * (vector[j] - x)
                    curve += term * (across[j] - y)
                    slope += term * (1 + reaches[j] * reaches[j] / 8)
                extent = nodes[HIGH, second] - y + abs(y) * OWN_ROUNDING
                curve *= 4 * gamma * gamma * radius * extent
                change += abs(curve)
                if other == index:
                    curve = curve / 2 - gamma * near * radius * radius
                    least, most = least + min(curve, 0.0), most + max(curve, 0.0)
                else:
                    least, most = least - abs(curve), most + abs(curve)
            context.tallies[fields[WIRES] + out * width + index] = slope = 2 * gamma * slope
            if slope:
                offset, change = offset - slope * x, change + abs(slope) * radius
                error += share * abs(slope * x)
                centres += slope * nodes[CENTRE, node]
                radii += abs(slope) * nodes[RADIUS, node]
                for row in range(TIED, TIED + tied):
                    nodes[row, result] += slope * nodes[row, node]
        if may_expand:
            error += shrink * change + abs(near) * shrink * shrink / 2
        error += (most - least) / 2 + share * abs(numbers[at + 2 + out]) + network.errors[layer, 1]
        offset += (most + least) / 2
        reach = radii + error
        for row in range(TIED, TIED + tied):
            reach += abs(nodes[row, result])
        if blanks or not math.isfinite(offset + centres + reach):
            offset, centres, radii, error, reach = 0.0, 0.0, 0.0, np.inf, np.inf
            for row in range(TIED, TIED + tied):
                nodes[row, result] = 0.0
        nodes[LOW, result], nodes[HIGH, result] = offset + centres - reach, offset + centres + reach
        nodes[MAY_BE_BLANK, result], nodes[VARIES, result] = blanks > 0, varying > 0
        nodes[OFFSET, result], nodes[ERROR, result], nodes[SLOPE, result] = offset, error, 1.0
        nodes[CENTRE, result], nodes[RADIUS, result] = offset + centres, radii + error
