"""The rules' words for labels, and the favourable one."""

import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from ratherthan import Explainer, Rules, RulesError

DATA = pd.DataFrame({"debt": [1, 2, 3, 7, 8, 9]})
WORDS = {0: "repaid", 1: "defaulted"}


def explainer(labels=(0, 1), **keys):
    model = DecisionTreeClassifier().fit(DATA, [labels[debt > 5] for debt in DATA.debt])
    return Explainer(model, DATA, Rules(**keys))


def test_sentences_use_the_words_and_json_the_labels():
    answer = explainer(outcomes=WORDS).why(5, rather_than="repaid")
    assert answer.question() == "Why defaulted rather than repaid?"
    assert answer.headline().endswith("would have said repaid.")
    assert (answer.to_dict()["fact"], answer.to_dict()["foil"]) == (1, 0)


@pytest.mark.parametrize(
    ("labels", "key", "favourable"),
    [((0, 1), "0", 0), ((0.0, 1.0), "0", 0), ((False, True), "false", False), ((0, 1), 0, "good")],
)
def test_a_label_is_matched_however_toml_writes_it(labels, key, favourable):
    outcomes = explainer(labels, outcomes={key: "good"}, favourable=favourable).outcomes
    assert outcomes.words(labels[0]) == "good"
    assert outcomes.favourable == labels[0]
    assert type(outcomes.favourable) is type(labels[0])


def test_the_new_keys_survive_a_file():
    rules = Rules(favourable=0, outcomes=WORDS, not_actionable=["debt"], special={"debt": []})
    assert Rules.from_toml(rules.to_toml()) == rules


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"favourable": 2}, "never gives; choose from 0, 1"),
        ({"outcomes": {"yes": "repaid"}}, "name 'yes', which the model never gives"),
        ({"outcomes": {0: "same", 1: "same"}}, "same words"),
        ({"favourable": [0]}, "one of the model's labels"),
        ({"not_actionable": ["dept"]}, "Did you mean 'debt'"),
    ],
)
def test_what_does_not_fit_is_refused(keys, cause):
    with pytest.raises(RulesError, match=cause):
        explainer(**keys)


def test_favourable_under_a_heading_is_not_taken_for_a_label():
    with pytest.raises(RulesError, match="Move it above every heading"):
        Rules.from_toml('[outcomes]\n0 = "repaid"\nfavourable = 0')
