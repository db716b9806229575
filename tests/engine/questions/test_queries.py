"""The queries of Bertossi's slides on his tennis example, and what queries do at their limits."""

import json
from itertools import islice

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from ratherthan import Explainer, RatherThanError, Rules
from ratherthan_datasets import EXAMPLES

DAY = {"Outlook": "sunny", "Humidity": "normal", "Wind": "weak"}
HUMID = DAY | {"Humidity": "high"}
HUMID_AND_WINDY = HUMID | {"Wind": "strong"}
STORM = DAY | {"Outlook": "rain", "Wind": "strong"}
HUMID_STORM = STORM | {"Humidity": "high"}
NO_STORMS = Rules(forbid=["Outlook == 'rain' and Wind == 'strong'"])


@pytest.fixture(scope="module", params=["trees", "opaque"])
def free(request):
    tennis = EXAMPLES["tennis"]
    model = tennis.train().model if request.param == "trees" else tennis.rule
    explainer = Explainer(model, tennis.table()[list(DAY)])
    assert explainer.method.name == request.param
    return explainer


@pytest.fixture(scope="module")
def calm(free):
    return free.with_rules(NO_STORMS)


def rows(listing):
    return [dict(version.row) for version in listing]


def test_one_with_fewer_than_three_changes(free, calm):
    for explainer in (free, calm):
        found = explainer.query(DAY, "n_changes < 3")
        assert (found.holds, found.witness) == (True, HUMID)
    assert free.query(DAY, "n_changes < 3", "every").witness == HUMID_STORM
    assert free.query(DAY, "n_changes < 3", "every", "minimal").holds is True
    assert calm.query(DAY, "n_changes < 3", "every").holds is True


def test_one_with_given_values_and_its_label(free, calm):
    for explainer in (free, calm):
        found = explainer.query(DAY, "Outlook == 'sunny' and Wind == 'strong'")
        assert (found.witness, found.outcome) == (HUMID_AND_WINDY, "No")
        assert explainer.query(DAY, found.condition, among="minimal").holds is False
        assert explainer.verdict(DAY | {"Wind": "strong"}).label == "Yes"
    assert free.query(DAY, "Outlook == 'rain'").witness == STORM
    assert calm.query(DAY, "Outlook == 'rain'").holds is False


def test_all_that_get_a_given_label(free, calm):
    listing = free.counterfactuals(DAY, rather_than="No")
    assert rows(listing) in (
        [HUMID, STORM, HUMID_AND_WINDY, HUMID_STORM],
        [HUMID, HUMID_AND_WINDY, STORM, HUMID_STORM],
    )
    assert listing.complete
    assert rows(free.counterfactuals(DAY, among="minimal")) == [HUMID, STORM]
    assert rows(free.counterfactuals(DAY, among="minimum")) == [HUMID]
    assert rows(calm.counterfactuals(DAY)) == [HUMID, HUMID_AND_WINDY]
    assert rows(calm.counterfactuals(DAY, among="minimal")) == [HUMID]


def test_one_that_changes_this_column(free, calm):
    assert free.query(DAY, "changed(Outlook)", among="minimal").witness == STORM
    assert free.query(DAY, "changed(Outlook)", among="minimum").holds is False
    assert calm.query(DAY, "changed(Outlook)").holds is False


@pytest.mark.parametrize("condition", ["not changed(Wind)", "Wind == actual(Wind)"])
def test_does_this_column_never_change(free, calm, condition):
    def answers(explainer):
        kinds = ("all", "minimal", "minimum")
        return [explainer.query(DAY, condition, "every", among).holds for among in kinds]

    assert (answers(free), answers(calm)) == ([False, False, True], [False, True, True])
    assert free.query(DAY, condition, "every", "minimal").witness == STORM


