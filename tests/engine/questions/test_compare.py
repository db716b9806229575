"""Comparisons in cases that can be worked by hand, on wide tables, and on bad input."""

import time

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from ratherthan import Explainer, Interval, RatherThanError, Rules
from ratherthan_datasets import EXAMPLES

NAMES = [f"x{index}" for index in range(60)]
SWITCHES = pd.DataFrame([[0] * 60, [1] * 60], columns=NAMES)
TERMS = pd.DataFrame({"term": np.arange(6, 61), "savings": np.arange(55) % 3})
LABELS = Rules(labels={"term": "Loan term (months)", "savings": "Savings"})


def linear(weights, needed):
    model = LogisticRegression().fit(SWITCHES, ["no", "yes"])
    model.coef_, model.intercept_ = np.array([weights], dtype=float), np.array([0.5 - needed])
    return model


def lender(longest, columns=("term", "savings")):
    outcomes = np.where(TERMS["term"] <= longest, "approved", "declined")
    model = DecisionTreeClassifier(random_state=0).fit(TERMS[list(columns)], outcomes)
    return Explainer(model, TERMS, LABELS)


@pytest.fixture(scope="module")
def loan():
    example = EXAMPLES["loan"]
    return example.explainer(example.train())


def test_the_small_loan_by_hand(loan):
    found = loan.compare(0, 7)
    assert found.headline() == (
        "They differ in three values. Age alone accounts for it: with B's age, A is approved."
    )
    described = found.to_dict()
    assert described["differences"]["Age"] == [18, 25]
    assert described["to_surrogate"] == [["Age"], ["Income", "Area"]]
    assert described["to_fact"] == [["Age", "Income"], ["Age", "Area"]]
    assert described["causes"][0] == {"actual": {"Age": 18}, "other": {"Age": 25}}
    assert (found.exact, found.causes_exact, found.proved) == (True, True, True)
    assert found.to_frame()["to_surrogate"].tolist() == [1, 0.5, 0.5]
    assert loan.verdict(found.mixture(["Income", "Area"])).label == "approved"


def test_equal_outcomes_and_equal_rows(loan):
    found = loan.compare(0, 1)
    assert found.headline().endswith("says declined for both. Age is a cause on both sides.")
    assert (found.only_this, found.only_other) == ((("Income", "Area"),), (("Income",),))
    assert loan.compare(3, 3).status == "no_difference"


def test_rules_limit_what_is_copied(loan):
    found = loan.with_rules(Rules(fixed=["Age"])).compare(0, 7)
    assert (found.to_surrogate, found.to_fact) == ((("Income", "Area"),), ())
    assert (found.held, found.no_part) == (("Age",), ())
    assert "Not copied, by the rules: Age." in str(found)
    assert loan.with_rules(Rules(fixed=["Age"])).compare(0, 4).status == "no_counterfactual"
    ruled = loan.with_rules(Rules(forbid=["Age == 25 and Income == 70"]))
    assert ruled.compare(0, 7).to_surrogate == (("Age", "Income"), ("Income", "Area"))
    assert ruled.compare(0, 4).headline().startswith("B breaks the rule")
    assert ruled.compare(4, other=loan).status == "entity_forbidden"
    assert {each.row for each in ruled.nearest(0)} == {3, 6, 7}


def test_models_with_no_label_in_common_are_refused():
    coded = Explainer(DecisionTreeClassifier().fit(TERMS, TERMS["savings"] % 2), TERMS)
    for ask in (lambda old: old.compare(0, other=coded), lambda old: old.disagreements(coded)):
        with pytest.raises(RatherThanError, match="'approved' and 'declined', the second 0 and 1"):
            ask(lender(36))


def test_theorem_2_does_not_hold():
    """A pair need not give the other outcome when copied, so decisive sets are listed too."""
    data = pd.DataFrame({"A": [1, 0], "B": [1, 0]})
    found = Explainer(lambda f: np.where(f["B"] == 0, 2, 1 - f["A"]), data).compare(0, 1)
    assert [pair.columns for pair in found.causes] == [("B",)]
    assert (found.to_surrogate, found.to_fact) == ((("B",),), (("A", "B"),))


@pytest.mark.parametrize(
    ("weights", "needed", "there", "back"),
    [
        ([100] + [1] * 59, 100, [NAMES[:1]], [NAMES[:1]]),
        ([1] * 60, 60, [NAMES], [[name] for name in NAMES]),
    ],
)
def test_sixty_differences_are_proved_without_trying_every_size(weights, needed, there, back):
    found = Explainer(linear(weights, needed), SWITCHES, one_hot={}).compare(0, 1, budget=20)
    described = found.to_dict()
    assert (described["exact"], described["to_surrogate"], described["to_fact"]) == (
        True,
        there,
        back,
    )


@pytest.mark.parametrize("method", ["additive", "opaque"])
def test_too_many_sets_are_bounded(method):
    model = linear([1] * 60, 30)
    explainer = Explainer(
        model if method == "additive" else model.predict, SWITCHES, features=NAMES
    )
    found = explainer.compare(0, 1, budget=2)
    assert (explainer.method.name, found.status, found.exact) == (method, "ok", False)
    assert {len(columns) for columns in found.to_surrogate} == {30}
    assert {len(columns) for columns in found.to_fact} == {31}
    assert found.assurance().startswith("Partly proved" if method == "additive" else "Best found")
    for each in found.responsibility.values():
        assert each.to_surrogate.x_resp <= 1 / 30 <= each.to_surrogate.x_resp_at_most


