"""Bounds on a box hold every value at its points, and on a point are that value."""

import itertools
import random

import numpy as np
import pytest

from ratherthan.language import evaluate, parse
from ratherthan.language.bounds import ValueBounds, evaluate_bounds

ATOMS = ["a", "b", "a", "b", "0", "2", "-1.5", "None", "1e308"]
SIGNS = ["+", "-", "*", "/", "<", "<=", ">", ">=", "==", "!=", "and", "or"]
FORMS = [
    *(f"({{}}) {sign} ({{}})" for sign in SIGNS),
    *[
        "not ({})",
        "-({})",
        "abs({})",
        "round({})",
        "round({}, 1)",
        "min({}, {})",
        "max({}, {}, {})",
    ],
    *["({}) in [{}, 2]", "({}) if ({}) else ({})"],
]


def written(rng, depth):
    if not depth:
        return rng.choice(ATOMS)
    return rng.choice(FORMS).format(*(written(rng, rng.randrange(depth)) for _ in range(3)))


@pytest.mark.seeds(1)
def test_bounds_hold_every_value(seed):
    rng = random.Random(seed)
    for _ in range(500):
        expression = parse(text := written(rng, 3))
        axes = {name: np.arange(rng.randint(1, 4)) / 2 + rng.randint(-2, 1) for name in "ab"}
        box = evaluate_bounds(expression, {k: ValueBounds(v[0], v[-1]) for k, v in axes.items()})
        for point in itertools.product(*axes.values()):
            values = dict(zip(axes, point, strict=True))
            value, alone = evaluate(expression, values), evaluate_bounds(expression, values)
            if value is None:
                assert box.may_be_empty, text
                assert np.isnan(alone.low), text
            else:
                assert box.low <= value <= box.high, text
                assert tuple(alone) == (value, value, False), text