def test_what_if_these_stay_fixed(free, calm):
    assert free.query(DAY, "True", among="minimum", fixed=["Humidity"]).witness == STORM
    assert free.query(DAY, "not changed(Humidity)", among="minimum").holds is False
    found = calm.query(DAY, "True", fixed=["Humidity"])
    assert (found.holds, found.vacuous) == (False, True)
    assert "With Humidity fixed, there is no way that the rules allow" in found.headline()


def test_two_that_differ_only_in_a_column(free, calm):
    assert rows(free.twins(DAY, "Humidity").shown) == [STORM, HUMID_STORM]
    assert rows(calm.twins(DAY, "Wind").shown) == [HUMID, HUMID_AND_WINDY]
    assert calm.twins(DAY, "Humidity").holds is False
    assert free.twins(DAY, "Wind", "minimal").holds is False


def test_contingency_sets_give_the_responsibility_of_each_column(free, calm):
    def sets(explainer):
        found = {name: explainer.contingencies(DAY, name) for name in DAY}
        assert all(each.complete for each in found.values())
        for name, score in explainer.why(DAY).scores.items():
            sizes = {1 / (1 + len(each.columns)) for each in found[name].minimum}
            assert sizes == {score.x_resp} - {0}
        return {name: each.to_dict()["minimal"] for name, each in found.items()}

    assert sets(free) == {"Outlook": [["Wind"]], "Humidity": [[]], "Wind": [["Outlook"]]}
    assert sets(calm) == {"Outlook": [], "Humidity": [[]], "Wind": []}


def test_a_minimal_contingency_set_need_not_be_minimum():
    data = pd.DataFrame({name: [0, 1] for name in "abcd"})
    explainer = Explainer(lambda rows: rows.a & (rows.b | (rows.c & rows.d)), data)
    found = explainer.contingencies(0, "a")
    assert (found.to_dict()["minimum"], found.to_dict()["minimal"]) == (
        [["b"]],
        [["b"], ["c", "d"]],
    )
    assert found.to_frame()["minimum"].tolist() == [True, False]
    assert not explainer.contingencies(0, "a", max_changes=2).complete


def test_a_vacuous_every_says_so(calm):
    found = calm.query(DAY, "Wind == 'strong'", "every", fixed=["Humidity"])
    assert (found.holds, found.vacuous, found.witness) == (True, True, None)
    assert "only because there is nothing to judge" in str(found)


def test_a_false_premise_decides_nothing(free, calm):
    for explainer, row, foil, status in (
        (calm, STORM, None, "entity_forbidden"),
        (free, DAY, "Yes", "foil_true"),
    ):
        results = [
            explainer.query(row, "True", rather_than=foil),
            explainer.twins(row, "Wind", rather_than=foil),
            explainer.contingencies(row, "Wind", foil),
            explainer.counterfactuals(row, rather_than=foil).first(),
        ]
        assert {(each.to_dict()["status"], each.is_proved) for each in results} == {(status, False)}
        with pytest.raises(RatherThanError, match=r"breaks|already says"):
            list(explainer.counterfactuals(row, rather_than=foil))


def test_results_export_themselves(free):
    found = free.query(DAY, "changed(Wind)", among="minimal")
    assert found.to_frame().to_dict("records") == [
        json.loads(json.dumps(found.to_dict()))["witness"]
    ]
    for result in (found, free.twins(DAY, "Wind"), free.counterfactuals(DAY).first(2)):
        assert json.loads(json.dumps(result.to_dict()))["sentence"] == str(result).splitlines()[0]
        assert set(result.to_frame().index) == {"No"}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"condition": "wind == 'weak'"}, "did you mean Wind"),
        ({"condition": "Wind == 'gale'"}, "never 'gale'"),
        ({"condition": "Wind >"}, "."),
        ({"condition": None}, "A condition is text"),
        ({"mode": "all"}, "mode is one of 'some', 'every'"),
        ({"among": "least"}, "among is one of"),
        ({"fixed": "Wind"}, "fixed is a list"),
        ({"fixed": ["Wnd"]}, "Did you mean 'Wind'"),
        ({"budget": 0}, "budget"),
    ],
)
def test_refusals_name_the_cause(free, given, cause):
    with pytest.raises(RatherThanError, match=cause):
        free.query(DAY, **{"condition": "True"} | given)


