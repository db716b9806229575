"""Causal graphs: the worked case, fitted equations, files, and what the answers say."""

import json
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from ratherthan import DataError, Explainer, QuestionError, Rules, RulesError

PEOPLE = pd.DataFrame(
    [(pay, pay * 3 // 10 + rest) for pay in range(40_000, 120_000, 2_000) for rest in (0, 5_000)],
    columns=["salary", "savings"],
)
PEOPLE["sex"] = np.where(PEOPLE.salary >= 80_000, "m", "f")
APPLICANT = {"salary": 75_000, "savings": 25_000, "sex": "f"}
FLOWING = Rules(causes={"savings": ["salary"]})
THROUGH_SALARY = Rules(causes={"savings": ["salary"], "salary": ["sex"]})


def bank():
    model = LogisticRegression().fit(PEOPLE[["salary", "savings"]], PEOPLE.index % 2)
    model.coef_, model.intercept_ = np.array([[1.0, 5.0]]), np.array([-224_999.5])
    return model


def never(rows):
    return np.zeros(len(rows), int)


def ways(answer):
    return [way.applied for way in answer.contrasts]


@pytest.mark.parametrize("model", [bank(), bank().predict], ids=["additive", "opaque"])
def test_the_worked_case(model):
    alone = Explainer(model, PEOPLE, features=["salary", "savings"])
    assert {"salary": 100_000} in ways(alone.why(APPLICANT))
    answer = alone.with_rules(FLOWING).why(APPLICANT)
    assert ways(answer) == [{"salary": 85_000, "savings": 28_000}, {"savings": 30_000}]
    assert answer.scores["savings"].x_resp == answer.scores["salary"].x_resp == 1
    assert "roved, given the graph" in answer.assurance()
    assert (
        answer.contrasts[0]
        .sentence()
        .startswith(
            "Had salary been 85000 rather than 75000, savings would have been 28000, and the model"
        )
    )
    described = json.loads(json.dumps(answer.to_dict()))["contrasts"][0]
    assert (described["instead"], described["follows"]) == ({"salary": 85_000}, {"savings": 28_000})


def test_a_column_that_the_model_never_reads_is_a_cause_but_no_advice():
    explainer = pickle.loads(pickle.dumps(Explainer(bank(), PEOPLE, THROUGH_SALARY)))
    assert explainer.unread == ("sex",)
    assert explainer.why(APPLICANT).scores["sex"].x_resp == 1
    assert all("sex" not in plan.instead for plan in explainer.advise(APPLICANT).contrasts)
    assert explainer.audit([0, 30], n_jobs=1)["needed:sex"].tolist() == [False, True]
    assert explainer.with_rules(None).unread == ()
    with pytest.raises(DataError, match="lacks 'sex'"):
        explainer.why({"salary": 75_000, "savings": 25_000})
    with pytest.raises(QuestionError, match="causal graph"):
        explainer.program(APPLICANT)


def test_a_one_hot_group_follows_as_one_column():
    table = PEOPLE.assign(job_mine=PEOPLE.index % 40 >= 19, job_shop=PEOPLE.index % 40 < 19)
    table["sex"] = np.where(table.job_mine, "m", "f")
    flags = ["job_mine", "job_shop"]
    model = DecisionTreeClassifier().fit(table[flags], table.job_mine)
    explainer = Explainer(model, table, Rules(causes={"job": ["sex"]}), one_hot={"job": flags})
    assert {"sex": "m", "job": "mine"} in ways(explainer.why(0))
    found = explainer.query(0, "changed(sex)", among="minimal").witness
    assert found == {"job_mine": True, "job_shop": False, "sex": "m"}
    assert explainer.intervened(table, {"sex": "m"}).job.eq("mine").all()


def test_two_models_are_not_said_to_read_or_to_ignore_a_cause():
    flowing = Explainer(bank(), PEOPLE, THROUGH_SALARY)
    both = flowing.compare(APPLICANT, other=flowing.with_rules(None))
    assert (both.columns_only_this, both.only_this) == ((), (("sex",),))
    assert [curve.column for curve in both.curves] == ["savings"]


def test_no_link_is_suggested_that_the_graph_rules_out():
    table = pd.DataFrame({"amount": range(1000, 9000, 200), "fee": range(20, 180, 4)})
    for causes, count in (({}, 1), ({"fee": ["amount"]}, 0), ({"amount": ["fee"]}, 0)):
        assert (
            len(Explainer(never, table, Rules(causes=causes)).suggest_rules().rules.links) == count
        )


def test_a_route_is_direct_or_names_the_mediators_that_it_needs():
    explainer = Explainer(bank(), PEOPLE, THROUGH_SALARY)
    assert explainer.route(APPLICANT, {"salary": 100_000}).is_direct
    assert explainer.route(APPLICANT, {"salary": 99_999}).through == ("savings",)
    assert explainer.route(APPLICANT, {"sex": "m"}).through == ("salary",)
    poorer = APPLICANT | {"savings": 20_000}
    assert explainer.route(poorer, {"sex": "m"}).through == ("salary", "savings")
    with pytest.raises(QuestionError, match="does not get"):
        explainer.route(APPLICANT, {"salary": 80_000})


def test_a_column_that_only_follows_makes_no_twins():
    explainer = Explainer(bank(), PEOPLE, FLOWING.merged(Rules(ranges={"savings": [0, 30_000]})))
    assert explainer.twins(APPLICANT, "savings", among="minimal").holds is False


def test_advice_never_moves_a_protected_column_through_its_causes():
    rules = Rules(causes={"savings": ["salary"]}, protected=["savings"])
    advice = Explainer(bank(), PEOPLE, rules).advise(APPLICANT)
    assert (advice.status, advice.needs_protected, advice.relax) == ("no_counterfactual", True, ())


def test_a_comparison_tells_the_source_from_what_follows():
    explainer = Explainer(bank(), PEOPLE, FLOWING)
    richer = explainer.compare(APPLICANT, {"salary": 95_000, "savings": 32_000})
    assert [(each.follows, each.expected) for each in richer.origins.values()] == [
        (False, 75_000),
        (True, 31_000),
    ]
    assert "at the source in salary" in str(richer)
    thriftier = explainer.compare(APPLICANT, {"salary": 76_000, "savings": 35_000})
    assert not thriftier.origins["savings"].follows


def generated(count=6000):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"age": random.integers(20, 60, count)})
    table["town"] = random.choice(["north", "south"], count)
    pay = 40.0 * table.age + 300 * (table.town == "south") + random.normal(0, 100, count)
    table["pay"] = pay.round(2)
    places = np.rint((table.age - 20) / 10 + random.normal(0, 0.3, count)).clip(0, 4)
    table["grade"] = pd.Categorical.from_codes(places.astype(int), [*"abcde"], ordered=True)
    odds = np.outer(table.town == "south", [0, 5, 0]) + np.array([2, -1, 0])
    table["job"] = np.array(["farm", "port", "shop"])[
        (odds + random.gumbel(size=odds.shape)).argmax(axis=1)
    ]
    days = 30 * table.age + random.integers(0, 20, count)
    table["joined"] = pd.Timestamp("2015-01-01") + pd.to_timedelta(days, "D")
    table["noise"] = random.normal(size=count)
    return table


