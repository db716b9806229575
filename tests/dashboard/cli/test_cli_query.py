import json

import pytest

from dashboard.commands import run

TENNIS = ("query", "--example", "tennis", "--row", 3)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--condition", "n_changes < 2"], {"holds": True, "changes": {"Humidity": "high"}}),
        (
            ["--condition", "changed(Wind)", "--mode", "every", "--among", "minimum"],
            {"holds": False},
        ),
        (["--fixed", "Humidity", "--fixed", "Wind"], {"holds": False, "vacuous": True}),
        (["--list", 9, "--one-per-set"], {"complete": True}),
        (["--twins", "Wind"], {"holds": True, "column": "Wind"}),
        (["--contingencies", "Humidity"], {"minimum": [[]]}),
    ],
)
def test_each_kind_of_question_prints_json(flags, expected):
    status, out, _ = run(*TENNIS, *flags, "--json")
    assert status == 0
    assert json.loads(out).items() >= expected.items()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "Give --condition"),
        (["--twins", "Wind", "--mode", "every"], "With --twins, leave out --mode."),
        (["--condition", "wind == 1"], "did you mean Wind"),
    ],
)
def test_a_refusal_names_its_cause(flags, cause):
    status, out, err = run(*TENNIS, *flags)
    assert (status, out) == (2, "")
    assert cause in err.splitlines()[-1]
