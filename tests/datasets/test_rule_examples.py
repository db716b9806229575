"""The tennis and loan examples give the answers worked out from Bertossi's slides."""

import pytest

from ratherthan import Rules
from ratherthan_datasets import EXAMPLES

# Scores are x-Resp, Counter and Resp.
WORKED = {
    "tennis": {
        "row": {"Outlook": "sunny", "Humidity": "normal", "Wind": "weak", "Play": "Yes"},
        "minimal": [{"Humidity": "high"}, {"Outlook": "rain", "Wind": "strong"}],
        "scores": {
            "Outlook": (1 / 2, 0, 1 / 6),
            "Humidity": (1, 1 / 2, 1 / 2),
            "Wind": (1 / 2, 0, 1 / 4),
        },
    },
    "loan": {
        "row": {"Age": 18, "Income": 70, "Area": "harlem", "Loan": "declined"},
        "minimal": [{"Age": 25}, {"Income": 80, "Area": "brooklyn"}],
        "scores": {
            "Age": (1, 1 / 2, 1 / 2),
            "Income": (1 / 2, 0, 1 / 4),
            "Area": (1 / 2, 0, 1 / 4),
        },
    },
}


def changes(answer):
    return [{pair.column: pair.instead for pair in contrast.pairs} for contrast in answer.contrasts]


@pytest.mark.parametrize("name", WORKED)
@pytest.mark.parametrize(("key", "method"), [("tree", "trees"), ("rule", "opaque")])
def test_the_first_row_gets_the_worked_answer(name, key, method):
    example, worked = EXAMPLES[name], WORKED[name]
    explainer = example.explainer(example.train(key))
    answer = explainer.why(example.first_row, budget=120)

    assert example.table().loc[example.first_row].to_dict() == worked["row"]
    assert (answer.status, answer.exact, answer.method.name) == ("ok", True, method)
    assert changes(answer) == worked["minimal"]
    assert changes(explainer.smallest_change(example.first_row)) == worked["minimal"][:1]
    for column, expected in worked["scores"].items():
        score = answer.scores[column]
        assert (score.x_resp, score.counter, score.resp) == pytest.approx(expected), column


@pytest.mark.parametrize("name", WORKED)
def test_the_tree_follows_the_rule_on_every_row_and_claims_no_accuracy(name):
    example = EXAMPLES[name]
    inputs = example.table().drop(columns=example.target)
    tree, rule = example.train("tree"), example.train("rule")
    assert tree.model.predict(inputs).tolist() == rule.model(inputs)
    assert (tree.accuracy, len(tree.held_out)) == (None, 0)


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_set_of_rules_fits_its_table_and_forbids_hardly_any_real_row(name):
    example = EXAMPLES[name]
    explainer = example.explainer(example.train("tree"))
    assert explainer.rules == example.rules != Rules(labels=example.labels)
    for rules in example.rule_sets.values():
        ruled = explainer.with_rules(rules)
        assert ruled.why(example.first_row, budget=120).exact
        assert (
            sum(len(rows) for rule, rows in ruled.breaches().items() if rule.kind != "ranges") < 4
        )
