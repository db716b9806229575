"""German credit has its true words, and what was stored in the former ones means the same rows."""

import numpy as np
import pytest

from ratherthan import Explainer, Rules
from ratherthan.fingerprints import Fingerprints
from ratherthan.training import train
from ratherthan_datasets import EXAMPLES
from ratherthan_datasets.german_credit import CORRECTED, FORMER_SAVINGS_ORDER, LEVELS

CREDIT = EXAMPLES["german-credit"]
NOW = CREDIT.table()
FORMER = NOW.assign(
    **{
        column: NOW[column].astype(object).map(dict(codes.values())).infer_objects()
        for column, codes in CORRECTED.items()
    }
)


def broken_rows(table, rules):
    explainer = Explainer(lambda rows: rows["age"] > 30, table.drop(columns="decision"), rules)
    return [rows.tolist() for rows in explainer.breaches().values()]


def test_the_words_make_sense_of_the_decisions():
    approved = (NOW["decision"] == "approved").groupby(NOW["credit_history"]).mean()
    assert (approved.idxmin(), approved.idxmax()) == (
        "paid late before",
        "every loan here paid off",
    )
    assert (NOW["foreign_worker"] == "foreign").mean() < 0.05
    assert all(NOW[column].cat.ordered and NOW[column].notna().all() for column in LEVELS)


def test_no_former_word_stands_for_another_code():
    for codes in CORRECTED.values():
        code_of = {words.former: code for code, words in codes.items()}
        assert all(code_of.get(words.now, code) == code for code, words in codes.items())


def test_the_former_fingerprint_is_that_of_the_former_table():
    explainer = Explainer(lambda rows: rows["age"] > 30, FORMER.drop(columns="decision"))
    assert Fingerprints.of(explainer).table == CREDIT.rewording.former_table


@pytest.mark.parametrize("key", [key for key in CREDIT.models if key != "network"])
def test_a_model_decides_as_it_did_in_the_former_words(key):
    before, now = train(FORMER, "decision", key).model, CREDIT.train(key).model
    assert np.allclose(before.predict_proba(FORMER), now.predict_proba(NOW))


@pytest.mark.parametrize(
    "keys",
    [
        {"forbid": ["checking == 'overdrawn' and savings in ['none known', 'under 100 DM']"]},
        {"forbid": ["foreign_worker == 'yes' and telephone == 'yes'", "'owned' != housing"]},
        {"forbid": ["instalment_level >= 3", "2 > actual(residence_level)", "dependants != 1"]},
        {"forbid": ["existing_loans in [2, 4]", "existing_loans > 7 or age > 70"]},
        {"forbid": ["amount * instalment_level > 9000", "existing_loans > dependants"]},
        {"forbid": ["(purpose if age > 30 else 'other') == 'business'"]},
        {"ranges": {"instalment_level": [2, 3], "property": ["real estate", "none known"]}},
        {"links": {"housing": "'owned' if property == 'real estate' else 'rented'"}},
        {"links": {"dependants": "2 if age > 40 else 1", "duration": "12 * existing_loans"}},
    ],
    ids=str,
)
def test_a_former_rule_is_broken_by_the_same_rows(keys):
    former = Rules(**keys)
    reworded = CREDIT.rewording.rules(former)
    expected = broken_rows(FORMER, former)
    assert all(expected)
    assert broken_rows(NOW, reworded) == expected
    assert CREDIT.rewording.rules(reworded) == reworded


def test_a_comparison_of_a_level_becomes_a_list():
    assert CREDIT.rewording.condition("existing_loans > 2 and dependants == 2") == (
        "existing_loans in ['four or five', 'six or more'] and dependants == 'three or more'"
    )


def test_present_rules_are_left_as_they_are():
    typed = Rules(forbid=['instalment_level>"25 to 34%"', "dependants > actual(dependants)"])
    for rules in (typed, *CREDIT.rule_sets.values()):
        assert CREDIT.rewording.rules(rules) == rules


def test_the_example_takes_former_rules_and_corrects_only_its_own_order():
    former = Rules(only_up=["savings", "residence_level"], orders={"savings": FORMER_SAVINGS_ORDER})
    in_force = CREDIT.explainer(CREDIT.train("tree"), former).rules
    assert in_force.orders["savings"] == CREDIT.rules.orders["savings"]
    own = CREDIT.rewording.rules(Rules(orders={"housing": ["rent-free", "rented", "owned"]}))
    assert own.orders == {"housing": ("own home", "free of rent", "renting")}
