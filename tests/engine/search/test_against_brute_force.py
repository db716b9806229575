"""Every search agrees with brute force on random models. `--seeds 100:200` tries others."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder

from engine.oracles.checks import AMPLE, check_smallest, check_why
from engine.oracles.random_models import METHODS, generator, pick, scenario
from engine.oracles.reference import Grid, Truth
from ratherthan import Explainer
from ratherthan.search.trees import terms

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


@pytest.fixture
def _merged_at_once(monkeypatch):
    """Models this small seldom have enough sets for their trees to be merged."""
    monkeypatch.setattr(terms, "SETS_BEFORE_MERGING", {2: 0, 3: 0})


@pytest.mark.seeds(1)
@pytest.mark.usefixtures("_merged_at_once")
@pytest.mark.parametrize("kind", [kind for kind in METHODS if METHODS[kind] == "trees"])
def test_merged_trees(kind, seed):
    compare(kind, seed + 10, large=False)
    compare(kind, seed + 10, large=kind in LARGE_KINDS, wide=kind in LARGE_KINDS)


@pytest.mark.usefixtures("_merged_at_once")
def test_merged_trees_with_a_branch_that_no_value_of_the_table_takes():
    compare("gradient boosting", 23, large=True)


@pytest.mark.seeds(1)
@pytest.mark.usefixtures("_merged_at_once")
@pytest.mark.parametrize("capacities", [(4,), (4, 4096)])
def test_merged_trees_that_outgrow_their_room(capacities, seed, monkeypatch):
    monkeypatch.setattr(terms, "CAPACITIES", capacities)
    compare("random forest", seed, large=True)


@pytest.mark.seeds(1)
@pytest.mark.usefixtures("_merged_at_once")
@pytest.mark.parametrize("encoder", [OneHotEncoder, OrdinalEncoder])
@pytest.mark.parametrize("count", [62, 63, 140])
def test_categories_on_either_side_of_a_word_of_bits(count, encoder, seed):
    rng = generator(count, seed)
    codes = np.column_stack([np.arange(700) % count, rng.integers(0, [9, 12], (700, 2))])
    data = pd.DataFrame(codes, columns=["town", "job", "age"]).astype({"town": str, "job": str})
    signal = sum(rng.normal(size=count)[column] for column in codes.T)
    # The encoder sorts the towns, so an ordinal split takes scattered ones of the table's.
    data["town"] = pd.Categorical(data["town"], rng.permutation(count).astype(str))
    columns = make_column_transformer((encoder(), ["town", "job"]), remainder="passthrough")
    model = make_pipeline(columns, RandomForestClassifier(6, random_state=0))
    model.fit(data, signal > np.quantile(signal, 0.8))
    explainer = Explainer(model, data)
    for row in (int(signal.argmin()), int(rng.integers(len(data)))):
        grid = Grid(model.predict, data, data.iloc[row].to_dict(), ["town", "job"], None)
        truth = Truth(grid, None)
        check_why(explainer.why(row, None, 3, AMPLE), truth, 3, "trees")
        check_smallest(explainer.smallest_change(row, None, AMPLE), truth, "trees")
