"""What leads an answer, and what default advice keeps to, on models whose quirks are planted."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from benchmarks.sturdiness import advice_figures, reason_figures, trainings, with_noise
from ratherthan import Explainer, QuestionError, Rules
from ratherthan_datasets import EXAMPLES


class Scored:
    """A model whose log-odds of "yes" are a formula."""

    classes_ = np.array(["no", "yes"])

    def __init__(self, formula):
        self.formula = formula

    def predict_proba(self, rows):
        yes = 1 / (1 + np.exp(-np.asarray(self.formula(rows), dtype=float)))
        return np.column_stack([1 - yes, yes])

    def predict(self, rows):
        return self.classes_[(self.predict_proba(rows)[:, 1] > 0.5) * 1]


def table(*names, rows=400):
    values = np.random.default_rng(0).integers(0, 20, (rows, len(names)))
    return pd.DataFrame(values, columns=names)


def linear(data, weights, cut_off, **rules):
    """Return an explainer of a logistic model with these weights, which is searched with proof."""
    model = LogisticRegression().fit(data, np.resize(["no", "yes"], len(data)))
    model.coef_, model.intercept_ = np.array([weights], dtype=float), np.array([-float(cut_off)])
    return Explainer(model, data, Rules(**rules))


def offences(rows):
    return 0.4 * (rows.income - rows.offences) + 5 * ((rows.offences == 11) & (rows.income == 5))


def test_advice_and_the_headline_avoid_a_quirk():
    explainer = Explainer(Scored(offences), table("income", "offences"), Rules(fixed=["income"]))
    row = {"income": 5, "offences": 10}
    assert explainer.advise(row, sturdy=False).contrasts[0].instead == {"offences": 11}
    advice = explainer.advise(row)
    assert advice.contrasts[0].instead == {"offences": 3}
    assert (advice.margin, advice.exact, advice.concession()) == (0.15, True, "")
    assert "pass the cut-off by 0.15 and follow the model's trends" in advice.assurance()
    answer = explainer.with_rules(None).why(row)
    assert answer.contrasts[answer.best].instead == {"income": 11}
    assert sorted(answer.to_dict()["reason_texts"]) == [
        "income is too low (5)",
        "offences is too high (10)",
    ]


def test_a_column_of_slight_effect_is_no_advice_no_reason_and_not_flagged():
    data = table("income", "coin", "noise")
    explainer = linear(data, [0.5, 0.02, 0.02], 5.2, protected=["coin"], costs={"noise": 0.01})
    row = {"income": 9, "coin": 0, "noise": 0}
    assert "noise" in explainer.advise(row, sturdy=False).contrasts[0].instead
    assert [plan.instead for plan in explainer.advise(row).contrasts] == [{"income": 12}]
    answer = explainer.why(row)
    assert answer.scores["coin"].needed
    assert [score.column for score in answer.reasons] == ["income"]
    assert (answer.protected, answer.protected_sentence()) == ((), "")
    assert [way.barely_tips for way in answer.contrasts] == [False, True]
    assert answer.leading == (0,)


def test_there_are_never_five_main_reasons():
    explainer = linear(table(*"abcde"), [1] * 5, 85)
    answer = explainer.why(dict.fromkeys("abcde", 0))
    assert (len(answer.contrasts[0].pairs), len(answer.reasons)) == (5, 4)


@pytest.mark.parametrize(
    ("cut_off", "steps", "given_up", "words"),
    [
        (70, 4, (), ""),
        (113.6, 6, ("full room", "few steps"), "less room than usual"),
        (75.9, 5, ("few steps",), "takes more than four steps"),
        (113.9, 6, ("room", "clear effects", "few steps"), "may only just pass"),
    ],
)
def test_advice_says_what_it_gave_up(cut_off, steps, given_up, words):
    advice = linear(table(*"abcdef"), [1] * 6, cut_off).advise(dict.fromkeys("abcdef", 0))
    assert (len(advice.contrasts[0].pairs), advice.given_up) == (steps, given_up)
    assert (advice.exact, advice.had_to_give_up) == (True, bool(given_up))
    assert words in advice.concession()
    assert advice.to_dict()["given_up"] == list(given_up)


def test_a_short_plan_wins_however_cheap_a_long_one_is():
    costs = dict.fromkeys("abcde", 0.001) | {"f": 1000}
    explainer = linear(table(*"abcdef"), [1, 1, 1, 1, 1, 5], 85, costs=costs)
    advice = explainer.advise(dict.fromkeys("abcdef", 0))
    assert (advice.given_up, advice.exact) == ((), True)
    assert max(len(plan.pairs) for plan in advice.contrasts) <= 4
    assert len(explainer.advise(dict.fromkeys("abcdef", 0), sturdy=False).contrasts[0].pairs) == 5


def test_a_margin_that_is_asked_for_is_never_given_up():
    advice = linear(table("a"), [1], 18.9).advise({"a": 0}, margin=0.2)
    assert (advice.status, advice.margin) == ("no_counterfactual", 0.2)


def test_the_usual_room_suits_a_low_cut_off():
    explainer = linear(table("a"), [0.5], 5)
    strict = Explainer(explainer.classifier.model, explainer.inputs, threshold=0.1)
    assert strict.advise({"a": 19}).margin == 0.044


def test_a_plan_keeps_an_order_that_the_rows_obey():
    data = table("mean age", "oldest")
    data = pd.DataFrame(np.sort(data, axis=1), columns=data.columns)
    explainer, row = linear(data, [1, 0.2], 13), {"mean age": 4, "oldest": 6}
    assert explainer.advise(row, sturdy=False).contrasts[0].instead.keys() == {"mean age"}
    advice = explainer.advise(row)
    for plan in advice.contrasts:
        mean, oldest = (pair.also for pair in plan.pairs)
        assert mean.high <= oldest.low
    assert "keep mean age at most oldest" in advice.assurance()


def test_columns_whose_ranges_merely_lie_apart_have_no_order():
    data = table("children", "height")
    data["height"] += 18
    advice = linear(data, [1, 0], 18.2).advise({"children": 0, "height": 18})
    assert (advice.contrasts[0].instead, advice.orders) == ({"children": 19}, ())


def test_what_is_not_actionable_is_a_reason_but_no_advice():
    explainer = linear(table("score", "debt"), [1, -0.5], 5, not_actionable=["score"])
    row = {"score": 8, "debt": 12}
    assert "score" in [score.column for score in explainer.why(row).reasons]
    assert [plan.instead.keys() for plan in explainer.advise(row).contrasts] == [{"debt"}]
    hopeless = explainer.advise({"score": 0, "debt": 12})
    assert (hopeless.status, hopeless.relax) == ("no_counterfactual", ())
    assert "protected" not in hopeless.headline()


@pytest.mark.parametrize(("good", "bad"), [("approved", "declined"), (0, 1)])
def test_advice_never_leads_to_an_outcome_that_is_plainly_unwanted(good, bad):
    def decide(rows):
        return np.where(rows["income"] > 20, good, bad)

    data = pd.DataFrame({"income": range(40)})
    explainer = Explainer(decide, data.assign(default=decide(data)), features=["income"])
    for advice in (explainer.advise(30), explainer.advise(30, bad)):
        assert (advice.status, advice.contrasts) == ("foil_true", ())
        assert "needs no advice" in advice.headline()
        assert "name the favourable outcome" in advice.assurance()
    assert explainer.advise(10).contrasts[0].outcome == good
    assert explainer.advise(30, sturdy=False).contrasts[0].outcome == bad
    assert explainer.with_rules(Rules(favourable=bad)).advise(30).contrasts[0].outcome == bad


def test_advice_leaves_the_past_alone_while_anything_else_works():
    def decide(rows):
        return np.where((rows["prior_defaults"] < 5) | (rows["income"] > 7), "yes", "no")

    data = pd.DataFrame(np.indices((10, 10)).reshape(2, -1).T, columns=["prior_defaults", "income"])
    explainer, row = Explainer(decide, data), {"prior_defaults": 5, "income": 1}
    advice = explainer.advise(row)
    assert ([plan.instead for plan in advice.contrasts], advice.given_up) == ([{"income": 8}], ())
    assert "alone" in advice.assurance()
    stuck = explainer.with_rules(Rules(fixed=["income"])).advise(row)
    assert (stuck.contrasts[0].instead, stuck.given_up) == ({"prior_defaults": 4}, ("past",))
    costed = explainer.with_rules(Rules(costs={"prior_defaults": 1})).advise(row)
    assert costed.contrasts[0].instead == {"prior_defaults": 4}


def test_advice_changes_the_past_before_it_turns_to_noise():
    data = pd.DataFrame(np.indices((10, 10)).reshape(2, -1).T, columns=["prior_defaults", "noise"])
    model = LogisticRegression().fit(data, np.where(data["prior_defaults"] < 5, "good", "bad"))
    model.coef_, model.intercept_ = np.array([[-1.0, 0.02]]), np.array([4.9])
    explainer, row = Explainer(model, data), {"prior_defaults": 5, "noise": 0}
    assert explainer.verdict(row | {"noise": 9}).label == "good"
    advice = explainer.advise(row)
    assert (advice.contrasts[0].instead, advice.given_up) == ({"prior_defaults": 4}, ("past",))


def test_advice_leads_only_to_the_favourable_outcome():
    def grade(rows):
        return pd.cut(rows.a, [-1, 5, 12, 20], labels=["C", "B", "A"]).astype(str)

    explainer = Explainer(grade, table("a"), Rules(favourable="A"))
    assert explainer.advise({"a": 0}).contrasts[0].instead == {"a": 13}
    for foil in (None, "C"):
        advice = explainer.advise({"a": 15}, foil)
        assert (advice.status, advice.contrasts) == ("foil_true", ())
        assert advice.headline() == "This row already gets A, so it needs no advice."
    with pytest.raises(QuestionError, match="only to the favourable outcome, A, and not to C"):
        explainer.advise({"a": 8}, "C")
    assert explainer.advise({"a": 8}, "C", sturdy=False).contrasts[0].instead == {"a": 5}


@pytest.mark.slow
def test_default_answers_on_a_real_table_outlast_retraining():
    example = EXAMPLES["german-credit"]
    inputs = with_noise(example.table())
    wanted = (inputs.pop(example.target) == "approved").astype(int)
    models = trainings(inputs[:750], wanted, "forest")
    rows = inputs.index[750:][models[0].predict(inputs[750:]) == 0][:20]
    advice, reasons = advice_figures(inputs, models, rows), reason_figures(inputs, models, rows)
    assert advice["Survives"] >= 0.9
    assert advice["Uses noise"] <= 0.05
    assert reasons["Same first reason"] >= 0.75
    assert reasons["Noise a reason"] <= 0.1


def test_a_code_is_worded_as_one():
    data = table("days", "debt")
    data.loc[100:, "days"] = 999
    explainer = Explainer(Scored(lambda rows: 3.0 * (rows.days < 999) - 1 - rows.debt / 99), data)
    answer, advice = explainer.why(200), explainer.advise(200)
    assert answer.reasons_sentence() == "Main reason: days is the code 999."
    assert "rather than the code 999" in answer.headline()
    assert advice.headline().startswith("To get yes, change days from the code 999 to ")
    for each in (answer, advice):
        assert each.assurance().endswith("proofs leave it out.")
        assert each.to_dict()["special"] == {"days": [999]}


def test_what_looks_protected_is_advised_only_as_a_last_resort():
    explainer, row = linear(table("age", "income"), [1, 0.6], 15), {"age": 10, "income": 2}
    advice = explainer.advise(row)
    assert [plan.instead.keys() for plan in advice.contrasts] == [{"income"}]
    assert "leave age alone" in advice.assurance()
    waiting = explainer.with_rules(Rules(only_up=["age"])).advise(row)
    assert waiting.contrasts[0].instead.keys() == {"age"}
    forced = explainer.with_rules(Rules(fixed=["income"])).advise(row)
    assert (forced.given_up, forced.margin) == (("age",), 0.15)
    assert "may need the person to grow older" in forced.concession()
    by_sex = linear(table("sex", "income") % 2, [5, 0.1], 2).advise({"sex": 0, "income": 0})
    assert by_sex.concession().endswith("changes a personal trait, which the law may protect.")


def test_nothing_is_too_high_in_a_row_that_has_the_favourable_outcome():
    explainer = linear(table("income"), [1], 10, favourable="yes")
    assert explainer.why({"income": 15}).reasons[0].reason == "income is high (15)"
    assert explainer.why({"income": 5}).reasons[0].reason == "income is too low (5)"


def test_a_protected_main_reason_is_flagged_though_it_does_not_decide_alone():
    answer = linear(table("age", "income"), [1, 1], 25, protected=["age"]).why(
        {"age": 2, "income": 2}
    )
    assert answer.scores["age"].x_resp == 0.5
    assert answer.protected_sentence() == "age is protected, and is a main reason."
