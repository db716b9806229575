"""What each rule means for an answer, on cases that can be checked by hand."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from engine.oracles.checks import AMPLE
from ratherthan import Explainer, RatherThanError, Rule, Rules
from ratherthan.rules import UnorderedError
from ratherthan.training import train
from ratherthan_datasets import EXAMPLES

TENNIS = EXAMPLES["tennis"]
INSTALMENT = {"instalment": "amount / duration"}


@pytest.fixture(scope="module")
def loans():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(
        {
            "amount": rng.integers(500, 9000, 400),
            "duration": rng.integers(6, 49, 400),
            "income": rng.uniform(900, 3000, 400),
            "savings": rng.choice(["none", "some", "much"], 400),
            "sex": rng.choice(["f", "m"], 400),
        }
    )
    data["instalment"] = data.amount / data.duration
    return data


def lends(loan):
    return (loan.instalment <= 200) | ((loan.savings == "much") & (loan.sex == "m"))


ROW = {
    "amount": 6000,
    "duration": 12,
    "income": 1234.56789,
    "savings": "some",
    "sex": "f",
    "instalment": 500.0,
}


@pytest.fixture(scope="module")
def tree(loans):
    return Explainer(train(loans.assign(ok=lends(loans)), "ok", "tree").model, loans)


@pytest.fixture(scope="module")
def small(loans):
    """A function of few enough values for every answer to be proved."""
    data = loans[["savings", "sex"]].assign(instalment=loans.instalment.round(-2))
    return Explainer(lends, data)


def sets_of(answer):
    return {frozenset(contrast.instead) for contrast in answer.contrasts}


@pytest.mark.parametrize("model", TENNIS.models)
def test_tennis_gives_the_slides_answers_under_their_constraints(model):
    free = TENNIS.explainer(TENNIS.train(model))
    answer = free.with_rules(TENNIS.rule_sets["Never rain with strong wind"]).why(TENNIS.first_row)
    assert len(free.why(TENNIS.first_row).contrasts) == 2
    assert [contrast.instead for contrast in answer.contrasts] == [{"Humidity": "high"}]
    assert {name: (s.x_resp_at_most, s.counter, s.resp) for name, s in answer.scores.items()} == {
        "Outlook": (0, 0, 0),
        "Humidity": (1, 0.5, 0.5),
        "Wind": (0, 0, 0),
    }
    strict = Rules(forbid=["Humidity == 'high' or Outlook == 'rain'"])
    answer = free.with_rules(strict).why(TENNIS.first_row)
    assert (answer.status, answer.exact) == ("no_counterfactual", True)
    assert answer.relax == (strict.limiting,)


def test_a_row_that_breaks_a_rule_is_told_which():
    rules = TENNIS.rule_sets["Never rain with strong wind"]
    explainer = TENNIS.explainer(TENNIS.train(), rules)
    ((rule, rows),) = explainer.breaches().items()
    answer = explainer.why(rows[0])
    assert (len(rows), answer.status, answer.broken) == (2, "entity_forbidden", (rule,))
    assert "breaks the rule “never Outlook == 'rain' and Wind == 'strong'”" in str(answer)
    assert json.loads(json.dumps(answer.to_dict()))["broken"][0]["kind"] == "forbid"


@pytest.mark.parametrize("kind", ["forest", "logistic"])
def test_locked_columns_never_change_and_locking_all_leaves_no_way(loans, kind):
    free = Explainer(train(loans.assign(ok=lends(loans)), "ok", kind).model, loans)
    answer = free.with_rules(Rules(fixed=["income", "sex"])).why(ROW, budget=AMPLE)
    assert answer.exact
    assert sets_of(answer) == {s for s in sets_of(free.why(ROW)) if not s & {"income", "sex"}}
    income = answer.scores["income"]
    assert (income.actual, income.x_resp_at_most) == (1234.56789, 0)
    assert "by the rule “income never changes”" in income.sentence()
    answer = free.with_rules(Rules(fixed=list(loans))).why(ROW, budget=AMPLE)
    assert (answer.status, answer.exact) == ("no_counterfactual", True)
    assert (Rule("fixed", "instalment" if kind == "forest" else "amount"),) in answer.relax


def test_the_rules_to_relax_are_named_alone_or_together(small):
    row = {"savings": "some", "sex": "f", "instalment": 500}
    rules = Rules(fixed=["sex"], ranges={"instalment": [300, 900]}, only_up=["instalment"])
    answer = small.with_rules(rules).why(row)
    assert answer.relax == ((Rule("fixed", "sex"),),)
    assert answer.headline() == (
        "No change that the rules allow would make the model say anything but False. "
        "There is a way if you relax the rule “sex never changes”."
    )
    rules = Rules(fixed=["sex", "savings"], ranges={"instalment": [300, 900]})
    assert small.with_rules(rules).why(row).relax == (rules.limiting[2:],)
    rules = Rules(fixed=["sex", "savings", "instalment"], only_up=["instalment"])
    assert small.with_rules(rules).why(row).relax == (rules.limiting[:2],)


def test_no_way_is_proved_at_once_among_many_columns():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.integers(0, 9, (500, 30))).add_prefix("x")
    model = LogisticRegression().fit(data, data.x0 > 4)
    model.coef_[:], model.intercept_[:] = [100, *[0.01] * 29], -450
    explainer = Explainer(model, data, Rules(forbid=["x0 > 4"]))
    answer = explainer.why(data.index[data.x0 == 0][0], budget=AMPLE)
    assert (answer.status, answer.exact, len(answer.relax)) == ("no_counterfactual", True, 1)


@pytest.mark.parametrize(
    ("keys", "counter"),
    [({}, 2 / 6), ({"only_down": ["x"]}, 2 / 5), ({"ranges": {"x": [1, 3]}}, 2 / 4)],
)
def test_a_share_is_of_the_allowed_values_and_the_rows_own(keys, counter):
    data = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6]})
    model = DecisionTreeClassifier().fit(data, data.x <= 2)
    assert Explainer(model, data, Rules(**keys)).why(4).scores["x"].counter == pytest.approx(
        counter
    )


def test_an_order_directs_a_category_and_lets_conditions_compare_it(small):
    row, order = {"savings": "some", "sex": "m", "instalment": 500}, ["none", "some", "much"]
    for keys, may_save in [
        ({"only_up": ["savings"]}, True),
        ({"only_down": ["savings"]}, False),
        ({"forbid": ["savings > 'some'"]}, False),
        ({"forbid": ["savings < actual(savings)"]}, True),
    ]:
        answer = small.with_rules(Rules(orders={"savings": order}, **keys)).why(row)
        assert (frozenset(["savings"]) in sets_of(answer)) == may_save
    data = small.table.data.astype({"savings": pd.CategoricalDtype(order, ordered=True)})
    answer = Explainer(lends, data, Rules(only_down=["savings"])).why(row)
    assert sets_of(answer) == {frozenset(["instalment"])}


def test_a_link_follows_without_counting_as_a_change(loans):
    data = loans[["amount", "duration", "instalment"]]
    model = DecisionTreeClassifier().fit(
        data[:2].assign(amount=0, duration=0, instalment=[100, 300]), [1, 0]
    )
    answer = Explainer(model, data, Rules(links=INSTALMENT)).why(ROW, budget=AMPLE)
    assert answer.exact
    assert sets_of(answer) == {frozenset(["amount"]), frozenset(["duration"])}
    (longer,) = (way for way in answer.contrasts if set(way.instead) == {"duration"})
    assert longer.applied == {"duration": 30, "instalment": 200}
    assert longer.sentence().endswith("nearest such change, instalment would go from 500 to 200.")
    assert longer.to_dict()["follows"] == {"instalment": 200}


def boosted(library):
    module = pytest.importorskip(library)
    if library == "xgboost":
        return module.XGBClassifier(n_estimators=10, n_jobs=1)
    return module.LGBMClassifier(n_estimators=10, n_jobs=1, verbose=-1)


MODELS = {
    "xgboost": lambda: boosted("xgboost"),
    "lightgbm": lambda: boosted("lightgbm"),
    "logarithms": lambda: make_pipeline(FunctionTransformer(np.log1p), DecisionTreeClassifier()),
    "logistic": lambda: make_pipeline(StandardScaler(), LogisticRegression()),
}


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("scale", [1, 1000])
def test_the_model_flips_on_the_links_very_value(loans, kind, scale):
    data = loans[["amount", "duration", "income", "instalment"]] * [scale, 1, 1, scale]
    model = MODELS[kind]().fit(data, (data.instalment < scale * data.income / 9).astype(int))
    explainer = Explainer(model, data, Rules(links=INSTALMENT, forbid=["instalment < 11"]))
    for row in range(2):
        answer = explainer.why(row, budget=AMPLE)
        assert (answer.exact, answer.status) == (True, "ok")
        assert answer.method.name != "opaque"
        changed = pd.DataFrame([{**data.loc[row], **way.instead} for way in answer.contrasts])
        changed["instalment"] = changed.amount / changed.duration
        assert (model.predict(changed) != answer.fact).all()


def test_a_link_is_proved_for_a_row_beyond_the_table(loans):
    data = loans[["amount", "duration"]].assign(left=9000 - loans.amount)
    model = DecisionTreeClassifier().fit(data, data.left < 200)
    explainer = Explainer(model, data, Rules(links={"left": "9000 - amount"}))
    answer = explainer.why({"amount": 20_000, "duration": 6, "left": -11_000})
    assert (answer.exact, sets_of(answer)) == (True, {frozenset(["amount"])})


def test_a_formula_without_bounds_claims_no_proof(loans):
    data = loans[["amount", "duration", "instalment"]]
    model = DecisionTreeClassifier().fit(data, data.instalment < 200)
    answer = Explainer(
        model, data, Rules(links={"instalment": "amount / (duration - 5.5) / (duration - 20.5)"})
    ).why(0)
    assert (answer.status, answer.exact) == ("ok", False)


def test_rules_may_read_a_column_that_the_model_does_not(small, loans):
    data = small.table.data.assign(region=np.where(loans.index % 2, "north", "south"))
    rules = Rules(forbid=["region == 'north' and changed(instalment)"])
    explainer = Explainer(lends, data, rules, features=list(small.table.data))
    for row in data.index[~lends(data)][:4]:
        assert explainer.why(row).scores["instalment"].needed == (data.region[row] == "south")
    with pytest.raises(RatherThanError, match="lacks 'region', which the rules read"):
        explainer.why(ROW)


def test_a_protected_column_is_flagged_and_a_cost_reorders(small):
    row = {"savings": "much", "sex": "f", "instalment": 500}
    rules = Rules(protected=["sex"], labels={"sex": "Sex"}, costs={"sex": 100})
    answer = small.with_rules(rules).why(row)
    assert [score.column for score in answer.protected] == answer.to_dict()["protected"] == ["sex"]
    assert "Sex is protected, yet changing it alone would alter the decision." in str(answer)
    assert list(answer.contrasts[-1].instead) == ["sex"]
    helped = small.with_rules(rules).why(row | {"savings": "none"})
    assert (helped.scores["sex"].needed, helped.protected_sentence()) == (True, "")
    assert small.why(row).protected_sentence() == ""


def test_real_rows_that_break_each_rule_are_found(loans):
    data = loans.assign(instalment=loans.instalment.round(2))
    data.loc[7, "instalment"] += 0.02
    rules = Rules(forbid=["amount > 3 * income"], ranges={"savings": ["none"]}, links=INSTALMENT)
    assert [list(rows) for rows in Explainer(lends, data, rules).breaches().values()] == [
        list(data.index[data.amount > 3 * data.income]),
        list(data.index[data.savings != "none"]),
        [7],
    ]


def test_an_unreadable_model_obeys_rules_where_it_cannot_prove(loans):
    rules = Rules(links=INSTALMENT, only_up=["amount"], fixed=["sex"], forbid=["duration > 24"])
    row = ROW | {"amount": 3000, "instalment": 250.0}
    answer = Explainer(lends, loans, rules).why(row, budget=AMPLE)
    assert [way.applied for way in answer.contrasts] == [{"duration": 15, "instalment": 200}]
    assert (answer.contrasts[0].pairs[0].also.high, answer.exact) == (24, False)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"fixed": ["Amount"]}, "In fixed, .* 'Amount', which is not a column.* mean 'amount'"),
        ({"groups": {"money": ["amount", "debt"]}}, "In groups, .* 'debt'"),
        ({"forbid": ["savings == lots"]}, "'lots', which is not a column.* put it in quotes"),
        ({"forbid": ["savings == 'Much'"]}, "'savings' is never 'Much'. Did you mean 'much'"),
        ({"forbid": ["savings > 'some'"]}, "savings is text, which has no order"),
        ({"only_up": ["savings"]}, "'savings' is in only_up, but its categories have no order"),
        ({"orders": {"savings": ["none", "much"]}}, "order of 'savings' leaves out 'some'"),
        ({"orders": {"amount": [1, 2]}}, "'amount' holds numbers"),
        ({"links": {"savings": "amount / 2"}}, "'savings' holds text values"),
        ({"links": {"savings": "'lots' if amount > 1 else 'none'"}}, "is never 'lots'"),
        ({"links": INSTALMENT, "ranges": {"instalment": ["a", "b"]}}, "instalment"),
        ({"links": INSTALMENT, "ranges": {"instalment": [9, 1]}}, r"\[least, greatest\]"),
    ],
)
def test_a_rule_that_does_not_fit_the_table_is_named(tree, keys, message):
    with pytest.raises(RatherThanError, match=message):
        tree.with_rules(Rules(**keys))


def test_a_direction_without_an_order_carries_its_column(tree):
    with pytest.raises(UnorderedError) as refusal:
        tree.with_rules(Rules(only_down=["savings"]))
    assert refusal.value.column == "savings"


def test_a_rule_on_one_flag_of_a_group_is_refused_and_one_on_the_group_obeyed(loans):
    data = pd.get_dummies(loans[["savings", "duration"]], dtype=int)
    model = DecisionTreeClassifier().fit(data, (data.savings_much == 1) | (data.duration > 40))
    with pytest.raises(RatherThanError, match=r"'savings_much', which is one of .* 'savings'"):
        Explainer(model, data, Rules(fixed=["savings_much"]))
    explainer = Explainer(model, data, Rules(forbid=["savings == 'much'"]))
    row = data.index[~model.predict(data)][0]
    assert sets_of(explainer.why(row)) == {frozenset(["duration"])}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"fixed": ["Sex"]}, "'Sex', which the model does not read.* mean 'sex'"),
        ({"only_up": ["id"]}, "In only_up, .* no effect"),
        ({"ranges": {"id": [0, 9]}}, "In ranges, .* no effect"),
        ({"orders": {"Sex": ["f", "m"]}}, "In orders, .* no effect"),
        ({"costs": {"id": 3}}, "In costs, .* no effect"),
        ({"groups": {"who": ["id", "Sex"]}}, "no column of the group 'who'"),
        ({"links": {"id": "amount / 2"}}, "nothing reads 'id'"),
        ({"links": {"instalment": "id / 2"}}, "reads no column that can change"),
    ],
)
def test_a_rule_without_effect_on_this_model_is_refused_unless_shared(tree, loans, keys, message):
    model, data = tree.arguments["model"], loans.assign(Sex=loans.sex, id=loans.index)
    with pytest.raises(RatherThanError, match=message):
        Explainer(model, data, Rules(**keys))
    with pytest.raises(RatherThanError, match=message):
        Explainer(model, data).with_rules(Rules(**keys))
    assert Explainer(model, data, Rules(**keys), shared_rules=True).rules == Rules(**keys)


@pytest.mark.parametrize("condition", ["1 > 2", "abs(amount) < 0", "amount > 5 and 0 == 1"])
def test_a_condition_that_nothing_meets_is_refused(tree, condition):
    with pytest.raises(RatherThanError, match="no row can meet"):
        tree.with_rules(Rules(forbid=[condition]))


def test_a_code_that_a_column_never_holds_is_refused(loans):
    data = loans[["duration"]] // 12
    model = make_pipeline(OneHotEncoder(), LogisticRegression()).fit(data, data.duration > 1)
    with pytest.raises(RatherThanError, match="holds codes, and is never 12"):
        Explainer(model, data, Rules(forbid=["duration == 12"]))
