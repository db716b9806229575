"""Every search agrees with brute force on random models. `--seeds 100:200` tries others."""

import pytest

from engine.checks import AMPLE, check_smallest, check_why
from engine.random_models import METHODS, generator, pick, scenario
from engine.reference import Grid, Truth
from ratherthan import Explainer

pytestmark = pytest.mark.filterwarnings("ignore:Found unknown categories")

LARGE_KINDS = [
    "random forest",
    "extra trees",
    "gradient boosting",
    "histogram boosting",
    "native categories",
    "logistic",
    "whole-number logistic",
]


def compare(kind, seed, large, wide=False):
    case = scenario(kind, seed, large=large, wide=wide)
    method, rng = METHODS[kind], generator(seed, kind)
    explainer = Explainer(case.model, case.data, threshold=case.threshold, weights=case.weights)
    assert explainer.method.name == method, explainer.method.reason
    for row in case.rows[large:]:
        values = row if isinstance(row, dict) else case.data.iloc[[row]].to_dict("records")[0]
        grid = Grid(case.predict, case.data, values, case.categorical, case.weights)
        # A function does not say what its labels are; only those that it gave are known.
        labels = explainer.classes if kind == "function" else case.classes
        rivals = [label for label in labels if label != grid.fact] or [None]
        for foil in (None, pick(rng, [*rivals, *rivals, *rivals, pick(rng, labels)])):
            truth, depth = Truth(grid, foil), int(rng.integers(3 if wide else 1, 5))
            check_why(explainer.why(row, foil, depth, AMPLE), truth, depth, method)
            check_smallest(explainer.smallest_change(row, foil, AMPLE), truth, method)


@pytest.mark.seeds(2)
@pytest.mark.parametrize("kind", METHODS)
def test_small_domain(kind, seed):
    compare(kind, seed, large=False)


@pytest.mark.seeds(1)
@pytest.mark.parametrize("kind", LARGE_KINDS)
def test_large_domain(kind, seed):
    compare(kind, seed, large=True)


@pytest.mark.seeds(1)
@pytest.mark.parametrize("kind", LARGE_KINDS)
def test_wide_domain(kind, seed):
    compare(kind, seed, large=True, wide=True)