def test_a_slow_model_still_gets_a_set_that_works():
    def slow(frame):
        time.sleep(0.02 + len(frame) / 20_000)
        return frame.sum(axis=1) >= 30

    found = Explainer(slow, SWITCHES).compare(0, 1, budget=2)
    assert (found.status, found.exact, found.out_of_time) == ("ok", False, True)
    assert min(map(len, found.to_surrogate)) >= 30
    assert found.assurance().startswith("Best found")


def test_equal_outcomes_are_not_exact_when_causes_may_be_missing():
    data = pd.DataFrame({"x": [0, 1, 10**6]})
    found = Explainer(lambda frame: frame["x"] > 5, data).compare(0, 1)
    assert (found.shared_causes, found.exact, found.causes_exact) == ((("x",),), False, False)


def test_a_wide_forest_gives_only_sets_that_work():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 60)), columns=NAMES)
    total = data.sum(axis=1)
    model = RandomForestClassifier(30, random_state=0).fit(data, total > 0)
    explainer = Explainer(model, data)
    found = explainer.compare(total.idxmin(), total.idxmax(), budget=0.5)
    assert (len(found.differences), found.exact, found.proved) == (60, False, False)
    assert model.predict(pd.DataFrame(map(found.mixture, found.to_surrogate))).all()
    rule = explainer.deciding_rule(total.idxmin(), budget=0.05)
    assert not model.predict(data.assign(**rule.values)).any()


def test_a_one_hot_group_is_one_difference():
    jobs = pd.get_dummies(pd.DataFrame({"job": list("abc") * 2, "age": [20] * 3 + [40] * 3}))
    model = DecisionTreeClassifier(random_state=0).fit(jobs, jobs["job_c"])
    found = Explainer(model, jobs).compare(0, jobs.iloc[5])
    assert found.differences == {"age": (20, 40), "job": ("a", "c")}
    assert (found.to_surrogate, found.no_part) == ((("job",),), ("age",))


def test_two_models_turn_at_different_terms():
    old, new = lender(36), lender(24, ["term"])
    found = old.compare({"term": 30, "savings": 1}, other=new)
    assert found.headline(("the old model", "the new one")) == (
        "The old model says approved, and the new one says declined. Changing only the loan term, "
        "the old model says approved up to 36 months; the new one, up to 24 months."
    )
    (pair,) = found.curves
    assert (pair.this.accepted, pair.other.crossings) == ((Interval(6, 36, True, False),), (24,))
    assert (pair.this.probabilities[0], pair.this.cut_off) == (1, 0.5)
    assert found.to_dict()["rule"] == found.to_dict()["other_rule"] == {"term": 30}
    assert found.columns_only_this == ("savings",)
    assert found.to_frame().loc["term", ["x_resp", "other_x_resp"]].tolist() == [1, 1]
    assert TERMS.loc[old.disagreements(new).index, "term"].tolist() == list(range(25, 37))
    assert old.compare(0, other=old).status == "no_difference"


def test_a_long_column_crosses_at_the_very_value():
    data = pd.DataFrame({"amount": [0, 31_416, 31_417, 100_000]})
    model = DecisionTreeClassifier().fit(data, [1, 1, 0, 0])
    found = Explainer(model, data).compare(0, other=Explainer(model.predict, data))
    compiled, opaque = found.curves[0].this, found.curves[0].other
    assert (compiled.crossings, compiled.exact, opaque.exact) == ((31_416,), True, False)
    assert "among the values tried" in found.curves[0].sentence()


def test_nearest_rows_have_the_outcome_and_come_in_order():
    explainer = lender(36)
    found = explainer.nearest(0, count=3)
    assert [(each.row, each.outcome) for each in found] == [
        (33, "declined"),
        (36, "declined"),
        (39, "declined"),
    ]
    assert [each.differences for each in found] == [1, 1, 1]
    assert explainer.nearest({"term": 9, "savings": 0}, "approved")[0].distance == 0
    assert Explainer(lambda frame: [1] * len(frame), TERMS).nearest(0) == ()


def test_nearest_passes_over_rows_that_the_model_refuses():
    data = pd.DataFrame({"x": [0, 1, np.nan, 2, 3]}, index=list("abcde"))
    model = LogisticRegression().fit(data.dropna(), [0, 0, 1, 1])
    assert [(n.row, n.number) for n in Explainer(model, data).nearest("a")] == [("d", 3), ("e", 4)]


def test_users_text_stays_text_in_a_notebook():
    data = pd.DataFrame({"<i>": ["<b>", "c"]})
    explainer = Explainer(lambda frame: frame["<i>"].to_numpy(), data)
    for result in (
        explainer.compare(0, 1),
        explainer.compare(0, 1, explainer),
        explainer.deciding_rule(0),
    ):
        assert "&lt;b&gt;" in result._repr_html_()
        assert "<b>" not in result._repr_html_()
        assert "<i>" not in result._repr_html_()


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda e: e.compare(0), "a second row as other_row, or a second model"),
        (lambda e: e.compare(0, 99), "no row 99"),
        (lambda e: e.compare(0, {"Age": 3}), "lacks 'Income', 'Area'"),
        (lambda e: e.compare(0, 1, budget=0), "budget must be a positive"),
        (lambda e: e.compare(0, other="model"), "must be an Explainer, not a str"),
        (lambda e: e.compare(0, 99, lender(36)), "For the second model: The table has no row 99"),
        (lambda e: e.compare(0, 1).mixture(["Height"]), "no column 'Height'"),
        (lambda e: e.nearest(0, count=0), "count must be a whole number"),
        (lambda e: e.nearest(0, "maybe"), "never gives 'maybe'"),
    ],
)
def test_refusals(loan, ask, message):
    with pytest.raises(RatherThanError, match=message):
        ask(loan)