CAUSES = {"pay": ["age", "town"], "grade": ["age"], "job": ["town"], "joined": ["age"]}


def test_true_effects_are_recovered_and_a_poor_fit_is_warned_of():
    table = generated()
    explainer = Explainer(never, table, Rules(causes=CAUSES | {"noise": ["age"]}))
    row = explainer.values(0) | {"age": 30, "town": "north", "pay": 1234.56, "grade": "b"}
    row |= {"job": "farm", "joined": pd.Timestamp("2017-07-01")}
    older = explainer.try_change(row, {"age": 50}).follows
    assert older["pay"] == pytest.approx(1234.56 + 800, abs=5)
    assert older["pay"] == round(older["pay"], 2)
    assert (older["grade"], (older["joined"] - row["joined"]).days) == ("d", 600)
    moved = explainer.try_change(row, {"town": "south"}).follows
    assert moved == {"pay": pytest.approx(1234.56 + 300, abs=6), "job": "port"}
    equations = explainer.equations
    assert [name for name in equations if equations[name].is_poor] == ["noise"]
    assert equations["pay"].fit == pytest.approx(1 - 100**2 / table.pay.var(), abs=0.01)
    assert equations["noise"].fit_sentence().startswith("Poor fit")
    assert "leans towards" in equations["job"].sentence()
    assert explainer.intervened(table, {}).equals(table)
    assert explainer.intervened(table, {"age": 1000}).pay.eq(table.pay.max()).all()
    held = explainer.intervened(table, {"town": "south"}, hold=["job"])
    assert held.job.equals(table.job)
    assert held.pay.ne(table.pay).equals(table.town == "north")


