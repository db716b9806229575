"""Comparisons agree with brute force on random models. `--seeds 100:200` tries others."""

import json
from itertools import combinations

import pytest
from sklearn.tree import DecisionTreeClassifier

from engine.oracles import reference_compare as truth
from engine.oracles.checks import AMPLE
from engine.oracles.random_models import METHODS, generator, scenario
from engine.oracles.random_rules import random_rules
from engine.oracles.reference import Grid, Laws
from ratherthan import Explainer
from ratherthan.questions import recheck
from ratherthan.questions.compare import rows as compare_rows
from ratherthan.questions.compare.decisive_sets import DecisiveSets

pytestmark = pytest.mark.filterwarnings("ignore:Found unknown categories")


@pytest.fixture(autouse=True)
def no_second_try(monkeypatch):
    """A wrong answer must not be hidden by asking again with the opaque search."""
    for module in (compare_rows, recheck):
        monkeypatch.setattr(module, "DisagreementError", AssertionError)


def open_case(kind, seed, wide=False):
    case = scenario(kind, seed, large=wide, wide=wide)
    return case, Explainer(case.model, case.data, threshold=case.threshold, weights=case.weights)


def grid_of(case, row, laws=None):
    values = truth.plain_row(case.data, row)
    return Grid(case.predict, case.data, values, case.categorical, laws=laws)


def check_sets(case, found, row, other, laws=None):
    values = [truth.plain_row(case.data, each) for each in (row, other)]
    ways = [
        truth.Direction(case.predict, case.data, *both, case.categorical, laws or Laws())
        for both in (values, values[::-1])
    ]
    assert list(found.differences) == ways[0].differing
    assert found.exact
    if found.same_outcome:
        assert (found.to_surrogate, found.to_fact, found.responsibility) == ((), (), {})
        return
    for way, name in zip(ways, ("to_surrogate", "to_fact"), strict=True):
        assert list(getattr(found, name)) == way.sets
        for column, each in found.responsibility.items():
            bounds = getattr(each, name)
            assert bounds.x_resp == bounds.x_resp_at_most == way.x_resp[column]
    needed = {column for way in ways for columns in way.sets for column in columns}
    assert {*found.no_part, *found.held} == set(found.differences) - needed


def check_causes(found, grids):
    values = [{axis.name: axis.actual for axis in grid.axes} for grid in grids]
    small = [truth.actual_causes(grid, 3) for grid in grids]
    assert (found.fact, found.surrogate) == (grids[0].fact, grids[1].fact)
    assert [list(side.causes) for side in (found.this, found.other)] == small
    cited = {frozenset(pair.columns) for pair in found.causes}
    assert cited == truth.pairs(*small, *values)
    for pair in found.causes:
        assert pair.actual.items() <= values[0].items()
        assert pair.other.items() <= values[1].items()
    if found.causes_exact:
        assert cited == truth.pairs(*map(truth.actual_causes, grids), *values)
    first, second = (set(map(frozenset, causes)) for causes in small)
    assert set(map(frozenset, found.shared_causes)) == first & second
    assert set(map(frozenset, found.only_this)) == first - second
    assert set(map(frozenset, found.only_other)) == second - first
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["headline"] in str(found)


def check_rule(rule, grid):
    assert rule.minimal
    assert rule.outcome == grid.fact
    assert rule.values == {name: grid.axis(name).actual for name in rule.values}
    assert truth.forces(grid, rule.values)
    assert not any(truth.forces(grid, rule.values.keys() - {name}) for name in rule.values)


def check_curve(curve, grid, column, outcome):
    for value in grid.axis(column).domain:
        inside = (
            any(run.low <= value <= run.high for run in curve.accepted)
            if curve.is_numeric
            else value in curve.accepted
        )
        assert inside == (grid.label({column: value}) == outcome)


@pytest.mark.seeds(len(METHODS))
def test_two_rows(seed):
    case, explainer = open_case(list(METHODS)[seed % len(METHODS)], seed)
    rows = [*case.rows[1:], *(each.row for each in explainer.nearest(case.rows[2], count=40)[-1:])]
    grids = [grid_of(case, row) for row in rows]
    for (row, grid), (other, other_grid) in combinations(zip(rows, grids, strict=True), 2):
        found = explainer.compare(row, other, budget=AMPLE)
        check_sets(case, found, row, other)
        check_causes(found, (grid, other_grid))
    for row, grid in zip(rows, grids, strict=True):
        check_rule(explainer.deciding_rule(row, AMPLE), grid)


@pytest.mark.seeds(1)
@pytest.mark.parametrize("tabulated", [True, False])
@pytest.mark.parametrize(
    "kind", ["extra trees", "gradient boosting", "whole-number logistic", "function"]
)
def test_many_differences(kind, tabulated, seed, monkeypatch):
    if not tabulated:
        monkeypatch.setattr(DecisiveSets, "_tabulate", lambda *_: None)
    case, explainer = open_case(kind, seed, wide=True)
    for row in case.rows[1:]:
        for other in explainer.nearest(row, count=500)[-1:]:
            check_sets(case, explainer.compare(row, other.row, budget=AMPLE), row, other.row)


@pytest.mark.seeds(2)
@pytest.mark.parametrize("mix", ["forbid", "link"])
def test_rules(mix, seed, monkeypatch):
    kind = ["random forest", "logistic", "gradient boosting"][seed % 3]
    if seed % 2:
        monkeypatch.setattr(DecisiveSets, "_tabulate", lambda *_: None)
    case, unruled = open_case(kind, seed)
    kinds = [mix] * 4 + ["forbid", "fixed", "direction", "range"]
    rules, laws = random_rules(generator(seed, kind, mix), case, kinds)
    explainer = unruled.with_rules(rules)
    for row in case.rows:
        grid = grid_of(case, row, laws)
        for other in explainer.nearest(row, count=30)[-1:]:
            found = explainer.compare(row, other.row, budget=AMPLE)
            assert (found.status == "entity_forbidden") == (not grid.allowed[grid.own])
            if found.status != "entity_forbidden":
                check_sets(case, found, row, other.row, laws)
                check_causes(found, (grid, grid_of(case, other.row, laws)))


@pytest.mark.seeds(1)
@pytest.mark.parametrize("kind", ["random forest", "histogram boosting", "logistic", "function"])
def test_two_models(kind, seed):
    case, explainer = open_case(kind, seed)
    # The second model lacks the first column, and reads one of its own.
    codes = case.data.iloc[:, 1:].drop(columns=case.categorical, errors="ignore")
    data = codes.assign(extra=case.data.index % 3)
    outcomes = [*case.classes[:2], *case.predict(case.data)[2:]]
    model = DecisionTreeClassifier(max_depth=4, random_state=0).fit(data, outcomes)
    second = Explainer(model, data)
    for row, other in (case.rows[:1] * 2, case.rows[:2]):
        found = explainer.compare(row, other, second, AMPLE)
        grids = grid_of(case, row), Grid(model.predict, data, truth.plain_row(data, other))
        check_causes(found, grids)
        check_rule(found.rule, grids[0])
        check_rule(found.other_rule, grids[1])
        assert found.columns_only_other == ("extra",)
        for pair in found.curves:
            for curve, grid in zip((pair.this, pair.other), grids, strict=True):
                assert (curve is not None) == (pair.column in grid.names)
                if curve:
                    check_curve(curve, grid, pair.column, found.fact)
    differ = case.predict(case.data) != model.predict(data)
    assert explainer.disagreements(second).index.tolist() == data.index[differ].tolist()
