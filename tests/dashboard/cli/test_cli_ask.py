"""`ratherthan ask`."""

import json
from pathlib import Path

import pytest

from dashboard.commands import run
from engine.causal import test_cases

CASE = test_cases.CASES["miller-5.3-bee-rather-than-fly"]


def ask(tmp_path, content, *options):
    (path := tmp_path / "case.json").write_text(json.dumps(content), encoding="utf-8")
    return run("ask", path, *options)


def test_one_case(tmp_path):
    status, out, err = ask(tmp_path, CASE)
    assert (status, json.loads(out), err) == (0, CASE["expected"], "")


def test_a_list_of_cases():
    status, out, _ = run("ask", Path(test_cases.__file__).with_name("cases.json"))
    assert (status, json.loads(out)) == (
        0,
        [case["expected"] for case in test_cases.CASES.values()],
    )


def test_words_spell_out_control_characters(tmp_path):
    case = json.loads(json.dumps(CASE))
    case["model"]["variables"]["W"]["label"] = "\x1b[2Jwings\n"
    status, out, _ = ask(tmp_path, [case, test_cases.CASES["slides-loan"]], "--words")
    assert status == 0
    assert r"\x1b[2Jwings\n is 4 rather than 2" in out
    assert "Age" in out


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (3, "A case is one object"),
        ([CASE, {**CASE, "context": {}}], "Case 2: The context gives no value for the input 'L'"),
        ({**CASE, "question": {"kind": "why"}}, "kind is 'why'; choose from actual_causes"),
        ({**CASE, "question": {"kind": "actual_causes"}}, "needs 'fact'"),
        ({**CASE, "question": {**CASE["question"], "knows": "S"}}, "takes no 'knows'"),
    ],
)
def test_a_refusal_is_one_line(tmp_path, content, cause):
    status, out, err = ask(tmp_path, content)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
