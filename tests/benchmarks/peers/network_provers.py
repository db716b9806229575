"""Prove a smallest change to a ReLU network of two classes, with HiGHS or with Marabou.

It reads the file that `networks.py` writes, and prints for each row the seconds, the number of
columns and whether that is proved. It needs NumPy, and SciPy or maraboupy.
"""

import itertools
import json
import sys
import time

import numpy as np

# A change must pass the boundary by this much, as solvers have tolerances.
LEAD = 1e-4


def ranges(layers, low, high):
    """Yield the interval of each layer's sums."""
    for weights, biases in layers:
        centre, radius = (low + high) / 2 @ weights + biases, (high - low) / 2 @ np.abs(weights)
        yield centre - radius, centre + radius
        low, high = np.maximum(centre - radius, 0), np.maximum(centre + radius, 0)


def highs(layers, own, low, high, sign, cap):
    """Solve one big-M integer program that counts the changed columns."""
    from scipy.optimize import Bounds, LinearConstraint, milp

    width, hidden = len(own), sum(len(biases) for _, biases in layers[:-1])
    same, rows = np.eye(2 * (width + hidden)), []
    inputs, changed, first = same[:width], same[width : 2 * width], 2 * width
    least, most, whole = [*low, *[0] * width], [*high, *[1] * width], [0] * width + [1] * width
    rows += [(inputs - (high - own)[:, None] * changed, -np.inf, own)]
    rows += [(inputs - (low - own)[:, None] * changed, own, np.inf)]
    for (weights, biases), (under, over) in zip(
        layers[:-1], ranges(layers, low, high), strict=False
    ):
        count, sums = len(biases), weights.T @ inputs
        inputs, on = same[first : first + count], same[first + count : first + 2 * count]
        under, over, first = np.minimum(under, 0), np.maximum(over, 0), first + 2 * count
        rows += [(inputs - sums, biases, np.inf), (inputs - over[:, None] * on, -np.inf, 0)]
        rows += [(inputs - sums - under[:, None] * on, -np.inf, biases - under)]
        least, most = least + [0] * 2 * count, [*most, *over, *[1] * count]
        whole += [0] * count + [1] * count
    rows += [(sign * layers[-1][0].T @ inputs, LEAD - sign * layers[-1][1], np.inf)]
    found = milp(
        changed.sum(axis=0),
        constraints=[LinearConstraint(*each) for each in rows],
        integrality=whole,
        bounds=Bounds(least, most),
        options={"time_limit": cap},
    )
    return None if found.x is None else round(found.fun), found.status == 0


def marabou(layers, own, low, high, sign, cap):
    """Put one query for each set of columns, the smallest first: it has no objective."""
    from maraboupy import Marabou, MarabouCore

    began, is_proved = time.process_time(), True
    sizes = range(1, len(own) + 1)
    for columns in (each for n in sizes for each in itertools.combinations(range(len(own)), n)):
        if (left := cap - (time.process_time() - began)) <= 0:
            break
        is_free = np.isin(range(len(own)), columns)
        query = _query(MarabouCore, layers, *np.where(is_free, [low, high], own), sign)
        options = Marabou.createOptions(verbosity=0, timeoutInSeconds=int(left) + 1)
        verdict = MarabouCore.solve(query, options, "")[0]
        if verdict == "sat":
            return len(columns), is_proved
        is_proved &= verdict == "unsat"
    return None, False


def _query(core, layers, low, high, sign):
    query, inputs, first = core.InputQuery(), range(len(low)), len(low)
    query.setNumberOfVariables(first + 2 * sum(len(biases) for _, biases in layers) - 1)
    for index in inputs:
        query.markInputVariable(index, index)
        query.setLowerBound(index, low[index])
        query.setUpperBound(index, high[index])
    for depth, (weights, biases) in enumerate(layers, 1):
        sums = range(first, first + len(biases))
        for total, column, bias in zip(sums, weights.T, biases, strict=True):
            equation = core.Equation()
            for weight, variable in zip([*column, -1], [*inputs, total], strict=True):
                equation.addAddend(weight, variable)
            equation.setScalar(-bias)
            query.addEquation(equation)
        inputs, first = range(sums.stop, sums.stop + len(biases)), sums.stop + len(biases)
        for total, unit in zip(sums, inputs if depth < len(layers) else (), strict=False):
            core.addReluConstraint(query, total, unit)
    query.markOutputVariable(sums[0], 0)
    (query.setLowerBound if sign > 0 else query.setUpperBound)(sums[0], sign * LEAD)
    return query


if __name__ == "__main__":
    name, file, cap = sys.argv[1:]
    saved = np.load(file)
    layers = [(saved[f"w{depth}"], saved[f"b{depth}"]) for depth in range(saved["depth"])]
    results = []
    for own, sign in zip(saved["rows"], saved["signs"], strict=True):
        began = time.process_time()
        found = globals()[name](layers, own, saved["low"], saved["high"], sign, float(cap))
        results.append((time.process_time() - began, *found))
    print("\n" + json.dumps(results))
