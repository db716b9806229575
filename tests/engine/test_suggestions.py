"""Suggested rules are sensible, come with evidence, and can always be accepted."""

import json

import numpy as np
import pandas as pd
import pytest

from ratherthan import Explainer, Rules
from ratherthan.suggestions.orders import order_of
from ratherthan_datasets import EXAMPLES

ROWS = 400


def explainer(table, labels=(0, 1), rules=None, **options):
    def model(rows):
        return np.where(rows[table.columns[0]] == table.iloc[0, 0], *labels)

    return Explainer(model, table, rules, **options)


def people(seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "age": rng.integers(18, 80, ROWS),
            "income": rng.lognormal(10, 0.5, ROWS).round(),
            "debt": rng.lognormal(8, 1, ROWS).round() * (rng.random(ROWS) < 0.8),
            "height": rng.normal(170, 9, ROWS).round(),
            "body weight": rng.normal(75, 9, ROWS).round(1),
            "term": rng.choice([12, 24, 36], ROWS),
        }
    )


@pytest.mark.parametrize("name", [name for name in EXAMPLES if name != "credit-score"])
def test_an_example_takes_its_suggestions_and_then_gets_no_more(name):
    example = EXAMPLES[name]
    free = Explainer(example.train("tree").model, example.table())
    suggestions = free.suggest_rules()
    assert suggestions.rules.favourable == example.rules.favourable
    assert set(suggestions.rules.protected) == set(example.rules.protected) - {"country"}
    assert all(example.rules.orders[k] == v for k, v in suggestions.rules.orders.items())
    assert suggestions.rules.links == {}
    assert free.with_rules(suggestions.rules).suggest_rules() == ()
    assert len(json.loads(json.dumps(suggestions.to_dict()))["suggestions"]) == len(suggestions)


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        ("applicantAge", ["protected", "only_up"]),
        ("GENDER", ["protected"]),
        ("country of birth", ["protected"]),
        ("years_at_job", ["only_up"]),
        ("prior_offences", ["not_actionable"]),
        ("bureau_score", ["not_actionable"]),
        *((name, []) for name in ("account_age", "mileage", "race_time", "sexton", "birth_weight")),
        *((name, []) for name in ("country", "months_since_last_job", "test_score", 7)),
    ],
)
def test_a_name_is_read_whole(name, kinds):
    suggestions = explainer(pd.DataFrame({name: range(20, 60)})).suggest_rules()
    assert [each.kind for each in suggestions] == kinds


@pytest.mark.parametrize(
    "values",
    [
        ["< 1 year", "1 year", "2 years", "10+ years"],
        ["18-25", "26-35", "36-50", "Over 50"],
        ["None", "under $10k", "$10k-$50k", "$50,000 or more"],
        ["unknown", "Low", "MEDIUM", "very_high"],
        ["12 months", "36 months", "120 months"],
    ],
)
def test_bands_and_scales_are_put_in_order(values):
    assert order_of(sorted(values, reverse=True)).values == values


@pytest.mark.parametrize(
    "values",
    [
        ["zone 1", "zone 2", "zone 3"],
        ["A11", "A12", "A13"],
        ["0 to 10", "5 to 20", "over 30"],
        ["under 5 km", "5 to 9 kg", "over 9 km"],
        ["low", "high", "purple"],
        ["2020-01", "2020-02", "2020-03"],
        ["no", "yes", "unknown"],
        [1, 2, 3],
        ["(none of these)", "under 5", "10 to 20", "over 20"],
    ],
)
def test_other_categories_get_no_order(values):
    assert order_of(values) is None


@pytest.mark.parametrize(
    ("name", "compute", "formula"),
    [
        ("left", lambda t: t["income"] - t["debt"], "income - debt"),
        ("monthly", lambda t: (t["income"] / 12).round(2), "income / 12"),
        ("instalment", lambda t: t["debt"] / t["term"], "debt / term"),
        (
            "dti",
            lambda t: (100 * t["debt"] / t["income"]).round(1),
            "100 * debt / income",
        ),
        ("born", lambda t: 2024 - t["age"], "2024 - age"),
        (
            "bmi",
            lambda t: (t["body weight"] / (t["height"] / 100) ** 2).round(1),
            "10000 * `body weight` / height / height",
        ),
        (
            "band",
            lambda t: np.select([t["age"] < 30, t["age"] < 60], ["young", "it's mid"], "old"),
            "'young' if age < 30 else \"it's mid\" if age < 60 else 'old'",
        ),
    ],
)
def test_a_computed_column_is_linked_by_a_formula_that_no_row_breaks(name, compute, formula):
    table = people().assign(**{name: compute})
    free = explainer(table.assign(height=table["height"].mask(table.index < 9)))
    (link,) = (each for each in free.suggest_rules() if each.kind == "links")
    assert link.rules.links == {name: formula}
    assert [len(rows) for rows in free.with_rules(link.rules).breaches().values()] == [0]


def test_a_total_is_linked_wherever_it_stands():
    table = people()
    table.insert(0, "total", table["income"] + table["debt"])
    assert explainer(table).suggest_rules().rules.links == {"total": "income + debt"}


@pytest.mark.seeds(3)
def test_columns_that_only_go_together_are_not_linked(seed):
    table, rng = people(seed), np.random.default_rng(seed)
    table["near"] = table["income"] + rng.integers(0, 3, ROWS)
    table["mostly"] = (table["age"] + table["term"]).mask(table.index < 8, 60)
    assert explainer(table).suggest_rules().rules.links == {}


@pytest.mark.parametrize(
    ("labels", "target", "favourable"),
    [
        (("Good", "Bad"), None, "Good"),
        ((1, 0), "is_fraud", 0),
        ((True, False), "loan_approved", True),
        (("yes", "no"), "not_default", "yes"),
        ((1, 0), "paid_late", None),
        ((1, 0), "y", None),
        ((1, 2), "default", None),
        (("approved", "referred"), None, None),
    ],
)
def test_the_favourable_outcome_is_named_only_where_it_is_plain(labels, target, favourable):
    suggestions = explainer(people()[["term"]], labels).suggest_rules(target)
    assert suggestions.rules.favourable == favourable


def test_a_column_is_taken_for_the_target_only_if_the_model_agrees_with_it():
    table = people()[["term"]]
    predicted = explainer(table).predictions()
    for column, favourable in ((predicted, 0), (1 - predicted, None), (table.index % 2, None)):
        asked = explainer(table.assign(default=column), features=["term"])
        assert asked.suggest_rules().rules.favourable == favourable


def test_merging_keeps_what_is_set_already():
    own = Rules(fixed=["a"], protected=["a"], costs={"a": 2}, favourable=0)
    other = Rules(only_up=["a", "b"], protected=["b", "a"], costs={"a": 5, "b": 3}, favourable=1)
    assert own.merged(other) == Rules(
        fixed=["a"], only_up=["b"], protected=["a", "b"], costs={"a": 2, "b": 3}, favourable=0
    )
