"""Advice, group scores and SHAP on cases worked by hand, and what they refuse."""

import itertools
import json
import math
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from ratherthan import Explainer, QuestionError, RatherThanError, Rules
from ratherthan.questions.advice import plans
from ratherthan.search.cheapest.compiled import CompiledCheapestSearch

DATA = pd.DataFrame(itertools.product(range(10), repeat=3), columns=["income", "savings", "age"])
ROW = {"income": 4, "savings": 4, "age": 4}


def lender(frame):
    means = (frame["income"] >= 8) | ((frame["income"] >= 5) & (frame["savings"] >= 5))
    return np.where(means | (frame["age"] == 5) | (frame["savings"] == 9), "yes", "no")


def explainer(kind="tree", **rules):
    model = DecisionTreeClassifier().fit(DATA, lender(DATA)) if kind == "tree" else lender
    return Explainer(model, DATA, Rules(**rules))


def linear(model):
    return Explainer(model.fit(DATA, DATA["income"] + 2 * DATA["savings"] > 15), DATA)


@pytest.mark.parametrize("kind", ["tree", "function"])
def test_two_small_changes_beat_one_large_and_a_protected_one_is_never_offered(kind):
    asked = explainer(kind, protected=["age"])
    advice = asked.advise(ROW, sturdy=False)
    assert [(plan.instead, plan.effort) for plan in advice.contrasts] == [
        ({"income": 5, "savings": 5}, pytest.approx(0.2)),
        ({"income": 8}, pytest.approx(0.4)),
        ({"savings": 9}, pytest.approx(0.5)),
    ]
    assert advice.headline().endswith(", raise income from 4 to 5 and raise savings from 4 to 5.")
    assert advice.assurance().startswith("Proved under the rules: no plan takes less effort")
    assert asked.why(ROW).protected[0].column == "age"
    assert explainer(kind).advise(ROW, plans=1, sturdy=False).contrasts[0].instead == {"age": 5}


def test_costs_decide_the_order():
    advice = explainer(protected=["age"], costs={"savings": 10}).advise(ROW, plans=1)
    described = json.loads(json.dumps(advice.to_dict()))
    assert [(plan["actual"], plan["instead"]) for plan in described["contrasts"]] == [
        ({"income": 4}, {"income": 8})
    ]
    assert (described["status"], described["exact"], described["at_least"]) == ("ok", True, 0.4)
    assert "scores" not in described
    assert list(advice.to_frame()["column"]) == ["income"]


def test_no_plan_names_the_rules_to_relax_but_never_a_protection():
    advice = explainer(protected=["age"], fixed=["income", "savings"]).advise(ROW)
    assert (advice.status, advice.exact, advice.at_least) == ("no_counterfactual", True, math.inf)
    assert [rule.subject for (rule,) in advice.relax] == ["income", "savings"]
    assert "A protected column stands in the way." in advice.headline()
    assert advice.to_dict()["at_least"] is None
    assert explainer().advise(ROW, "no").status == "foil_true"


def test_a_plan_with_a_margin_survives_a_small_slip():
    asked = linear(LogisticRegression(C=0.001))
    bare, safe = (asked.advise(ROW, margin=margin).contrasts[0] for margin in (0, 0.2))
    assert asked.verdict(ROW | safe.instead).probabilities[True] >= 0.7
    assert safe.effort > bare.effort
    for plan, survives in ((bare, False), (safe, True)):
        slipped = ROW | plan.instead | {"savings": plan.instead["savings"] - 1}
        assert asked.verdict(slipped).label is survives


def test_a_search_that_is_cut_short_is_not_called_proved(monkeypatch):
    def cut_short(self, search, rules, columns, incumbent):
        self.search_below(search, rules, columns, incumbent, 0.15)
        raise plans.OutOfTimeError

    monkeypatch.setattr(CompiledCheapestSearch, "solve", cut_short)
    advice = explainer(protected=["age"]).advise(ROW, plans=1, sturdy=False)
    assert (advice.certainty, advice.exact, advice.at_least) == ("best found", False, 0.15)
    assert lender(pd.DataFrame([ROW | advice.contrasts[0].instead])) == ["yes"]
    assert advice.assurance().endswith("may exist, but none with an effort under 0.15.")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"margin": -0.1}, "margin must be"),
        ({"margin": math.nan}, "margin must be"),
        ({"margin": 5}, "stay under 0.5"),
        ({"plans": 0}, "plans must be"),
        ({"budget": 0}, "budget must be"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(QuestionError, match=cause):
        explainer().advise(ROW, **options)


def test_a_margin_needs_probabilities():
    with pytest.raises(QuestionError, match="predict_proba"):
        linear(LinearSVC()).advise(ROW, margin=0.1)


def test_a_group_decides_alone_where_its_columns_only_do_so_together():
    ranges = {"income": [0, 7], "savings": [0, 8]}
    asked = explainer(groups={"means": ["income", "savings"]}, ranges=ranges)
    assert [asked.why(ROW).scores[name].x_resp for name in ranges] == [0.5, 0.5]
    found = asked.group_scores(ROW)
    score = found.scores["means"]
    assert (found.exact, score.x_resp, score.resp) == (True, 1, pytest.approx(3 * 4 / (8 * 9)))
    assert lender(pd.DataFrame([ROW | score.witness.values])) == ["yes"]
    assert json.loads(json.dumps(found.to_dict()))["groups"]["means"]["x_resp"] == 1
    assert found.to_frame().loc["means", "tier"] == "decides alone"
    with pytest.raises(QuestionError, match="no groups"):
        explainer().group_scores(ROW)


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")  # in importing shap
def test_shap_values_are_shapleys_and_their_disagreements_are_named():
    data = DATA.iloc[::11].assign(town=pd.Categorical(["a", "b", None] * 30 + ["a"]))
    row = ROW | {"town": "b"}

    def worth(known):
        return np.mean(lender(data.assign(**{name: row[name] for name in known})) == "no")

    orders = list(itertools.permutations(row))
    shapley = {
        name: np.mean([worth(o[: o.index(name) + 1]) - worth(o[: o.index(name)]) for o in orders])
        for name in row
    }
    state = np.random.get_state()[1].copy()
    both = Explainer(lender, data, Rules(fixed=["income"])).beside_shap(row)
    assert both.values == pytest.approx(shapley, abs=1e-9)
    assert both.baseline == pytest.approx(worth([]))
    assert "SHAP stresses income, yet the rules do not let it change." in str(both)
    assert both.to_frame().loc["income", "disagreement"] == "stressed"
    assert json.loads(json.dumps(both.to_dict()))["shap"] == both.values
    assert (np.random.get_state()[1] == state).all()


def test_without_shap_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "shap", None)
    with pytest.raises(RatherThanError, match=r"ratherthan\[shap\]"):
        explainer().beside_shap(ROW)
