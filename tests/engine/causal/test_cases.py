"""The worked cases, through `ask` and through the command."""

import json
from pathlib import Path

import pytest

from ratherthan import QuestionError, Rules
from ratherthan.causal.cases import answer, ask

CASES = {
    case["name"]: case
    for case in json.loads(Path(__file__).with_name("cases.json").read_text(encoding="utf-8"))
}


@pytest.mark.parametrize("name", CASES)
def test_ask_gives_the_expected_answer(name):
    case = CASES[name]
    assert json.dumps(ask(case), sort_keys=True) == json.dumps(case["expected"], sort_keys=True)


@pytest.mark.parametrize(
    "name", [name for name in CASES if "scores" not in CASES[name]["question"]["kind"]]
)
def test_every_answer_prints_and_exports(name):
    result = answer(CASES[name])
    assert result.exact
    assert json.loads(json.dumps(result.to_dict())) == result.to_dict()
    assert result.headline() in str(result)
    assert result.headline() in repr(result)
    assert ("<table>" in result._repr_html_()) == bool(result.answers)
    assert len(result.to_frame()) == sum(len(item.names) for item in result.answers)


def test_rules_act_on_a_classifier_and_are_refused_elsewhere():
    case = next(each for each in CASES.values() if "forbid" in each["question"])
    question = dict(case["question"])
    rules = Rules(forbid=[question.pop("forbid")])
    assert ask(case | {"question": question}, rules=rules) == case["expected"]
    assert ask(case | {"question": question}) != case["expected"]
    with pytest.raises(QuestionError, match="takes no 'rules'"):
        ask(case | {"question": {"kind": "actual_causes", "fact": question["fact"]}}, rules=rules)
