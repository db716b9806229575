"""Codes such as -9 and 999 are told from quantities, and are treated like empty cells."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from engine.oracles.checks import AMPLE, check_smallest, check_why
from engine.oracles.random_models import generator
from engine.oracles.reference import Grid, Laws, Truth
from ratherthan import DataError, Explainer, Rules, RulesError, Special
from ratherthan.tables import column_of

ROWS = 600
QUANTITIES = {
    "counts": lambda rng: rng.poisson(3, ROWS),
    "ages": lambda rng: rng.integers(18, 100, ROWS),
    "shares": lambda rng: rng.random(ROWS).round(2).astype("float32"),
    "incomes": lambda rng: rng.lognormal(10, 0.7, ROWS).round(),
    "temperatures": lambda rng: rng.normal(5, 2.5, ROWS).round(),
    "ratings": lambda rng: rng.integers(-1, 6, ROWS),
    "months late": lambda rng: rng.geometric(0.3, ROWS) - 3,
    "time zones": lambda rng: rng.choice([-8, -7, -6, -5, 0, 1, 2, 8], ROWS),
    "heavy tail": lambda rng: rng.zipf(1.7, ROWS),
    "mostly zero": lambda rng: rng.lognormal(7, 1, ROWS).round() * (rng.random(ROWS) < 0.1),
    "capped": lambda rng: rng.lognormal(5, 1.5, ROWS).round().clip(0, 999),
    "prices": lambda rng: rng.choice([9, 19, 29, 49, 999], ROWS),
    "lumpy": lambda rng: rng.permutation(
        np.repeat(range(-2, 12), [40, 140, 8, *[3] * 5, 110, *[9] * 5])
    ),
    "tiers": lambda rng: rng.choice([0, 5, 10, 25, 1000], ROWS),
}
DAYS = pd.DataFrame({"days": [*range(20), *[999] * 20]})


def with_codes(rng, values, codes, share=0.15):
    values = values.copy()
    coded = rng.random(len(values)) < share
    values[coded] = rng.choice(codes, coded.sum())
    return values


def values_of(column):
    return [column.value(position) for position in range(column.size)]


@pytest.mark.seeds(3)
@pytest.mark.parametrize("kind", QUANTITIES)
def test_a_quantity_is_not_taken_for_a_code(kind, seed):
    assert column_of(pd.Series(QUANTITIES[kind](generator(kind, seed)))).codes == ()


@pytest.mark.parametrize(
    ("kind", "codes"),
    [
        ("counts", (-9, -8, -7)),
        ("counts", (96, 98)),
        ("counts", (-9, 999)),
        ("ages", (-1,)),
        ("ages", (999,)),
        ("ages", (365243,)),
        ("shares", (-1,)),
        ("shares", (99.9,)),
        ("incomes", (-99, -1)),
        ("temperatures", (-999, 9999)),
    ],
)
def test_codes_are_found_and_leave_the_domain_of_the_rest(kind, codes):
    rng = generator(kind, 0)
    cells = pd.Series(with_codes(rng, QUANTITIES[kind](rng), codes))
    is_code = cells.isin(np.array(codes, cells.dtype))
    column, rest = column_of(cells), column_of(cells[~is_code])
    assert (column.codes, column.size) == (codes, rest.size)
    assert column.positions[~is_code].tolist() == rest.positions.tolist()
    assert all(column.is_code(column.read(cell)) for cell in cells[is_code].array)


@pytest.mark.parametrize(
    ("special", "limits", "expected"),
    [
        ([9], None, [0, 1, 2, 3, 4, 5, 6]),
        ([4], None, [0, 1, 2, 6, 7, 8, 9]),
        ([0, 4], [-5, 5], [2]),
        ([9], [4, 12], [4, 5, 6]),
        ([9], [4, 7], [4, 5, 6, 7]),
        ([4], [3, 10], [6, 7, 8, 9, 10]),
    ],
)
def test_the_gap_in_which_a_code_lies_is_left_out(special, limits, expected):
    cells = pd.Series([0, 2, 4, 6, 9])
    assert values_of(column_of(cells, special=special, limits=limits)) == expected


def test_a_range_that_holds_only_a_code_makes_it_a_quantity():
    column = column_of(DAYS["days"], limits=[998, 999])
    assert (column.codes, values_of(column)) == ((), [998, 999])


def fitted(method, data, approved):
    if method == "trees":
        return RandomForestClassifier(8, max_depth=5, random_state=0).fit(data, approved)
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(data, approved)
    return model if method == "additive" else lambda rows: model.predict(rows)


@pytest.mark.seeds(2)
@pytest.mark.parametrize("is_ruled", [False, True])
@pytest.mark.parametrize("method", ["trees", "additive", "opaque"])
def test_every_search_agrees_with_brute_force(method, is_ruled, seed):
    rng = generator(method, seed)
    codes = {"late": (-9, -8, -7), "days": (999,), "level": (3,)}
    plain = pd.DataFrame({name: rng.integers(0, 8, 300) for name in [*codes, "age"]})
    data = plain.assign(**{k: with_codes(rng, plain[k].to_numpy(), codes[k], 0.3) for k in codes})
    score = plain @ rng.uniform(0.5, 1, 4) + 3 * (data["late"] == -8) - 3 * (data["days"] == 999)
    model = fitted(method, data, score > score.median())
    keys, laws = {}, Laws(codes=codes, domains={"level": [0, 1, 2, 4, 5, 6, 7]})
    if is_ruled:
        keys = {"only_down": ["late"], "only_up": ["days"], "ranges": {"days": [2, 5000]}}
        laws.domains["days"] = [2, 3, 4, 5, 6, 7]
        laws.bans += [
            lambda new, old: (new["late"] > old["late"]) & (old["late"] >= 0),
            lambda new, old: (new["days"] < old["days"]) & (old["days"] != 999),
        ]
    explainer = Explainer(model, data, Rules(special={"level": [3]}, **keys))
    assert explainer.special == codes
    coded = data.isin(codes)
    for row in {*coded.idxmax(), coded.sum(axis=1).idxmax(), coded.sum(axis=1).idxmin()}:
        values = data.loc[row].to_dict()
        truth = Truth(Grid(getattr(model, "predict", model), data, values, laws=laws))
        answer = explainer.why(row, budget=AMPLE)
        if answer.status == "undecided":
            assert (answer.doubt.kind, truth.minimal_sets) == ("codes", [])
            continue
        check_why(answer, truth, 3, method)
        check_smallest(explainer.smallest_change(row, budget=AMPLE), truth, method)
        for plan in explainer.advise(row, budget=AMPLE).contrasts:
            assert truth.hits[truth.grid.point(plan.instead)]


def test_a_foil_that_needs_a_code_is_not_proved_out_of_reach():
    explainer = Explainer(lambda rows: np.where(rows["days"] > 500, "call", "wait"), DAYS)
    for answer in (explainer.why(3, "call"), explainer.smallest_change(3, "call")):
        assert (answer.status, answer.exact, answer.doubt.kind) == ("undecided", False, "codes")
        assert "a code is never offered" in answer.headline()
    listing = explainer.counterfactuals(3, rather_than="call")
    assert (list(listing), listing.complete) == ([], False)
    for result in (
        explainer.query(3, "n_changes < 2", rather_than="call"),
        explainer.query(3, "changed(days)", "some", "minimal", "call"),
        explainer.query(3, "changed(days)", "every", "minimum", "call"),
        explainer.twins(3, "days", rather_than="call"),
        explainer.contingencies(3, "days", "call"),
        listing.first(),
    ):
        assert (result.is_proved, result.to_dict()["status"]) == (False, "undecided")
        assert "a code is never offered" in result.assurance()
    as_quantity = explainer.with_rules(Rules(special={"days": []}))
    assert (as_quantity.special, as_quantity.why(3).contrasts[0].instead) == ({}, {"days": 501})


def test_a_code_takes_the_effort_of_an_empty_cell_and_breaks_no_range():
    def recent(rows):
        return rows["days"] < 4

    rules = Rules(only_up=["days"], ranges={"days": [0, 19]})
    coded, empty = (Explainer(recent, each, rules) for each in (DAYS, DAYS.mask(DAYS == 999)))
    (first,), (second,) = (each.why(30).contrasts for each in (coded, empty))
    assert (first.instead, first.effort) == (second.instead, second.effort)
    assert [len(rows) for rows in coded.breaches().values()] == [0]
    assert (
        Explainer(recent, DAYS, weights={"days": {1: 1, 999: 5}}).why(9).scores["days"].counter == 1
    )


def test_codes_that_cannot_apply_are_refused():
    data = DAYS.assign(town="Bonn")
    with pytest.raises(RulesError, match="'town', which the model does not read as a number"):
        Explainer(lambda rows: rows["days"] < 4, data, Rules(special={"town": [9]}))
    with pytest.raises(DataError, match="lists every value of 'days'"):
        column_of(DAYS["days"], special=[*range(20), 999])


def test_the_sentence_stays_short():
    assert Special().sentence() == ""
    assert Special({"a": (-9, -8), "b": (999,)}, {"b": "Wait (days)"}).sentence() == (
        "-9 and -8 in a; and 999 in Wait are taken as codes, not quantities. They are never "
        "proposed, and proofs leave them out."
    )
    many = Special(dict.fromkeys("abcdef", (-9, -7))).sentence()
    assert many.startswith("In 6 columns, -9 and -7 are taken as codes")
