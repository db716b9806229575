"""Every question about a model that gives scores: its words, its JSON and its refusals."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor

from ratherthan import (
    Band,
    Explainer,
    ModelError,
    QuestionError,
    Rules,
    RulesError,
    at_least,
    at_most,
    decision_record,
)
from ratherthan.audit import Summary, choose_rows

LOANS = pd.DataFrame(
    {"income": [30, 60, 45, 80, 20], "debt": [25, 10, 40, 30, 5], "sex": [*"fmfmf"]}
)


def points(rows):
    return 600 + 8 * (rows.income - rows.debt)


@pytest.fixture(scope="module")
def scorecard():
    return Explainer(points, LOANS, features=["income", "debt"])


@pytest.fixture(scope="module")
def homes():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(0, 20, (200, 3)), columns=["area", "rooms", "noise"])
    return table, 100 + 9 * table.area + 4 * table.rooms - 3 * table.noise + rng.normal(size=200)


@pytest.fixture(scope="module")
def forest(homes):
    model = RandomForestRegressor(5, max_depth=5, random_state=0).fit(*homes)
    return model, Explainer(model, homes[0].assign(price=homes[1]))


def test_a_function_of_whole_numbers_is_asked_about_a_line(scorecard):
    answer = scorecard.why(0, at_least(700))
    assert answer.question() == "Why 640 rather than at least 700?"
    assert (
        answer.contrasts[0].sentence().endswith("at least 700. The nearest such change gives 704.")
    )
    told = json.loads(json.dumps(answer.to_dict()))
    assert (told["fact"], told["foil"]) == (640, "at least 700")
    assert {(*c["instead"].values(), c["outcome"]) for c in told["contrasts"]} == {
        (38, 704),
        (17, 704),
    }
    assert scorecard.verdict(0).label == 640  # without a line they are still labels


def test_a_score_on_the_line_is_at_least_and_at_most_that(scorecard):
    for band in (at_least(640), at_most(640)):
        assert scorecard.why(0, band).status == "foil_true"
    already = "The model already says 640 for this row, which is at most 640."
    assert scorecard.why(0, at_most(640)).headline() == already
    fixed = scorecard.with_rules(Rules(fixed=["debt"]))
    assert fixed.smallest_change(0, at_least(704)).contrasts[0].instead == {"income": 38}
    assert fixed.smallest_change(0, "over 704").contrasts[0].instead == {"income": 39}


def test_a_function_of_probabilities_is_a_score_when_asked_so():
    risk = Explainer(lambda rows: rows.debt / 50, LOANS[["debt"]])
    assert risk.why(2).foil == 0
    answer = risk.why(2, at_most(0.2))
    assert (answer.fact, answer.contrasts[0].instead) == (0.8, {"debt": 10})


def test_a_line_that_the_link_never_reaches(homes):
    explainer = Explainer(PoissonRegressor().fit(*homes), homes[0])
    answer = explainer.why(0, at_most(-1))
    assert (answer.status, answer.method.name) == ("no_counterfactual", "additive")
    assert "scaler" not in answer.headline()
    assert explainer.why(0, at_least(0)).status == "foil_true"
    assert explainer.why(0, at_least(1e300)).status == "no_counterfactual"


def test_a_new_line_shares_the_compiled_model_and_asks_the_model_nothing(forest, monkeypatch):
    model, explainer = forest
    monkeypatch.setattr(model, "predict", None)
    lined = explainer.against(at_least(201.5))
    assert lined.searcher.forest.nodes is explainer.searcher.forest.nodes
    assert lined.classes == ["under 201.5", "at least 201.5"]
    assert explainer.against(at_least(201.5)).searcher is lined.searcher


def test_advice_passes_the_line_with_room(forest, homes):
    model, explainer = forest
    row = int(model.predict(homes[0]).argmin())
    for margin in (None, 25):
        advice = explainer.advise(row, at_least(200), margin=margin)
        plan = advice.contrasts[0]
        assert advice.exact
        assert advice.margin == margin or (margin is None and advice.margin > 0)
        assert plan.outcome == model.predict(homes[0].iloc[[row]].assign(**plan.instead))[0]
        assert plan.outcome >= 200 + advice.margin
        assert advice.headline().endswith(f"That gives {plan.outcome:.0f}.")


def test_the_rules_give_the_line_the_better_side_and_the_unit(forest, homes):
    rules = Rules(favourable=at_least(200), outcomes={"score": "Price ($)"})
    assert Rules.from_toml(rules.to_toml()) == rules
    ruled = forest[1].with_rules(rules)
    scores = forest[0].predict(homes[0])
    low, high = int(scores.argmin()), int(scores.argmax())
    assert ruled.why(low).question() == f"Why ${scores[low]:.3g} rather than at least $200?"
    assert ruled.advise(high).headline().startswith("This row already gets at least $200")
    assert ruled.against(at_most(150)).outcomes.favourable == "over 150"
    assert ruled.with_rules(None).line is None
    for wrong in (Rules(favourable=1), Rules(outcomes={"1": "good"})):
        with pytest.raises(RulesError, match="gives a score"):
            forest[1].with_rules(wrong)


def test_the_rule_to_relax_is_found_at_each_line(homes):
    rules = Rules(fixed=["rooms", "noise"], ranges={"area": [0, 5]})
    explainer = Explainer(LinearRegression().fit(*homes), homes[0], rules)
    row = {"area": 0, "rooms": 0, "noise": 0}
    for line in (250, 260):
        assert [rule.subject for (rule,) in explainer.why(row, at_least(line)).relax] == ["area"]


def test_a_transformed_target_that_may_turn_is_not_read(homes):
    model = TransformedTargetRegressor(func=np.sqrt, inverse_func=np.square).fit(*homes)
    assert "keep scores in order" in Explainer(model, homes[0]).method.reason


def test_an_audit_has_each_score_and_its_side(forest, homes):
    model, explainer = forest
    frame, scores = explainer.audit(range(8), at_least(200), n_jobs=1), model.predict(homes[0][:8])
    assert frame["fact"].tolist() == scores.tolist()
    assert (frame["side"] == "at least 200").tolist() == (scores >= 200).tolist()
    assert (frame["status"] == "foil_true").tolist() == (scores >= 200).tolist()
    assert Summary(explainer, frame).proved == (scores < 200).sum()
    chosen = choose_rows(explainer, outcome="under 200")
    assert chosen.tolist() == np.flatnonzero(model.predict(homes[0]) < 200).tolist()
    assert pickle.loads(pickle.dumps(explainer.against(at_most(7)))).line == at_most(7)


def test_queries_and_programs(scorecard):
    found = scorecard.query(0, "not changed(debt)", rather_than=at_least(700))
    assert found.holds
    assert found.to_dict()["fact"] == 640
    assert found.shown[0].outcome == points(pd.Series(found.shown[0].row))
    assert (
        scorecard.query(1, "debt > 0", rather_than=at_least(700)).to_dict()["status"] == "foil_true"
    )
    assert scorecard.program(0, at_least(700)).text.startswith(
        "% Why 640 rather than at least 700?"
    )


def test_two_rows_and_two_models(scorecard):
    lined = scorecard.against(at_least(700))
    rows = lined.compare(0, 1)
    assert (rows.to_dict()["fact"], rows.to_dict()["surrogate"]) == (640, 1000)
    assert rows.headline().endswith("A gets at least 700.")
    assert lined.compare(1, 4).question() == "Why at least 700 for both A and B?"
    kinder = Explainer(lambda rows: points(rows) + 70.5, LOANS[["income", "debt"]])
    models = lined.compare(0, other=kinder)
    assert models.headline().startswith("The first model says 640, and the second model says 710.")
    assert (models.curves[0].this.cut_off, models.curves[0].this.probabilities) == (700, None)
    assert lined.disagreements(kinder).index.tolist() == [0, 2]
    assert lined.flips(kinder).changed == 2


def test_reviews_take_the_sides_of_the_line(scorecard, forest, homes):
    review = scorecard.fairness("sex", favourable=at_least(700), advice=False).to_dict()
    assert {name: g["favourable"] for name, g in review["groups"].items()} == {"f": 1 / 3, "m": 1}
    wrong = (forest[0].predict(homes[0]) >= 200) != (homes[1] >= 200)
    assert forest[1].against(at_least(200)).mistakes("price").wrong == wrong.sum()
    record = decision_record(scorecard.against(at_least(700)), 0)
    assert (record["score"], record["label"], record["line"]) == (640, "under 700", "at least 700")


def test_a_score_is_never_rounded_onto_the_line_or_over_it(scorecard):
    words = scorecard.against(at_least(700)).outcomes.words
    assert [words(x) for x in (640.27, 699.9996, 700.0, 700.2)] == [
        "640",
        "699.9996",
        "700",
        "700.2",
    ]


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda e: e.why(0), r"rather_than=at_least\(\d"),
        (lambda e: e.why(0, 200), "rather_than=at_least"),
        (lambda e: e.against(at_most(9)).why(0, [at_least(1), at_most(9)]), "one line"),
        (lambda e: e.why(0, at_least("200")), "finite number"),
        (lambda e: e.why(0, at_least(np.nan)), "finite number"),
        (lambda e: e.advise(0, at_least(900), margin=-1), "a number from 0"),
        (lambda e: e.audit([0]), "gives a score"),
        (lambda e: e.compare(0, 1), r"against\(at_least"),
        (lambda e: e.mistakes("price"), r"against\(at_least"),
        (lambda e: e.fairness("rooms"), "favourable=at_least"),
        (lambda e: e.against(200), "made by at_least"),
    ],
)
def test_a_question_without_a_proper_line_is_refused(forest, ask, cause):
    with pytest.raises(QuestionError, match=cause):
        ask(forest[1])


def test_models_that_have_no_one_score_are_refused(homes):
    table, price = homes
    with pytest.raises(QuestionError, match="this one gives labels"):
        Explainer(LogisticRegression().fit(table, price > 200), table).why(0, at_least(0.5))
    with pytest.raises(ModelError, match="several targets"):
        Explainer(LinearRegression().fit(table, np.c_[price, price]), table)
    with pytest.raises(ModelError, match="Call fit first"):
        Explainer(LinearRegression(), table)
    with pytest.raises(ModelError, match="threshold is for a probability"):
        Explainer(LinearRegression().fit(table, price), table, threshold=0.5)
    blank = Explainer(lambda rows: rows.area * 1.5, table.mask(table == 3))
    with pytest.raises(ModelError, match="no number for a row with empty cells in 'area'"):
        blank.why({"area": None, "rooms": 1, "noise": 1}, at_least(9))


def test_a_band_is_its_own_words():
    assert Band("at most 0.20") == at_most(0.2) == "at most 0.2"
    assert [Band.read(text) for text in ("at least", "at least inf", "good", 7)] == [None] * 4
    assert pickle.loads(pickle.dumps(at_least(1e-12))).line == 1e-12