def test_blanks_and_codes_stay_and_are_no_quantities_in_a_cause():
    table = generated()[["age", "pay"]].astype(float)
    table.loc[:99, "age"], table.loc[100:199, "age"] = np.nan, 999
    table.loc[200:249, "pay"], table.loc[250:299, "pay"] = np.nan, -9
    explainer = Explainer(never, table, Rules(causes={"pay": ["age"]}))
    assert dict(explainer.special) == {"age": (999,), "pay": (-9,)}
    shifts = explainer.intervened(table, {"age": 45}).pay - table.pay
    assert shifts[200:250].isna().all()
    assert (shifts[250:300] == 0).all()
    assert shifts[:200].median() == pytest.approx(40 * (45 - 39.5), abs=80)
    assert (shifts / (45 - table.age))[300:].median() == pytest.approx(40, abs=0.5)


@pytest.mark.parametrize("model", [DecisionTreeClassifier(max_depth=5), LogisticRegression()])
def test_unrounded_and_new_values_agree_with_a_scan_through_predict(model):
    random = np.random.default_rng(1)
    table = pd.DataFrame({"a": random.integers(0, 400, 300), "b": random.normal(size=300)})
    table["b"] += table.a / 100
    table["c"] = (random.normal(size=300) - table.b).astype("float32")
    model.fit(table, table.b + 2 * table.c + random.normal(size=300) > -2)
    explainer = Explainer(model, table, Rules(causes={"b": ["a"], "c": ["a", "b"]}))
    values = range(table.a.min(), table.a.max() + 1)
    for row in [explainer.values(0), *table[1:6].add([0, 1e-7, 3]).to_dict("records")]:
        versions = [row | {"a": a} | explainer.try_change(row, {"a": a}).follows for a in values]
        hits = model.predict(pd.DataFrame(versions)) != explainer.verdict(row).label
        answer = explainer.why(row, max_changes=1)
        assert answer.method == explainer.method
        assert answer.scores["a"].counter == pytest.approx(
            table.a.isin(np.compress(hits, values)).mean()
        )


def test_related_columns_are_offered_until_an_arrow_joins_them():
    explainer = Explainer(never, generated(1000))
    pairs = {(pair.first, pair.second) for pair in explainer.related_pairs(20)}
    assert {("age", "pay"), ("town", "job"), ("age", "joined")} <= pairs
    assert not any("noise" in pair or pair == ("age", "town") for pair in pairs)
    assert not explainer.rules.causes
    joined = explainer.with_rules(Rules(causes={"age": ["pay"]})).related_pairs(20)
    assert {(pair.first, pair.second) for pair in joined} == pairs - {("age", "pay")}


def test_a_graph_survives_every_format():
    rules = Rules(causes={'say "x" -> y\\': ["größe [cm]", "a#b"], "a#b": ["0"]}, fixed=["0"])
    assert Rules.from_toml(rules.to_toml()) == rules
    for again in (
        Rules(causes=rules.graph()),
        Rules().with_graph(rules.to_dot()),
        Rules().with_graph(rules.to_graphml().encode()),
    ):
        assert set(again.arrows) == set(rules.arrows)
    drawn = 'strict digraph G { rankdir=LR // a -> z\n a [label="x -> y"]; a->{b, c}->d [w=1] }'
    assert Rules().with_graph(drawn).causes == {"b": ("a",), "c": ("a",), "d": ("b", "c")}


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Rules(causes={"a": ["b"], "b": ["a"]}), "causes form a cycle: a -> b -> a"),
        (lambda: Rules(causes={"a": ["b"]}, links={"b": "a + 1"}), "links and causes form a cycle"),
        (lambda: Rules(causes={"a": ["b"]}, links={"a": "b"}), "'a' has both a link and causes"),
        (lambda: Rules(causes=nx.Graph([("a", "b")])), "must be an arrow"),
        (lambda: Rules().with_graph("graph { a -- b }"), "must be an arrow"),
        (lambda: Rules().with_graph("digraph { a -> }"), "lacks a name"),
        (lambda: Rules().with_graph("a,b\n1,2"), "neither GraphML nor DOT"),
        (lambda: Rules().with_graph("<graphml"), "not valid GraphML"),
        (
            lambda: Explainer(never, PEOPLE, Rules(causes={"savings": ["salry"]})),
            "In causes, the rules name 'salry'.*Did you mean 'salary'",
        ),
        (
            lambda: Explainer(never, generated(300).astype(str), Rules(causes={"age": ["pay"]})),
            "'pay' has .* categories",
        ),
    ],
)
def test_refusals(make, words):
    with pytest.raises(RulesError, match=words):
        make()