@pytest.fixture(scope="module")
def large():
    data = pd.DataFrame(
        np.random.default_rng(0).integers(0, 10**6, (200, 8)), columns=[*"abcdefgh"]
    )
    data.loc[0] = 1000
    return data


def test_what_cannot_be_proved_is_undecided(large):
    explainer = Explainer(lambda rows: rows.a + rows.b > 1_500_000, large)
    found = explainer.query(0, "changed(a)", "every")
    assert (found.holds, found.witness, found.to_dict()["status"]) == (None, None, "undecided")
    assert explainer.query(0, "n_changes == 2", among="minimum").holds is None
    assert explainer.query(0, "a == 765432 and c == 123456").witness["a"] == 765432
    assert explainer.query(0, "a >= 0", "every").holds is True
    late = explainer.query(0, "changed(a)", budget=1e-9)
    assert (late.holds, late.out_of_time) == (None, True)
    assert not explainer.contingencies(0, "a").exact


def test_a_vast_listing_is_lazy_and_never_passes_for_complete(large):
    scaled = large / 1000
    model = LogisticRegression().fit(scaled, scaled.a + scaled.b > 1200)
    explainer = Explainer(model, scaled)
    listing = explainer.counterfactuals(0, "n_changes >= 3 and c > 500")
    frame = pd.DataFrame(rows(islice(listing, 100)))
    assert len(frame.drop_duplicates()) == 100
    assert (model.predict(frame) & (frame.c > 500)).all()
    hurried = explainer.counterfactuals(0, budget=1e-9)
    assert (list(hurried), hurried.complete, listing.complete) == ([], False, False)


def test_a_witness_has_the_models_own_one_hot_columns():
    tennis = EXAMPLES["tennis"].table()
    flags = pd.get_dummies(tennis[list(DAY)], dtype=int)
    model = LogisticRegression().fit(flags, tennis["Wind"] == "strong")
    found = Explainer(model, flags).query(3, "Wind == 'strong'")
    assert model.predict(found.to_frame()).tolist() == [True]


@pytest.fixture(scope="module")
def labelled():
    data = pd.DataFrame(
        {
            "m": [1, 5, 9, 12],
            "x": [0.5, 2.0, 1.25, 3.0],
            "kind": ["Time in job", "b"] * 2,
            "flag": [0, 1] * 2,
        }
    )
    labels = {"m": "Time in job (months)", "x": "Max", "kind": "X"}
    rules = Rules(labels=labels, outcomes={"1": "paid late"})
    return Explainer(lambda rows: (rows["m"] > 6).astype(int), data, rules=rules)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("time in job >= 9", "m >= 9"),
        ("`Time in job (months)` < 7 or changed(Time in job (months))", "m < 7 or changed(m)"),
        ("max(Max, x) > 2 and X == 'Time in job'", "max(x, x) > 2 and kind == 'Time in job'"),
    ],
)
def test_a_label_stands_for_its_column(labelled, written, meant):
    assert labelled.query(0, written).headline() == labelled.query(0, meant).headline()


def test_a_column_is_fixed_by_its_label_and_an_outcome_has_its_name(labelled):
    found = labelled.query(0, "True", rather_than=1, fixed=["time in job"])
    assert found.headline().endswith("fixed, there is no way to get “paid late”.")
    assert (found.to_dict()["fixed"], found.to_dict()["foil"]) == (["m"], 1)


@pytest.mark.parametrize("condition", ["3", "n_changes", "m - 2", "changed(m) and not x", "Max"])
def test_a_number_is_no_condition(labelled, condition):
    with pytest.raises(RatherThanError, match="is a number, not a condition"):
        labelled.query(0, condition)
    assert labelled.query(0, "flag").holds
